"""Find a schema's records in a page, with no selectors to go by."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

from pagewatch.domain.base import Json
from pagewatch.domain.extraction import ChosenList
from pagewatch.errors import Unreadable
from pagewatch.extract.coerce import coerce
from pagewatch.extract.documents.by_name import lists_in, read_records
from pagewatch.extract.field_names import COMMON_ROLES, has_role, role_of
from pagewatch.extract.found import EMPTY, FoundRecords, Record, fault, fields_found, has_price, names_in, not_found
from pagewatch.extract.pages.layout import Box
from pagewatch.extract.pages.single import SingleRecord
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.product.product_reader import Product
from pagewatch.extract.records.certainty import is_clear
from pagewatch.extract.records.choice import has_known_names, recognise, remember, selector_of
from pagewatch.extract.records.empty import says_it_is_empty
from pagewatch.extract.records.find_lists import find_lists
from pagewatch.extract.records.score import RecordList, is_specific, is_telling
from pagewatch.extract.schema import Field
from pagewatch.markup.linked_data import Item, types_of

_MOST_SUGGESTED = 20
"""A longer list is a catalogue, and not a shop's suggestions in place of a product that has sold out."""


class RecordSearch:
    """`known` are the lists that an earlier check chose. `chosen` are this check's, by the name of their field."""

    def __init__(self, source: PageSource, known: Mapping[str, ChosenList]) -> None:
        self._source = source
        self._known = known
        self.chosen: dict[str, ChosenList] = {}
        self.product = Product(source)

    def read(self, shape: Field, *, listed: bool) -> FoundRecords:
        """A list if the page repeats the shape or `listed` demands one; else the one thing that the page is about."""
        if self._source.variant is not None:
            return FoundRecords([self.one(shape) | self._variant(shape)], False)
        wraps = any(field.record for field in shape.fields) and not listed
        if wraps and all(field.record or not field.required for field in shape.fields):
            return FoundRecords([self.one(shape)], False)
        if known := self._known.get(shape.name):
            return self._read_again(shape, known)
        lists = self.lists(shape)
        listing = next(iter(lists), None)
        rows = self._best_list(shape, listing.rows if listing else [])
        shown = listing if listing is not None and rows is listing.rows else None
        sure = shown is None or is_clear(lists, shape, self._source.listed)
        reading = self._list_or_one(shape, rows, listing, listed=listed, sure=sure)
        if not _shows_records(shape, reading.rows) and says_it_is_empty(self._source):
            return EMPTY
        if not rows or reading.rows is not rows:
            return reading
        if not sure and not _shows_records(shape, rows):
            return FoundRecords([], True)  # Any page has some list of names, so a doubtful one is no answer.
        sure = sure and not _lacks_prices(shape, rows) and not (listed and self._is_on_a_product(shape, rows, shown))
        self.chosen[shape.name] = remember(self._source, shape, rows, shown, None, sure=sure)
        return reading

    def _is_on_a_product(self, shape: Field, rows: list[Record], shown: RecordList | None) -> bool:
        """Whether a list that was asked for stands on the page of one product, as its reviews or accessories do."""
        if not (self.product.exists and self.product.is_identified):
            return False
        return len(rows) < 2 or not has_price(shape, rows) or self._is_about_one(shape, self.one(shape), rows, shown)

    def _variant(self, shape: Field) -> Record:
        """What the product reader says of the chosen variant, even where the page shows another's values."""
        values = self.product.values
        roles = {field: role for field in shape.fields if (role := role_of(field) or "") in values}
        return {field.name: coerce(values[role], field, self._source.evidence) for field, role in roles.items()}

    def lists(self, shape: Field) -> list[RecordList]:
        """The lists that the page shows, best first."""
        return find_lists(self._source.listed, shape, self._source.evidence)

    def _read_again(self, shape: Field, known: ChosenList) -> FoundRecords:
        """The list that was chosen before, even if another now scores higher."""
        source = self._source
        # Usually the list is where it was, and the page's other lists need not be read.
        among = set(source.shown(known.selector) if known.selector else ())
        lists = find_lists(source.listed, shape, source.evidence, among=among) if among else []
        shown = recognise(source, shape, lists, known)
        if shown is None or not has_known_names(shape, shown.rows, known):
            shown = recognise(source, shape, lists := self.lists(shape), known)
        rows = shown.rows if shown else []
        if known.selector is None or shown is None:
            best = self._best_list(shape, rows)
            rows = best if known.selector is None or has_known_names(shape, best, known) else rows
        # The message that a list is empty may stand in the place of its first record.
        if len(rows) < 2 and says_it_is_empty(source, among_others=True, within=shown):
            self.chosen[shape.name] = known
            return EMPTY
        if not rows:
            other = lists and selector_of(source, lists[0])
            advice = f"such as {other!r}, which a preview shows" if other else "if there is one"
            raise Unreadable(
                "The list that this job reads is no longer on the page, which does not say that it is empty. "
                f"If the page was rebuilt, set `records` to the new list, {advice}.",
                code="field_not_found",
            )
        if known.sure and _lacks_prices(shape, rows):  # It had prices, or it would not have been a sure choice.
            raise not_found("Field 'price' was not found in the list that this job reads")
        shown = shown if shown and rows is shown.rows else None
        self.chosen[shape.name] = remember(source, shape, rows, shown, known, sure=known.sure)
        return FoundRecords(rows, True)

    def _list_or_one(
        self, shape: Field, rows: list[Record], listing: RecordList | None, *, listed: bool, sure: bool
    ) -> FoundRecords:
        shown = listing if listing is not None and rows is listing.rows else None
        if (
            has_price(shape, rows)
            and not listed
            and len(rows) <= _MOST_SUGGESTED
            and self._replaces_the_product(listing)
        ):
            return FoundRecords(
                [self.one(shape, [box for part in (listing.parts if listing else []) for box in part])], False
            )
        if rows and not _has_required(shape, rows):
            return self._without_required(shape, rows, listed=listed)
        if (
            rows
            and listed
            and (_shows_records(shape, rows) or not self._is_the_only_record(shape, beside_a_clear_list=sure))
        ):
            return FoundRecords(rows, True)
        if len(rows) == 1 and shown is not None and not shown.is_sideways:
            return FoundRecords(rows, True)
        is_list = len(rows) > 1 and is_telling(shape, rows)
        one = self.one(shape, [box for part in shown.parts for box in part] if shown and is_list else [])
        if len(rows) > 1 and not self._is_about_one(shape, one, rows, shown):
            return FoundRecords(rows, True)
        if listed and not is_telling(shape, [one]):
            return FoundRecords([], True)  # A page's own title is no list of one.
        return FoundRecords([rows[0] | one if len(rows) == 1 else one], listed)

    def _is_the_only_record(self, shape: Field, *, beside_a_clear_list: bool) -> bool:
        """Whether the page has what its list lacks. Beside a clear list, anything but a price is there by chance."""
        return (has_price if beside_a_clear_list else is_specific)(shape, [self.one(shape)])

    def _replaces_the_product(self, listing: RecordList | None) -> bool:
        """Whether a list is what a shop suggests in place of a product that has sold out, and lost its price."""
        return self.product.is_gone and (
            listing is None or all(self.product.suggests(box) for box, *_ in listing.parts)
        )

    def _without_required(self, shape: Field, rows: list[Record], *, listed: bool) -> FoundRecords:
        """A list that lacks a required field is either about something else, or is the right one and is broken."""
        one = rows[0] | self.one(shape) if len(rows) == 1 else self.one(shape)
        is_member = len(rows) > 1 and bool(_names(shape, [one]) & _names(shape, rows))
        if fault(shape, [one]) is None and not is_member and (is_telling(shape, [one]) or not listed):
            return FoundRecords([one], listed)
        return FoundRecords(rows if len(fields_found(shape.fields, rows)) >= len(one) or is_member else [one], True)

    def one(self, shape: Field, beside: list[Box] | None = None) -> Record:
        row = SingleRecord(self._source, self.product, shape, beside or []).row()
        for field in shape.fields:
            if field.record is not None and (
                (reading := self.read(field.record, listed=True)).rows or reading is EMPTY
            ):
                row[field.name] = reading.rows
        return row

    def _best_list(self, shape: Field, shown: list[Record]) -> list[Record]:
        """Structured data is exact, but may be stale or list only some; so what is shown wins where they overlap."""
        stated = self._best_data(shape, self._stated)
        if (
            stated
            and _merit(shape, stated) >= _merit(shape, shown)
            and (is_telling(shape, stated) or fault(shape, shown))
        ):
            ours, theirs = _names(shape, stated), _names(shape, shown)
            overlap = 2 * len(ours & theirs) > len(ours)
            as_good = len(shown) > len(stated) or (len(shown), _merit(shape, shown)) == (
                len(stated),
                _merit(shape, stated),
            )
            return shown if overlap and as_good else stated
        if fault(shape, shown) is None or len(shape.fields) < 2:
            return shown
        embedded = self._best_data(shape, self._source.state)
        usable = fault(shape, embedded) is None and is_telling(shape, embedded)
        return embedded if usable and (len(embedded) >= len(shown) or not is_telling(shape, shown)) else shown

    @cached_property
    def _stated(self) -> list[Json]:
        """The items of structured data, in one list for each type."""
        kinds: dict[frozenset[str], list[Item]] = {}
        for item in self._source.things:
            kinds.setdefault(frozenset(types_of(item)), []).append(item)
        return list(kinds.values())

    def _best_data(self, shape: Field, values: list[Json]) -> list[Record]:
        lists = self._data_lists(shape, values)
        return max(lists, key=lambda rows: (len(fields_found(shape.fields, rows)), len(rows)), default=[])

    def _data_lists(self, shape: Field, values: list[Json]) -> Iterator[list[Record]]:
        for records in (records for value in values for records in lists_in(value) if len(records) > 1):
            rows = read_records(records, shape, self._source.data_evidence)
            if len(fields_found(shape.fields, rows)) >= min(2, len(shape.fields)) and any(
                row != rows[0] for row in rows
            ):
                yield rows

    def _is_about_one(self, shape: Field, one: Record, rows: list[Record], shown: RecordList | None) -> bool:
        """Whether the list is an aside on a page about one thing, as the other products on a product's page are."""
        ours, theirs = len(fields_found(shape.fields, [one])), len(fields_found(shape.fields, rows))
        if not is_telling(shape, rows):
            length = sum(run.end - run.start for run in self._source.content.runs)
            is_index = shown is not None and shown.linked and 2 * shown.size > length and len(rows) > 2
            return ours > theirs or (ours == theirs and (not is_index or self.product.is_stated))
        if ours < theirs and (fault(shape, [one]) or not self.product.is_stated):
            return False
        if shown is None:
            return self.product.exists and (self.product.has_details or len(_names(shape, rows)) == 1)
        if not has_price(shape, rows):
            return ours > theirs or (shown.linked and fault(shape, [one]) is None)
        return self.product.exists and (
            (shown.linked and self.product.is_stated)
            or self.product.is_sold_apart(lambda box: not shown.holds(box), titled=shown.titled)
        )


def _shows_records(shape: Field, rows: list[Record]) -> bool:
    """Whether the rows have a telling field, if the schema has one. Any page has a title, so that proves nothing."""
    asks_more = any(role_of(field) not in COMMON_ROLES for field in shape.fields)
    return is_telling(shape, rows) if asks_more else bool(rows)


def _lacks_prices(shape: Field, rows: list[Record]) -> bool:
    return has_role(shape.fields, "price") and not is_specific(shape, rows)


def _has_required(shape: Field, rows: list[Record]) -> bool:
    seen = fields_found(shape.fields, rows)
    return all(field in seen for field in shape.fields if field.required)


def _merit(shape: Field, rows: list[Record]) -> tuple[int, bool]:
    return len(fields_found(shape.fields, rows)), fault(shape, rows) is None


def _names(shape: Field, rows: list[Record]) -> set[str]:
    return set(names_in(shape, rows))
