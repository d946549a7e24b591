"""Which of a rendered page's requests are its sources, and which of their headers and cookies it may read."""

from __future__ import annotations

import re
from functools import cached_property
from urllib.parse import urlsplit

from pagewatch.domain.base import Json
from pagewatch.fetch.browser.origins import web_origin
from pagewatch.fetch.browser.rendering import PageSource, text_digest
from pagewatch.fetch.browser.traffic import Exchange, Traffic

MAX_SOURCES = 100

_FILES = ("Script", "Stylesheet")
# These describe how an answer travels, and libraries name them without showing them.
_TRANSPORT_HEADERS = re.compile(
    r"date|age|expires|etag|server|vary|connection|keep-alive|cache-control|set-cookie|transfer-encoding"
    r"|content-(?:length|encoding|type)|access-control-.*"
)
_FRESH_FOR_A_WHILE = re.compile(r"max-age=[1-9]\d")


class Noting:
    """`traffic` has read its answers."""

    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic

    def sources(self) -> list[PageSource] | None:
        """The requests that may have fed the page, or None if one of them could not be repeated."""
        if self._traffic.has_stream:
            return None
        sources: list[PageSource] = []
        for exchange in self._traffic.exchanges.values():
            essential, text = exchange.is_own or exchange.is_shown, exchange.text
            if _is_immutable(exchange) or not (essential or _may_matter(exchange)):
                continue
            # The browser forgets what an earlier page received, such as one that only sent the visitor on.
            is_forgotten = exchange.of_earlier_page and exchange.is_own and not exchange.error
            # A page that wants only an answer's status or headers leaves its body unread.
            is_unread = exchange.is_own and exchange.is_data and exchange.status and exchange.was_given_up
            if text is None and not (is_forgotten or is_unread):
                if exchange.is_own and not exchange.was_given_up:
                    return None
                continue
            if exchange.request.get("hasPostData") and "postData" not in exchange.request:
                return None
            source = self._source(exchange, essential=essential)
            # Of a poll, the last answer is the one that the page shows.
            sources = [each for each in sources if each is sources[0] or _asked(each) != _asked(source)] + [source]
            if len(sources) > MAX_SOURCES:
                return None
        return sources

    def read_cookies(self, jar: list[Json]) -> list[str]:
        """The names of the cookies that the page's scripts can read, and name."""
        readable = {cookie["name"] for cookie in jar if not cookie["httpOnly"]}
        return sorted(name for name in readable if ".cookie" in self._code and name.lower() in self._code)

    @cached_property
    def _code(self) -> str:
        exchanges = self._traffic.exchanges.values()
        return "\n".join(each.text or "" for each in exchanges if each.kind in ("Script", "Document")).lower()

    def _source(self, exchange: Exchange, *, essential: bool) -> PageSource:
        request, origin = exchange.request, web_origin(self._traffic.page_url)
        headers = {name.lower(): value for name, value in request["headers"].items() if value}
        headers = {name: value for name, value in headers.items() if not name.startswith(("sec-", "upgrade-", "if-"))}
        if exchange.kind == "Document":
            headers["accept"] = "text/html,*/*;q=0.8"
        elif exchange.is_data and (request["method"] != "GET" or web_origin(request["url"]) != origin):
            headers["origin"] = origin
        return PageSource(
            url=request["url"],
            method=request["method"],
            headers=headers,
            body=request.get("postData"),
            status=exchange.status or 0,
            digest=None if exchange.text is None else text_digest(exchange.text),
            essential=essential,
            read_headers=self._read_headers(exchange),
            shown_headers=exchange.shown_headers,
            is_in_markup=request["method"] == "GET" and self._is_written_out(request["url"]),
            file_etag=_file_etag(exchange),
        )

    def _read_headers(self, exchange: Exchange) -> dict[str, str]:
        """A script has to name a header to act on it, unless it shows them all."""
        headers = dict(exchange.headers)
        if headers.get("last-modified") == headers.get("date"):
            headers.pop("last-modified", None)
        if exchange.kind == "Document" and "last-modified" in headers and "document.lastmodified" in self._code:
            return {"last-modified": headers["last-modified"]}
        return {
            name: value.replace("\n", ",")
            for name, value in (headers.items() if exchange.is_data else ())
            if name in exchange.shown_headers or (not _TRANSPORT_HEADERS.fullmatch(name) and self._is_named(name))
        }

    def _is_written_out(self, url: str) -> bool:
        """Whether the page's code holds each part of an address that has a number, as in `style.css?v=1767225600`."""
        parts = urlsplit(url.lower())
        numbered = [part for part in re.split(r"[?&]", f"{parts.path[1:]}?{parts.query}") if re.search(r"\d{4}", part)]
        return bool(numbered) and all(part in self._code for part in numbered)

    def _is_named(self, header: str) -> bool:
        forms = [header] if "-" in header else [f'"{header}"', f"'{header}'", f"`{header}`", f"headers.{header}"]
        return any(form in self._code for form in forms)


def _asked(source: PageSource) -> tuple[object, ...]:
    return source.url, source.method, source.body, source.headers


def _is_immutable(exchange: Exchange) -> bool:
    return exchange.kind != "Document" and exchange.succeeded and "immutable" in _caching(exchange)


def _may_matter(of_another_site: Exchange) -> bool:
    """For an answer of which the page shows nothing. A tag that is made for each visitor is a tracker's."""
    is_tag = of_another_site.kind == "Script" and "private" in _caching(of_another_site)
    return bool(of_another_site.text) and not (is_tag and not of_another_site.is_jsonp)


def _file_etag(exchange: Exchange) -> str | None:
    """The ETag of a script or style sheet that is plainly a file, and is not made anew for each request."""
    is_file = exchange.kind in _FILES and (exchange.is_own or _FRESH_FOR_A_WHILE.search(_caching(exchange)))
    is_plain = exchange.status == 200 and exchange.text and not (exchange.was_redirected or exchange.is_jsonp)
    return exchange.headers.get("etag") if is_file and is_plain else None


def _caching(exchange: Exchange) -> str:
    return exchange.headers.get("cache-control", "").lower()
