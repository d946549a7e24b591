"""The actions on stored versions: version and compare."""

from __future__ import annotations

import hashlib
import math
from base64 import b64encode
from contextlib import suppress
from dataclasses import replace

from pagewatch.check.difference import Difference
from pagewatch.check.kinds.fields import Fields
from pagewatch.check.kinds.look import together
from pagewatch.check.kinds.text import Text
from pagewatch.check.looking import news_in_looks
from pagewatch.check.picture_change import by_how_it_looks, is_picture
from pagewatch.check.reading import Reading
from pagewatch.check.shortcuts import read_settings
from pagewatch.check.snapshot import PageSnapshot, load_snapshot
from pagewatch.crawl.documents.visit import settings_of_version
from pagewatch.crawl.site_access import page_id
from pagewatch.domain.echoes import without_echoes
from pagewatch.domain.event import EventDiff
from pagewatch.domain.ids import blob_time
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import Job
from pagewatch.domain.site_rows import OWN_PAGE
from pagewatch.domain.time import MINUTE, SECOND, iso
from pagewatch.domain.watch_api import Compare, Comparison, Content, Version, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, NotFound, Unreadable
from pagewatch.formats.picture import picture_type
from pagewatch.page.parsed import Page
from pagewatch.service.jobs.site_pages import id_of_page
from pagewatch.service.records import timeline
from pagewatch.service.records.redlines import with_redline

RAW_PART_BYTES = 3 * 2**20
"""The original bytes come in parts of this size, which in base64 stay within an answer's 6 MB."""
_LATEST_DAY_ENDS_IN = 38 * 60 * MINUTE
"""Somewhere it is already tomorrow, and that day may be asked for."""


def version(engine: Engine, request: Version) -> WatchAnswer:
    job = engine.job(request.job_id)
    seen, note = _chosen(engine, job, request)
    name = seen.version if seen else _version_name(job, request.version)
    snapshot = _snapshot(engine, job, name)
    document = snapshot.document
    seen = seen or timeline.sighting_of(engine.state, job, name, page_id(document.url))
    times = seen and seen.view()
    content = Content(
        id=name,
        markdown=snapshot.text,
        data=snapshot.data,
        fetched_at=iso(blob_time(name)),
        last_seen_at=times and times.last_seen_at,
        replaced_at=times and times.replaced_at,
        headers=snapshot.headers or None,
        note=note,
        fetched_by="browser" if document.rendered else "http",
        content_type=picture_type(document.body),
    )
    content = without_echoes(without_echoes(content, job.settings.url), document.url)
    if request.screenshot and document.screenshot:
        content = content.but(screenshot_base64=b64encode(document.screenshot).decode())
    if not (request.raw or request.rendered):
        return WatchAnswer(version=content)
    if request.rendered and not document.rendered:
        raise NotFound(
            f"Version {name} was not read in a browser, so it has only its original.", code="version_not_found"
        )
    document = document if request.rendered else document.original or document
    start = int(request.cursor or 0)
    end = start + RAW_PART_BYTES
    original = {
        "body_base64": b64encode(document.body[start:end]).decode(),
        "sha256": hashlib.sha256(document.body).hexdigest(),
        "content_type": document.content_type,
        "url": mask_secrets(document.url),
        "rendered": document.rendered or None,
    }
    if len(document.body) + len(snapshot.text) > RAW_PART_BYTES:  # Together they might not fit in one answer.
        content = content.but(markdown="", data=None)
    return WatchAnswer(version=content.but(**original), next_cursor=str(end) if end < len(document.body) else None)


def _chosen(engine: Engine, job: Job, request: Version) -> tuple[timeline.Sighting | None, str | None]:
    """The version that `at` and `page` name, if they are given, and any note on it."""
    if not (request.at or request.page):
        return None, None
    if job.settings.site and not request.page:
        raise BadRequest("page: each page of a site has versions of its own. Give its address or path.")
    page = id_of_page(engine.state, job, request.page) if request.page else OWN_PAGE
    if request.at is None:
        if found := timeline.current(engine.state, job, page):
            return found, None
        raise NotFound(
            'page: it has no current version. The action "page_versions" lists those that are kept.',
            code="version_not_found",
        )
    moment = (math.floor(request.at.timestamp()) + 1) * SECOND - 1  # Times are shown to the second.
    if moment > engine.clock() + _LATEST_DAY_ENDS_IN:
        raise BadRequest("at: that is in the future. Leave it out for the current version.")
    return timeline.standing_at(engine.state, job, page, moment)


def compare(engine: Engine, request: Compare) -> WatchAnswer:
    job = engine.job(request.job_id)
    before, after = _snapshot(engine, job, request.before), _snapshot(engine, job, request.after)
    same = Comparison(
        changed=False,
        before=_version_name(job, request.before),
        after=_version_name(job, request.after),
        note=_other_variant(before, after),
    )
    job = job.but(settings=settings_of_version(job.settings, after.document))
    if request.exact:
        texts = Reading(Page(before.document), job.settings).exact, Reading(Page(after.document), job.settings).exact
        found = Difference.between(before, after, *texts)
    else:
        found, texts = _difference(job, before, after, engine.clock())
    if look := news_in_looks(job.settings, before, after):
        found = together(found, look) if found else look
    comparison = same.but(changed=True, diff_summary=found.summary, visual=found.visual) if found else same
    if found and not request.format:
        comparison = comparison.but(diff=EventDiff(text=found.text), changes=found.changes)
    comparison = without_echoes(without_echoes(comparison, job.settings.url), after.document.url)
    if request.format:
        comparison = with_redline(engine, job, request, comparison, (before, after), texts)
    return WatchAnswer(comparison=comparison)


def _other_variant(before: PageSnapshot, after: PageSnapshot) -> str | None:
    if before.variant is None or after.variant is None or before.variant == after.variant:
        return None
    old, new = (f'the variant "{each.variant}"' if each.variant else "no chosen variant" for each in (before, after))
    return f"The job was edited between these versions. The first is of {old}, and the second of {new}."


def _difference(
    job: Job, before: PageSnapshot, after: PageSnapshot, now: int
) -> tuple[Difference | None, tuple[str, str]]:
    """The two versions say whether fields are compared, since the job may have changed its kind after them."""
    if before.data is not None and after.data is not None:
        return Fields(job.settings).compare(before, after, now), (before.text, after.text)
    before, after = _as_read_now(job, before), _as_read_now(job, after)
    found = Text(job.settings).compare(before, after, now)
    if found and is_picture(before) and is_picture(after):
        with suppress(Unreadable):  # A damaged picture still has its hash.
            found = by_how_it_looks(found, job.settings)
        found = None if found.withheld else found
    return found, (before.text, after.text)


def _as_read_now(job: Job, snapshot: PageSnapshot) -> PageSnapshot:
    """Versions that were stored under different settings would otherwise differ by what an edit left out."""
    text = Reading(Page(snapshot.document), read_settings(job.settings)).text
    return replace(snapshot, text=text or snapshot.text, data=None)


def _version_name(job: Job, name: str) -> str:
    return job.baseline.version if name == "current" and job.baseline else name


def _snapshot(engine: Engine, job: Job, name: str) -> PageSnapshot:
    name = _version_name(job, name)
    if snapshot := load_snapshot(engine.blobs, job.job_id, name):
        return snapshot
    reason = "the page has not been read yet" if name == "current" else "it has expired, or was never this job's"
    if name == "current" and job.settings.site:
        reason = 'a site has one for each page, and the action "page_versions" lists them'
    raise NotFound(f"There is no version {name}: {reason}.", code="version_not_found")
