"""Which of some addresses are watched already, with whatever settings."""

from __future__ import annotations

import re
from concurrent.futures import ThreadPoolExecutor

from pagewatch.domain.dashboard_api import FindWatched, WatchedAddresses
from pagewatch.domain.rows import Job, url_position
from pagewatch.engine import Engine

_THREADS = 16


def without_anchor(url: str) -> str:
    """A fragment that only names a place on the page is dropped. One such as #/plans chooses an application's page."""
    return re.sub(r"#[^/!=]*$", "", url)


def find_watched(engine: Engine, request: FindWatched) -> WatchedAddresses:
    """Addresses that differ only in their scheme, a leading www., a final slash or an anchor count as one."""

    def job_for(url: str) -> str | None:
        page = without_anchor(url).removesuffix("/")
        for spelling in dict.fromkeys([url, page, f"{page}/"]):
            if jobs := engine.state.listing(Job, limit=1, prefix=url_position(spelling))[0]:
                return jobs[0].job_id
        return None

    with ThreadPoolExecutor(_THREADS) as pool:
        found = zip(request.urls, pool.map(job_for, request.urls), strict=True)
    return WatchedAddresses(jobs={url: job_id for url, job_id in found if job_id})
