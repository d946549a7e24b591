"""One fetch for several checks that make the same request."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from pagewatch.domain.document import Document, PageRequest
from pagewatch.engine import Engine
from pagewatch.errors import PagewatchError
from pagewatch.fetch.fetcher import Fetcher, ReserveMemory, no_memory_limit


class FetchPage(Protocol):
    """How a check gets its page: a `SharedFetch`, to which the scheduler may have bound a memory limit."""

    def __call__(self, request: PageRequest, timeout: float, *, again: bool = False) -> Document: ...


class SharedFetch:
    """Asks the site once for each URL and set of headers, and gives later callers the same response or error."""

    def __init__(self, fetcher: Fetcher, *, conditional: bool, pause: Callable[[], object] = lambda: None) -> None:
        """With `conditional=False` the answer is never a 304, and a page that needs a browser is always rendered.

        That is for a check that a person asks for, and for callers whose validators differ. `pause` comes before a
        repeated request, where no scheduler keeps to the host's rate.
        """
        self._fetcher, self._conditional, self._pause = fetcher, conditional, pause
        self._locks: dict[PageRequest, threading.Lock] = {}
        self._results: dict[PageRequest, Document | PagewatchError] = {}

    @property
    def has_asked(self) -> bool:
        return bool(self._locks)

    def __call__(
        self, request: PageRequest, timeout: float, *, again: bool = False, reserve: ReserveMemory = no_memory_limit
    ) -> Document:
        """With `again`, the site is asked once more, and later callers get that newer response."""
        if not self._conditional:
            request = replace(request, etag=None, last_modified=None, sources=None)
        with self._locks.setdefault(request, threading.Lock()):
            if again:
                self._pause()
            if again or request not in self._results:
                try:
                    document = self._results[request] = self._fetcher.fetch(request, timeout, reserve)
                    # A caller that has taken on this response's cookies is still making the same request.
                    self._results[replace(request, site_cookies=document.site_cookies)] = document
                except PagewatchError as error:
                    self._results[request] = error.without_frames()
            result = self._results[request]
        if isinstance(result, PagewatchError):
            raise copy.copy(result)  # A kept error that is raised would keep its callers in memory too.
        reserve(len(result.body))  # Each caller reads the page for itself, so each needs memory for it.
        return result


def asked_fetch(engine: Engine) -> SharedFetch:
    """For a check that a person asks for. It takes no shortcut, and waits for no turn at the host."""
    return SharedFetch(engine.fetcher, conditional=False, pause=lambda: engine.sleep(1 / engine.host_rate))
