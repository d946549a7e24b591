"""The Atom feed of alerts, and the token that reads it and nothing else."""

from __future__ import annotations

import hmac
import re
import secrets
from itertools import islice

from pagewatch.domain.event_types import ALERT_TYPES
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import FEED_JOB_ID, QUIET_PREFIX, FeedToken, HistoryEntry
from pagewatch.domain.watch_api import JOB_ID_PATTERN, Feed, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, Unauthorized
from pagewatch.notify.atom import atom
from pagewatch.store.queries import entries_before

FEED_LENGTH = 50


def feed_address(engine: Engine, request: Feed) -> WatchAnswer:
    while True:
        stored = engine.state.get(FeedToken, FEED_JOB_ID)
        row = stored or FeedToken(job_id=FEED_JOB_ID, token="")
        if request.rotate or not stored:
            row = row.but(token=secrets.token_urlsafe(24))
        if row is stored or engine.state.commit([row]):
            return WatchAnswer(feed_path=f"feed.atom?token={row.token}")


def feed(engine: Engine, token: str, job_id: str | None) -> str:
    stored = engine.state.get(FeedToken, FEED_JOB_ID)
    if stored is None or not hmac.compare_digest(stored.token.encode(), token.encode(errors="replace")):
        raise Unauthorized('token: not the feed\'s token. The action "feed" gives its address.')
    if job_id is None:
        entries, _ = engine.state.listing(HistoryEntry, limit=FEED_LENGTH, after=QUIET_PREFIX, descending=True)
        return atom([entry.event for entry in entries], "pagewatch", "all")
    if not re.fullmatch(JOB_ID_PATTERN, job_id):
        raise BadRequest("job_id: not a job's id.")
    settings = engine.job(job_id).settings
    alerts = (entry.event for entry in entries_before(engine.state, job_id) if entry.event.type in ALERT_TYPES)
    events = list(islice(alerts, FEED_LENGTH))
    return atom(events, settings.name or mask_secrets(settings.url), job_id)
