"""Replace the signing secret of a destination or of a job."""

from __future__ import annotations

from typing import NamedTuple, TypeVar

from pagewatch.domain.deliveries import Receiver
from pagewatch.domain.rows import Job, Row
from pagewatch.engine import Engine
from pagewatch.service.jobs.targets_in_use import find_destination
from pagewatch.store.queries import receiver_of

Holder = TypeVar("Holder", Job, Receiver)

_RETIRED_KEPT = 200


class Rotation(NamedTuple):
    secret: str
    overlap_until: int

    def of(self, holder: Holder) -> Holder:
        return holder.but(secret=self.secret, old_secret=holder.secret, old_secret_until=self.overlap_until)


def retire_secret(engine: Engine, destination_id: str, rotation: Rotation) -> None:
    """The destination's secret is replaced for all its jobs at once, also for those that hold a copy of it."""
    # It is imported here so that the small actions do not wait for the message formats to load.
    from pagewatch.service.jobs.destinations import change_receiver

    def rotated(receiver: Receiver) -> Receiver:
        retired = [*receiver.retired, *filter(None, [receiver.old_secret, receiver.secret])]
        return rotation.of(receiver).but(retired=list(dict.fromkeys(retired))[-_RETIRED_KEPT:])

    change_receiver(engine, next(iter(find_destination(engine.state, destination_id).targets)), rotated)


def rotated_with_receivers(engine: Engine, job: Job, rotation: Rotation) -> list[Row]:
    """A destination that shares the job's secret goes on sharing it. Other jobs keep their copies of the old one."""
    receivers = {target.address_id: receiver_of(engine.state, target) for target in job.settings.notification}
    return [rotation.of(job), *(rotation.of(each) for each in receivers.values() if each.secret == job.secret)]
