"""The button "Not a change" on a change and on one edit, what the job lists of it, and "Ignore this" on a field."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import PHONE, press, tab, visit
from tests.support.server import eventually
from tests.support.site import Reply

CHEF, QUEUE = "The words in “Chef: …”", "The number in “Guests waiting: …”"


def menu(chef="Ana", queue=1, fee=5):
    return pages.paragraphs(f"Chef: {chef}", "Soup of the day", f"Guests waiting: {queue}", "Bread", f"Lunch is ${fee}")


def alerts(server, site, job, version):
    site.put("/page", version)
    return server.check(job)["changed"]


def settings(server, job):
    return server.watch("get", job_id=job)["jobs"][0]


def learnt(server, job):
    return [place["description"] for place in settings(server, job).get("dismissed", [])]


def line(page, words):
    return page.locator(".diff :is(.line, tr)", has_text=words).first


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def ignore(dialog):
    press(dialog, "Ignore")
    expect(dialog).to_have_count(0)


def test_a_whole_change_in_the_inbox_by_keyboard_and_its_undoing(page, server, site):
    job = pages.watched(server, site, menu(), menu("Bruno", 2, fee=6))
    visit(page, "/")
    page.locator(".inbox summary").press("Enter")
    panel = page.locator(".dismissal")
    expect(panel).to_be_visible()
    page.keyboard.press("Tab")
    expect(button(panel, "Not a change")).to_be_focused()

    page.keyboard.press("Enter")

    expect(panel.get_by_role("listitem")).to_have_text([CHEF, QUEUE])
    expect(panel).to_contain_text("this would alert again: “Lunch is $6”")
    expect(button(panel, "Undo")).to_be_focused()
    expect(button(line(page, "Chef"), "Undo")).to_be_visible()
    assert not alerts(server, site, job, menu("Chidi", 3, fee=6))

    page.keyboard.press("Enter")

    expect(button(panel, "Not a change")).to_be_focused()
    expect(panel.get_by_role("status")).to_be_empty()
    assert alerts(server, site, job, menu("Dana", 3, fee=6))


def test_one_edit_leaves_the_others_alerting_and_is_remembered(page, server, site):
    job = pages.watched(server, site, menu(), menu("Bruno", 2, fee=6))
    visit(page, f"/jobs/{job}")
    expect(line(page, "Lunch").get_by_role("button")).to_have_count(0)

    press(line(page, "Guests"), "Not a change")

    expect(button(line(page, "Guests"), "Undo")).to_be_focused()
    expect(page.locator("#toast")).to_contain_text("Quiet from now on: the number in “Guests waiting: …”.")
    expect(page.locator(".dismissal")).to_contain_text("This change has 1 other place that can alert.")
    assert learnt(server, job) == [QUEUE]
    visit(page, f"/jobs/{job}")
    press(line(page, "Guests"), "Undo")
    expect(button(line(page, "Guests"), "Not a change")).to_be_focused()
    assert learnt(server, job) == []


def test_an_edit_is_found_although_the_lines_have_been_renumbered_since(page, server, site):
    job = pages.watched(server, site, menu(), menu("Bruno", 2))
    server.watch("update", job_id=job, ignore={"patterns": ["^Soup.*", "^# Notices"]})
    visit(page, f"/jobs/{job}")
    press(line(page, "Chef"), "Not a change")
    assert learnt(server, job) == [CHEF]


def test_the_last_thing_that_is_watched_is_not_dismissed(page, server, site):
    job = pages.watched(server, site, pages.paragraphs("Open"), pages.paragraphs("Shut"), selector="p")
    visit(page, f"/jobs/{job}")
    press(line(page, "Shut"), "Not a change")
    expect(page.locator("#toast")).to_contain_text("this is all that is watched")
    press(page.locator(".dismissal"), "Not a change")
    expect(page.locator(".dismissal")).to_contain_text("Nothing was learnt. This change has no place")


def test_one_cell_of_a_table_on_a_phone(browser, server, site):
    def seats(basic, pro):
        return pages.html("Seats", pages.table(("Basic", basic), ("Pro", pro)))

    job = pages.watched(server, site, seats(1, 1), seats(2, 2))
    with tab(browser, server.url, server.key, **PHONE) as page:
        visit(page, f"/jobs/{job}")
        press(line(page, "Pro"), "Not a change")
        expect(page.locator(".dismissal")).to_contain_text("The “Price” cell of the row “Pro”")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert [alerts(server, site, job, version) for version in (seats(2, 3), seats(3, 3))] == [False, True]


def test_a_link_from_a_chat_asks_first(page, server, site):
    job = pages.watched(server, site, menu(), menu("Bruno"))
    [event] = server.watch("history", job_id=job)["events"]
    path, panel = f"/jobs/{job}/{event['id']}", page.locator(".dismissal")
    visit(page, f"{path}?dismiss")
    expect(panel).to_contain_text(f"Is this not a change? Then this will be quiet:{CHEF}")
    press(panel, "Keep alerting")
    expect(button(panel, "Not a change")).to_be_focused()
    assert (learnt(server, job), page.url.endswith(path)) == ([], True)

    visit(page, f"{path}?dismiss")
    press(panel, "Not a change")

    assert learnt(server, job) == [CHEF]
    visit(page, f"{path}?dismiss")
    expect(panel).to_contain_text("Quiet from now on")
    expect(button(panel, "Keep alerting")).to_have_count(0)


@pytest.mark.parametrize("given", [{"noise": "off"}, {"text_appears": "Bruno"}, {"fields": {"chef": "p"}}])
def test_it_is_not_offered_where_the_job_cannot_learn(page, server, site, given):
    job = pages.watched(server, site, menu(), menu("Bruno"), **given)
    [event] = server.watch("history", job_id=job)["events"]
    visit(page, f"/jobs/{job}/{event['id']}?dismiss")
    expect(page.get_by_text("This cannot be marked as “Not a change”.")).to_be_visible()
    expect(button(page, "Not a change")).to_have_count(0)


def test_it_is_not_offered_for_an_amount_and_a_link_to_one_says_why(page, server, site):
    job = pages.watched(server, site, menu(), menu(fee=6))
    [event] = server.watch("history", job_id=job)["events"]
    for query in "", "?dismiss":
        visit(page, f"/jobs/{job}/{event['id']}{query}")
        expect(line(page, "Lunch")).to_be_visible()
        expect(button(page, "Not a change")).to_have_count(0)
    expect(page.locator(".dismissal")).to_contain_text("Nothing can be learnt. An amount of money")


def test_the_inbox_offers_it_at_the_third_alert_from_one_place(page, server, site):
    job = pages.watched(server, site, *(menu(queue=n) for n in range(4)))
    visit(page, "/")
    expect(page.get_by_text("Same place")).to_have_text(["Same place 3 times"])
    page.get_by_text("Same place").click()
    expect(page.locator(".dismissal")).to_contain_text("The same place alone has alerted 3 times running.")
    assert learnt(server, job) == []
    press(page.locator(".dismissal"), "Not a change")
    expect(page.get_by_text("times running")).to_have_count(0)


def taught(server, site):
    job = pages.watched(server, site, menu(), menu("Bruno", 2))
    server.watch("dismiss", job_id=job, event_id=server.watch("history", job_id=job)["events"][0]["id"])
    return job


def test_the_job_lists_what_it_has_learnt_and_each_can_be_undone(page, server, site):
    job = taught(server, site)
    visit(page, f"/jobs/{job}")
    details = page.get_by_role("region", name="Details")

    press(details.locator("dd", has_text=CHEF), "Undo")

    expect(button(details.locator("dd", has_text=QUEUE), "Undo")).to_be_focused()
    expect(page.locator(".dismissal").get_by_role("listitem")).to_have_text([QUEUE])
    press(page.locator("#toast"), "Undo")
    assert learnt(server, job) == [QUEUE, CHEF]
    for place in CHEF, QUEUE:
        press(details.locator("dd", has_text=place), "Undo")
    expect(button(details, "Feed for this page")).to_be_focused()
    expect(details).not_to_contain_text("Not a change")


def test_asking_for_changes_like_a_quiet_one_undoes_only_its_place(page, server, site):
    job = taught(server, site)
    assert not alerts(server, site, job, menu("Chidi", 2))
    visit(page, f"/jobs/{job}")
    page.locator(".event summary").first.click()
    expect(page.get_by_text("only in places that you marked “Not a change”")).to_be_visible()

    press(page, "Alert me to changes like this")

    assert (learnt(server, job), settings(server, job).get("rules_off")) == ([QUEUE], None)
    press(page, "Alert me to changes like this")
    expect(page.locator("#toast")).to_contain_text("alert already")


def test_saving_the_form_keeps_what_was_learnt_before_and_meanwhile(page, server, site):
    job = taught(server, site)
    visit(page, f"/jobs/{job}/edit")
    site.put("/page", menu("Bruno", 2).replace("Bread", "Rolls"))
    server.watch("dismiss", job_id=job, event_id=server.check(job)["id"])
    before = learnt(server, job)
    page.get_by_label("Name", exact=True).first.fill("Canteen")
    press(page, "Save changes")
    assert (settings(server, job)["name"], learnt(server, job), len(before)) == ("Canteen", before, 3)


def test_the_job_lists_what_differs_at_each_request(page, server, site):
    numbers = itertools.count(1)
    job = pages.watched(server, site, lambda _: Reply(menu(queue=next(numbers))))
    assert not server.check(job)["changed"]
    visit(page, f"/jobs/{job}")
    expect(page.get_by_role("region", name="Details")).to_contain_text(f"Differs at each request, so is quiet{QUEUE}")
    page.locator(".event summary").click()
    expect(page.get_by_text("only in text that differs at each request")).to_be_visible()


def test_a_field_stops_alerting_but_never_the_last_one(page, server, site):
    def stock(fee, views):
        return pages.html("Kettle", f"<b>{fee}</b><i>{views}</i>")

    job = pages.watched(server, site, stock(5, 1), stock(6, 2), fields={"fee": "b", "views": "i"})
    visit(page, f"/jobs/{job}")
    press(page.get_by_role("row", name="views"), "Ignore this")
    expect(page.get_by_role("dialog")).to_contain_text("alerts only on “fee”")
    ignore(page.get_by_role("dialog"))
    press(page, "Undo")
    assert "alert_fields" not in server.watch("get", job_id=job)["jobs"][0]

    press(page.get_by_role("row", name="views"), "Ignore this")
    ignore(page.get_by_role("dialog"))
    press(page.get_by_role("row", name="fee"), "Ignore this")

    expect(page.locator("#toast")).to_contain_text("No other field alerts")
    assert not alerts(server, site, job, stock(6, 3))
    assert alerts(server, site, job, stock(7, 3))


def test_an_edit_of_one_page_is_dismissed_on_the_whole_site(page, server, site):
    def publish(chef, fee):
        site.put("/docs/", pages.html("Docs", f'<p>Chef: {chef}</p><a href="fees">Our fees</a>'))
        site.put("/docs/fees", pages.paragraphs(f"Chef: {chef}", f"The fee is ${fee}."))

    def changes(count):
        def found():
            events = server.watch("history", job_id=job, types=["watch.changed"])["events"]
            return len(events) == count and events

        server.check(job)
        return eventually(found, 60)

    def is_between_rounds():
        state = server.watch("get", job_id=job)["jobs"][0]
        return state.get("site_pages") and "round_checked" not in state and state["staleness_seconds"] < 0

    publish("Ana", 5)
    job = server.watch("create", url=f"{site.url}/docs/", site={}, interval_seconds=86400)["job"]["id"]
    eventually(is_between_rounds, 60)
    publish("Bruno", 5)
    changes(1)
    visit(page, f"/jobs/{job}")
    press(page.locator(".diff .line", has_text="Chef").last, "Not a change")
    expect(page.locator(".dismissal")).to_contain_text("applies to every page of the site")
    eventually(is_between_rounds, 60)

    publish("Maximiliano", 6)

    latest = changes(2)[0]
    assert [change["url"] for change in latest["pages"]] == [f"{site.url}/docs/fees"]
    assert "Maximiliano" not in latest["diff_summary"]
