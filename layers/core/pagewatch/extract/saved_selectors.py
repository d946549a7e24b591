"""Whether a plan's selectors fit a page: when a model proposes them, and each time that they are replayed."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pagewatch.domain.base import Json
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.reading import ReadSettings
from pagewatch.errors import BadRequest, Unreadable
from pagewatch.extract.coerce import coerce
from pagewatch.extract.copied_values import Wording, has_value
from pagewatch.extract.schema import Field
from pagewatch.extract.structure import extract_by_structure
from pagewatch.llm.outline import MAX_ATTRIBUTE
from pagewatch.llm.proposal import Proposal
from pagewatch.page.parsed import Page
from pagewatch.values.evidence import Evidence


def checked_plan(
    page: Page, settings: ReadSettings, root: Field, proposal: Proposal
) -> tuple[Json, ExtractionPlan] | None:
    """The data and the plan, if every field has a selector that finds what the model said it would.

    A plan that left a field out would never see that field appear.
    """
    fields, proposed = record_fields(root), {field.name: field for field in proposal.fields}
    selectors = {f.name: css for f in fields if f.name in proposed and (css := proposed[f.name].selector)}
    if len(selectors) < len(fields):
        return None
    schema = settings.json_schema if isinstance(settings.json_schema, dict) else None
    plan = ExtractionPlan(json_schema=schema, records=settings.records or proposal.records or None, fields=selectors)
    data = replay(page, settings, root, plan)
    if not data or (isinstance(data, dict) and not all(map(has_value, data.values()))):
        return None
    agreed = all(_agrees(proposed[field.name].example, field, _column(data, field.name)) for field in fields)
    return (data, plan) if agreed else None


def replay(page: Page, settings: ReadSettings, root: Field, plan: ExtractionPlan) -> Json:
    """The data that the plan reads, or None if it does not fit or one of its selectors finds nothing at all."""
    try:
        data = extract_by_structure(page, settings, plan)
        if data == []:  # The page says that it has no results, which is no fault of the plan's.
            return data
        for field in record_fields(root):
            if field.default is not None and all(value == field.default for value in _column(data, field.name)):
                # The schema's default would hide a selector that finds nothing. Alone, that selector raises.
                alone = ExtractionPlan(records=plan.records, fields={field.name: plan.fields[field.name]})
                extract_by_structure(page, settings.but(json_schema=None), alone)
    except BadRequest:  # A selector that is not CSS.
        return None
    except Unreadable as error:
        if error.code != "field_not_found":
            raise
        return None
    return None if unfilled(data, plan.fields) else data


def record_fields(root: Field) -> tuple[Field, ...]:
    """The fields that selectors are for. In {"plans": [{"name", "price"}]}, they are the plans'."""
    lists = [field.record for field in root.fields if field.record]
    return (lists[0] if len(lists) == 1 else root.record or root).fields


def unfilled(data: Json, names: Iterable[str]) -> list[str]:
    return [name for name in names if not has_value(_column(data, name))]


def _column(data: Json, name: str) -> list[Json]:
    """A field's values in every record."""
    records = data
    if isinstance(data, dict):
        lists = (value for value in data.values() if isinstance(value, list) and value and isinstance(value[0], dict))
        records = next(lists, [data])
    values = (record.get(name) for record in records)
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _agrees(example: str | float | None, field: Field, values: list[Json]) -> bool:
    """A selector that matches the wrong element is caught by the model's own example."""
    leaf = field.item or field
    if leaf.kind in ("boolean", "date", "date-time") or leaf.choices:
        return True  # These are not kept as the page spells them, and other text seldom reads as one.
    said = "" if example is None else str(example).strip()
    if not said:
        return False
    wording = Wording(said)
    # The outline may have cut a long example in the middle of a word.
    start = said if len(said) < MAX_ATTRIBUTE else re.sub(r"\w{1,30}$", "", said)
    if any(isinstance(value, str) and (wording.has(value) or Wording(value).has(start)) for value in values):
        return True
    numbers = [value for value in values if isinstance(value, int | float)]
    return any(map(wording.has, numbers)) or _reading(said, leaf) in numbers


def _reading(text: str, field: Field) -> Json:
    """The value of an example such as "Free" or "1.2k", whose digits do not show the number."""
    try:
        return coerce(text, field, Evidence())
    except Unreadable:
        return None
