"""A request for a page, and the response."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from pagewatch.domain.browser import BrowserOptions, PageLoads


@dataclass(frozen=True, slots=True)
class ActionGuard:
    """What it takes to tell which addresses of a site act, and must not be requested."""

    root: str
    given: str
    """The job's own address, which its owner has asked for whatever it says."""
    include: tuple[str, ...]
    has_credentials: bool


@dataclass(frozen=True, slots=True)
class PageRequest:
    """It is hashable, so that jobs which ask for the same thing can share one fetch."""

    url: str = field(repr=False)
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    etag: str | None = None
    last_modified: str | None = None
    method: str = "GET"
    body: str | None = field(default=None, repr=False)
    proxy: str | None = None
    """The name of a proxy that the operator configured."""
    site_cookies: str = field(default="", repr=False)
    """The `site_cookies` of this job's last response."""
    as_sent: bool = False
    """Return the response itself, even if it refreshes to another page or has its content in frames."""
    max_bytes: int | None = None
    """For a kind of file that may be larger than a page."""
    browser: BrowserOptions | None = None
    """With these, the page is rendered in a browser."""
    sources: str | None = field(default=None, repr=False)
    """The `sources` of the last render. While they are unchanged the answer is a 304, and no browser starts."""
    guard: ActionGuard | None = field(default=None, repr=False, compare=False)
    """With this, no redirect, refresh or frame is followed to an address that acts."""


@dataclass(frozen=True, slots=True)
class Document:
    """A response whose body has been unpacked. `url` is where it came from after redirects, without credentials."""

    url: str
    body: bytes = field(repr=False)
    content_type: str = ""
    status: int = 200
    etag: str | None = None
    last_modified: str | None = None
    redirected: bool = False
    site_cookies: str = field(default="", repr=False)
    """The cookies that the site has set so far, in a form that only the fetcher reads."""
    rendered: bool = False
    """The body is what a browser showed, not what the site sent."""
    sources: str | None = field(default=None, repr=False)
    """The requests that fed a rendered page, in a form that only the fetcher reads. None if they cannot be repeated."""
    screenshot: bytes | None = field(default=None, repr=False)
    """A JPEG of a rendered page."""
    look: bytes | None = field(default=None, repr=False)
    """The packed `Look` of a page that was rendered for a job with `visual`."""
    loads: PageLoads | None = None
    """For a page that has just been rendered."""
    original: Document | None = field(default=None, repr=False)
    """A rendered page's main document as the server sent it. None if it was too large to keep."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """The response's, with names in lower case. A rendered page has those of its main document."""
