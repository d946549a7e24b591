"""Outlast a running API's passing faults, for requests that are safe to send twice."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from typing import TypeVar

from pagewatch.client import Client
from pagewatch.errors import PagewatchError

RETRY_PAUSES_SECONDS = (0.5, 1, 2, 4, 8, 15, 30)
"""They add up to about a minute, which outlasts a round of checks that has taken every free function."""

# API Gateway answers with a 5xx of its own when no function is free, which the client reports as `api_unreachable`.
_PASSING_FAULTS = ("api_unreachable", "throttled", "store_failed", "conflict")

_Answer = TypeVar("_Answer")


def with_retries(client: Client, send: Callable[[], _Answer]) -> tuple[_Answer, bool]:
    """The answer, and whether the request had to be repeated."""
    for attempt, pause in enumerate(RETRY_PAUSES_SECONDS):
        try:
            return send(), attempt > 0
        except PagewatchError as error:
            if client.url is None or error.code not in _PASSING_FAULTS:
                raise
        time.sleep(pause * random.uniform(0.7, 1.3))
    return send(), True
