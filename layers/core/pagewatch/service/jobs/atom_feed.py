"""The Atom feed of alerts, and the token that reads it and nothing else."""

from __future__ import annotations

import hmac
import re
from collections.abc import Iterator
from itertools import islice

from pagewatch.domain.event_types import ALERT_TYPES
from pagewatch.domain.keys import new_feed_token
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.roles import Caller
from pagewatch.domain.rows import FEED_JOB_ID, QUIET_PREFIX, FeedToken, HistoryEntry
from pagewatch.domain.watch_api import JOB_ID_PATTERN, Feed, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, Unauthorized
from pagewatch.notify.atom import atom
from pagewatch.service.team.keys import key_ring, own_feed_token
from pagewatch.store.queries import entries_before

FEED_LENGTH = 50


def feed_address(engine: Engine, request: Feed, caller: Caller) -> WatchAnswer:
    if caller.has_named_key:
        return WatchAnswer(feed_path=f"feed.atom?token={own_feed_token(engine, caller, rotate=request.rotate)}")
    while True:
        stored = engine.state.get(FeedToken, FEED_JOB_ID)
        row = stored or FeedToken(job_id=FEED_JOB_ID, token="")
        if request.rotate or not stored:
            row = row.but(token=new_feed_token())
        if row is stored or engine.state.commit([row]):
            return WatchAnswer(feed_path=f"feed.atom?token={row.token}")


def feed(engine: Engine, token: str, job_id: str | None) -> str:
    if not any(hmac.compare_digest(known.encode(), token.encode(errors="replace")) for known in _tokens(engine)):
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


def _tokens(engine: Engine) -> Iterator[str]:
    if shared := engine.state.get(FeedToken, FEED_JOB_ID):
        yield shared.token
    yield from (key.feed_token for key in key_ring(engine).keys)
