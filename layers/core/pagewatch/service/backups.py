"""The operations behind /v1/backup and /v1/restore: who may use them, and what the audit log says of them."""

from __future__ import annotations

from functools import partial

from pagewatch.backup import reading, restoring
from pagewatch.domain.backup_api import BackupAnswer, BackupRequest, RestoreAnswer, RestoreRequest
from pagewatch.domain.job import JobSettings
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.roles import Caller
from pagewatch.domain.team_rows import AUDIT_JOB_ID, AuditRecord
from pagewatch.domain.time import HOUR
from pagewatch.engine import Engine
from pagewatch.errors import PagewatchError
from pagewatch.service.jobs.validate import validate
from pagewatch.service.team.audit import record


def backup(engine: Engine, request: BackupRequest, caller: Caller) -> BackupAnswer:
    """One audit record covers the parts that one key reads within an hour. No cursor gets a part without one."""
    caller.require("admin", "A backup")
    cursor = reading.parse_cursor(request.cursor) if request.cursor else reading.first_cursor(engine)
    logged = engine.state.get(AuditRecord, AUDIT_JOB_ID, cursor.audit_id) if cursor.audit_id else None
    is_recent = logged is not None and engine.clock() < logged.at + HOUR
    if not (logged and is_recent and (logged.key, logged.action) == (caller.name, "backup")):
        cursor.audit_id = record(engine, caller, "backup", subject=cursor.backup_id).id
    return reading.read_part(engine, cursor)


def restore(engine: Engine, request: RestoreRequest, caller: Caller) -> RestoreAnswer:
    caller.require("admin", "A restore")
    if request.part_base64 is not None:
        return restoring.restore_part(engine, request, partial(_obstacle, engine))
    restoring.require_restorable(request.last_header)
    record(
        engine,
        caller,
        "restore",
        subject=request.last_header.backup_id,
        jobs=dict.fromkeys(request.job_ids or [], ""),
        fields=["replace"] if request.replace else [],
    )
    return restoring.begin(engine, request)


def _obstacle(engine: Engine, settings: JobSettings) -> str | None:
    """Channels, proxies, models and allowed networks belong to a deployment, and are not in a backup."""
    try:
        validate(engine, settings, [settings.url])
    except PagewatchError as error:
        return f"{(settings.name or mask_secrets(settings.url))[:200]} needs attention. {error.message}"
    return None
