"""Compare what a check saw with the stored version, and settle whether the difference alerts."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from pagewatch.check.difference import Difference
from pagewatch.check.judging import judge_edits
from pagewatch.check.kinds import kind_for
from pagewatch.check.looking import with_the_look
from pagewatch.check.observe import Observation, observe
from pagewatch.check.older_documents import RENDERED_OTHERWISE, as_fetched_today, was_rendered_otherwise
from pagewatch.check.phrases import any_more_often
from pagewatch.check.picture_change import by_how_it_looks, is_picture
from pagewatch.check.quiet import may_keep, quiet_difference
from pagewatch.check.reading import Reading
from pagewatch.check.retrieve import Retrieval
from pagewatch.check.shortcuts import comparable_baseline, read_settings
from pagewatch.check.snapshot import PageSnapshot, load_snapshot
from pagewatch.check.switching import across_a_switch
from pagewatch.domain.document import Document
from pagewatch.domain.rows import Job
from pagewatch.domain.time import DAY, Deadline
from pagewatch.engine import Engine, log
from pagewatch.errors import ModelFailed, PagewatchError, Unreadable
from pagewatch.llm.judge import judge
from pagewatch.llm.provider import NO_MODEL
from pagewatch.noise.frame.site_frame import FRAME
from pagewatch.page.parsed import Page
from pagewatch.page.unfinished import has_scripts
from pagewatch.walls.substitutes import has_lost_little, is_down_to_its_labels, refuse_substitute

Compared = tuple[Observation, Difference | None]
"""The observation has a snapshot if the response is to be stored. The difference then goes into history."""

BELIEVE_A_SHORT_PAGE_AFTER = DAY
REQUEST_EDITED = "The job's settings were edited since the previous version, which may be the cause."
_DOWN_TO_ITS_LABELS = "The page has only its menus left. If its scripts now load the content, it needs a browser."
_NOTHING = PageSnapshot(Document("", b""), "", exact="")


def compare_with_baseline(
    engine: Engine, job: Job, retrieval: Retrieval, seen: Observation, deadline: Deadline
) -> Compared:
    """`job` is as it was before the check."""
    if not (job.settings.visual and job.baseline and seen.snapshot):
        return _compare_content(engine, job, retrieval, seen, deadline)
    in_text = _compare_content(engine, job, retrieval, seen, deadline)
    return with_the_look(
        job, retrieval, seen, in_text, partial(_judged, engine, job, deadline=deadline), engine.clock()
    )


def _compare_content(engine: Engine, job: Job, retrieval: Retrieval, seen: Observation, deadline: Deadline) -> Compared:
    if job.baseline is None:
        return seen, _arrival(engine, job, seen, deadline) if job.awaits_page else None
    if seen.snapshot is None:
        return seen, None
    assert seen.reading
    kind, now, after, new = kind_for(job.settings), engine.clock(), seen.snapshot, seen.reading
    before, doubt = _previous(engine, job, retrieval.stored.snapshot, seen, deadline)
    old = Reading(Page(before.document), read_settings(job.settings))
    doubt = _unless_a_substitute(job, old.page, seen, before, now) or doubt
    if (found := kind.compare(before, after, now)) is None:
        return _compare_the_rest(engine, job, seen, before, old, deadline)
    if is_picture(before) and is_picture(after):
        return _compare_pictures(engine, job, seen, found, deadline)
    found = across_a_switch(job, seen, found, partial(_read_again, engine, job, seen, deadline), now)
    if found.withheld:
        return seen, found
    if new.error and new.error.code == "selector_no_match":
        return seen, _removal(job, old, new, found)
    if doubt:  # No rule, filter or judge may withhold what was not compared like with like.
        return seen, found.noting(doubt)
    if before.document.rendered == after.document.rendered and (verdict := kind.edits(found, old, new)):
        seen, found = judge_edits(retrieval, verdict, seen, found, now)
        if found.withheld:
            return _kept_if_there_is_room(job, seen, found, now)
    if was_rendered_otherwise(retrieval.stored.snapshot):
        found = found.noting(RENDERED_OTHERWISE)
    if job.baseline.request_edited:
        found = found.noting(REQUEST_EDITED)
    return seen, _judged(engine, job, found.filtered(job.settings, now), deadline)


def unstored_quiet_difference(engine: Engine, job: Job, seen: Observation) -> Difference | None:
    """The quiet change that a check saw, although history has no room for it today."""
    before = load_snapshot(engine.blobs, job.job_id, seen.baseline.version)
    if not (before and seen.reading):
        return None
    after = PageSnapshot.of(seen.reading, before.text, has_fields=before.data is not None)
    return quiet_difference(before, after, Reading(Page(before.document), read_settings(job.settings)))


def as_failure(cause: Exception, job: Job) -> PagewatchError:
    if isinstance(cause, PagewatchError):
        return cause
    log.error("Checking %s went wrong", job.job_id, exc_info=cause)
    return PagewatchError(f"pagewatch failed on this page ({type(cause).__name__}). Its log has the details.")


def _compare_the_rest(
    engine: Engine, job: Job, seen: Observation, before: PageSnapshot, old: Reading, deadline: Deadline
) -> Compared:
    """What the job watches is as it was stored."""
    assert job.baseline and seen.snapshot and seen.reading
    known = comparable_baseline(job)
    has_moved = known and not seen.baseline.has_same_content(known)
    if has_moved and (found := kind_for(job.settings).compare_the_rest(before, seen.snapshot, old, seen.reading)):
        return seen, _judged(engine, job, found, deadline)
    found = quiet_difference(before, seen.snapshot, old)
    in_words = seen.baseline.words_hash != job.baseline.words_hash
    return _kept_if_there_is_room(job, seen, found and replace(found, in_words=in_words), engine.clock())


def _compare_pictures(engine: Engine, job: Job, seen: Observation, files: Difference, deadline: Deadline) -> Compared:
    """After a quiet change the stored picture stays, so that changes too slight to alert by themselves add up."""
    found, now = by_how_it_looks(files, job.settings), engine.clock()
    if not found.withheld:
        found = found.noting(REQUEST_EDITED) if job.baseline and job.baseline.request_edited else found
        return seen, _judged(engine, job, found.filtered(job.settings, now), deadline)
    if (known := comparable_baseline(job)) is None:
        return seen, found
    snapshot = seen.snapshot if may_keep(job, now, in_words=False) else None
    baseline = seen.baseline.but(version=known.version)
    return replace(seen, snapshot=snapshot, baseline=baseline, kept_as=seen.baseline.version), found


def _kept_if_there_is_room(job: Job, seen: Observation, quiet: Difference | None, now: int) -> Compared:
    """Otherwise the stored version stays, and a later check keeps all that has changed quietly since then."""
    known = comparable_baseline(job)
    if known is None or (quiet and may_keep(job, now, in_words=quiet.in_words)):
        return seen, quiet
    stored = {"version": known.version, "words_hash": known.words_hash, "glance": known.glance}
    baseline = seen.baseline.but(**stored, has_quiet_change=bool(quiet))
    return replace(seen, snapshot=None, baseline=baseline), quiet


def _unless_a_substitute(job: Job, old: Page, seen: Observation, before: PageSnapshot, now: int) -> str | None:
    """Raises for a response that is not the page. One that has looked incomplete for a day is believed, with a note."""
    assert seen.page and seen.snapshot
    try:
        refuse_substitute(old, seen.page, keeps_its_content=_keeps_its_content(job, before, seen.snapshot))
        if has_scripts(seen.page) and is_down_to_its_labels(before.text, seen.snapshot.text):
            raise Unreadable(_DOWN_TO_ITS_LABELS, code="incomplete_response")
    except Unreadable as error:
        has_lasted = job.error_code == error.code and now - (job.failing_since or now) >= BELIEVE_A_SHORT_PAGE_AFTER
        if error.code != "incomplete_response" or not has_lasted:
            raise
        return "The page seems to be cut off or emptied, but has been so for a day."
    return None


def _keeps_its_content(job: Job, before: PageSnapshot, after: PageSnapshot) -> bool:
    """Where the stored texts show that, the stored page need not be read again to rule out a wall."""
    settings = read_settings(job.settings)
    is_whole = not (settings.selector or settings.ignore or settings.tracks_fields)
    if not (is_whole and settings.scope == "content" and settings.applies(FRAME) and before.exact and after.exact):
        return False
    return has_lost_little(before.text, before.exact, after.exact)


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
        document = as_fetched_today(document, job.settings)
        afresh = job.but(baseline=None, plan=seen.plan)
        return observe(document, afresh, engine.model, deadline, engine.clock()).snapshot
    except PagewatchError:
        return None


def _arrival(engine: Engine, job: Job, seen: Observation, deadline: Deadline) -> Difference | None:
    """The page was missing or closed when the job began, and now it is there."""
    assert seen.snapshot
    data = seen.snapshot.data
    before = replace(_NOTHING, data=None if data is None else [] if isinstance(data, list) else {})
    found = kind_for(job.settings).compare(before, seen.snapshot, engine.clock())
    found = found and found.noting("What the job watches was not there before, so all of it is new.")
    return found and _judged(engine, job, found.filtered(job.settings, engine.clock()), deadline)


def _removal(job: Job, old: Reading, new: Reading, found: Difference) -> Difference:
    """The selected part has gone. That is an alert if it took the awaited words with it, and otherwise a failure."""
    assert new.error
    phrases = job.settings.text_disappears
    was, now = (Reading(reading.page, reading.settings.but(selector=None)).text for reading in (old, new))
    if now and any_more_often(phrases, found.before.text, than="") and any_more_often(phrases, was, than=now):
        return found.noting("The selected part of the page has gone, and the watched words with it.")
    raise new.error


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
