"""The action `page_versions`: the kept versions of all that a job watches, or of one page or document."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from pagewatch.domain.rows import Job
from pagewatch.domain.site_rows import OWN_PAGE, PastVersion, SitePage
from pagewatch.domain.watch_api import PageVersions, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.service.jobs.site_pages import id_of_page
from pagewatch.service.records.timeline import Sighting, current, of_page, unrecorded
from pagewatch.store.protocols import LAST_ID, State
from pagewatch.store.queries import just_after, rows_of

_PER_ANSWER = 1000


def page_versions(engine: Engine, request: PageVersions) -> WatchAnswer:
    job = engine.job(request.job_id)
    only = id_of_page(engine.state, job, request.page) if request.page else ""
    found = list(islice(_versions(engine.state, job, only, request.cursor), _PER_ANSWER))
    return WatchAnswer(
        versions=[each.view() for _, each in found], next_cursor=found[-1][0] if len(found) == _PER_ANSWER else None
    )


def _versions(state: State, job: Job, only: str, cursor: str | None) -> Iterator[tuple[str, Sighting]]:
    """Each with its row's id as a cursor. The current ones come first, so one replaced meanwhile is not missed."""
    low, high = just_after(cursor) if cursor else only, only + LAST_ID
    has_own = not job.settings.site and only in ("", OWN_PAGE)
    if has_own and not cursor and (own := current(state, job, OWN_PAGE)):
        yield OWN_PAGE, own
    if "." not in low:
        pages = rows_of(state, SitePage, job.job_id, low=low, high=high)
        yield from ((page.id, found) for page in pages if (found := of_page(job, page)))
        low = only
    older = ((f"{OWN_PAGE}.{each.version}", each) for each in (unrecorded(state, job) if has_own else ()))
    yield from (pair for pair in older if pair[0] >= low)
    for past in rows_of(state, PastVersion, job.job_id, low=low, high=high):
        yield past.id, Sighting.of_past(past)
