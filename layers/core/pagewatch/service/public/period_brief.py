"""The action `brief`: a period's alerts as one document."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from pagewatch.domain.cron import validate_timezone
from pagewatch.domain.time import SECOND
from pagewatch.domain.watch_api import Activity, Brief, BriefView, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.notify.briefs.as_html import as_html
from pagewatch.notify.briefs.as_text import as_text
from pagewatch.notify.briefs.contents import brief
from pagewatch.notify.roundup import group_of
from pagewatch.service.jobs.activity import first_page, search

MAX_ALERTS = 500
_USUAL_PERIOD = timedelta(days=7)
_DETAIL_BYTES = 600_000


def period_brief(engine: Engine, request: Brief) -> WatchAnswer:
    """It has no link into pagewatch, and says nothing of deliveries, which would name other people's addresses."""
    validate_timezone(request.timezone)
    end = request.until or datetime.fromtimestamp(engine.clock() / SECOND, UTC)
    wanted = Activity(
        since=request.since or (end - _USUAL_PERIOD if end.year > 1 else end),
        until=request.until,
        tag=request.tag,
        types=["watch.changed", "watch.failing", "watch.recovered"],
        limit=MAX_ALERTS,
    )
    found, cursor = first_page(engine, search(engine, wanted), MAX_ALERTS)
    if not found:
        return WatchAnswer()
    events = [entry.event.but(group=group_of(job.settings)) for entry, job in found]
    contents = brief(events, request.timezone, digest=False, detail=_DETAIL_BYTES)
    if cursor:
        contents = replace(contents, period=f"{contents.period}. Older alerts of the period are left out.")
    html = as_html(contents, is_file=True)
    return WatchAnswer(brief=BriefView(alerts=len(events), is_complete=not cursor, text=as_text(contents), html=html))
