"""What every route shares: the key, the size limits, and the one map from errors to answers."""

from __future__ import annotations

import base64
import logging
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.event_handler.api_gateway import ApiGatewayResolver
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent
from pydantic_core import to_json

from pagewatch.api.keys import NamedKeys, authenticate
from pagewatch.domain.roles import ROUTE_ROLES
from pagewatch.errors import NotFound, PagewatchError, TooLarge

MAX_REQUEST_BYTES = 5_000_000
MAX_ANSWER_BYTES = 6_280_000
"""Lambda's 6 MiB, less room for the headers. It counts the body after escaping it as a JSON string."""

log = logging.getLogger("pagewatch")


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handle: Callable[..., Response[str]]
    """Takes the event, and any parts of the path as keywords."""
    named_keys: NamedKeys | None = None
    """With this, the route admits named keys as well as configured ones, and `handle` also takes `caller`."""

    def answer(self, event: BaseProxyEvent, key_hashes: Sequence[str], parts: dict[str, str]) -> Response[str]:
        try:
            role = ROUTE_ROLES.get(f"{self.method} {self.path}", "admin")
            if role == "no key":
                return self.handle(event, **parts)
            caller = authenticate(event.headers.get("authorization", ""), key_hashes, self.named_keys)
            caller.require(role, f"{self.method} {self.path}")
            if not self.named_keys:
                return self.handle(event, **parts)
            response = self.handle(event, caller=caller, **parts)
            # From these the dashboard knows what to offer, with no request of its own.
            response.headers |= {"Pagewatch-Role": caller.role, "Pagewatch-Key-Name": quote(caller.name)}
            return response
        except PagewatchError as error:
            return _error_answer(error)
        except Exception:
            log.exception("%s %s went wrong", self.method, self.path)
            return _error_answer(PagewatchError("pagewatch failed on this request. Its log has the details."))


def lambda_api(routes: Sequence[Route], key_hashes: Sequence[str]) -> APIGatewayHttpResolver:
    resolver = APIGatewayHttpResolver()

    def bound(route: Route) -> Callable[..., Response[str]]:
        return lambda **parts: route.answer(resolver.current_event, key_hashes, parts)

    mount(resolver, routes, bound)
    return resolver


def mount(resolver: ApiGatewayResolver, routes: Sequence[Route], bound: Callable[[Route], Callable[..., Any]]) -> None:
    for route in routes:
        resolver.route(route.path, route.method)(bound(route))
    resolver.not_found(lambda _: _error_answer(NotFound("There is no such route. /openapi.json lists them.")))


def request_body(event: BaseProxyEvent) -> bytes:
    text = event.body or ""
    body = base64.b64decode(text) if event.is_base64_encoded else text.encode(errors="surrogatepass")
    if len(body) > MAX_REQUEST_BYTES:
        raise TooLarge(f"A request may hold {MAX_REQUEST_BYTES:,} bytes. Send a smaller batch, or a part of the page.")
    return body.removeprefix(BOM_UTF8)


def json_answer(body: bytes, remedy: str) -> Response[str]:
    if len(body) > MAX_ANSWER_BYTES // 2 and len(body) + body.count(b'"') + body.count(b"\\") > MAX_ANSWER_BYTES:
        raise TooLarge(f"The answer would be over the limit of 6 MB. {remedy}", code="answer_too_large")
    return Response(200, "application/json", body.decode(), {"Cache-Control": "no-store"})


def _error_answer(error: PagewatchError) -> Response[str]:
    message = error.message.encode(errors="replace").decode()
    reached = {"pageText": error.page_text} if error.page_text else {}
    body = to_json({"success": False, "error": message, "errorCode": error.code, **reached}).decode()
    return Response(
        error.status, "application/json", body, {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}
    )
