"""Named keys: the actions create_key, keys and revoke_key, and the way from a key to its holder."""

from __future__ import annotations

import hmac
from collections.abc import Callable

from pagewatch.domain.keys import key_hash, key_id, new_feed_token, new_key
from pagewatch.domain.roles import CONFIGURED, LOCAL, Caller
from pagewatch.domain.team_api import CreateKey, KeyView, RevokeKey
from pagewatch.domain.team_rows import KEYS_JOB_ID, KeyRing, NamedKey
from pagewatch.domain.watch_api import WatchAnswer
from pagewatch.engine import MAX_COMMIT_TRIES, Engine
from pagewatch.errors import BadRequest, Conflict, NotFound, TooLarge, Unauthorized

MAX_KEYS = 500


def key_ring(engine: Engine) -> KeyRing:
    return engine.state.get(KeyRing, KEYS_JOB_ID) or KeyRing(job_id=KEYS_JOB_ID)


def holder_of(engine: Engine, hashed: str) -> Caller | None:
    """The keys are read for each request, so that a revoked one stops at once in every process."""
    found = [key for key in key_ring(engine).keys if hmac.compare_digest(key.hash, hashed)]
    return Caller(found[0].name, found[0].role, key_id(hashed)) if found else None


def create_key(engine: Engine, request: CreateKey, caller: Caller) -> WatchAnswer:
    if request.name.casefold() in (CONFIGURED, LOCAL.name):
        raise BadRequest(f'name: in the audit log, "{request.name}" stands for another caller. Choose another name.')
    key = new_key()
    made = NamedKey(
        name=request.name,
        role=request.role,
        hash=key_hash(key),
        feed_token=new_feed_token(),
        created_at=engine.clock(),
        created_by=caller.name,
    )

    def with_new(keys: list[NamedKey]) -> list[NamedKey]:
        if taken := _named(keys, request.name):
            raise Conflict(
                f'name: there is a key "{taken.name}" already. Revoke it, or choose another name.', code="key_exists"
            )
        if len(keys) >= MAX_KEYS:
            raise TooLarge(f"There can be {MAX_KEYS} named keys. Revoke one that is no longer used.")
        return sorted([*keys, made], key=lambda each: each.name.casefold())

    change_keys(engine, with_new)
    return WatchAnswer(key=key, keys=[_view(made)])


def list_keys(engine: Engine) -> WatchAnswer:
    return WatchAnswer(keys=list(map(_view, key_ring(engine).keys)))


def revoke_key(engine: Engine, request: RevokeKey) -> WatchAnswer:
    before = change_keys(engine, lambda keys: [key for key in keys if key is not _named(keys, request.name)])
    if revoked := _named(before, request.name):
        return WatchAnswer(keys=[_view(revoked)])
    if request.name.casefold() == CONFIGURED:
        raise BadRequest("name: a configured key ends when the operator takes it out of the deployment's settings.")
    raise NotFound("name: there is no key with that name.", code="key_not_found")


def own_feed_token(engine: Engine, caller: Caller, *, rotate: bool) -> str:
    """A named key has a token of its own, so that its feed stops when the key is revoked."""
    token = new_feed_token()

    def rotated(keys: list[NamedKey]) -> list[NamedKey]:
        return [key.but(feed_token=token) if rotate and key_id(key.hash) == caller.key_id else key for key in keys]

    for key in change_keys(engine, rotated):
        if key_id(key.hash) == caller.key_id:
            return token if rotate else key.feed_token
    raise Unauthorized("This key has been revoked.")


def change_keys(engine: Engine, edit: Callable[[list[NamedKey]], list[NamedKey]]) -> list[NamedKey]:
    """Returns the keys as they were before."""
    for _ in range(MAX_COMMIT_TRIES):
        ring = key_ring(engine)
        keys = edit(ring.keys)
        gone = {key.hash for key in ring.keys} - {key.hash for key in keys}
        if keys == ring.keys or engine.state.commit([ring.but(keys=keys).with_revoked(map(key_id, gone))]):
            return ring.keys
    raise Conflict("Other requests kept changing the keys. Nothing was changed; try again.")


def _named(keys: list[NamedKey], name: str) -> NamedKey | None:
    return next((key for key in keys if key.name.casefold() == name.casefold()), None)


def _view(key: NamedKey) -> KeyView:
    return KeyView(name=key.name, role=key.role, created_at=key.created_at, created_by=key.created_by)
