"""Stored rows as callers see them. Pure."""

from __future__ import annotations

from pagewatch.domain.date_templates import date_template_fault
from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.noise_memory import QUIET_CHANGES_A_DAY
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.time import DAY, HOUR, SECOND
from pagewatch.domain.watch_api import DeliveryView, HistoryEvent, JobView
from pagewatch.service.jobs.masking import masked_settings


def job_view(job: Job, now: int) -> JobView:
    disabled = [target.label for target in job.settings.notification if target.id in job.disabled_targets]
    warnings = [job.warning, date_template_fault(job.settings), _slow_round(job, now), _quiet_limit(job, now)]
    return JobView(
        **masked_settings(job.settings),
        id=job.job_id,
        status=job.status,
        revision=job.edits,
        created_at=job.created_at,
        last_check_at=job.last_check_at,
        last_change_at=job.last_change_at,
        last_content_hash=job.baseline.hash if job.baseline else None,
        title=job.title,
        value=job.value,
        staleness_seconds=None if job.due is None else (now - job.due) // SECOND,
        failures=job.failures or None,
        error=job.error,
        error_code=job.error_code,
        warning=" ".join(filter(None, warnings)) or None,
        fetched_by="browser" if job.uses_browser else "http",
        varying=[place.description for place in job.noise.varying] or None,
        site_pages=job.progress.pages if job.progress.rounds and job.settings.site else None,
        linked_documents=job.progress.pages if job.progress.rounds and job.settings.has_document_rounds else None,
        round_checked=job.progress.round.visited if job.progress.round else None,
        round_expected=job.progress.expected_visits,
        undelivered=max(job.undelivered.values(), default=None),
        disabled_targets=disabled or None,
        watcher=True if job.watcher else None,
    )


def _quiet_limit(job: Job, now: int) -> str | None:
    if not job.noise.is_at_its_limit(now):
        return None
    return (
        f"History has reached its limit of {QUIET_CHANGES_A_DAY} quiet changes a day. Further ones are kept together "
        "later, unless they have been undone by then. Alerts are not affected."
    )


def _slow_round(job: Job, now: int) -> str | None:
    round = job.progress.round
    if round is None or job.paused or now - round.started_at < max(DAY, (job.settings.interval_seconds or 0) * SECOND):
        return None
    return (
        f"The present round began {(now - round.started_at) // HOUR:,} hours ago and has visited {round.visited:,} "
        "addresses. Changes are told when it ends. The site may ask for a long crawl delay: watch fewer of its pages."
    )


def event_view(entry: HistoryEntry) -> HistoryEvent:
    """As the row has it: a large event is cut, and there are no deliveries."""
    return HistoryEvent(**dict(entry.event), before=entry.before, after=entry.after, review=entry.review)


def delivery_view(delivery: Delivery) -> DeliveryView:
    return DeliveryView(
        target=delivery.target.label,
        status=delivery.status,
        attempts=delivery.attempts,
        tries=delivery.tries,
        next_attempt_at=delivery.due,
        in_digest=delivery.waits_for_digest or None,
    )
