"""The rows that say what is owed to whom: a delivery for each event and target, and a destination for each target."""

from __future__ import annotations

from typing import Literal

from pagewatch.domain.base import Struct
from pagewatch.domain.job import Target
from pagewatch.domain.request import host_label
from pagewatch.domain.rows import ListPosition, Row, time_position

DeliveryStatus = Literal["pending", "delivered", "exhausted", "disabled", "cancelled"]


class Attempt(Struct):
    at: int
    status: int | None = None
    error: str | None = None


class Delivery(Row):
    """One event owed to one target; `id` is the event's, a dot and the target's."""

    kind = "delivery"

    target: Target
    status: DeliveryStatus = "pending"
    started_at: int
    """When this round of attempts began; a resend begins another."""
    tries: int = 0
    attempts: list[Attempt] = []
    refused: bool = False
    """It is counted in its job's `undelivered`."""
    throttled_since: int | None = None
    """The first of an unbroken run of 429s."""
    wakes: int = 0
    woken_at: int | None = None
    """When it was last made due because its destination worked again."""
    quiet: bool = False
    """Its event is not sent, but counted in the target's next digest."""
    arrived: list[str] = []
    """The URLs of a channel that have it already, and the parts of a split message, until all have it."""

    @property
    def is_outstanding(self) -> bool:
        """True also once its attempts have stopped, since it is sent when its target works again."""
        return self.status not in ("delivered", "cancelled")

    @property
    def event_id(self) -> str:
        return self.id.partition(".")[0]

    @property
    def group(self) -> str:
        return f"{host_label(self.target.host).replace(' ', '_')} {self.target.id}"

    @property
    def listing(self) -> ListPosition | None:
        """All that a target is owed, from every job, in the order in which it falls due. What has stopped is last."""
        when = "stopped" if self.due is None else time_position(self.due)
        return ListPosition(f"{self.target.id} {when} {self.job_id} {self.event_id}") if self.is_outstanding else None


class Destination(Row):
    """What the jobs that name one target share: its pace, its health and its digest.

    It is stored under a job id that no job has. The target's address is a secret, and stays with the jobs.
    """

    kind = "destination"

    label: str
    busy_until: int = 0
    """One worker sends at a time. If that worker dies, another may take over at this time."""
    free_at: int = 0
    """Nothing is sent before this time."""
    gap: int = 0
    """The time between two messages that the target's own 429s have called for."""
    error: str | None = None
    """Of the last failure, until the target works again and all that it missed has been made due."""
    quiet_changes: int = 0
    """Since the last digest."""

    @classmethod
    def key(cls, target_id: str) -> str:
        return f"to.{target_id}"

    @classmethod
    def new(cls, target: Target) -> Destination:
        return cls(job_id=cls.key(target.id), label=target.label)

    @property
    def target_id(self) -> str:
        return self.job_id.partition(".")[2]

    @property
    def listing(self) -> ListPosition:
        return ListPosition(f"{self.label[:200]} {self.job_id}")
