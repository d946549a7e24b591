import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.diff.importance import Importance, importance
from pagewatch.diff.numbering import watch_diff
from pagewatch.diff.passages import MAX_READ
from pagewatch.diff.records import record_changes
from pagewatch.diff.summary import summarise, summarise_changes
from pagewatch.domain.event import Event
from pagewatch.notify.message import describe

CLAUSE = "A berth that stays empty for a season is given up."
# From the least important to the most.
CHANGES = [
    ("Oars\nRopes", "Ropes\nOars", Importance.ORDER),
    ("![Quay](/1.jpg)", "![Quay](/2.jpg)", Importance.LINK),
    ("Revised on 4 May 2031", "Revised on 12 June 2031", Importance.DETAIL),
    (f"Rules\n{CLAUSE}", "Rules", Importance.REMOVAL),
    ("Dogs are welcome on all of our boats.", "Dogs are forbidden on all of our boats.", Importance.WORDING),
    ("Give 30 days of notice.", "Give 90 days of notice.", Importance.FIGURE),
    ("A day ticket is 12,50 €", "A day ticket is 14,00 €", Importance.PRICE),
]


def page(*blocks):
    return "\n\n".join(blocks)


@pytest.mark.parametrize(("old", "new", "expected"), CHANGES)
def test_importance_of_a_diff(old, new, expected):
    assert importance(watch_diff(old, new)) == expected


def test_importance_of_fields():
    def of(old, new):
        return importance("", record_changes(old, new, None))

    assert of({"price": 1}, {"price": 2}) > of({"seats": 1}, {"seats": 2}) > of([], [{"name": "Pro"}])
    assert of([], [{"name": "Pro"}]) > of({"url": "/a"}, {"url": "/b"}) > importance("")


@given(st.permutations(CHANGES[1:]))
def test_summary_and_message_lead_with_the_same_news_wherever_it_is(changes):
    old, new = (page(*(f"{change[side]}\n\nPart {'x' * n}" for n, change in enumerate(changes))) for side in (0, 1))
    assert summarise(old, new).startswith("A day ticket is 12,50 → 14,00 €; Give 30 → 90 days of notice; Dogs are")
    event = Event(type="watch.changed", id="e", job_id="j", url="u", checked_at="", diff={"text": watch_diff(old, new)})
    assert describe(event, inert=False).lines[1:4:2] == ["+ A day ticket is 14,00 €", "+ Give 90 days of notice."]


def test_a_price_leads_after_any_number_of_other_figures():
    old, new = (page(*(f"Berth {'x' * n} holds {side} boats" for n in range(50)), f"Fee: ${side}") for side in (2, 3))
    assert summarise(old, new).startswith("Fee: $2 → $3; ")


def test_a_renumbered_cross_reference_comes_after_the_new_clause():
    note = "Whoever leaves a boat at the quay for longer than a season pays the fees that are set out in clause 2.{}."
    old = page(note.format(2), "2.1 No dogs", "2.2 Fees")
    new = page(note.format(3), "2.1 No dogs", f"2.2 {CLAUSE}", "2.3 Fees")
    assert summarise(old, new).startswith("Added: 2.2 A berth")


def test_a_new_clause_comes_before_new_menu_entries():
    menu = "\n".join(f"- [{name}](/{name})" for name in ("Tides", "Fuel", "Maps", "Shop", "Jobs"))
    assert summarise("# Rules", page(menu, "# Rules", CLAUSE)).startswith(f"Rules › Added: {CLAUSE[:-1]}; Added: Tides")


def vacancy(name, place="Leith"):
    return page(f"[Apply](/{name})", f"### [{name}](/{name})", place)


def test_a_new_item_is_named_by_its_title_and_not_by_the_item_above():
    old = page("# Jobs", vacancy("Pilot"), vacancy("Cook"), vacancy("Clerk"))
    new = page("# Jobs", vacancy("Pilot"), vacancy("Diver", "Oban"), vacancy("Clerk"))
    assert summarise(old, new) == "Jobs › Added: Diver; Removed: Cook"


def test_an_edit_inside_an_item_is_credited_to_it():
    assert summarise(vacancy("Cook"), vacancy("Cook", "Oban")) == "Cook › Leith → Oban"


def test_a_new_item_comes_with_its_price_and_before_the_tally():
    new = page("8 results", "Boats", "## Dinghy", "Blue", "£900")
    assert summarise(page("7 results", "Boats"), new) == "Added: Dinghy (£900); 7 → 8 results"


def test_a_card_without_a_title_is_one_change():
    assert summarise("Firms", page("Firms", "![Logo](/l.png)", "Tidewell", "Hosting")) == "Added: Tidewell, Hosting"


@pytest.mark.parametrize("entries", [5, 5 * MAX_READ])
def test_a_new_address_leads_in_a_sitemap_that_restamps_every_entry(entries):
    old, new = (
        "\n".join(
            f"- https://a.example/{n} · lastmod: 2031-03-0{day} · priority: 0.{day}" for n in range(entries + day)
        )
        for day in (1, 2)
    )
    assert summarise(old, new).startswith(f"Added: https://a.example/{entries + 1}; ")


def test_a_new_item_leads_in_a_feed():
    item = "- [Release 1.{0}](/r/{0}) · It fixes {1} faults."
    old, new = item.format(1, 4), "\n".join([item.format(1, 5), item.format(2, 7)])
    assert summarise(old, new).startswith("Added: Release 1.2 (It fixes 7 faults); ")


def test_a_change_too_large_to_read_invents_no_additions():
    rows = [f"Berth {'abcdefg'[n % 7] * 9} {n} is taken for {{}} days" for n in range(3 * MAX_READ)]
    summary = summarise("\n".join(rows).replace("{}", "2"), "\n".join(rows[3:]).replace("{}", "3"))
    assert "Added" not in summary and summary.endswith("more changes)")


def test_a_product_is_named_with_its_currency():
    before = {"name": "Rain Boot", "price": 59.9, "currency": "USD", "availability": "OutOfStock", "sku": "a"}
    after = before | {"price": 39.0, "availability": "InStock", "sku": "b"}
    assert summarise_changes(record_changes(before, after, None), before, after) == (
        "Rain Boot › price: 59.90 USD → 39 USD; availability: Out of stock → In stock; sku: a → b"
    )
