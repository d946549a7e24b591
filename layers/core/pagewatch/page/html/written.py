"""Markdown that has been written from a model, in which each line knows where it came from."""

from __future__ import annotations

from bisect import bisect_left
from collections import ChainMap
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from pagewatch.page.html import flags
from pagewatch.page.html.lines import Lines
from pagewatch.page.html.model import Block, Element, Model
from pagewatch.page.html.targets import Targets

Extent = tuple[int, int]
"""Where an element or a text begins and ends among the model's pieces."""
Places = list[tuple[int, int]]
"""Where parts were left out of a text: for each, a number of lines and an offset in the next line."""

_MAX_COLUMNS = 1000  # HTML lets no cell span more.


class Row(NamedTuple):
    """A table's row that was written as one line."""

    element: Element
    cells: list[Element]
    texts: list[str]


class Cell(NamedTuple):
    element: Element
    text: str
    """Its markdown, as it stands in the row's line."""
    header: str
    """The markdown of its column's header, or "" if the table has no row of headers."""


class Line(NamedTuple):
    element: Element
    """A row's `<tr>`, a heading's `<h2>` or the like, and for any other line the element of its block."""
    block: Block
    """For a line that joins several blocks, the first of them."""
    cells: list[Cell]
    """Only a table's row has any."""


class Written:
    """The writer fills it in. After that, readers share it and do not change it."""

    def __init__(self, model: Model, targets: Targets, cuts: list[Extent], lines: Lines, whole: Written | None) -> None:
        self.model = model
        self.targets = targets
        self.cuts = cuts
        """What is left out, in order."""
        self.lines = lines
        self.places: Places = []
        self.rows: ChainMap[int, Row] = whole.rows.new_child() if whole else ChainMap()
        """By the origins of their lines."""
        self.pauses: dict[int, int] = {}
        """The places in the model at which no list, table or span is open, each with the number of lines before it."""

    @cached_property
    def text(self) -> str:
        return self.lines.markdown()

    def last_pause_before(self, place: int) -> int:
        return self._pause_places[bisect_left(self._pause_places, place) - 1]

    @cached_property
    def _pause_places(self) -> list[int]:
        return sorted(self.pauses)

    def place_of(self, number: int) -> int | None:
        """Where among the model's pieces a line begins."""
        return self._origins[number] if number < len(self._origins) else None

    def line(self, number: int) -> Line | None:
        """Lines are counted from 0. One that is blank, or is past the end, came from nowhere."""
        if (origin := self.place_of(number)) is None:
            return None
        if row := self.rows.get(origin):
            headers = self._headers.get(_table_of(row.element), [])
            cells = [
                Cell(cell, text, headers[column] if column < len(headers) else "")
                for cell, text, column in zip(row.cells, row.texts, _columns(row.cells), strict=False)
            ]
            first = next((cell for cell in row.cells if cell.size), row.cells[0])
            place = next((at for at in range(first.start, first.end) if self.model.pieces[at].strip()), first.start + 1)
            return Line(row.element, self.model.block_at(place), cells)
        block = self.model.block_at(origin)
        element = block.element
        while element.within & flags.HEADING and not element.flags & flags.HEADING and element.parent:
            element = element.parent
        return Line(element, block, [])

    @cached_property
    def _origins(self) -> list[int | None]:
        """For each line of the text. A block of code, or a table's first row, is written as several."""
        origins: list[int | None] = []
        for lead, text, origin in zip(self.lines.leads, self.lines.texts, self.lines.origins, strict=True):
            if origins and lead.startswith("\n\n"):
                origins.append(None)
            if "\n" in text:
                origins += [origin if part else None for part in text.split("\n")]
            else:
                origins.append(origin if text else None)
        return origins

    @cached_property
    def _headers(self) -> dict[Element | None, list[str]]:
        """For each table, the text over each column: that of the last of the rows of headers with which it opens."""
        headers: dict[Element | None, list[str]] = {}
        has_data = set()
        for row in self.rows.values():
            table, parent = _table_of(row.element), row.element.parent
            # The corner of a table that also has headers for its rows is often an empty `<td>`.
            is_header = all(cell.tag == "th" or not text for cell, text in zip(row.cells, row.texts, strict=True))
            if table in has_data or not (is_header or (parent and parent.tag == "thead")):
                has_data.add(table)
            else:
                spread = (text for cell, text in zip(row.cells, row.texts, strict=True) for _ in range(_span(cell)))
                headers[table] = list(islice(spread, _MAX_COLUMNS))
        return headers


def _table_of(row: Element) -> Element | None:
    return next((around for around in row.ancestors() if around.tag == "table"), None)


def _columns(cells: list[Element]) -> list[int]:
    """The column in which each cell begins."""
    return list(accumulate(map(_span, cells), initial=0))


def _span(cell: Element) -> int:
    stated = cell.get("colspan").strip()[:4]
    return max(int(stated), 1) if stated.isdecimal() else 1
