"""What is stored about the people who use a deployment. Each kind is under a job id that no job can have."""

from __future__ import annotations

from collections.abc import Iterable

from pagewatch.domain.base import Struct
from pagewatch.domain.roles import Role
from pagewatch.domain.rows import Row

KEYS_JOB_ID = "team.keys"
AUDIT_JOB_ID = "team.audit"
_MAX_REVOKED = 5000


class NamedKey(Struct):
    name: str
    role: Role
    hash: str
    feed_token: str
    created_at: int
    created_by: str


class KeyRing(Row):
    """All named keys. They share one row, so that one commit settles whether a name is free."""

    kind = "keys"

    keys: list[NamedKey] = []
    revoked: list[str] = []
    """The ids of the keys that were revoked last, so that restoring an older backup does not admit them again."""

    def with_revoked(self, key_ids: Iterable[str]) -> KeyRing:
        return self.but(revoked=list(dict.fromkeys([*self.revoked, *key_ids]))[-_MAX_REVOKED:])


class AuditRecord(Row):
    """One request that changed something. Ids sort by time. It has names of fields, and never their values."""

    kind = "audit"

    at: int
    key: str
    action: str
    jobs: dict[str, str] = {}
    """By job id, the job's masked address, which tells what the job was after it has been deleted."""
    event_id: str | None = None
    subject: str | None = None
    """What else it was about, such as a key's name or a destination's id."""
    fields: list[str] = []
    unfinished: bool = False
    """It is written before the work starts, and this stays set if the work broke off."""
