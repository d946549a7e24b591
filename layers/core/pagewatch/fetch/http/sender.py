"""Send requests through `httpx.Client`, without those of its habits that would leak one job's secrets."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterator
from contextvars import ContextVar

import httpx

from pagewatch.fetch.http.response import HttpResponse

_is_sending = ContextVar("is_sending", default=False)
# httpx logs each URL, and a webhook's URL is its secret. The requests of a program that embeds pagewatch stay logged.
logging.getLogger("httpx").addFilter(lambda _record: not _is_sending.get())


class _NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        """Each job has a jar of its own, so the client that all jobs share keeps nothing."""


class _Client(httpx.Client):
    cookies = _NoCookies()  # type: ignore[override]  # Nothing sets it.


class Sender:
    """It follows no redirect, since each one must first pass the rules of `RequestChain`."""

    def __init__(self, transport: httpx.BaseTransport) -> None:
        self._transport = transport
        self._client = _Client(
            transport=transport, trust_env=False, auth=httpx.Auth(), event_hooks={"response": [_read_head]}
        )

    @contextlib.contextmanager
    def send(self, request: httpx.Request) -> Iterator[HttpResponse]:
        """The connection is kept for another request if the response's body is read to its end inside the block."""
        token = _is_sending.set(True)
        try:
            response = self._client.send(request, stream=True)
        finally:
            _is_sending.reset(token)
        try:
            yield response.extensions.pop("as_read")
        finally:
            response.close()
            del response.stream  # It refers back to the response, which would keep both until the next collection.

    def close(self) -> None:
        """Only the connections are closed. A closed client would fail the checks that are still under way."""
        self._transport.close()


def _read_head(response: httpx.Response) -> None:
    """Location is then hidden from httpx, which parses it even when it will not follow, and fails on some that work."""
    response.extensions["as_read"] = HttpResponse(response)
    if response.is_redirect:
        response.headers.pop("location", None)
