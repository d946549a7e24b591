"""One fetch of one page: its redirects, its refreshes and its frames, within one deadline and one size limit."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import httpx

from pagewatch.domain.document import Document, PageRequest
from pagewatch.errors import PagewatchError, SiteFailed
from pagewatch.fetch.fetcher import ReserveMemory
from pagewatch.fetch.http.frames import with_frames
from pagewatch.fetch.http.packed_files import unpacked_file
from pagewatch.fetch.http.refresh import Onward, onward_from
from pagewatch.fetch.http.request_chain import Hop, RequestChain, next_hop
from pagewatch.fetch.http.response import HttpResponse
from pagewatch.fetch.http.sender import Sender
from pagewatch.fetch.http.status_errors import status_error
from pagewatch.fetch.http.unpack import MAX_PAGE_BYTES, check_size, gather, unpack
from pagewatch.sites.action_guard import refusal

_REDIRECTS = (301, 302, 303, 307, 308)
# Servers answer these to a session that has ended, and to cookies that are damaged or too large.
_COOKIES_REFUSED = (400, 401, 431)
_MAX_DISCARDED_BYTES = 16_384
_DISCARD_SECONDS = 0.1
_MAX_RELOADS = 2  # A site that renews a cookie at every request would otherwise be asked without end.


class _Answer(NamedTuple):
    document: Document
    hop: Hop
    cookies_sent: str
    refresh_header: str = ""


class PageFetch:
    def __init__(self, sender: Sender, chain: RequestChain, request: PageRequest, reserve: ReserveMemory) -> None:
        self._sender = sender
        self._chain = chain
        self._request = request
        self._reserve_total = reserve
        self._limit = request.max_bytes or MAX_PAGE_BYTES
        self._bytes_held = 0

    def run(self) -> Document:
        """Both the document and any error carry the cookies that the site has set, for the job's next check."""
        try:
            document = self._load_or_start_afresh()
            if not self._request.as_sent:
                document = with_frames(document, self._load_frame)
        except PagewatchError as error:
            error.site_cookies = self._chain.site_cookies
            raise
        cookies = self._chain.site_cookies
        return replace(document, site_cookies=cookies) if cookies else document

    def _load_or_start_afresh(self) -> Document:
        """A saved cookie that the site refuses would otherwise be sent again at every check, and fail them all."""
        try:
            return self._load(self._chain.first, self._validators())
        except SiteFailed as error:
            may_be_cookies = error.site_status in _COOKIES_REFUSED or error.code == "too_many_redirects"
            if not (may_be_cookies and self._chain.has_saved_cookies):
                raise
            saved = self._chain.replace_cookies()
            try:
                return self._load(self._chain.first, {})
            except PagewatchError:
                self._chain.replace_cookies(saved)  # The cookies were not the cause, and may work again.
                raise error from None

    def _load_frame(self, url: httpx.URL) -> Document:
        return self._load(Hop(url), {})

    def _load(self, hop: Hop, validators: dict[str, str]) -> Document:
        """Follow refreshes. Pages that refresh to one another in a ring are a slide show, and the first is read.

        A page is asked for again only if it would be sent other cookies than before.
        """
        answer = self._follow_redirects(hop, validators)
        visited, repeats = {answer.hop.url: answer}, 0
        while not self._request.as_sent and (onward := self._onward(answer)):
            earlier = visited.get(onward.url, answer if onward.needs_new_cookies else None)
            if earlier:
                repeats += 1
                if repeats > _MAX_RELOADS or self._chain.cookies_for(onward.url) == earlier.cookies_sent:
                    answer = _end_of_ring(answer, earlier, onward)
                    break
            is_reload = onward.url == answer.hop.url
            answer = self._follow_redirects(answer.hop if is_reload else next_hop(answer.hop, onward.url), {})
            visited[answer.hop.url] = answer
        self._bytes_held += len(answer.document.body)
        return answer.document

    def _onward(self, answer: _Answer) -> Onward | None:
        """Where the answer leads. The cookies that its script would set on the way are kept."""
        has_new_cookies = self._chain.cookies_for(answer.hop.url) != answer.cookies_sent
        onward = onward_from(answer.document, answer.refresh_header, has_new_cookies=has_new_cookies)
        if onward:
            self._chain.set_cookies(answer.hop.url, onward.cookies)
        return onward

    def _follow_redirects(self, hop: Hop, validators: dict[str, str]) -> _Answer:
        while True:
            if hop is not self._chain.first and (refused := refusal(self._request.guard, str(hop.url))):
                raise refused
            cookies = self._chain.cookies_for(hop.url)
            with self._sender.send(self._chain.request(hop, validators)) as response:
                self._chain.keep_cookies(hop, response)
                if self._is_whole_page(response):
                    return _Answer(self._read(hop, response), hop, cookies, response.headers.get("refresh", ""))
                if response.status == httpx.codes.NOT_MODIFIED and validators:
                    discard_body(response)
                    unchanged = Document(str(hop.url), b"", "", 304, self._request.etag, self._request.last_modified)
                    return _Answer(unchanged, hop, cookies)
                if response.status not in _REDIRECTS or "location" not in response.headers:
                    raise status_error(response, str(hop.url), self._chain.secrets())
                discard_body(response)
            # A redirect may lead somewhere new each time, and one page's validators say nothing of another's.
            hop, validators = self._chain.after_redirect(hop, response), {}

    def _validators(self) -> dict[str, str]:
        """With any method but GET, a matching validator means 412 Precondition Failed rather than 304."""
        validators = {"If-None-Match": self._request.etag, "If-Modified-Since": self._request.last_modified}
        return {name: value for name, value in validators.items() if value and self._request.method == "GET"}

    def _is_whole_page(self, response: HttpResponse) -> bool:
        if response.status == httpx.codes.PARTIAL_CONTENT:
            return any(name.lower() == "range" for name, _ in self._request.headers)
        return httpx.codes.is_success(response.status)

    def _read(self, hop: Hop, response: HttpResponse) -> Document:
        headers = response.headers
        self._reserve(response.length or 0)
        packed = gather(response.pieces(), self._reserve, self._limit)
        body = unpack(packed, response.encoding, self._reserve, self._limit)
        redirected = hop.redirects > 0
        can_revalidate = not redirected and hop.method == "GET"
        etag, modified = (headers.get("etag"), headers.get("last-modified")) if can_revalidate else (None, None)
        if modified == headers.get("date"):  # The page could change again within this second, and keep the date.
            modified = None
        content_type = headers.get("content-type", "")
        shown = headers if self._request.as_sent else response.joined_headers
        document = Document(
            str(hop.url), body, content_type, response.status, etag, modified, redirected, headers=shown
        )
        return unpacked_file(document, self._reserve, self._limit)

    def _reserve(self, size: int) -> None:
        """A page and its frames count together toward the limits on size and memory."""
        check_size(self._bytes_held + size, self._reserve_total, self._limit)


def _end_of_ring(last: _Answer, earlier: _Answer, onward: Onward) -> _Answer:
    """The answer to read when going on would only bring `earlier` again."""
    if earlier is not last:
        return earlier._replace(document=replace(earlier.document, etag=None, last_modified=None))
    if onward.at_once and last.refresh_header:  # The reader of the page cannot see a header.
        from pagewatch.walls.reloads import endless_reload

        raise endless_reload()
    return last


def discard_body(response: HttpResponse) -> None:
    """Reading a small, prompt body to its end keeps the connection open. Any other body is not worth the wait."""
    response.read_start(_MAX_DISCARDED_BYTES, _DISCARD_SECONDS)
