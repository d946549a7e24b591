"""A link that shows one change to someone with no key."""

from __future__ import annotations

import secrets

from pagewatch.domain.base import Struct
from pagewatch.domain.event import Event
from pagewatch.domain.time import DAY

USUAL_DAYS = 30
MAX_DAYS = 366


class SharedLink(Struct):
    """It is kept in its event's history entry. One with no token was withdrawn, and no alert makes another."""

    token: str | None = None
    expires_at: int = 0

    @classmethod
    def new(cls, now: int, days: int) -> SharedLink:
        return cls(token=secrets.token_hex(16), expires_at=now + days * DAY)

    def opens(self, now: int) -> bool:
        return self.token is not None and now < self.expires_at

    def path(self, event: Event) -> str:
        return f"/shared/{event.job_id}/{event.id}/{self.token}"


def can_be_shared(event: Event) -> bool:
    """Only a change can. A failure's message may tell of the job's steps or the operator's network."""
    return event.type in ("watch.changed", "watch.suppressed")
