"""CSV, plain text and other files."""

import csv
import hashlib
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.domain.reading import Ignore, TextSettings
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats.text_of import MAX_LINES, text_of
from tests.support.pages import page_of_kind

ROWS = [["item", "price", "note"], ["Thé, vert", "1,50", 'the "best"'], ["Rye", "", "a|b"]]
TABLE = '| item | price | note |\n| Thé, vert | 1,50 | the "best" |\n| Rye |  | a\\|b |'


def read(kind, body, **scope):
    return text_of(page_of_kind(kind, body), TextSettings(**scope))


@given(
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.booleans(),
)
def test_a_table_reads_the_same_however_it_was_saved(delimiter, line_end, quoting, encoding, hinted):
    saved = io.StringIO()
    saved.write(f"sep={delimiter}{line_end}" if hinted else "")
    csv.writer(saved, delimiter=delimiter, lineterminator=line_end, quoting=quoting).writerows([*ROWS, [], ["", ""]])
    assert read("csv", saved.getvalue().encode(encoding)) == TABLE


def test_a_title_row_decimal_commas_and_a_cell_of_several_lines():
    assert read("csv", b'Prices, May\n\ntea;1,50\n"rye\nbread";2,10\n') == (
        "| Prices, May |\n| tea | 1,50 |\n| rye bread | 2,10 |"
    )


def test_a_huge_cell_is_read():
    assert len(read("csv", b"a," + b"x" * 200_000)) > 200_000


def test_plain_text_keeps_its_indentation_but_not_its_line_ends():
    assert read("text", "\ufeffé  \r\n  two\rthree\n\n".encode()) == "é\n  two\nthree"


def test_too_many_lines_are_refused():
    with pytest.raises(TooLarge, match="lines"):
        read("text", b"x\n" * (MAX_LINES + 1))


def test_any_other_file_is_its_hash():
    assert read("binary", bytes(1500)) == f"File of 1,500 bytes, SHA-256 {hashlib.sha256(bytes(1500)).hexdigest()}"


@pytest.mark.parametrize("kind", ["csv", "text", "pdf", "binary"])
@pytest.mark.parametrize("scope", [{"selector": "p"}, {"ignore": Ignore(selectors=["p"])}])
def test_a_selector_that_cannot_apply_is_not_ignored(kind, scope):
    with pytest.raises(Unreadable, match="cannot apply") as error:
        read(kind, b"a,b", **scope)
    assert error.value.code == "selector_no_match"
