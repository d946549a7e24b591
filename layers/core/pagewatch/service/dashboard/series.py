"""The values that a job's numeric fields have had, over all of its history, for the chart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pagewatch.check.amounts import is_price
from pagewatch.check.conditions import names_field
from pagewatch.check.figures import NAMES_OF_THINGS, evidence_in, figure_in
from pagewatch.check.snapshot import load_snapshot
from pagewatch.diff.record_names import leaves
from pagewatch.diff.records import field_values
from pagewatch.domain.base import Json
from pagewatch.domain.dashboard_api import AllSeries, FieldSeries, SeriesOfJob, SeriesPoint
from pagewatch.domain.event import Change
from pagewatch.domain.ids import blob_time
from pagewatch.domain.time import Deadline
from pagewatch.engine import Engine
from pagewatch.store.event_blobs import whole_event
from pagewatch.store.queries import entries_before

_READING_SECONDS = 10
_MOST_SERIES = 200
_MOST_POINTS = 60_000
"""In all series together, which keeps the answer under its limit."""

_Place = tuple[str | None, str]
"""A record's id and a field's name."""


def series(engine: Engine, request: SeriesOfJob) -> AllSeries:
    job = engine.job(request.job_id)
    snapshot = load_snapshot(engine.blobs, job.job_id, job.baseline.version) if job.baseline else None
    if snapshot is None or snapshot.data is None:
        return AllSeries(series=[], complete=True)
    current = field_values(snapshot.data, job.settings.key)
    evidence = evidence_in(snapshot.document)

    def figure(field: str, value: Json) -> float | None:
        limits = (condition.limit for condition in job.settings.conditions if names_field(field, condition.field))
        return figure_in(value, evidence, next(filter(None, limits), None))

    # History is read backwards from the present values: each change says what a value was until then.
    values, points = dict(current), defaultdict[_Place, list[SeriesPoint]](list)
    deadline, start, complete, room = Deadline(_READING_SECONDS), job.created_at, True, _MOST_POINTS
    for entry in entries_before(engine.state, job.job_id):
        if not deadline.left or room <= 0:
            start, complete = entry.at, False
            break
        for change in whole_event(engine.blobs, entry).changes or []:
            for place, was, now in _steps(change):
                if figure(place[1], was) != (number := figure(place[1], now)):
                    points[place].append(_point(entry.at, now, number))
                    room -= 1
                values[place] = was
        start = blob_time(entry.before) if entry.before else min(start, entry.at)

    found = []
    for (record, field), first in values.items():
        line = [] if (number := figure(field, first)) is None else [_point(start, first, number)]
        line += reversed(points[record, field])
        if len(line) > (record is not None) and field not in NAMES_OF_THINGS:
            currency = current.get((record, "currency")) if is_price(field) else None
            code = currency if isinstance(currency, str) else None
            found.append(FieldSeries(record=record, field=field, currency=code, points=line))
    return AllSeries(series=sorted(found, key=lambda one: -len(one.points))[:_MOST_SERIES], complete=complete)


def _steps(change: Change) -> Iterator[tuple[_Place, Json, Json]]:
    if not isinstance(change.record, dict):
        yield (change.record_id, change.field), change.old_value, change.new_value
        return
    for keys, value in leaves(change.record):
        was, now = (None, value) if change.change_type == "added" else (value, None)
        yield (change.record_id, ".".join(keys)), was, now


def _point(at: int, value: Json, figure: float | None) -> SeriesPoint:
    return SeriesPoint(at, figure, value if isinstance(value, str) and figure is not None else None)
