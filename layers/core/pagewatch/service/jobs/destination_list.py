"""The action `destinations`: each one's name and health, and what waits for it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from pagewatch.domain.deliveries import QUIET_DELIVERY, Delivery
from pagewatch.domain.event_types import EVENT_TYPES
from pagewatch.domain.job import Target
from pagewatch.domain.recipients import Recipient
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.watch_api import Destinations, DestinationView, TargetView, WaitingAlert, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.notify.send import is_signed_json
from pagewatch.service.jobs.masking import shown_target
from pagewatch.service.jobs.targets_in_use import DestinationInUse, TargetsInUse, find_destination
from pagewatch.service.jobs.views import job_view
from pagewatch.store.protocols import State
from pagewatch.store.queries import destination_of, listed

SHOWN = 50
"""How many of one destination's jobs, and of the alerts that wait for it, are given."""


def list_destinations(engine: Engine, request: Destinations) -> WatchAnswer:
    """A destination that no job names any more is left out."""
    if request.destination_id:
        return _in_detail(engine, find_destination(engine.state, request.destination_id))
    in_use, start = TargetsInUse(engine.state), int(request.cursor or 0)
    end = start + request.limit
    views = [destination_view(engine.state, each) for each in in_use.destinations(start, end)]
    return WatchAnswer(destinations=views, next_cursor=str(end) if end < len(in_use) else None)


def destination_view(state: State, destination: DestinationInUse) -> DestinationView:
    receiver, targets = destination.receiver, destination.targets
    rows = [row for target in targets if (row := destination_of(state, target))]
    views = [_target_view(state, target, len(job_ids)) for target, job_ids in targets.items()]
    address = next(iter(targets)).mail
    recipient = state.get(Recipient, Recipient.key(address)) if address else None
    return DestinationView(
        id=receiver.public_id,
        name=receiver.name or receiver.label,
        target=views[0].target,
        targets=views,
        jobs=len(destination.job_ids),
        signed=any(map(is_signed_json, targets)),
        error=(recipient and recipient.refusal) or next((row.error for row in rows if row.error), None),
        unsubscribed_at=recipient.unsubscribed_at if recipient else None,
        delivered_at=max((row.delivered_at for row in rows if row.delivered_at), default=None),
    )


def _target_view(state: State, target: Target, jobs: int) -> TargetView:
    waiting = state.count(Delivery, prefix=f"{target.id} ", without=[QUIET_DELIVERY])
    first = next(_waiting(state, target, page_size=1), None) if waiting else None
    return TargetView(target=shown_target(target), jobs=jobs, waiting=waiting, next_at=first.due if first else None)


def _waiting(state: State, target: Target, page_size: int) -> Iterator[Delivery]:
    return listed(state, Delivery, page_size, prefix=f"{target.id} ", without=[QUIET_DELIVERY])


def _in_detail(engine: Engine, destination: DestinationInUse) -> WatchAnswer:
    state, now = engine.state, engine.clock()
    deliveries = islice((each for target in destination.targets for each in _waiting(state, target, SHOWN)), SHOWN)
    entries = engine.in_parallel(lambda each: state.get(HistoryEntry, each.job_id, each.event_id), list(deliveries))
    jobs = engine.in_parallel(lambda job_id: state.get(Job, job_id), destination.job_ids[:SHOWN])
    alerts = [_waiting_alert(entry) for entry in sorted(filter(None, entries), key=lambda entry: entry.at)]
    return WatchAnswer(
        destinations=[destination_view(state, destination).but(waiting_alerts=alerts)],
        jobs=[job_view(job, now) for job in jobs if job],
    )


def _waiting_alert(entry: HistoryEntry) -> WaitingAlert:
    event = entry.event
    summary = event.diff_summary or event.error or EVENT_TYPES[event.type].sentence
    return WaitingAlert(
        job_id=event.job_id, id=event.id, url=event.url, name=event.name, summary=summary, checked_at=event.checked_at
    )
