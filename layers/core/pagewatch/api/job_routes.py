"""The jobs function's routes: /v1/watch, the feed, the dashboard's files and the API's description."""

from __future__ import annotations

from functools import partial

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent
from pydantic_core import from_json, to_json

from pagewatch.api.backup_routes import backup_routes
from pagewatch.api.dashboard_routes import browser_answer, dashboard_action_route, dashboard_routes
from pagewatch.api.openapi import openapi
from pagewatch.api.public_routes import public_routes
from pagewatch.api.routing import Route, json_answer, request_body
from pagewatch.domain.roles import Caller
from pagewatch.domain.watch_api import ACTIONS, parse_request
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest
from pagewatch.service.health import check_health
from pagewatch.service.jobs.actions import permit, watch
from pagewatch.service.jobs.atom_feed import feed
from pagewatch.service.team.keys import holder_of


def job_routes(engine: Engine, stalled_after_seconds: int) -> list[Route]:
    def act(event: BaseProxyEvent, caller: Caller) -> Response[str]:
        try:
            data = from_json(request_body(event), allow_inf_nan=False)
        except ValueError as error:
            raise BadRequest(f"The body is not valid JSON: {error}") from None
        if isinstance(data, dict) and isinstance(action := data.get("action"), str) and action in ACTIONS:
            permit(caller, action)  # A caller who may not do it is not first told to mend the request.
        answer = watch(engine, parse_request(data), caller)
        return json_answer(to_json(answer, exclude_none=True), "Use a lower limit, or a selector for less of the page.")

    def atom(event: BaseProxyEvent) -> Response[str]:
        query = event.query_string_parameters
        return browser_answer(
            "application/atom+xml", feed(engine, query.get("token", ""), query.get("job_id")), "no-store"
        )

    def health(_: BaseProxyEvent) -> Response[str]:
        check_health(engine, stalled_after_seconds)
        return Response(200, "application/json", '{"status":"ok"}', {"Cache-Control": "no-store"})

    return [
        Route("POST", "/v1/watch", act, partial(holder_of, engine)),
        *backup_routes(engine),
        dashboard_action_route(engine),
        Route("GET", "/feed.atom", atom),
        Route("GET", "/health", health),
        Route("GET", "/openapi.json", lambda _: Response(200, "application/json", openapi())),
        *public_routes(engine),
        *dashboard_routes(),
    ]
