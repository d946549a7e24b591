"""The action `activity`: what happened across all jobs, newest first, read from an index by time."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from operator import itemgetter
from typing import Any

from pagewatch.domain.event_types import ALERT_TYPES
from pagewatch.domain.rows import HANDLED_LABEL, QUIET_PREFIX, HistoryEntry, Job, tag_label, time_position, type_label
from pagewatch.domain.time import SECOND, Deadline, iso
from pagewatch.domain.truncate import ANSWER_BYTES, json_size
from pagewatch.domain.watch_api import Activity, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.service.jobs.views import event_view
from pagewatch.service.team.change_search import ChangeSearch

SEARCH_SECONDS = 10
_SEARCHED_AT_ONCE = 200

Step = tuple[str, HistoryEntry | None]
"""How far a search has come, and the entry there if it found one."""


def activity(engine: Engine, request: Activity) -> WatchAnswer:
    found, cursor = first_page(engine, search(engine, request), request.limit)
    reached = iso(int(cursor.partition(" ")[0])) if cursor and request.query else None
    return WatchAnswer(events=[event_view(entry) for entry, _ in found], next_cursor=cursor, searched_back_to=reached)


def first_page(
    engine: Engine, steps: Iterator[Step], limit: int, seconds: float | None = None
) -> tuple[list[tuple[HistoryEntry, Job]], str | None]:
    """The entries of jobs that still exist, each with its job, and where to go on if there may be more."""
    job_of = cache(lambda job_id: engine.state.get(Job, job_id))
    found: list[tuple[HistoryEntry, Job]] = []
    bytes_left, deadline, last = ANSWER_BYTES, Deadline(seconds or SEARCH_SECONDS), None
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
    page_size = _SEARCHED_AT_ONCE if request.query else request.limit + 1
    query: dict[str, Any] = {"descending": True, "limit": page_size, "without": []}
    if request.handled is not None:
        query["containing" if request.handled else "without"] = [HANDLED_LABEL]
    if "watch.changed" not in types:  # Nearly all events are changes, and a filter makes DynamoDB read more at once.
        # The other types are left out, rather than these asked for, as entries of formats 1 and 2 have no label.
        query["without"] += [type_label(other) for other in ALERT_TYPES if other not in types]
    query["job_ids"] = tagged_jobs(engine, request.tag)
    if request.job_id:
        named = {engine.job(request.job_id).job_id}
        query["job_ids"] = named & query["job_ids"] if request.tag else named
    if request.tag and not query["job_ids"]:
        return iter(())
    starts = filter(None, [request.cursor, position_at(request.until) if request.until else None])
    start, end = min(starts, default="9"), position_at(request.since) if request.since else time_position(0)
    lists = {"": not types.isdisjoint(ALERT_TYPES), QUIET_PREFIX: "watch.suppressed" in types}
    streams = [_steps(engine, prefix, start, end, query) for prefix, wanted in lists.items() if wanted]
    steps: Iterator[Step] = heapq.merge(*streams, key=itemgetter(0), reverse=True)
    steps = ((position, entry if entry and entry.event.type in types else None) for position, entry in steps)
    return narrowed(engine, steps, request.query, request.handled)


def narrowed(engine: Engine, steps: Iterator[Step], query: str | None, handled: bool | None) -> Iterator[Step]:
    """The index may lag behind a review, so the row has the last word on what is handled."""
    words = ChangeSearch(query, engine.blobs) if query and query.strip() else None

    def is_wanted(entry: HistoryEntry) -> bool:
        return handled in (None, entry.is_handled) and (words is None or words.finds(entry))

    return ((position, entry if entry and is_wanted(entry) else None) for position, entry in steps)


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
