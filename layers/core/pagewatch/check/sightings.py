"""When a version was last seen. An unchanged check writes nothing for that but the time in the job's own row."""

from __future__ import annotations

from pagewatch.domain.ids import blob_time
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import Job
from pagewatch.domain.site_rows import OWN_PAGE, PastVersion, SitePage


def last_seen(job: Job) -> int | None:
    """The last check that found the job's page as its baseline has it."""
    if job.baseline is None:
        return None
    checked = job.last_seen_at if job.failures else job.last_check_at
    return max(checked or 0, job.baseline.read_at, blob_time(job.baseline.version))


def page_last_seen(job: Job, page: SitePage) -> int | None:
    """The same for a page that rounds visit. Its row is not written at each visit, so the round's start stands in."""
    if page.baseline is None:
        return None
    is_in_sight = not (page.last_seen_at or page.failures or page.removed_at)
    visited = job.progress.last_round_at if is_in_sight else page.last_seen_at
    return max(visited or 0, page.baseline.read_at, blob_time(page.baseline.version))


def ended_version(old: Job, new: Job, now: int, *, quietly: bool = False) -> list[PastVersion]:
    """The row to commit when `new` takes the place of `old`, if that ends a version of the job's page."""
    if old.baseline is None or (new.baseline and new.baseline.version == old.baseline.version):
        return []
    id, url = f"{OWN_PAGE}.{old.baseline.version}", old.settings.url
    return [
        PastVersion(
            job_id=old.job_id,
            id=id,
            address=mask_secrets(url),
            replaced_at=now,
            quietly=quietly,
            last_seen_at=last_seen(old),
        )
    ]
