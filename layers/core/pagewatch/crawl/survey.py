"""Find as many of a site's pages as a preview has time for. Nothing is stored."""

from __future__ import annotations

import contextlib
import hashlib
import math
from collections import deque
from collections.abc import Iterator

from pagewatch.check.shared_fetch import FetchPage, SharedFetch
from pagewatch.crawl.round_report import ONLY_ONE_PAGE
from pagewatch.crawl.site_access import MAX_SITEMAPS, OpenFetch, SiteAccess, fetch_file, page_id
from pagewatch.crawl.start_page import locate_start
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import Job
from pagewatch.domain.time import Deadline
from pagewatch.domain.watch_api import SitePreview, SkippedAddress
from pagewatch.engine import Engine
from pagewatch.errors import PagewatchError
from pagewatch.page.parsed import Page
from pagewatch.sites.action_guard import LEADS_TO_ACTION
from pagewatch.sites.actions import Action
from pagewatch.sites.crawl_order import crawl_order
from pagewatch.sites.sameness import leads_deeper

MAX_PAGES_SHOWN = 200
MAX_PAGES_FOLLOWED = 20
SURVEY_SECONDS = 8


def survey(
    engine: Engine, job: Job, start_page: Page | None, deadline: Deadline, tried: Page | None = None
) -> tuple[SitePreview, str | None]:
    """Also returns any warning. `start_page` is as the job would read it, if the site has one.

    `tried` is the same page as a trial render showed it, if that did not make the job use the browser.
    """
    gap = 0.0

    @contextlib.contextmanager
    def open_fetch() -> Iterator[FetchPage]:
        engine.sleep(gap)
        yield SharedFetch(engine.fetcher, conditional=False)

    start, robots_text = locate_start(engine, job, open_fetch)
    access = SiteAccess.of(job.settings, start, robots_text)
    seconds_a_page = max(1 / engine.host_rate, access.robots.crawl_delay)
    gap = min(access.robots.crawl_delay, SURVEY_SECONDS / 4)
    deadline = Deadline(min(SURVEY_SECONDS, deadline.left / 2))
    skipped: dict[str, Action] = {}
    listed, has_all_sitemaps = _from_sitemaps(access, open_fetch, deadline, skipped)
    found: dict[str, str]
    if start.is_sitemap:
        found, has_all_links = {}, True
    elif start_page and start_page.document.rendered:  # There is no time to render the pages that it links to.
        links = [start.address, *_links(access, start_page, skipped)]
        found, has_all_links = {page_id(link): link for link in links}, len(links) == 1
    else:
        found, has_all_links = _from_links(access, open_fetch, deadline, skipped, 1 if listed else MAX_PAGES_FOLLOWED)
    if tried and start_page:
        in_markup = {*found, *map(page_id, access.links(start_page).plain)}
        from_scripts = {
            page_id(link): link for link in _links(access, tried, skipped) if page_id(link) not in in_markup
        }
        found, has_all_links = found | from_scripts, has_all_links and not from_scripts
    has_only_listed = bool(listed) and found.keys() - listed.keys() <= {page_id(start.address)}
    ruled_out = {page_id(address) for address, action in skipped.items() if access.binds_other_links(action)}
    known = {id: address for id, address in (listed | found).items() if id not in ruled_out}
    left_out = [(address, action) for address, action in skipped.items() if page_id(address) not in known]

    pages = crawl_order(address for address in known.values() if access.bounds.watches(address))
    count = min(len(pages), access.max_pages)
    preview = SitePreview(
        pages=[mask_secrets(page) for page in pages[: min(count, MAX_PAGES_SHOWN)]],
        count=count,
        is_complete=has_all_sitemaps and (has_all_links or has_only_listed),
        skipped=[SkippedAddress(url=mask_secrets(url), reason=each.reason) for url, each in left_out[:MAX_PAGES_SHOWN]],
        skipped_count=len(left_out),
        round_seconds=math.ceil(count * seconds_a_page),
    )
    if len(pages) > count:
        return preview, f"The site has more pages than max_pages ({count:,})."
    return preview, ONLY_ONE_PAGE if len(known) == 1 and not start.is_sitemap else None


def _from_sitemaps(
    access: SiteAccess, open_fetch: OpenFetch, deadline: Deadline, skipped: dict[str, Action]
) -> tuple[dict[str, str], bool]:
    found: dict[str, str] = {}
    sitemaps = access.first_sitemaps
    for address in sitemaps:  # The list grows as indexes are read.
        if not deadline.left or len(found) > access.max_pages or len(sitemaps) > MAX_SITEMAPS:
            return found, False
        with contextlib.suppress(PagewatchError):
            pages, acting, more = access.sitemap(address, open_fetch, deadline.left)
            skipped |= acting
            found |= {page_id(page): page for page in pages}
            sitemaps += [sitemap for sitemap in more if sitemap not in sitemaps]
    return found, True


def _from_links(
    access: SiteAccess, open_fetch: OpenFetch, deadline: Deadline, skipped: dict[str, Action], follow: int
) -> tuple[dict[str, str], bool]:
    start = access.start.address
    found, waiting = {page_id(start): start}, deque([start])
    bodies: set[bytes] = set()
    for _ in range(follow):
        if not waiting or not deadline.left:
            break
        address = waiting.popleft()
        if address in skipped and access.binds_other_links(skipped[address]):
            continue
        try:
            document = fetch_file(access.settings, address, open_fetch, deadline.left, guard=access.guard)
            links = _links(access, Page(document), skipped)
        except PagewatchError as error:
            del found[page_id(address)]
            if error.code == LEADS_TO_ACTION:
                skipped[address] = Action(error.message)
            continue
        if (body := hashlib.sha256(document.body).digest()) in bodies and leads_deeper(address, links):
            del found[page_id(address)]
            continue
        bodies.add(body)
        new = {page_id(link): link for link in links if page_id(link) not in found}
        found |= new
        waiting += crawl_order(new.values())
    return found, not waiting


def _links(access: SiteAccess, page: Page, skipped: dict[str, Action]) -> list[str]:
    """The links that a round would follow. The others are added to `skipped`."""
    plain, acting = access.links(page)
    skipped |= {
        link: action
        for link, action in acting.items()
        if access.is_open(link) and (link not in skipped or skipped[link].is_of_link)
    }
    skipped |= {link: action for link in filter(access.is_open, plain) if (action := access.action_at(link))}
    return list(filter(access.may_visit, plain))
