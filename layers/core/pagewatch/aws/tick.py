"""Once a minute, hand out what is due.

The cost follows what is due, not what exists. Deliveries go first, whatever the backlog of checks. Checks that need a
browser have a queue of their own, so that they hold up no others. What does not fit stays due for a later tick.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile
from typing import Protocol

from pagewatch.aws.dispatch import CHECKS_PER_MESSAGE, DELIVERIES_PER_MESSAGE, RENDERS_PER_MESSAGE
from pagewatch.aws.outbox import Outbox, position
from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.rows import Due, Job, Row, Sweep
from pagewatch.scheduler.host_rate import crowded_hosts, fetches_by_host
from pagewatch.store.protocols import State

MESSAGES_PER_WORKER = 12
"""The queue's bound: about what a worker finishes in a minute when every site is quick."""
RENDER_MESSAGES = 50
START_WITHIN_SECONDS = 55
"""A worker starts no check later than this, so that it has finished a host's turns when the next tick comes."""
DELIVERIES_PER_TICK = 5000
READ_MS = 20_000
"""For deliveries, and again for checks. What is not reached stays due."""


class Queue(Protocol):
    def __call__(self, dues: Sequence[Due]) -> None: ...

    def backlog(self, *, renders: bool) -> tuple[int, int]: ...


@dataclass
class Report:
    deliveries: int = 0
    checks: int = 0
    lag_ms: int = 0
    """How long the oldest due row has waited, apart from checks that their host's rate holds back."""
    crowded_hosts: dict[str, int] = field(default_factory=dict)


class Tick:
    def __init__(self, state: State, queue: Queue, clock: Callable[[], int], *, workers: int, host_rate: float) -> None:
        self._state = state
        self._queue = queue
        self._clock = clock
        self._host_rate = host_rate
        self._max_messages = workers * MESSAGES_PER_WORKER

    def __call__(self) -> Report:
        report = Report()
        try:
            self._send_deliveries(report)
        finally:
            self._send_checks(report)
        return report

    def _send_deliveries(self, report: Report) -> None:
        fair = _capped(self._read(Delivery), DELIVERIES_PER_MESSAGE, lambda due: (due.group, f"{due.job_id} {due.id}"))
        deliveries = list(islice(fair, DELIVERIES_PER_TICK))
        report.lag_ms = self._clock() - deliveries[0].at if deliveries else 0
        self._queue(deliveries)
        report.deliveries = len(deliveries)

    def _send_checks(self, report: Report) -> None:
        plain, renders = (Outbox(self._state, self._queue, self._clock(), renders=lane) for lane in (False, True))
        read: dict[str, Due] = {}
        oldest: dict[str, int] = {}
        rendered: list[Due] = []

        def plain_checks() -> Iterator[Due]:
            for due in self._read(Job, Sweep):
                read[due.group] = due
                oldest.setdefault(due.host, due.at)
                if due.renders:
                    rendered.append(due)
                else:
                    yield due

        dues = plain_checks()
        first = list(islice(dues, 1))  # The lag is noted even if the queue has room for nothing.
        report.checks = self._send(plain, chain(first, dues), self._max_messages, CHECKS_PER_MESSAGE, renders=False)
        if rendered:
            report.checks += self._send(renders, iter(rendered), RENDER_MESSAGES, RENDERS_PER_MESSAGE, renders=True)
        report.crowded_hosts = crowded_hosts(fetches_by_host(read.values()), self._host_rate)
        waits = (self._clock() - at for host, at in oldest.items() if host not in report.crowded_hosts)
        report.lag_ms = max([report.lag_ms, *waits])

    def _send(self, outbox: Outbox, dues: Iterator[Due], max_messages: int, size: int, *, renders: bool) -> int:
        waiting, running = self._queue.backlog(renders=renders)
        outbox.forget_finished(waiting, running)
        per_host = max(int(self._host_rate * START_WITHIN_SECONDS), 1)
        # Sweeps call no host, so each counts as a callee of its own.
        fair = _capped(
            outbox.unsent(dues), per_host, lambda due: (due.host if due.kind == Job.kind else due.group, due.group)
        )
        return outbox.send(list(islice(fair, max(max_messages - waiting, 0) * size)))

    def _read(self, *kinds: type[Row]) -> Iterator[Due]:
        """Oldest first, for as long as time allows."""
        started = self._clock()
        dues = heapq.merge(*(self._state.due(kind, started) for kind in kinds), key=position)
        return takewhile(lambda _: self._clock() < started + READ_MS, dues)


def _capped(dues: Iterator[Due], limit: int, callee_and_call: Callable[[Due], tuple[str, str]]) -> Iterator[Due]:
    """Leave out what would make more than `limit` different calls to one callee."""
    calls: defaultdict[str, set[str]] = defaultdict(set)
    for due in dues:
        callee, call = callee_and_call(due)
        if call in calls[callee] or len(calls[callee]) < limit:
            calls[callee].add(call)
            yield due
