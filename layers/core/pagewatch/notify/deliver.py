"""Send a destination what it is owed, from all the jobs that name it, at the pace that it takes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from http import HTTPStatus
from itertools import islice

from pagewatch.domain.deliveries import Attempt, Delivery, Destination
from pagewatch.domain.dismissal import can_be_dismissed
from pagewatch.domain.job import Target
from pagewatch.domain.rows import Due, HistoryEntry, Job, time_position
from pagewatch.domain.time import MINUTE, SECOND, Deadline
from pagewatch.engine import Engine
from pagewatch.notify.channel_turn import ChannelTurn
from pagewatch.notify.pace import CHAT_GAP, TEAMS_GAP, after_message, not_before, wait_before_sending
from pagewatch.notify.retry import after_attempt
from pagewatch.notify.roundup import group_of
from pagewatch.notify.send import Owed, Parcel, format_for, parcels, post
from pagewatch.notify.shared_links import link_for_alert
from pagewatch.notify.signing import secrets_that_sign
from pagewatch.notify.trouble import hand_over, is_stuck_at_429, store_deliveries, store_delivery, wake_missed
from pagewatch.store.queries import listed, receiver_of

TURN = 20 * SECOND
"""A worker starts no message after this long, and leaves the rest due."""
LEASE = 50 * SECOND
"""A turn, and then the wait for its last message and the sending of it.

If a worker dies, the destination is free again after this.
"""
LONGEST_SLEEP = TEAMS_GAP
WEBHOOKS_AT_ONCE = 6
WAIT_WHEN_STUCK = 5 * MINUTE
_BATCH = 100
_DIGEST_BATCH = 500
_WAKE_SECONDS = 5
_GAPS = {"json": 0, "teams": TEAMS_GAP}


def deliver(engine: Engine, dues: Sequence[Due]) -> Counter[str]:
    """One turn at the destination that all of `dues` are for. It also sends whatever else is due there.

    Counts what became of each delivery: its status, "retrying", "throttled" or, where a channel has yet to get all of
    it, "begun". There is one "waiting" if another worker or the target's pace stood in the way, and one "left" if the
    turn ended with more to send.
    """
    target_id, results = dues[0].id.partition(".")[2], Counter[str]()
    end, named = engine.clock() + TURN, iter(dues)
    while True:
        # The destination is read first. If claiming it then succeeds, no other worker has sent what is read next.
        stored, now = engine.state.get(Destination, Destination.key(target_id)), engine.clock()
        if stored and now < stored.busy_until <= now + LEASE:
            return results or Counter(waiting=1)
        if not (batch := _due_deliveries(engine, target_id, named)):
            return results or Counter(stale=1)
        if now >= end:
            return results + Counter(left=1)
        destination = stored or Destination.new(batch[0].target)
        if (wait := wait_before_sending(destination, now)) > LONGEST_SLEEP:
            _put_off(engine, batch, now + wait)
            return results + Counter(waiting=1)
        if (claimed := engine.state.commit([destination.but(busy_until=now + LEASE)])) is None:
            return results or Counter(waiting=1)
        sender = _Sender(engine, batch[0].target, destination.but(revision=claimed[0].revision), end)
        try:
            sender.send_all(batch)
        finally:
            engine.state.commit([sender.destination.but(busy_until=0)])
        results += sender.results
        if sender.results.keys() <= {"stale"}:  # Others keep changing these rows, so they are left to the next tick.
            return results


def _due_deliveries(engine: Engine, target_id: str, named: Iterator[Due]) -> list[Delivery]:
    """From the index, oldest first. The index may lag, so when it has none, those that the caller named are read."""
    now = engine.clock()

    def is_due(delivery: Delivery) -> bool:
        return delivery.due is not None and delivery.due <= now

    until = f"{target_id} {time_position(now + 1)}"
    found = filter(is_due, listed(engine.state, Delivery, _BATCH, prefix=f"{target_id} ", until=until))
    batch = list(islice(found, _BATCH))
    if batch and batch[0].target.digest:
        batch += islice(found, _DIGEST_BATCH - _BATCH)
    if not batch or batch[0].target.digest:
        known = {(each.job_id, each.id) for each in batch}
        others = (engine.state.get(Delivery, due.job_id, due.id) for due in named if (due.job_id, due.id) not in known)
        batch += islice((each for each in others if each and is_due(each)), _BATCH)
    return list({(each.job_id, each.id): each for each in batch}.values())


def _put_off(engine: Engine, batch: Sequence[Delivery], until: int) -> None:
    """A short wait is not worth a write for each delivery: they stay due, and a later tick finds them."""
    if until - engine.clock() > MINUTE:
        store_deliveries(engine, [delivery.but(due=until) for delivery in batch])


class _Sender:
    """Works through one batch while the destination is claimed. `destination` takes on what each answer teaches."""

    def __init__(self, engine: Engine, target: Target, destination: Destination, end: int) -> None:
        self._engine, self._target, self._end = engine, target, end
        self._least_gap = _GAPS.get(format_for(target), CHAT_GAP) if target.webhook else CHAT_GAP
        self._receiver = receiver_of(engine.state, target)
        self.destination = destination
        self.results: Counter[str] = Counter()

    def send_all(self, batch: Sequence[Delivery]) -> None:
        prepared = self._engine.in_parallel(self._prepare, batch)
        self.results.update(each for each in prepared if isinstance(each, str))
        quiet_changes = self.destination.quiet_changes + self.results["counted"]
        self.destination = self.destination.but(quiet_changes=quiet_changes)
        if self.results["disabled"]:
            self.destination = self.destination.but(error=self.destination.error or "It answered HTTP 410.")

        if owed := [each for each in prepared if isinstance(each, Owed)]:
            target = self._target
            (self._send_mail if target.mail else self._send_to_webhook if target.url else self._send_to_channel)(owed)

    def _send_to_channel(self, owed: Sequence[Owed]) -> None:
        turn = ChannelTurn(self._engine, self.destination, self._end, self._record)
        try:
            turn.send_all(str(self._target.channel), owed)
        finally:
            self.destination = not_before(self.destination, turn.gap, self._engine.clock())
        self.results += turn.results
        self.destination = self.destination.but(quiet_changes=self.destination.quiet_changes - turn.quiet_changes_told)

    def _send_to_webhook(self, owed: Sequence[Owed]) -> None:
        waiting = parcels(format_for(self._target), owed, self.destination.quiet_changes)
        self._send_in_waves(waiting, lambda parcel: post(self._engine, self._target, parcel))

    def _send_mail(self, owed: Sequence[Owed]) -> None:
        from pagewatch.notify.mail_turn import mail_parcels, send_mail

        waiting = mail_parcels(owed, self.destination.quiet_changes)
        self._send_in_waves(waiting, lambda parcel: (send_mail(self._engine, str(self._target.mail), parcel), 0))

    def _send_in_waves(self, waiting: Iterator[Parcel], send: Callable[[Parcel], tuple[Attempt, int]]) -> None:
        while wave := list(islice(waiting, self._at_once())):
            wait = wait_before_sending(self.destination, self._engine.clock())
            if self.results and self._engine.clock() >= self._end:
                return
            if wait:
                self._engine.sleep(wait / SECOND)
            answers = self._engine.in_parallel(send, wave)
            for parcel, (attempt, retry_after) in zip(wave, answers, strict=True):
                self._record(parcel, attempt, retry_after)
            if any(attempt.status == HTTPStatus.TOO_MANY_REQUESTS for attempt, _ in answers):
                return  # The next batch starts again with the oldest.
            if all(attempt.error and attempt.status is None for attempt, _ in answers):
                # Nothing answers there, and each further message would wait as long to learn the same.
                for parcel in waiting:
                    self._record(parcel, *answers[0])

    def _at_once(self) -> int:
        return 1 if self._least_gap or self._target.digest or self.destination.gap else WEBHOOKS_AT_ONCE

    def _prepare(self, delivery: Delivery) -> Owed | str:
        """The delivery ready to be sent or, where there is nothing to send, a word for what became of it."""
        engine = self._engine
        if delivery.quiet:
            return "counted" if engine.state.commit(remove=[delivery]) is not None else "stale"
        job = engine.state.get(Job, delivery.job_id)
        entry = engine.state.get(HistoryEntry, delivery.job_id, delivery.event_id)
        if job is None or entry is None:  # The job was deleted, and its sweep will remove this row.
            return "cancelled" if engine.state.commit([delivery.but(status="cancelled", due=None)]) else "stale"
        if delivery.target not in job.settings.notification:
            return "cancelled" if hand_over(engine, job, entry, delivery) else "stale"
        # Whether an address has unsubscribed is asked at each message, as its owner can take that back.
        if delivery.target.id in job.disabled_targets and not delivery.target.mail:
            return "disabled" if store_delivery(engine, delivery.but(status="disabled", due=None)) else "stale"
        link = engine.public_url and f"{engine.public_url.rstrip('/')}/#/jobs/{job.job_id}/{entry.id}"
        secrets = secrets_that_sign(job, self._receiver, engine.clock())
        dismiss_link = f"{link}?dismiss" if link and can_be_dismissed(job, entry.event, entry.before) else None
        event = entry.event.but(
            dashboard_url=link,
            dismiss_url=dismiss_link,
            share_url=link_for_alert(engine, job, entry) if delivery.target.share else None,
            group=group_of(job.settings) if delivery.target.digest else None,
        )
        return Owed(delivery, event, secrets)

    def _record(self, parcel: Parcel, attempt: Attempt, retry_after: int = 0) -> None:
        engine, is_throttled = self._engine, attempt.status == HTTPStatus.TOO_MANY_REQUESTS
        destination = after_message(self.destination, attempt, retry_after, engine.clock(), least_gap=self._least_gap)
        tried = [after_attempt(each.delivery, attempt, retry_after) for each in parcel.contents]
        if attempt.error is None:
            quiet_changes = destination.quiet_changes - parcel.quiet_changes
            destination = destination.but(quiet_changes=quiet_changes, delivered_at=attempt.at)
            # This comes before the success is stored, so that after a crash both happen again.
            is_test = parcel.contents[0].event.type == "watch.test"
            wakes = destination.error or is_test
            if wakes and wake_missed(engine, self._target.id, Deadline(_WAKE_SECONDS), all_of_it=is_test):
                destination = destination.but(error=None)
        elif not is_throttled:
            destination = destination.but(error=attempt.error)
        elif any(is_stuck_at_429(each, attempt.at) for each in tried):
            destination = destination.but(
                error=attempt.error, free_at=max(destination.free_at, attempt.at + WAIT_WHEN_STUCK)
            )
        self.destination = destination

        store_deliveries(engine, tried)
        still_pending = "throttled" if is_throttled else "retrying"
        self.results.update(still_pending if each.status == "pending" else each.status for each in tried)
