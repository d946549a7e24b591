"""The home screen."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import press, settle, tab, visit
from tests.support.server import eventually
from tests.support.site import Reply


def two_changes(server, site):
    pages.watched(server, site, pages.terms(), pages.terms(14), path="/terms", name="Terms", tags=["legal"])
    pages.watched(server, site, pages.pricing(), pages.pricing(49), path="/plans", name="Plans")


def test_changes_come_newest_first_open_in_place_and_stay_read(page, server, site):
    two_changes(server, site)
    visit(page, "/")
    unread = page.locator(".event.unread .name")
    expect(unread).to_have_text(["Plans", "Terms"])

    page.get_by_text("$39 → $49").click()
    expect(page.locator(".diff ins")).to_have_text("$49")
    expect(page.get_by_text("1 unread")).to_be_visible()
    page.get_by_role("link", name="History and settings").click()
    page.locator("a.back").click()
    expect(page.locator(".inbox .diff ins")).to_have_text("$49")
    page.reload()
    expect(unread).to_have_text(["Terms"])

    press(page, "Mark all as read")
    expect(unread).to_have_count(0)
    page.get_by_text("$39 → $49").click()
    press(page, "Mark as unread")
    pages.watched(server, site, pages.terms(), pages.terms(7), name="Later")
    page.reload()
    expect(unread).to_have_text(["Later", "Plans"])


def test_filters_by_tag_and_date(page, server, site):
    two_changes(server, site)
    visit(page, "/")
    names = page.locator(".inbox .name")
    page.get_by_label("Tag").fill("legal")
    expect(names).to_have_text(["Terms"])

    today = datetime.now(UTC).date()
    page.get_by_label("Date").select_option("Between dates")
    page.get_by_label("To", exact=True).fill(str(today - timedelta(days=2)))
    expect(page.get_by_text("No change matches")).to_be_visible()
    page.get_by_label("To", exact=True).fill(str(today))
    expect(names).to_have_text(["Terms"])
    page.get_by_label("Date").select_option("Last 7 days")
    page.reload()
    expect(names).to_have_text(["Terms"])
    expect(page.get_by_label("Date")).to_have_value("7")


def test_older_changes_load_and_new_ones_arrive(page, server, site):
    job = pages.watched(server, site, *map(pages.terms, range(1, 36)))
    page.clock.install()
    visit(page, "/")
    expect(page.get_by_text("34 unread")).to_be_visible()
    press(page, "Show older")
    expect(page.locator(".inbox .event")).to_have_count(34)
    site.put("/page", pages.terms(99))
    server.check(job)
    page.clock.run_for(31_000)
    expect(page.locator(".inbox .what").first).to_contain_text("35 → 99")
    expect(page.locator(".inbox .event")).to_have_count(35)


def test_broken_watches_and_undelivered_alerts_come_first(page, server, site):
    pages.watched(server, site, Reply("", 404), path="/a", name="Moved")
    hook = site.put("/hook", Reply("", 410))
    pages.watched(server, site, pages.terms(), pages.terms(14), path="/b", name="Unheard", notification=hook)
    eventually(lambda: len(server.watch("list", trouble=True)["jobs"]) == 2)
    visit(page, "/")

    troubles = page.get_by_role("region", name="Needs attention").get_by_role("listitem")
    expect(troubles).to_contain_text(["404", "Alerts off"])
    assert troubles.last.bounding_box()["y"] < page.locator(".inbox").bounding_box()["y"]
    page.locator(".inbox summary", has_text="30 → 14").last.click()
    expect(page.locator(".inbox .deliveries")).to_contain_text("HTTP 410")
    site.put("/hook", "ok")
    press(page, "Resend")
    expect(page.locator(".inbox .deliveries")).to_contain_text("Delivered")
    expect(troubles).to_contain_text(["404"])


def test_a_quiet_change_is_folded_away_and_can_be_made_to_alert(page, server, site):
    first, second, third = (pages.paragraphs("The harbour is open.", f"Posted {n} hours ago") for n in (3, 4, 5))
    job = pages.watched(server, site, first, second)
    visit(page, "/")
    expect(page.get_by_text("Nothing has changed yet")).to_be_visible()

    page.get_by_text("Quiet changes").click()
    page.get_by_text("3 → 4").click()
    press(page, "Alert me to changes like this")

    expect(page.locator("#toast")).to_contain_text("will alert from now on")
    site.put("/page", third)
    assert server.check(job)["changed"]
    press(page, "Undo")
    expect(page.get_by_text("Undone.")).to_be_visible()
    assert "rules_off" not in server.watch("get", job_id=job)["jobs"][0]


def test_a_change_that_a_filter_held_back_leads_to_that_filter(page, server, site):
    pages.watched(server, site, pages.terms(), pages.terms(14), text_appears=["Closed"])
    visit(page, "/")
    page.get_by_text("Quiet changes").click()
    page.get_by_text("30 → 14").click()
    page.get_by_role("link", name="Alert me to changes like this").click()
    expect(page.get_by_label("Text appears")).to_be_focused()


def test_a_backlog_is_counted_beyond_the_screen_and_on_a_second_device(page, browser, server, site):
    pages.watched(server, site, *map(pages.terms, range(1, 35)))
    visit(page, "/")
    page.locator(".inbox summary").evaluate_all("rows => rows.forEach(row => row.click())")
    expect(page.get_by_text("3 unread", exact=True)).to_be_visible()

    with tab(browser, server.url, server.key) as phone:
        expect(phone.get_by_text("3 unread", exact=True)).to_be_visible()
        phone.get_by_label("Show").select_option("Unread only")
        expect(phone.locator(".inbox .what")).to_contain_text(["3 → 4", "2 → 3", "1 → 2"])


def test_marking_these_as_read_reaches_all_that_pass_the_filter_and_keeps_the_focus(page, server, site):
    pages.watched(server, site, *map(pages.terms, range(1, 34)), tags=["legal"])
    pages.watched(server, site, pages.pricing(), pages.pricing(49), path="/plans")
    visit(page, "/?tag=legal")
    expect(page.get_by_text("32 unread")).to_be_visible()
    page.get_by_role("button", name="Mark these as read").press("Enter")
    expect(page.get_by_role("search")).to_be_focused()
    visit(page, "/")
    expect(page.get_by_text("1 unread", exact=True)).to_be_visible()


def test_a_change_that_is_being_read_stays_in_the_unread_list(page, server, site):
    two_changes(server, site)
    page.clock.install()
    visit(page, "/?show=unread")
    page.locator(".inbox summary").first.focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 unread")).to_be_visible()
    pages.watched(server, site, pages.terms(), pages.terms(7), name="Later")
    page.clock.run_for(31_000)
    expect(page.locator(".inbox .name")).to_have_text(["Later", "Plans", "Terms"])
    expect(page.locator(".inbox .diff ins")).to_have_text("14")


def test_attention_gives_a_total_with_the_failing_page_first_and_no_paused_one(page, server, site):
    hook = site.put("/hook", Reply("", 410))
    for name in "abcd":
        pages.watched(server, site, pages.terms(), pages.terms(14), path=f"/{name}", name=name, notification=hook)
    pages.watched(server, site, Reply("", 404), path="/y", name="Moved")
    server.watch("pause", job_id=pages.watched(server, site, Reply("", 404), path="/z", name="Given up"))
    eventually(lambda: len(server.watch("list", trouble=True)["jobs"]) == 6)
    visit(page, "/")

    attention = page.get_by_role("region", name="Needs attention")
    expect(attention).to_contain_text("5 pages, 1 failing")
    expect(attention.locator(".name")).to_have_text(["Moved", "a", "b", "c"])
    attention.get_by_role("link", name="See all").click()
    expect(page.locator("tbody tr")).to_have_count(5)


def test_a_change_shows_its_page_s_present_name_and_a_failing_delivery(page, server, site):
    job = pages.watched(server, site, pages.terms(), pages.terms(14), notification=site.put("/hook", Reply("", 500)))
    eventually(lambda: server.watch("list", trouble=True)["jobs"])
    page.clock.install()
    visit(page, "/")
    row = page.locator(".inbox summary")
    expect(row).to_contain_text("Terms of service")
    expect(row).to_contain_text("Not delivered")
    server.watch("update", job_id=job, name="Refunds")
    page.clock.run_for(31_000)
    expect(row.locator(".name")).to_have_text("Refunds")


def test_the_inbox_says_when_it_could_not_be_refreshed(page, server, site):
    two_changes(server, site)
    page.clock.install()
    visit(page, "/")
    page.route("**/v1/**", lambda route: route.abort())
    page.clock.run_for(31_000)
    expect(page.locator("#stale")).to_contain_text("This is as it was on")
    expect(page.locator("#stale")).to_contain_text("pagewatch did not answer")
    page.unroute("**/v1/**")
    press(page, "Try again")
    expect(page.locator("#stale")).to_be_empty()


def quiet_for_two_reasons(page, server, site):
    versions = (pages.paragraphs("The harbour is open.", f"Posted {n} hours ago", f"{n}21 views") for n in (3, 4))
    job = pages.watched(server, site, *versions)
    visit(page, "/")
    page.get_by_text("Quiet changes").click()
    page.locator(".quiet-changes .event summary").click()
    return job


def test_open_quiet_changes_are_still_there_after_another_screen(page, server, site):
    quiet_for_two_reasons(page, server, site)
    page.get_by_role("link", name="Pages", exact=True).click()
    expect(page.get_by_role("heading", name="Pages")).to_be_visible()
    page.get_by_role("link", name="Inbox").click()
    expect(page.get_by_role("button", name="Alert me to changes like this")).to_be_visible()


def test_the_user_chooses_which_rule_goes_and_undo_is_one_key_away(page, server, site):
    job = quiet_for_two_reasons(page, server, site)

    def rules_off():
        settle(page)
        return server.watch("get", job_id=job)["jobs"][0].get("rules_off")

    def alert_on_counts():
        press(page, "Alert me to changes like this")
        press(page, "Alert me")
        expect(page.get_by_role("alert")).to_have_text("Tick what should alert.")
        page.get_by_label("Counts of views and likes").check()
        press(page, "Alert me")
        assert rules_off() == ["counter"]

    alert_on_counts()
    server.watch("update", job_id=job, rules_off=["counter", "copyright"])
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_have_text("Undone.")
    assert rules_off() == ["copyright"]
    expect(page.get_by_role("button", name="Alert me to changes like this")).to_be_focused()

    server.watch("update", job_id=job, rules_off=None)
    alert_on_counts()
    server.watch("update", job_id=job, rules_off=None)
    page.keyboard.press("Control+z")
    expect(page.locator("#toast")).to_contain_text("There was nothing to undo")
