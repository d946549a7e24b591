"""How soon a destination may be sent its next message. Pure."""

from __future__ import annotations

from http import HTTPStatus

from pagewatch.domain.deliveries import Attempt, Destination
from pagewatch.domain.time import DAY, SECOND

CHAT_GAP = SECOND
"""Slack takes one message a second on a webhook, and Discord no fewer."""
TEAMS_GAP = 13 * SECOND
"""A Teams workflow may post 25 times in 300 s. It answers before it posts, so it never reports one too many."""
WAIT_WITHOUT_RETRY_AFTER = 5 * SECOND

# Each 429 doubles the gap within these bounds, and each success takes a tenth off it again.
_SHORTEST_LEARNT_GAP = SECOND // 10
_LONGEST_LEARNT_GAP = 5 * SECOND
_EASING = 0.9


def wait_before_sending(destination: Destination, now: int) -> int:
    """No target is granted more than a day, so a longer wait was set while the clock was wrong."""
    wait = destination.free_at - now
    return wait if 0 < wait <= DAY + SECOND else 0


def not_before(destination: Destination, wait: int, now: int) -> Destination:
    return destination.but(free_at=now + max(wait, wait_before_sending(destination, now)))


def after_message(
    destination: Destination, attempt: Attempt, retry_after: int, now: int, *, least_gap: int
) -> Destination:
    if attempt.status == HTTPStatus.TOO_MANY_REQUESTS:
        gap = min(max(2 * destination.gap, _SHORTEST_LEARNT_GAP), _LONGEST_LEARNT_GAP)
        free_at = attempt.at + retry_after if retry_after else now + WAIT_WITHOUT_RETRY_AFTER
        return not_before(destination.but(gap=gap), max(free_at - now, gap, least_gap), now)
    eased = int(destination.gap * _EASING)
    gap = eased if eased >= _SHORTEST_LEARNT_GAP // 2 else 0
    return not_before(destination.but(gap=gap), max(gap, least_gap), now)
