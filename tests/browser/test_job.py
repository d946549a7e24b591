import httpx
from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import PHONE, press, tab, visit
from tests.support.site import Reply


def test_a_check_uses_up_no_change_that_another_caller_is_owed(page, server, site):
    job = pages.watched(server, site, pages.terms())
    visit(page, f"/jobs/{job}")
    site.put("/page", pages.terms(14))
    press(page, "Check now")
    expect(page.get_by_text("The page has changed.")).to_be_visible()
    press(page, "Check now")
    expect(page.get_by_text("No change.")).to_be_visible()

    events = server.watch("check", job_id=job)["changes_since_last"]

    assert [event["type"] for event in events] == ["watch.changed", "watch.unchanged"]


def test_a_failed_delivery_says_why_and_can_be_resent(page, server, site):
    job = pages.watched(server, site, pages.terms(), pages.terms(14), notification=site.put("/hook", Reply("", 410)))
    visit(page, f"/jobs/{job}")
    expect(page.locator(".deliveries")).to_contain_text("HTTP 410")
    expect(page.locator(".byline")).to_contain_text("Alerts off")

    site.put("/hook", "ok")
    press(page, "Resend")

    expect(page.locator(".deliveries .badge")).to_have_text("Delivered")
    expect(page.locator(".byline")).to_contain_text("Active")
    expect(page.locator(".event > summary").last).to_be_focused()
    assert len({site.posts.get(timeout=5).headers["webhook-id"] for _ in range(2)}) == 1


def test_a_failing_page_says_why(page, server, site):
    pages.watched(server, site, Reply("", 503), name="Down")
    visit(page, "/jobs?status=trouble")
    expect(page.get_by_role("row", name="Down")).to_contain_text("503")
    page.get_by_role("link", name="Down").click()
    expect(page.get_by_role("alert")).to_contain_text("The last check failed")
    page.get_by_role("link", name="Content").click()
    expect(page.get_by_text("Nothing read yet")).to_be_visible()


def test_pause_resume_and_delete(page, server, site):
    job = pages.watched(server, site, pages.terms())
    visit(page, f"/jobs/{job}")
    for action, status in (("Pause", "Paused"), ("Resume", "Active")):
        press(page, action)
        expect(page.locator(".byline")).to_contain_text(status)
    press(page, "Delete")
    press(page, "Cancel")
    assert server.watch("list")["jobs"]

    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")

    expect(page.get_by_text("Watch your first page")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()


def test_the_feed_address_works_until_it_is_replaced(page, server, site):
    visit(page, f"/jobs/{pages.watched(server, site, pages.terms(), pages.terms(14))}")
    address = page.get_by_label("Feed address")
    press(page, "Feed for this page")
    own = address.input_value()
    assert "30 → 14" in httpx.get(own, trust_env=False).text
    press(page, "Done")

    press(page, "Feed")
    whole = address.input_value()
    page.get_by_text("Replace the address").click()

    expect(address).not_to_have_value(whole)
    assert httpx.get(own, trust_env=False).status_code == 401


def test_each_record_has_its_own_chart(page, server, site):
    def plans(**prices):
        return pages.html("Plans", "".join(f"<p><b>{name}</b> <i>${price}</i></p>" for name, price in prices.items()))

    versions = plans(Pro=39, Team=99), plans(Pro=45, Team=89), plans(Pro=49)
    job = pages.watched(server, site, *versions, records="p", fields={"name": "b", "price": "i"})
    visit(page, f"/jobs/{job}")

    page.get_by_label("Field to chart").select_option("Pro › price")
    expect(page.locator(".figure")).to_have_text("$49 Lowest $39, highest $49")
    page.get_by_label("Field to chart").select_option("Team › price")
    expect(page.locator(".figure")).to_have_text("Not shown Lowest $89, highest $99")


def test_a_version_that_expired(page, server, site):
    job = pages.watched(server, site, pages.terms())
    visit(page, f"/jobs/{job}/compare?before=ver_1700000000000{'a' * 12}")
    expect(page.get_by_text("That version is no longer kept.")).to_be_visible()


def test_a_huge_change_is_drawn_a_part_at_a_time(page, server, site):
    versions = (pages.paragraphs(*(f"Clause {n} is {state}" for n in range(5000))) for state in ("open", "shut"))
    visit(page, f"/jobs/{pages.watched(server, site, *versions)}")
    expect(page.locator(".diff > .line")).to_have_count(200)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".diff > .line")).to_have_count(400)
    expect(page.locator(".diff ins").last).to_have_text("shut")


def test_the_chart_covers_all_of_history_in_the_prices_currency(page, server, site):
    prices = [10.5, *range(11, 66), None]
    visit(page, f"/jobs/{pages.watched(server, site, *map(pages.product, prices), schema='product')}")
    expect(page.locator(".figure")).to_have_text("Not shown Lowest $10.50, highest $65")
    expect(page.locator(".event")).to_have_count(50)
    expect(page.locator(".events")).not_to_contain_text("null")

    press(page, "Load older history")
    expect(page.locator(".event")).to_have_count(56)
    page.locator(".event > summary").last.click()

    expect(page.locator(".event del").last).to_have_text("$10.50")
    expect(page.get_by_text("Load older history")).to_be_hidden()


def test_the_chart_reads_amounts_as_the_page_writes_them_and_answers_to_touch_and_keys(browser, server, site):
    versions = (pages.html("Fuel", f"<b>€{price}</b><p>A car wash is €8.50.</p>") for price in ("1.829", "1.799"))
    job = pages.watched(server, site, *versions, fields={"diesel": "b"})
    with tab(browser, server.url, server.key, **PHONE) as page:
        visit(page, f"/jobs/{job}")
        expect(page.locator(".figure")).to_have_text("€1.799 Lowest €1.799, highest €1.829")
        assert all(1.7 < float(tick) < 1.9 for tick in page.locator(".plot .tick").all_text_contents())

        page.locator(".plot circle").first.tap()
        expect(page.locator(".reading")).to_contain_text("€1.829 on ")
        page.locator(".plot").press("ArrowRight")
        expect(page.locator(".reading")).to_contain_text("€1.799 on ")


def test_after_a_410_no_alert_looks_delivered_and_resend_tells_the_truth(page, server, site):
    job = pages.watched(server, site, pages.terms(), pages.terms(14), notification=site.put("/hook", Reply("", 410)))
    visit(page, f"/jobs/{job}")
    expect(page.locator(".byline")).to_contain_text("Alerts off")
    site.put("/page", pages.terms(7))
    press(page, "Check now")
    expect(page.locator(".event > summary", has_text="→").filter(has_text="Not delivered")).to_have_count(2)

    press(page.locator(".event", has_text="14 → 7").first, "Resend")

    expect(page.locator("#toast")).to_contain_text("The alert was not delivered")
    expect(page.locator(".byline")).not_to_contain_text("Active")


def test_each_reason_for_a_failure_is_in_the_timeline(page, server, site):
    job = pages.watched(server, site, pages.terms(), Reply("", 500), Reply("", 404), pages.terms())
    visit(page, f"/jobs/{job}")
    expect(page.locator(".event > summary", has_text="Check failed")).to_contain_text(["404", "500"])


def test_compare_and_content_follow_a_check_and_a_saved_link_keeps_its_meaning(page, server, site):
    job = pages.watched(server, site, pages.terms(), pages.terms(14))
    visit(page, f"/jobs/{job}/compare")
    expect(page.locator(".diff ins")).to_have_text("14")
    saved = page.url.partition("#")[2]
    site.put("/page", pages.terms(7))
    press(page, "Check now")
    expect(page.locator(".diff ins")).to_have_text("7")

    visit(page, saved)
    expect(page.locator(".diff ins")).to_have_text("14")

    page.get_by_role("link", name="Content").click()
    expect(page.locator(".text")).to_contain_text("within 7 days")
    site.put("/page", pages.terms(3))
    press(page, "Check now")
    expect(page.locator(".text")).to_contain_text("within 3 days")


def test_an_ignored_line_is_not_shown_as_removed(page, server, site):
    job = pages.watched(server, site, pages.paragraphs("Chef: Ana", "Soup 4"), pages.paragraphs("Chef: Bo", "Soup 5"))
    server.watch("update", job_id=job, ignore={"patterns": ["^Chef:.*"]})
    visit(page, f"/jobs/{job}/compare?before={server.watch('history', job_id=job)['events'][0]['before']}")
    expect(page.locator(".diff del")).to_have_text(["4"])


def test_back_closes_a_question_about_the_job_that_was_left(page, server, site):
    first, second = (pages.watched(server, site, pages.terms(), path=f"/{name}", name=name) for name in "AB")
    visit(page, f"/jobs/{first}")
    page.evaluate("id => location.hash = `/jobs/${id}`", second)
    expect(page.get_by_role("heading", name="B", exact=True)).to_be_visible()
    press(page, "Delete")
    page.go_back()
    expect(page.get_by_role("heading", name="A", exact=True)).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_an_alerts_link_opens_its_event_after_the_key_is_given(browser, server, site):
    job = pages.watched(server, site, *map(pages.terms, range(1, 56)))
    oldest = server.watch("history", job_id=job, limit=100)["events"][-1]["id"]
    with tab(browser, server.url) as page:
        page.goto(f"{server.url}/#/jobs/{job}/{oldest}")
        page.get_by_label("API key").fill(server.key)
        press(page, "Sign in")
        expect(page.locator(".diff ins")).to_have_text(["2"])
        expect(page.locator(".diff")).to_be_in_viewport()

        visit(page, f"/jobs/{job}/evt_0000000000")
        expect(page.get_by_text("The event that this link names is no longer kept")).to_be_visible()


def test_the_original_can_be_downloaded(page, server, site):
    visit(page, f"/jobs/{pages.watched(server, site, pages.terms())}/content")
    with page.expect_download() as download:
        press(page, "Download the original")
    assert download.value.suggested_filename.endswith(".html")
    assert download.value.path().read_text() == pages.terms()


def test_a_rendered_page_shows_its_screenshots_side_by_side(page, server, site):
    visit(page, f"/jobs/{pages.watched(server, site, pages.terms(), pages.terms(14), render='always')}")
    before, after = (page.get_by_role("img", name=f"Screenshot: {label}") for label in ("Before", "After"))
    for image in (before, after):
        expect(image).not_to_have_js_property("naturalWidth", 0)
    assert before.bounding_box()["y"] == after.bounding_box()["y"]
