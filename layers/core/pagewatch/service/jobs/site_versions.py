"""The action `page_versions`: the kept versions of a site's pages, or of one of them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from pagewatch.crawl.site_access import page_id, start_address
from pagewatch.domain.ids import blob_time
from pagewatch.domain.request import host_of, mask_secrets
from pagewatch.domain.rows import Job
from pagewatch.domain.site_rows import PastVersion, SitePage
from pagewatch.domain.time import iso
from pagewatch.domain.watch_api import PageVersions, VersionView, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest
from pagewatch.sites.addresses import normal_address
from pagewatch.store.protocols import LAST_ID, State
from pagewatch.store.queries import just_after, rows_of

_PER_ANSWER = 1000


def page_versions(engine: Engine, request: PageVersions) -> WatchAnswer:
    job = engine.job(request.job_id)
    if not job.settings.site:
        raise BadRequest("job_id: this job watches one page and not a site, so its history names its versions.")
    only = _id_of(job, request.page) if request.page else ""
    found = list(islice(_versions(engine.state, job.job_id, only, request.cursor), _PER_ANSWER))
    return WatchAnswer(
        versions=[view for _, view in found], next_cursor=found[-1][0] if len(found) == _PER_ANSWER else None
    )


def _id_of(job: Job, page: str) -> str:
    """A page may be named by its address, with or without the scheme, or by its path from the site's address."""
    start = job.progress.start or start_address(job.settings)
    if page.strip().lower().removeprefix("www.").startswith(host_of(start).removeprefix("www.")):
        page = f"//{page.strip()}"
    is_folder = "." not in start.partition("?")[0].rpartition("/")[2]
    if address := normal_address(page, start.partition("?")[0].rstrip("/") + "/" if is_folder else start):
        return page_id(address)
    raise BadRequest("page: give the address of one of the site's pages, or its path.")


def _versions(state: State, job_id: str, only: str, cursor: str | None) -> Iterator[tuple[str, VersionView]]:
    """Each with its row's id as a cursor. The current ones come first, so one replaced meanwhile is not missed."""
    low, high = just_after(cursor) if cursor else only, only + LAST_ID
    if "." not in low:
        for page in rows_of(state, SitePage, job_id, low=low, high=high):
            if page.baseline:
                yield page.id, _view(page.baseline.version, page.address)
        low = only
    for past in rows_of(state, PastVersion, job_id, low=low, high=high):
        yield past.id, _view(past.version, past.address).but(replaced_at=iso(past.replaced_at))


def _view(version: str, address: str) -> VersionView:
    return VersionView(id=version, url=mask_secrets(address), fetched_at=iso(blob_time(version)))
