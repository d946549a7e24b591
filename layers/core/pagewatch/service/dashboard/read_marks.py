"""Set a key's read marks, and find and count its unread alerts. Only the index of alerts is read, never an alert."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice

from pagewatch.domain.inbox_api import InboxFilters, Mark, UnreadCount
from pagewatch.domain.read_marks import ALL_ALERTS, MAX_SINGLE_MARKS, ReadMarks, Span
from pagewatch.domain.rows import HistoryEntry, Job, Sweep, time_position
from pagewatch.domain.time import MINUTE
from pagewatch.engine import MAX_COMMIT_TRIES, Engine
from pagewatch.errors import Conflict, TooLarge
from pagewatch.service.jobs.activity import position_at, tagged_jobs

MOST_COUNTED = 5000
"""About what DynamoDB gives in one answer."""
LISTED_WITHIN = MINUTE
"""An alert may reach the index this long after its time, and so after newer ones."""
_TIDIED_AT_ONCE = 1000
_SWEEPS_LOOKED_AT = 50
_TOO_MANY = "That is more separate read marks than can be kept. Clear the filters and choose “Mark all as read”."


def marks_of(engine: Engine, key_id: str) -> ReadMarks:
    return engine.state.get(ReadMarks, ReadMarks.key(key_id)) or ReadMarks(job_id=ReadMarks.key(key_id))


def settled_position(engine: Engine) -> str:
    return time_position(engine.clock() - LISTED_WITHIN)


def span_of(filters: InboxFilters) -> Span:
    start, end = (moment and position_at(moment) for moment in (filters.since, filters.until))
    return Span(start or ALL_ALERTS.start, end or ALL_ALERTS.end)


def unread_alerts(
    engine: Engine, marks: ReadMarks, within: Span, job_ids: Collection[str] | None, most: int
) -> list[tuple[str, str]]:
    """The position and job id of each, newest first."""
    read = set(marks.singles)

    def found() -> Iterator[tuple[str, str]]:
        for start, end in marks.gaps(within):
            entries = engine.state.positions(
                HistoryEntry, start, end, limit=most + len(read), job_ids=job_ids, descending=True
            )
            yield from (entry for entry in entries if entry[0] not in read)

    return list(islice(found(), most))


def mark(engine: Engine, request: Mark, key_id: str) -> UnreadCount:
    job_ids = tagged_jobs(engine, request.tag)
    for _ in range(MAX_COMMIT_TRIES):
        stored = marks_of(engine, key_id)
        marks = _marked(engine, stored, request, job_ids)
        if not marks.fits:
            raise TooLarge(_TOO_MANY)
        if marks == stored or engine.state.commit([marks]):
            unread = unread_alerts(engine, marks, span_of(request), job_ids, MOST_COUNTED + 1)
            deleted = _just_deleted(engine, {job_id for _, job_id in unread})
            count = sum(job_id not in deleted for _, job_id in unread[:MOST_COUNTED])
            return UnreadCount(unread=count, has_more=len(unread) > MOST_COUNTED)
    raise Conflict("The read marks kept changing on another device. Try again.")


def _marked(engine: Engine, marks: ReadMarks, request: Mark, job_ids: Collection[str] | None) -> ReadMarks:
    read = list(request.read)
    if request.read_before:
        start, end = span_of(request)
        span = Span(start, min(end, request.read_before, time_position(engine.clock() + 1)))
        if job_ids is None:
            marks = marks.with_read_span(span)
        else:  # A span would also take in the alerts of other tags.
            read += (position for position, _ in unread_alerts(engine, marks, span, job_ids, MAX_SINGLE_MARKS + 1))
    if read:
        marks = marks.with_read(read)
        marks = _tidied(engine, marks) if len(marks.singles) <= MAX_SINGLE_MARKS else marks
    for position in request.unread:
        marks = marks.with_unread(position)
    return marks


def _tidied(engine: Engine, marks: ReadMarks) -> ReadMarks:
    """Single marks that no unread alert parts from the span before them join it, which keeps the row small."""
    read, settled = set(marks.singles), settled_position(engine)
    for gap in marks.gaps(Span(ALL_ALERTS.start, settled)):
        if inside := sum(map(gap.holds, read)):
            limit = min(inside, _TIDIED_AT_ONCE) + 1
            oldest = [position for position, _ in engine.state.positions(HistoryEntry, *gap, limit=limit)]
            known_until = oldest[-1] if len(oldest) == limit else gap.end
            first_unread = next((position for position in oldest if position not in read), known_until)
            marks = marks.with_read_span(Span(gap.start, first_unread))
    return marks


def _just_deleted(engine: Engine, job_ids: set[str]) -> set[str]:
    """A deleted job's alerts stay in the index until its sweep, which is due at once, has removed them."""
    owed = islice(engine.state.due(Sweep, engine.clock()), _SWEEPS_LOOKED_AT) if job_ids else ()
    return {due.job_id for due in owed if due.job_id in job_ids and engine.state.get(Job, due.job_id) is None}
