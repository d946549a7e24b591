"""What a renderer is asked and what it answers. Both travel as JSON when the renderer is a Lambda function."""

from __future__ import annotations

import codecs
import re
from typing import Protocol

import xxhash
from pydantic import ConfigDict, Field

from pagewatch.domain.base import Struct
from pagewatch.domain.browser import PageLoads, Step
from pagewatch.domain.document import ActionGuard
from pagewatch.domain.look import LookOptions
from pagewatch.errors import SiteFailed
from pagewatch.fetch.http.cookie_jar import Cookie
from pagewatch.look.model import Look

_TOKENS = re.compile(
    rb"""nonce=["'][\w+/=-]{0,200}["']|<(?:meta|input) [^<>]{0,200}(?:csrf|xsrf|authenticity_token)[^<>]{0,500}>"""
)


class RenderRequest(Struct):
    url: str = Field(repr=False)
    """Without credentials, which are among the headers."""
    headers: dict[str, str] = Field({}, repr=False)
    """With names in lower case."""
    method: str = "GET"
    body: str | None = Field(None, repr=False)
    proxy: str | None = Field(None, repr=False)
    """A proxy's name or, on the way to the renderer function, its URL."""
    cookies: list[Cookie] = Field([], repr=False)
    steps: tuple[Step, ...] = ()
    wait_ms: int = 0
    timezone: str | None = None
    tests_clock: bool = False
    look: LookOptions | None = None
    guard: ActionGuard | None = Field(None, repr=False)


class PageSource(Struct):
    """A request that the page made, and what the browser received."""

    url: str = Field(repr=False)
    method: str = "GET"
    headers: dict[str, str] = Field({}, repr=False)
    body: str | None = Field(None, repr=False)
    status: int
    digest: str | None
    """The `text_digest` of the response, unless the page that received it has been left."""
    essential: bool = True
    """False for an answer from another site of which the page shows nothing, such as a tracker's."""
    read_headers: dict[str, str] = Field({}, repr=False)
    """The response's headers that the page may read."""
    shown_headers: list[str] = []
    is_in_markup: bool = False
    """Another source names its address, so no script has put the time into it."""
    file_etag: str | None = None
    """Set for a file, which need not be asked for again to know that it is steady."""


class ClockUse(Struct):
    """What a page that reads the clock does with it."""

    next_moment: int | None = None
    """The next time that it may be waiting for, in seconds since 1970."""
    reads_differently: bool | None = None
    """With the clock a day ahead, and the same sources. None if that was not tried."""


class SentDocument(Struct):
    """The main document, as the server sent it."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    body: bytes = Field(repr=False)
    content_type: str
    status: int
    headers: dict[str, str] = Field({}, repr=False)


class Rendering(Struct):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    url: str = Field(repr=False)
    html: str | None = Field(repr=False)
    """None if the address gives a file, such as a PDF or JSON, and not a web page."""
    redirected: bool = False
    screenshot: bytes | None = Field(None, repr=False)
    look: Look | None = Field(None, repr=False)
    cookies: list[Cookie] = Field([], repr=False)
    sources: list[PageSource] | None = None
    """None if something fed the page that cannot be asked for again."""
    read_cookies: list[str] = []
    clock: ClockUse | None = None
    loads: PageLoads = PageLoads()
    original: SentDocument | None = None


class Renderer(Protocol):
    def render(self, request: RenderRequest, timeout: float) -> Rendering:
        """Within `timeout` seconds in all. Anything else raises a PagewatchError that is safe to show."""

    def check(self) -> None:
        """Raise NeedsBrowser if there is no browser to start."""

    def close(self) -> None: ...


class RenderFailed(SiteFailed):
    """The page kept the browser from showing it."""

    code = "render_failed"


def text_digest(text: str) -> str:
    return body_digest(text.encode(errors="replace"))


def body_digest(body: bytes) -> str:
    """Many sites put new security tokens into each copy of a page, and no visitor sees them."""
    body = body.removeprefix(codecs.BOM_UTF8)
    return xxhash.xxh3_64_hexdigest(_TOKENS.sub(b"", body) if body.lstrip().startswith(b"<") else body)
