"""Restore a backup, one part in each request. The deployment keeps the progress, so any client can resume."""

from __future__ import annotations

import binascii
import secrets
from base64 import b64decode
from collections.abc import Callable
from itertools import groupby

from pagewatch.backup.job_restore import HOLD, JobRestore, Outcome, StillClearing
from pagewatch.backup.kinds import CARRIED, is_job_id
from pagewatch.backup.parts import Damaged, unpack
from pagewatch.backup.records import Record, read_records
from pagewatch.backup.shared_rows import restore_shared
from pagewatch.domain.backup_api import PartHeader, RestoreAnswer, RestoreReport, RestoreRequest
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.job import JobSettings
from pagewatch.domain.rows import Row
from pagewatch.domain.time import DAY, Deadline
from pagewatch.domain.watch_api import MAX_BATCH
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, Conflict, StoreFailed
from pagewatch.store.format import require_known

RESUMABLE_FOR = HOLD - DAY
_SPARE_SECONDS = 10
"""After this long, a request starts nothing that can be left out or left to the next."""
_MOST_NOTES = 20
_KEY = "restore"

Obstacle = Callable[[JobSettings], str | None]
"""Says why a job with these settings would not work in this deployment."""


class RestoreProgress(Row):
    """There is one, under a job id that no job has, so one restore runs at a time."""

    kind = "restore"

    run: str
    request_hash: str
    started_at: int
    next_part: int | None = 0
    report: RestoreReport = RestoreReport()

    @property
    def answer(self) -> RestoreAnswer:
        return RestoreAnswer(next_part=self.next_part, report=self.report)


def require_restorable(last: PartHeader) -> None:
    require_known(last.format)
    if last.next_cursor:
        raise BadRequest("last_header: this is not the last part of a backup.")
    if unknown := sorted(set(last.kinds) - CARRIED.keys()):
        raise StoreFailed(
            f"The backup holds data that this release does not know ({unknown[0][:50]}). Upgrade pagewatch.",
            code="newer_format",
        )


def begin(engine: Engine, request: RestoreRequest) -> RestoreAnswer:
    """The same request goes on where it stopped. Any other takes its place."""
    stored, now = engine.state.get(RestoreProgress, _KEY), engine.clock()
    is_open = stored and stored.next_part is not None and now < stored.started_at + RESUMABLE_FOR
    if stored and is_open and stored.request_hash == _hash(request):
        return stored.answer
    new = RestoreProgress(job_id=_KEY, run=secrets.token_hex(8), request_hash=_hash(request), started_at=now)
    return _noted(engine, new.but(revision=stored.revision if stored else ""))


def restore_part(engine: Engine, request: RestoreRequest, obstacle: Obstacle) -> RestoreAnswer:
    """Sending a part again does no harm. The answer may ask for the same part, if there was no time to finish it."""
    progress = engine.state.get(RestoreProgress, _KEY)
    if progress is None or progress.request_hash != _hash(request):
        raise Conflict("This restore has not been begun, or another has begun since.", code="other_restore")
    number, records = _read(request)
    if number != progress.next_part:
        return progress.answer
    by_owner = [(owner, list(some)) for owner, some in groupby(records, lambda record: record.job_id)]
    shared = [record for owner, some in by_owner if not is_job_id(owner) for record in some]
    deadline = Deadline(_SPARE_SECONDS)
    notes = restore_shared(engine, shared, for_some_jobs=request.job_ids is not None)

    def restore_job(job: tuple[str, list[Record]]) -> Outcome:
        return JobRestore(engine, job[0], progress.run, replace=request.replace).apply(job[1], deadline)

    wanted = [job for job in by_owner if is_job_id(job[0]) and (not request.job_ids or job[0] in request.job_ids)]
    try:
        outcomes = engine.in_parallel(restore_job, wanted)
    except StillClearing:
        return progress.answer
    notes += [note for outcome in outcomes for note in outcome.notes]
    restored = [outcome.settings for outcome in outcomes if outcome.settings]
    notes += filter(None, engine.in_parallel(lambda each: obstacle(each) if deadline.left else None, restored))
    next_part = number + 1 if number < request.last_header.number else None
    return _noted(engine, progress.but(next_part=next_part, report=_with(progress.report, outcomes, notes)))


def _read(request: RestoreRequest) -> tuple[int, list[Record]]:
    try:
        part = unpack(b64decode(request.part_base64 or "", validate=True))
        records = read_records(part.records)
    except (binascii.Error, ValueError):
        raise BadRequest("part_base64: this is not base64.") from None
    except Damaged as error:
        raise Damaged(f"A part of the backup was refused, because {error.message}.") from None
    if part.header.backup_id != request.last_header.backup_id:
        raise BadRequest("part_base64: this is a part of another backup.")
    return part.header.number, records


def _with(report: RestoreReport, outcomes: list[Outcome], notes: list[str]) -> RestoreReport:
    differing = [outcome.differing for outcome in outcomes if outcome.differing]
    named = [*report.differing_jobs.items(), *((job.job_id, job.title) for job in differing)]
    notes = list(dict.fromkeys([*report.notes, *notes]))
    return RestoreReport(
        restored=report.restored + sum(outcome.result == "restored" for outcome in outcomes),
        kept=report.kept + sum(outcome.result == "kept" for outcome in outcomes),
        differing=report.differing + len(differing),
        differing_jobs=dict(named[:MAX_BATCH]),
        notes=notes[:_MOST_NOTES],
        further_notes=report.further_notes + len(notes[_MOST_NOTES:]),
    )


def _noted(engine: Engine, progress: RestoreProgress) -> RestoreAnswer:
    if engine.state.commit([progress]) is None:
        raise Conflict("Another request is restoring at the same time. Nothing was lost; try again.")
    return progress.answer


def _hash(request: RestoreRequest) -> str:
    return fingerprint([request.last_header.backup_id, request.replace, sorted(request.job_ids or [])])
