"""A `Fetcher` that renders the requests which ask for a browser, and passes the others to plain HTTP."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from pagewatch.domain.document import Document, PageRequest
from pagewatch.fetch.fetcher import ReserveMemory, no_memory_limit

if TYPE_CHECKING:
    from pagewatch.fetch.browser.rendering import Renderer
    from pagewatch.fetch.http.http_client import HttpClient


class BrowserFetcher:
    """Nothing of the browser is imported or started until a request asks for it."""

    def __init__(self, http: HttpClient, make_renderer: Callable[[], Renderer]) -> None:
        self._http = http
        self._make_renderer = make_renderer
        self._renderer: Renderer | None = None
        self._lock = threading.Lock()

    @classmethod
    def local(cls, http: HttpClient, *, program: str | None = None, browsers: int = 2) -> BrowserFetcher:
        """With up to `browsers` copies of `program` at once, or of the browser that is installed."""
        if os.name == "posix":
            from pagewatch.fetch.browser.profiles import remove_abandoned_profiles

            remove_abandoned_profiles()

        def make() -> Renderer:
            from pagewatch.fetch.browser.chromium import installed_browser
            from pagewatch.fetch.browser.local_renderer import LocalRenderer

            return LocalRenderer(lambda: installed_browser(program), http.connect, browsers=browsers)

        return cls(http, make)

    @classmethod
    def on_lambda(cls, http: HttpClient, function: str | None) -> BrowserFetcher:
        """With the stack's renderer function, which is None in a stack that was deployed without one."""

        def make() -> Renderer:
            from pagewatch.fetch.browser.lambda_renderer import LambdaRenderer

            return LambdaRenderer(function, http)

        return cls(http, make)

    def fetch(self, request: PageRequest, timeout: float, reserve: ReserveMemory = no_memory_limit) -> Document:
        if request.browser is None:
            return self._http.fetch(request, timeout, reserve)
        from pagewatch.fetch.browser.rendered_fetch import fetch_rendered

        return fetch_rendered(self._http, self._shared_renderer, request, timeout, reserve)

    def check_address(self, url: str) -> None:
        self._http.check_address(url)

    def check_proxy(self, name: str) -> None:
        self._http.check_proxy(name)

    def check_browser(self) -> None:
        self._shared_renderer().check()

    def close(self) -> None:
        """End the browsers. The HTTP client is its maker's to close."""
        if self._renderer:
            self._renderer.close()

    def _shared_renderer(self) -> Renderer:
        with self._lock:
            self._renderer = self._renderer or self._make_renderer()
            return self._renderer
