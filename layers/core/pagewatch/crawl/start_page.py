"""A site's start page says where the site is, and whether it is up."""

from __future__ import annotations

import contextlib
from collections import Counter
from urllib.parse import urljoin

from pagewatch.check.retrieve import NOTHING_FOUND_CODES
from pagewatch.crawl.page_check import Fetched, page_checks
from pagewatch.crawl.page_visit import why_gone
from pagewatch.crawl.site_access import (
    OpenFetch,
    SiteAccess,
    SiteStart,
    fetch_file,
    fetch_robots,
    page_id,
    require_allowed,
    settings_for,
)
from pagewatch.domain.document import Document
from pagewatch.domain.request import host_of, mask_secrets
from pagewatch.domain.rows import Job
from pagewatch.domain.site_rows import SitePage
from pagewatch.engine import Engine
from pagewatch.errors import PagewatchError, TooLarge, Unreadable
from pagewatch.sites.addresses import normal_address
from pagewatch.sites.bounds import folder_around
from pagewatch.sites.sitemap import MAX_SITEMAP_BYTES, read_sitemap

_PROBE_SECONDS = 20


def locate_start(engine: Engine, job: Job, open_fetch: OpenFetch) -> tuple[SiteStart, str]:
    """Where the site is, and the robots.txt that applies there.

    A new job follows a redirect to wherever the site is. Later, a redirect out of its bounds is a failure.
    """
    given = SiteStart.of(job)
    text = fetch_robots(job.settings, given.root, open_fetch)
    access = SiteAccess.of(job.settings, given, text)
    require_allowed(access)
    if job.progress.start:
        require_healthy_start(engine, job, access, open_fetch)
        return given, text
    start = _first_start(engine, job, access, open_fetch)
    if host_of(start.root) != host_of(given.root):
        text = fetch_robots(job.settings, start.root, open_fetch)
    require_allowed(SiteAccess.of(job.settings, start, text))
    return start, text


def require_healthy_start(engine: Engine, job: Job, access: SiteAccess, open_fetch: OpenFetch) -> None:
    """A sitemap says nothing about its site's health, and its own failure is found when it is read."""
    if access.start.is_sitemap:
        return
    landed = _landing(engine, job, access, _probe(engine, job, access, open_fetch))
    if not access.bounds.holds(landed):
        raise Unreadable(
            f"The site's address now leads to {mask_secrets(landed)}. "
            "If the site has moved, give the job that address.",
            code="site_moved",
        )


def _first_start(engine: Engine, job: Job, access: SiteAccess, open_fetch: OpenFetch) -> SiteStart:
    given, fetched = access.start.address, _probe(engine, job, access, open_fetch)
    if fetched.document and (root := _root_of_listed_pages(access, fetched.document, open_fetch)):
        return SiteStart(given, root, is_sitemap=True)
    landed = _landing(engine, job, access, fetched)
    if access.bounds.holds(landed):
        return access.start
    links = access.links(fetched.parsed).plain if fetched.parsed else []
    return SiteStart(landed, folder_around(given, landed, links))


def _root_of_listed_pages(access: SiteAccess, document: Document, open_fetch: OpenFetch) -> str | None:
    """None if the document is no sitemap. A sitemap may be kept on another host than its pages."""
    try:
        found = read_sitemap(document)
    except (Unreadable, TooLarge):
        return None
    pages = found.pages
    if found.sitemaps:
        pages = found.sitemaps
        with contextlib.suppress(PagewatchError):
            first = fetch_file(access.settings, pages[0], open_fetch, max_bytes=MAX_SITEMAP_BYTES, guard=access.guard)
            pages = read_sitemap(first).pages or pages
    origins = Counter(urljoin(page, "/") for page in pages or [access.start.address])
    return origins.most_common(1)[0][0]


def _probe(engine: Engine, job: Job, access: SiteAccess, open_fetch: OpenFetch) -> Fetched:
    """The start page is read as plain text, so that a wall or an outage shows."""
    text_only = dict.fromkeys(("selector", "json_schema", "prompt", "fields", "records", "variant"))
    settings = settings_for(job.settings, access.start.address).but(
        render="never", visual=False, conditions=[], **text_only
    )
    with page_checks(engine, access, open_fetch, _PROBE_SECONDS) as check_page:
        return check_page(job.but(settings=settings.but(notification=[]), awaits_page=False, needs_browser=False))


def _landing(engine: Engine, job: Job, access: SiteAccess, fetched: Fetched) -> str:
    """Where the start page is, after redirects. Raises if it is down."""
    start = access.start.address
    if (error := fetched.pending.error) and error.code not in NOTHING_FOUND_CODES:
        # A folder such as /docs may have pages and no page of its own. Only the loss of one is a sign of an outage.
        known = engine.state.get(SitePage, job.job_id, page_id(start))
        if why_gone(error) and (known is None or known.state == "missing"):
            return start
        raise error
    return (fetched.document and normal_address(fetched.document.url)) or start
