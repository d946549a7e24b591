"""The picker and the preview serve the kind of watch that the form has."""

from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import call, new_job, press, settle, start_watching, visit
from tests.browser.test_picker import POSTS, click, open_picker


def main_button(picker):
    return picker.locator("button.primary:visible")


def values(server, job):
    return server.watch("version", job_id=job["id"])["version"]["json"]


def shop(refill):
    split = f'<span class="unit">€</span><span class="whole">{refill}</span><sup>50</sup>'
    return pages.product(129).replace("</main>", f'<p class="refill">Filter: <b>{split}</b></p></main>')


def test_picking_a_price_keeps_the_kind_and_the_typed_limit(page, server, site):
    new_job(page, site.put("/page", shop(24)), "?kind=price")
    page.get_by_label("Value", exact=True).fill("20")
    press(page, "Pick on the page")
    picker = page.get_by_role("dialog")
    click(picker, "Holds a litre")
    expect(picker.get_by_role("status")).to_contain_text("This shows no price")
    expect(main_button(picker)).to_have_count(0)
    click(picker, "50")
    expect(picker.get_by_role("status")).to_contain_text("Price: €24.50")
    main_button(picker).click()
    press(picker, "Done")

    job = start_watching(page, server)

    assert (job["schema"], job["conditions"]) == ("product", [{"field": "price", "below": 20}])
    assert [values(server, job)[name] for name in ("price", "currency")] == [24.5, "EUR"]
    for price, alerts in ((29, False), (19, True)):
        site.put("/page", shop(price))
        assert server.check(job["id"])["changed"] is alerts
    visit(page, f"/jobs/{job['id']}/edit")
    expect(page.get_by_role("radio", name="A price")).to_be_checked()
    page.get_by_label("Where the price is").fill("")
    press(page, "Save changes")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert not server.watch("get", job_id=job["id"])["jobs"][0].get("fields")


def test_a_page_with_no_price_offers_to_pick_one(page, site):
    preview = new_job(page, site.put("/page", pages.terms()), "?kind=price")
    press(preview, "Pick the price")
    expect(page.get_by_role("dialog")).to_contain_text("Click the price.")


def fees(*order, annual=120):
    lines = {"annual": f"The annual fee is <b>${annual}</b>.", "late": "A late payment costs <b>$35</b>."}
    return pages.html("Fees", "".join(f"<p>{lines[name]}</p>" for name in order))


def test_the_main_button_makes_fields_that_follow_the_words_before_them(page, server, site):
    picker = open_picker(page, site.put("/page", fees("annual", "late")), "?kind=fields")
    for amount in ("$120", "$35"):
        click(picker, amount)
        expect(main_button(picker)).to_have_text("Make it a field")
        main_button(picker).click()
    press(picker, "Done")

    job = start_watching(page, server)

    assert values(server, job) == {"The annual fee is": "$120", "A late payment costs": "$35"}
    site.put("/page", fees("late", "annual"))
    assert not server.check(job["id"])["changed"]
    site.put("/page", fees("late", "annual", annual=150))
    assert "$120 → $150" in server.check(job["id"])["diff_summary"]


def test_a_field_outside_the_watched_part_is_still_read(page, server, site):
    picker = open_picker(page, site.put("/page", fees("annual", "late")))
    click(picker, "$35")
    press(picker, "Watch this")
    click(picker, "$120")
    press(picker, "Make it a field")
    press(picker, "Done")
    assert list(values(server, start_watching(page, server)).values()) == ["$120"]


def test_the_main_button_follows_a_list_by_keyboard_alone(page, server, site):
    picker = open_picker(page, site.put("/page", pages.blog(*POSTS)), "?kind=items")
    picker.get_by_label("Find on the page").fill("kitchen NOTES")
    page.keyboard.press("Enter")
    expect(main_button(picker)).to_have_text("Follow these items")
    picker.get_by_role("application").press("Enter")
    expect(picker.get_by_text("Press Done")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Pick on the page")).to_be_focused()
    assert values(server, start_watching(page, server))[1]["title"] == "Kitchen notes"


def test_a_click_offers_the_list_that_was_found_and_then_the_nearest_one(page, server, site):
    def post(number):
        tags = "".join(f'<li><a href="/tags/{number}{tag}">Topic {number}{tag}</a></li>' for tag in "ab")
        return f'<article><h2><a href="/posts/{number}">Notes from week {number}</a></h2><ul>{tags}</ul></article>'

    picker = open_picker(page, site.put("/page", pages.html("Journal", "".join(map(post, range(4))))), "?kind=items")
    click(picker, "Topic 2a")
    expect(picker.get_by_role("status")).to_contain_text("4 items")
    press(picker, "Another list")
    expect(picker.get_by_role("status")).to_contain_text("8 items")
    press(picker, "Follow these items")
    press(picker, "Done")
    assert len(values(server, start_watching(page, server))) == 8


def test_the_body_can_be_picked_with_a_list_chosen(page, site):
    packed = call(page, "api", "assist", "clickable_page", {"url": site.put("/page", pages.terms())})["packed"]
    picked = call(page, "api", "assist", "pick", {"packed": packed, "part": 0, "records": "p"})
    assert picked["alone"]["selector"] == "body"


def test_what_the_page_hides_is_drawn_only_on_request(page, site):
    picker = open_picker(page, site.put("/page", pages.html("Plans", "<p hidden>$39</p><p>$49</p>")))
    expect(picker.get_by_text("$39")).to_be_hidden()
    picker.get_by_label("Show hidden parts").check()
    expect(picker.get_by_text("$39")).to_be_visible()


def two_lists():
    reports = "".join(f'<li><a href="/yearly/{at}">The yearly report of region {at}</a></li>' for at in "ABCDE")
    notes = "".join(f'<p class="note"><a href="/notes/{at}">A circular to members, part {at}</a></p>' for at in "VWXYZ")
    return pages.html(
        "Office", f'<section><h2>Yearly</h2><ul class="yearly">{reports}</ul></section><div>{notes}</div>'
    )


def test_a_saved_jobs_doubtful_list_can_be_confirmed_on_its_page(page, server, site):
    new_job(page, site.put("/page", two_lists()), "?kind=items")
    job = start_watching(page, server)
    expect(page.locator(".notice.warn")).not_to_contain_text("selector")
    press(page, "Confirm the list")
    expect(page.get_by_role("dialog")).to_contain_text(values(server, job)[0]["title"])

    press(page, "Yes, this is the list")

    expect(page.get_by_text("No list is clearly")).to_have_count(0)
    assert not server.check(job["id"])["changed"]


def test_a_doubtful_list_can_be_confirmed_in_the_preview(page, server, site):
    preview = new_job(page, site.put("/page", two_lists()), "?kind=items")
    rows = preview.get_by_role("row").all_inner_texts()

    press(preview, "Yes, this is the list")

    expect(preview.get_by_text("No list is clearly")).to_have_count(0)
    expect(preview.get_by_role("group", name="What would be watched")).to_be_focused()
    settle(page)
    assert preview.get_by_role("row").all_inner_texts() == rows
    assert not start_watching(page, server).get("warning")


def test_the_picker_opens_at_the_found_list_and_tab_passes_over_the_sites_menus(page, site):
    filler = f"<p>{'A word from our founders. ' * 400}</p>"
    board = pages.board("Designer", "Analyst", "Support lead").replace("<ul>", filler + "<ul>")
    new_job(page, site.put("/page", board + '<footer><nav><a href="/about">About</a></nav></footer>'), "?kind=items")
    press(page, "Pick on the page")
    picker = page.get_by_role("dialog")
    expect(picker.get_by_text("Site menu or footer").first).to_be_attached()
    expect(picker.get_by_text("Designer", exact=True)).to_be_in_viewport()

    page.keyboard.press("ArrowDown")
    expect(picker.get_by_role("button", name="Wider")).to_be_visible()
    page.keyboard.press("Tab")

    assert page.evaluate("Boolean(document.activeElement.closest('.picker-panel'))")
