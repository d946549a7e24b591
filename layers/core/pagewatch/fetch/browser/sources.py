"""Repeat the requests that fed a rendered page over plain HTTP, to learn whether it needs rendering again."""

from __future__ import annotations

import contextlib
import json
import re
import time
import zlib
from base64 import b85decode, b85encode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

import xxhash

from pagewatch.domain.base import Json
from pagewatch.domain.document import Document, PageRequest
from pagewatch.domain.ids import fingerprint
from pagewatch.errors import PagewatchError, SiteFailed
from pagewatch.fetch.browser.credentials import FOR_EVERY_ORIGIN, FOR_THE_FIRST_REQUEST
from pagewatch.fetch.browser.origins import trusted_origins, web_origin
from pagewatch.fetch.browser.rendering import ClockUse, PageSource, Rendering, RenderRequest, body_digest, text_digest
from pagewatch.fetch.fetcher import Fetcher, ReserveMemory
from pagewatch.fetch.http.request_chain import save_cookies, saved_cookies

MAX_LENGTH = 4000
"""The sources are stored in the job's row, which is written at each check."""
MAX_LENGTH_WITH_PICTURES = 16_000
"""Writing this much still costs a small part of what a render does."""
CLOCK_SECONDS = 300
"""How long the sources speak for a page that reads the clock, unless it is known to read the same a day later."""

_FORMAT = 2
_DAY_SECONDS = 86_400
_TIMESTAMP = re.compile(r"(?<![\d.])(\d{10})(?:\d{3})?(?!\d)")
_CHARSET = re.compile(r"charset[= ][\"']?([\w-]+)", re.IGNORECASE)


class _Source(NamedTuple):
    url: str
    method: str
    headers: dict[str, str]
    body: str | None
    read_headers: Sequence[str] = ()
    last_modified: str | None = None
    etag: str | None = None
    answer_hash: str = ""


class _Noted(NamedTuple):
    settings: str
    until: int | None
    """When the clock may change the page."""
    moves_with_clock: bool
    read_cookies: list[str]
    sources: list[Json]


class Sources:
    """The sources of one job's page, for the length of one fetch."""

    def __init__(self, http: Fetcher, request: PageRequest, wanted: RenderRequest, reserve: ReserveMemory) -> None:
        self._http, self._request, self._wanted, self._reserve = http, request, wanted, reserve
        # Sources that were noted under other settings say nothing about these.
        settings = wanted.model_dump(mode="json", exclude={"cookies", "tests_clock", "guard"})
        self._settings = fingerprint([_FORMAT, settings])[:8]
        noted = _unpacked(request.sources)
        self._noted = noted if noted and noted.settings == self._settings else None
        self.cookies = saved_cookies(request)
        """The site's cookies, as the last answer left them."""

    @property
    def page_moves_with_clock(self) -> bool:
        return self._noted is not None and self._noted.moves_with_clock

    def are_unchanged(self, deadline: float) -> bool:
        noted = self._noted
        if noted is None or (noted.until is not None and time.time() >= noted.until):
            return False
        cookies = self._values_of(noted.read_cookies)
        try:
            are_the_same = all(self._is_unchanged(_Source(*row), deadline) for row in noted.sources)
        except PagewatchError:
            return False
        return are_the_same and cookies == self._values_of(noted.read_cookies)

    def note(self, rendering: Rendering, deadline: float) -> str | None:
        """Each source is repeated at once. It is steady if that gives what the browser was given."""
        seen, kept = rendering.sources or [], {}
        cookies = self._values_of(rendering.read_cookies)
        # One essential source that is unsteady makes it needless to ask for the others.
        for place, each in sorted(enumerate(seen), key=lambda pair: not pair[1].essential):
            source = self._to_repeat(each, is_page=place == 0)
            # A request that holds the time would be a different one at the next render.
            is_repeatable = place == 0 or each.is_in_markup or not _holds_the_time(source)
            if steady := is_repeatable and self._confirmed(source, each, deadline):
                kept[place] = steady
            elif each.essential or time.monotonic() >= deadline:
                return None
        if not kept:
            return None
        steady_cookies = sorted({name for name, _ in cookies & self._values_of(rendering.read_cookies)})
        rows = [kept[place] for place in sorted(kept)]
        noted = _Noted(self._settings, *self._expiry(rendering.clock), steady_cookies, rows)
        packed = b85encode(zlib.compress(json.dumps(noted, separators=(",", ":")).encode(), 9)).decode()
        return packed if len(packed) <= (MAX_LENGTH_WITH_PICTURES if self._wanted.look else MAX_LENGTH) else None

    def _expiry(self, clock: ClockUse | None) -> tuple[int | None, bool]:
        if clock is None:
            return None, False
        soon = None if clock.reads_differently is False else int(time.time()) + CLOCK_SECONDS
        until = min(filter(None, (clock.next_moment, soon)), default=None)
        return until, bool(clock.reads_differently) or self.page_moves_with_clock

    def _values_of(self, names: list[str]) -> set[tuple[str, str]]:
        return {(cookie.name, cookie.value) for cookie in self.cookies if cookie.name in names}

    def _to_repeat(self, seen: PageSource, *, is_page: bool) -> _Source:
        """The job's own headers are not stored a second time. As in the browser, they win over the page's."""
        headers = {
            name: value
            for name, value in seen.headers.items()
            if name not in self._wanted.headers
            or (name in FOR_THE_FIRST_REQUEST and not is_page)
            or not self._is_home(seen.url)
        }
        asked = self._wanted if is_page else seen
        return _Source(seen.url, asked.method, headers, asked.body)

    def _is_home(self, url: str) -> bool:
        return web_origin(url) in trusted_origins(self._wanted.url)

    def _confirmed(self, source: _Source, seen: PageSource, deadline: float) -> _Source | None:
        if seen.file_etag:
            return source._replace(etag=seen.file_etag, answer_hash=_hash(seen.status, seen.digest))
        try:
            answer = self._repeat(source, deadline)
        except PagewatchError:
            return None
        digest = seen.digest if seen.status < 400 else None
        digests = chain([body_digest(answer.body)], map(text_digest, _readings(answer)))
        if answer.status != seen.status or (digest and digest not in digests):
            return None
        steady = sorted(name for name, value in seen.read_headers.items() if answer.headers.get(name) == value)
        if not set(seen.shown_headers) & set(seen.read_headers) <= set(steady):
            return None
        # A 304 speaks only for the body.
        if set(steady) <= {"last-modified", "etag"}:
            source = source._replace(etag=answer.etag, last_modified=None if answer.etag else answer.last_modified)
        return source._replace(read_headers=steady, answer_hash=_answer_hash(answer, steady))

    def _is_unchanged(self, source: _Source, deadline: float) -> bool:
        answer = self._repeat(source, deadline)
        return answer.status == 304 or _answer_hash(answer, source.read_headers) == source.answer_hash

    def _repeat(self, source: _Source, deadline: float) -> Document:
        """A status such as 404 is an answer too, since the page changes when that file appears."""
        own = self._wanted.headers
        if source.url != self._wanted.url.partition("#")[0]:
            own = {name: value for name, value in own.items() if name not in FOR_THE_FIRST_REQUEST}
        if not self._is_home(source.url):
            own = {name: value for name, value in own.items() if name in FOR_EVERY_ORIGIN}
        request = PageRequest(
            source.url,
            tuple((own | source.headers).items()),
            etag=source.etag,
            last_modified=source.last_modified,
            method=source.method,
            body=source.body,
            proxy=self._request.proxy,
            as_sent=True,
            guard=self._request.guard,
        )
        request = replace(request, site_cookies=save_cookies(request, self.cookies))
        try:
            answer = self._http.fetch(request, deadline - time.monotonic(), self._reserve)
        except SiteFailed as error:
            if error.site_status not in (401, 403, 404, 410):
                raise
            data = error.excerpt if error.excerpt.startswith(("{", "[")) else ""  # A page may show what it says.
            return Document(source.url, data.encode(), status=error.site_status)
        self.cookies = saved_cookies(replace(request, site_cookies=answer.site_cookies))
        return answer


def _unpacked(packed: str | None) -> _Noted | None:
    try:
        return _Noted(*json.loads(zlib.decompress(b85decode(packed)))) if packed else None
    except (ValueError, TypeError, zlib.error):
        return None


def _answer_hash(answer: Document, read_headers: Sequence[str]) -> str:
    moved_to = [answer.url] if answer.redirected else []
    return _hash(answer.status, body_digest(answer.body), *moved_to, *map(answer.headers.get, read_headers))


def _hash(*parts: object) -> str:
    return xxhash.xxh32_hexdigest(repr(parts).encode())


def _readings(answer: Document) -> Iterator[str]:
    """The browser reports a response as text, and does not say which encoding it took."""
    declared = _CHARSET.search(answer.content_type) or _CHARSET.search(answer.body[:1024].decode("latin-1"))
    for encoding in ("utf-8", "cp1252", *(declared.groups() if declared else ())):
        with contextlib.suppress(LookupError, UnicodeError):
            yield answer.body.decode(encoding, errors="replace")


def _holds_the_time(source: _Source) -> bool:
    text, now = unquote(f"{source.url} {source.body or ''}"), time.time()
    days = [datetime.fromtimestamp(now + shift * _DAY_SECONDS, UTC) for shift in (-1, 0, 1)]
    if any(day.strftime(form) in text for day in days for form in ("%Y-%m-%d", "%Y%m%d", "%Y/%m/%d")):
        return True
    return any(abs(int(seconds) - now) < _DAY_SECONDS for seconds in _TIMESTAMP.findall(text))
