"""The actions on a job's history: history, version and compare."""

from __future__ import annotations

import hashlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from pagewatch.check.difference import Difference
from pagewatch.check.kinds.fields import Fields
from pagewatch.check.kinds.look import together
from pagewatch.check.kinds.text import Text
from pagewatch.check.looking import news_in_looks
from pagewatch.check.reading import Reading
from pagewatch.check.shortcuts import read_settings
from pagewatch.check.snapshot import PageSnapshot, load_snapshot
from pagewatch.domain.echoes import without_echoes
from pagewatch.domain.event import EventDiff
from pagewatch.domain.event_types import EVENT_TYPES
from pagewatch.domain.ids import blob_time
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.time import iso
from pagewatch.domain.truncate import ANSWER_BYTES, json_size, truncate
from pagewatch.domain.watch_api import Compare, Comparison, Content, History, HistoryEvent, Version, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import NotFound
from pagewatch.page.parsed import Page
from pagewatch.service.jobs.views import delivery_view
from pagewatch.store.event_blobs import whole_event
from pagewatch.store.queries import deliveries_between, entries_before

_USUAL_TYPES = [type for type, about in EVENT_TYPES.items() if about.is_listed or about.is_sent]
"""Single failed checks are in history too, for a caller that asks for them."""
RAW_PART_BYTES = 3 * 2**20
"""The original bytes come in parts of this size, which in base64 stay within an answer's 6 MB."""
_LONE_EVENT_BYTES = 3_000_000
"""Escaping for Lambda can double it, and its answers end at 6 MB."""


def history(engine: Engine, request: History) -> WatchAnswer:
    engine.job(request.job_id)  # An unknown job is an error, not an empty history.
    older = entries_before(engine.state, request.job_id, request.cursor)
    wanted = (entry for entry in older if entry.event.type in (request.types or _USUAL_TYPES))
    entries = list(islice(wanted, request.limit + 1))
    events = history_events(engine, entries[: request.limit])
    return WatchAnswer(events=events, next_cursor=events[-1].id if len(events) < len(entries) else None)


def history_entry(engine: Engine, job_id: str, event_id: str) -> HistoryEntry:
    if found := engine.state.get(HistoryEntry, job_id, event_id):
        return found
    raise NotFound(f"event_id: the job's history has no {event_id}.", code="event_not_found")


def history_events(engine: Engine, entries: Sequence[HistoryEntry]) -> list[HistoryEvent]:
    """Entries, newest first, as whole events with their deliveries: as many as one answer holds, and at least one."""
    if not entries:
        return []
    deliveries = defaultdict(list)
    for delivery in deliveries_between(engine.state, entries[0].job_id, entries[-1].id, entries[0].id):
        if not delivery.quiet:
            deliveries[delivery.event_id].append(delivery_view(delivery))
    events: list[HistoryEvent] = []
    bytes_left = ANSWER_BYTES
    for entry in entries:
        whole = truncate(whole_event(engine.blobs, entry), _LONE_EVENT_BYTES)
        event = HistoryEvent(**dict(whole), before=entry.before, after=entry.after, deliveries=deliveries[entry.id])
        if entry.share and entry.share.opens(engine.clock()):
            event = event.but(shared_until=entry.share.expires_at)
        bytes_left -= json_size(event)
        if events and bytes_left < 0:
            break
        events.append(event)
    return events


def version(engine: Engine, request: Version) -> WatchAnswer:
    job = engine.job(request.job_id)
    name = _version_name(job, request.version)
    snapshot = _snapshot(engine, job, name)
    document = snapshot.document
    content = Content(
        id=name,
        markdown=snapshot.text,
        data=snapshot.data,
        fetched_at=iso(blob_time(name)),
        fetched_by="browser" if document.rendered else "http",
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


def compare(engine: Engine, request: Compare) -> WatchAnswer:
    job = engine.job(request.job_id)
    before, after = _snapshot(engine, job, request.before), _snapshot(engine, job, request.after)
    same = Comparison(
        changed=False,
        before=_version_name(job, request.before),
        after=_version_name(job, request.after),
        note=_other_variant(before, after),
    )
    if request.exact:
        old, new = (Reading(Page(version.document), job.settings).exact for version in (before, after))
        found = Difference.between(before, after, old, new)
    else:
        found = _difference(job, before, after, engine.clock())
    if look := news_in_looks(job.settings, before, after):
        found = together(found, look) if found else look
    if found is None:
        return WatchAnswer(comparison=same)
    diff = EventDiff(text=found.text)
    comparison = same.but(
        changed=True, diff_summary=found.summary, diff=diff, changes=found.changes, visual=found.visual
    )
    return WatchAnswer(comparison=without_echoes(without_echoes(comparison, job.settings.url), after.document.url))


def _other_variant(before: PageSnapshot, after: PageSnapshot) -> str | None:
    if before.variant is None or after.variant is None or before.variant == after.variant:
        return None
    old, new = (f'the variant "{each.variant}"' if each.variant else "no chosen variant" for each in (before, after))
    return f"The job was edited between these versions. The first is of {old}, and the second of {new}."


def _difference(job: Job, before: PageSnapshot, after: PageSnapshot, now: int) -> Difference | None:
    """The two versions say whether fields are compared, since the job may have changed its kind after them."""
    if before.data is not None and after.data is not None:
        return Fields(job.settings).compare(before, after, now)
    return Text(job.settings).compare(_as_read_now(job, before), _as_read_now(job, after), now)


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
