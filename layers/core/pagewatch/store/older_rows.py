"""What format 1 lacks outside a row itself, so that `migrations` cannot add it as the row is read."""

from __future__ import annotations

from pagewatch.domain.deliveries import Delivery, Destination
from pagewatch.domain.rows import CHANGE_MARK, TARGET_MARK, Job, change_order
from pagewatch.store.protocols import State
from pagewatch.store.queries import listed


def is_refused_but_uncounted(delivery: Delivery) -> bool:
    """Format 1 noted a refusal neither in the delivery's job nor in a destination."""
    return bool(delivery.tries or delivery.due is None) and not delivery.refused


def adopt_delivery(state: State, delivery: Delivery, now: int) -> Delivery | None:
    """Note the refusal in its destination, and return the delivery as it is to be stored. None after a lost race."""
    target = delivery.target
    destination = state.get(Destination, Destination.key(target.id)) or Destination.new(target)
    if not destination.error and not state.commit([destination.but(error="It has refused alerts.")]):
        return None
    # One more attempt shows whether the target works by now.
    return delivery.but(status="pending", due=now) if delivery.status == "exhausted" else delivery


def labels_with_targets(state: State) -> list[tuple[str, str]]:
    """The id and labels of each job that may have a target. One last written in format 1 does not say, and is read."""
    labels = state.labels(Job, [TARGET_MARK])
    if old := {job_id for job_id, _ in state.labels(Job, without=[CHANGE_MARK])}:
        labels += [(job.job_id, job.listing.labels) for job in listed(state, Job, 1000, job_ids=old)]
    return labels


def change_orders(state: State, labels: dict[str, str]) -> dict[str, str]:
    """What sorts each job by its last change. One not written since format 1 lacks that in its labels, and is read."""
    order = {job_id: change_order(text) for job_id, text in labels.items()}
    if unknown := {job_id for job_id, key in order.items() if not key}:
        order |= {job.job_id: change_order(job.listing.labels) for job in listed(state, Job, 1000, job_ids=unknown)}
    return order
