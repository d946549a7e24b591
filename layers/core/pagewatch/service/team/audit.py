"""The audit log: record what a key changes, and the action `audit`, which reads it."""

from __future__ import annotations

import itertools
import secrets
from collections.abc import Callable, Iterator
from typing import Any

from pagewatch.domain.request import mask_secrets
from pagewatch.domain.roles import Caller
from pagewatch.domain.rows import Job, time_position
from pagewatch.domain.team_api import Audit, AuditEntry, CreateKey, RevokeKey
from pagewatch.domain.team_rows import AUDIT_JOB_ID, AuditRecord
from pagewatch.domain.time import Deadline, iso
from pagewatch.domain.watch_api import Review, WatchAnswer, WatchRequest
from pagewatch.engine import Engine, log
from pagewatch.errors import BadRequest, Conflict, Forbidden, NotFound, PagewatchError, StoreFailed, TooLarge
from pagewatch.store.protocols import LAST_ID

_URL_LENGTH = 200
_SEARCH_SECONDS = 10
_ROWS_AT_ONCE = 500
_NOT_FIELDS = {"action", "job_id", "event_id", "destination_id", "revision", "dry_run", "clear"}
_REFUSING_CONFLICTS = ("key_exists", "stale_revision")
_in_this_process = itertools.count()
"""Keeps the order of the records of one millisecond."""


def record(engine: Engine, caller: Caller, action: str, **about: Any) -> AuditRecord:
    """Write one record. `about` has further fields of AuditRecord, and must hold no secret."""
    at = engine.clock()
    id = f"{time_position(at)}-{next(_in_this_process) % 16**8:08x}{secrets.token_hex(4)}"
    row = AuditRecord(job_id=AUDIT_JOB_ID, id=id, at=at, key=caller.name, action=action, **about)
    written = engine.state.commit([row])
    if not written:
        raise Conflict("The audit log could not be written, so nothing was done. Try again.")
    return row.but(revision=written[0].revision)


def audited(engine: Engine, caller: Caller, request: WatchRequest, work: Callable[[], WatchAnswer]) -> WatchAnswer:
    """The record is written first, so that nothing changes without one, however the work ends."""
    if getattr(request, "dry_run", False):
        return work()
    started = record(engine, caller, request.action, unfinished=True, **_about(engine, request))
    try:
        answer = work()
    except PagewatchError as error:
        if isinstance(error, BadRequest | Forbidden | NotFound | TooLarge) or error.code in _REFUSING_CONFLICTS:
            _settle(engine, started, None)  # It was refused, and so nothing has changed.
        raise
    jobs = {job.id: job.url[:_URL_LENGTH] for job in answer.jobs or []}
    _settle(engine, started, started.but(jobs=started.jobs | jobs, unfinished=False))
    return answer


def _about(engine: Engine, request: WatchRequest) -> dict[str, Any]:
    jobs = {}
    if job_id := getattr(request, "job_id", None):
        job = engine.state.get(Job, job_id)
        jobs[job_id] = mask_secrets(job.settings.url)[:_URL_LENGTH] if job else ""
    if isinstance(request, CreateKey):
        return {"subject": f"{request.name} ({request.role})"}
    if isinstance(request, RevokeKey):
        return {"subject": request.name}
    if isinstance(request, Review):
        said = {"handled": request.handled, "not handled": request.handled is False}
        said |= {"note": bool(request.note), "remove_note": bool(request.remove_note)}
        return {"jobs": jobs, "event_id": request.event_id, "fields": [name for name in said if said[name]]}
    known = type(request).model_fields
    # An option that is switched off says nothing, unlike a setting. Listed, `undo: false` would read as an undoing.
    is_edit = hasattr(request, "clear")
    names = (name for name in request.model_fields_set - _NOT_FIELDS if is_edit or getattr(request, name))
    given = [known[name].alias or name for name in names]
    return {
        "jobs": jobs,
        "event_id": getattr(request, "event_id", None),
        "subject": getattr(request, "destination_id", None),
        "fields": sorted({*given, *getattr(request, "clear", [])}),
    }


def _settle(engine: Engine, started: AuditRecord, finished: AuditRecord | None) -> None:
    """The caller gets its answer even if this fails, since that may hold a secret that is given only once."""
    try:
        engine.state.commit([finished] if finished else [], remove=[] if finished else [started])
    except StoreFailed as error:
        log.warning("An audit record stays marked as unfinished: %s", error)


def audit(engine: Engine, request: Audit) -> WatchAnswer:
    entries: list[AuditEntry] = []
    deadline = Deadline(_SEARCH_SECONDS)
    first_id, _, skipped = (request.cursor or LAST_ID).partition(".")
    for row in _records(engine, first_id, min(request.limit + 1, _ROWS_AT_ONCE)):
        start = int(skipped) if row.id == first_id else 0
        if not deadline.left:
            return WatchAnswer(entries=entries, next_cursor=f"{row.id}.{start}")
        if request.key and row.key.casefold() != request.key.casefold():
            continue
        for number, job_id in enumerate(list(row.jobs)[start:] if row.jobs else [None], start):
            if request.job_id and job_id != request.job_id:
                continue
            if len(entries) == request.limit:
                return WatchAnswer(entries=entries, next_cursor=f"{row.id}.{number}")
            entries.append(_entry(row, job_id))
    return WatchAnswer(entries=entries)


def _records(engine: Engine, high: str, limit: int) -> Iterator[AuditRecord]:
    """Newest first, from the record with the id `high` on. After the first page, a filter is at work."""
    last = None
    while True:
        page = engine.state.rows(AuditRecord, AUDIT_JOB_ID, high=high, limit=limit, descending=True)
        yield from (row for row in page if row.id != last)
        if len(page) < limit:
            return
        high = last = page[-1].id
        limit = _ROWS_AT_ONCE


def _entry(row: AuditRecord, job_id: str | None) -> AuditEntry:
    return AuditEntry(
        at=iso(row.at),
        key=row.key,
        action=row.action,
        job_id=job_id,
        url=row.jobs.get(job_id or "") or None,
        event_id=row.event_id,
        subject=row.subject,
        fields=row.fields or None,
        unfinished=row.unfinished or None,
    )
