"""CSV and its relatives, as the rows of a markdown table. Delimiters, quotes and padding do not show."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pagewatch.domain.reading import TextSettings
from pagewatch.formats.parsed import Parsed
from pagewatch.formats.shared import decode, refuse_selectors, row_line

_DELIMITERS = "\t;,|"  # On a tie the first wins, as cells hold commas more often than tabs or semicolons.
# The comma in "tea;1,50" must not count as a delimiter.
_DECIMAL_COMMA = re.compile(r"([;\t]-?[\d.]++),(?=\d)")
# Excel lets a first line such as "sep=;" name the delimiter.
_EXCEL_HINT = re.compile(r'"?sep=([^\w\s"]|\t)"?[\r\n]', re.IGNORECASE)
_SAMPLE_CHARACTERS = 65_536
_SAMPLE_ROWS = 100

csv.field_size_limit(2**31 - 1)  # The default refuses a cell over 128 kB. The response's size is limit enough.


def lines(page: Parsed, settings: TextSettings) -> Iterator[str]:
    refuse_selectors(settings, "CSV")
    text = decode(page.document)
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        sample = _DECIMAL_COMMA.sub(r"\1.", text[:_SAMPLE_CHARACTERS])
        delimiter = max(_DELIMITERS, key=lambda delimiter: _rows_of_equal_width(sample, delimiter))
    return filter(None, map(row_line, _rows(text, delimiter)))


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return filter(None, csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True))


def _rows_of_equal_width(sample: str, delimiter: str) -> int:
    """How many rows the delimiter cuts into the same number of cells. `csv.Sniffer` gives up at a title row."""
    widths = Counter(len(row) for row in islice(_rows(sample, delimiter), _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)
