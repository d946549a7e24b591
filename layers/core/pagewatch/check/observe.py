"""Read a response as a job sees it, stopping as soon as it is known to equal the baseline."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from http import HTTPStatus
from typing import Any

from pagewatch.check.amounts import amounts_hash
from pagewatch.check.headlines import links_hash
from pagewatch.check.job_warnings import warning_for
from pagewatch.check.shortcuts import comparable_baseline, must_read_in_full, read_settings, recipe_hash
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.diff.records import record_text
from pagewatch.diff.text import content_hash
from pagewatch.domain.base import Json
from pagewatch.domain.document import Document
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.ids import blob_name
from pagewatch.domain.reading import ReadSettings
from pagewatch.domain.rows import Baseline, Job
from pagewatch.domain.time import Deadline
from pagewatch.errors import NeedsBrowser, Unreadable
from pagewatch.extract.fields import extract_fields
from pagewatch.extract.product.product_hash import product_hash
from pagewatch.llm.provider import ModelSource
from pagewatch.noise.mask import mask
from pagewatch.page.hashes import body_hash
from pagewatch.page.parsed import Page
from pagewatch.page.unfinished import has_scripts
from pagewatch.reading.read import PageText, read, without_rules

_MAX_VALIDATOR_LENGTH = 200


@dataclass(frozen=True)
class Observation:
    """What one response showed."""

    baseline: Baseline
    plan: ExtractionPlan | None
    page: Page | None = None
    """The response, unless a shortcut made it needless to read it."""
    snapshot: PageSnapshot | None = None
    """What the job watches, where that may differ from its baseline."""
    ignored: list[tuple[str, str]] = field(default_factory=list)
    title: str | None = None
    text: str = ""
    """What was read from `page`, before any span was masked."""
    replaces_the_plain_page: bool = False
    """The job has just moved to the browser, because what it used to read has left the page that the server sends."""
    rendered_page: Page | None = None
    """What a trial render showed, if the job stays with plain HTTP."""
    selector_error: Unreadable | None = None
    """The selector found nothing, which may be the very thing that the job waits for."""


def observe(document: Document, job: Job, model: ModelSource, deadline: Deadline, now: int) -> Observation:
    """Each step costs more than the last. What a step learnt is kept, so that the next check can stop there."""
    known = comparable_baseline(job)
    if known and document.status == HTTPStatus.NOT_MODIFIED:
        return Observation(known, job.plan)
    trusted = known if known and not must_read_in_full(job, known, now) else None

    seen: dict[str, Any] = {
        "body_hash": body_hash(document),
        "etag": _storable(document.etag),
        "last_modified": _storable(document.last_modified),
        "sources": document.sources,
    }
    if trusted and trusted.body_hash == seen["body_hash"]:
        return Observation(trusted.but(**seen), job.plan)

    page = Page(document)
    seen["markup_hash"] = product_hash(page, job.settings, job.plan, like=known.markup_hash if known else None)
    if trusted and trusted.markup_hash == seen["markup_hash"] and "markup" not in job.distrusted:
        return Observation(trusted.but(**seen), job.plan)

    return _read_in_full(page, job, known, seen | {"read_at": now}, model, deadline)


def _read_in_full(
    page: Page, job: Job, known: Baseline | None, seen: dict[str, Any], model: ModelSource, deadline: Deadline
) -> Observation:
    settings = read_settings(job.settings)
    reading, selector_error = _read(page, job)
    seen["exact_hash"] = _exact_hash(reading, settings)
    # Fields can come from attributes and scripts, which the text does not show. Values that a model copied cannot.
    text_decides = not settings.tracks_fields or (job.plan is not None and job.plan.copies_values)
    if known:
        seen["request_edited"] = False
        seen["has_quiet_change"] = known.has_quiet_change or known.exact_hash != seen["exact_hash"]
        if text_decides and known.exact_hash == seen["exact_hash"]:
            return Observation(known.but(**seen), job.plan, page, ignored=reading.dropped, text=reading.text)

    text, masked = mask(reading.text, settings, reading.kind)
    ignored = reading.dropped + masked
    seen["text_hash"] = content_hash(text)
    if known and text_decides and known.text_hash == seen["text_hash"]:
        return Observation(known.but(**seen), job.plan, page, ignored=ignored, text=reading.text)

    snapshot, plan, doubt = PageSnapshot(page.document, text, known_kind=page.kind), None, None
    if settings.tracks_fields:
        found = extract_fields(page, settings, reading.text, job.plan, model(), deadline.left)
        data, plan, doubt = _masked(found.data, settings), found.plan, found.warning
        if settings.json_schema == "product":  # Only now is it known whether the scripts were consulted.
            seen["markup_hash"] = product_hash(page, job.settings, plan)
        snapshot = replace(snapshot, text=record_text(data, settings.key), data=data)
        seen |= {"content_hash": content_hash(snapshot.text), "amounts_hash": amounts_hash(text, data, settings)}
        seen["links_hash"] = links_hash(text, data, job.settings, plan)
    seen["warning"] = warning_for(job, snapshot, selector_error.message if selector_error else doubt)
    if known and settings.tracks_fields and known.content_hash == seen["content_hash"]:
        return Observation(known.but(**seen), plan, page, ignored=ignored, text=reading.text)

    version = {"version": blob_name("ver", seen["read_at"]), "recipe_hash": recipe_hash(job.settings)}
    baseline = Baseline.model_validate(seen | version | {"has_quiet_change": False})
    return Observation(
        baseline, plan, page, snapshot, ignored, reading.title or None, reading.text, selector_error=selector_error
    )


def _storable(validator: str | None) -> str | None:
    """A site must not be able to swell the job's row."""
    return validator if validator and len(validator) <= _MAX_VALIDATOR_LENGTH else None


def _read(page: Page, job: Job) -> tuple[PageText, Unreadable | None]:
    settings, nothing = job.settings, PageText("", page.kind, None, [])
    try:
        return read(page, read_settings(settings)), None
    except Unreadable as error:
        # A page with no text of its own may still carry the fields, as data for its scripts.
        if settings.tracks_fields and error.code in (NeedsBrowser.code, "empty_body") and has_scripts(page):
            return nothing, None
        awaits_removal = settings.text_disappears and job.baseline and not settings.tracks_fields
        if awaits_removal and error.code == "selector_no_match":
            return nothing, error.without_frames()
        raise


def _exact_hash(reading: PageText, settings: ReadSettings) -> str:
    """What the user ignores is no part of it, so that a change there is not even a quiet one."""
    by_rules = [text for rule, text in reading.dropped if rule != "ignore.selectors"]
    return content_hash(
        mask("\n".join([reading.text, str(reading.places), *by_rules]), without_rules(settings), reading.kind)[0]
    )[:16]


def _masked(value: Json, settings: ReadSettings) -> Json:
    if isinstance(value, dict):
        return {name: _masked(item, settings) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, settings) for item in value]
    return mask(value, settings, "field")[0] if isinstance(value, str) else value
