"""The list of pages in each of its orders, the pages that need attention, and the tags in use.

Orders and totals come from the jobs' labels in the index, so only the jobs that are shown are read.
"""

from __future__ import annotations

import re

from pagewatch.domain.inbox_api import Attention, ListPages, Tagged, Tags
from pagewatch.domain.rows import (
    TAG_MARK,
    TROUBLE_LABEL,
    UNDELIVERED_LABEL,
    VALUE_MARK,
    Job,
    status_label,
    tag_label,
    tags_in,
    value_order,
)
from pagewatch.domain.watch_api import JobView, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest
from pagewatch.service.jobs.control import BAD_CURSOR, list_jobs, search_terms
from pagewatch.service.jobs.views import job_view
from pagewatch.store.older_rows import change_orders

_TROUBLES_SHOWN = 4
_PAUSED, _FAILING = status_label("paused"), status_label("errored")


def list_pages(engine: Engine, request: ListPages) -> WatchAnswer:
    """A paused job is in no trouble here: its owner has dealt with it."""
    without = [_PAUSED] if request.trouble else []
    if request.order == "address":
        return list_jobs(engine, request, without)
    if not re.fullmatch(r"[0-9]{0,9}", request.cursor or ""):
        raise BadRequest(BAD_CURSOR)
    start = int(request.cursor or 0)
    end = start + request.limit
    labels = dict(engine.state.labels(Job, search_terms(request), without))
    if request.order == "change":
        order = change_orders(engine.state, labels)
        job_ids = sorted(order, key=order.__getitem__, reverse=True)
    else:
        job_ids = _by_value(labels, highest_first=request.order == "highest")
    return WatchAnswer(jobs=_views(engine, job_ids[start:end]), next_cursor=str(end) if end < len(job_ids) else None)


def attention(engine: Engine, request: Tagged) -> Attention:
    """Failing pages come first, then those with alerts that were not delivered, and then warnings."""
    terms = [TROUBLE_LABEL, *([tag_label(request.tag)] if request.tag else [])]
    troubled = engine.state.labels(Job, terms, [_PAUSED])
    troubled.sort(key=lambda job: (_FAILING not in job[1], UNDELIVERED_LABEL not in job[1]))
    first = [job_id for job_id, _ in troubled[:_TROUBLES_SHOWN]]
    failing = sum(_FAILING in labels for _, labels in troubled)
    return Attention(jobs=_views(engine, first), total=len(troubled), failing=failing)


def tags(engine: Engine) -> Tags:
    return Tags(tags=sorted(tags_in("\n".join(labels for _, labels in engine.state.labels(Job, [TAG_MARK])))))


def _by_value(labels: dict[str, str], *, highest_first: bool) -> list[str]:
    """Where there are several currencies, each has its own run. Jobs with no figure come last."""
    order = {job_id: value_order(text) for job_id, text in labels.items() if VALUE_MARK in text}
    with_value = sorted(order, key=lambda job_id: order[job_id][1], reverse=highest_first)
    if len({currency for currency, _ in order.values() if currency}) > 1:
        with_value.sort(key=lambda job_id: order[job_id][0] or "~")
    return with_value + [job_id for job_id in labels if job_id not in order]


def _views(engine: Engine, job_ids: list[str]) -> list[JobView]:
    jobs, now = engine.in_parallel(lambda job_id: engine.state.get(Job, job_id), job_ids), engine.clock()
    return [job_view(job, now) for job in jobs if job]
