import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagewatch.diff.marks import is_decoration, links, plain
from pagewatch.diff.numbering import watch_diff
from pagewatch.diff.pairing import pair_lines, pair_unified
from pagewatch.diff.summary import summarise
from pagewatch.diff.text import normalise, unified
from pagewatch.diff.words import changed_spans

CLAUSES = ["Dogs stay on a lead", "Fees are due in May", "Nobody swims at the pier", "Fuel is sold until six"]
NEW = "We may move your boat"
NUMBERINGS = [
    ("{}. ", "1 2 3 4 5"),
    ("{} ", "2.1 2.2 2.3 2.4 2.5"),
    ("### {}. ", "4.1.8 4.1.9 4.1.10 4.1.11 4.1.12"),
    ("({}) ", "g h i j k"),
    ("- ({}) ", "i ii iii iv v"),
    ("{}. ", "ii iii iv v vi"),
    ("§ {} ", "3 4 5 6 7"),
    ("## Article {}: ", "5 6 7 8 9"),
    ("## Article {}\n\n", "1 2 3 4 5"),
    ("Part {} – ", "I II III IV V"),
    ("## {} ", "1 2 3 4 5"),
    ("**{}.** ", "1 2 3 4 5"),
    ("第{}条 ", "八 九 十 十一 十二"),
    ("{}", "① ② ③ ④ ⑤"),
]


def numbered(form, numbers, clauses):
    return "\n\n".join(form.format(number) + clause for number, clause in zip(numbers.split(), clauses, strict=False))


def changes(old, new):
    return [(row.kind, row.new_line or row.old_line) for row in pair_lines(old, new).changes]


def marked(old, new):
    return [(old[a:b], new[c:d]) for a, b, c, d, _ in changed_spans(old, new)]


@pytest.mark.parametrize(("form", "numbers"), NUMBERINGS)
@pytest.mark.parametrize("at", [0, 1, 3])
def test_numbers_that_an_insertion_shifts_are_renumbered(form, numbers, at):
    old, new = numbered(form, numbers, CLAUSES), numbered(form, numbers, [*CLAUSES[:at], NEW, *CLAUSES[at:]])
    for kind, before, after in (("added", old, new), ("removed", new, old)):
        for pairing in (pair_lines(before, after), pair_unified(unified(before, after))):
            news = [row for row in pairing.changes if row.kind != "renumbered"]
            assert {row.kind for row in news} == {kind} and len(news) == 1 + form.count("\n\n")
            assert (news[-1].new_line or news[-1].old_line).endswith(NEW)


def test_a_new_section_renumbers_the_clauses_of_those_after_it():
    old = "## 1. Boats\n1.1 Moor well\n## 2. Fees\n2.1 Pay in May\n2.2 No cheques"
    new = "## 1. Boats\n1.1 Moor well\n## 2. Dogs\n## 3. Fees\n3.1 Pay in May\n3.2 No cheques"
    assert [kind for kind, _ in changes(old, new)] == ["added", "renumbered", "renumbered", "renumbered"]


def test_a_clause_that_is_renumbered_and_reworded_is_an_edit():
    old = numbered("2.{} ", "1 2 3 4", CLAUSES)
    new = numbered("2.{} ", "1 2 3 4 5", [NEW, *CLAUSES]).replace("May", "June")
    (row,) = (row for row in pair_lines(old, new).changes if row.kind == "edited")
    assert (row.old, row.new, row.renumbered) == (2, 4, True)
    assert row.lines_without_numbers == ("Fees are due in May", "Fees are due in June")


@pytest.mark.parametrize("order", [(1, 0, 2, 3), (3, 0, 1, 2), (3, 2, 1, 0)])
def test_a_ranking_that_reorders_is_edited(order):
    old, new = (numbered("{}. ", "1 2 3 4", [CLAUSES[n] for n in each]) for each in (range(4), order))
    assert [kind for kind, _ in changes(old, new)] == ["edited"] * sum(n != at for at, n in enumerate(order))


@pytest.mark.parametrize(
    ("was", "now"), [("5. März", "6. März"), ("2.5 kg", "2.6 kg"), ("Gate 3 is shut", "Gate 4 is shut")]
)
def test_a_number_that_is_no_numbering_is_edited(was, now):
    assert changes(f"1. Fees\nNext\n{was}", f"1. Fees\n2. Dogs\nNext\n{now}") == [("added", "2. Dogs"), ("edited", now)]


def test_a_new_release_renumbers_no_older_one():
    old = "## Version 1.2\nSmall fixes\n## Version 1.1\nSmall fixes"
    assert changes(old, f"## Version 1.3\nSmall fixes\n{old}") == [
        ("added", "## Version 1.3"),
        ("added", "Small fixes"),
    ]


def test_shuffled_cards_move_but_states_that_change_places_do_not():
    lamp, desk = "## Lamp\n$5\nAdd to cart", "## Desk\n$7\nAdd to cart"
    assert {kind for kind, _ in changes(f"{lamp}\n{desk}", f"{desk}\n{lamp}")} == {"moved"}
    page = "## Lamp\n{}\nBrass\n## Desk\n{}\nOak"
    swapped = changes(page.format("In stock", "Sold out"), page.format("Sold out", "In stock"))
    assert swapped == [("edited", "Sold out"), ("edited", "In stock")]


def test_a_row_is_known_by_its_name_and_compared_cell_by_cell():
    old, new = (
        "| Oban | 4 | 7 |\n| Leith | 5 | 5 |\n| Wick | 1 | 1 |",
        "| Leith | 5 | 5 |\n| Wick | 1 | 1 |\n| Oban | 7 | 9 |",
    )
    (row,) = pair_lines(old, new).changes
    assert (row.kind, row.old, row.new, [span.cell for span in row.spans]) == ("edited", 0, 2, [1, 2])


def test_a_stored_diff_gives_the_numbers_of_the_whole_texts():
    old = "\n".join(f"Berth {'abc'[n % 3] * n} is free" for n in range(40))
    new = "Notice\n" + old.replace(f"{'a' * 30} is free", f"{'a' * 30} is taken")
    assert pair_unified(watch_diff(old, new)).changes == pair_lines(old, new).changes


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Now in stock here", "Now sold out here", [("in stock", "sold out")]),
        ("We will not sell it", "We will sell it", [(" not", "")]),
        ("See [fees](/a_(1).pdf).", "See [fees](/b.pdf).", [("](/a_(1).pdf)", "](/b.pdf)")]),
        ("新しいプランは東京で開始", "新しいプレミアムは京都で開始", [("プランは東京", "プレミアムは京都")]),
        ("我们不会出售您的个人信息", "我们可能会出售您的个人信息", [("不", "可能")]),
    ],
)
def test_marked_words(old, new, expected):
    assert marked(old, new) == expected


def test_two_edits_far_apart_in_a_paragraph_mark_only_their_words():
    words = " ".join(CLAUSES * 20).split()
    old = " ".join(words)
    expected = [(words[20], "Alpha"), (words[270], "Omega")]
    words[20], words[270] = "Alpha", "Omega"
    assert marked(old, " ".join(words)) == expected


PIECES = ["a", "b ", "1. ", "2. ", "2.1 ", "(i) ", "# ", "| ", " |", "\n", "\n", "\n\n", "[x](/y)", "価", "| --- |"]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(normalise)


@settings(max_examples=300)
@given(texts, texts)
def test_each_line_is_in_one_row_and_spans_cover_each_difference(old, new):
    rows = list(pair_lines(old, new).rows())
    for text, found in (
        (old, [(row.old, row.old_line) for row in rows]),
        (new, [(row.new, row.new_line) for row in rows]),
    ):
        lines = [(n, line) for n, line in enumerate(text.split("\n")) if not is_decoration(line)]
        assert sorted(pair for pair in found if pair[0] is not None) == lines
    for row in rows:
        rebuilt = row.old_line
        for span in reversed(row.spans):
            rebuilt = rebuilt[: span.old_start] + row.new_line[span.new_start : span.new_end] + rebuilt[span.old_end :]
        assert rebuilt == row.new_line or row.kind in ("added", "removed")


def test_plain_words_and_links():
    line = "- [![Quay](/q.png) Fees [PDF]](/f_(1).pdf) `now` ~~$39~~ {hidden: $29}"
    assert plain(line) == "Quay Fees [PDF] now $39 (struck out) $29 (hidden)"
    assert plain(line, pictures=False, states=False) == "Fees [PDF] now $39 $29"
    assert [(link.target, link.is_picture) for link in links(line)] == [("/f_(1).pdf", False), ("/q.png", True)]
    assert plain("| Pro | | [$39](/buy) \\| year |") == "Pro, $39 | year"


def test_a_pairing_gives_the_diff_and_the_summary_that_the_texts_do():
    old = "\n".join(f"{number}. Clause about {word}" for number, word in enumerate(["tax", "fees", "notice"], 1))
    new = "\n".join(
        f"{number}. Clause about {word}" for number, word in enumerate(["tax", "pets", "fees", "notice"], 1)
    )
    pairing = pair_lines(old, new)
    assert pairing.unified() == watch_diff(old, new)
    assert summarise(old, new, pairing) == summarise(old, new)
    assert pairing.old == old.split("\n")
