"""/v1/backup and /v1/restore. Their code is imported at first use, so that other requests do not wait for it."""

from __future__ import annotations

from functools import partial

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent
from pydantic_core import to_json

from pagewatch.api.routing import Route, json_answer, request_body
from pagewatch.domain.backup_api import BackupRequest, RestoreRequest
from pagewatch.domain.base import Struct
from pagewatch.domain.roles import Caller
from pagewatch.engine import Engine
from pagewatch.service.team.keys import holder_of


def backup_routes(engine: Engine) -> list[Route]:
    def backup(event: BaseProxyEvent, caller: Caller) -> Response[str]:
        from pagewatch.service import backups

        return _answer(backups.backup(engine, BackupRequest.from_caller(request_body(event)), caller))

    def restore(event: BaseProxyEvent, caller: Caller) -> Response[str]:
        from pagewatch.service import backups

        return _answer(backups.restore(engine, RestoreRequest.from_caller(request_body(event)), caller))

    return [
        Route("POST", "/v1/backup", backup, partial(holder_of, engine)),
        Route("POST", "/v1/restore", restore, partial(holder_of, engine)),
    ]


def _answer(answer: Struct) -> Response[str]:
    return json_answer(to_json(answer, exclude_none=True), "Run `pagewatch backup` on the data folder itself.")
