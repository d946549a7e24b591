"""The versions of a site's pages. A page's row names its current one, and each earlier one has a row of its own."""

from __future__ import annotations

from pagewatch.check.sightings import page_last_seen
from pagewatch.domain.rows import Job
from pagewatch.domain.site_rows import OWN_PAGE, FoundChange, PastVersion, SitePage
from pagewatch.domain.time import DAY
from pagewatch.store.protocols import MAX_WRITES, State
from pagewatch.store.queries import rows_of


def replaced_versions(
    job: Job, old: SitePage, new: SitePage | None, now: int, *, quietly: bool = False
) -> list[PastVersion]:
    """The row to commit when `new` takes the place of `old`, if that ends a version."""
    if old.baseline is None or (new and new.baseline and new.baseline.version == old.baseline.version):
        return []
    ended = now if new and new.baseline else old.removed_at or now
    id = f"{old.id}.{old.baseline.version}"
    return [
        PastVersion(
            job_id=old.job_id,
            id=id,
            address=old.address,
            replaced_at=ended,
            quietly=quietly,
            last_seen_at=page_last_seen(job, old),
        )
    ]


def expire_page_versions(state: State, job: Job, now: int, quiet_retention: int) -> set[str | None]:
    """Forget the past versions that have expired, and return the names of all that are still needed.

    A version passes from its page to a found change and then to history, so they are read in that order.
    """
    needed: set[str | None] = {page.baseline.version for page in rows_of(state, SitePage, job.job_id) if page.baseline}
    for change in rows_of(state, FoundChange, job.job_id):
        needed |= {change.page.before, change.page.after}
    expired = []
    follows_quietly = False
    for past in rows_of(state, PastVersion, job.job_id):
        # Of a run of versions that differ only quietly, the first stays to show what the job's page said then.
        is_own = past.id.startswith(OWN_PAGE)
        is_passing, follows_quietly = past.quietly and (follows_quietly or not is_own), past.quietly
        if now < past.replaced_at + (quiet_retention if is_passing else job.settings.retention_days * DAY):
            needed.add(past.version)
        else:
            expired.append(past)
        if len(expired) == MAX_WRITES:
            state.commit(remove=expired)
            expired = []
    if expired:
        state.commit(remove=expired)
    return needed
