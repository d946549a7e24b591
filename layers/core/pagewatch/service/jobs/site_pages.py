"""The actions `site_pages` and `changed_pages`: the pages of a site, and those that one of its events is about."""

from __future__ import annotations

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable
from urllib.parse import unquote

from pagewatch.crawl.site_access import page_id, start_address
from pagewatch.domain.echoes import without_echoes
from pagewatch.domain.event import PageChange
from pagewatch.domain.request import MASK, host_of, mask_secrets
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.site_rows import OWN_PAGE, SitePage, page_position, page_status_label
from pagewatch.domain.watch_api import ChangedPages, SitePages, SitePageView, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, NotFound
from pagewatch.service.jobs.job_history import history_entry
from pagewatch.sites.addresses import normal_address
from pagewatch.store.event_blobs import pages_of_event
from pagewatch.store.protocols import State
from pagewatch.store.queries import rows_of

_MOST_SEARCH_WORDS = 10


def site_pages(engine: Engine, request: SitePages) -> WatchAnswer:
    job, position = site_job(engine, request.job_id), None
    if request.page:
        page = engine.state.get(SitePage, job.job_id, id_of_page(engine.state, job, request.page))
        pages = [page] if page else []
    else:
        pages, position = _listed(engine.state, job, request)
    answer = WatchAnswer(
        pages=[view for page in pages if (view := _view(page))],
        next_cursor=position and urlsafe_b64encode(position.encode()).decode(),
    )
    return without_echoes(answer, job.settings.url)


def changed_pages(engine: Engine, request: ChangedPages) -> WatchAnswer:
    job = site_job(engine, request.job_id)
    edits = pages_of_event(engine.blobs, history_entry(engine, job.job_id, request.event_id))
    if request.page:
        forms = _forms(job, request.page)
        if not (edits := [pages for pages in edits if any(page.url in forms for page in pages)]):
            raise _not_about_it()
    pages = [page for pages in edits for page in pages]
    start = int(request.cursor or 0)
    end = start + request.limit
    answer = WatchAnswer(
        changed_pages=[page.as_change() for page in pages[start:end]],
        next_cursor=str(end) if end < len(pages) else None,
    )
    return without_echoes(answer, job.settings.url)


def changed_page(engine: Engine, job: Job, entry: HistoryEntry, page: str) -> PageChange:
    forms = _forms(job, page)
    if found := next((one for pages in pages_of_event(engine.blobs, entry) for one in pages if one.url in forms), None):
        return found.as_change()
    raise _not_about_it()


def _forms(job: Job, page: str) -> set[str]:
    address = mask_secrets(_address(job, page))
    return {page, address, address.removesuffix("/"), f"{address}/"}


def _not_about_it() -> NotFound:
    return NotFound("page: this event is not about that page. Give its address in full.", code="page_not_found")


def site_job(engine: Engine, job_id: str) -> Job:
    job = engine.job(job_id)
    if not (job.settings.site or job.progress.rounds or job.settings.documents):
        raise BadRequest("job_id: this job watches one page and not a site, so its history names its versions.")
    return job


def id_of_page(state: State, job: Job, page: str) -> str:
    """An address may be given as it is shown, with its secrets masked."""
    if not job.settings.site and (
        page == mask_secrets(job.settings.url) or page_id(_address(job, page)) == page_id(start_address(job.settings))
    ):
        return OWN_PAGE
    if MASK in page:
        found, _ = state.listing(SitePage, prefix=page_position(job.job_id, page), limit=1)
        if found:
            return found[0].id
    id = page_id(_address(job, page))
    if job.settings.has_document_rounds and not state.get(SitePage, job.job_id, id):
        return _document_named(state, job, page) or id
    return id


def _document_named(state: State, job: Job, name: str) -> str | None:
    """A document may be on any host, so the end of its address names it too."""
    end = "/" + unquote(name.strip()).lstrip("/")
    found = [page for page in rows_of(state, SitePage, job.job_id) if unquote(page.address).endswith(end)]
    if len(found) > 1:
        raise BadRequest("page: several of the job's documents have that name. Give its address in full.")
    return found[0].id if found else None


def _address(job: Job, page: str) -> str:
    """A page may be named by its address, with or without the scheme, or by its path from the site's address."""
    start = job.progress.start or start_address(job.settings)
    if page.strip().lower().removeprefix("www.").startswith(host_of(start).removeprefix("www.")):
        page = f"//{page.strip()}"
    is_folder = "." not in start.partition("?")[0].rpartition("/")[2]
    if address := normal_address(page, start.partition("?")[0].rstrip("/") + "/" if is_folder else start):
        return address
    raise BadRequest("page: give the address of one of the site's pages, or its path.")


def _listed(state: State, job: Job, request: SitePages) -> tuple[list[SitePage], str | None]:
    terms = list(dict.fromkeys((request.search or "").casefold().split()))[:_MOST_SEARCH_WORDS]
    terms += [page_status_label(request.status)] if request.status else []
    try:
        after = urlsafe_b64decode(request.cursor).decode() if request.cursor else None
    except ValueError:
        raise BadRequest("cursor: give the next_cursor of an earlier answer.") from None
    if job.progress.has_unlisted_pages:
        return _listed_in_memory(rows_of(state, SitePage, job.job_id), terms, after, request.limit)
    return state.listing(SitePage, prefix=f"{job.job_id} ", after=after, containing=terms, limit=request.limit)


def _listed_in_memory(
    pages: Iterable[SitePage], terms: list[str], after: str | None, limit: int
) -> tuple[list[SitePage], str | None]:
    matching = {
        listing.position: page
        for page in pages
        if (listing := page.listing) and listing.position > (after or "") and all(t in listing.labels for t in terms)
    }
    positions = sorted(matching)
    return [matching[at] for at in positions[:limit]], positions[limit - 1] if len(positions) > limit else None


def _view(page: SitePage) -> SitePageView | None:
    if page.status is None:
        return None
    return SitePageView(
        url=mask_secrets(page.address),
        title=page.title,
        status=page.status,
        version=page.baseline.version if page.baseline and page.status != "removed" else None,
        last_change_at=page.last_change_at,
        removed_at=page.removed_at,
        error=page.error,
    )
