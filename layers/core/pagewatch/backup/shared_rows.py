"""Restore what jobs share. Where this deployment has such a row already, a rule for its kind says what stands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from pagewatch.backup.kinds import OF_DESTINATIONS
from pagewatch.backup.records import Piece, Record
from pagewatch.backup.writing import add_blobs, add_rows
from pagewatch.domain.deliveries import Receiver
from pagewatch.domain.keys import key_id
from pagewatch.domain.recipients import Recipient
from pagewatch.domain.rows import FeedToken, Row
from pagewatch.domain.team_rows import KeyRing
from pagewatch.engine import MAX_COMMIT_TRIES, Engine
from pagewatch.errors import Conflict


def restore_shared(engine: Engine, records: Sequence[Record], *, for_some_jobs: bool) -> list[str]:
    """Returns notes on what was not restored as it was. A kind with no rule keeps the row that is here."""
    rows = [record for record in records if isinstance(record, OF_DESTINATIONS if for_some_jobs else Row)]
    add_blobs(engine, [record for record in records if isinstance(record, Piece)])
    add_rows(engine, rows)
    notes = engine.in_parallel(lambda row: _merge(engine, row), [row for row in rows if type(row) in _RULES])
    return [note for some in notes for note in some]


def _merge(engine: Engine, theirs: Row) -> list[str]:
    for _ in range(MAX_COMMIT_TRIES):
        ours = engine.state.get(type(theirs), theirs.job_id, theirs.id) or theirs
        merged, notes = _RULES[type(theirs)](ours, theirs)
        if merged == ours or engine.state.commit([merged]):
            return notes
    raise Conflict("Other requests kept changing what was being restored. Nothing was lost; try again.")


def _keys(ours: KeyRing, theirs: KeyRing) -> tuple[Row, list[str]]:
    """The keys of both, less any that either has revoked."""
    revoked = list(dict.fromkeys([*theirs.revoked, *ours.revoked]))
    by_name = {key.name.casefold(): key for key in [*theirs.keys, *ours.keys] if key_id(key.hash) not in revoked}
    keys = [by_name[name] for name in sorted(by_name)]
    hashes = {key.hash for key in keys}
    notes = [
        f'The key "{key.name}" was left out: it has been revoked here, or another key has its name.'
        for key in theirs.keys
        if key.hash not in hashes
    ]
    notes += [f'The key "{key.name}" is revoked, as it was there.' for key in ours.keys if key.hash not in hashes]
    return ours.but(keys=keys).with_revoked(revoked), notes


def _receiver(ours: Receiver, theirs: Receiver) -> tuple[Row, list[str]]:
    note = f"{ours.name or ours.label} keeps the signing secret that it has here, which is not the backup's."
    differs = ours.secret and theirs.secret and ours.secret != theirs.secret
    if not ours.secret:
        ours = theirs.but(revision=ours.revision, public_id=ours.public_id, name=ours.name)
    return ours.but(name=ours.name or theirs.name), [note] if differs else []


def _recipient(ours: Recipient, theirs: Recipient) -> tuple[Row, list[str]]:
    """Nobody gets mail who has asked either deployment to stop it."""
    if ours.unsubscribed_at or not theirs.unsubscribed_at:
        return ours, []
    stopped = ours.but(unsubscribed_at=theirs.unsubscribed_at)
    return stopped, [f"The backup says that {stopped.refusal}"]


def _feed(ours: FeedToken, theirs: FeedToken) -> tuple[Row, list[str]]:
    return ours, [] if ours.token == theirs.token else ["The Atom feed keeps the token that it has here."]


_RULES: dict[type[Row], Callable[[Any, Any], tuple[Row, list[str]]]] = {
    KeyRing: _keys,
    Receiver: _receiver,
    Recipient: _recipient,
    FeedToken: _feed,
}
