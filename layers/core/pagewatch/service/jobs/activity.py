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

_SEARCH_SECONDS = 10

Step = tuple[str, HistoryEntry | None]
"""How far a search has come, and the entry there if it found one."""


def activity(engine: Engine, request: Activity) -> WatchAnswer:
    found, cursor = first_page(engine, search(engine, request), request.limit)
    events = [HistoryEvent(**dict(entry.event), before=entry.before, after=entry.after) for entry, _ in found]
    return WatchAnswer(events=events, next_cursor=cursor)


def first_page(engine: Engine, steps: Iterator[Step], limit: int) -> tuple[list[tuple[HistoryEntry, Job]], str | None]:
    """The entries of jobs that still exist, each with its job, and where to go on if there may be more."""
    job_of = cache(lambda job_id: engine.state.get(Job, job_id))
    found: list[tuple[HistoryEntry, Job]] = []
    bytes_left, deadline, last = ANSWER_BYTES, Deadline(_SEARCH_SECONDS), None
    for position, entry in steps:
        if len(found) == limit or bytes_left < 0:
            return found, last
        last = position
        if entry and (job := job_of(entry.job_id)):
            found.append((entry, job))
            bytes_left -= json_size(entry)
        if not deadline.left:
            return found, last
    return found, None


def tagged_jobs(engine: Engine, tag: str | None) -> set[str] | None:
    """By the tags that the jobs have now, so that tagging a job also sorts its earlier events."""
    return {job_id for job_id, _ in engine.state.labels(Job, [tag_label(tag)])} if tag else None


def search(engine: Engine, request: Activity) -> Iterator[Step]:
    types = set(request.types or ALERT_TYPES)
    query: dict[str, Any] = {"descending": True, "limit": request.limit + 1}
    if "watch.changed" not in types:  # Nearly all events are changes, and a filter makes DynamoDB read more at once.
        # The other types are left out, rather than these asked for, as entries of formats 1 and 2 have no label.
        query["without"] = [type_label(other) for other in ALERT_TYPES if other not in types]
    query["job_ids"] = tagged_jobs(engine, request.tag)
    if request.tag and not query["job_ids"]:
        return iter(())
    starts = filter(None, [request.cursor, position_at(request.until) if request.until else None])
    start, end = min(starts, default="9"), position_at(request.since) if request.since else time_position(0)
    lists = {"": not types.isdisjoint(ALERT_TYPES), QUIET_PREFIX: "watch.suppressed" in types}
    streams = [_steps(engine, prefix, start, end, query) for prefix, wanted in lists.items() if wanted]
    steps = heapq.merge(*streams, key=itemgetter(0), reverse=True)
    return ((position, entry if entry and entry.event.type in types else None) for position, entry in steps)


def _steps(engine: Engine, prefix: str, start: str, end: str, query: dict[str, Any]) -> Iterator[Step]:
    """A page on which nothing matched is a step too, so that the search can stop there and go on later."""
    after: str | None = prefix + start
    while after:
        entries, after = engine.state.listing(HistoryEntry, after=after, until=prefix + end, **query)
        yield from ((entry.position, entry) for entry in entries)
        if after:
            yield after.removeprefix(prefix), None


def position_at(moment: datetime) -> str:
    return time_position(max(int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * SECOND), 0))
