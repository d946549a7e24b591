"""One check: fetch, read, compare, then commit the baseline, its history entry and its deliveries together."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from pagewatch.check import decide
from pagewatch.check.comparison import Compared, as_failure, compare_with_baseline, unstored_quiet_difference
from pagewatch.check.difference import Difference
from pagewatch.check.observe import Observation
from pagewatch.check.retrieve import Retrieval
from pagewatch.check.shared_fetch import FetchPage
from pagewatch.check.shortcuts import comparable_baseline
from pagewatch.check.snapshot import load_snapshot
from pagewatch.domain.event import Event
from pagewatch.domain.rows import Job
from pagewatch.domain.time import Deadline
from pagewatch.engine import Engine, first_job
from pagewatch.errors import PagewatchError, Postponed, StoreFailed
from pagewatch.notify.outcome import Outcome

SCHEDULED_SECONDS = 45
CONFIRM_PAUSE_SECONDS = 1


@dataclass(frozen=True)
class CheckResult:
    job: Job
    report: Event
    error: PagewatchError | None = None


@dataclass(frozen=True)
class PendingCheck:
    """A check that has been made and not yet stored. Dropping it leaves no trace."""

    outcome: Outcome
    report: Event
    seen: Observation | None = None
    error: PagewatchError | None = None
    found: Difference | None = None


def check(engine: Engine, job: Job, deadline: Deadline, fetch: FetchPage) -> CheckResult | None:
    """Make a check and store it. Returns None, having changed nothing, if another writer came first."""
    return commit(engine, evaluate(engine, job, deadline, fetch))


def evaluate(engine: Engine, job: Job, deadline: Deadline, fetch: FetchPage) -> PendingCheck:
    """Fetch the page and compare it with the baseline.

    `job` must have been read before `fetch` asked the site. Its revision then proves that the response is newer
    than the baseline.
    """
    retrieval = Retrieval(engine, job, deadline, fetch)

    def compare() -> Compared:
        seen = retrieval.observe()
        if job.settings.confirm and job.baseline and not seen.baseline.has_same_content(job.baseline):
            engine.sleep(CONFIRM_PAUSE_SECONDS)
            seen = retrieval.observe(again=True)
        return compare_with_baseline(engine, job, retrieval, seen, deadline)

    return _decided(engine, job, retrieval, compare)


def evaluate_as_baseline(engine: Engine, job: Job, deadline: Deadline, fetch: FetchPage) -> PendingCheck:
    """Fetch the page and take it as the new baseline without comparing, as an edit to the job's settings does."""
    retrieval = Retrieval(engine, job.but(baseline=None), deadline, fetch)

    def take() -> Compared:
        seen = retrieval.observe()
        # While the same fields are read, conditions go on counting from the last alert.
        known = comparable_baseline(job) if job.settings.conditions else None
        if known and seen.snapshot and (stored := load_snapshot(engine.blobs, job.job_id, known.version)):
            seen = replace(seen, snapshot=replace(seen.snapshot, alerted_data=stored.alerted_data))
        return seen, None

    return _decided(engine, job, retrieval, take)


def with_quiet_diff(engine: Engine, pending: PendingCheck) -> PendingCheck:
    """For a report that someone will read. Otherwise a quiet change that is not stored is not worth a diff."""
    report, seen = pending.report, pending.seen
    if report.type != "watch.suppressed" or report.diff or seen is None:
        return pending
    found = pending.found or unstored_quiet_difference(engine, pending.outcome.job, seen)
    return replace(
        pending, report=report.but(**decide.describe(found)) if found else report.but(type="watch.unchanged")
    )


def commit(engine: Engine, pending: PendingCheck) -> CheckResult | None:
    """Returns None, having changed nothing, if another writer came first."""
    outcome = pending.outcome
    # Blobs go first. A crash can then leave a blob that the sweep will remove, but never a row without its blob.
    for name, data in outcome.blobs.items():
        engine.blobs.put(outcome.job.job_id, name, data)
    written = engine.commit([outcome.job, *outcome.rows])
    return CheckResult(first_job(written), pending.report, pending.error) if written else None


def _decided(engine: Engine, job: Job, retrieval: Retrieval, compare: Callable[[], Compared]) -> PendingCheck:
    started = engine.clock()
    try:
        seen, found = compare()
        learnt = retrieval.job.but(baseline=job.baseline)
        pending = PendingCheck(*decide.succeeded(learnt, seen, found, started, engine.clock()), seen, found=found)
        return _with_documents(engine, pending)
    except (StoreFailed, Postponed):
        raise
    except Exception as cause:  # noqa: BLE001 - Even our own fault must count, or the watch goes blind in silence.
        error = as_failure(cause, job).without_frames()
        cookies = retrieval.job.site_cookies if error.site_cookies is None else error.site_cookies
        learnt = retrieval.job.but(baseline=job.baseline, plan=job.plan, site_cookies=cookies)
        return _with_documents(
            engine, PendingCheck(*decide.failed(learnt, error, started, engine.clock()), error=error)
        )


def _with_documents(engine: Engine, pending: PendingCheck) -> PendingCheck:
    outcome = pending.outcome
    if outcome.job.settings.has_document_rounds:
        from pagewatch.check.linked_documents import changed_links, owing_a_round

        if pending.seen and pending.seen.reading:
            outcome.rows += changed_links(engine.state, outcome.job, pending.seen.reading)
        outcome.job = owing_a_round(outcome.job, outcome.now, has_failed=pending.error is not None)
    return pending
