"""/openapi.json, generated from the models that validate the requests."""

from __future__ import annotations

import json
from functools import cache
from typing import Any

from pydantic import Field
from pydantic.json_schema import models_json_schema

from pagewatch import __version__
from pagewatch.domain.backup_api import BackupAnswer, BackupRequest, RestoreAnswer, RestoreRequest
from pagewatch.domain.base import Struct
from pagewatch.domain.diff_api import DiffRequest, DiffResponse
from pagewatch.domain.event import Event
from pagewatch.domain.scrape_api import ScrapeRequest, ScrapeResponse
from pagewatch.domain.watch_api import ACTIONS, WatchAnswer


class Error(Struct):
    success: bool
    error: str = Field(description="Names the field or cause, and the remedy.")
    code: str = Field(alias="errorCode")
    page_text: str | None = Field(None, alias="pageText", description="What the browser showed where steps failed.")


_ERRORS = {
    400: "A bad request, or a refused address.",
    401: "No valid key.",
    403: "The key's role does not allow this.",
    404: "No such job, event or version.",
    409: "Other requests kept changing the job.",
    413: "Past a size limit.",
    422: "The page cannot be read.",
    502: "The site or the model failed.",
    503: "The data store failed.",
    504: "The site took too long.",
}


@cache
def openapi() -> str:
    actions = list(dict.fromkeys(ACTIONS.values()))
    models: list[type[Struct]] = [
        DiffRequest,
        DiffResponse,
        ScrapeRequest,
        ScrapeResponse,
        *actions,
        WatchAnswer,
        Event,
        Error,
    ]
    models += [BackupRequest, BackupAnswer, RestoreRequest, RestoreAnswer]
    refs, schemas = models_json_schema([(m, "validation") for m in models], ref_template="#/components/schemas/{model}")

    def content(*choices: type[Struct]) -> dict[str, Any]:
        options = [refs[model, "validation"] for model in choices]
        return {"content": {"application/json": {"schema": options[0] if len(options) == 1 else {"anyOf": options}}}}

    def post(summary: str, answer: type[Struct], *requests: type[Struct]) -> dict[str, Any]:
        errors = {str(status): {"description": text, **content(Error)} for status, text in _ERRORS.items()}
        responses = {"200": {"description": "Done.", **content(answer)}, **errors}
        operation = {"summary": summary, "security": [{"key": []}], "responses": responses}
        return {"post": operation | {"requestBody": {"required": True, **content(*requests)}}}

    # Python callers may leave `action` to its default; over HTTP it chooses the model.
    for model in actions:
        schema = schemas["$defs"][refs[model, "validation"]["$ref"].rpartition("/")[2]]
        schema["required"] = sorted({"action", *schema.get("required", ())})

    feed_query = [
        {"name": name, "in": "query", "required": name == "token", "schema": {"type": "string"}}
        for name in ("token", "job_id")
    ]
    feed = {"200": {"description": "Atom."}, "4XX": {"description": "A wrong token or job.", **content(Error)}}
    document = {
        "openapi": "3.1.0",
        "info": {"title": "pagewatch", "version": __version__},
        "paths": {
            "/v1/change-tracking/diff": post("Compare two snapshots", DiffResponse, DiffRequest),
            "/v1/scrape": post("Fetch and read a page", ScrapeResponse, ScrapeRequest),
            "/v1/watch": post("Act on watch jobs", WatchAnswer, *actions),
            "/v1/backup": post("Read a part of a backup", BackupAnswer, BackupRequest),
            "/v1/restore": post("Restore a part of a backup", RestoreAnswer, RestoreRequest),
            "/feed.atom": {"get": {"summary": "The latest alerts", "parameters": feed_query, "responses": feed}},
            "/health": {"get": {"summary": "Whether the API is up", "responses": {"200": {"description": "It is."}}}},
        },
        "webhooks": {"event": {"post": {"summary": "Signed as Standard Webhooks", "requestBody": content(Event)}}},
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }
    return json.dumps(document)
