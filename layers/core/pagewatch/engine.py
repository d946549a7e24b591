"""Everything outside the process that jobs depend on, in one value. Bootstrap fills it; tests pass fakes."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeVar

from pagewatch.domain.rows import Due, Job, Row
from pagewatch.domain.time import now
from pagewatch.errors import Conflict, NotFound, StoreFailed
from pagewatch.fetch.fetcher import Fetcher, WebhookPoster
from pagewatch.llm.provider import ModelSource
from pagewatch.mail.mailer import Mailer
from pagewatch.store.protocols import Blobs, State

log = logging.getLogger("pagewatch")

A = TypeVar("A")
B = TypeVar("B")

_THREADS = 6
"""As many as one host is asked for pages at once."""
MAX_COMMIT_TRIES = 20
"""How often a change is tried again after losing to another writer."""


class ParallelMap(Protocol):
    def __call__(self, function: Callable[[A], B], items: Sequence[A], /) -> list[B]: ...


def on_threads(function: Callable[[A], B], items: Sequence[A], /) -> list[B]:
    if len(items) < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(function, items))


class ChannelService(Protocol):
    """One URL of a channel."""

    id: str
    """The same for as long as the URL is, wherever it stands in the channel."""
    gap: int
    """The least time between two messages."""
    overflow: Literal["cut", "split", "attach"]
    """What becomes of an alert that does not fit one message."""

    def fits(self, title: str, body: str) -> bool: ...

    def send(self, title: str, body: str, timeout: float) -> None:
        """Raises SiteFailed or SiteTimedOut unless the service took the message."""


class ChannelSender(Protocol):
    """The channels that the operator has named, such as Telegram."""

    def names(self) -> list[str]: ...

    def services(self, name: str) -> list[ChannelService]: ...


@dataclass(frozen=True)
class Engine:
    state: State
    blobs: Blobs
    fetcher: Fetcher
    webhooks: WebhookPoster
    channels: ChannelSender
    model: ModelSource
    dispatch: Callable[[Sequence[Due]], object]
    """Asks for work to start now, not at the next tick."""
    clock: Callable[[], int] = now
    sleep: Callable[[float], None] = time.sleep
    in_parallel: ParallelMap = on_threads
    host_rate: float = 2
    """How many pages a second scheduled work may ask one host for."""
    public_url: str | None = None
    """Where people reach the dashboard, for the links in alerts."""
    own_url: str | None = None
    """Where this process serves the API, if it does. Other machines may not reach that."""
    is_public: bool = False
    """Whatever sends the alerts has a `public_url`, even if this process has none."""
    mail: Mailer = field(default_factory=Mailer)

    def job(self, job_id: str) -> Job:
        if job := self.state.get(Job, job_id):
            return job
        raise NotFound(f'job_id: there is no job {job_id}. The action "list" shows them.', code="job_not_found")

    def commit(self, put: Sequence[Row], remove: Sequence[Row] = ()) -> list[Row] | None:
        """Commit, then start any deliveries and sweeps that this made due."""
        written = self.state.commit(put, remove)
        if written:
            self.dispatch_due([row for row in written if not isinstance(row, Job)])
        return written

    def dispatch_due(self, rows: Sequence[Row]) -> None:
        """The rows are committed, so a failure here loses nothing: the next tick finds them."""
        if owed := [due for row in rows if (due := row.owed) and due.at <= self.clock()]:
            try:
                self.dispatch(owed)
            except StoreFailed as error:
                log.warning("Work waits for the next tick: %s", error)

    def change(self, job_id: str, edit: Callable[[Job], Sequence[Row]]) -> Job:
        """Commit `edit(job)`, which gives the job and any rows that go with it, reading again after a lost race."""
        for _ in range(MAX_COMMIT_TRIES):
            if written := self.commit(edit(self.job(job_id))):
                return first_job(written)
        raise busy(job_id)


def first_job(rows: Sequence[Row]) -> Job:
    return next(row for row in rows if isinstance(row, Job))


def busy(job_id: str) -> Conflict:
    return Conflict(f"Other requests kept changing job {job_id}. Nothing was lost; try again.")
