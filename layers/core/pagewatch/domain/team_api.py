"""The requests and answers of the actions on keys and the audit log."""

from __future__ import annotations

import unicodedata
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from pagewatch.domain.base import MayGrow, Struct
from pagewatch.domain.roles import Role


def _key_name(given: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(given.split()))
    if not name or not name.isprintable():
        raise ValueError("give a name in visible characters, such as Ana or deploy-script")
    return name


KeyName = Annotated[str, Field(min_length=1, max_length=60), AfterValidator(_key_name)]


class CreateKey(Struct):
    """Make a key for a person or a program. The answer has the key, which is never shown again."""

    action: Literal["create_key"] = "create_key"
    name: KeyName = Field(description="Whose key it is. The audit log and notes show this name.")
    role: Role = Field(description="A viewer reads, an editor also changes jobs, and an admin also manages keys.")


class ListKeys(Struct):
    """The named keys, by name."""

    action: Literal["keys"] = "keys"


class RevokeKey(Struct):
    """End a named key, from its next request on."""

    action: Literal["revoke_key"] = "revoke_key"
    name: KeyName


class Audit(Struct):
    """Which key changed what and when, newest first."""

    action: Literal["audit"] = "audit"
    key: KeyName | None = Field(None, description="Only what the key with this name did.")
    job_id: str | None = Field(None, max_length=64, description="Only what was done to this job, even a deleted one.")
    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=r"^[0-9]{15}-[0-9a-f]{16}\.[0-9]{1,6}$")


class KeyView(Struct):
    name: str
    role: Annotated[Role, MayGrow]
    created_at: int
    created_by: str


class AuditEntry(Struct):
    at: str = Field(description="ISO 8601.")
    key: str = Field(description='Its name: "configured" for a configured key, and "local" for the data folder.')
    action: str
    job_id: str | None = None
    url: str | None = Field(None, description="The job's masked address at that time.")
    event_id: str | None = None
    subject: str | None = Field(None, description="The key or destination that it was about.")
    fields: list[str] | None = Field(None, description="The names of the settings and options that were given.")
    unfinished: bool | None = Field(None, description="The request broke off or still runs; part of it may be done.")
