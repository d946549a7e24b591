"""Reads that take more than one call of the store, or that depend on how ids sort."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pagewatch.domain.deliveries import Delivery, Destination, Receiver
from pagewatch.domain.ids import event_floor, event_sequence
from pagewatch.domain.job import Target
from pagewatch.domain.rows import HistoryEntry
from pagewatch.store.protocols import LAST_ID, R, State

_PAGE = 50
_LONG_PAGE = 200


def entries_after(state: State, job_id: str, sequence: int) -> Iterator[HistoryEntry]:
    """Oldest first, read as they are consumed."""
    while page := state.rows(HistoryEntry, job_id, low=event_floor(sequence + 1), limit=_PAGE):
        yield from page
        if len(page) < _PAGE:
            return
        sequence = event_sequence(page[-1].id)


def entries_before(state: State, job_id: str, event_id: str | None = None) -> Iterator[HistoryEntry]:
    """Newest first, read as they are consumed. With no event, they start at the newest."""
    while True:
        high = event_floor(event_sequence(event_id)) if event_id else LAST_ID
        page = state.rows(HistoryEntry, job_id, high=high, limit=_PAGE, descending=True)
        yield from page
        if len(page) < _PAGE:
            return
        event_id = page[-1].id


def deliveries_between(state: State, job_id: str, first_event: str, last_event: str) -> list[Delivery]:
    """A delivery's id goes on from its event's with a dot, and "/" sorts just after that."""
    return state.rows(Delivery, job_id, low=first_event, high=f"{last_event}/", limit=100_000)


def deliveries_of(state: State, job_id: str, event_id: str) -> dict[Target, Delivery]:
    return {delivery.target: delivery for delivery in deliveries_between(state, job_id, event_id, event_id)}


def listed(state: State, kind: type[R], page_size: int = _PAGE, **query: Any) -> Iterator[R]:
    """Every row of a listing, read as it is consumed. `query` is as for `State.listing`."""
    while True:
        rows, after = state.listing(kind, limit=page_size, **query)
        yield from rows
        if after is None:
            return
        query["after"] = after


def rows_of(state: State, kind: type[R], job_id: str, *, low: str = "", high: str = LAST_ID) -> Iterator[R]:
    """All of a job's rows of one kind, by id, read as they are consumed."""
    while page := state.rows(kind, job_id, low=low, high=high, limit=_LONG_PAGE):
        yield from page
        if len(page) < _LONG_PAGE:
            return
        low = just_after(page[-1].id)


def just_after(id: str) -> str:
    return f"{id} "


def receiver_of(state: State, target: Target) -> Receiver:
    return state.get(Receiver, Receiver.key(target)) or Receiver.new(target)


def destination_of(state: State, target: Target) -> Destination | None:
    return state.get(Destination, Destination.key(target.id))
