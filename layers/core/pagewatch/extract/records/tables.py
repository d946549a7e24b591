"""Read records from tables by their headers, whether each record is a row or a column."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pagewatch.domain.base import Json
from pagewatch.extract.coerce import NO, YES, coerce
from pagewatch.extract.field_names import assign, fit, role_of
from pagewatch.extract.found import Record, fault, fields_found
from pagewatch.extract.pages.card import Card, Place
from pagewatch.extract.pages.layout import Box, Layout
from pagewatch.extract.records import roles
from pagewatch.extract.records.columns import Columns, place_items, place_text
from pagewatch.extract.records.grids import Line, is_table, plain_grid, table_grid
from pagewatch.extract.records.score import RecordList
from pagewatch.extract.schema import Field
from pagewatch.values import money
from pagewatch.values.evidence import Evidence

_PLAN = ("name", "price")
_SMALL_CELL = 8
"""Elements that are not a `table` may be read as one if each cell has fewer elements than this."""
_ICONS = frozenset({"svg", "img", "i", "span"})


def read_tables(layout: Layout, boxes: Sequence[Box], shape: Field, evidence: Evidence) -> Iterable[RecordList]:
    """Tables with the same headers are parts of one list. The corner may name the part."""
    parts: dict[tuple[str, ...], RecordList] = {}
    for box in boxes:
        grid = table_grid(box) if is_table(box) else plain_grid(box)
        if len(grid) < 2 or len(grid[0]) < 2:
            continue
        columns: list[Line] = list(zip(*grid, strict=True))
        if not is_table(box) and (at := _row_of_prices(layout, grid)):
            places = {field: at * (role_of(field) == "price") for field in shape.fields if role_of(field) in _PLAN}
            ways = [_Table(layout, [[None] * len(grid), *columns], shape, evidence, places)]
        elif is_table(box) or (len(grid) > 2 and all(c and c.size < _SMALL_CELL for row in grid for c in row)):
            ways = [_Table(layout, lines, shape, evidence) for lines in (grid, columns)]
        else:
            continue
        readings = [(way.rows(), way) for way in ways if is_table(box) or way.matches]
        rows, way = max(
            readings,
            key=lambda pair: (len(fields_found(shape.fields, pair[0])), pair[1].matches),
            default=([], ways[0]),
        )
        # Elements that only look like a table are one if the reading is whole.
        if rows and (is_table(box) or (len(rows) > 1 and fault(shape, rows) is None)):
            known = parts.setdefault(
                tuple(way.labels[1:]), RecordList([], [], is_table=True, is_sideways=way is ways[-1])
            )
            known.rows.extend(rows)
            known.parts.append([box])
    return parts.values()


def _row_of_prices(layout: Layout, grid: Sequence[Line]) -> int:
    """In plans that are laid out row by row, with all of the names first, the number of the prices' row; else 0."""
    names = [cell for cell in grid[0] if cell and cell.end > cell.start]
    if len(names) < len(grid[0]) or len({cell.kind for cell in names}) > 1:
        return 0
    for at, row in enumerate(grid[1:3], 1):
        prices = [(cell, price) for cell in row if cell and (price := roles.price_of(Card(layout, [cell])))]
        leading = [price for cell, price in prices if price.start - cell.start < 2]
        is_label = not prices or prices[0][0] is not row[0]
        if not is_label and 2 * len(leading) > len(row) and any(price.amount for price in leading):
            return at
    return 0


class _Table:
    """A grid whose first lines are headers and whose other lines are records. `places` stand in for headers."""

    def __init__(
        self,
        layout: Layout,
        grid: Sequence[Line],
        shape: Field,
        evidence: Evidence,
        places: dict[Field, int] | None = None,
    ) -> None:
        self._layout = layout
        self._shape = shape
        self._evidence = evidence
        # A header of two lines has cells that span both, or that span several of those below.
        first = [cell for cell in grid[0] if cell]
        stacked = len(grid) > 2 and all(cell and cell.tag == "th" for cell in grid[1]) and len(set(first)) < len(first)
        self._header, *self._lines = grid[stacked:]
        self.labels = [self._text(cell) for cell in self._header]
        # "Features" in the corner heads the labels beside it, and not the names below it.
        self._places = {
            field: at for field, at in assign(shape.fields, self.labels).items() if at or field.item is None
        }
        below = [self._text(cell) for cell in self._lines[0]]
        # Where every line has the same labels, each line is a record that labels its own values.
        self.matches = sum(
            fit(field, self.labels[at]) > 1 and below[at] != self.labels[at] for field, at in self._places.items()
        )
        if not self.matches and not all(cell.tag == "th" for cell in first):
            self._places = {}
        if places:
            self._places, self.matches = places, len(places)

    def rows(self) -> list[Record]:
        labelled = bool(self._places)
        places = self._with_unlabelled()
        prices = [at for field, at in places.items() if role_of(field) == "price"]
        if not labelled and not prices:
            return []
        if not labelled and (corner := self._header[prices[0]]) and roles.price_of(Card(self._layout, [corner])):
            # The first line has a price too, so it is a record and the table has no header.
            self._lines.insert(0, self._header)
            self.labels = [""] * len(self.labels)
        rows = (self._row(line, places) for line in self._lines if list(map(self._text, line[:3])) != self.labels[:3])
        return [row for row in rows if row]

    def _row(self, line: Line, places: dict[Field, int]) -> Record:
        row = {field.name: self._value(line[at], field) for field, at in places.items()}
        if all(value is None for value in row.values()):
            return {}
        for field in self._shape.fields:
            if field.item is not None and role_of(field) == "features" and field not in places:
                row[field.name] = coerce(self._features(line, set(places.values())), field, self._evidence)
        return self._with_links(row, line, places)

    def _with_unlabelled(self) -> dict[Field, int]:
        """Cells that are mostly amounts are prices, and the first cell with words names its record."""
        shape, places = self._shape, dict(self._places)
        for field in shape.fields:
            if role_of(field) == "price" and not (field in places and self._has_numbers(places[field])):
                others = {at for other, at in places.items() if role_of(other) != "name"}
                # A lone record with an amount somewhere down its facts, as a country has, is not for sale.
                reach = len(self.labels) if len(self._lines) > 1 else min(3, len(self.labels))
                priced = (at for at in range(reach) if at not in others and self._is_priced(at))
                if (at := next(priced, None)) is not None:
                    places[field] = at
        for field in shape.fields:
            if role_of(field) == "name" and field not in places:
                taken = {at for other, at in places.items() if role_of(other) != "price" or at}
                free = (at for at in range(min(3, len(self.labels))) if at not in taken and self._has_names(at))
                if (at := next(free, None)) is not None:
                    places[field] = at
        return places

    def _sample(self, at: int) -> list[Box]:
        return [cell for line in self._lines[:20] if (cell := line[at]) is not None]

    def _has_numbers(self, at: int) -> bool:
        return any(character.isdigit() for cell in self._sample(at) for character in self._text(cell)[:80])

    def _has_names(self, at: int) -> bool:
        names = [self._name(cell) for cell in self._sample(at)]
        return 2 * sum(bool(name and any(map(str.isalpha, name))) for name in names) > len(names)

    def _is_priced(self, at: int) -> bool:
        """Whether the cells are amounts, or are numbers under a header that names the currency."""
        if money.names_a_currency(self.labels[at]) and self._has_numbers(at):
            return True
        prices = [
            roles.price_of(Card(self._layout, [cell])) for cell in self._sample(at) if cell.end - cell.start < 400
        ]
        return any(price and price.amount for price in prices) and 3 * sum(map(bool, prices)) > 2 * len(
            self._sample(at)
        )

    def _text(self, cell: Box | None) -> str:
        return " ".join(self._layout.text[cell.start : min(cell.end, cell.start + 2000)].split()) if cell else ""

    def _name(self, cell: Box) -> str | None:
        if cell.end - cell.start > 2000:
            return None
        if len(self._layout.runs_in(cell.start, cell.end)) < 2:
            return roles.name_text(self._layout, cell) or None
        return Columns([Card(self._layout, [cell])], self._evidence).names.get(0)

    def _value(self, cell: Box | None, field: Field) -> Json:
        if cell is None:
            return None
        place, role = Place(self._layout.text_of(cell), cell), role_of(field)
        shown: Json
        if field.item is not None:
            shown = place_items(self._layout, place)
        elif role == "name":
            shown = self._name(cell)
        elif role == "price" and cell.children and (price := roles.price_of(Card(self._layout, [cell]))):
            shown = price.text if price.amount or not place.text[:1].isdigit() else place.text
        else:
            shown = place_text(self._layout, place, field) or self._tick(cell)
        return coerce(shown, field, self._evidence)

    def _features(self, line: Line, taken: set[int]) -> list[str] | None:
        """What the record has of each other header: "SSO" for a tick, "Users: 5" for a value."""
        features = []
        headless = not any(self.labels)
        rest = [(self.labels[at], cell) for at, cell in enumerate(line) if cell and at not in taken]
        for label, cell in rest:
            text = self._text(cell)
            has = self._tick(cell) if not text else None if text.isdigit() or not NO.fullmatch(text) else False
            if label and (has or (YES.fullmatch(text) and not text.isdigit())):
                features.append(label)
            elif text and has is None and (label or headless) and not (roles.is_action(text) and cell.children):
                features.append(f"{label}: {text}" if label else text)
        return features if rest else None

    def _tick(self, cell: Box) -> bool | None:
        """What an icon says, or None if the cell has none."""
        inside = self._layout.boxes[cell.index : cell.after]
        labels = [label for box in inside for name in ("aria-label", "alt", "title") if (label := box.get(name))]
        if any(map(roles.is_crossed, inside)) or any(
            NO.fullmatch(label) or label[:4].lower() == "not " for label in labels
        ):
            return False
        return True if any(box.tag in _ICONS for box in inside) or "check" in cell.classes else None

    def _with_links(self, row: Record, line: Line, places: dict[Field, int]) -> Record:
        """A link or a currency has no column of its own, but is part of another's cell."""
        layout, named = self._layout, [line[at] for field, at in places.items() if role_of(field) == "name"]
        for field in self._shape.fields:
            cells = list(filter(None, [line[places[field]]] if field in places else [*named, *line]))
            if role_of(field) == "url":
                links = (box.get("href") for cell in cells for box in layout.boxes[cell.index : cell.after])
                if link := next(filter(None, links), None):
                    row[field.name] = self._evidence.absolute(link)
            elif role_of(field) == "currency" and field not in places:
                signs = [amount.sign for cell in cells for amount in layout.amounts_in(cell.start, cell.end)]
                row[field.name] = (money.currency_code(signs[0]) or signs[0]) if signs else None
        return row
