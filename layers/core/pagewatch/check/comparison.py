"""Compare what a check saw with the stored version, and settle whether the difference alerts."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from pagewatch.check.difference import Difference, difference
from pagewatch.check.headlines import headline_difference
from pagewatch.check.observe import Observation, observe
from pagewatch.check.phrases import any_more_often
from pagewatch.check.quiet import amount_difference, masked_text, quiet_difference
from pagewatch.check.shortcuts import comparable_baseline, may_store_quiet_change, read_settings
from pagewatch.check.snapshot import PageSnapshot, StoredVersion, load_snapshot
from pagewatch.check.switching import across_a_switch
from pagewatch.domain.document import Document
from pagewatch.domain.ids import blob_name
from pagewatch.domain.rows import Job
from pagewatch.domain.time import DAY, Deadline
from pagewatch.engine import Engine, log
from pagewatch.errors import ModelFailed, PagewatchError, Unreadable
from pagewatch.fetch.http.packed_files import unpacked_file
from pagewatch.llm.judge import judge
from pagewatch.llm.provider import NO_MODEL
from pagewatch.page.parsed import Page
from pagewatch.walls.substitutes import refuse_substitute

Compared = tuple[Observation, Difference | None]
"""The observation has a snapshot if the response is to be stored, and the difference is what goes into history."""

BELIEVE_A_SHORT_PAGE_AFTER = DAY
REQUEST_EDITED = "The job's settings were edited since the previous version, which may be the cause."
_NOTHING = PageSnapshot(Document("", b""), "")


def compare_with_baseline(
    engine: Engine, job: Job, stored: StoredVersion, seen: Observation, deadline: Deadline
) -> Compared:
    if job.baseline is None:
        return seen, _arrival(engine, job, seen, deadline) if job.awaits_page else None
    if seen.snapshot is None:
        return _compare_unwatched_parts(engine, job, stored, seen, deadline)

    before, doubt = _previous(engine, job, stored.snapshot, seen, deadline)
    assert seen.page
    old = Page(before.document)
    doubt = _unless_a_substitute(job, old, seen.page, engine.clock()) or doubt
    found = difference(job.settings, before, seen.snapshot, engine.clock())
    if found is None:  # The hashes were made under other rules or settings, and only that made them differ.
        return seen, quiet_difference(job.settings, before, old, seen.page)
    found = across_a_switch(job, seen, found, partial(_read_again, engine, job, seen, deadline), engine.clock())
    if found.withheld:
        return seen, found
    if seen.selector_error:
        return seen, _removal(job, seen, found)
    if doubt:  # No filter or judge may withhold what was not compared like with like.
        return seen, found.noting(doubt)
    if job.baseline.request_edited:
        found = found.noting(REQUEST_EDITED)
    return seen, _judged(engine, job, found.filtered(job.settings, engine.clock()), deadline)


def unstored_quiet_difference(engine: Engine, job: Job, seen: Observation) -> Difference | None:
    """The quiet change that a check saw, whether or not one may be stored today."""
    before = load_snapshot(engine.blobs, job.job_id, seen.baseline.version)
    return quiet_difference(job.settings, before, Page(before.document), seen.page) if before and seen.page else None


def as_failure(cause: Exception, job: Job) -> PagewatchError:
    if isinstance(cause, PagewatchError):
        return cause
    log.error("Checking %s went wrong", job.job_id, exc_info=cause)
    return PagewatchError(f"pagewatch failed on this page ({type(cause).__name__}). Its log has the details.")


def _compare_unwatched_parts(
    engine: Engine, job: Job, stored: StoredVersion, seen: Observation, deadline: Deadline
) -> Compared:
    """What the job watches is unchanged. The stored version is loaded only where the rest of the page calls for it."""
    assert job.baseline
    now = engine.clock()
    amounts_moved = seen.baseline.amounts_hash != job.baseline.amounts_hash
    links_moved = seen.baseline.links_hash not in (None, job.baseline.links_hash)
    stores_quiet = seen.baseline.has_quiet_change and may_store_quiet_change(job, now)
    if seen.page is None or not (amounts_moved or links_moved or stores_quiet):
        return seen, None
    settled = replace(seen, baseline=seen.baseline.but(has_quiet_change=False))
    if (before := stored.snapshot) is None:
        return settled, None
    old = Page(before.document)
    refuse_substitute(old, seen.page)
    uncovered = headline_difference if links_moved else amount_difference if amounts_moved else None
    if uncovered and (found := uncovered(job.settings, before, old, seen.page)):
        found = _judged(engine, job, found, deadline)
    elif not stores_quiet:
        return seen, None
    elif (found := quiet_difference(job.settings, before, old, seen.page)) is None:
        return settled, None
    return replace(settled, baseline=settled.baseline.but(version=blob_name("ver", now)), snapshot=found.after), found


def _unless_a_substitute(job: Job, old: Page, new: Page, now: int) -> str | None:
    """Raises for a response that is not the page. One that has looked incomplete for a day is believed, with a note."""
    try:
        refuse_substitute(old, new)
    except Unreadable as error:
        has_lasted = job.error_code == error.code and now - (job.failing_since or now) >= BELIEVE_A_SHORT_PAGE_AFTER
        if error.code != "incomplete_response" or not has_lasted:
            raise
        return "The page seems to be cut off or emptied, but has been so for a day."
    return None


def _previous(
    engine: Engine, job: Job, stored: PageSnapshot | None, seen: Observation, deadline: Deadline
) -> tuple[PageSnapshot, str | None]:
    """The baseline as today's settings and rules read it, and any reason to doubt the comparison."""
    if stored is None:
        return _NOTHING, "The previous version is missing from storage, so all is shown as new."
    if comparable_baseline(job):
        return stored, None
    if (again := _read_again(engine, job, seen, deadline, stored.document)) is None:
        return stored, "The previous version cannot be read with the current settings, so it is shown as it was read."
    return replace(again, alerted_data=stored.alerted_data), None


def _read_again(
    engine: Engine, job: Job, seen: Observation, deadline: Deadline, document: Document
) -> PageSnapshot | None:
    try:
        document = unpacked_file(document)  # Earlier releases stored most gzip files packed.
        return observe(
            document, job.but(baseline=None, plan=seen.plan), engine.model, deadline, engine.clock()
        ).snapshot
    except PagewatchError:
        return None


def _arrival(engine: Engine, job: Job, seen: Observation, deadline: Deadline) -> Difference | None:
    """The page was missing or closed when the job began, and now it is there."""
    assert seen.snapshot
    data = seen.snapshot.data
    before = replace(_NOTHING, data=None if data is None else [] if isinstance(data, list) else {})
    found = difference(job.settings, before, seen.snapshot, engine.clock())
    found = found and found.noting("What the job watches was not there before, so all of it is new.")
    return found and _judged(engine, job, found.filtered(job.settings, engine.clock()), deadline)


def _removal(job: Job, seen: Observation, found: Difference) -> Difference:
    """The selected part has gone. That is an alert if it took the awaited words with it, and otherwise a failure."""
    assert seen.page and seen.selector_error
    phrases, whole_page = job.settings.text_disappears, read_settings(job.settings).but(selector=None)
    was, now = (masked_text(page, whole_page).text for page in (Page(found.before.document), seen.page))
    if now and any_more_often(phrases, found.before.text, than="") and any_more_often(phrases, was, than=now):
        return found.noting("The selected part of the page has gone, and the watched words with it.")
    raise seen.selector_error


def _judged(engine: Engine, job: Job, found: Difference, deadline: Deadline) -> Difference:
    goal = job.settings.goal
    if found.withheld or not goal or not job.settings.judge_enabled:
        return found
    try:
        if (model := engine.model()) is None:
            raise ModelFailed(NO_MODEL)
        return found.judged(judge(model, goal, found.text, deadline.left))
    except Exception as cause:  # noqa: BLE001 - No failure of the judge may silence an alert.
        return found.noting(f"Sent without a judgment. {as_failure(cause, job).message}")
