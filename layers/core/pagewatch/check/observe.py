"""Read a response as a job sees it, stopping as soon as it is known to equal the baseline."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from typing import Any

from pagewatch.check.glance import glance
from pagewatch.check.job_warnings import warning_for
from pagewatch.check.kinds import kind_for
from pagewatch.check.kinds.look import look_hash
from pagewatch.check.quiet import may_keep
from pagewatch.check.reading import Reading
from pagewatch.check.shortcuts import comparable_baseline, must_read_in_full, read_settings, recipe_hash
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.diff.text import content_hash
from pagewatch.domain.document import Document
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.ids import blob_name
from pagewatch.domain.rows import Baseline, Job
from pagewatch.domain.time import Deadline
from pagewatch.llm.provider import ModelSource
from pagewatch.page.hashes import body_hash
from pagewatch.page.parsed import Page

_MAX_VALIDATOR_LENGTH = 200
_RESTLESS = 2
_NO_TEXT = content_hash("")


@dataclass(frozen=True)
class Observation:
    """What one response showed."""

    baseline: Baseline
    plan: ExtractionPlan | None
    reading: Reading | None = None
    """Unless a shortcut made it needless to read the response."""
    snapshot: PageSnapshot | None = None
    """What the job watches, if that is to be compared with the stored version and may take its place."""
    ignored: list[tuple[str, str]] = field(default_factory=list)
    """What the noise rules took out, if they had to run."""
    replaces_the_plain_page: bool = False
    """The job has just moved to the browser, because what it used to read has left the page that the server sends."""
    rendered_page: Page | None = None
    """What a trial render showed, if the job stays with plain HTTP."""
    kept_as: str | None = None
    """The name of the snapshot's version, where that goes into history and does not take the stored one's place."""

    @property
    def page(self) -> Page | None:
        return self.reading.page if self.reading else None

    @property
    def title(self) -> str | None:
        return self.reading.unmasked.title if self.reading else None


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
    if job.settings.visual:
        seen |= {
            "look_hash": look_hash(document),
            "missing_files": document.loads.missing_files if document.loads else [],
        }
    if trusted and (trusted.body_hash, trusted.look_hash) == (seen["body_hash"], seen.get("look_hash")):
        return Observation(trusted.but(**seen), job.plan)

    page, kind = Page(document), kind_for(job.settings)
    fingerprint = partial(kind.fingerprint, page, job.plan, known.markup_hash if known else None)
    # A page whose text differs at every check gains nothing by a fingerprint, until it has held still once.
    is_restless = known is not None and known.changes_running >= _RESTLESS and kind.is_decided_by_text(job.plan)
    seen |= {"markup_hash": "" if is_restless else fingerprint(), "changes_running": 0}
    # The fingerprint passes over a link's signature, which a linked document may need.
    trusts_markup = not (is_restless or "markup" in job.distrusted or job.settings.documents)
    if trusted and trusts_markup and trusted.markup_hash == seen["markup_hash"]:
        return Observation(trusted.but(**seen), job.plan)

    reading = Reading(page, read_settings(job.settings))
    seen |= {"exact_hash": content_hash(reading.exact)[:16], "read_at": now, "request_edited": False}
    if known and known.exact_hash != seen["exact_hash"]:
        seen["changes_running"] = min(known.changes_running + 1, _RESTLESS)
    elif is_restless:
        seen["markup_hash"] = fingerprint()
    # With no text, only the rules for walls can say whether this is still the page.
    if known and known.exact_hash == seen["exact_hash"] and known.text_hash != _NO_TEXT:
        is_owed = known.has_quiet_change and may_keep(job, now, in_words=False)
        if kind.is_decided_by_text(job.plan) and not is_owed:
            return Observation(known.but(**seen), job.plan, reading)
    return _read_in_full(reading, job, known, seen, model, deadline)


def _read_in_full(
    reading: Reading, job: Job, known: Baseline | None, seen: dict[str, Any], model: ModelSource, deadline: Deadline
) -> Observation:
    kind, now = kind_for(job.settings), seen["read_at"]
    seen["text_hash"] = content_hash(reading.text)
    # For a job that tracks fields, the text around them is left out too.
    words_hash = content_hash(reading.left_out_words + (reading.text if job.settings.tracks_fields else ""))[:8]
    is_owed = False
    if known:
        seen["has_quiet_change"] = known.has_quiet_change or known.exact_hash != seen["exact_hash"]
        is_owed = seen["has_quiet_change"] and may_keep(job, now, in_words=words_hash != known.words_hash)
        if kind.is_decided_by_text(job.plan) and known.text_hash == seen["text_hash"] != _NO_TEXT and not is_owed:
            return Observation(known.but(**seen), job.plan, reading, ignored=reading.ignored)

    watched = kind.read(reading, job, model, deadline)
    seen |= watched.hashes | {"warning": warning_for(job, watched.snapshot, watched.doubt)}
    same = known.but(**seen) if known and known.but(**seen).has_same_content(known) else None
    if same and known and same.look_hash == known.look_hash and not is_owed:
        return Observation(same, watched.plan, reading, ignored=reading.ignored)

    seen |= {"version": blob_name("ver", now), "recipe_hash": recipe_hash(job.settings), "words_hash": words_hash}
    seen |= {"has_quiet_change": False, "browser_warning": known and known.browser_warning}
    # A title that ticks along would otherwise move the job in the listing index, at the price of a write.
    seen["glance"] = same.glance if same else glance(reading.unmasked.title, watched.snapshot, job.settings)
    return Observation(Baseline.model_validate(seen), watched.plan, reading, watched.snapshot, reading.ignored)


def _storable(validator: str | None) -> str | None:
    """A site must not be able to swell the job's row."""
    return validator if validator and len(validator) <= _MAX_VALIDATOR_LENGTH else None
