"""Read fields from an HTML page: by selectors where there are any, and by search for the rest."""

from __future__ import annotations

from collections.abc import Mapping

from pagewatch.domain.base import Json
from pagewatch.domain.extraction import Candidate, ChosenList
from pagewatch.domain.reading import ReadSettings
from pagewatch.extract.found import EMPTY, FoundRecords, fault, not_found, with_defaults, without_blanks
from pagewatch.extract.pages.search import RecordSearch
from pagewatch.extract.pages.selectors import Selectors
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.product.currency import local_currency
from pagewatch.extract.records.certainty import distinct_lists
from pagewatch.extract.records.choice import selector_of
from pagewatch.extract.records.find_lists import find_lists, read_selected
from pagewatch.extract.records.score import RecordList, is_telling
from pagewatch.extract.schema import PRODUCT, Field
from pagewatch.page.parsed import Page
from pagewatch.selectors.syntax import split_attribute
from pagewatch.values.money import currency_code
from pagewatch.values.stock import OUT_OF_STOCK

MAX_CANDIDATES = 5
_SAMPLE = 3


class PageReader:
    def __init__(self, page: Page, settings: ReadSettings, known: Mapping[str, ChosenList]) -> None:
        self._source = PageSource(page, settings)
        self._search = RecordSearch(self._source, known)
        self.chosen = self._search.chosen

    def candidates(self, shape: Field, records: str | None) -> list[Candidate]:
        """The lists that fill the shape, best first. The one that `records` matches is marked as chosen."""
        source = self._source
        lists = [one for one in distinct_lists(self._search.lists(shape)) if not fault(shape, one.rows)]
        lists = [one for one in lists if is_telling(shape, one.rows)] or lists
        # A list in a side column is never chosen for a user, who may still want it.
        if outside := source.content.box_set - source.listed.box_set:
            others = distinct_lists(find_lists(source.content, shape, source.evidence, among=outside))
            lists += [one for one in others if one.parts[0][0] in outside and not fault(shape, one.rows)]
        matched = source.shown(records) if records else []
        return [
            Candidate(
                selector=selector,
                count=len(one.rows),
                sample=[with_defaults(shape, row) for row in one.rows[:_SAMPLE]],
                chosen=one.parts[0][0] in matched,
            )
            for one in lists[:MAX_CANDIDATES]
            if (selector := selector_of(source, one))
        ]

    def read(self, shape: Field, records: str | None, fields: dict[str, str], *, listed: bool) -> FoundRecords:
        if records is not None or fields:
            return self._select(shape, records, fields, listed=listed)
        if shape is not PRODUCT:
            return self._search.read(shape, listed=listed)
        if not self._search.product.exists:
            raise not_found("Field 'price' was not found, nor any other sign that the page is about one product")
        return FoundRecords([self._search.product.values], False)

    def _currency_at(self, price_selector: str, usual: Json) -> Json:
        """A price that was chosen may be in another currency than the one that the page leads with."""
        css, attribute = split_attribute(price_selector)
        nodes = self._source.select(css)[:1] if css and not attribute else []
        sign = next((amount.sign for node in nodes for amount in self._source.layout_of(node).amounts), None)
        if sign is None:
            return usual
        # "$" does not say which dollar.
        return currency_code(sign) or usual or local_currency(self._source, sign)

    def _is_empty(self, shape: Field) -> bool:
        """Whether selectors match nothing because the list is empty. If a search finds records, it was rebuilt."""
        return self._search.read(shape, listed=True) is EMPTY

    def _shown_list(self, shape: Field, records: str) -> RecordList | None:
        """The matches, read as a search reads them, so that a candidate's selector gives its records."""
        source = self._source
        boxes = source.shown(records)
        shown = read_selected(source.content, boxes, shape, source.evidence)
        # Cards that are hidden until a reader asks for more are records too, and are left to be read one by one.
        are_cards = shown is not None and not shown.is_table and len(shown.parts) == len(boxes)
        return None if are_cards and len(boxes) < len(source.select(records)) else shown

    def _select(self, shape: Field, records: str | None, fields: dict[str, str], *, listed: bool) -> FoundRecords:
        if records is not None and not self._source.select(records) and self._is_empty(shape):
            return EMPTY
        if records is not None and not fields and (shown := self._shown_list(shape, records)):
            return FoundRecords(without_blanks(shape, shown.rows), True)
        selectors = Selectors(self._source, shape, fields)
        reading = selectors.read(records, listed=listed, single=shape is PRODUCT)
        # If every selector stops matching, the page was rebuilt, whatever the schema leaves optional.
        if fields and not any(name in row for row in reading.rows for name in fields):
            if listed and records is None and self._is_empty(shape):
                return EMPTY
            # A product that sells out often loses its price.
            if shape is not PRODUCT or self._search.product.values["availability"] != OUT_OF_STOCK:
                raise not_found(f"The selector of field {next(iter(fields))!r} matches nothing")
        if reading.repeats or not selectors.rest.fields:
            return reading
        rest = self._search.product.values if shape is PRODUCT else self._search.one(selectors.rest)
        if shape is PRODUCT and "price" in fields:
            rest = rest | {"currency": self._currency_at(fields["price"], rest["currency"])}
        return FoundRecords(
            [{name: value for name, value in rest.items() if name not in fields} | reading.rows[0]], False
        )
