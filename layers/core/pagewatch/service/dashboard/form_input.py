"""What people type or paste into the form, read by the same code that reads it everywhere else."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from pagewatch.check.shared_fetch import asked_fetch
from pagewatch.check.shortcuts import page_request
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.dashboard_api import (
    ClickablePage,
    Limits,
    PageForSteps,
    PastedRow,
    PastedRows,
    ReadLimits,
    ReadRows,
)
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.imported import ImportedJob
from pagewatch.domain.job import JobSettings
from pagewatch.domain.job_table import from_text
from pagewatch.domain.reading import ReadSettings
from pagewatch.domain.spelling import whole_url
from pagewatch.domain.time import REQUEST_SECONDS, Deadline
from pagewatch.domain.watch_api import Preview, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, PagewatchError
from pagewatch.fetch.browser.origins import may_be_typed_on, web_origin
from pagewatch.fetch.urls import parse_url
from pagewatch.service.dashboard.picking import clickable
from pagewatch.service.dashboard.watched_addresses import without_anchor
from pagewatch.service.jobs.edit import observe_preview, preview, previewed_job
from pagewatch.values.limits import read_limit

_STEPS_SECONDS = 0.8 * REQUEST_SECONDS
"""The rest of the time is for reading the page."""
_READING_SETTINGS = [field.alias or name for name, field in ReadSettings.model_fields.items()]


def whole_page(engine: Engine, request: Preview) -> PageSnapshot:
    """The page as the request would fetch it. A job's selectors and fields are left out, as they may not match it."""
    _, seen = observe_preview(engine, _without_reading(request), Deadline(REQUEST_SECONDS))
    assert seen.snapshot  # With no baseline, everything is new.
    return seen.snapshot


def preview_with_screenshot(engine: Engine, request: Preview) -> WatchAnswer:
    return preview(engine, request, Deadline(REQUEST_SECONDS), with_screenshot=True)


def page_for_steps(engine: Engine, request: PageForSteps) -> ClickablePage:
    """What a browser shows after the request's steps, even if that is a wall, since more steps may get past it."""
    job = previewed_job(engine, _without_reading(request.page))
    job = job.but(needs_browser=True, settings=job.settings.but(steps=job.settings.steps[: request.steps_to_do]))
    document = asked_fetch(engine)(page_request(job, engine.clock()), _STEPS_SECONDS)
    origin = web_origin(document.url)
    is_own = may_be_typed_on(origin, str(parse_url(job.settings.url)))
    return clickable(document, for_steps=True).but(other_site=None if is_own else origin)


def _without_reading(request: Preview) -> Preview:
    return request.but(clear=[*request.clear, *_READING_SETTINGS, "conditions", "alert_fields", "goal"])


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
    return PastedRows(rows=list(_with_repeats(map(_row, pasted.entries))), notes=pasted.notes + notes)


def _with_repeats(rows: Iterable[PastedRow]) -> Iterator[PastedRow]:
    """Another name, other tags or another spelling of its address do not make a row another watch."""
    places: dict[str, str] = {}
    for row in rows:
        if row.fault:
            yield row
            continue
        address = without_anchor(row.settings["url"]).partition("://")[2].removeprefix("www.")
        host, _, path = address.partition("/")
        watch = fingerprint(row.settings | {"url": [host.lower(), path.rstrip("/")], "name": None, "tags": None})
        yield row.but(repeats=places.get(watch))
        places.setdefault(watch, row.place)


def _row(entry: ImportedJob) -> PastedRow:
    if entry.fault:
        return PastedRow(place=entry.place, settings={}, fault=entry.fault)
    try:
        settings = entry.settings | {"url": whole_url(entry.settings.get("url", ""))}
        JobSettings.from_caller(settings)
    except BadRequest as error:
        return PastedRow(place=entry.place, settings={}, fault=error.message)
    return PastedRow(place=entry.place, settings=settings)
