"""The rows that say what is owed to whom.

There is a delivery for each event and target, a destination for each target, and a receiver for each address.
"""

from __future__ import annotations

from typing import Literal

from pagewatch.domain.base import Struct
from pagewatch.domain.job import Target
from pagewatch.domain.request import host_label
from pagewatch.domain.rows import ListPosition, Row, time_position

DeliveryStatus = Literal["pending", "delivered", "exhausted", "disabled", "cancelled"]

QUIET_DELIVERY = "quiet"
"""The label of a delivery that a digest only counts."""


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
    def waits_for_digest(self) -> bool:
        """A test and a resend are due from their start, and a retry has been tried."""
        is_put_off = self.due is not None and self.due > self.started_at
        return bool(self.target.digest) and is_put_off and not self.tries and self.throttled_since is None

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
        position = f"{self.target.id} {when} {self.job_id} {self.event_id}"
        return ListPosition(position, QUIET_DELIVERY if self.quiet else "") if self.is_outstanding else None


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
    delivered_at: int | None = None
    """When it last took a message."""

    @classmethod
    def key(cls, target_id: str) -> str:
        return f"to.{target_id}"

    @classmethod
    def new(cls, target: Target) -> Destination:
        return cls(job_id=cls.key(target.id), label=target.label)

    @property
    def target_id(self) -> str:
        return self.job_id.partition(".")[2]


class Receiver(Row):
    """A webhook or channel, whatever the format or schedule in which jobs name it. Users know it as a destination.

    It is stored under a job id that no job has. One that has no row yet is as `new` makes it.
    """

    kind = "receiver"

    public_id: str
    """It comes from the first address, and stays when the address is edited."""
    label: str
    name: str | None = None
    secret: str | None = None
    """It signs every webhook that is sent there, beside the secrets that the jobs have themselves."""
    old_secret: str | None = None
    old_secret_until: int = 0
    retired: list[str] = []
    """Its earlier secrets. Jobs may still hold them, but they sign nothing here once the overlap is over."""

    @classmethod
    def key(cls, target: Target) -> str:
        return f"at.{target.address_id}"

    @classmethod
    def new(cls, target: Target) -> Receiver:
        return cls(job_id=cls.key(target), public_id=f"dst_{target.address_id}", label=target.label)

    @property
    def listing(self) -> ListPosition | None:
        """Only those with a name are listed, so that the name can be found from the masked address."""
        return ListPosition(f"{self.label[:200]} {self.job_id}") if self.name else None
