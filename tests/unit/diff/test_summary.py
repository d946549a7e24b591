import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagewatch.diff.records import record_changes
from pagewatch.diff.summary import MAX_LENGTH, summarise, summarise_changes
from pagewatch.diff.text import normalise
from pagewatch.diff.words import MAX_WORDS

TABLE = "| Plan | Price | Seats |\n| --- | --- | --- |\n| Free | $0 | 1 |\n| Pro | {} | 5 |"
PROSE = (
    "Orders that reach us before noon on a working day leave the warehouse within {} days, unless they are pre-orders."
)
markdown = st.lists(st.sampled_from([*"ab #|-[]()\n\n価1\t", "```", "](x)", "| --- |", "word " * 30])).map("".join)


@pytest.mark.parametrize(
    ("template", "old", "new", "summary"),
    [
        ("# Pricing\nPro plan: {}", "$39/mo", "$49/mo", "Pricing › Pro plan: $39/mo → $49/mo"),
        ("# Shop\n## Lamp\n- {}", "In stock", "Sold out", "Lamp › In stock → Sold out"),
        ("# Shop\n## Desk\n## Lamp {}", "2", "3", "Shop › Lamp 2 → 3"),
        ("# Setup\n```\n# a comment\n```\nNeeds {}", "3.11", "3.12", "Setup › Needs 3.11 → 3.12"),
        (TABLE, "$39", "$49", "Pro › Price: $39 → $49"),
        ("| Weight | {} |", "2 kg", "3 kg", "Weight: 2 → 3 kg"),
        (PROSE, "two", "five", "…on a working day leave the warehouse within two → five days, unless they are…"),
        ("Ships in 2 {}days", "", "working ", "Ships in 2 days → Ships in 2 working days"),
        (
            "{}",
            "Fast delivery for members",
            "Free and Fast delivery",
            "Fast delivery for members → Free and Fast delivery",
        ),
        ("Sales rose to {}.", "1,351", "1,369", "Sales rose to 1,351 → 1,369."),
        ("Page 1 of {0}\nResults\nPage 1 of {0}", "7", "8", "Page 1 of 7 → 8"),
        ("Get [version {0}](https://a.example/{0})", "1.2", "1.3", "Get version 1.2 → 1.3"),
        ("[Get it](https://a.example/{})", "1", "2", "Get it link: https://a.example/1 → https://a.example/2"),
        ("# 料金\nプロプランは月額{}円です。", "1,200", "1,300", "料金 › プロプランは月額1,200 → 1,300円です。"),
        ("价格：{}元", "１，２００", "１，３００", "价格：１，２００ → １，３００元"),
        ("{}", "$39", "~~$39~~ $29", "$39 → $39 (struck out) $29"),
        ("{}Title", "", "# ", "Title (formatting)"),
        ("# Jobs\n1. Cook{}", "", "\n2. [Baker](/b)", "Jobs › Added: 2. Baker"),
        ("# Jobs{}", "\n| Cook | Oslo |", "", "Jobs › The list is now empty. Removed: Cook, Oslo"),
        ("# Top\n{}", "1. a\n2. b", "1. b\n2. a", "Top › Order changed: 1. b"),
        ("a{}b", "\n", "\n\n", "Only blank lines changed"),
        ("{}", "same", "same", ""),
        ("Status: {} stock", "out of", "in", "Status: out of stock → in stock"),
        (
            "Offer: Rain Boot in green, 59.00 USD, {} stock",
            "out of",
            "in",
            "Offer: Rain Boot in green, 59.00 USD, “out of stock” → “in stock”",
        ),
        ("Cases so far: {} in all", "35 146", "35 405", "Cases so far: 35 146 → 35 405 in all"),
        ("更新日 {}", "2031年4月9日", "2031年5月9日", "更新日 2031年4月9日 → 2031年5月9日"),
        ("Berths free\n\n{}", "12", "9", "Berths free: 12 → 9"),
        ("{} March", "5.", "6.", "5 → 6. March"),
        ("{}", "{hidden: Closed for snow}", "Closed for snow", "Now shown: Closed for snow"),
        ("{}", "![](/a.png)", "{hidden: ![](/a.png)}", "Now hidden: picture /a.png"),
        ("{}", "{hidden: Go}\n{hidden: Up}", "Go\nUp", "Now shown: Go; Now shown: Up"),
        ("| Ill | {0} |\n| --- | --- |\n| Well | {0}0 |", "41", "57", "Ill: 41 → 57; Well: 410 → 570"),
        (f"[Fees](https://a.example/{'files/' * 12}{{}}.pdf)", "v1", "new%20v2", "Fees link: …/v1.pdf → …/new v2.pdf"),
        ("{}", "- Late boat", "- {hidden: Late boat}", "Now hidden: Late boat"),
    ],
)
def test_summary(template, old, new, summary):
    assert summarise(template.format(old), template.format(new)) == summary


def test_a_new_line_amid_a_reshuffle_is_all_that_is_named():
    assert summarise("1. Ant\n2. Bee\n3. Cat", "1. Cat\n2. Dog\n3. Ant\n4. Bee") == "Added: 2. Dog"


def test_a_new_item_at_the_top_is_not_an_edit_of_the_one_that_fell_off_the_end():
    assert summarise("v1.3\nv1.2\nv1.1", "v1.4\nv1.3\nv1.2") == "Added: v1.4; Removed: v1.1"


def test_a_heading_is_named_once_and_further_changes_are_counted():
    old, new = ("# Stock\n" + "\n".join(f"{name * 5}: {count}" for name in "abcdefg") for count in (1, 2))
    assert summarise(old, new) == "Stock › aaaaa: 1 → 2; bbbbb: 1 → 2; ccccc: 1 → 2; ddddd: 1 → 2 (+3 more changes)"


def test_a_difference_deep_in_a_long_word_is_shown():
    summary = summarise(f"[x](/{'a' * 300}1)", f"[x](/{'a' * 300}2)")
    assert "a1 → …" in summary and summary.endswith("a2")


def test_a_difference_deep_in_a_very_long_line_is_shown():
    start = "word " * MAX_WORDS
    assert summarise(f"{start}was 39", f"{start}was 49").endswith("was 39 → 49")


def page(*blocks):
    return "\n\n".join(blocks)


def table(*rows):
    lines = [f"| {row.replace(',', ' | ')} |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * (rows[0].count(",") + 1), *lines[1:]])


def cards(name="{}", price="{}", pro="$39/mo", seats=5, plans=("Free", "Pro", "Team")):
    offers = {"Free": ("$0/mo", 1), "Pro": (pro, seats), "Team": ("$99/mo", 20)}
    blocks = [
        (
            name.format(plan),
            f"Made for {plan.lower()} sailors",
            price.format(offers[plan][0]),
            f"- {offers[plan][1]} seats",
            "Buy",
        )
        for plan in plans
    ]
    return page("# Pricing", *(block for card in blocks for block in card))


@pytest.mark.parametrize("price", ["{}", "### {}"])
@pytest.mark.parametrize("name", ["{}", "## {}", "### {}", "[{}](/plan)"])
def test_a_card_is_named_by_its_plan(name, price):
    old = cards(name, price)
    assert summarise(old, cards(name, price, pro="$49/mo")) == "Pro › $39/mo → $49/mo"
    assert summarise(old, cards(name, price, seats=8)) == "Pro › 5 → 8 seats"


@pytest.mark.parametrize("price", ["{}", "### {}"])
@pytest.mark.parametrize("name", ["{}", "### {}"])
@pytest.mark.parametrize("plans", [("Free", "Pro"), ("Free", "Team")])
def test_a_removed_plan_comes_before_a_typo(name, price, plans):
    old = page("You recieve a berth with each of our plans.", cards(name, price))
    first, second = summarise(
        old, page("You receive a berth with each of our plans.", cards(name, price, plans=plans))
    ).split("; ")
    assert first.startswith(f"Pricing › Removed: {'Team' if 'Pro' in plans else 'Pro'}") and "/mo" in first
    assert "recieve → receive" in second


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        (
            table("Hour,Swell,Wind", "9:00,1 m,4 kn"),
            table("Hour,Swell,Wind", "10:00,2 m,6 kn", "9:00,1 m,4 kn"),
            "Added: 10:00 (Swell: 2 m, Wind: 6 kn)",
        ),
        (table("No,Port,Boats", "1,Oban,4"), table("No,Port,Boats", "1,Oban,6"), "Oban › Boats: 4 → 6"),
        (
            table(",Free,Team,Pro", "Fee,$0,$9,$5", "Seats,1,8,3"),
            table(",Free,Pro", "Fee,$0,$5", "Seats,1,3"),
            "Removed column: Team",
        ),
        (table("Port,Boats", "Oban,4"), table("Port,Boats,Fuel", "Oban,4,Yes"), "Added column: Fuel"),
        (
            "## Jobs\n- Cook\n- Pilot\n## Shop\n- Rope",
            "## Jobs\n## Shop\n- Rope",
            "Jobs › The list is now empty. Removed: Cook, Pilot",
        ),
        (
            page("# Jobs", "## Cook", "Oban", "## Pilot", "Wick"),
            "# Jobs",
            "Jobs › The list is now empty. Removed: Cook, Pilot",
        ),
        (table("Job,Port", "Cook,Oban"), table("Job,Port"), "The list is now empty. Removed: Cook, Oban"),
        (
            page("# Jobs", table("Job,Port", "Cook,Oban", "Pilot,Wick")),
            "# Jobs",
            "Jobs › The list is now empty. Removed: Cook, Oban, Pilot, Wick",
        ),
        (page("# Talks", "[Slides](/s)", "Bring a pen"), page("# Talks", "Bring a pen"), "Talks › Removed: Slides"),
        (table("Plan,Fee", "[Pro](/1),$5"), table("Plan,Fee", "[Pro](/2),$6"), "Pro › Fee: $5 → $6"),
        ("# Jobs\n- Cook\n- Pilot\n- Diver", "# Jobs\n- Diver", "Jobs › Removed: Cook; Removed: Pilot"),
        (page("# Terms", "## Dogs", "On a lead"), "# Terms", "Terms › Removed: Dogs"),
        (
            page("# Releases", "## 2.3.0", "### Fixed", "- A leak"),
            page(
                "# Releases",
                "## 2.4.0",
                "4 May",
                "### Added",
                "- `--dry-run`",
                "### Fixed",
                "- A crash",
                "## 2.3.0",
                "### Fixed",
                "- A leak",
            ),
            "Releases › Added: 2.4.0 (--dry-run, A crash)",
        ),
        (
            page("## Today", "51", "Arrivals", "7", "Departures"),
            page("## Today", "51", "Arrivals", "9", "Departures"),
            "Today › Departures: 7 → 9",
        ),
        (
            page("2.1 No dogs on the pier.", "2.2 We will not sell your name or your address."),
            page(
                "2.1 No dogs on the pier.",
                "2.2 We may move your boat at any time.",
                "2.3 We will sell your name or your address.",
            ),
            "Added: 2.2 We may move your boat at any time; We will (removed: “not”) sell your name or your…",
        ),
        (
            "## Open\n- [Pier](/p)\n## Shut\n- [Dock](/d)",
            "## Open\n## Shut\n- [Dock](/d)\n- [Pier](/p)",
            "Shut › Moved from Open: Pier",
        ),
    ],
)
def test_a_summary_says_what_happened_to_the_page(old, new, summary):
    assert summarise(old, new) == summary


def test_a_list_of_records_that_is_now_empty():
    old = [{"name": "Cook"}, {"name": "Pilot"}]
    assert summarise_changes(record_changes(old, [], None), old, []) == "The list is now empty. Removed: Cook, Pilot"


inlines = st.recursive(
    st.sampled_from(["pier", "$5", "the old crane " * 9, "![Quay](/q.png)", "![](/r.png)", "`code`"]),
    lambda inner: (
        st.builds(
            str.format,
            st.sampled_from(["~~{}~~ {}", "{} {}", "[a [b] c](/d_(e)) {} {}"]),
            inner,
            inner,
        )
        | st.sampled_from(["[pier](/p)", "[pier](/q)", "[![Quay](/q.png)](/p)", "[](/p)"])
    ),
    max_leaves=4,
)
blocks = st.builds(
    str.format,
    st.sampled_from(
        ["{}", "## {}", "- {}", "> - {}", "- {{hidden: {}}}", "| {} | b |", "| {} | b |\n| --- | --- |", "```\n{}\n```"]
    ),
    inlines,
)


@settings(max_examples=300)
@given(*[st.lists(blocks, max_size=3)] * 3)
def test_no_summary_shows_markdown(start, old, new):
    assert not re.search(r"\]\(|!\[|~~|`|\||[{}]|##|---", summarise(page(*start, *old), page(*start, *new)))


@settings(max_examples=400)
@given(markdown, markdown, markdown, markdown)
def test_any_change_has_a_short_summary_on_one_line(start, old, new, end):
    old, new = normalise(start + old + end), normalise(start + new + end)
    summary = summarise(old, new)
    assert bool(summary) == (old != new) and len(summary) <= MAX_LENGTH and "\n" not in summary


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ([{"name": "Pro", "price": 39.0}], [{"name": "Pro", "price": 49.0}], "Pro › price: 39 → 49"),
        ({"price": 39}, {"price": "39"}, 'price: 39 → "39"'),
        ({"stock": None}, {"stock": "Sold\nout"}, "stock: null → Sold out"),
        ({"a": 1}, {"b": 2}, "b added: 2; a removed: 1"),
        ({"features": ["SSO", "API"]}, {"features": ["API", "Audit"]}, "features: added Audit, removed SSO"),
        ([{"name": "Old"}], [{"name": "Team", "price": 9}], "Added: Team (price: 9); Removed: Old"),
        ([], [{"id": n} for n in range(5)], "Added: 0; Added: 1; Added: 2; Added: 3 (+1 more change)"),
        ([], [], ""),
    ],
)
def test_summary_of_changes(old, new, summary):
    assert summarise_changes(record_changes(old, new, None)) == summary


def test_sentences_are_joined_without_their_full_stops():
    assert summarise("Open", "Open\nWe moved.\nCall us.") == "Added: We moved; Added: Call us."
