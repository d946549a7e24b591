"""The action `activity`: what happened across all jobs, newest first, read from an index by time."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from operator import itemgetter
from typing import Any

from pagewatch.domain.event_types import ALERT_TYPES
from pagewatch.domain.rows import QUIET_PREFIX, HistoryEntry, Job, tag_label, time_position, type_label
from pagewatch.domain.time import SECOND, Deadline
from pagewatch.domain.truncate import ANSWER_BYTES, json_size
from pagewatch.domain.watch_api import Activity, HistoryEvent, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.store.queries import listed

_SEARCH_SECONDS = 10

_Step = tuple[str, HistoryEntry | None]
"""How far a search has come, and the entry there if it found one."""


def activity(engine: Engine, request: Activity) -> WatchAnswer:
    types = request.types or ALERT_TYPES
    job_exists = cache(lambda job_id: engine.state.get(Job, job_id) is not None)
    events: list[HistoryEvent] = []
    bytes_left, deadline, last = ANSWER_BYTES, Deadline(_SEARCH_SECONDS), None
    for position, entry in _search(engine, request):
        if len(events) == request.limit or bytes_left < 0:
            return WatchAnswer(events=events, next_cursor=last)
        last = position
        if entry and entry.event.type in types and (request.tag or job_exists(entry.job_id)):
            events.append(HistoryEvent(**dict(entry.event), before=entry.before, after=entry.after))
            bytes_left -= json_size(events[-1])
        if not deadline.left:
            return WatchAnswer(events=events, next_cursor=last)
    return WatchAnswer(events=events)


def _search(engine: Engine, request: Activity) -> Iterator[_Step]:
    types = set(request.types or ALERT_TYPES)
    query: dict[str, Any] = {"descending": True, "limit": request.limit + 1}
    if "watch.changed" not in types:  # Nearly all events are changes, and a filter makes DynamoDB read more at once.
        # The other types are left out, rather than these asked for, as entries of formats 1 and 2 have no label.
        query["without"] = [type_label(other) for other in ALERT_TYPES if other not in types]
    if request.tag:  # By the tags that the jobs have now, so that tagging a job also sorts its earlier events.
        query["job_ids"] = {job.job_id for job in listed(engine.state, Job, 1000, containing=[tag_label(request.tag)])}
        if not query["job_ids"]:
            return iter(())
    until = time_position(_milliseconds(request.until)) if request.until else None
    starts = filter(None, [request.cursor, until])
    start, end = min(starts, default="9"), time_position(_milliseconds(request.since) if request.since else 0)
    lists = {"": not types.isdisjoint(ALERT_TYPES), QUIET_PREFIX: "watch.suppressed" in types}
    streams = [_steps(engine, prefix, start, end, query) for prefix, wanted in lists.items() if wanted]
    return heapq.merge(*streams, key=itemgetter(0), reverse=True)


def _steps(engine: Engine, prefix: str, start: str, end: str, query: dict[str, Any]) -> Iterator[_Step]:
    """A page on which nothing matched is a step too, so that the search can stop there and go on later."""
    after: str | None = prefix + start
    while after:
        entries, after = engine.state.listing(HistoryEntry, after=after, until=prefix + end, **query)
        yield from ((f"{time_position(entry.at)} {entry.id}", entry) for entry in entries)
        if after:
            yield after.removeprefix(prefix), None


def _milliseconds(moment: datetime) -> int:
    return max(int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * SECOND), 0)
