"""The action `create`. The same settings again give the same job."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from pagewatch.check.next_check import spread_anchor
from pagewatch.check.pipeline import commit, evaluate
from pagewatch.check.shared_fetch import asked_fetch
from pagewatch.domain import ids
from pagewatch.domain.base import Json
from pagewatch.domain.job import JobSettings
from pagewatch.domain.rows import Job, Row, Sweep, url_position
from pagewatch.domain.time import DAY, MINUTE, Deadline
from pagewatch.domain.truncate import ANSWER_BYTES, json_size
from pagewatch.domain.watch_api import Create, WatchAnswer
from pagewatch.engine import Engine, first_job
from pagewatch.errors import TooLarge
from pagewatch.notify.send import is_signed_json
from pagewatch.notify.signing import new_secret
from pagewatch.scheduler.sweep import QUIET_RETENTION
from pagewatch.service.jobs.destinations import register, with_known_targets
from pagewatch.service.jobs.masking import masked_settings
from pagewatch.service.jobs.validate import require_real_values, validate
from pagewatch.service.jobs.views import job_view
from pagewatch.store.queries import receiver_of

_JOBS_PER_COMMIT = 25
_THREADS = 16


def create(engine: Engine, request: Create, deadline: Deadline) -> WatchAnswer:
    urls = list(dict.fromkeys(request.urls or [str(request.url)]))
    common = JobSettings.from_caller(with_known_targets(engine, request.options()) | {"url": urls[0]})
    wanted = [common.but(url=url) for url in urls]
    if json_size(common) * len(urls) + sum(map(len, urls)) > ANSWER_BYTES:
        raise TooLarge("urls: with settings this long, the answer would be too large. Send smaller batches.")
    for settings in wanted:
        require_real_values(settings)
    validate(engine, common, urls)
    if request.dry_run:
        return WatchAnswer(jobs=[])
    shown = register(engine, common.notification, given=request.notification)
    receivers = [receiver_of(engine.state, target) for target in common.notification if is_signed_json(target)]
    # A job starts with the secret of its first webhook, so that one receiver needs one secret for all its jobs.
    secret = (receivers[0].secret if receivers else None) or new_secret()
    answer = _create_many(engine, wanted, secret) if request.urls else _create_one(engine, common, secret, deadline)
    is_retired = receivers and answer.webhook_secret in receivers[0].retired
    return answer.but(webhook_secret=secret if is_retired else answer.webhook_secret, destination_secrets=shown)


def _create_one(engine: Engine, settings: JobSettings, secret: str, deadline: Deadline) -> WatchAnswer:
    job, is_new = _existing(engine, settings), False
    if job is None:
        now = engine.clock()
        # If this request dies before its own first check, the schedule takes the baseline a minute later.
        due = now if settings.site else now + MINUTE
        job, is_new = _claim_settings(engine, draft(settings, secret, now, anchor=now, due=due))
    if settings.site:  # Its first round takes too long to wait for.
        engine.dispatch_due([job] if is_new else [])
    elif job.baseline is None and not job.paused:
        pending = evaluate(engine, job, deadline, asked_fetch(engine))
        if not (pending.error and job.failures):  # A repeated request that fails again is not a further failure.
            checked = commit(engine, pending)
            job = checked.job if checked else engine.job(job.job_id)
            engine.dispatch_due([job] if job.progress.round else [])
    view = job_view(job, engine.clock())
    return WatchAnswer(job=view, jobs=[view], created=[job.job_id] if is_new else [], webhook_secret=job.secret)


def _create_many(engine: Engine, wanted: list[JobSettings], secret: str) -> WatchAnswer:
    now = engine.clock()

    def drafts(batch: Sequence[JobSettings], secret: str) -> list[Job]:
        return [draft(settings, secret, now, anchor=spread_anchor(settings), due=now) for settings in batch]

    with ThreadPoolExecutor(_THREADS) as pool:
        found = list(pool.map(lambda settings: _existing(engine, settings), wanted))
        results = [(job, False) for job in found if job]
        missing = [settings for settings, job in zip(wanted, found, strict=True) if job is None]
        if not results:  # One job goes first and settles the secret, in case a retry races this request.
            results.append(_claim_settings(engine, drafts([missing.pop(0)], secret)[0]))
        secret = results[0][0].secret
        chunks = [
            drafts(missing[at : at + _JOBS_PER_COMMIT], secret) for at in range(0, len(missing), _JOBS_PER_COMMIT)
        ]
        results += itertools.chain.from_iterable(pool.map(lambda chunk: _claim_all(engine, chunk), chunks))

    new = [job for job, is_new in results if is_new]
    engine.dispatch_due(new)
    by_url = {job.settings.url: job for job, _ in results}
    return WatchAnswer(
        jobs=[job_view(by_url[settings.url], now) for settings in wanted],
        created=[job.job_id for job in new],
        webhook_secret=secret,
        webhook_secrets={job.job_id: job.secret for job in by_url.values() if job.secret != secret} or None,
    )


def claim(engine: Engine, new: Job, identity: Json, is_same: Callable[[Job], bool]) -> tuple[Job, bool]:
    """The job at the first id for `identity` that is free or already holds the same job, and whether it is new.

    An id can be held by a job that was edited since, or by a deleted job's sweep.
    """
    attempt = 0
    while True:
        job_id = ids.job_id(identity, attempt)
        if written := engine.state.commit(_new_rows(new, job_id)):
            return first_job(written), True
        if (job := engine.state.get(Job, job_id)) and is_same(job):
            return job, False
        attempt += 1


def _claim_settings(engine: Engine, new: Job) -> tuple[Job, bool]:
    """Ids come from the masked settings, as a job's id is public and must not help to guess a password."""
    return claim(engine, new, masked_settings(new.settings), lambda job: _is_made_by(job, new.settings))


def _claim_all(engine: Engine, drafts: list[Job]) -> list[tuple[Job, bool]]:
    rows = [row for new in drafts for row in _new_rows(new, ids.job_id(masked_settings(new.settings), 0))]
    # URLs that differ only in their credentials aim at one id, and a commit may name a row only once.
    if len({row.job_id for row in rows}) == len(drafts) and (written := engine.state.commit(rows)):
        return [(row, True) for row in written if isinstance(row, Job)]
    return [_claim_settings(engine, new) for new in drafts]


def _existing(engine: Engine, settings: JobSettings) -> Job | None:
    """Also finds a job that came by these settings through an edit."""
    after = None
    while True:
        jobs, after = engine.state.listing(Job, limit=100, prefix=url_position(settings.url), after=after)
        same = next((job for job in jobs if _is_made_by(job, settings)), None)
        if same or after is None:
            return same


def _is_made_by(job: Job, settings: JobSettings) -> bool:
    """What its owner has dismissed since does not make it another job."""
    return job.settings == settings.but(dismissed=settings.dismissed or job.settings.dismissed) and not job.watcher


def draft(settings: JobSettings, secret: str, now: int, *, anchor: int, due: int) -> Job:
    return Job(job_id="", settings=settings, secret=secret, created_at=now, anchor=anchor, due=due)


def _new_rows(new: Job, job_id: str) -> list[Row]:
    return [
        new.but(job_id=job_id),
        Sweep(job_id=job_id, due=new.created_at + min(new.settings.retention_days * DAY, QUIET_RETENTION)),
    ]
