"""A job's housekeeping: expire its history, look over its deliveries, and purge it once it is deleted."""

from __future__ import annotations

from pagewatch.crawl.documents.retiring import forget_documents
from pagewatch.crawl.page_versions import expire_page_versions
from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.ids import blob_time, event_sequence
from pagewatch.domain.rows import Due, HistoryEntry, Job, Row, Sweep
from pagewatch.domain.site_rows import SITE_KINDS
from pagewatch.domain.time import DAY, MINUTE, Deadline
from pagewatch.engine import Engine
from pagewatch.notify.retry import again
from pagewatch.notify.trouble import store_delivery
from pagewatch.scheduler.status import trusted_time
from pagewatch.store.event_blobs import pages_of_event
from pagewatch.store.older_rows import adopt_delivery, is_refused_but_uncounted
from pagewatch.store.protocols import MAX_WRITES
from pagewatch.store.queries import deliveries_of, entries_after, rows_of

SECOND_PURGE_AFTER = 15 * MINUTE
"""By then a check that was in flight at the delete has ended, and any blob that it wrote can be found."""
QUIET_RETENTION = 30 * DAY
"""A quiet change or a single failed check is kept this long at most, however long the job keeps its alerts."""
KEPT_FOR_A_FIRST_POLL = 90 * DAY
KEPT_AFTER_A_POLL = 366 * DAY
_PASSING_TYPES = ("watch.error", "watch.cleared")
_PAGE = 50
_BLOBS_AT_ONCE = 1000


def sweep(engine: Engine, due: Due, deadline: Deadline) -> str:
    """One that runs out of time, or loses a race, stays due."""
    row = engine.state.get(Sweep, due.job_id)
    if row is None or row.due != due.at:
        return "stale"
    job = engine.state.get(Job, due.job_id)
    done = _sweep_live(engine, row, job, deadline) if job else _sweep_deleted(engine, row, deadline)
    return "swept" if done else "left"


def _sweep_live(engine: Engine, row: Sweep, job: Job, deadline: Deadline) -> bool:
    if row.targets_changed and not _review_deliveries(engine, job, deadline):
        return False
    next_due = _expire(engine, job, deadline)
    return next_due is not None and engine.state.commit([row.but(due=next_due, targets_changed=False)]) is not None


def _sweep_deleted(engine: Engine, row: Sweep, deadline: Deadline) -> bool:
    if not purge(engine, row, deadline):
        return False
    if row.purged:
        return engine.state.commit(remove=[row]) is not None
    return engine.state.commit([row.but(purged=True, due=engine.clock() + SECOND_PURGE_AFTER)]) is not None


def _review_deliveries(engine: Engine, job: Job, deadline: Deadline) -> bool:
    """Restart the deliveries that are stuck, and count those that no job has counted. Each needs that only once."""
    outstanding = (each for each in rows_of(engine.state, Delivery, job.job_id) if each.is_outstanding)
    return all(deadline.left and _review(engine, job, delivery) for delivery in outstanding)


def _review(engine: Engine, job: Job, delivery: Delivery) -> bool:
    now, target = engine.clock(), delivery.target
    # A delivery to a removed target is handed to the job's present targets when it falls due.
    is_orphan = target not in job.settings.notification
    is_enabled_again = delivery.status == "disabled" and target.id not in job.disabled_targets
    is_from_the_future = max([delivery.started_at, *(attempt.at for attempt in delivery.attempts[-1:])]) > now
    if is_orphan or is_enabled_again or is_from_the_future:
        return engine.commit([again(delivery, now)]) is not None
    if is_refused_but_uncounted(delivery):
        adopted = adopt_delivery(engine.state, delivery, now)
        return adopted is not None and store_delivery(engine, adopted)
    return True


def _expire(engine: Engine, job: Job, deadline: Deadline) -> int | None:
    """Remove what has expired, and return when something may next expire. A job with little history costs little."""
    now, retention = trusted_time(engine.state, engine.clock()), job.settings.retention_days * DAY
    shortest = min(retention, QUIET_RETENTION)
    needed, next_expiry = {job.baseline and job.baseline.version}, now + shortest
    if job.progress.rounds and not (job.settings.site or job.settings.documents):
        forget_documents(engine.state, job, now)
    needed |= expire_page_versions(engine.state, job, now, shortest)
    for entry in entries_after(engine.state, job.job_id, 0):
        if not deadline.left:
            return None
        expiry = entry.at + (
            shortest if entry.event.rules is not None or entry.event.type in _PASSING_TYPES else retention
        )
        if entry.share:  # A link that was given out opens for as long as it said.
            expiry = max(expiry, entry.share.expires_at)
        if expiry <= now and _remove_if_settled(engine, job, entry, now):
            continue
        needed.add(entry.whole)  # An old event that is still owed keeps its diff, but not the versions around it.
        if expiry > now:
            needed |= {entry.before, entry.after, entry.all_pages}
            needed |= {
                name
                for pages in pages_of_event(engine.blobs, entry)
                for page in pages
                for name in (page.before, page.after)
            }
            next_expiry = min(next_expiry, expiry)
        if entry.before and entry.at + shortest > now:  # Later entries refer only to blobs too young to expire.
            next_expiry = min(next_expiry, entry.at + shortest)
            break

    spare = {name: blob_time(name) + shortest for name in engine.blobs.names(job.job_id) if name not in needed}
    engine.blobs.delete(job.job_id, [name for name, expiry in spare.items() if expiry <= now])
    return max(min([next_expiry, *(expiry for expiry in spare.values() if expiry > now)]), engine.clock() + DAY)


def _is_polled(job: Job, now: int) -> bool:
    """Whether someone may still come for the job's inline changes. The CLI and the dashboard never do."""
    if job.watcher:
        return True
    return now < (job.polled_at + KEPT_AFTER_A_POLL if job.polled_at else job.created_at + KEPT_FOR_A_FIRST_POLL)


def _remove_if_settled(engine: Engine, job: Job, entry: HistoryEntry, now: int) -> bool:
    if entry.inline and event_sequence(entry.id) > job.read_through and _is_polled(job, now):
        return False
    deliveries = list(deliveries_of(engine.state, job.job_id, entry.id).values())
    if any(delivery.is_outstanding for delivery in deliveries):
        return False
    return engine.state.commit(remove=[entry, *deliveries[: MAX_WRITES - 1]]) is not None


def purge(engine: Engine, row: Sweep, deadline: Deadline) -> bool:
    """Remove all that a deleted job has left. It stops if `row` changes, since a restore may have taken the id."""
    job_id = row.job_id

    def may_go_on() -> bool:
        current = engine.state.get(Sweep, job_id)
        return current is not None and current.revision == row.revision

    kinds: tuple[type[Row], ...] = (Delivery, HistoryEntry, *SITE_KINDS)
    for kind in kinds:
        while rows := engine.state.rows(kind, job_id, limit=_PAGE):
            if not (deadline.left and may_go_on()) or engine.state.commit(remove=rows) is None:
                return False
    while names := list(engine.blobs.sizes_after(job_id, "", limit=_BLOBS_AT_ONCE)):
        if not (deadline.left and may_go_on()):
            return False
        engine.blobs.delete(job_id, names)
    return True
