"""One turn at a channel. Each of its URLs is sent only what it lacks, in messages of its own size."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pagewatch.domain.deliveries import Attempt, Delivery, Destination
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.time import SECOND
from pagewatch.engine import ChannelService, Engine
from pagewatch.errors import SiteTimedOut, StoreFailed
from pagewatch.notify.fitting import most_that_fit
from pagewatch.notify.pace import wait_before_sending
from pagewatch.notify.send import SEND_SECONDS, Owed, Parcel, failed_attempt, parcels

REFUSALS_IN_A_ROW = 2
"""One refusal may be of that message alone. After this many, the service is taken to refuse the rest too."""

_Key = tuple[str, str]


class ChannelTurn:
    """The URLs are served side by side, so that a dead one delays no other. Each arrival is stored before the next.

    `record` stores an attempt at some deliveries. It is called for each once every URL has taken or refused it.
    """

    def __init__(
        self, engine: Engine, destination: Destination, end: int, record: Callable[[Parcel, Attempt], None]
    ) -> None:
        self._engine, self._destination, self._end, self._record = engine, destination, end, record
        self._lock = threading.Lock()
        self._services: Sequence[ChannelService] = []
        self._open: dict[_Key, Owed] = {}
        self._failures: defaultdict[_Key, dict[str, Attempt]] = defaultdict(dict)
        self.results: Counter[str] = Counter()
        """Of the deliveries that `record` was not called for."""
        self.quiet_changes_told = 0

    @property
    def gap(self) -> int:
        return max((service.gap for service in self._services), default=0)

    def send_all(self, channel: str, owed: Sequence[Owed]) -> None:
        try:
            self._services = self._engine.channels.services(channel)
        except Exception as cause:  # noqa: BLE001 - Even our own fault must count, or the alert is stuck unseen.
            self._record(Parcel(owed, b""), failed_attempt(self._engine.clock(), cause, owed))
            return
        self._open = {_key(each): each for each in owed}
        # The URL that these lacked has been taken out of the channel.
        self._finish([each for each in owed if not self._lacking(each.delivery)], Attempt(at=self._engine.clock()))
        if wait := wait_before_sending(self._destination, self._engine.clock()):
            self._engine.sleep(wait / SECOND)
        self._engine.in_parallel(self._serve, self._services)
        self._finish_refused()
        self.results["begun"] += len(self._open)

    def _serve(self, service: ChannelService) -> None:
        with self._lock:
            owed = [each for each in self._open.values() if service.id in self._lacking(each.delivery)]
        sent = refusals = 0
        for parcel in parcels(service, owed, self._destination.quiet_changes):
            started = self._engine.clock()
            try:
                for mark, text in _parts(service, parcel):
                    if sent:
                        if self._engine.clock() >= self._end:
                            return
                        self._engine.sleep(service.gap / SECOND)
                    sent, started = sent + 1, self._engine.clock()
                    service.send(parcel.title, text, SEND_SECONDS)
                    self._note_arrival(parcel, mark, started)
                refusals = 0
            except StoreFailed:
                raise
            except Exception as cause:  # noqa: BLE001 - Even our own fault must count, or the alert is stuck unseen.
                refusals += 1
                gives_up = isinstance(cause, SiteTimedOut) or refusals == REFUSALS_IN_A_ROW
                attempt = failed_attempt(started, cause, parcel.contents)
                with self._lock:
                    for each in owed if gives_up else parcel.contents:
                        self._failures[_key(each)].setdefault(service.id, attempt)
                if gives_up:
                    return

    def _note_arrival(self, parcel: Parcel, mark: str, at: int) -> None:
        with self._lock:
            self.quiet_changes_told = max(self.quiet_changes_told, parcel.quiet_changes)
            current = (self._open[_key(each)] for each in parcel.contents if _key(each) in self._open)
            marked = [_changed(each, arrived=[*each.delivery.arrived, mark]) for each in current]
            self._finish([each for each in marked if not self._lacking(each.delivery)], Attempt(at=at))
            self._engine.in_parallel(self._store, [each for each in marked if self._lacking(each.delivery)])

    def _store(self, owed: Owed) -> None:
        if written := self._engine.state.commit([owed.delivery]):
            self._open[_key(owed)] = _changed(owed, revision=written[0].revision)
        else:  # Another writer changed it, and it is then that writer's to deal with.
            del self._open[_key(owed)]

    def _finish_refused(self) -> None:
        """One that some URL has not been offered yet stays due, so that it need not wait for another URL's retry."""
        refused: defaultdict[tuple[Attempt, ...], list[Owed]] = defaultdict(list)
        for key, owed in self._open.items():
            lacking, failures = self._lacking(owed.delivery), self._failures[key]
            if all(service in failures for service in lacking):
                refused[tuple(failures[service] for service in lacking)].append(owed)
        for attempts, some in refused.items():
            self._finish(some, attempts[0].but(error=" ".join(dict.fromkeys(str(each.error) for each in attempts))))

    def _finish(self, some: Sequence[Owed], attempt: Attempt) -> None:
        for each in some:
            del self._open[_key(each)]
        if some:
            self._record(Parcel(some, b""), attempt)

    def _lacking(self, delivery: Delivery) -> list[str]:
        return [service.id for service in self._services if service.id not in delivery.arrived]


def _key(owed: Owed) -> _Key:
    return owed.delivery.job_id, owed.delivery.id


def _changed(owed: Owed, **changes: object) -> Owed:
    return replace(owed, delivery=owed.delivery.but(**changes))


def _parts(service: ChannelService, parcel: Parcel) -> Iterator[tuple[str, str]]:
    """The texts that have yet to arrive, each after what marks its arrival. Only a single alert is ever split."""
    if parcel.fault:
        raise parcel.fault
    rest = parcel.body.decode()
    while service.overflow == "split" and len(rest) > 1 and not service.fits(parcel.title, rest):
        part = _first_part(service, parcel.title, rest)
        mark, rest = fingerprint([service.id, part, len(rest)]), rest[len(part) :].lstrip()
        if mark not in parcel.contents[0].delivery.arrived:
            yield mark, part
    yield service.id, rest


def _first_part(service: ChannelService, title: str, text: str) -> str:
    """It ends with a line or a word where it can."""
    most = text[: most_that_fit(len(text) - 1, lambda length: service.fits(title, text[:length]))]
    return most.rpartition("\n")[0] or most.rpartition(" ")[0] or most
