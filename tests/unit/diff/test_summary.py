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
    before, after = summarise(f"{start}was 39", f"{start}was 49").split(" → ")
    assert "was 39" in before and "was 49" in after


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
