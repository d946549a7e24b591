"""Read fields with the CSS selectors that a user or a model gave."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from pagewatch.domain.base import Json
from pagewatch.errors import TooLarge
from pagewatch.extract.coerce import coerce
from pagewatch.extract.field_names import role_of
from pagewatch.extract.found import FoundRecords, Record, fields_found, not_found, without_blanks
from pagewatch.extract.pages.card import Card, Place
from pagewatch.extract.pages.layout import Layout
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.prices import price_in
from pagewatch.extract.records.columns import Columns, place_items, place_text
from pagewatch.extract.records.find_lists import read_cards
from pagewatch.extract.schema import Field
from pagewatch.page.html import flags
from pagewatch.selectors.syntax import split_attribute

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

MAX_SELECTED_ELEMENTS = 1_000_000

Matches = dict[Field, list["LexborNode"]]


class Selectors:
    def __init__(self, source: PageSource, shape: Field, fields: dict[str, str]) -> None:
        self._source = source
        self._shape = shape
        self._selectors = {field: split_attribute(fields[field.name]) for field in shape.fields if field.name in fields}
        self.rest = replace(shape, fields=tuple(field for field in shape.fields if field.name not in fields))
        self._elements = 0

    def read(self, records: str | None, *, listed: bool, single: bool) -> FoundRecords:
        """For a single record, the fields in `rest` are left to the caller."""
        if records is not None:
            nodes = self._source.select(records)
            if not nodes:
                raise not_found(f"`records` selector {records!r} matches nothing, so no field was found")
            return FoundRecords(self._rows(nodes), True)
        matches = self._matches(self._source.roots)
        counts = [len(nodes) for field, nodes in matches.items() if field.item is None]
        if counts and not single and (min(filter(None, counts), default=0) > 1 or (listed and max(counts))):
            rows = self._repeated(matches)
            if listed or any(row != rows[0] for row in rows):
                return FoundRecords(rows, True)
        return FoundRecords([self._row(matches)], listed)

    def _matches(self, within: list[LexborNode]) -> Matches:
        matches = {
            field: [match for node in within for match in self._source.query.select(css, node)] if css else within
            for field, (css, _) in self._selectors.items()
        }
        self._spend(sum(map(len, matches.values())))
        return matches

    def _repeated(self, matches: Matches) -> list[Record]:
        """With no `records`, each is the largest element that holds one match of the field that matches most."""
        single = {field: nodes for field, nodes in matches.items() if field.item is None}
        anchors = max(single.values(), key=len)
        cards = _cards_around(anchors, {root.mem_id for root in self._source.roots})
        inside = [self._matches([card]) for card in cards]
        if all(sum(len(held[field]) for held in inside) >= len(nodes) / 2 for field, nodes in matches.items()):
            return self._rows(cards)
        if len(single) == len(matches) and all(len(nodes) in (1, len(anchors)) for nodes in single.values()):
            # The columns of a table have no element of their own, so they are paired in order.
            return [
                self._row({field: [nodes[at % len(nodes)]] for field, nodes in single.items()})
                for at in range(len(anchors))
            ]
        uneven = next((field for field, nodes in matches.items() if len(nodes) != len(anchors)), next(iter(matches)))
        raise not_found(
            f"Field {uneven.name!r} has {len(matches[uneven])} matches, which do not pair with {len(anchors)} records"
        )

    def _rows(self, nodes: list[LexborNode]) -> list[Record]:
        """What the selector of the records matches is a record, unless it is a header or is blank."""
        read = [(node, self._row(self._matches([node]))) for node in nodes]
        read = [(node, row) for node, row in read if row or not _is_filler(node)]
        rows = [row for _, row in read]
        if self.rest.fields:
            columns = Columns([self._card(node) for node, _ in read], self._source.evidence)
            for row, more in zip(rows, read_cards(columns, self.rest), strict=True):
                row |= more
        for field in fields_found(self._selectors, rows):
            for node, row in read:
                if role_of(field) == "price" and field.name not in row and (words := self._price_in_words(node)):
                    row[field.name] = coerce(words, field, self._source.evidence)
        return without_blanks(self._shape, rows)

    def _card(self, node: LexborNode) -> Card:
        layout = self._layout(node)
        return Card(layout, layout.roots)

    def _price_in_words(self, node: LexborNode) -> str | None:
        """A tier that is free, or priced on request, often says so in another element than the others' prices."""
        price = price_in(self._card(node))
        return price.text if price is not None and price.amount is None else None

    def _row(self, matches: Matches) -> Record:
        row: Record = {}
        for field, nodes in matches.items():
            attribute = self._selectors[field][1]
            nodes = [node for node in nodes if attribute in node.attributes] if attribute else nodes
            if nodes:
                row[field.name] = self._value(field, nodes, attribute)
        return row

    def _value(self, field: Field, nodes: list[LexborNode], attribute: str | None) -> Json:
        evidence = self._source.evidence
        if (shape := field.record or field).fields:
            cards = [self._card(node) for node in (nodes if field.record else nodes[:1])]
            rows = read_cards(Columns(cards, evidence), shape)
            return rows if field.record else rows[0]
        if field.item is None:
            values = (
                coerce(self._text(node, field, attribute), field, evidence) for node in self._current(nodes, field)
            )
            return next((value for value in values if value is not None), None)
        if len(nodes) == 1 and not attribute and nodes[0].css_first("ul,ol"):
            layout = self._layout(nodes[0])
            return coerce(place_items(layout, Place(layout.text, layout.roots[0])), field, evidence)
        return coerce([self._text(node, field.item, attribute) for node in nodes], field, evidence)

    def _current(self, nodes: list[LexborNode], field: Field) -> list[LexborNode]:
        """An old price, or a hidden one, often has the same class as the price, and comes first."""

        def doubt(node: LexborNode) -> tuple[int, int]:
            state = element.within if (element := self._source.model.element_of(node)) else 0
            return bool(state & flags.UNSEEN), field.is_numeric and state & flags.STRUCK

        return sorted(nodes, key=doubt) if len(nodes) > 1 else nodes

    def _text(self, node: LexborNode, field: Field, attribute: str | None) -> str:
        if attribute:
            value = node.attributes[attribute]
            if attribute in ("href", "src"):
                return self._source.evidence.absolute(value or "")
            return value or ("true" if field.kind == "boolean" else "")
        layout = self._layout(node)
        return place_text(layout, Place(layout.text, layout.roots[0]), field)

    def _layout(self, node: LexborNode) -> Layout:
        layout = self._source.layout_of(node)
        self._spend(len(layout.boxes))
        return layout

    def _spend(self, elements: int) -> None:
        self._elements += elements
        if self._elements > MAX_SELECTED_ELEMENTS:
            raise TooLarge(f"The selectors read more than {MAX_SELECTED_ELEMENTS:,} elements. Write narrower ones.")


def _is_filler(node: LexborNode) -> bool:
    cells = [child.tag for child in node.iter() if child.is_element_node]
    return not node.text(strip=True) or (node.tag == "tr" and (len(cells) < 2 or "td" not in cells))


def _cards_around(anchors: list[LexborNode], roots: set[int]) -> list[LexborNode]:
    """The largest element around each anchor that holds no other, and any sibling that is built like those."""
    held: Counter[int] = Counter()
    for anchor in anchors:
        node: LexborNode | None = anchor
        while node is not None and held[node.mem_id] < 2:
            held[node.mem_id] += 1
            node = node.parent
    cards = []
    for card in anchors:
        while card.mem_id not in roots and card.parent is not None and held[card.parent.mem_id] == 1:
            card = card.parent
        cards.append(card)
    styles = {(card.tag, card.attributes.get("class")) for card in cards if card.attributes.get("class")}
    chosen = {card.mem_id for card in cards}
    parents = {card.parent.mem_id: card.parent for card in cards if card.parent is not None}
    order = {card.mem_id: at for at, card in enumerate(cards)}
    places = []
    for parent in parents.values():
        at = min(order.get(child.mem_id, len(cards)) for child in parent.iter())
        for child in parent.iter():
            at = order.get(child.mem_id, at)
            if child.mem_id in chosen or (
                child.mem_id not in held and (child.tag, child.attributes.get("class")) in styles
            ):
                places.append((at, child))
    return [node for _, node in sorted(places, key=lambda place: place[0])]
