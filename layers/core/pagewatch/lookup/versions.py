"""Find the stored version of a page that an argument names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from pagewatch.domain.spelling import unquoted
from pagewatch.errors import BadRequest, NotFound
from pagewatch.lookup.events import find_event
from pagewatch.lookup.interface import Interface
from pagewatch.lookup.periods import read_period

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import JobView


def find_version(
    client: Client, job: JobView, name: str, page: str | None, interface: Interface, *, or_first: bool = False
) -> str:
    """The version's id, or "current".

    A date before the first kept version is an error, because no other version is evidence of that day. With
    `or_first`, and for an age, the first version is taken in its place, and the user is told. `page` is for a site.
    """
    option, title, settings = interface.option("page"), interface.title(job), job.settings()
    has_pages = "site" in settings or "documents" in settings
    # A job that has stopped watching its documents still has their versions.
    if page is not None and not has_pages and not (page and next(client.page_versions(job.id, unquoted(page)), None)):
        raise BadRequest(f"{option} is for a site or linked documents, and {title} watches one page.")
    if name.startswith("ver_"):
        return name
    if page:
        return _page_version(client, job, name, page, or_first, interface)
    if "site" in settings:
        raise BadRequest(
            f"Each page of a site has versions of its own. Name one with {option}, by its address or path."
        )
    if name == "current":
        return name
    if name.startswith("evt_"):
        event = find_event(client, job, name, interface)
        if event.pages:
            raise BadRequest(f"{name} is about linked documents. Name one with {option}, by its address or path.")
        if event.after:
            return event.after
        raise NotFound(f"{name} is not a change, so it has no version.")
    if not (kept := sorted((version.id for version in client.page_versions(job.id, job.url)), reverse=True)):
        raise NotFound(f"{title} has no version: the page has not been read yet.", code="version_not_found")
    return kept[-1] if name == "first" else _version_at(title, kept, name, or_first, interface)


def _page_version(client: Client, site: JobView, name: str, page: str, or_first: bool, interface: Interface) -> str:
    kept = {version.id: version for version in client.page_versions(site.id, unquoted(page))}
    if not (newest_first := sorted(kept, reverse=True)):
        raise NotFound(
            f"{interface.title(site)} has no version of that page. Check its address, or give it in full.",
            code="version_not_found",
        )
    url = kept[newest_first[0]].url
    if name == "first":
        return newest_first[-1]
    if name == "current":
        if kept[newest_first[0]].replaced_at:
            interface.tell(f"{url} is gone or no longer watched, so its last version is used.")
        return newest_first[0]
    moment = find_event(client, site, name, interface).checked_at if name.startswith("evt_") else name
    return _version_at(url, newest_first, moment, or_first, interface, {id: kept[id].replaced_at for id in kept})


def _version_at(
    title: str,
    newest_first: Iterable[str],
    name: str,
    or_first: bool,
    interface: Interface,
    replaced: Mapping[str, str | None] = {},
) -> str:
    """`replaced` says when versions ended, where the next one may not be kept."""
    now = datetime.now(UTC)
    try:
        period = read_period(name, now)
    except BadRequest as error:
        raise BadRequest(f"{error.message} A version may also be first, current or an event id.") from None
    if period.start > now:
        raise BadRequest(f"{name} is in the future. The newest version is called current.")
    for version in newest_first:
        if _fetched_at(version) >= period.end:
            continue
        if (end := replaced.get(version)) and datetime.fromisoformat(end) < period.start:
            raise NotFound(
                f"No version of {title} is kept for {name}. The one before, {version}, ended on {interface.time(end)}.",
                code="version_not_found",
            )
        return version
    first_time = interface.time(_fetched_at(version).isoformat())
    too_early = f"No version of {title} is as old as {name}. The first that is kept is from {first_time}"
    if not (or_first or period.is_age):
        raise NotFound(f"{too_early}, and is called first.", code="version_not_found")
    interface.tell(f"{too_early}, so that one is used.")
    return version


def _fetched_at(version: str) -> datetime:
    from pagewatch.domain.ids import blob_time

    return datetime.fromtimestamp(blob_time(version) / 1000, UTC)
