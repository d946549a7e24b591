"""The action `check`: fetch now, and hand over the changes that were waiting."""

from __future__ import annotations

from collections.abc import Iterator

from pagewatch.check.pipeline import commit, evaluate, with_quiet_diff
from pagewatch.check.shared_fetch import asked_fetch
from pagewatch.domain.event import Event
from pagewatch.domain.ids import event_sequence
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.time import Deadline
from pagewatch.domain.truncate import ANSWER_BYTES, json_size, truncate
from pagewatch.domain.watch_api import Check, WatchAnswer
from pagewatch.engine import Engine, busy
from pagewatch.errors import BadRequest
from pagewatch.notify.outcome import Outcome
from pagewatch.service.jobs.views import job_view
from pagewatch.store.queries import entries_after

MAX_WAITING = 100


def check_now(engine: Engine, request: Check, deadline: Deadline) -> WatchAnswer:
    job = refuse_watcher(engine.job(request.job_id))
    if job.settings.site:
        return _start_round(engine, request)
    fetch = asked_fetch(engine)
    consuming = request.since is None
    while True:
        time_before = deadline.left
        waiting, cursor = _waiting(engine, job, request.since)
        read = job.but(read_through=event_sequence(cursor)) if consuming and cursor else job
        read = read.but(polled_at=engine.clock()) if consuming else read
        pending = with_quiet_diff(engine, evaluate(engine, read, deadline, fetch))
        if consuming and not cursor:
            pending.outcome.mark_all_read()
        if checked := commit(engine, pending):
            engine.dispatch_due([checked.job] if checked.job.progress.round else [])
            events = [*waiting, truncate(checked.report, ANSWER_BYTES // 2)]
            view = job_view(checked.job, engine.clock())
            return WatchAnswer(jobs=[view], changes_since_last=events, next_cursor=cursor)
        lost, job = job, engine.job(request.job_id)
        if _version(job) != _version(lost):  # Our response may be older than the winner's, so ask again.
            fetch = asked_fetch(engine)
            took = time_before - deadline.left
            if deadline.left < 2 * took:
                raise busy(job.job_id)
        if not deadline.left:
            raise busy(job.job_id)


def _start_round(engine: Engine, request: Check) -> WatchAnswer:
    """A round takes too long to wait for. Its event is among the changes that a later `check` returns."""
    waiting, cursor = _waiting(engine, engine.job(request.job_id), request.since)

    def started(job: Job) -> list[Job]:
        if request.since is None:
            read_through = event_sequence(waiting[-1].id) if waiting else 0
            job = job.but(read_through=max(job.read_through, read_through), polled_at=engine.clock())
        if (round := job.progress.round) is None or job.due is None:
            job = job.but(due=engine.clock())
        return [job.but(repeats_round=True) if round and round.visited else job]  # It may have passed what changed.

    job = engine.change(request.job_id, started)
    engine.dispatch_due([] if job.progress.round and not job.paused else [job])
    report = Outcome(job, engine.clock()).report("watch.started", note="A round of the site's pages has started.")
    return WatchAnswer(jobs=[job_view(job, engine.clock())], changes_since_last=[*waiting, report], next_cursor=cursor)


def unread(engine: Engine, job: Job) -> Iterator[HistoryEntry]:
    """The inline changes that nobody has been given yet, oldest first."""
    return (entry for entry in _changes_after(engine, job, job.read_through) if entry.inline)


def refuse_watcher(job: Job) -> Job:
    if job.watcher:
        raise BadRequest(f"Job {job.job_id} belongs to a Watcher. Only the program that added it checks or edits it.")
    return job


def _waiting(engine: Engine, job: Job, since: str | None) -> tuple[list[Event], str | None]:
    """The changes that one answer holds and, where there are more, the id of the last of them."""
    if since is None:
        entries = unread(engine, job)
    elif since == "now":
        return [], None
    else:
        entries = _changes_after(engine, job, 0 if since == "start" else event_sequence(since))
    events: list[Event] = []
    bytes_left = ANSWER_BYTES // 2
    for entry in entries:
        bytes_left -= json_size(entry.event)
        if len(events) == MAX_WAITING or bytes_left < 0:
            return events, events[-1].id
        events.append(entry.event)
    return events, None


def _changes_after(engine: Engine, job: Job, sequence: int) -> Iterator[HistoryEntry]:
    entries = entries_after(engine.state, job.job_id, sequence) if sequence < job.sequence else ()
    return (entry for entry in entries if entry.event.changed)


def _version(job: Job) -> str | None:
    return job.baseline.version if job.baseline else None
