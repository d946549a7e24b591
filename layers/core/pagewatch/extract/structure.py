"""Extract the fields that the settings name from a document, with no model."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple, Protocol

from pagewatch.domain.base import Json
from pagewatch.domain.extraction import ChosenList, ExtractionPlan
from pagewatch.domain.reading import ReadSettings
from pagewatch.errors import BadRequest
from pagewatch.extract.field_names import OFFER_ROLES, has_role
from pagewatch.extract.found import EMPTY, FoundRecords, fault, not_found, with_defaults
from pagewatch.extract.prompts import named_schema
from pagewatch.extract.schema import Field, root_field
from pagewatch.page.parsed import Page
from pagewatch.selectors.syntax import split_attribute
from pagewatch.selectors.validation import validate_selectors

PROMPT_BESIDE_FIELDS = "`fields` says exactly what to read, so `prompt` would have no effect. Remove one of them."
_MOST_READINGS = 3


class _Reader(Protocol):
    def read(self, shape: Field, records: str | None, fields: dict[str, str], *, listed: bool) -> FoundRecords: ...


class _Task(NamedTuple):
    """`shape` is one record. `holder` is the list that it belongs in, where the schema wraps that in an object."""

    root: Field
    shape: Field
    holder: Field | None
    records: str | None
    fields: dict[str, str]


def extract_by_structure(page: Page, settings: ReadSettings, plan: ExtractionPlan | None = None) -> Json:
    """A list of records in page order, or one object where the schema is an object and the page shows one.

    Raises Unreadable, with the code `field_not_found`, rather than guess or give a partial answer.
    """
    return extract_and_choose(page, settings, plan or ExtractionPlan())[0]


def extract_and_choose(page: Page, settings: ReadSettings, plan: ExtractionPlan) -> tuple[Json, dict[str, ChosenList]]:
    """The same, with the lists that it chose among an HTML page's."""
    task = _task(settings, plan)
    if page.kind == "html":
        from pagewatch.extract.pages.page_reader import PageReader

        known = plan.lists
        for _ in range(_MOST_READINGS):
            reader = PageReader(page, settings, known)
            data = _read(reader, task)
            # A list that has a new selector is read by it at once, or the next check could read this page differently.
            if all(known.get(name, one).selector == one.selector for name, one in reader.chosen.items()):
                break
            known = reader.chosen
        return data, reader.chosen
    from pagewatch.extract.documents.document_reader import DocumentReader

    return _read(DocumentReader(page, settings), task), {}


def _read(reader: _Reader, task: _Task) -> Json:
    root, shape, holder, records, fields = task
    if holder is None:
        return _checked(shape, reader.read(shape, records, fields, listed=shape is not root))
    inner = {name: selector for name, selector in fields.items() if name in _names(shape)}
    outer = {name: selector for name, selector in fields.items() if name not in inner}
    row = {holder.name: _checked(shape, reader.read(shape, records, inner, listed=True))}
    if others := tuple(field for field in root.fields if field is not holder):
        row |= next(iter(reader.read(replace(root, fields=others), None, outer, listed=False).rows), {})
    return _checked(root, FoundRecords([row], False))


def validate_field_settings(settings: ReadSettings) -> None:
    """Raises BadRequest for settings that could not work on any page."""
    if settings.records is not None and not settings.tracks_fields:
        raise BadRequest("`records` has nothing to read. Add `fields` or a `schema`.")
    if settings.key is not None and not settings.tracks_fields:
        raise BadRequest("`key` names a field, but no fields are tracked. Add `fields` or a `schema`.")
    if settings.prompt and settings.fields:
        raise BadRequest(PROMPT_BESIDE_FIELDS)
    if settings.variant is not None and not _is_one_product(settings):
        raise BadRequest('`variant` is for a page about one product. Set `schema` to "product", or remove it.')
    if settings.records is not None:
        validate_selectors("records", [settings.records])
    for name, expression in (settings.fields or {}).items():
        css, attribute = split_attribute(expression)
        if css or not attribute:
            validate_selectors(f"fields.{name}", [css])
        elif settings.records is None and settings.selector is None:
            raise BadRequest(f"fields.{name} names no element. Add `records`, or write one such as 'a{expression}'.")
    if settings.json_schema is None and not settings.fields:
        return  # A prompt's fields are not known yet.
    known = [field.name for field in _task(settings, ExtractionPlan()).root.descendants]
    if settings.key is not None and settings.key not in known:
        raise BadRequest(f"`key` {settings.key!r} is not a tracked field. Use one of: {', '.join(known[:20])}.")


def _names(shape: Field) -> list[str]:
    return [field.name for field in shape.fields]


def _is_one_product(settings: ReadSettings) -> bool:
    if settings.records is not None or not settings.tracks_fields:
        return False
    schema = settings.json_schema or named_schema(settings.prompt or "")
    return schema is not None and has_role(root_field(schema).fields, *OFFER_ROLES)


def _task(settings: ReadSettings, plan: ExtractionPlan) -> _Task:
    fields = plan.fields | (settings.fields or {})
    records = settings.records or plan.records
    root = _root(plan.json_schema if settings.json_schema is None else settings.json_schema, fields)
    shape, holder = root.record or root, None
    lists = [(field, field.record) for field in root.fields if field.record]
    # In {"plans": [{"name", "price"}]}, `records` and `fields` may be about the plans.
    if len(lists) == 1 and (fields.keys() - _names(root) or (records and not fields and len(root.fields) == 1)):
        holder, shape = lists[0]
    known = _names(shape) + (_names(root) if holder else [])
    if unknown := [name for name in fields if name not in known]:
        raise BadRequest(f"`fields` names {unknown[0]!r}, which the schema lacks. Use one of: {', '.join(known[:20])}.")
    return _Task(root, shape, holder, records, fields)


def _root(schema: dict[str, Json] | str | None, fields: dict[str, str]) -> Field:
    if schema is not None:
        return root_field(schema)
    if not fields:
        raise not_found("No field was found, as none is named")
    return Field("", "object", fields=tuple(Field(name, required=True) for name in fields))


def _checked(shape: Field, reading: FoundRecords) -> Json:
    if reading is not EMPTY and (problem := fault(shape, reading.rows)):
        raise not_found(problem)
    rows = [with_defaults(shape, row) for row in reading.rows]
    return rows if reading.repeats else rows[0]
