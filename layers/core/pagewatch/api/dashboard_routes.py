"""The dashboard's routes: its files, and the actions that only it uses."""

from __future__ import annotations

from dataclasses import asdict
from functools import cache, partial
from importlib import resources
from importlib.resources.abc import Traversable

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent
from pydantic_core import to_json

from pagewatch.api.routing import Route, json_answer, request_body
from pagewatch.domain.event_types import EVENT_TYPES
from pagewatch.domain.job import JobOptions
from pagewatch.domain.roles import Caller
from pagewatch.domain.setting import settings_of
from pagewatch.engine import Engine
from pagewatch.errors import NotFound
from pagewatch.service.team.keys import holder_of

_FILE_TYPES = {
    "html": "text/html",
    "js": "text/javascript",
    "css": "text/css",
    "svg": "image/svg+xml",
    "webmanifest": "application/manifest+json",
}
_PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
        "manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Otherwise a browser may look up the host of each link that a watched page has.
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "no-referrer",
}


def dashboard_routes() -> list[Route]:
    return [
        Route("GET", "/", lambda _: _dashboard_file("index.html")),
        Route("GET", "/static/<name>", lambda _, name: _dashboard_file(name)),
    ]


def dashboard_action_route(engine: Engine) -> Route:
    def act(event: BaseProxyEvent, action: str, caller: Caller) -> Response[str]:
        # It is imported here so that other requests do not wait for the selector maker to load.
        from pagewatch.service.dashboard.dashboard_actions import dashboard_action

        answer = dashboard_action(engine, action, request_body(event), caller)
        return json_answer(to_json(answer, exclude_none=True), "Watch a smaller page, or type a selector.")

    return Route("POST", "/v1/dashboard/<action>", act, partial(holder_of, engine))


def _dashboard_file(name: str) -> Response[str]:
    if name not in _dashboard():
        raise NotFound("The dashboard has no such file.")
    # On AWS each file is a Lambda call, so browsers keep them for a few minutes.
    return browser_answer(*_dashboard()[name], "max-age=300")


@cache
def _dashboard() -> dict[str, tuple[str, str]]:
    """Each file's type and text. The style sheets are sent as one file and the templates in the page, to save calls."""
    folder = resources.files("pagewatch").joinpath("dashboard")
    texts = {file.name: file.read_text("utf-8") for file in folder.iterdir() if _type_of(file.name)}
    texts["style.css"] = _joined(folder / "styles")
    for mark, text in (("<!-- templates -->", _joined(folder / "templates")), ("<!-- tables -->", _tables())):
        texts["index.html"] = texts["index.html"].replace(mark, text)
    return {name: (_type_of(name), text) for name, text in texts.items()}


def _tables() -> str:
    """As JSON that can stand inside a script element."""
    tables = {
        "settings": {name: asdict(setting) for name, setting in settings_of(JobOptions).items()},
        "event_types": {type: about._asdict() for type, about in EVENT_TYPES.items()},
    }
    return to_json(tables).decode().replace("<", "\\u003c")


def _type_of(name: str) -> str:
    return _FILE_TYPES.get(name.rpartition(".")[2], "")


def _joined(folder: Traversable) -> str:
    files = sorted((file for file in folder.iterdir() if _type_of(file.name)), key=lambda file: file.name)
    return "\n".join(file.read_text("utf-8") for file in files)


def browser_answer(kind: str, text: str, caching: str) -> Response[str]:
    """An answer that a browser may show, with the headers that keep its text from running as a script."""
    return Response(200, f"{kind}; charset=utf-8", text, _PAGE_HEADERS | {"Cache-Control": caching})
