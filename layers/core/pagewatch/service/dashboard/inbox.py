"""The inbox: the events of all jobs as one key sees them, each with what its job is called now."""

from __future__ import annotations

from collections.abc import Iterator

from pagewatch.domain.event_types import EventType
from pagewatch.domain.inbox_api import Inbox, InboxEvent, ReadInbox
from pagewatch.domain.read_marks import ReadMarks
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.watch_api import Activity
from pagewatch.engine import Engine
from pagewatch.service.dashboard.read_marks import marks_of, settled_position, span_of, unread_alerts
from pagewatch.service.jobs.activity import Step, first_page, narrowed, search, tagged_jobs
from pagewatch.service.jobs.views import delivery_view
from pagewatch.store.queries import deliveries_of

_TYPED_SEARCH_SECONDS = 3
"""Each pause in typing starts a search, so each is short. The user can have it go on."""


def inbox(engine: Engine, request: ReadInbox, key_id: str) -> Inbox:
    marks, settled = marks_of(engine, key_id), settled_position(engine)
    if request.show == "unread":
        steps = narrowed(engine, _unread(engine, request, marks), request.query, request.handled)
    else:
        filters = request.model_dump(exclude={"show"})
        types: list[EventType] | None = ["watch.suppressed"] if request.show == "quiet" else None
        steps = search(engine, Activity.model_construct(**filters, types=types))
    found, cursor = first_page(engine, steps, request.limit, _TYPED_SEARCH_SECONDS if request.query else None)
    unread = set() if request.show == "quiet" else marks.unread_among(entry.position for entry, _ in found)
    events = [_shown(engine, entry, job, unread=entry.position in unread) for entry, job in found]
    return Inbox(events=events, next_cursor=cursor, settled=settled)


def _unread(engine: Engine, request: ReadInbox, marks: ReadMarks) -> Iterator[Step]:
    within, job_ids = span_of(request), tagged_jobs(engine, request.tag)
    end = min(within.end, request.cursor or within.end)
    while True:
        alerts = unread_alerts(engine, marks, within._replace(end=end), job_ids, request.limit + 1)
        for end, job_id in alerts:
            yield end, engine.state.get(HistoryEntry, job_id, end.partition(" ")[2])
        if len(alerts) <= request.limit:
            return


def _shown(engine: Engine, entry: HistoryEntry, job: Job, *, unread: bool) -> InboxEvent:
    """The diff is left out, as an event is read again when it is opened."""
    deliveries = deliveries_of(engine.state, job.job_id, entry.id).values() if job.undelivered else ()
    return InboxEvent(
        **dict(entry.event) | {"name": job.settings.name, "diff": None, "changes": None, "pages": None},
        before=entry.before,
        after=entry.after,
        deliveries=list(map(delivery_view, deliveries)),
        review=entry.review,
        position=entry.position,
        title=job.title,
        unread=unread,
    )
