"""The actions `test`, `test_destination` and `resend`. They also give a disabled target another chance."""

from __future__ import annotations

from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.ids import event_floor
from pagewatch.domain.job import Target
from pagewatch.domain.rows import HistoryEntry, Job, Row
from pagewatch.domain.watch_api import Resend, TryDestination, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest
from pagewatch.notify.outcome import Outcome
from pagewatch.notify.retry import again, new_delivery
from pagewatch.service.jobs.destinations import try_again_now
from pagewatch.service.jobs.job_history import history_entry, history_events
from pagewatch.service.jobs.targets_in_use import find_destination
from pagewatch.service.jobs.views import job_view
from pagewatch.store.queries import deliveries_of, destination_of


def send_test(engine: Engine, job_id: str, only: Target | None = None) -> WatchAnswer:
    def with_test_event(job: Job) -> list[Row]:
        live = _with_live_targets(job)
        if only:
            live = live.but(disabled_targets=[other for other in job.disabled_targets if other != only.id])
        outcome = Outcome(live, engine.clock())
        outcome.record("watch.test")
        rows = [row for row in outcome.rows if not isinstance(row, Delivery) or only in (None, row.target)]
        return [outcome.job, *rows]

    try_again_now(engine, [only] if only else engine.job(job_id).settings.notification)
    job = engine.change(job_id, with_test_event)
    return _answer(engine, job, engine.state.rows(HistoryEntry, job_id, low=event_floor(job.sequence), limit=1))


def send_test_to_destination(engine: Engine, request: TryDestination) -> WatchAnswer:
    """Each format and schedule has its own health, so each that fails gets a test. If none fails, one test is sent."""
    uses = find_destination(engine.state, request.destination_id).targets
    failing = [target for target in uses if (row := destination_of(engine.state, target)) and row.error]
    answers = [send_test(engine, uses[target][0], target) for target in failing or list(uses)[:1]]
    return WatchAnswer(events=[event for answer in answers for event in answer.events or []])


def resend(engine: Engine, request: Resend) -> WatchAnswer:
    def entry() -> HistoryEntry:
        return history_entry(engine, request.job_id, request.event_id)

    def with_deliveries(job: Job) -> list[Row]:
        now, found = engine.clock(), entry()
        earlier = deliveries_of(engine.state, job.job_id, found.id)
        current = [earlier.get(to) or new_delivery(found.event, to, now) for to in job.settings.notification]
        owed = [delivery for delivery in current if delivery.status != "delivered"] or current
        # The entry is written again so that a sweep which read it as settled cannot remove it now.
        return [_with_live_targets(job), found, *(again(delivery.but(quiet=False), now) for delivery in owed)]

    try_again_now(engine, engine.job(request.job_id).settings.notification)
    return _answer(engine, engine.change(request.job_id, with_deliveries), [entry()])


def _with_live_targets(job: Job) -> Job:
    if not job.settings.notification:
        raise BadRequest("notification: this job is inline, so there is nowhere to send to. Give it a target first.")
    return job.but(disabled_targets=[])


def _answer(engine: Engine, job: Job, entries: list[HistoryEntry]) -> WatchAnswer:
    return WatchAnswer(jobs=[job_view(job, engine.clock())], events=history_events(engine, entries))
