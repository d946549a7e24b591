"""Do one piece of due work: a check, a delivery or a sweep."""

from __future__ import annotations

import contextlib
import itertools
import random
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from pagewatch.check.next_check import next_slot
from pagewatch.check.pipeline import SCHEDULED_SECONDS, CheckResult, PendingCheck, check, evaluate
from pagewatch.check.shared_fetch import FetchPage, SharedFetch
from pagewatch.check.shortcuts import page_request
from pagewatch.crawl.documents.rounds import check_with_documents
from pagewatch.crawl.rounds import continue_round
from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.document import Document, PageRequest
from pagewatch.domain.rows import Due, Job, Sweep
from pagewatch.domain.time import MINUTE, SECOND, Deadline
from pagewatch.engine import Engine
from pagewatch.errors import NotFound, Postponed, SiteFailed
from pagewatch.notify.deliver import deliver
from pagewatch.scheduler.host_rate import HostRate
from pagewatch.scheduler.memory_limit import MemoryLimit
from pagewatch.scheduler.sweep import sweep

DEFAULT_HOST_PAUSE_SECONDS = 30
MAX_HOST_PAUSE = 5 * MINUTE
DELIVERY_TURNS_ON_LAMBDA = 3
"""That many fit within the notifier's two minutes."""
MAX_DEFERRALS = 2
"""After this many, a job is fetched anyway. Otherwise other pages' 429s could keep it from ever being checked."""


@dataclass(frozen=True)
class WorkResult:
    name: str
    """A word for logs and counts, such as "unchanged", "delivered" or "stale"."""
    check: CheckResult | None = None
    crash: Exception | None = None
    deliveries: Counter[str] | None = None
    """For a turn at a destination: what became of each delivery. It is counted in place of `name`."""


class _BelongsWithRenders(Postponed):
    """A plain check has found that its page needs a browser. Rendering it here would hold up other plain checks."""


class WorkGroup:
    """Work that is due together: the checks of one URL, or the deliveries to one destination.

    All of the jobs are read before the first is fetched, as `check` requires.
    """

    def __init__(self, engine: Engine) -> None:
        self.members: list[Due] = []
        self._engine = engine
        self._lock = threading.Lock()
        self._loaded: tuple[dict[str, Job], SharedFetch] | None = None

    def load(self, due: Due) -> tuple[Job | None, SharedFetch]:
        """The job is None if it has been checked, edited or deleted since it fell due."""
        with self._lock:
            if self._loaded is None:
                stored = ((member, self._engine.state.get(Job, member.job_id)) for member in self.members)
                jobs = {job.job_id: job for member, job in stored if job and job.due == member.at}
                # One job needs no comparison, and so is spared working out its request twice.
                requests = [page_request(job, self._engine.clock()) for job in jobs.values() if len(jobs) > 1]
                validators = {(request.etag, request.last_modified) for request in requests}
                self._loaded = jobs, SharedFetch(self._engine.fetcher, conditional=len(validators) <= 1)
        jobs, fetch = self._loaded
        job = jobs.get(due.job_id)
        return job if job and job.due == due.at else None, fetch

    def interval_seconds(self, due: Due) -> float:
        """The time between this job's checks, as far as it is known. It is 0 for other work."""
        job = self._loaded[0].get(due.job_id) if self._loaded else None
        return (next_slot(job, slot := next_slot(job, due.at)) - slot) / SECOND if job else 0


class Runner:
    """Works on the caller's thread, and leaves a host alone for a while after it has answered 429."""

    def __init__(
        self,
        engine: Engine,
        memory: MemoryLimit | None = None,
        rate: HostRate | None = None,
        *,
        on_lambda: bool = False,
    ) -> None:
        """On Lambda, long work is left to the next tick: a function's time is short, and it may not call itself on."""
        self._engine, self._memory, self._rate = engine, memory or MemoryLimit({}), rate
        self._on_lambda = on_lambda
        self._paused_hosts: dict[str, int] = {}

    def run(self, due: Due, group: WorkGroup) -> WorkResult:
        if due.kind == Delivery.kind:
            return WorkResult("sent", deliveries=self._deliver(group.members))
        if due.kind == Sweep.kind:
            return WorkResult(sweep(self._engine, due, Deadline(SCHEDULED_SECONDS / 2)))
        return self._check(due, group)

    def _deliver(self, dues: list[Due]) -> Counter[str]:
        results: Counter[str] = Counter()
        for _ in range(DELIVERY_TURNS_ON_LAMBDA) if self._on_lambda else itertools.count():
            results.pop("left", None)
            results += (turn := deliver(self._engine, dues))
            if not turn["left"] or turn.keys() <= {"left", "throttled"}:
                break
        return results

    def _check(self, due: Due, group: WorkGroup) -> WorkResult:
        job, fetch = group.load(due)
        if job is None:
            return WorkResult("stale")
        now = self._engine.clock()
        until = self._paused_hosts.get(due.host, 0)
        if until > now and job.deferrals < MAX_DEFERRALS and not fetch.has_asked:
            later = job.but(due=until + random.randrange(MINUTE), deferrals=job.deferrals + 1)
            return WorkResult("deferred" if self._engine.state.commit([later]) else "stale")

        try:
            if job.settings.site:
                result = continue_round(self._engine, job, partial(self._round_fetch, due, due.host))
            elif job.settings.documents:
                check_page = partial(self._evaluate, due, fetch)
                result = check_with_documents(self._engine, job, check_page, partial(self._round_fetch, due))
            else:
                with self._page_fetch(due, fetch) as fetch_page:
                    result = check(self._engine, job, Deadline(SCHEDULED_SECONDS), fetch_page)
        except _BelongsWithRenders:
            with contextlib.suppress(NotFound):
                moved = self._engine.change(job.job_id, lambda stored: [stored.but(tries_browser=True)])
                self._engine.dispatch_due([moved])
            return WorkResult("moved")
        if result is None:
            return WorkResult("stale")
        if (job.settings.site or job.settings.documents) and not self._on_lambda:
            self._engine.dispatch_due([result.job])
        if isinstance(result.error, SiteFailed) and result.error.site_status == HTTPStatus.TOO_MANY_REQUESTS:
            pause = min(int((result.error.retry_after or DEFAULT_HOST_PAUSE_SECONDS) * SECOND), MAX_HOST_PAUSE)
            still_paused = {host: end for host, end in self._paused_hosts.items() if end > now}
            self._paused_hosts = still_paused | {due.host: now + pause}
        return WorkResult(result.report.type.removeprefix("watch."), result)

    def _evaluate(self, due: Due, shared: SharedFetch, job: Job) -> PendingCheck:
        with self._page_fetch(due, shared) as fetch_page:
            return evaluate(self._engine, job, Deadline(SCHEDULED_SECONDS), fetch_page)

    @contextlib.contextmanager
    def _page_fetch(self, due: Due, shared: SharedFetch) -> Iterator[FetchPage]:
        """The memory that the page takes stays reserved to the end of the block."""
        with self._memory.reservation() as reserve:

            def fetch(request: PageRequest, timeout: float, *, again: bool = False) -> Document:
                if request.browser and not due.renders:
                    raise _BelongsWithRenders("The page needs a browser.")
                if again and self._rate:
                    self._rate.wait_for_turn(due.host)
                return shared(request, timeout, again=again, reserve=reserve)

            yield fetch

    def _round_fetch(self, due: Due, host: str) -> contextlib.AbstractContextManager[FetchPage]:
        """Each page or document of a round takes a turn of its own at its host."""
        if self._rate:
            self._rate.wait_for_turn(host)
        return self._page_fetch(due, SharedFetch(self._engine.fetcher, conditional=True))
