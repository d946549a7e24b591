"""Wait for a round over a site's pages, which the API starts and does not wait for."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from pagewatch.cli import display
from pagewatch.cli.common import act
from pagewatch.cli.terminal import progress

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.event import Event
    from pagewatch.domain.watch_api import JobView

_POLL_SECONDS = 0.5
_STALLED_AFTER_SECONDS = 150  # A stack may take a minute to go on with a round, and a batch of pages a little longer.


def is_site(job: JobView) -> bool:
    return "site" in job.settings()


def has_rounds(job: JobView) -> bool:
    return is_site(job) or "documents" in job.settings()


def wait_for_rounds(client: Client, sites: Sequence[JobView]) -> tuple[list[JobView], Counter[str]]:
    """The jobs as their rounds left them, and the outcomes of this client's own background work.

    `sites` are the jobs as they were before the rounds started.
    """
    current, polled_at, moved_at = list(sites), 0.0, time.monotonic()
    with progress("Reading pages") as report:

        def poll(*_: int) -> None:
            nonlocal current, polled_at, moved_at
            if time.monotonic() - polled_at < _POLL_SECONDS:
                return
            before, current, polled_at = _visited(current), _as_now(client, sites), time.monotonic()
            moved_at = moved_at if _visited(current) == before else polled_at
            expected = sum(job.site_pages or job.linked_documents or 0 for job in sites)
            report(_visited(current), max(expected, _visited(current)) if expected else None)

        outcomes = client.wait(poll)
        # The round may be in other hands: those of an API, or of `serve` on the same folder.
        polled_at = 0.0
        poll()
        while not all(map(has_ended, sites, current)):
            if time.monotonic() - moved_at > _STALLED_AFTER_SECONDS:
                break
            time.sleep(_POLL_SECONDS)
            poll()
    return _as_now(client, sites), outcomes


def has_ended(before: JobView, now: JobView) -> bool:
    """Whether a round has ended or failed since `before`, and no other is to follow it at once."""
    is_idle = now.round_checked is None and (now.staleness_seconds is None or now.staleness_seconds < 0)
    return now.last_check_at != before.last_check_at and bool(is_idle or now.error)


def newest_event_id(client: Client, job: JobView) -> str:
    return next((event.id for event in client.history(job.id, page_size=1)), "")


def round_reports(client: Client, before: JobView, now: JobView, started: Event, after_id: str) -> list[Event]:
    """What `check` would have answered, had it waited: the round's changes, its failure, or that nothing changed."""
    newer = takewhile(lambda event: event.id > after_id, client.history(now.id))
    events: list[Event] = [event for event in newer if event.type in ("watch.changed", "watch.suppressed")]
    events.reverse()
    if not has_ended(before, now):
        display.hint(f"The round of {display.title(now)} has not ended. Its changes will be in `pagewatch history`.")
        return [*events, started]
    if now.error:
        return [*events, started.but(type="watch.error", error=now.error, error_code=now.error_code, note=None)]
    return events or [started.but(type="watch.unchanged", note=None)]


def document_reports(client: Client, before: JobView, now: JobView, reports: list[Event], after_id: str) -> list[Event]:
    """The reports of a page's check, with what the round of its documents then found."""
    newer = takewhile(lambda event: event.id > after_id, client.history(now.id))
    told = {event.id for event in reports}
    found: list[Event] = [event for event in newer if event.pages and event.id not in told]
    if not has_ended(before, now):
        display.hint(f"The documents of {display.title(now)} are still being read. See `pagewatch history` later.")
    elif now.warning:
        display.show_troubles([now.but(error=None)])
    return [event for event in reports if not (found and event.type == "watch.unchanged")] + found[::-1]


def _as_now(client: Client, jobs: Sequence[JobView]) -> list[JobView]:
    return [current for job in jobs for current in act(client, "get", job).jobs or []]


def _visited(jobs: Sequence[JobView]) -> int:
    return sum(job.round_checked or 0 for job in jobs)
