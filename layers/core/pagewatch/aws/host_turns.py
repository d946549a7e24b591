"""Share each host's rate among checkers, which otherwise know nothing of each other."""

from __future__ import annotations

from collections.abc import Sequence

from pagewatch.crawl.pace import SLICE
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.rows import Due, Job, Row
from pagewatch.domain.time import SECOND
from pagewatch.engine import Engine
from pagewatch.scheduler.host_rate import HostRate, fetches_by_host

FEWEST_TO_BOOK = 5
"""A few fetches are not worth a write. A host's checks travel in one message, so they seldom meet others."""
_MAX_TRIES = 5


class HostBooking(Row):
    """Until when a host's turns are taken. It is stored under a job id that no job has."""

    kind = "host"

    until: int = 0


def book_turns(engine: Engine, rate: HostRate, dues: Sequence[Due], within_seconds: float) -> list[Due]:
    """The work that this checker may start within that time. The rest stays due."""
    fetches = fetches_by_host(dues)
    for host in {due.host for due in dues if due.is_site}:
        fetches[host] += int(rate.per_second * SLICE / SECOND)
    busy = [(host, count) for host, count in fetches.items() if count >= FEWEST_TO_BOOK]
    booked = engine.in_parallel(lambda each: _book(engine, rate, *each, within_seconds), busy)
    turns_left = {host: turns for (host, _), turns in zip(busy, booked, strict=True)}
    admitted: set[str] = set()
    for due in dues:
        if due.group not in admitted and (due.kind != Job.kind or turns_left.get(due.host, 1) > 0):
            admitted.add(due.group)
            if due.host in turns_left:
                turns_left[due.host] -= 1
    return [due for due in dues if due.group in admitted]


def _book(engine: Engine, rate: HostRate, host: str, wanted: int, within_seconds: float) -> int:
    key = f"host.{fingerprint(host)}"
    for _ in range(_MAX_TRIES):
        booking, now = engine.state.get(HostBooking, key) or HostBooking(job_id=key), engine.clock()
        wait = max(booking.until - now, 0) / SECOND
        if wait >= within_seconds:
            break
        turns = min(wanted, max(int((within_seconds - wait) * rate.per_second), 1))
        if engine.state.commit([booking.but(until=now + int((wait + turns / rate.per_second) * SECOND))]):
            rate.hold(host, wait)
            return turns
    return 0
