"""Render pages in browsers on this machine, each of which shows one page at a time."""

from __future__ import annotations

import logging
import socket
import threading
import time
import weakref
from collections.abc import Callable

from pagewatch.domain.browser import BrowserBusy
from pagewatch.errors import SiteTimedOut, TooLarge
from pagewatch.fetch.browser.chromium import BrowserProgram, Chromium, start_browser
from pagewatch.fetch.browser.devtools import BrowserGone, CommandRefused, OutOfTime
from pagewatch.fetch.browser.gate import MAX_TRANSFER_BYTES, Gate
from pagewatch.fetch.browser.reading import read_page
from pagewatch.fetch.browser.rendering import RenderFailed, Rendering, RenderRequest
from pagewatch.fetch.browser.tab import NotAWebPage, crashed

log = logging.getLogger(__name__)

MAX_MEMORY_BYTES = 1280 * 2**20
IDLE_SECONDS = 90
"""A browser is kept this long for the next page, so that a job that is checked each minute does not start one."""
RENDERS_PER_BROWSER = 200
"""After this many a browser is replaced, since one slowly grows."""
SHORTEST_RENDER_SECONDS = 8
"""A render that has waited for a browser is postponed rather than started with less than this."""

SocketOpener = Callable[[str, int, float, str | None], socket.socket]
"""A host, a port, a timeout and a request's `proxy` to a socket that was connected through the guard."""


class LocalRenderer:
    """A `Renderer`. A page that misbehaves takes only its own browser down with it."""

    def __init__(self, program: Callable[[], BrowserProgram], open_socket: SocketOpener, *, browsers: int) -> None:
        self._program = program
        self._open_socket = open_socket
        self._places = threading.Semaphore(browsers)
        self._idle: dict[Chromium, threading.Timer] = {}
        self._started: weakref.WeakSet[Chromium] = weakref.WeakSet()
        self._lock = threading.Lock()

    def render(self, request: RenderRequest, timeout: float) -> Rendering:
        deadline = time.monotonic() + timeout
        program = self._program()
        if not self._places.acquire(timeout=max(0, timeout - SHORTEST_RENDER_SECONDS)):
            raise BrowserBusy(
                "Every browser is busy with another page. Try again shortly, or raise PAGEWATCH_BROWSERS."
            )
        browser = None
        try:
            browser = self._take_idle() or start_browser(program, deadline)
            self._started.add(browser)
            rendering = self._render_in(browser, request, deadline)
            self._keep(browser)
            browser = None
            return rendering
        except OutOfTime:
            raise SiteTimedOut(
                "The page did not finish loading in the browser in the time allowed. "
                "The site is slow, or one of its scripts never ends."
            ) from None
        except BrowserGone:
            log.warning("The browser ended unasked. It wrote:\n%s", browser and browser.errors())
            raise crashed() from None
        except CommandRefused as refusal:
            raise RenderFailed(f"The browser could not show the page ({refusal}).") from None
        finally:
            if browser:
                browser.kill()
            self._places.release()

    def check(self) -> None:
        self._program()

    def close(self) -> None:
        while browser := self._take_idle():
            browser.kill()
        for busy in list(self._started):
            busy.kill()

    def _render_in(self, browser: Chromium, request: RenderRequest, deadline: float) -> Rendering:
        def open_socket(host: str, port: int) -> socket.socket:
            return self._open_socket(host, port, deadline - time.monotonic(), request.proxy)

        with Gate(open_socket) as gate:
            browser.devtools.deadline = deadline
            browser.devtools.watchdog = lambda: _enforce_limits(browser, gate)
            try:
                return read_page(browser, gate, request)
            except NotAWebPage:
                return Rendering(url=request.url, html=None)

    def _take_idle(self) -> Chromium | None:
        while True:
            with self._lock:
                if not self._idle:
                    return None
                browser, timer = self._idle.popitem()
            timer.cancel()
            if browser.is_running:
                return browser
            browser.kill()

    def _keep(self, browser: Chromium) -> None:
        browser.renders += 1
        if browser.renders >= RENDERS_PER_BROWSER:
            browser.kill()
            return
        timer = threading.Timer(IDLE_SECONDS, self._retire, [browser])
        timer.daemon = True
        with self._lock:
            self._idle[browser] = timer
        timer.start()

    def _retire(self, browser: Chromium) -> None:
        with self._lock:
            was_idle = self._idle.pop(browser, None)
        if was_idle:
            browser.kill()


def _enforce_limits(browser: Chromium, gate: Gate) -> None:
    if gate.is_over_limit:
        raise TooLarge(
            f"The page transferred more than {MAX_TRANSFER_BYTES >> 20} MB. Watch its API, or a simpler page.",
            code="page_too_large",
        )
    if browser.memory() > MAX_MEMORY_BYTES:
        raise RenderFailed(
            f"The page used more than {MAX_MEMORY_BYTES >> 20:,} MB of memory in the browser. "
            "Watch its API, or a simpler page."
        )
