"""The action `history`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from pagewatch.domain.event_types import EVENT_TYPES
from pagewatch.domain.rows import HistoryEntry
from pagewatch.domain.truncate import ANSWER_BYTES, json_size, truncate
from pagewatch.domain.watch_api import History, HistoryEvent, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import NotFound
from pagewatch.service.jobs.views import delivery_view, event_view
from pagewatch.store.event_blobs import whole_event
from pagewatch.store.queries import deliveries_between, entries_before

_USUAL_TYPES = [type for type, about in EVENT_TYPES.items() if about.is_listed or about.is_sent]
"""Single failed checks are in history too, for a caller that asks for them."""
_LONE_EVENT_BYTES = 3_000_000
"""Escaping for Lambda can double it, and its answers end at 6 MB."""


def history(engine: Engine, request: History) -> WatchAnswer:
    engine.job(request.job_id)  # An unknown job is an error, not an empty history.
    older = entries_before(engine.state, request.job_id, request.cursor)
    wanted = (entry for entry in older if entry.event.type in (request.types or _USUAL_TYPES))
    entries = list(islice(wanted, request.limit + 1))
    events = history_events(engine, entries[: request.limit])
    return WatchAnswer(events=events, next_cursor=events[-1].id if len(events) < len(entries) else None)


def history_entry(engine: Engine, job_id: str, event_id: str) -> HistoryEntry:
    if found := engine.state.get(HistoryEntry, job_id, event_id):
        return found
    raise NotFound(f"event_id: the job's history has no {event_id}.", code="event_not_found")


def history_events(engine: Engine, entries: Sequence[HistoryEntry]) -> list[HistoryEvent]:
    """Entries, newest first, as whole events with their deliveries: as many as one answer holds, and at least one."""
    if not entries:
        return []
    deliveries = defaultdict(list)
    for delivery in deliveries_between(engine.state, entries[0].job_id, entries[-1].id, entries[0].id):
        if not delivery.quiet:
            deliveries[delivery.event_id].append(delivery_view(delivery))
    events: list[HistoryEvent] = []
    bytes_left = ANSWER_BYTES
    for entry in entries:
        whole = truncate(whole_event(engine.blobs, entry), _LONE_EVENT_BYTES)
        event = event_view(entry.but(event=whole)).but(deliveries=deliveries[entry.id])
        if entry.share and entry.share.opens(engine.clock()):
            event = event.but(shared_until=entry.share.expires_at)
        bytes_left -= json_size(event)
        if events and bytes_left < 0:
            break
        events.append(event)
    return events
