"""The targets that a job is given: finding each again from its masked form, and giving each webhook its secret."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from pagewatch.domain.deliveries import Receiver
from pagewatch.domain.job import Target
from pagewatch.domain.request import MASK
from pagewatch.domain.rows import Job, target_label
from pagewatch.engine import MAX_COMMIT_TRIES, Engine
from pagewatch.errors import Conflict
from pagewatch.notify.send import is_signed_json
from pagewatch.notify.signing import new_secret
from pagewatch.service.jobs.targets_in_use import TargetsInUse
from pagewatch.store.queries import destination_of, listed, receiver_of

_JOBS_READ = 100


def register(engine: Engine, targets: Sequence[Target], *, given: Sequence[Target]) -> dict[str, str] | None:
    """Give each webhook a signing secret, if it has none. Returns the secrets to show, by masked address.

    Those are the new ones, and those of the webhooks that the caller has `given` in full, so that a retry shows them
    again.
    """
    in_full, shown = {target.url for target in given}, {}
    for target in filter(is_signed_json, targets):
        secret = receiver_of(engine.state, target).secret
        if secret is None or target.url in in_full:
            shown[target.label] = secret or str(change_receiver(engine, target, _with_secret).secret)
    return shown or None


def _with_secret(receiver: Receiver) -> Receiver:
    return receiver.but(secret=receiver.secret or new_secret())


def change_receiver(engine: Engine, target: Target, edit: Callable[[Receiver], Receiver]) -> Receiver:
    """Commit `edit(receiver)`, reading again after a lost race."""
    for _ in range(MAX_COMMIT_TRIES):
        if engine.state.commit([edited := edit(receiver_of(engine.state, target))]):
            return edited
    raise Conflict(f"Other requests kept changing {target.label}. Nothing was lost; try again.")


def try_again_now(engine: Engine, targets: list[Target]) -> None:
    """Someone has asked for a message to be sent, so a wait that a target asked for earlier no longer holds."""
    for target in targets:
        destination = destination_of(engine.state, target)
        if destination and destination.free_at > engine.clock() >= destination.busy_until:
            engine.state.commit([destination.but(free_at=0)])


def with_known_targets(engine: Engine, values: dict[str, Any]) -> dict[str, Any]:
    """The settings with each masked webhook that one of the deployment's jobs has put back to its address."""

    def restored(target: dict[str, Any]) -> dict[str, Any]:
        shown = target.get("url") or ""
        urls = _addresses_shown_as(engine, shown) if f"/{MASK}" in shown else set()
        return target | {"url": urls.pop()} if len(urls) == 1 else target

    return (
        values | {"notification": list(map(restored, values["notification"]))} if "notification" in values else values
    )


def _addresses_shown_as(engine: Engine, mask: str) -> set[str | None]:
    jobs = islice(listed(engine.state, Job, _JOBS_READ, containing=[target_label(mask)]), _JOBS_READ)
    targets = [target for job in jobs for target in job.settings.notification]
    if not targets:  # A job that an earlier release wrote last may be in the index under another mask, or under none.
        targets = [target for each in TargetsInUse(engine.state).destinations() for target in each.targets]
    return {target.url for target in targets if target.label == mask}
