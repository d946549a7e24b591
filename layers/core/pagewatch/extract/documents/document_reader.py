"""Read fields from JSON, CSV, spreadsheets, calendars, feeds and XML, by their names or by paths."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pagewatch.domain.base import Json
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import Unreadable
from pagewatch.extract.documents import paths
from pagewatch.extract.documents.by_name import read_data, read_record, read_value
from pagewatch.extract.field_names import assign
from pagewatch.extract.found import EMPTY, FoundRecords, Record, not_found
from pagewatch.extract.schema import Field
from pagewatch.formats import csv, json
from pagewatch.page.parsed import Page
from pagewatch.selectors.syntax import is_xpath
from pagewatch.values.evidence import Evidence

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_TITLE_ROWS = 20
"""How far down a table its header row is looked for."""


class DocumentReader:
    def __init__(self, page: Page, settings: TextSettings) -> None:
        self._page = page
        self._kind = page.kind
        self._settings = settings

    def read(self, shape: Field, records: str | None, fields: dict[str, str], *, listed: bool) -> FoundRecords:
        if self._kind in ("feed", "xml") and any(map(is_xpath, [records or "", *fields.values()])):
            value = whole = self._selected_records(records, fields)
            if not value and records is not None:
                raise not_found(f"`records` selector {records!r} matches nothing, so no field was found")
            if len(value) == 1 and not (listed or records or self._kind == "feed"):
                value = value[0]
            records, fields = None, {name: name if is_xpath(path) else path for name, path in fields.items()}
        else:
            value = whole = self._load(shape, fields)
        language = "en" if self._kind == "spreadsheet" else ""  # A cell's number always has a decimal point.
        evidence = Evidence(lambda: _strings(whole), language, self._page.document.url)
        if records is not None:
            if (chosen := paths.chosen(records, value)) is None:
                raise not_found(f"`records` path {records!r} matches nothing, so no field was found")
            value, listed = chosen if isinstance(chosen, list) else [chosen], True
        if (listed and _is_empty_list(value)) or value == []:
            return EMPTY
        if not fields:
            rows, repeats = read_data(value, shape, evidence, listed=listed)
            # A line of units under the header has every column, and a value in none.
            return FoundRecords(
                [row for row in rows if not row or any(cell is not None for cell in row.values())], repeats
            )
        rest = replace(shape, fields=tuple(field for field in shape.fields if field.name not in fields))
        wanted = {field: fields[field.name] for field in shape.fields if field.name in fields}
        parts, repeats = paths.records(value, wanted)
        return FoundRecords([_row(record, matches, rest, evidence) for record, matches in parts], listed or repeats)

    def _selected_records(self, records: str | None, fields: dict[str, str]) -> Json:
        """The records of an XML document, each with what the XPaths among `fields` find in it, under their names."""
        from pagewatch.formats.xml_query import XmlQuery
        from pagewatch.formats.xml_tree import chosen_elements, local_name

        rows = []
        for root in chosen_elements(self._page, self._settings):
            query = XmlQuery(root)
            items = [item for item in root.iter() if local_name(item) in ("item", "entry")]
            for record in query.select(records) if records else items if self._kind == "feed" else [root]:
                row = plain if isinstance(plain := _plain(record), dict) else {"#text": plain}
                for name, path in fields.items():
                    if is_xpath(path):
                        matches = query.select(path, record) if query.has(record) else []
                        texts = ["".join(match.itertext()).strip() for match in matches]
                        row[name] = texts if len(texts) > 1 else next(iter(texts), None)
                rows.append(row)
        return rows

    def _load(self, shape: Field, fields: dict[str, str]) -> Json:
        page, settings = self._page, self._settings
        columns = [Field(fields.get(field.name, field.name)) for field in _leaves(shape)]
        if self._kind == "json":
            return paths.scoped(json.value_to_edit(page, settings), settings)
        if self._kind == "csv":
            table = [
                [cell.replace(r"\|", "|") for cell in line[2:-2].split(" | ")] for line in csv.lines(page, settings)
            ]
            return _csv_records(table, columns)
        if self._kind == "spreadsheet":
            from pagewatch.formats.spreadsheet import tables

            sheets = [_csv_records(table, columns) for table in tables(page, settings)] or [[{}]]
            named = [len(assign(columns, list(rows[0]))) if rows else 0 for rows in sheets]
            # Each sheet that names as many fields as the best one counts, as a price list may have one for each region.
            return [row for rows, count in zip(sheets, named, strict=True) if count == max(named) for row in rows]
        if self._kind == "calendar":
            from pagewatch.formats.calendar import event_records

            return event_records(page, settings)
        if self._kind in ("feed", "xml"):
            from pagewatch.formats.xml_tree import chosen_elements, local_name

            elements = chosen_elements(page, settings)
            if self._kind == "feed":
                return [
                    _plain(item) for root in elements for item in root.iter() if local_name(item) in ("item", "entry")
                ]
            return _plain(elements[0]) if len(elements) == 1 else [_plain(element) for element in elements]
        if self._kind == "binary":
            raise Unreadable("The response is a binary file, which has no fields. Remove the schema, or check the url.")
        raise not_found(f"Field {shape.fields[0].name!r} was not found, as the response is text with no structure")


def _row(record: Json, matches: paths.Matches, rest: Field, evidence: Evidence) -> Record:
    row = read_record(record, rest, evidence) if isinstance(record, dict) else {}
    for field, found in matches.items():
        if found:
            row[field.name] = read_value(found if field.item and len(found) > 1 else found[0], field, evidence)
    return row


def _leaves(shape: Field) -> list[Field]:
    return [leaf for field in shape.fields for leaf in _leaves(field.record or field) or [field]]


def _is_empty_list(value: Json) -> bool:
    """Whether the document itself says that there are no records, as in {"jobs": [], "total": 0}."""
    if not isinstance(value, dict) or any(member for key, member in value.items() if "error" in key.lower()):
        return False
    return [member for key, member in value.items() if isinstance(member, list | dict) and "error" not in key] == [[]]


def _csv_records(table: list[list[str]], fields: list[Field]) -> list[Record]:
    """The header is the row that names most fields, as a title may stand above it."""
    top = table[:_TITLE_ROWS]
    width = max(map(len, top), default=0)
    merits = [(2 * len(row) > width, len(assign(fields, row))) for row in top]
    if not top or not (rows := [row for row in table[merits.index(max(merits)) :] if len(row) > 1 or width == 1]):
        return [{}]
    header = rows[0]
    records = [dict(zip(header, row + [""] * len(header), strict=False)) for row in rows if row != header]
    return records if records or max(merits)[1] else [{}]


def _plain(element: Element) -> Json:
    """An element as JSON would have it. Of Atom's links, only the item's own counts."""
    text = (element.text or "").strip()
    if not len(element) and not element.attrib:
        return text
    members: dict[str, list[Json]] = {name: [value] for name, value in element.items()}
    for child in element:
        if child.get("rel", "alternate") == "alternate":
            members.setdefault(child.tag.rpartition(":")[2], []).append(_plain(child))
    if text:
        members["#text"] = [text]
    return {name: found if len(found) > 1 else found[0] for name, found in members.items()}


def _strings(value: Json) -> str:
    strings, pending = [], [value]
    while pending:
        current = pending.pop()
        if isinstance(current, str):
            strings.append(current)
        elif isinstance(current, dict | list):
            pending += current.values() if isinstance(current, dict) else current
    return "\n\n".join(strings)
