"""Adding pages by a paste, a link, the bookmarklet and a phone's Share menu."""

from urllib.parse import quote, unquote, urlencode, urljoin

from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import press, start_watching, visit


def paste(page, lines):
    visit(page, "/new")
    page.get_by_label("Several pages").check()
    page.get_by_label("Addresses").fill("\n".join(lines))
    page.get_by_label("Addresses").blur()


def named_rows(site, count):
    return ["Name,URL", *(f"Shop {n},{site.put(f'/{n}', pages.terms())}" for n in range(count))]


def test_repeats_within_a_paste_are_named_and_left_out(page, server, site):
    url = site.put("/terms", pages.terms())
    paste(page, ["Name,URL", f"A,{url}", f"B,{url}", f"C,{url}/", f"D,{url}#fees", f"E,{url}#/archive"])
    expect(page.locator("#addresses")).to_contain_text("3 rows repeat another")
    expect(page.locator("#addresses li").first).to_have_text("Line 3: The same page as line 2.")
    press(page, "Start watching")
    assert sorted(job["name"] for job in server.watch("list")["jobs"]) == ["A", "E"]


def test_a_paste_outlasts_a_dropped_network_and_shows_one_secret(page, server, site):
    paste(page, named_rows(site, 8))
    page.get_by_label("Destination", exact=True).fill(site.put("/hook", "ok"))
    creates = []

    def drop_after_three(route):
        if '"create"' in route.request.post_data:
            creates.append(route)
        route.abort() if len(creates) > 3 else route.continue_()

    page.route("**/v1/watch", drop_after_three)
    press(page, "Start watching")
    secret = page.get_by_role("textbox", name="Webhook secret").input_value()
    press(page, "Done")
    expect(page.get_by_role("alert")).to_contain_text("Added 3 pages, but 5 could not be added")
    page.unroute("**/v1/watch")
    press(page, "Start watching")

    expect(page.get_by_text("Added 8 pages.")).to_be_visible()
    expect(page.get_by_role("textbox", name="Webhook secret")).to_have_value(secret)
    assert len(server.watch("list")["jobs"]) == 8


def test_the_bookmarklet_opens_the_form_for_the_page_that_is_shown(page, server, site):
    url = site.put("/terms", pages.terms())
    visit(page, "/new")
    page.get_by_text("Add pages straight from your browser").click()
    script = unquote(page.get_by_role("link", name="Watch in pagewatch").get_attribute("href"))
    shown = page.context.new_page()
    shown.goto(f"{url}?a=1&b=2")
    with page.context.expect_page() as opened:
        shown.evaluate(script.removeprefix("javascript:"))
    form = opened.value
    form.get_by_label("API key").fill(server.key)
    form.keyboard.press("Enter")
    expect(form.get_by_label("Address", exact=True)).to_have_value(f"{url}?a=1&b=2")


def test_a_link_fills_the_address_and_shows_its_preview(page, server, site):
    url = site.put("/terms", pages.terms())
    visit(page, f"/new?url={url}?a=1&b=2")
    expect(page.get_by_label("Address", exact=True)).to_have_value(f"{url}?a=1&b=2")
    visit(page, f"/new?url={quote(url, safe='')}")
    expect(page.get_by_role("region", name="Preview")).to_contain_text("Terms")
    assert start_watching(page, server)["url"] == url


def test_a_share_opens_the_form_with_the_address_in_its_text(page, site):
    url = site.put("/terms", pages.terms())
    manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
    target = page.request.get(manifest["url"]).json()["share_target"]
    assert manifest["errors"] == []
    query = urlencode({target["params"]["title"]: "Terms", target["params"]["text"]: f"Look at this: {url}"})
    page.goto(f"{urljoin(manifest['url'], target['action'])}?{query}")
    expect(page.get_by_label("Address", exact=True)).to_have_value(url)
