"""The kept versions of one page in the order of time, and which of them stood at a given moment."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pagewatch.check.sightings import last_seen, page_last_seen
from pagewatch.domain.ids import blob_time, version_floor
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import Job
from pagewatch.domain.site_rows import OWN_PAGE, PastVersion, SitePage
from pagewatch.domain.time import SECOND, iso
from pagewatch.domain.watch_api import VersionView
from pagewatch.errors import NotFound
from pagewatch.store.protocols import LAST_ID, State
from pagewatch.store.queries import entries_after, rows_of


class Sighting(NamedTuple):
    """For how long a version stood. Earlier formats did not note when it was last seen."""

    version: str
    address: str
    last_seen_at: int | None = None
    replaced_at: int | None = None
    quietly: bool = False

    @property
    def first_seen_at(self) -> int:
        return blob_time(self.version)

    @classmethod
    def of_past(cls, past: PastVersion) -> Sighting:
        return cls(past.version, past.address, past.last_seen_at, past.replaced_at, past.quietly)

    def view(self) -> VersionView:
        return VersionView(
            id=self.version,
            url=mask_secrets(self.address),
            fetched_at=iso(self.first_seen_at),
            last_seen_at=iso(self.last_seen_at) if self.last_seen_at else None,
            replaced_at=iso(self.replaced_at) if self.replaced_at else None,
        )


def of_page(job: Job, page: SitePage) -> Sighting | None:
    if page.baseline is None:
        return None
    return Sighting(page.baseline.version, page.address, page_last_seen(job, page), page.removed_at)


def current(state: State, job: Job, page_id: str) -> Sighting | None:
    if page_id == OWN_PAGE:
        return Sighting(job.baseline.version, job.settings.url, last_seen(job)) if job.baseline else None
    page = state.get(SitePage, job.job_id, page_id)
    return of_page(job, page) if page else None


def unrecorded(state: State, job: Job) -> list[Sighting]:
    """The versions of a job's own page that were replaced under an earlier format, and so only history names."""
    first = state.rows(PastVersion, job.job_id, low=OWN_PAGE, high=OWN_PAGE + LAST_ID, limit=1)
    oldest_recorded = first[0].version if first else job.baseline.version if job.baseline else LAST_ID
    found: dict[str, Sighting] = {}
    for entry in entries_after(state, job.job_id, 0):
        if entry.before and entry.before < oldest_recorded:
            found[entry.before] = Sighting(entry.before, entry.event.url, None, entry.at, bool(entry.event.rules))
        if entry.after and entry.after >= oldest_recorded:
            break
        if entry.after:
            found[entry.after] = Sighting(entry.after, entry.event.url)
    return sorted(found.values())


def sighting_of(state: State, job: Job, version: str, likely_page: str) -> Sighting | None:
    """`likely_page` spares a search of all the job's pages, which is needed only if that page was redirected."""
    for page_id in (OWN_PAGE, likely_page):
        if (now := current(state, job, page_id)) and now.version == version:
            return now
        if past := state.get(PastVersion, job.job_id, f"{page_id}.{version}"):
            return Sighting.of_past(past)
    return next((each for each in _of_all_pages(state, job) if each.version == version), None)


def _of_all_pages(state: State, job: Job) -> Iterator[Sighting]:
    yield from filter(None, (of_page(job, page) for page in rows_of(state, SitePage, job.job_id)))
    yield from map(Sighting.of_past, rows_of(state, PastVersion, job.job_id, low=OWN_PAGE + LAST_ID))


def standing_at(state: State, job: Job, page_id: str, moment: int) -> tuple[Sighting, str | None]:
    """The last version that was found by that moment, and a note if it was not seen again afterwards."""
    found = _last_found_by(state, job, page_id, moment)
    if found.replaced_at and found.replaced_at <= moment:
        if not found.quietly:
            raise NotFound(
                f"at: no version is kept for that time. The one before, {found.version}, "
                f"ended at {iso(found.replaced_at)}.",
                code="version_not_found",
            )
        return found, (
            f"The version of that time has expired. This is the one before it, which stood until "
            f"{iso(found.replaced_at)}. The page changed only in quiet ways in between."
        )
    if found.last_seen_at is None or moment // SECOND <= found.last_seen_at // SECOND:
        return found, None
    later = f"It was found changed or gone at {iso(found.replaced_at)}" if found.replaced_at else None
    return (
        found,
        f"The page was last seen like this at {iso(found.last_seen_at)}. {later or 'No check has read it since'}.",
    )


def _last_found_by(state: State, job: Job, page_id: str, moment: int) -> Sighting:
    now = current(state, job, page_id)
    if now and now.first_seen_at <= moment:
        return now
    high = f"{page_id}.{version_floor(moment + 1)}"
    if past := state.rows(PastVersion, job.job_id, low=page_id, high=high, limit=1, descending=True):
        return Sighting.of_past(past[0])
    older = unrecorded(state, job) if page_id == OWN_PAGE else []
    if found := [each for each in older if each.first_seen_at <= moment]:
        return found[-1]
    later = state.rows(PastVersion, job.job_id, low=page_id, high=page_id + LAST_ID, limit=1)
    first = older[0] if older else Sighting.of_past(later[0]) if later else now
    reason = f"The first that is kept is from {iso(first.first_seen_at)}" if first else "The page has not been read"
    raise NotFound(f"at: no version is as old as that. {reason}.", code="version_not_found")
