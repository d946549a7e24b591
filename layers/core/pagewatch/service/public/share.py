"""The action `share`, and the page that its link opens."""

from __future__ import annotations

import hmac
import re
from dataclasses import replace

from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.shared_link import USUAL_DAYS, SharedLink, can_be_shared
from pagewatch.domain.time import DAY, iso
from pagewatch.domain.watch_api import JOB_ID_PATTERN, Share, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, NotFound
from pagewatch.notify.briefs.as_html import as_html
from pagewatch.notify.briefs.contents import shared_change
from pagewatch.notify.shared_links import change_link
from pagewatch.store.event_blobs import whole_event


def share(engine: Engine, request: Share) -> WatchAnswer:
    """Asking again gives the same link, so a retry is safe. A link that has ended never opens again."""
    engine.job(request.job_id)
    entry, now = engine.state.get(HistoryEntry, request.job_id, request.event_id), engine.clock()
    if entry and not can_be_shared(entry.event):
        raise BadRequest(f"event_id: only a change can be shared, and this event is {entry.event.type}.")

    def edited(link: SharedLink | None) -> SharedLink:
        if request.undo:
            return SharedLink()
        if link is None or not link.opens(now):
            return SharedLink.new(now, request.days or USUAL_DAYS)
        return link.but(expires_at=now + request.days * DAY) if request.days else link

    if entry is None or (link := change_link(engine, entry, edited)) is None:
        raise NotFound(f"event_id: the job's history has no {request.event_id}.", code="event_not_found")
    if request.undo:
        return WatchAnswer()
    path = link.path(entry.event)
    url = engine.public_url and engine.public_url.rstrip("/") + path
    return WatchAnswer(share_path=path, share_url=url, shared_until=link.expires_at)


def shared_page(engine: Engine, job_id: str, event_id: str, token: str) -> str:
    """A link that is wrong, has expired or was withdrawn gets one and the same answer."""
    is_well_formed = all(re.fullmatch(JOB_ID_PATTERN, part) for part in (job_id, event_id, token))
    entry = engine.state.get(HistoryEntry, job_id, event_id) if is_well_formed else None
    link = entry.share if entry else None
    opens = link and link.opens(engine.clock()) and hmac.compare_digest(str(link.token), token)
    # A deleted job's history is purged a little later.
    if not (entry and link and opens and engine.state.get(Job, job_id)):
        raise NotFound("It may have expired or been withdrawn. Ask whoever sent it for a new one.")
    contents = shared_change(whole_event(engine.blobs, entry))
    return as_html(replace(contents, notes=[f"Shared from pagewatch. This link ends on {iso(link.expires_at)[:10]}."]))
