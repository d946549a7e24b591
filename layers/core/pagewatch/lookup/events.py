"""Find the events that a period, a type's word or an id names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from pagewatch.domain.event_types import EVENT_TYPES, EventType
from pagewatch.errors import BadRequest, NotFound
from pagewatch.lookup.interface import Interface
from pagewatch.lookup.periods import Period, read_period

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import HistoryEvent, JobView

TYPE_WORDS = {about.word: type for type, about in EVENT_TYPES.items() if about.is_kept}


def find_event(client: Client, job: JobView, event_id: str | None, interface: Interface) -> HistoryEvent:
    """The event with this id or, with no id, the newest change."""
    for event in client.history(job.id):
        if event.id == event_id or (event_id is None and event.changed):
            return event
    missing = f"no event {event_id}" if event_id else "no change yet"
    raise NotFound(f"{interface.title(job)} has {missing}. {interface.command('history')} lists its events.")


def event_type(typed: str) -> EventType | None:
    """The type with this word, such as "quiet", or with this name in the API."""
    name = typed.strip().casefold().removeprefix("watch.")
    return next((type for word, type in TYPE_WORDS.items() if name == word or type == f"watch.{name}"), None)


def read_span(since: str | None, until: str | None, interface: Interface) -> tuple[datetime | None, datetime | None]:
    """From the start of `since` to the end of `until`, so a date includes its whole day."""
    first, last = interface.option("since"), interface.option("until")
    start = None if since is None else _period(first, since).start
    end = None if until is None else _period(last, until).end
    if start and end and start >= end:
        raise BadRequest(f"{first} must be earlier than {last}, as in {first} 14d {last} 7d.")
    return start, end


def _period(option: str, text: str) -> Period:
    try:
        period = read_period(text, datetime.now(UTC))
    except BadRequest as error:
        raise BadRequest(f"{option}: {error.message}") from None
    if period.is_age and text.strip().isdecimal():
        raise BadRequest(f"{option}: give {text} a unit, as in 7d or 12h, or give a date such as 2027-01-31.")
    return period


def events_between(
    client: Client,
    job_id: str,
    since: datetime | None,
    until: datetime | None,
    types: Sequence[str] | None,
    cursor: str | None = None,
) -> Iterator[HistoryEvent]:
    """One job's events, newest first."""
    for event in client.history(job_id, types=types, cursor=cursor):
        moment = datetime.fromisoformat(event.checked_at)
        if since and moment < since:
            return
        if not until or moment < until:
            yield event
