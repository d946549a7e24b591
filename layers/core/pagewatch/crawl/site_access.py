"""What may be asked of a site, and how: its bounds, its robots.txt and sitemaps, and which pages get its secrets."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlsplit

from pagewatch.check.linked_documents import links_in
from pagewatch.check.reading import Reading
from pagewatch.check.retrieve import FETCH_SECONDS
from pagewatch.check.shared_fetch import FetchPage
from pagewatch.check.shortcuts import read_settings
from pagewatch.domain.document import ActionGuard, Document, PageRequest
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.job import JobSettings
from pagewatch.domain.request import host_of
from pagewatch.domain.rows import Job
from pagewatch.domain.site import SiteOptions
from pagewatch.errors import SiteFailed, Unreadable
from pagewatch.fetch.http.request_chain import PUBLIC_HEADER, has_credentials
from pagewatch.page.parsed import Page
from pagewatch.sites.action_guard import action_at, is_asked_for
from pagewatch.sites.actions import Action
from pagewatch.sites.addresses import normal_address, page_key
from pagewatch.sites.bounds import SiteBounds
from pagewatch.sites.page_links import PageLinks, find_links, is_asset
from pagewatch.sites.robots import MAX_ROBOTS_BYTES, Robots
from pagewatch.sites.sitemap import MAX_SITEMAP_BYTES, read_sitemap

OpenFetch = Callable[[], AbstractContextManager[FetchPage]]
"""Waits for a turn at the host, and gives the means to fetch one page."""

MAX_SITEMAPS = 1000
_LINK_RULES_VERSION = 2
"""Raise it whenever the same page would give other links to follow."""
_ADDRESSES_PER_PAGE = 3
_SPARE_ADDRESSES = 100
_MAX_STORED_ROBOTS = min(MAX_ROBOTS_BYTES, 300_000)


class SiteStart(NamedTuple):
    address: str
    root: str
    """The address that the site's pages are under."""
    is_sitemap: bool = False

    @classmethod
    def of(cls, job: Job) -> SiteStart:
        address = job.progress.start or start_address(job.settings)
        if not job.progress.start:
            return cls(address, address)
        return cls(address, job.progress.root or address, job.progress.starts_at_sitemap)


@dataclass(frozen=True)
class SiteAccess:
    settings: JobSettings
    start: SiteStart
    bounds: SiteBounds
    robots: Robots
    has_credentials: bool

    @classmethod
    def of(cls, settings: JobSettings, start: SiteStart, robots_text: str) -> SiteAccess:
        options = settings.site or SiteOptions()
        bounds = SiteBounds(start.root, options.include, options.exclude, documents=settings.documents)
        return cls(settings, start, bounds, Robots(robots_text.encode(), start.root), has_credentials(settings))

    @cached_property
    def guard(self) -> ActionGuard:
        include = (self.settings.site or SiteOptions()).include
        return ActionGuard(self.start.root, start_address(self.settings), tuple(include), self.has_credentials)

    @property
    def link_rules(self) -> str:
        """A hash of what decides which links are followed."""
        options = self.settings.site or SiteOptions()
        documents = ["documents"] if self.settings.documents else []
        return fingerprint([_LINK_RULES_VERSION, self.has_credentials, options.include, options.exclude, *documents])

    @property
    def max_pages(self) -> int:
        return (self.settings.site or SiteOptions()).max_pages

    @property
    def max_addresses(self) -> int:
        return max_addresses(self.max_pages)

    @property
    def guessed_sitemaps(self) -> list[str]:
        """Where sitemaps usually are. A manual often has its own, which the site's robots.txt does not name."""
        folder = self.start.root.partition("?")[0].rstrip("/") + "/"
        guesses = (normal_address(path, folder) for path in ("sitemap.xml", "/sitemap.xml"))
        return list(dict.fromkeys(guess for guess in guesses if guess and self.robots.allows(guess)))

    @property
    def first_sitemaps(self) -> list[str]:
        if self.start.is_sitemap:
            return [self.start.address]
        return list(dict.fromkeys([*self.robots.sitemaps, *self.guessed_sitemaps]))[:MAX_SITEMAPS]

    def may_visit(self, address: str) -> bool:
        return self.is_open(address) and not self.action_at(address)

    def is_open(self, address: str) -> bool:
        """Whether the job's bounds and the site's robots.txt allow it. That says nothing about another host."""
        is_elsewhere = self.bounds.is_document(address) and host_of(address) != host_of(self.start.root)
        return self.bounds.may_visit(address) and (is_elsewhere or self.robots.allows(address))

    def action_at(self, address: str) -> Action | None:
        """What the address seems to do, unless the job's owner has asked for it."""
        return action_at(self.guard, address)

    def binds_other_links(self, action: Action) -> bool:
        """Whether one link that acts in this way rules its address out, whatever else leads there."""
        return self.has_credentials and not action.is_of_link

    def links(self, page: Page) -> PageLinks:
        """A site that starts at a sitemap has the pages that are listed there, and no others."""
        documents = self._documents_in(page)
        if self.start.is_sitemap:
            return PageLinks(documents, {})
        plain, acting = find_links(page, has_credentials=self.has_credentials)
        if self.settings.documents:
            plain = list(dict.fromkeys([*(link for link in plain if not self._is_outside(link)), *documents]))
            acting = {link: each for link, each in acting.items() if link not in documents}
        asked_for = [address for address, action in acting.items() if is_asked_for(self.guard, address, action)]
        return PageLinks(plain + asked_for, {link: each for link, each in acting.items() if link not in asked_for})

    def _documents_in(self, page: Page) -> list[str]:
        if not self.settings.documents or page.kind != "html":
            return []
        links = links_in(Reading(page, read_settings(self.settings)), self.settings)
        return [link.address for link in links if self.bounds.is_document(link.address) and not link.acts]

    def _is_outside(self, address: str) -> bool:
        """A document outside the site is watched only if a page's content links to it."""
        return self.bounds.is_document(address) and not self.bounds.holds(address)

    def sitemap(
        self, address: str, open_fetch: OpenFetch, timeout: float = FETCH_SECONDS
    ) -> tuple[list[str], dict[str, Action], list[str]]:
        """The pages in it that may be visited, the addresses that act, and the further sitemaps that it names."""
        found = read_sitemap(
            fetch_file(self.settings, address, open_fetch, timeout, MAX_SITEMAP_BYTES, guard=self.guard)
        )
        pages = (page for page in found.pages if not (is_asset(page) or self._is_outside(page)))
        actions = {page: self.action_at(page) for page in pages if self.is_open(page)}
        return (
            [page for page, action in actions.items() if not action],
            {page: action for page, action in actions.items() if action},
            [sitemap for sitemap in found.sitemaps if not self.action_at(sitemap)],
        )


def max_addresses(max_pages: int) -> int:
    """How many a round may visit, with redirects, dead links and pages that are not included."""
    return _ADDRESSES_PER_PAGE * max_pages + _SPARE_ADDRESSES


@lru_cache(maxsize=4096)
def page_id(address: str) -> str:
    return fingerprint(page_key(address))


def start_address(settings: JobSettings) -> str:
    return normal_address(settings.url) or settings.url


def is_own_origin(settings: JobSettings, address: str) -> bool:
    """Whether the job's secrets may go there."""
    schemes = (urlsplit(settings.url).scheme, "https")
    return (
        host_of(address) in (host_of(settings.url), host_of(start_address(settings)))
        and urlsplit(address).scheme in schemes
    )


def settings_for(settings: JobSettings, address: str) -> JobSettings:
    """The site's settings for one of its pages. Its secrets go only to the origin that they were given for."""
    given, settings = urlsplit(settings.url), settings.but(documents=False)
    if not is_own_origin(settings, address):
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
    if not access.start.is_sitemap and not access.robots.allows(access.start.address):
        raise Unreadable(
            "The site's robots.txt does not allow this address to be crawled. Watch its pages one by one instead.",
            code="robots_disallowed",
        )


def fetch_file(
    settings: JobSettings,
    address: str,
    open_fetch: OpenFetch,
    timeout: float = FETCH_SECONDS,
    max_bytes: int | None = None,
    guard: ActionGuard | None = None,
) -> Document:
    own = settings_for(settings, address)
    with open_fetch() as fetch:
        return fetch(
            PageRequest(
                own.url, own.request_headers(), proxy=own.proxy, as_sent=True, max_bytes=max_bytes, guard=guard
            ),
            timeout,
        )
