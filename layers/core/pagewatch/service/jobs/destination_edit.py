"""The action `update_destination`: one edit, made in every job that names the destination."""

from __future__ import annotations

import secrets
from functools import partial

from pagewatch.domain.deliveries import Receiver
from pagewatch.domain.job import Target
from pagewatch.domain.mail_address import MAILTO
from pagewatch.domain.rows import Job
from pagewatch.domain.time import Deadline
from pagewatch.domain.watch_api import UpdateDestination, WatchAnswer
from pagewatch.engine import MAX_COMMIT_TRIES, Engine
from pagewatch.errors import BadRequest
from pagewatch.service.jobs.destination_list import destination_view
from pagewatch.service.jobs.destinations import change_receiver, register, with_known_targets
from pagewatch.service.jobs.edit import apply_settings
from pagewatch.service.jobs.targets_in_use import DestinationInUse, find_destination
from pagewatch.service.jobs.validate import validate_targets
from pagewatch.service.public.subscription import set_subscription
from pagewatch.store.queries import receiver_of

_SPARE_SECONDS = 5


def update_destination(engine: Engine, request: UpdateDestination, deadline: Deadline) -> WatchAnswer:
    """Where time runs out, the same request again edits the jobs that are left."""
    destination = find_destination(engine.state, request.destination_id)
    edited = {target: _edited(engine, target, request) for target in destination.targets}
    changes = {target: after for target, after in edited.items() if target != after}
    validate_targets(engine, list(changes.values()))
    old, new = next(iter(edited.items()))
    if request.resubscribe:
        _resubscribe(engine, new)
    moves = old.address_id != new.address_id
    if request.name or "name" in request.clear:
        change_receiver(engine, old, lambda receiver: receiver.but(name=request.name))
    if moves:
        change_receiver(engine, new, partial(_with_name_and_secret_of, receiver_of(engine.state, old)))
    shown = register(engine, list(changes.values()), given=[new] if request.url == new.url else [])

    job_ids = DestinationInUse(destination.receiver, {each: destination.targets[each] for each in changes}).job_ids
    if left := engine.in_parallel(partial(_edit_job, engine, changes, deadline), job_ids).count(False):
        return WatchAnswer(jobs_left=left, destination_secrets=shown)
    if moves:
        _hand_over_id(engine, old, new)
    targets: dict[Target, list[str]] = {}
    for target, its_jobs in destination.targets.items():
        targets.setdefault(edited[target], []).extend(its_jobs)
    view = destination_view(engine.state, DestinationInUse(receiver_of(engine.state, new), targets))
    return WatchAnswer(destinations=[view], destination_secrets=shown)


def _edited(engine: Engine, target: Target, request: UpdateDestination) -> Target:
    if target.channel and (request.url or request.format):
        raise BadRequest(f"{'url' if request.url else 'format'}: a channel has none. It is set in the channels file.")
    cleared = {*request.clear, *(["timezone"] if request.digest or "digest" in request.clear else [])}
    kept = {name: value for name, value in target.plain().items() if name not in cleared}
    given = request.model_dump(include={"url", "format", "digest", "timezone", "share"}, exclude_none=True)
    if request.url and request.url.startswith(MAILTO):  # A webhook's format does not move with it to an address.
        kept.pop("format", None)
    return Target.from_caller(with_known_targets(engine, {"notification": [kept | given]})["notification"][0])


def _resubscribe(engine: Engine, target: Target) -> None:
    if not target.mail:
        raise BadRequest("resubscribe: this destination is not an e-mail address.")
    set_subscription(engine, target.mail, wants_mail=True)


def _with_name_and_secret_of(old: Receiver, new: Receiver) -> Receiver:
    """An address that has a secret already keeps it, since its receiver may be checking for that one."""
    named = new.but(name=old.name or new.name)
    signing = old.model_dump(include={"secret", "old_secret", "old_secret_until", "retired"})
    return named if new.secret else named.but(**signing)


def _edit_job(engine: Engine, changes: dict[Target, Target], deadline: Deadline, job_id: str) -> bool:
    """False if the job is left to do. A Watcher's job takes its targets from its program, and is passed over."""
    for _ in range(MAX_COMMIT_TRIES):
        if deadline.left < _SPARE_SECONDS:
            break
        job = engine.state.get(Job, job_id)
        if job is None or job.watcher:
            return True
        targets = list(dict.fromkeys(changes.get(target, target) for target in job.settings.notification))
        if apply_settings(engine, job, job.settings.but(notification=targets), deadline, new_targets=True):
            return True
    return False


def _hand_over_id(engine: Engine, old: Target, new: Target) -> None:
    """This comes last, so that the id finds the jobs that are left. The old address would be a new destination."""
    public_id = receiver_of(engine.state, old).public_id
    change_receiver(engine, new, lambda receiver: receiver.but(public_id=public_id))
    fresh = Receiver.new(old).but(public_id=f"dst_{secrets.token_hex(6)}")
    change_receiver(engine, old, lambda receiver: fresh.but(revision=receiver.revision))
