"""How fast one slice of a round asks the site for pages, and when the slice is over."""

from __future__ import annotations

from contextlib import AbstractContextManager

from pagewatch.check.next_check import MAX_BACK_OFF
from pagewatch.check.shared_fetch import FetchPage
from pagewatch.crawl.site_access import OpenFetch
from pagewatch.domain.rows import Job
from pagewatch.domain.time import DAY, SECOND
from pagewatch.engine import Engine
from pagewatch.errors import SiteFailed

SLICE = 40 * SECOND
BATCH = 30
"""A page can take three of a commit's hundred rows: itself, its change, and its past version or queued address."""
_BATCH_SECONDS = 15
_WAIT_AFTER_A_429 = 60


class Pace:
    def __init__(self, engine: Engine, open_fetch: OpenFetch) -> None:
        self._engine, self._open_unpaced = engine, open_fetch
        self._end = engine.clock() + SLICE
        self._delay = self._free_at = self._not_before = 0

    @property
    def has_time(self) -> bool:
        return max(self._engine.clock(), self._free_at) < self._end

    @property
    def next_slice_at(self) -> int:
        return max(self._engine.clock(), self._free_at, self._not_before)

    def keep_delay(self, seconds: float, *, has_just_asked: bool) -> None:
        """Leave this long between two requests, as the site's robots.txt asks."""
        self._delay = min(int(seconds * SECOND), DAY)
        if has_just_asked:
            self._free_at = self._engine.clock() + self._delay

    def open_fetch(self) -> AbstractContextManager[FetchPage]:
        """With a delay, pages are visited one at a time, so no two threads are ever here at once."""
        if self._delay:
            if (wait := self._free_at - self._engine.clock()) > 0:
                self._engine.sleep(min(wait, SLICE) / SECOND)
            self._free_at = self._engine.clock() + self._delay
        return self._open_unpaced()

    def back_off(self, refusal: SiteFailed) -> None:
        """The site only wants a slower pace, so the slice ends and the round goes on after a wait."""
        wait = min(int((refusal.retry_after or _WAIT_AFTER_A_429) * SECOND), MAX_BACK_OFF)
        self._end, self._not_before = 0, self._engine.clock() + wait

    def batch_size(self, job: Job) -> int:
        """Pages go one by one under a delay, in a browser, and where each response may replace a session."""
        settings = job.settings
        has_session = bool(settings.cookies) or any(name.lower() == "cookie" for name in settings.headers)
        if self._delay or has_session or job.uses_browser or job.tries_browser:
            return 1
        return max(min(BATCH, int(self._engine.host_rate * _BATCH_SECONDS)), 1)
