"""What people type or paste into the form, read by the same code that reads it everywhere else."""

from __future__ import annotations

from contextlib import suppress

from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.dashboard_api import Limits, PastedRow, PastedRows, ReadLimits, ReadRows
from pagewatch.domain.imported import ImportedJob
from pagewatch.domain.job import JobSettings
from pagewatch.domain.job_table import from_text
from pagewatch.domain.reading import ReadSettings
from pagewatch.domain.spelling import whole_url
from pagewatch.domain.time import REQUEST_SECONDS, Deadline
from pagewatch.domain.watch_api import Preview
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, PagewatchError
from pagewatch.service.jobs.edit import observe_preview
from pagewatch.values.limits import read_limit

_READING_SETTINGS = [field.alias or name for name, field in ReadSettings.model_fields.items()]


def whole_page(engine: Engine, request: Preview) -> PageSnapshot:
    """The page as the request would fetch it. A job's selectors and fields are left out, as they may not match it."""
    plain = request.but(clear=[*request.clear, *_READING_SETTINGS, "conditions", "alert_fields", "goal"])
    _, seen = observe_preview(engine, plain, Deadline(REQUEST_SECONDS))
    assert seen.snapshot  # With no baseline, everything is new.
    return seen.snapshot


def read_limits(engine: Engine, request: ReadLimits) -> Limits:
    with suppress(BadRequest):
        return Limits(numbers=[read_limit(typed) for typed in request.typed])
    text = ""
    with suppress(PagewatchError):  # Without the page, the error asks for the amount to be written plainly.
        text = whole_page(engine, request.page).text
    return Limits(numbers=[read_limit(typed, text) for typed in request.typed])


def read_rows(request: ReadRows) -> PastedRows:
    pasted = from_text(request.text, "The pasted text")
    notes = [f"{entry.place}: {note}" for entry in pasted.entries for note in entry.notes]
    return PastedRows(rows=list(map(_row, pasted.entries)), notes=pasted.notes + notes)


def _row(entry: ImportedJob) -> PastedRow:
    if entry.fault:
        return PastedRow(place=entry.place, settings={}, fault=entry.fault)
    try:
        settings = entry.settings | {"url": whole_url(entry.settings.get("url", ""))}
        JobSettings.from_caller(settings)
    except BadRequest as error:
        return PastedRow(place=entry.place, settings={}, fault=error.message)
    return PastedRow(place=entry.place, settings=settings)
