"""A preview follows each edit in a form. So that each does not wait for a trial render, its verdict is kept a while."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from pagewatch.domain.ids import fingerprint
from pagewatch.domain.job import JobSettings
from pagewatch.domain.time import MINUTE
from pagewatch.fetch.fetcher import Fetcher

_KEPT_FOR = 10 * MINUTE


class RecentTrials:
    """The pages to which a browser has just added nothing. A job that is then saved makes a trial of its own."""

    def __init__(self) -> None:
        self._until: dict[str, int] = {}

    def note_whole(self, settings: JobSettings, now: int) -> None:
        if not (settings.selector or settings.tracks_fields):  # A trial of one part says nothing about the others.
            current = {page: until for page, until in self._until.items() if until > now}
            self._until = current | {_page(settings): now + _KEPT_FOR}

    def has_shown_whole(self, settings: JobSettings, now: int) -> bool:
        return not settings.site and self._until.get(_page(settings), 0) > now


_BY_FETCHER: WeakKeyDictionary[Fetcher, RecentTrials] = WeakKeyDictionary()


def recent_trials(fetcher: Fetcher) -> RecentTrials:
    return _BY_FETCHER.setdefault(fetcher, RecentTrials())


def _page(settings: JobSettings) -> str:
    return fingerprint([settings.url, settings.request_headers(), settings.proxy])
