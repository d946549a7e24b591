"""Diffs that read like the page."""

import pytest
from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import press, visit


def show(page, server, site, *bodies):
    versions = (pages.html("Notices", body) for body in bodies)
    visit(page, f"/jobs/{pages.watched(server, site, *versions, rules_off=['no-word-changed'])}")
    return page.locator(".diff")


def test_only_the_changed_words_are_marked(page, server, site):
    old = "<p>🚢🚢 Sent by post today</p><p>Kept</p><p>本店的价格是三十元整</p>"
    diff = show(page, server, site, old, old.replace("by post", "on paper").replace("三", "四"))
    expect(diff.locator("del")).to_have_text(["by post", "三"])
    expect(diff.locator("ins")).to_have_text(["on paper", "四"])


def test_an_inserted_clause_is_all_that_is_marked(page, server, site):
    def terms(*clauses):
        return "".join(f"<p>2.{number} {clause}</p>" for number, clause in enumerate(clauses, 1))

    rest = "Fees are due in May", "Nobody swims here", "Fuel is sold until six"
    diff = show(page, server, site, terms("No dogs", *rest), terms("No dogs", "We may move your boat", *rest))
    expect(diff.locator("ins, del")).to_have_text(["2.2 We may move your boat"])


def test_two_edits_far_apart_are_two_words_with_the_text_between_them_folded(page, server, site):
    middle = " ".join(f"word{number % 97}" for number in range(2000))
    diff = show(page, server, site, f"<p>We may {middle} by post</p>", f"<p>We must {middle} by mail</p>")
    expect(diff.locator("del")).to_have_text(["may", "post"])
    expect(diff.locator("ins")).to_have_text(["must", "mail"])
    assert len(diff.inner_text()) < 500

    press(diff, "Show unchanged text")

    expect(diff).to_contain_text(middle)


def test_a_table_is_drawn_with_its_changed_cell_marked(page, server, site):
    old, new = (
        pages.table(("Pro", "$39"), ("A | B", "$5")),
        pages.table(("Pro", "$49"), ("A | B", "$5"), ("Team", "$99")),
    )
    diff = show(page, server, site, old, new)
    expect(diff.locator("td:not(.mark, .tool)")).to_have_text(
        ["Plan", "Price", "Pro", "$39$49", "A | B", "$5", "Team", "$99"]
    )
    expect(diff.locator("ins")).to_have_text(["$49", "Team", "$99"])

    page.get_by_role("link", name="Content").click()
    expect(page.locator(".text").get_by_role("row", name="Team $99")).to_be_visible()


def test_links_are_drawn_and_a_new_target_is_written_out(page, server, site):
    old = '<p>Read the <a href="/a">old price list</a> today</p><p>Get the <a href="/v1.pdf">form</a></p>'
    diff = show(page, server, site, old, old.replace("old", "new").replace("v1", "v2"))
    expect(diff.locator("ins")).to_contain_text(["new", "/v2.pdf"])
    expect(diff.get_by_role("link", name="price list")).to_have_attribute("href", f"{site.url}/a")
    expect(diff).not_to_contain_text("](")


@pytest.mark.parametrize(
    ("old", "new"), [("<h2>Fees due</h2>", "<h3>Fees due</h3>"), ("<p>$59</p>", "<p><s>$59</s></p>")]
)
def test_a_change_of_markup_alone_can_be_seen(page, server, site, old, new):
    expect(show(page, server, site, old, new).locator("ins")).not_to_be_empty()


def test_jumping_between_changes_and_opening_the_lines_between_them(page, server, site):
    def terms(word):
        return "".join(f"<p>Clause {n} is {word if n % 10 == 0 else 'as before'}</p>" for n in range(1, 201))

    diff = show(page, server, site, terms("open"), terms("shut"))
    press(page, "Next change")
    press(page, "Previous")
    expect(page.get_by_text("Change 20 of 20")).to_be_visible()
    expect(diff.get_by_text("Clause 200")).to_be_in_viewport()

    diff.get_by_role("button", name="Show the lines in between").first.click()

    expect(diff.get_by_text("Clause 15 is")).to_be_visible()
    shown = [text.split()[1] for text in diff.locator(".line p").all_inner_texts()]
    assert shown[:13] == [str(number) for number in range(9, 22)]


def test_a_long_table_is_drawn_a_part_at_a_time(page, server, site):
    diff = show(
        page, server, site, *(pages.table(*((f"Lot {n}", price) for n in range(999))) for price in ("$1", "$2"))
    )
    expect(diff.locator("tr")).to_have_count(200)
    page.get_by_role("button", name="Show more").click()
    expect(diff.locator("tr")).to_have_count(400)
