"""The action `dismiss`: edits in the places of a change are quiet from now on."""

from __future__ import annotations

from collections.abc import Iterator

from pagewatch.check.difference import Difference
from pagewatch.check.judging import apply_rules
from pagewatch.check.kinds import kind_for
from pagewatch.check.picture_change import is_picture
from pagewatch.check.reading import Reading
from pagewatch.check.shortcuts import read_settings
from pagewatch.check.snapshot import PageSnapshot, load_snapshot
from pagewatch.crawl.documents.visit import settings_of_version
from pagewatch.diff.marks import plain
from pagewatch.diff.phrase import clip
from pagewatch.diff.summary import summarise
from pagewatch.domain.echoes import without_echoes
from pagewatch.domain.ids import blob_time
from pagewatch.domain.places import MAX_PLACES, Place
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.time import Deadline
from pagewatch.domain.watch_api import Dismiss, Dismissal, PlaceView, WatchAnswer
from pagewatch.edits.judge import DISMISSED, MAX_EDITS, Verdict
from pagewatch.edits.learning import MAX_EDITS_TO_LEARN, Lesson, learn_places
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, NotFound
from pagewatch.page.parsed import Page
from pagewatch.service.jobs.check_now import refuse_watcher
from pagewatch.service.jobs.job_history import history_entry
from pagewatch.service.jobs.look_places import places_of_look
from pagewatch.service.jobs.views import job_view

MAX_PLACES_AT_ONCE = 40
_MAX_SITE_PAGES = 20
_SAMPLE_LENGTH = 160
_ALWAYS_NEWS = (
    "An amount of money, a link to a document or a state alerts wherever it stands, so this would alert again: {}. "
    "To be rid of that too, ignore its part of the page."
)

_Named = tuple[str, PageSnapshot]


def dismiss(engine: Engine, request: Dismiss, deadline: Deadline) -> WatchAnswer:
    job = refuse_watcher(engine.job(request.job_id))
    dismissal = _undo(engine, job, request) if request.undo else _learn(engine, job, request, deadline)
    return WatchAnswer(jobs=[job_view(engine.job(job.job_id), engine.clock())], dismissal=dismissal)


def _undo(engine: Engine, job: Job, request: Dismiss) -> Dismissal:
    def is_meant(place: Place) -> bool:
        return request.event_id in (None, place.event_id) and (not request.places or place.id in request.places)

    _require_all(request.places, job.settings.dismissed, "the job")
    undone = list(filter(is_meant, job.settings.dismissed))
    if undone and not request.dry_run:
        engine.change(
            job.job_id, lambda job: [_with_places(job, [one for one in job.settings.dismissed if not is_meant(one)])]
        )
    places = [PlaceView(id=place.id, description=place.description) for place in undone]
    return Dismissal(places=places, note=None if undone else "Nothing had been learnt from this change.")


def _learn(engine: Engine, job: Job, request: Dismiss, deadline: Deadline) -> Dismissal:
    assert request.event_id
    lessons: dict[str, tuple[Place, PlaceView]] = {}
    still_news: list[str] = []
    entry = history_entry(engine, job.job_id, request.event_id)
    for verdict in _verdicts(engine, job, entry, deadline):
        if len(verdict.edits) > MAX_EDITS or len(verdict.news) > MAX_EDITS_TO_LEARN:
            return Dismissal(places=[], note="So much of the page changed that no place can be learnt from it.")
        for lesson in learn_places(verdict.news, verdict.old, verdict.new):
            if not _is_all_that_is_watched(lesson, verdict):
                lessons.setdefault(lesson.place.id, (lesson.place, _view(lesson)))
        still_news += [plain(edit.new_line or edit.old_line) for edit in verdict.news if edit.is_always_news]
    if entry.event.visual:
        for (_, was), (_, now) in _versions(engine, job, entry):
            lessons |= {place.id: (place, view) for place, view in places_of_look(was, now)}
    _require_all(request.places, [place for place, _ in lessons.values()], "this change")
    chosen = [lesson for name, lesson in lessons.items() if not request.places or name in request.places]
    notes = (
        [_ALWAYS_NEWS.format(f"“{clip(still_news[0], _SAMPLE_LENGTH)}”")] if still_news and not request.places else []
    )
    if len(chosen) > MAX_PLACES_AT_ONCE and not (request.places or request.dry_run):
        too_many = f"This change has {len(chosen)} places, which could leave the job blind. Choose some of them."
        return Dismissal(places=[], note=too_many)
    if not (chosen or notes):
        notes.append("This change has no place that could be quiet while the job still watches something.")
    places = [without_echoes(place, job.settings.url).but(event_id=request.event_id) for place, _ in chosen]
    if places and not request.dry_run:
        engine.change(job.job_id, lambda job: [_having_learnt(job, places)])
    dismissal = Dismissal(places=[view for _, view in chosen], note=" ".join(notes) or None)
    return without_echoes(dismissal, job.settings.url)


def _verdicts(engine: Engine, job: Job, entry: HistoryEntry, deadline: Deadline) -> Iterator[Verdict]:
    """The edits of each page that the change is about, as the job reads it now. The rules have had their say."""
    options = job.settings
    if entry.event.type != "watch.changed":
        raise BadRequest("event_id: only a change that alerted can be dismissed.")
    if not options.applies(DISMISSED):
        raise BadRequest("This job's noise rules are off, so a dismissal would do nothing. Switch them on first.")
    for (before, was), (after, now) in _versions(engine, job, entry):
        options = settings_of_version(job.settings, now.document)
        if is_picture(was) and is_picture(now):
            continue
        old, new = (Reading(Page(version.document), read_settings(options)) for version in (was, now))
        if (found := Difference.between(was, now, old.text, new.text)) is None and not options.tracks_fields:
            continue
        if not (found and (verdict := kind_for(options).edits(found, old, new))):
            raise BadRequest(
                "This job alerts only on its fields, or on the words that it waits for, so it has no places to learn. "
                "Change those settings instead."
            )
        apply_rules(verdict, options, new.page.kind, blob_time(before), blob_time(after))
        yield verdict
        if not deadline.left:
            return


def _versions(engine: Engine, job: Job, entry: HistoryEntry) -> Iterator[tuple[_Named, _Named]]:
    """Of each page that the change is about."""
    pairs = [(page.before, page.after) for page in entry.event.pages or ()] or [(entry.before, entry.after)]
    for before, after in [(before, after) for before, after in pairs if before and after][:_MAX_SITE_PAGES]:
        was, now = (load_snapshot(engine.blobs, job.job_id, version) for version in (before, after))
        if not (was and now):
            raise NotFound("The versions of this change are no longer kept.", code="version_not_found")
        yield (before, was), (after, now)


def _is_all_that_is_watched(lesson: Lesson, verdict: Verdict) -> bool:
    """A job that could see nothing any more would still look healthy."""
    return verdict.new.size == 1 and (lesson.place.kind != "value" or lesson.place.around is not None)


def _require_all(wanted: list[str], places: list[Place], owner: str) -> None:
    if unknown := sorted(set(wanted) - {place.id for place in places}):
        raise NotFound(f"places: {owner} has no place {unknown[0]}.", code="place_not_found")


def _having_learnt(job: Job, places: list[Place]) -> Job:
    known = {place.id for place in job.settings.dismissed}
    dismissed = [*job.settings.dismissed, *(place for place in places if place.id not in known)]
    if len(dismissed) > MAX_PLACES:
        raise BadRequest(
            f"A job can learn {MAX_PLACES} places. Undo some, or watch only the part of the page that matters."
        )
    return _with_places(job, dismissed).but(noise=job.noise.with_alert(None))


def _with_places(job: Job, places: list[Place]) -> Job:
    return job.but(settings=job.settings.but(dismissed=places))


def _view(lesson: Lesson) -> PlaceView:
    first = lesson.edits[0]
    sample = summarise(first.old_line, first.new_line) or f"Moved: {plain(first.new_line)}"
    return PlaceView(
        id=lesson.place.id,
        description=lesson.place.description,
        sample=clip(sample, _SAMPLE_LENGTH),
        old_lines=sorted({edit.old + 1 for edit in lesson.edits if edit.old is not None}),
        new_lines=sorted({edit.new + 1 for edit in lesson.edits if edit.new is not None}),
    )
