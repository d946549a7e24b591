"""Read fields, by their names, from JSON or anything that has its shape."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from pagewatch.domain.base import Json
from pagewatch.extract.coerce import coerce
from pagewatch.extract.field_names import EXACT_FIT, assign, fit, role_of, words
from pagewatch.extract.found import FoundRecords, Record, fault, fields_found, without_blanks
from pagewatch.extract.schema import Field
from pagewatch.markup.linked_data import dicts
from pagewatch.values.evidence import Evidence

_MAX_REACH = 3
"""How many levels of nested objects are searched for a record's fields."""
# Keys whose object is the record itself, or its offer, rather than another thing that has its own name and price.
_WRAPPERS = frozenset({"offers", "priceSpecification", "itemOffered", "item", "node", "attributes", "fields", "data"})
# Where an object stands for one value, the keys that may hold it.
_TEXT_KEYS = ("@value", "#text", "name", "title", "text", "label", "address", "addressLocality", "city", "url", "href")
_NUMBER_KEYS = ("@value", "#text", "value", "amount", "price", "current", "monthly", "month", "ratingValue", "minValue")
_ASIDES = frozenset({"isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "breadcrumb"})


def read_data(value: Json, shape: Field, evidence: Evidence, *, listed: bool) -> FoundRecords:
    """The list of records that fits the shape best or, unless `listed`, the one object that fits as well."""
    readings = [] if listed else [FoundRecords([read_record(root, shape, evidence)], False) for root in _objects(value)]
    readings += [FoundRecords(read_records(records, shape, evidence), True) for records in lists_in(value)]
    if listed:
        readings += [FoundRecords([read_record(root, shape, evidence)], True) for root in _objects(value)]

    def merit(reading: FoundRecords) -> tuple[int, bool, int]:
        return len(fields_found(shape.fields, reading.rows)), not reading.repeats, len(reading.rows)

    return max(readings, key=merit, default=FoundRecords([], listed))


def _objects(value: Json) -> list[Record]:
    return [value] if isinstance(value, dict) and not _is_keyed_list(value) else []


def lists_in(value: Json) -> list[list[Record]]:
    """Each list of objects. Lists at the same place, such as the jobs of each department, count as one."""
    lists: dict[int, list[Record]] = {}
    places: dict[tuple[int, str], int] = {}
    pending: list[tuple[Json, int]] = [(value, 0)]
    while pending:
        current, place = pending.pop()
        if isinstance(current, dict) and not _is_keyed_list(current):
            members = [(key, member) for key, member in current.items() if key not in _ASIDES]
        else:
            elements = (
                list(current.values()) if isinstance(current, dict) else current if isinstance(current, list) else []
            )
            lists.setdefault(place, []).extend(dicts(elements))
            members = [("", element) for element in elements]
        for key, member in reversed(members):
            if isinstance(member, dict | list):
                pending.append((member, places.setdefault((place, key), len(places) + 1)))
    return [records for records in lists.values() if records]


def _is_keyed_list(value: Json) -> bool:
    """Whether an object's values are records, as in {"basic": {...}, "pro": {...}}."""
    first = next(iter(value.values())) if isinstance(value, dict) and len(value) > 1 else None
    if not isinstance(first, dict) or len(first) < 2:
        return False
    return all(
        isinstance(member, dict) and 2 * len(member.keys() & first.keys()) > len(first) for member in value.values()
    )


def read_records(records: Sequence[Record], shape: Field, evidence: Evidence) -> list[Record]:
    rows = [read_record(record, shape, evidence) for record in records]
    return without_blanks(shape, rows)


def read_record(record: Record, shape: Field, evidence: Evidence) -> Record:
    row: Record = {}
    level = [(True, record)]
    for _ in range(_MAX_REACH):
        for is_itself, part in level:
            wanted = tuple(field for field in shape.fields if row.get(field.name) is None)
            filled = tuple(key for key, value in part.items() if value is not None)
            for field, key in (
                dict(_keys(wanted, tuple(part), is_itself)) | dict(_keys(wanted, filled, is_itself))
            ).items():
                row[field.name] = _in_units(read_value(part[key], field, evidence), key, field)
        if all(row.get(field.name) is not None for field in shape.fields):
            break
        level = [(is_itself and key in _WRAPPERS, inner) for is_itself, part in level for key, inner in _parts(part)]
    for field in shape.fields:
        if field.name not in row and field.record is not None:
            inner = read_data(record, field.record, evidence, listed=True).rows
            row |= {} if fault(field.record, inner) else {field.name: inner}
    return row


def _parts(record: Record) -> list[tuple[str, Record]]:
    """The objects inside a record. A longer list holds other records."""
    inside = ((key, dicts(value)) for key, value in record.items() if key not in _ASIDES and not _is_keyed_list(value))
    return [(key, parts[0]) for key, parts in inside if len(parts) == 1 or (parts and key == "priceSpecification")]


@lru_cache(maxsize=1024)
def _keys(fields: tuple[Field, ...], keys: tuple[str, ...], is_itself: bool) -> list[tuple[Field, str]]:
    """The records of a list share their keys, so matching is done once."""
    keys = tuple(key for key in keys if key not in _WRAPPERS or any(field.name == key for field in fields))
    pairs = [(field, keys[at]) for field, at in assign(fields, keys).items()]
    return [
        (field, key) for field, key in pairs if is_itself or fit(field, key) == EXACT_FIT or role_of(field) == "price"
    ]


def _in_units(value: Json, key: str, field: Field) -> Json:
    in_cents = "cent" in words(key) and "cent" not in words(field.name)
    return value / 100 if in_cents and isinstance(value, int) and field.kind == "number" else value


def read_value(value: Json, field: Field, evidence: Evidence) -> Any:
    if field.item is not None and value is not None:
        if field.record is not None and _is_keyed_list(value):
            value = list(value.values())
        members = value if isinstance(value, list) else split_list(value) if isinstance(value, str) else [value]
        return [item for member in members if (item := read_value(member, field.item, evidence)) not in (None, {})]
    if field.fields:
        return read_record(value, field, evidence) if isinstance(value, dict) else None
    for _ in range(0 if field.kind == "object" else _MAX_REACH + 1):
        if isinstance(value, list) and value and (len(value) == 1 or field.kind != "any"):
            value = value[0]
        if isinstance(value, dict):
            keys = _NUMBER_KEYS if field.is_numeric or role_of(field) in ("price", "salary", "rating") else _TEXT_KEYS
            value = next((value[key] for key in keys if key in value), value)
    return coerce(value, field, evidence)


def split_list(text: str) -> list[str]:
    """Split at the strongest separator that the text has. The comma in "1,000 seats" is not a separator."""
    separator = next((mark for mark in ("\n", " · ", " • ", "|", ";", ", ", "、") if mark in text), "\n")
    return [item for part in text.split(separator) if (item := part.strip(" •·").removeprefix("- "))]
