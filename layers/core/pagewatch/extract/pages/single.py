"""Read the one thing that a page is about."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from pagewatch.domain.base import Json
from pagewatch.extract.coerce import coerce
from pagewatch.extract.documents.by_name import read_record
from pagewatch.extract.field_names import COMMON_ROLES, OFFER_ROLES, has_role, role_of, words
from pagewatch.extract.found import Record, fault
from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import Box, Layout
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.prices import is_other_amount, price_in
from pagewatch.extract.product.product_reader import Product
from pagewatch.extract.records.columns import Columns
from pagewatch.extract.records.titles import heading_of
from pagewatch.extract.schema import Field
from pagewatch.markup.linked_data import dicts, text_of
from pagewatch.page.offers import likeness
from pagewatch.values.money import Amount

# Headings that end in these words name a part of a record, and titles with those below name a list.
_SECTIONS = frozenset({"detail", "overview", "summary", "specification", "description", "about", "price", "fact"})
_LISTS = frozenset(
    "pricing price plan preise tarif tarife precio plane prezzi prijzen тарифы career job role opening position vacancy"  # noqa: SIM905
    " karriere stellenangebote".split()
)
# A lone card is looked for this many levels above its price.
_CARD_LEVELS = 6
_MAX_AMOUNTS = 200
_MAX_VALUE = 120
_MAX_UNIT = 25
_SAME_NAME = 0.5
"""How alike an item's name and the page's title must be for the item to be the page's subject."""


class SingleRecord:
    """A whole page has many candidates, so a value counts only if it is stated, labelled, or the only one.

    `beside` are parts that belong to other records.
    """

    def __init__(self, source: PageSource, product: Product, shape: Field, beside: Sequence[Box] = ()) -> None:
        self._source = source
        self._product = product
        self._shape = shape
        self._page = Card(source.layout, source.layout.roots, [*source.asides, *beside]) if beside else source.content

    def row(self) -> Record:
        """The record, without its lists of records, which the caller searches for."""
        return self._last_of_a_list() or self._row(self._shape)

    def _last_of_a_list(self) -> Record:
        """A list of one must read as it did when it was longer, and not take the page's title for its name."""
        page, layout, h1 = self._page, self._page.layout, self._h1
        labels = (page.labelled(field) for field in self._shape.fields if role_of(field) not in COMMON_ROLES)
        anchors = self._anchors or [place.box or self._box_with(place.text) for place in labels if place]
        if h1 is None or not anchors or not has_role(self._shape.fields, "name"):
            return {}
        title = words(layout.text_of(h1))
        if "pricing" not in title and _LISTS.isdisjoint([*title[:1], *title[-1:]]):
            return {}
        row: Record = {}
        for box in takewhile(lambda box: not box.holds(h1), anchors[0].lineage(_CARD_LEVELS)):
            columns = Columns([Card(layout, [box])], self._source.evidence)
            row = {name: value for name, value in columns.rows(self._shape)[0].items() if value is not None}
            if columns.titles and columns.titles[0].marked and fault(self._shape, [row]) is None:
                break
        return {} if fault(self._shape, [row]) or self._product.is_identified else row

    def _box_with(self, text: str) -> Box:
        """A value such as that in "Location: Oslo" has no element of its own."""
        return next((piece.box for piece in self._page.pieces if text in piece.text), self._page.tops[0])

    def _row(self, shape: Field) -> Record:
        stated = self._stated(shape)
        values = {field.name: self._value(field, stated) for field in shape.fields if field.record is None}
        return {name: value for name, value in values.items() if value not in (None, {})}

    def _value(self, field: Field, stated: Record) -> Json:
        if field.fields:
            return stated.get(field.name) or self._row(field)
        role = role_of(field)
        if role in ("name", "price", "currency", "availability", "sku") and self._is_product:
            value = coerce(self._product.values[role], field, self._source.evidence)
            if value is not None and (role != "price" or not self._page.labelled(field) or len(words(field.name)) == 1):
                return value
            if value is None and role == "price" and self._product.is_gone:
                return None  # Any other amount is another product's.
        return self._shown(field) if stated.get(field.name) is None else stated[field.name]

    @cached_property
    def _is_product(self) -> bool:
        asked = has_role(self._shape.fields, *OFFER_ROLES)
        return asked and self._product.exists and (self._product.is_stated or not self._has_own_heading)

    @property
    def _has_own_heading(self) -> bool:
        """Whether the value belongs to a card, such as a page's only tier, rather than to the page's title."""
        heading = self._heading
        return heading is not None and heading.tag != "h1" and not self._product.has_details

    def _stated(self, shape: Field) -> Record:
        """The fields of the item of structured data that the page's title names, or of its only item."""
        source = self._source
        titles = [source.title, *([source.layout.text_of(self._h1)] if self._h1 else [])]
        items = [inner for item in source.things for inner in [*dicts(item.get("mainEntity")), item]]
        names = [text_of(item, "name", "title", "headline") or "" for item in items]
        named = [
            item
            for item, name in zip(items, names, strict=True)
            if any(likeness(name, t) >= _SAME_NAME for t in titles)
        ]
        rows = [read_record(item, shape, source.data_evidence) for item in named or items[: len(items) == 1]]
        return max(rows, key=len, default={})

    def _shown(self, field: Field) -> Json:
        page, role, evidence = self._page, role_of(field), self._source.evidence
        if role == "name":
            return coerce(self._name(field), field, evidence)
        shape = replace(self._shape, fields=(field,))
        if page.labelled(field) or self._is_hinted_once(field):
            value = Columns([page], evidence, only_named=True).rows(shape)[0].get(field.name)
            if value is not None:
                return value
        if role in COMMON_ROLES and role in self._source.tags:
            return coerce(self._source.tags[role], field, evidence)
        if self._card is None or (role == "price" and not ((price := price_in(self._card)) and price.plain)):
            return None
        return Columns([self._card], evidence).rows(shape)[0].get(field.name)

    def _name(self, field: Field) -> str | None:
        label = self._page.labelled(field)
        title = self._heading or self._h1
        if label is not None and (title is None or words(field.name) not in (("name",), ("title",)) or label.box):
            return label.text
        return self._page.layout.text_of(title) if title else self._source.tags.get("title") or self._source.title

    def _is_hinted_once(self, field: Field) -> bool:
        boxes = [box for box in self._page.hinted(field) if not (box.parent and box.parent.is_heading)]
        texts = {self._page.layout.text_of(box) for box in boxes if box is boxes[0] or not boxes[0].holds(box)}
        if field.item is not None:
            return bool(texts)
        return len(texts) == 1 and (len(texts.pop()) <= _MAX_VALUE or role_of(field) == "description")

    @property
    def _heading(self) -> Box | None:
        return None if self._card is None else heading_of(self._card)

    @cached_property
    def _h1(self) -> Box | None:
        return next((box for box in self._page.boxes if box.tag == "h1" and box.end > box.start), None)

    @cached_property
    def _card(self) -> Card | None:
        """The part of the page that runs from the heading above its only price, or its first telling value."""
        page, layout, anchors = self._page, self._page.layout, self._anchors
        if not anchors:
            return None
        above = (box for box in reversed(page.boxes) if box.is_heading and box.after <= anchors[0].index)
        heading = next((box for box in above if _SECTIONS.isdisjoint(words(layout.text_of(box))[-1:])), None)
        around = next((box for box in anchors[0].lineage() if heading and box.holds(heading)), None)
        if heading is None or around is None:
            return Card(layout, [anchors[0].parent or anchors[0]])
        first, *rest = (child for child in around.children if child.after > heading.index)
        return Card(
            layout, [first, *takewhile(lambda box: box.index <= anchors[0].index or not _is_section(box), rest)]
        )

    @cached_property
    def _anchors(self) -> list[Box]:
        """The elements that hold telling values, such as the page's only price."""
        page = self._page
        telling = [field for field in self._shape.fields if role_of(field) not in COMMON_ROLES]
        anchors = self._only_price() if has_role(telling, "price") else []
        return anchors + [box for field in telling if self._is_hinted_once(field) for box in page.hinted(field)[:1]]

    def _only_price(self) -> list[Box]:
        prices: dict[str, Box] = {}
        for amount in self._page.layout.amounts[:_MAX_AMOUNTS]:
            box = self._page.layout.box_of(amount)
            if box in self._page.box_set and _stands_alone(self._page.layout, amount):
                prices.setdefault(amount.number, box)
        return list(prices.values()) if len(prices) == 1 else []


def _stands_alone(layout: Layout, amount: Amount) -> bool:
    """An amount in a sentence, such as "Plans from $9", is not the page's price."""
    before, after = layout.line_at(amount.start, amount.end)
    alone = (
        len(after) < _MAX_UNIT
        and "illion" not in after
        and (before.rstrip().endswith((":", "–", "—")) or not re.search(r"[^\W\d]{4}", before))
    )
    return alone and not layout.is_former(amount) and not is_other_amount(layout, amount)


def _is_section(box: Box) -> bool:
    return box.tag in ("h1", "h2") or any(child.tag in ("h1", "h2") for child in box.children[:1])
