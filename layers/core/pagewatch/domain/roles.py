"""Who may do what: the least role for each action and route, and which actions the audit log records.

A viewer changes nothing that others see, causes no fetch or message and sees no job's secret. An editor changes jobs.
An admin also manages keys and reads the audit log.
"""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

from pagewatch.errors import Forbidden

Role = Literal["viewer", "editor", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that those before it may."""

CONFIGURED = "configured"
"""What the keys that the operator configured are called."""


class Caller(NamedTuple):
    name: str
    role: Role
    key_id: str = ""
    """What its key is known by in stored data."""

    @property
    def has_named_key(self) -> bool:
        return self.name not in (CONFIGURED, LOCAL.name)

    def has(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, role: Role, what: str) -> None:
        if not self.has(role):
            needed = "an admin's" if role == "admin" else "an editor's or an admin's"
            raise Forbidden(f'{what} needs {needed} key, and the key "{self.name}" has the role {self.role}.')


LOCAL = Caller("local", "admin")
"""Whoever works on the data folder itself, with no key."""


class Access(NamedTuple):
    role: Role
    is_audited: bool = False


READS = Access("viewer")
FETCHES = Access("editor")
"""It may ask a site or a model, and changes no setting."""
CHANGES = Access("editor", is_audited=True)
ADMIN_READS = Access("admin")
ADMIN_CHANGES = Access("admin", is_audited=True)
"""Also what an action gets that is missing from its table."""

WATCH_ACCESS: dict[str, Access] = {
    "activity": READS,
    "audit": ADMIN_READS,
    "brief": READS,
    "changed_pages": READS,
    "check": FETCHES,
    "compare": READS,
    "pictures": READS,
    "create": CHANGES,
    "create_key": ADMIN_CHANGES,
    "delete": CHANGES,
    "destinations": READS,
    "dismiss": CHANGES,
    "feed": READS,
    "get": READS,
    "history": READS,
    "keys": ADMIN_READS,
    "list": READS,
    "page_versions": READS,
    "pause": CHANGES,
    "preview": FETCHES,
    "resend": CHANGES,
    "resume": CHANGES,
    "review": CHANGES,
    "revoke_key": ADMIN_CHANGES,
    "rotate_secret": CHANGES,
    "share": CHANGES,
    "site_pages": READS,
    "test": CHANGES,
    "test_destination": CHANGES,
    "update": CHANGES,
    "update_destination": CHANGES,
    "version": READS,
}

DASHBOARD_ROLES: dict[str, Role] = {
    "attention": "viewer",
    "clickable_page": "editor",
    "compare": "viewer",
    "destination_names": "viewer",
    "find_watched": "editor",
    "history": "viewer",
    "inbox": "viewer",
    "list_pages": "viewer",
    "mark": "viewer",
    "page_for_steps": "editor",
    "pick": "editor",
    "places": "viewer",
    "preview": "editor",
    "read_limits": "editor",
    "read_rows": "editor",
    "series": "viewer",
    "tags": "viewer",
    "version_pictures": "viewer",
}
"""None of these is audited, so none may change what others see."""

ROUTE_ROLES: dict[str, Role | Literal["no key"]] = {
    "GET /": "no key",
    "GET /feed.atom": "no key",
    "GET /health": "no key",
    "GET /openapi.json": "no key",
    "GET /shared/<job_id>/<event_id>/<token>": "no key",
    "GET /static/<name>": "no key",
    "GET /unsubscribe/<name>": "no key",
    "POST /unsubscribe/<name>": "no key",
    "POST /v1/backup": "admin",
    "POST /v1/change-tracking/diff": "admin",
    "POST /v1/dashboard/<action>": "viewer",
    "POST /v1/restore": "admin",
    "POST /v1/scrape": "admin",
    "POST /v1/watch": "viewer",
}
"""A route that is missing here needs an admin. Diff and scrape have no store, and so know only the configured keys."""
