"""The action `pictures`: how a page looked before and after a change."""

from __future__ import annotations

from pagewatch.check.looking import news_in_looks
from pagewatch.check.pictures import picture_of
from pagewatch.check.snapshot import load_snapshot
from pagewatch.domain.echoes import without_echoes
from pagewatch.domain.event import Event, PageChange
from pagewatch.domain.look import ChangeInPictures
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.watch_api import Pictures, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, NotFound
from pagewatch.service.jobs.job_history import history_entry
from pagewatch.service.jobs.site_pages import changed_page
from pagewatch.store.event_blobs import whole_event


def pictures(engine: Engine, request: Pictures) -> WatchAnswer:
    job, entry = engine.job(request.job_id), history_entry(engine, request.job_id, request.event_id)
    event = whole_event(engine.blobs, entry)
    page = _page(engine, job, entry, event, request.page)
    names = (page.before, page.after) if page else (entry.before, entry.after)
    was, now = versions = [load_snapshot(engine.blobs, job.job_id, name) if name else None for name in names]
    before, after = (
        picture_of(name, each) if name and each else None for name, each in zip(names, versions, strict=True)
    )
    if not (before or after):
        raise NotFound(
            "This event has no pictures. They are kept with the changes of a job that watches how its page looks.",
            code="pictures_not_found",
        )
    visual = page.visual if page else event.visual
    if page and page.url not in (each.url for each in event.pages or ()) and was and now:
        found = news_in_looks(job.settings, was, now)  # The event only counts it, with others that changed alike.
        visual = found.visual if found else None
    shown = without_echoes(ChangeInPictures(visual=visual or []), job.settings.url)
    return WatchAnswer(pictures=shown.but(before=before, after=after))


def _page(engine: Engine, job: Job, entry: HistoryEntry, event: Event, wanted: str | None) -> PageChange | None:
    """Without a name, it is the page that the event puts first."""
    if not event.pages:
        if wanted:
            raise BadRequest("page: this event is not about a site's pages, so leave page out.")
        return None
    if not wanted:
        return event.pages[0]
    page = changed_page(engine, job, entry, wanted)
    return next((each for each in event.pages if each.url == page.url), page)
