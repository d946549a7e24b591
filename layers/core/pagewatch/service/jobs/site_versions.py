"""The action `page_versions`: the kept versions of a site's pages, or of one of them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from pagewatch.domain.ids import blob_time
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.site_rows import PastVersion, SitePage
from pagewatch.domain.time import iso
from pagewatch.domain.watch_api import PageVersions, VersionView, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.service.jobs.site_pages import id_of_page, site_job
from pagewatch.store.protocols import LAST_ID, State
from pagewatch.store.queries import just_after, rows_of

_PER_ANSWER = 1000


def page_versions(engine: Engine, request: PageVersions) -> WatchAnswer:
    job = site_job(engine, request.job_id)
    only = id_of_page(engine.state, job, request.page) if request.page else ""
    found = list(islice(_versions(engine.state, job.job_id, only, request.cursor), _PER_ANSWER))
    return WatchAnswer(
        versions=[view for _, view in found], next_cursor=found[-1][0] if len(found) == _PER_ANSWER else None
    )


def _versions(state: State, job_id: str, only: str, cursor: str | None) -> Iterator[tuple[str, VersionView]]:
    """Each with its row's id as a cursor. The current ones come first, so one replaced meanwhile is not missed."""
    low, high = just_after(cursor) if cursor else only, only + LAST_ID
    if "." not in low:
        for page in rows_of(state, SitePage, job_id, low=low, high=high):
            if page.baseline:
                yield page.id, _view(page.baseline.version, page.address, page.removed_at)
        low = only
    for past in rows_of(state, PastVersion, job_id, low=low, high=high):
        yield past.id, _view(past.version, past.address, past.replaced_at)


def _view(version: str, address: str, replaced_at: int | None) -> VersionView:
    until = iso(replaced_at) if replaced_at else None
    return VersionView(id=version, url=mask_secrets(address), fetched_at=iso(blob_time(version)), replaced_at=until)
