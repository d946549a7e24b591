"""A job's chart, timeline and comparisons say what was so at the time."""

from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import press, visit
from tests.support.shirt import shirt
from tests.support.site import Reply


def test_the_chart_and_a_compare_link_after_the_variant_is_edited(page, server, site):
    job = pages.watched(server, site, shirt(20, 30), shirt(18, 30), schema="product", variant="Small")
    server.watch("update", job_id=job, variant="Large")

    visit(page, f"/jobs/{job}")
    expect(page.locator(".figure")).to_have_text("$30 Lowest $30, highest $30")
    page.get_by_label("Field to chart").select_option("price · Small · earlier")
    expect(page.locator(".figure")).to_have_text("Was $18 Lowest $18, highest $20")

    page.get_by_role("link", name="Compare").click()
    change = page.get_by_role("row", name="price")
    expect(change).to_contain_text("$20 → $30")
    expect(page.get_by_text('The first is of the variant "Small"')).to_be_visible()
    site.put("/page", shirt(18, 25))
    server.check(job)
    page.reload()
    expect(change).to_contain_text("$20 → $30")


def test_past_prices_keep_their_currency(page, server, site):
    versions = shirt(20, 30), shirt(18, 30), shirt(16, 30, "EUR")
    visit(page, f"/jobs/{pages.watched(server, site, *versions, schema='product', variant='Small')}")
    expect(page.locator(".figure")).to_have_text("€16 Lowest €16, highest €16")
    expect(page.locator(".chart")).to_contain_text("Earlier it was $18.")
    expect(page.get_by_role("row", name="price")).to_contain_text(["$18 → €16", "$20 → $18"])
    page.get_by_label("Field to chart").select_option("price · USD · Small · earlier")
    expect(page.locator(".figure")).to_have_text("Was $18 Lowest $18, highest $20")


def test_the_timeline_says_that_a_page_came_back_and_no_one_is_alerted(page, server, site):
    hook = site.put("/hook", "ok")
    job = pages.watched(server, site, pages.terms(), Reply("", 500), pages.terms(), notification=hook)
    visit(page, f"/jobs/{job}")
    expect(page.locator(".event > summary")).to_contain_text(["Working again", "Check failed"])
    [cleared] = server.watch("history", job_id=job, types=["watch.cleared"])["events"]
    assert (
        cleared["deliveries"]
        == server.watch("activity")["events"]
        == server.watch("history", job_id=job)["events"]
        == []
    )


def test_the_focus_goes_with_next_change(page, server, site):
    def terms(word):
        return pages.paragraphs(*(f"Clause {n} is {word if n % 10 == 0 else 'as before'}" for n in range(1, 41)))

    visit(page, f"/jobs/{pages.watched(server, site, terms('open'), terms('shut'))}")
    press(page, "Next change")
    expect(page.locator(":focus")).to_contain_text("Clause 10 ")
    for key, clause in (("Enter", 20), ("Enter", 30), ("Shift+Enter", 20)):
        page.keyboard.press(key)
        expect(page.locator(":focus")).to_contain_text(f"Clause {clause} ")
    page.keyboard.press("Tab")
    expect(page.locator(".line", has_text="Clause 20 ").get_by_role("button")).to_be_focused()
