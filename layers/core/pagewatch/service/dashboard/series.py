"""The values that a job's numeric fields have had, over all of its history, for the chart.

A series holds only values that can be compared: those of one address, one variant and one currency.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pagewatch.check.amounts import is_price
from pagewatch.check.conditions import names_field
from pagewatch.check.figures import NAMES_OF_THINGS, NO_PAGE, evidence_in, figure_in
from pagewatch.check.snapshot import PageSnapshot, load_snapshot
from pagewatch.diff.record_names import leaves
from pagewatch.diff.records import field_values
from pagewatch.domain.base import Json
from pagewatch.domain.dashboard_api import AllSeries, FieldSeries, SeriesOfJob, SeriesPoint
from pagewatch.domain.event import Change
from pagewatch.domain.ids import blob_time
from pagewatch.domain.job import JobSettings
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.time import Deadline
from pagewatch.engine import Engine
from pagewatch.store.event_blobs import whole_event
from pagewatch.store.queries import entries_before
from pagewatch.values.money import amounts, currency_code

_READING_SECONDS = 10
_MOST_SERIES = 200
_MOST_POINTS = 60_000
"""In all series together, which keeps the answer under its limit."""

_Place = tuple[str | None, str]
"""A record's id and a field's name."""


class _Line(NamedTuple):
    """What the points of a series have in common."""

    record: str | None
    field: str
    currency: str | None
    variant: str | None
    url: str


class _Figure(NamedTuple):
    line: _Line
    number: float
    text: str | None


def series(engine: Engine, request: SeriesOfJob) -> AllSeries:
    job = engine.job(request.job_id)
    version = job.baseline.version if job.baseline else None
    snapshot = load_snapshot(engine.blobs, job.job_id, version) if version else None
    if not version or snapshot is None or snapshot.data is None:
        return AllSeries(series=[], complete=True)

    past, since = _Past(job.settings), blob_time(version)
    past.go_to_version(snapshot, mask_secrets(job.settings.url), None)
    deadline = Deadline(_READING_SECONDS)
    for entry in entries_before(engine.state, job.job_id):
        if not deadline.left or past.size >= _MOST_POINTS:
            return AllSeries(series=past.series_from(since), complete=False)
        if not entry.after:
            continue
        changes = whole_event(engine.blobs, entry).changes or []
        if entry.after != version or not past.follows(changes):
            # An edit of the job makes a version and no event, so only the version says what the values were.
            past.go_to_version(load_snapshot(engine.blobs, job.job_id, entry.after), entry.event.url, since)
        past.undo(changes, entry.at)
        version, since = entry.before, blob_time(entry.before) if entry.before else entry.at
    return AllSeries(series=past.series_from(since), complete=True)


class _Past:
    """A job's values at one time. It goes backwards from the present, and notes a point wherever a figure began."""

    def __init__(self, settings: JobSettings) -> None:
        self.size = 0
        self._settings = settings
        self._url, self._variant, self._evidence = "", settings.variant, NO_PAGE
        self._values: dict[_Place, Json] = {}
        self._figures: dict[_Place, _Figure | None] = {}
        self._points = defaultdict[_Line, list[SeriesPoint]](list)
        self._latest: dict[_Place, _Line] = {}

    def go_to_version(self, snapshot: PageSnapshot | None, url: str, replaced_at: int | None) -> None:
        self._url, self._values = url, {}
        if snapshot and snapshot.data is not None:
            self._values = field_values(snapshot.data, self._settings.key)
            self._evidence = evidence_in(snapshot.document)
            self._variant = self._variant if snapshot.variant is None else snapshot.variant or None
        self._read([*self._values, *self._figures], replaced_at)

    def follows(self, changes: list[Change]) -> bool:
        """Whether these changes end in the values that it holds."""
        return all(self._values.get(place) == now for change in changes for place, _, now in _steps(change))

    def undo(self, changes: list[Change], at: int) -> None:
        earlier = {place: was for change in changes for place, was, _ in _steps(change)}
        self._values |= earlier
        repriced = {record for record, field in earlier if field == "currency"}
        self._read([*earlier, *(place for place in self._values if place[0] in repriced)] if repriced else earlier, at)

    def series_from(self, start: int) -> list[FieldSeries]:
        """The present ones come first, and of those the ones that changed most."""
        self._values = {}
        self._read(list(self._figures), start)
        found = [
            FieldSeries(**line._asdict(), is_earlier=self._is_earlier(line), points=points[::-1])
            for line, points in self._points.items()
            if len(points) > (line.record is not None) or line != self._latest[line[:2]]
        ]
        return sorted(found, key=lambda one: (one.is_earlier, -len(one.points)))[:_MOST_SERIES]

    def _is_earlier(self, line: _Line) -> bool:
        watched = (self._settings.variant, mask_secrets(self._settings.url))
        return line != self._latest[line[:2]] or (line.variant, line.url) != watched

    def _read(self, places: Iterable[_Place], until: int | None) -> None:
        """Read the figures at these places, which held until this time."""
        for place in places:
            later, earlier = self._figures.get(place), self._figure_at(place)
            if later and earlier and (later.line, later.number) == (earlier.line, earlier.number):
                continue
            self._figures[place] = earlier
            if earlier:
                self._latest.setdefault(place, earlier.line)
            if until is None:
                continue
            if later:
                self._add(later.line, SeriesPoint(until, later.number, later.text))
            if earlier and not (later and later.line == earlier.line):
                self._add(earlier.line, SeriesPoint(until, None, None))

    def _add(self, line: _Line, point: SeriesPoint) -> None:
        self._points[line].append(point)
        self.size += 1

    def _figure_at(self, place: _Place) -> _Figure | None:
        (record, field), value = place, self._values.get(place)
        if value is None or field in NAMES_OF_THINGS:
            return None
        limits = (condition.limit for condition in self._settings.conditions if names_field(field, condition.field))
        if (number := figure_in(value, self._evidence, next(filter(None, limits), None))) is None:
            return None
        text = value if isinstance(value, str) else None
        stated = self._values.get((record, "currency")) if is_price(field) else None
        currency = stated if isinstance(stated, str) else _currency_in(text or "")
        return _Figure(_Line(record, field, currency, self._variant, self._url), number, text)


def _currency_in(text: str) -> str | None:
    """Its code, or its sign where several currencies share that."""
    return next((currency_code(amount.sign) or amount.sign for amount in amounts(text)), None)


def _steps(change: Change) -> Iterator[tuple[_Place, Json, Json]]:
    if not isinstance(change.record, dict):
        yield (change.record_id, change.field), change.old_value, change.new_value
        return
    for keys, value in leaves(change.record):
        was, now = (None, value) if change.change_type == "added" else (value, None)
        yield (change.record_id, ".".join(keys)), was, now
