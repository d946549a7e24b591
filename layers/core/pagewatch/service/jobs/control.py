"""The small actions: list, pause, resume, delete and rotate_secret."""

from __future__ import annotations

import base64
import binascii
from collections.abc import Sequence

from pagewatch.check.next_check import next_slot
from pagewatch.domain.rows import TROUBLE_LABEL, Job, Sweep, status_label, tag_label
from pagewatch.domain.time import SECOND
from pagewatch.domain.watch_api import ListJobs, RotateSecret, WatchAnswer
from pagewatch.engine import MAX_COMMIT_TRIES, Engine, busy
from pagewatch.errors import BadRequest
from pagewatch.notify.signing import new_secret
from pagewatch.service.jobs.rotation import Rotation, retire_secret, rotated_with_receivers
from pagewatch.service.jobs.views import job_view

BAD_CURSOR = "cursor: pass the next_cursor of the previous answer, unchanged."


def list_jobs(engine: Engine, request: ListJobs, without: Sequence[str] = ()) -> WatchAnswer:
    terms, after = search_terms(request), _position(request.cursor)
    jobs, position = engine.state.listing(Job, limit=request.limit, after=after, containing=terms, without=without)
    now = engine.clock()
    cursor = base64.urlsafe_b64encode(position.encode()).decode() if position else None
    return WatchAnswer(jobs=[job_view(job, now) for job in jobs], next_cursor=cursor)


def search_terms(request: ListJobs) -> list[str]:
    terms = list(dict.fromkeys((request.search or "").casefold().split()))[:10]
    terms += [tag_label(request.tag)] if request.tag else []
    terms += [status_label(request.status)] if request.status else []
    terms += [TROUBLE_LABEL] if request.trouble else []
    return terms


def _position(cursor: str | None) -> str | None:
    try:
        return base64.b64decode(cursor, b"-_", validate=True).decode() if cursor else None
    except (binascii.Error, ValueError):
        raise BadRequest(BAD_CURSOR) from None


def pause(engine: Engine, job_id: str) -> Job:
    """Checks stop. Alerts that are already owed still go out."""
    return engine.change(job_id, lambda job: [job.but(paused=True, due=None)])


def resume(engine: Engine, job_id: str) -> Job:
    """A check that was missed during the pause is due at once."""

    def resumed(job: Job) -> list[Job]:
        now = engine.clock()
        has_been_read = (job.baseline or job.progress.rounds) and not job.progress.round
        due = max(now, next_slot(job, job.last_check_at)) if has_been_read and job.last_check_at else now
        return [job.but(paused=False, due=due) if job.paused else job]

    return engine.change(job_id, resumed)


def delete(engine: Engine, job_id: str) -> Job:
    """The job goes now, so no check or delivery can commit again. Its sweep removes the rest."""
    for _ in range(MAX_COMMIT_TRIES):
        job = engine.job(job_id)
        sweep = engine.state.get(Sweep, job_id) or Sweep(job_id=job_id)
        if engine.commit([sweep.but(due=engine.clock())], remove=[job]):
            return job
    raise busy(job_id)


def rotate_secret(engine: Engine, request: RotateSecret) -> WatchAnswer:
    now = engine.clock()
    rotation = Rotation(new_secret(), now + request.overlap_seconds * SECOND)
    if request.destination_id:
        retire_secret(engine, request.destination_id, rotation)
        return WatchAnswer(webhook_secret=rotation.secret)
    job = engine.change(str(request.job_id), lambda job: rotated_with_receivers(engine, job, rotation))
    return WatchAnswer(jobs=[job_view(job, now)], webhook_secret=job.secret)
