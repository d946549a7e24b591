from hypothesis import given
from hypothesis import strategies as st

from pagewatch.formats.pdf_layout import PrintedLine, unwrapped
from pagewatch.formats.pdf_worker import SOFT_BREAK


def page(*texts, top=700, advance=4.5):
    return [PrintedLine(text, 50, 50 + advance * len(text), top - 12 * n, 10) for n, text in enumerate(texts)]


def test_lists_and_tables_keep_their_lines():
    prices = ["Mooring at the north pier, by the night 45.00", "mooring at the south pier, by the week 240.00"]
    names = ["Harbour master and her deputy", "Ferry crew of the north route", "Crane driver"]
    spread = ["tea green leaf loose large tin in stock", "rye whole grain sliced loaf sold out"]
    assert unwrapped([page(*prices), page(*names), page(*spread, advance=12)]) == [*prices, *names, *spread]


def test_a_sentence_goes_on_past_the_footer_and_footers_come_last():
    first = page("Boats may lie at the north pier for up to", "three nights without a permit from the")
    pages = [first + page("Page 1", top=40), page("harbour office.") + page("Page 2", top=40)]
    assert unwrapped(pages) == [
        "Boats may lie at the north pier for up to three nights without a permit from the harbour office.",
        "Page 1",
        "Page 2",
    ]


def test_a_word_broken_at_a_line_end_is_spelt_as_elsewhere():
    lines = page(f"The har{SOFT_BREAK}", "bour", "A harbour", top=300) + page(f"A ferry{SOFT_BREAK}", "boat")
    assert unwrapped([lines]) == ["The harbour", "A harbour", "A ferryboat"]
    assert unwrapped([page(f"A well{SOFT_BREAK}", "known pier")]) == ["A well-known pier"]


def test_japanese_is_joined_without_spaces():
    lines = page("北の桟橋は工事のため来週の月曜日ま", "で閉鎖します。南を使ってください。", advance=10)
    assert unwrapped([lines]) == ["北の桟橋は工事のため来週の月曜日まで閉鎖します。", "南を使ってください。"]


WORDS = st.lists(st.sampled_from(["pier", "Ferry.", "45", "•", "港。"]), min_size=1, max_size=9).map(" ".join)


@given(st.lists(st.builds(PrintedLine, WORDS, *[st.integers(0, 300)] * 2, *[st.integers(0, 30)] * 2), max_size=12))
def test_no_character_is_lost_or_moved_on_a_page(lines):
    assert "".join("".join(unwrapped([lines])).split()) == "".join("".join(line.text for line in lines).split())
