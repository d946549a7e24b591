"""How fast one slice of a round asks the site for pages, and when the slice is over."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from functools import partial
from http import HTTPStatus

from pagewatch.check.next_check import MAX_BACK_OFF
from pagewatch.check.shared_fetch import FetchPage
from pagewatch.crawl.site_access import OpenFetch
from pagewatch.domain.document import Document, PageRequest
from pagewatch.domain.rows import Job
from pagewatch.domain.time import SECOND
from pagewatch.engine import Engine
from pagewatch.errors import PagewatchError, SiteFailed

SLICE = 40 * SECOND
BATCH = 30
"""A page can take three of a commit's hundred rows: itself, its change, and its past version or queued address."""
_BATCH_SECONDS = 15
_WAIT_AFTER_A_429 = 60
_TRIES = 3
_SHORT_WAIT = 10 * SECOND
_LEAST_DELAY = SECOND // 2
_MAX_DELAY = 30 * SECOND
_SLOWING = 2.2
"""A little over two, so that it does not land just on a limit of one request a second."""
_EASING = 0.8


def is_refusal(error: PagewatchError | None) -> bool:
    return isinstance(error, SiteFailed) and error.site_status == HTTPStatus.TOO_MANY_REQUESTS


def eased(delay: int) -> int:
    """The delay after a round with no 429. The site's limit may have been lifted, or have been a passing one."""
    shorter = int(delay * _EASING)
    return shorter if shorter >= _LEAST_DELAY / 2 else 0


class Pace:
    """Threads may share one. `delay` is the time between requests that the site's 429s have taught."""

    def __init__(self, engine: Engine, open_fetch: OpenFetch, delay: int) -> None:
        self.delay, self.was_slowed, self.was_answered = delay, False, False
        self._engine, self._open_unpaced = engine, open_fetch
        self._end = engine.clock() + SLICE
        self._crawl_delay = self._free_at = self._not_before = 0
        self._lock = threading.Lock()

    @property
    def has_time(self) -> bool:
        return max(self._engine.clock(), self._free_at) < self._end

    @property
    def next_slice_at(self) -> int:
        return max(self._engine.clock(), self._free_at, self._not_before)

    def keep_crawl_delay(self, seconds: float, *, has_just_asked: bool) -> None:
        """Leave this long between two requests, as the site's robots.txt asks."""
        self._crawl_delay = int(seconds * SECOND)
        if has_just_asked:
            self._free_at = max(self._free_at, self._engine.clock() + self._crawl_delay)

    @contextlib.contextmanager
    def open_fetch(self) -> Iterator[FetchPage]:
        self._wait_for_turn()
        with self._open_unpaced() as fetch:
            yield partial(self._fetch_patiently, fetch)

    def back_off(self, refusal: SiteFailed) -> None:
        """The site wants a long pause, so the slice ends and the round goes on after it."""
        wait = min(int((refusal.retry_after or _WAIT_AFTER_A_429) * SECOND), MAX_BACK_OFF)
        self._end, self._not_before = 0, self._engine.clock() + wait

    def batch_size(self, job: Job) -> int:
        """Pages go one by one under a delay, in a browser, and where each response may replace a session."""
        settings = job.settings
        has_session = bool(settings.cookies) or any(name.lower() == "cookie" for name in settings.headers)
        if self.delay or self._crawl_delay or has_session or job.uses_browser:
            return 1
        return max(min(BATCH, int(self._engine.host_rate * _BATCH_SECONDS)), 1)

    def _wait_for_turn(self) -> None:
        with self._lock:
            now = self._engine.clock()
            wait = min(self._free_at - now, SLICE)
            self._free_at = now + max(wait, 0) + max(self.delay, self._crawl_delay)
        if wait > 0:
            self._engine.sleep(wait / SECOND)

    def _fetch_patiently(
        self, fetch: FetchPage, request: PageRequest, timeout: float, *, again: bool = False
    ) -> Document:
        """A 429 slows the round down, and the request is made again if the site asks only for a short wait.

        A page that is refused however long we wait says nothing about the site's rate.
        """
        first_delay = self.delay
        if again:
            self._wait_for_turn()
        for tries_left in reversed(range(_TRIES)):
            delay = self.delay
            try:
                document = fetch(request, timeout, again=again)
            except SiteFailed as error:
                if not is_refusal(error):
                    self.was_answered = True
                    raise
                if not tries_left:
                    self.delay = first_delay
                    raise
                if not self._slow_down(delay, error.retry_after or 0):
                    raise
                self._wait_for_turn()
                again = True
            else:
                self.was_answered = True
                return document
        raise AssertionError

    def _slow_down(self, refused_delay: int, asked_seconds: float) -> bool:
        """Returns whether the wait is short. Of the threads that were refused together, only one slows the pace."""
        with self._lock:
            if self.delay == refused_delay:
                gap = max(self.delay, self._crawl_delay, int(SECOND / self._engine.host_rate))
                self.delay = min(max(int(gap * _SLOWING), _LEAST_DELAY), _MAX_DELAY)
            self.was_slowed = True
            wait = max(int(asked_seconds * SECOND), self.delay, self._crawl_delay)
            if is_short := wait <= _SHORT_WAIT:
                self._free_at = max(self._free_at, self._engine.clock() + wait)
        return is_short
