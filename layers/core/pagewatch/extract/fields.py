"""Fields from a page: by its own structure where that serves, else with a model, asked as seldom as possible.

The order is: the job's own selectors, which a model never replaces; selectors that a model proposed earlier; the page's
structure; one call that proposes selectors; and last, values that a model copies from the text.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pagewatch.domain.base import Json
from pagewatch.domain.extraction import Candidate, ExtractionPlan, schema_of
from pagewatch.domain.reading import ReadSettings
from pagewatch.domain.time import Deadline
from pagewatch.errors import BadRequest, ModelFailed, Unreadable
from pagewatch.extract.copied_values import copy_values
from pagewatch.extract.prompts import PROMPT_NEEDS_MODEL, named_schema, prompt_needs_model
from pagewatch.extract.saved_selectors import checked_plan, record_fields, replay, unfilled
from pagewatch.extract.schema import Field, read_schema, root_field
from pagewatch.extract.structure import PROMPT_BESIDE_FIELDS, extract_and_choose, extract_by_structure
from pagewatch.llm.ask import compact
from pagewatch.llm.outline import MAX_OUTLINE_CHARS, outline
from pagewatch.llm.proposal import propose
from pagewatch.llm.provider import NO_MODEL, LanguageModel
from pagewatch.page.parsed import Page

_TITLES_AND_LINKS = schema_of({"title": {"type": "string"}, "url": {"type": "string"}}, many=True)


@dataclass(frozen=True)
class Extraction:
    data: Json
    plan: ExtractionPlan | None
    """To be passed in at the next check."""
    warning: str | None = None
    """Why these may not be the values that the user wants."""


def extract_fields(
    page: Page,
    settings: ReadSettings,
    text: str,
    plan: ExtractionPlan | None,
    model: LanguageModel | None,
    timeout: float,
) -> Extraction:
    """`text` is the page's markdown, and `timeout` covers all calls to the model.

    Raises Unreadable if the page does not show the fields, and ModelFailed.
    """
    if settings.fields:
        if settings.prompt:
            raise BadRequest(PROMPT_BESIDE_FIELDS)
        return Extraction(extract_by_structure(page, settings), None)
    deadline, needs_model = Deadline(timeout), prompt_needs_model(settings)
    if plan is not None:
        # A plan goes before the structure, so that like is compared with like.
        settings = _with_schema(settings, plan.json_schema)
        if plan.fields and (data := replay(page, settings, root_field(settings.json_schema), plan)) is not None:
            return Extraction(data, plan)
        if plan.copies_values and model is not None:
            return Extraction(_values(model, settings, text, page.document.url, deadline), plan)
    try:
        if needs_model:
            raise Unreadable(PROMPT_NEEDS_MODEL, code="field_not_found")
        found = _from_structure(page, settings, plan)
    except Unreadable as error:
        # A page with no text gives a model nothing, and a model must not swap a job's list for another.
        if error.code != "field_not_found" or not text.strip() or (plan is not None and plan.lists):
            raise
        if model is None:
            raise Unreadable(f"{error.message} {NO_MODEL}", code=error.code) from None
        return _from_model(model, page, _with_named_fields(settings), text, deadline)
    if found.warning and plan is None and model is not None:
        with suppress(ModelFailed):  # The doubtful records and their warning are better than none.
            return _proposed(model, page, _with_named_schema(settings), deadline)[0] or found
    return found


def list_candidates(page: Page, settings: ReadSettings, plan: ExtractionPlan | None = None) -> list[Candidate]:
    """The lists on an HTML page that could be its records, best first. With no schema, they are titles and links.

    `plan` is the one that `extract_fields` returned, and says which of them was chosen.
    """
    if page.kind != "html" or settings.json_schema == "product":
        return []
    from pagewatch.extract.pages.page_reader import PageReader

    schema = settings.json_schema or named_schema(settings.prompt or "") or _TITLES_AND_LINKS
    shape = Field("", "object", fields=record_fields(root_field(schema)))
    plan = plan or ExtractionPlan()
    chosen = settings.records or plan.records or next((known.selector for known in plan.lists.values()), None)
    return PageReader(page, settings, {}).candidates(shape, chosen)


def extract_values(model: LanguageModel, text: str, settings: ReadSettings, timeout: float) -> Json:
    """The fields of a text that has no markup, copied by the model and checked against the text."""
    deadline = Deadline(timeout)
    return _values(model, _with_schema_for(model, _with_named_fields(settings), text, deadline), text, "", deadline)


def _from_structure(page: Page, settings: ReadSettings, plan: ExtractionPlan | None) -> Extraction:
    named = _with_named_schema(settings)
    data, lists = extract_and_choose(page, named, ExtractionPlan(lists=plan.lists if plan else {}))
    names = [field.name for field in record_fields(root_field(named.json_schema))]
    missing = [] if settings.json_schema else unfilled(data, names)
    if missing and data != []:  # An empty list is given only for a page that says that it is empty.
        raise Unreadable(
            f"The page's structure shows no {' or '.join(map(repr, missing))}. Give a selector in `fields`.",
            code="field_not_found",
        )
    selectors = (known.selector for known in lists.values() if not known.sure)
    doubtful = next((repr(selector[:200]) if selector else "its data" for selector in selectors), None)
    warning = doubtful and (
        f"No list is clearly what the page is about, so these records, from {doubtful}, may be the wrong ones. "
        "A preview shows the candidates. Set `records` to the selector of the right one."
    )
    # Saved selectors that no longer match the page are kept, because they hold the names of the fields.
    kept = plan if plan and plan.fields else None
    return Extraction(data, (kept or ExtractionPlan()).but(lists=lists) if lists else kept, warning)


def _from_model(model: LanguageModel, page: Page, settings: ReadSettings, text: str, deadline: Deadline) -> Extraction:
    if page.kind == "html":
        found, settings = _proposed(model, page, settings, deadline)
        if found:
            return found
    settings = _with_schema_for(model, settings, text, deadline)
    schema = settings.json_schema if isinstance(settings.json_schema, dict) else None
    return Extraction(_values(model, settings, text, page.document.url, deadline), ExtractionPlan(json_schema=schema))


def _proposed(
    model: LanguageModel, page: Page, settings: ReadSettings, deadline: Deadline
) -> tuple[Extraction | None, ReadSettings]:
    """What the model's selectors read, if they fit the page, and the settings with the fields that it named."""
    names = [field.name for field in record_fields(root_field(settings.json_schema))] if settings.json_schema else []
    proposal = propose(model, _wanted(settings), names, outline(page, settings), deadline.left, selectors=True)
    settings = _with_schema(settings, proposal.json_schema)
    checked = checked_plan(page, settings, root_field(settings.json_schema), proposal)
    return checked and Extraction(*checked), settings


def _values(model: LanguageModel, settings: ReadSettings, text: str, url: str, deadline: Deadline) -> Json:
    return copy_values(model, root_field(settings.json_schema), _wanted(settings), text, url, deadline.left)


def _with_schema(settings: ReadSettings, schema: dict[str, Any] | None) -> ReadSettings:
    """Add the schema unless the settings have one, so that field names stay the same after a redesign."""
    return settings if settings.json_schema is not None else settings.but(json_schema=schema)


def _with_named_schema(settings: ReadSettings) -> ReadSettings:
    return _with_schema(settings, named_schema(settings.prompt or ""))


def _with_named_fields(settings: ReadSettings) -> ReadSettings:
    """A list of names gives the same fields with a model as without. One term, such as "jobs", leaves them open."""
    schema = named_schema(settings.prompt or "")
    return _with_schema(settings, schema) if schema and len(record_fields(read_schema(schema))) > 1 else settings


def _with_schema_for(model: LanguageModel, settings: ReadSettings, text: str, deadline: Deadline) -> ReadSettings:
    if settings.json_schema is not None:
        return settings
    proposal = propose(model, _wanted(settings), [], text[:MAX_OUTLINE_CHARS], deadline.left, selectors=False)
    return _with_schema(settings, proposal.json_schema)


def _wanted(settings: ReadSettings) -> str:
    if settings.json_schema is None and not settings.prompt:
        raise BadRequest("Give a `schema` or a `prompt` that says what to extract.")
    parts = {
        "The user wants": settings.prompt,
        "The schema of the fields": settings.json_schema and compact(settings.json_schema),
        "The field that identifies an item": settings.key,
        "The selector of each item": settings.records,
    }
    return "".join(f"\n{label}: {part}" for label, part in parts.items() if part)
