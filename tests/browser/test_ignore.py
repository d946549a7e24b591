"""The "Ignore this" button: its patterns, tried on the server's own masking, and its dialog."""

import random

import pytest
from playwright.sync_api import expect

from pagewatch.diff.words import changed_spans
from pagewatch.domain.reading import Ignore, TextSettings
from pagewatch.noise.mask import mask
from tests.browser import pages
from tests.browser.driver import call, press, visit
from tests.support.server import eventually

PATTERNS = """async ([row, picks]) => {
    const pieces = (await import("./static/ignore-rules.js")).piecesOf(row);
    const chosen = pieces.filter(piece => !piece.same).filter((_, index) => picks?.includes(index) ?? true);
    return (await import("./static/ignore-rules.js")).valuePatterns(pieces, chosen);
}"""


def row(was, now):
    return {"was": was, "now": now, "spans": [list(span[:4]) for span in changed_spans(was, now)]}


def masked(text, patterns):
    return mask(text, TextSettings(ignore=Ignore(patterns=patterns), noise="off"))[0]


def random_pairs():
    pick = random.Random(1)
    words = ["the", "fee", "is", "$4.50", "17", "(a+b)*", "[x]", "^", "a|b", "\\d", "价格", "é", "?"]
    for _ in range(100):
        was = pick.choices(words, k=pick.randint(1, 12))
        now = [
            new
            for word in was
            for new in ([word] if pick.random() < 0.7 else pick.choices(words, k=pick.randint(0, 2)))
        ]
        if now and now != was:
            yield " ".join(was), " ".join(now)


def test_pieces_join_to_both_lines_and_their_patterns_hide_the_change(modules):
    for was, now in random_pairs():
        pieces = call(modules, "ignore-rules", "piecesOf", row(was, now))
        assert ["".join(piece.get("same") or piece[side] for piece in pieces) for side in ("was", "now")] == [was, now]
        patterns = modules.evaluate(PATTERNS, [row(was, now), None])
        assert masked(was, patterns) == masked(now, patterns), (was, now, patterns)


@pytest.mark.parametrize(
    ("was", "now", "picks", "quiet", "loud"),
    [
        ("Seats left: 9", "Seats left: 12", [0], "Seats left: 1,204", "Seats left: none"),
        ("Seats left: 9", "Seats left: 12", [0], "Seats left: 3", "VIP Seats left: 3"),
        ("Lot 17 costs $5", "Lot 18 costs $6", [0], "Lot 19 costs $6", "Lot 19 costs $7"),
        ("Chef: Ana", "Chef: Bruno", [0], "Chef: Chidi", "Chef: Chidi, and we close for good in May"),
        ("Chef: Ana", "Chef: Bruno", [0], "Chef: Maximiliano de la Cruz", "Head chef: Bruno"),
        ("Updated 8 March 2020", "Updated 9 March 2020", [0], "Updated Monday, 1 Feb 2021", "Updated fees apply"),
        ("$39", "$49", [0], "$39", "$59"),
        ("Open", "Shut", [0], "Open", "Sold"),
    ],
)
def test_a_pattern_covers_the_next_such_change_and_no_other(modules, was, now, picks, quiet, loud):
    patterns = modules.evaluate(PATTERNS, [row(was, now), picks])
    assert masked(quiet, patterns) == masked(now, patterns) != masked(loud, patterns)


def offer(page, job, line):
    visit(page, f"/jobs/{job}")
    press(page.locator(".diff :is(.line, tr)", has_text=line).first, "Ignore this")
    return page.get_by_role("dialog")


def ignore(dialog):
    press(dialog, "Ignore")
    expect(dialog).to_have_count(0)


def alerts(server, site, job, version):
    site.put("/page", version)
    return server.check(job)["changed"]


def test_one_value_of_a_line(page, server, site):
    def notice(batch, fee):
        return pages.paragraphs(f"Printed in batch {batch} and sold for ${fee} each", "Kept in aisle 4")

    job = pages.watched(server, site, notice(17, 5), notice(18, 6), ignore={"patterns": ["aisle \\d"]})
    dialog = offer(page, job, "Printed")
    expect(dialog.get_by_role("radio", name="This value “Printed in batch ‹any number› and sold for”")).to_be_checked()
    expect(dialog).to_contain_text("Nothing else on the page would be hidden.")
    ignore(dialog)

    assert server.watch("get", job_id=job)["jobs"][0]["ignore"]["patterns"][0] == "aisle \\d"
    assert not alerts(server, site, job, notice(19, 6))
    assert alerts(server, site, job, notice(20, 7))


def test_a_name_stays_ignored_until_that_is_undone(page, server, site):
    ana, bruno, third, fourth = (
        pages.paragraphs(f"Chef: {name}", "Soup") for name in ("Ana", "Bruno", "Maximiliano", "Li")
    )
    job = pages.watched(server, site, ana, bruno)
    ignore(offer(page, job, "Chef"))
    expect(page.get_by_role("region", name="Details")).to_contain_text("“Chef: ‹a few words›”")
    assert not alerts(server, site, job, third)

    press(page, "Undo")

    expect(page.get_by_text("Undone.")).to_be_visible()
    assert alerts(server, site, job, fourth)


@pytest.mark.parametrize("line", ["Well begun", "No wind"])
def test_a_rotating_quote_is_ignored_as_a_part_from_its_added_or_its_removed_line(page, server, site, line):
    def home(quote, fee=5):
        return pages.html("Club", f'<p>The fee is ${fee}.</p><div class="motto css-1q2w3e"><p>{quote}</p></div>')

    first, second = (
        "Well begun is half done, as my aunt liked to say",
        "No wind blows in favour of a ship without a port",
    )
    job = pages.watched(server, site, home(first), home(second))
    dialog = offer(page, job, line)
    expect(dialog.get_by_role("radio", name="This part of the page")).to_be_checked()
    ignore(dialog)

    assert not alerts(server, site, job, home("Something else altogether"))
    assert alerts(server, site, job, home("Something else altogether", fee=6))
    press(page, "Stop ignoring")
    expect(page.get_by_text("It is no longer ignored.")).to_be_visible()
    assert "ignore" not in server.watch("get", job_id=job)["jobs"][0]


def test_it_warns_of_other_lines_that_would_be_hidden(page, server, site):
    before = pages.paragraphs("Note: we close on Sundays", "Soup")
    job = pages.watched(server, site, before, pages.paragraphs("Note: we close on Sundays", "Soup", "Note: new menu"))
    dialog = offer(page, job, "new menu")
    dialog.get_by_role("radio", name="Any line that starts with “Note:”").check()
    expect(dialog.get_by_role("status")).to_contain_text("also hide changes in 1 other line:Note: we close on Sundays")


def test_the_mark_of_hidden_text_is_not_taken_for_a_lines_label(modules):
    rule = call(modules, "ignore-rules", "linePatterns", {"now": "{hidden: Sold out}"})
    assert masked("{hidden: Sold out}", rule["patterns"]) == ""
    assert masked("{hidden: Half price}", rule["patterns"]) == "{hidden: Half price}"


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


def test_a_line_of_one_page_is_ignored_on_the_whole_site(page, server, site):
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
    dialog = offer(page, job, "Chef")
    expect(dialog).to_contain_text("applies to every page of the site")
    ignore(dialog)
    eventually(is_between_rounds, 60)

    publish("Maximiliano", 6)

    latest = changes(2)[0]
    assert [change["url"] for change in latest["pages"]] == [f"{site.url}/docs/fees"]
    assert "Maximiliano" not in latest["diff"]["text"]
