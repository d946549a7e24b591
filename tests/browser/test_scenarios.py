"""The common jobs, as a newcomer does them."""

import json

from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.browser import pages
from tests.browser.driver import press, settle, visit
from tests.support.server import eventually


def start(page, example, url):
    page.get_by_role("link", name=example).click()
    page.get_by_label("Address", exact=True).fill(url)
    page.keyboard.press("Enter")
    settle(page)
    return page.get_by_role("region", name="Preview")


def finish(page):
    press(page, "Start watching")
    expect(page.get_by_text("No changes yet")).to_be_visible()


def change(page, site, version):
    events = page.locator(".event")
    before = events.count()
    site.put("/page", version)
    press(page, "Check now")
    expect(events).to_have_count(before + 1)
    return events.first


def test_a_pricing_page_to_slack(page, site):
    preview = start(page, "A pricing page to Slack", site.put("/page", pages.pricing()))
    expect(preview).to_contain_text("Talk to us")
    page.get_by_label("Part of the page").fill("#plans")
    expect(preview).not_to_contain_text("Talk to us")
    expect(preview).to_contain_text("$39 a month")
    page.get_by_label("Destination", exact=True).fill(site.put("/hook", "ok"))
    page.get_by_label("Message format").select_option("Slack")
    finish(page)
    expect(page.get_by_role("dialog")).to_have_count(0)

    event = change(page, site, pages.pricing(49))

    expect(event.locator("del")).to_have_text("$39")
    expect(event.locator("ins")).to_have_text("$49")
    expect(event.locator(".deliveries")).to_contain_text("Delivered")
    assert "$39 → $49" in json.loads(site.posts.get(timeout=5).body)["text"]


def test_a_price_drop_to_a_signed_webhook(page, site):
    preview = start(page, "A price drop", site.put("/page", pages.product(129)))
    expect(preview.get_by_role("row", name="price")).to_contain_text("129")
    page.get_by_label("Value", exact=True).fill("$100")
    page.get_by_label("Destination", exact=True).fill(site.put("/hook", "ok"))
    finish(page)
    secret = page.get_by_role("textbox", name="Webhook secret").input_value()
    press(page, "Done")

    withheld = change(page, site, pages.product(119))
    withheld.locator("summary").click()
    expect(withheld).to_contain_text("No condition was met")
    change(page, site, pages.product(94.5))

    expect(page.get_by_role("img", name="price over time. $94.50. Lowest $94.50, highest $129.")).to_be_visible()
    expect(page.locator(".plot circle")).to_have_count(3)
    expect(page.locator(".plot")).to_contain_text("Alert below $100")
    post = site.posts.get(timeout=60)
    assert Webhook(secret).verify(post.body, post.headers)["changes"][0]["new_value"] == 94.5
    assert site.posts.empty()


def test_new_posts_alert_and_the_sidebar_and_an_edit_to_an_old_post_do_not(page, site):
    old = [(3, "Mending a fence"), (2, "Sowing beans early"), (1, "A shed of our own")]
    preview = start(page, "New posts on a job board", site.put("/page", pages.blog(*old)))
    expect(preview.get_by_role("row", name="Sowing beans early")).to_contain_text("/posts/2")
    finish(page)

    expect(change(page, site, pages.blog(*old, sidebar="Sun at last"))).to_contain_text("No alert")
    old[1] = (2, "Why we wait until May")
    expect(change(page, site, pages.blog(*old))).to_contain_text("No alert")
    event = change(page, site, pages.blog((4, "The first frost"), *old[:2]))

    expect(event.locator("summary").first).to_contain_text("Changed")
    post = event.get_by_role("row", name="The first frost New")
    expect(post.get_by_role("link")).to_have_attribute("href", f"{site.url}/posts/4")


def test_a_page_with_no_list_is_watched_for_added_text(page, site):
    preview = start(page, "New posts on a job board", site.put("/page", pages.paragraphs("Version 1 is out.")))
    press(preview, "Watch for added text")
    expect(preview).to_contain_text("Version 1 is out.")
    finish(page)
    expect(page.get_by_role("region", name="Details")).to_contain_text("Only additions")


def test_a_whole_site(page, site, server):
    site.put("/docs/terms", pages.terms())
    links = '<a href="terms">Our terms</a> <a href="posts/77/delete">Delete</a>'
    preview = start(page, "Watch a page", site.put("/docs/", pages.html("Docs", links)))
    page.get_by_label("The whole site").check()
    expect(preview).to_contain_text("2 pages would be watched")
    preview.get_by_text("1 link would be skipped").click()
    expect(preview.get_by_text('Its address says "delete".')).to_be_visible()
    finish(page)
    eventually(lambda: server.watch("list")["jobs"][0].get("site_pages"))
    site.put("/docs/terms", pages.terms(14))
    press(page, "Check now")
    eventually(lambda: server.watch("activity")["events"])

    visit(page, "/")
    page.locator(".inbox summary").first.click()
    expect(page.locator(".diff .page")).to_contain_text("/docs/terms")
    expect(page.locator(".diff ins")).to_have_text("14")
    page.locator(".pages").get_by_role("link", name="Compare").click()
    expect(page.get_by_label("From")).to_be_visible()
    expect(page.locator(".diff del")).to_have_text("30")


def test_a_terms_page_with_history(page, site, server):
    start(page, "A terms page, with history", site.put("/page", pages.terms()))
    finish(page)
    change(page, site, pages.terms(14))
    change(page, site, pages.terms(7, "on this page"))

    page.get_by_role("link", name="Compare").click()
    expect(page.locator(".diff del")).to_have_text(["14", "by e-mail"])
    page.get_by_label("From").select_option(index=3)
    expect(page.locator(".diff del")).to_have_text(["30", "by e-mail"])
    page.get_by_role("combobox").last.select_option(index=2)
    expect(page.locator(".diff ins")).to_have_text(["14"])
    page.reload()
    expect(page.locator(".diff ins")).to_have_text(["14"])

    page.get_by_role("link", name="Content").click()
    page.get_by_label("Version").select_option(index=3)
    expect(page.locator(".text")).to_contain_text("within 30 days")
    [job] = server.watch("list")["jobs"]
    assert (job["retention_days"], job["interval_seconds"]) == (3650, 86400)


def test_rows_pasted_from_a_spreadsheet(page, site, server):
    urls = [site.put(f"/{number:03}", pages.terms(number)) for number in range(120)]
    rows = ["Suppliers\t", "Name\tURL", *(f"Shop {number}, Ltd\t{url}\r\n\t" for number, url in enumerate(urls))]
    visit(page, "/new")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", "\r\n".join(rows))
    page.keyboard.press("ControlOrMeta+v")
    expect(page.get_by_label("Several pages")).to_be_checked()

    press(page, "Start watching")

    expect(page.get_by_text("Added 120 pages.")).to_be_visible()
    jobs = server.watch("list", limit=1000)["jobs"]
    assert [(job["url"], job["name"]) for job in jobs] == [(url, f"Shop {n}, Ltd") for n, url in enumerate(urls)]
