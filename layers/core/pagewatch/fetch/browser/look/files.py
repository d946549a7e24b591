"""The pictures, fonts and style sheets that a page asks for: whether they have come, and what they were."""

from __future__ import annotations

import contextlib
import time
from base64 import b64decode
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import unquote, urlsplit

from pagewatch.domain.base import Json
from pagewatch.fetch.browser.devtools import CommandRefused, DevTools
from pagewatch.fetch.browser.origins import are_related
from pagewatch.fetch.browser.rendering import PageSource, body_digest
from pagewatch.fetch.browser.traffic import OTHERS_SECONDS, OWN_SECONDS

FileKind = Literal["picture", "style sheet", "font"]

_KINDS: dict[str, FileKind] = {"Image": "picture", "Font": "font", "Stylesheet": "style sheet"}
_MAX_FAILED, _MAX_NAME = 40, 60
_SMALLEST_PICTURE_BYTES = 200
"""A smaller one that no part shows is a counter's."""
_ABORTED = "net::ERR_ABORTED"


@dataclass
class File:
    kind: FileKind
    number: str
    session: str | None
    request: Json
    started_at: float = field(default_factory=time.monotonic)
    status: int = 0
    headers: dict[str, str] = field(default_factory=dict)
    size: int = 0
    is_finished: bool = False
    is_redirected: bool = False
    error: str | None = None
    digest: str | None = None

    @property
    def url(self) -> str:
        return str(self.request["url"])

    @property
    def has_failed(self) -> bool:
        """A server that answers every address with its home page has not sent a style sheet."""
        is_a_page = self.kind != "picture" and self.headers.get("content-type", "").startswith("text/html")
        return self.status >= 400 or self.error not in (None, _ABORTED) or is_a_page


class Files:
    def __init__(self) -> None:
        self._by_number: dict[str, File] = {}
        self._by_url: dict[str, File] = {}
        self._accepted: dict[str, str] = {}

    def note(self, event: str, details: Json, session: str | None) -> None:
        number = details.get("requestId", "")
        file = self._by_number.get(number)
        if event == "Network.requestWillBeSentExtraInfo":  # A server may choose a picture's format by this.
            self._accepted[number] = {name.lower(): value for name, value in details["headers"].items()}.get(
                "accept", ""
            )
        elif event == "Network.requestWillBeSent":
            if file:
                file.is_redirected = True
            elif details.get("type") in _KINDS and details["request"]["url"].startswith("http"):
                file = File(_KINDS[details["type"]], number, session, details["request"])
                self._by_number[number] = self._by_url[file.url] = file
        elif file and event == "Network.responseReceived":
            file.status = details["response"]["status"]
            file.headers = {name.lower(): value for name, value in details["response"]["headers"].items()}
        elif file and event == "Network.dataReceived":
            file.size += details["dataLength"]
        elif file and event in ("Network.loadingFinished", "Network.loadingFailed"):
            file.is_finished, file.error = True, details.get("errorText")

    def is_waiting(self, page_url: str) -> bool:
        now = time.monotonic()
        return any(
            now - file.started_at < (OWN_SECONDS if are_related(file.url, page_url) else OTHERS_SECONDS)
            for file in self._by_url.values()
            if not file.is_finished and file.status < 400
        )

    def state(self, url: str) -> Literal["shown", "broken", "loading"]:
        file = self._by_url.get(url.partition("#")[0])
        return "shown" if file is None else "broken" if file.has_failed else "shown" if file.is_finished else "loading"

    def digest(self, devtools: DevTools, url: str) -> str | None:
        """None if the browser no longer has the file."""
        if url.startswith("data:"):
            return body_digest(url.encode(errors="replace"))
        file = self._by_url.get(url.partition("#")[0])
        if file and file.digest is None and (body := self.body(devtools, url)) is not None:
            file.digest = body_digest(body)
        return file.digest if file else None

    def body(self, devtools: DevTools, url: str) -> bytes | None:
        file = self._by_url.get(url.partition("#")[0])
        if file and file.is_finished and not file.has_failed:
            with contextlib.suppress(CommandRefused):
                answer = devtools.call("Network.getResponseBody", file.session, requestId=file.number)
                return b64decode(answer["body"]) if answer["base64Encoded"] else answer["body"].encode(errors="replace")
        return None

    def failed(self, shown: Collection[str]) -> dict[str, FileKind]:
        """By name. Of the pictures, only those count that a watched part shows."""
        files = [each for each in self._by_url.values() if each.kind != "picture" or each.url in shown]
        failed = [each for each in files if each.has_failed or not each.is_finished][:_MAX_FAILED]
        return {_name(each.url): each.kind for each in failed}

    def sources(
        self, devtools: DevTools, page_url: str, shown: Collection[str], left_out: Collection[str]
    ) -> list[PageSource] | None:
        """The fonts and pictures that the look rests on, or None if that is not known of one of them."""
        sources = []
        for file in self._by_url.values():
            essential = file.kind == "font" or file.url in shown
            # A script may draw a picture on a canvas, where no part names it.
            may_be_drawn = are_related(file.url, page_url) and file.size > _SMALLEST_PICTURE_BYTES
            if file.kind == "style sheet" or not (essential or (may_be_drawn and file.url not in left_out)):
                continue
            if file.status == 200 and "immutable" in file.headers.get("cache-control", "").lower():
                continue
            digest = self.digest(devtools, file.url)
            if digest or file.status >= 400:
                sources.append(self._source(file, digest, essential=essential))
            elif essential:
                return None
        return sources

    def _source(self, file: File, digest: str | None, *, essential: bool) -> PageSource:
        headers = {name.lower(): value for name, value in file.request["headers"].items()}
        headers = {name: value for name, value in headers.items() if name in ("user-agent", "referer", "origin")}
        is_plain = file.status == 200 and not file.is_redirected
        return PageSource(
            url=file.url,
            headers=headers | ({"accept": accept} if (accept := self._accepted.get(file.number)) else {}),
            status=file.status,
            digest=digest,
            essential=essential,
            is_in_markup=True,  # A number in a picture's address is when it was made, and not the time of the visit.
            file_etag=file.headers.get("etag") if is_plain else None,
        )


def _name(url: str) -> str:
    parts = urlsplit(url)
    return (unquote(parts.path.rstrip("/").rpartition("/")[2]) or parts.hostname or "")[-_MAX_NAME:]
