"""What may be asked of a site, and how: its bounds, its robots.txt and sitemaps, and which pages get its secrets."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urlsplit

from pagewatch.check.retrieve import FETCH_SECONDS
from pagewatch.check.shared_fetch import FetchPage
from pagewatch.domain.document import Document, PageRequest
from pagewatch.domain.job import JobSettings
from pagewatch.domain.request import host_of
from pagewatch.domain.site import SiteOptions
from pagewatch.errors import SiteFailed, Unreadable
from pagewatch.fetch.http.request_chain import PUBLIC_HEADER
from pagewatch.page.site.addresses import normal_address
from pagewatch.page.site.bounds import SiteBounds
from pagewatch.page.site.page_links import is_asset
from pagewatch.page.site.robots import MAX_ROBOTS_BYTES, Robots
from pagewatch.page.site.sitemap import MAX_SITEMAP_BYTES, read_sitemap

OpenFetch = Callable[[], AbstractContextManager[FetchPage]]
"""Waits for a turn at the host, and gives the means to fetch one page."""

MAX_SITEMAPS = 1000
_ADDRESSES_PER_PAGE = 3
_SPARE_ADDRESSES = 100
_MAX_STORED_ROBOTS = min(MAX_ROBOTS_BYTES, 300_000)


@dataclass(frozen=True)
class SiteAccess:
    settings: JobSettings
    start: str
    bounds: SiteBounds
    robots: Robots

    @classmethod
    def of(cls, settings: JobSettings, start: str, robots_text: str) -> SiteAccess:
        options = settings.site or SiteOptions()
        return cls(
            settings, start, SiteBounds(start, options.include, options.exclude), Robots(robots_text.encode(), start)
        )

    @property
    def max_pages(self) -> int:
        return (self.settings.site or SiteOptions()).max_pages

    @property
    def max_addresses(self) -> int:
        """How many a round may visit, with redirects, dead links and pages that are not included."""
        return _ADDRESSES_PER_PAGE * self.max_pages + _SPARE_ADDRESSES

    @property
    def guessed_sitemaps(self) -> list[str]:
        """Where sitemaps usually are. A manual often has its own, which the site's robots.txt does not name."""
        folder = self.start.partition("?")[0].rstrip("/") + "/"
        guesses = (normal_address(path, folder) for path in ("sitemap.xml", "/sitemap.xml"))
        return list(dict.fromkeys(guess for guess in guesses if guess and self.robots.allows(guess)))

    @property
    def first_sitemaps(self) -> list[str]:
        return list(dict.fromkeys([*self.robots.sitemaps, *self.guessed_sitemaps]))[:MAX_SITEMAPS]

    def may_visit(self, address: str) -> bool:
        return self.bounds.may_visit(address) and self.robots.allows(address)

    def sitemap(
        self, address: str, open_fetch: OpenFetch, timeout: float = FETCH_SECONDS
    ) -> tuple[list[str], list[str]]:
        """The pages in it that may be visited, and the further sitemaps that it names."""
        found = read_sitemap(fetch_file(self.settings, address, open_fetch, timeout, MAX_SITEMAP_BYTES))
        pages = [page for page in found.pages if not is_asset(page) and self.may_visit(page)]
        return pages, found.sitemaps


def start_address(settings: JobSettings) -> str:
    return normal_address(settings.url) or settings.url


def settings_for(settings: JobSettings, address: str) -> JobSettings:
    """The site's settings for one of its pages. Its secrets go only to the origin that they were given for."""
    given, page = urlsplit(settings.url), urlsplit(address)
    if host_of(address) != host_of(settings.url) or page.scheme not in (given.scheme, "https"):
        public = {name: value for name, value in settings.headers.items() if PUBLIC_HEADER.fullmatch(name.title())}
        return settings.but(url=address, site=None, headers=public, cookies={}, basic_auth=None)
    if credentials := given.netloc.rpartition("@")[0]:
        address = address.replace("://", f"://{credentials}@", 1)
    return settings.but(url=address, site=None)


def fetch_robots(settings: JobSettings, start: str, open_fetch: OpenFetch, timeout: float = FETCH_SECONDS) -> str:
    """As RFC 9309 has it, a site with no such file allows everything, and one that fails to serve it allows nothing."""
    try:
        body = fetch_file(settings, normal_address("/robots.txt", start) or start, open_fetch, timeout).body
    except SiteFailed as error:
        status = error.site_status or HTTPStatus.INTERNAL_SERVER_ERROR
        if error.code == "too_many_redirects" or (status < 500 and status != HTTPStatus.TOO_MANY_REQUESTS):
            return ""
        raise
    text = body.decode("utf-16" if body.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
    return text if len(text) <= _MAX_STORED_ROBOTS else text[:_MAX_STORED_ROBOTS].rpartition("\n")[0]


def require_allowed(access: SiteAccess) -> None:
    if not access.robots.allows(access.start):
        raise Unreadable(
            "The site's robots.txt does not allow this address to be crawled. Watch its pages one by one instead.",
            code="robots_disallowed",
        )


def fetch_file(
    settings: JobSettings, address: str, open_fetch: OpenFetch, timeout: float, max_bytes: int | None = None
) -> Document:
    own = settings_for(settings, address)
    with open_fetch() as fetch:
        return fetch(
            PageRequest(own.url, own.request_headers(), proxy=own.proxy, as_sent=True, max_bytes=max_bytes), timeout
        )
