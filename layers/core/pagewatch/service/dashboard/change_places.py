"""The places of a change, each with the rows of the diff that show its edits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from pagewatch.check.difference import Difference
from pagewatch.check.judging import apply_rules
from pagewatch.check.kinds import kind_for
from pagewatch.check.reading import Reading
from pagewatch.check.shortcuts import read_settings
from pagewatch.check.snapshot import load_snapshot
from pagewatch.crawl.documents.visit import settings_of_version
from pagewatch.domain.dashboard_api import ChangeOfJob, PlaceInDiff, PlacesOfChange
from pagewatch.domain.echoes import without_echoes
from pagewatch.domain.event import Event
from pagewatch.domain.ids import blob_time
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.time import REQUEST_SECONDS, Deadline
from pagewatch.edits.edit import Edit
from pagewatch.edits.judge import MAX_EDITS, Verdict
from pagewatch.edits.learning import MAX_EDITS_TO_LEARN, Lesson, learn_places
from pagewatch.engine import Engine
from pagewatch.errors import NotFound
from pagewatch.page.parsed import Page
from pagewatch.service.dashboard.diff_rows import diff_rows
from pagewatch.service.jobs.job_history import history_entry
from pagewatch.store.event_blobs import whole_event

_MAX_SITE_PAGES = 20


def places_of_change(engine: Engine, request: ChangeOfJob) -> PlacesOfChange:
    job, entry = engine.job(request.job_id), history_entry(engine, request.job_id, request.event_id)
    rows = _Rows(whole_event(engine.blobs, entry))
    places: dict[str, PlaceInDiff] = {}
    for page, verdict in _verdicts(engine, job, entry):
        if entry.event.changed:
            news = verdict.news
            lessons = learn_places(news, verdict.old, verdict.new) if len(news) <= MAX_EDITS_TO_LEARN else []
        else:
            lessons = [Lesson(place) for place in job.settings.dismissed if verdict.touches(place, verdict.in_doubt)]
        for lesson in lessons:
            place = PlaceInDiff(id=lesson.place.id, description=lesson.place.description, rows=[])
            places.setdefault(place.id, place).rows.extend(rows.showing(page, lesson.edits))
    return without_echoes(PlacesOfChange(places=list(places.values())), job.settings.url)


class _Rows:
    """Rows are found by their words, since an edit of the job's settings may have renumbered the lines since."""

    def __init__(self, event: Event) -> None:
        self._by_line: dict[tuple[str | None, str, str], dict[int | None, int]] = defaultdict(dict)
        page = None
        for position, row in enumerate(diff_rows(event.diff.text if event.diff else "")):
            page = row.page or page
            if row.kind in ("added", "edited", "moved"):
                self._by_line[page, "new", row.now or ""][row.new] = position
            elif row.kind == "removed":
                self._by_line[page, "old", row.was or ""][row.old] = position

    def showing(self, page: str | None, edits: list[Edit]) -> Iterator[int]:
        for edit in edits:
            for side, line, number in (("old", edit.old_line, edit.old), ("new", edit.new_line, edit.new)):
                alike = self._by_line.get((page, side, line), {})
                if number in alike:
                    yield alike[number]
                elif len(alike) == 1:
                    yield from alike.values()


def _verdicts(engine: Engine, job: Job, entry: HistoryEntry) -> Iterator[tuple[str | None, Verdict]]:
    """The edits of each page as the job reads it now, with the page's address if it is one of a site."""
    options, deadline = job.settings, Deadline(REQUEST_SECONDS)
    pages: list[tuple[str | None, str | None, str | None]] = [
        (page.url, page.before, page.after) for page in entry.event.pages or ()
    ] or [(None, entry.before, entry.after)]
    for url, before, after in islice(((url, a, b) for url, a, b in pages if a and b), _MAX_SITE_PAGES):
        was, now = (load_snapshot(engine.blobs, job.job_id, version) for version in (before, after))
        if not (was and now):
            raise NotFound("The versions of this change are no longer kept.", code="version_not_found")
        options = settings_of_version(job.settings, now.document)
        old, new = (Reading(Page(version.document), read_settings(options)) for version in (was, now))
        found = Difference.between(was, now, old.text, new.text)
        if found and (verdict := kind_for(options).edits(found, old, new)) and len(verdict.edits) <= MAX_EDITS:
            apply_rules(verdict, options, new.page.kind, blob_time(before), blob_time(after))
            yield url, verdict
        if not deadline.left:
            return
