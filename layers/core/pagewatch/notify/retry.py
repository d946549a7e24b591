"""When a delivery is due: at first, after each attempt, and when it is sent again. Pure."""

from __future__ import annotations

import random
from http import HTTPStatus

from pagewatch.domain.cron import next_cron_time
from pagewatch.domain.deliveries import Attempt, Delivery
from pagewatch.domain.event import Event
from pagewatch.domain.event_types import ALERT_TYPES
from pagewatch.domain.job import Target
from pagewatch.domain.time import DAY, HOUR, MINUTE

WAITS = (MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, DAY)
JITTER = 0.2
"""Each wait is shortened by up to this share, so that the retries after one outage do not all come at once."""
GIVE_UP_AFTER = 3 * DAY
KEPT_ATTEMPTS = 30


def new_delivery(event: Event, target: Target, now: int) -> Delivery:
    """An alert waits for the target's next digest, if it has one. A test never waits."""
    waits = event.type in ALERT_TYPES
    return Delivery(
        job_id=event.job_id,
        id=f"{event.id}.{target.id}",
        target=target,
        started_at=now,
        due=next_cron_time(target.digest, target.timezone, now) if target.digest and waits else now,
        quiet=event.type == "watch.suppressed",
    )


def after_attempt(delivery: Delivery, attempt: Attempt, retry_after: int = 0) -> Delivery:
    """`retry_after`, in milliseconds, is the least that the target asked us to wait."""
    noted = delivery.but(attempts=[*delivery.attempts, attempt][-KEPT_ATTEMPTS:])
    if attempt.status == HTTPStatus.TOO_MANY_REQUESTS:  # The whole destination waits, and no attempt is used up.
        return noted.but(throttled_since=delivery.throttled_since or attempt.at)
    tried = noted.but(throttled_since=None, tries=delivery.tries + 1, due=None)
    if attempt.error is None:
        return tried.but(status="delivered", arrived=[])
    if attempt.status == HTTPStatus.GONE:
        return tried.but(status="disabled")
    # Time in which nothing ran, as on a laptop that was shut, does not use up the attempts.
    if attempt.at >= delivery.started_at + GIVE_UP_AFTER and tried.tries > len(WAITS):
        return tried.but(status="exhausted")
    # The deliveries that shared a message draw the same jitter, so that they share the next one too.
    jitter = random.Random(f"{delivery.target.id} {attempt.at}").uniform(0, JITTER)
    wait = int(WAITS[min(delivery.tries, len(WAITS) - 1)] * (1 - jitter))
    return tried.but(due=attempt.at + max(wait, retry_after))


def again(delivery: Delivery, now: int) -> Delivery:
    """A fresh round of attempts, starting at once."""
    return delivery.but(status="pending", started_at=now, tries=0, due=now)
