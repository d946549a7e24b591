"""Point and click."""

import json

from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import PHONE, new_job, press, start_watching, tab
from tests.support.site import Reply

POSTS = [(3, "Mending a fence"), (2, "Sowing beans early"), (1, "A shed of our own")]


def open_picker(page, url, query=""):
    new_job(page, url, query)
    press(page, "Pick on the page")
    expect(page.get_by_role("application")).to_be_focused()
    return page.get_by_role("dialog")


def click(picker, text):
    picker.get_by_role("application").get_by_text(text).first.click()


def test_watching_one_part_and_ignoring_another(page, server, site):
    picker = open_picker(page, site.put("/page", pages.blog(*POSTS)))
    fetches = site.hits("/page")
    click(picker, "Rain all week")
    press(picker, "Wider")
    expect(picker.locator(".chosen")).to_contain_text("Garden notes")
    press(picker, "Narrower")
    expect(picker.locator(".chosen")).to_have_text("Rain all week")
    assert site.hits("/page") == fetches
    press(picker, "Ignore this")
    click(picker, "Rain all week")
    press(picker, "Wider")
    press(picker, "Watch this")
    expect(picker.locator(".clickable .ignored")).to_have_text("Rain all week")
    expect(picker.locator(".clickable .watched")).to_contain_text("Kitchen notes")
    press(picker, "Done")

    job = start_watching(page, server)

    assert not any(part in json.dumps(job) for part in ("css-", "sc-", ":nth"))
    site.put("/page", pages.blog((4, "The first frost"), *POSTS, sidebar="Sun"))
    assert not server.check(job["id"])["changed"]
    site.put("/page", pages.blog(*POSTS).replace("Garden notes", "Orchard notes"))
    assert server.check(job["id"])["changed"]


def test_one_item_gives_its_list_and_a_part_of_it_a_field_by_touch(browser, server, site):
    with tab(browser, server.url, server.key, **PHONE) as page:
        picker = open_picker(page, site.put("/page", pages.blog(*POSTS)))
        picker.get_by_text("Sowing beans early").tap()
        picker.get_by_role("button", name="All 3 like it").tap()
        expect(picker.locator(".chosen")).to_contain_text(["author 3", "author 2", "author 1"])
        press(picker, "Follow these items")
        picker.get_by_text("By author 2").tap()
        expect(picker.get_by_label("Name of the field")).to_have_value("author")
        expect(picker.get_by_role("button", name="Make it a field")).to_be_in_viewport(ratio=1)
        press(picker, "Make it a field")
        press(picker, "Done")

        job = start_watching(page, server)

    records = server.watch("version", job_id=job["id"])["version"]["json"]
    assert records[2] == {"title": "A shed of our own", "url": f"{site.url}/posts/1", "author": "By author 1"}
    assert job["alert_on"] == "additions"


def test_a_field_by_keyboard(page, server, site):
    picker = open_picker(page, site.put("/page", pages.product(129)))
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(picker.get_by_role("status")).to_contain_text("1 part: $129")
    page.keyboard.press("ArrowLeft")
    expect(picker.locator(".chosen")).to_contain_text("Holds a litre")
    page.keyboard.press("ArrowRight")
    picker.get_by_label("Name of the field").press("Enter")
    expect(picker.get_by_text("Field: price (1)")).to_be_visible()
    page.keyboard.press("Escape")

    job = start_watching(page, server)

    assert server.watch("version", job_id=job["id"])["version"]["json"] == {"price": "$129"}


def test_a_column_of_a_table_becomes_a_field_and_a_choice_can_be_taken_back(page, server, site):
    plans = pages.html("Plans", pages.table(("Pro", "$39"), ("Team", "$99"), ("Firm", "$199")))
    picker = open_picker(page, site.put("/page", plans))
    click(picker, "Team")
    picker.get_by_role("button", name="like it").click()
    press(picker, "Follow these items")
    for cell, name in (("Team", "title"), ("$99", "fee"), ("Firm", "spare")):
        click(picker, cell)
        picker.get_by_label("Name of the field").fill(name)
        press(picker, "Make it a field")
    press(picker, "Remove: Field: spare")
    press(picker, "Done")

    job = start_watching(page, server)

    assert server.watch("version", job_id=job["id"])["version"]["json"][1] == {"title": "Team", "fee": "$99"}


def test_a_part_follows_its_heading_unless_its_place_is_asked_for(page, server, site):
    picker = open_picker(page, site.put("/page", pages.blog(*POSTS)))
    click(picker, "By author 3")
    expect(picker.get_by_role("status")).to_contain_text("Mending a fence")
    picker.get_by_label("Whatever stands here").check()
    expect(picker.get_by_role("status")).to_contain_text("known only by its place")
    press(picker, "Watch this")
    press(picker, "Done")

    job = start_watching(page, server)

    site.put("/page", pages.blog((4, "The first frost"), *POSTS))
    assert "3 → 4" in server.check(job["id"])["diff_summary"]


def test_choosing_another_of_the_pages_lists(page, server, site):
    preview = new_job(page, site.put("/page", pages.blog(*POSTS)), "?kind=items")
    preview.get_by_text("Not the right list?").click()
    preview.get_by_role("radio", name="Garden notes").check()
    expect(preview.get_by_role("cell", name="Kitchen notes")).to_be_visible()
    assert "topics" in start_watching(page, server)["records"]


def test_a_pages_markup_runs_nothing_and_loads_nothing(page, site):
    hostile = f"""<link rel="stylesheet" href="{site.url}/style.css">
        <style>p {{ background: url({site.url}/a) }}</style>
        <p onclick="alert(1)" style="position: fixed" id="toast">Plain words</p><script>alert(2)</script>
        <img src="{site.url}/b.png" alt="A picture" onerror="alert(3)"><a href="javascript:alert(4)">A link</a>
        <svg onload="alert(5)"><text>Drawn</text></svg><form action="{site.url}/c"><button>Send</button></form>
        <p>&lt;script&gt;alert(6)&lt;/script&gt;</p>{"<div>" * 3000}Deep down"""
    # The server may try the page in a browser of its own, so it is the dashboard's requests that count.
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    picker = open_picker(page, site.put("/page", pages.html("Hostile", hostile)))
    for text in ("Plain words", "A picture", "A link", "Send", "<script>alert(6)", "Deep down"):
        click(picker, text)
        expect(picker.get_by_role("status")).to_contain_text(text)
    names = picker.locator(".clickable *").evaluate_all("all => all.flatMap(node => node.getAttributeNames())")
    assert set(names) == {"class"}
    assert asked
    assert not [url for url in asked if url.startswith(site.url)]


def test_a_file_that_is_no_web_page_says_so(page, site):
    new_job(page, site.put("/page", Reply('{"a": 1}', headers={"Content-Type": "application/json"})))
    press(page, "Pick on the page")
    expect(page.get_by_role("alert")).to_contain_text("Only a web page has parts to click on")
