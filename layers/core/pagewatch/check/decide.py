"""Turn the result of a check into what must be written. Pure but for the random part of ids."""

from __future__ import annotations

from dataclasses import replace
from http import HTTPStatus
from typing import Any

from pagewatch.check import next_check
from pagewatch.check.difference import Difference
from pagewatch.check.observe import Observation
from pagewatch.check.shortcuts import misleading_shortcuts, page_request
from pagewatch.check.sightings import ended_version, last_seen
from pagewatch.check.snapshot import PageSnapshot, snapshot_blob
from pagewatch.diff.text import content_hash
from pagewatch.domain.document import Document
from pagewatch.domain.event import Event, EventDiff
from pagewatch.domain.request import keys_in
from pagewatch.domain.response_headers import kept_headers
from pagewatch.domain.rows import Job
from pagewatch.domain.time import MINUTE
from pagewatch.domain.truncate import sample_ignored
from pagewatch.errors import PagewatchError, SiteFailed
from pagewatch.fetch.http.request_chain import PUBLIC_HEADER, saved_cookies
from pagewatch.notify.outcome import Outcome

_NOT_THERE_STATUSES = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_NOT_THERE_CODES = ("selector_no_match", "empty_body")
_MAX_ERROR_LENGTH = 1000
_REASON_LENGTH = 30
"""A failure goes into history if its message starts differently from the last one's. Its end may hold an id."""
_LONG_WAIT = 30 * MINUTE
_OFFER_A_DISMISSAL_AFTER = 3
_SAME_PLACE = 'The same place alone has alerted {} times running. If it does not matter, mark this as "Not a change".'


def succeeded(job: Job, seen: Observation, found: Difference | None, started: int, now: int) -> tuple[Outcome, Event]:
    known = job.baseline
    misleading = misleading_shortcuts(known, seen.baseline) if known and seen.page else set()
    due = next_check.after_success(job, started)
    if due and job.owes_trial_render(now) and not seen.baseline.browser_warning:  # It has been put off.
        due = min(due, now + MINUTE)
    checked = job.but(
        baseline=seen.baseline,
        distrusted=sorted({*job.distrusted, *misleading}),
        due=due,
        tries_browser=job.owes_trial_render(due or now),
    )
    outcome, version = recovered(checked, now), seen.kept_as or seen.baseline.version
    if seen.snapshot:
        snapshot = replace(_remembering_last_alert(seen.snapshot, found), variant=job.settings.variant or "")
        headers = kept_headers(snapshot.document.headers, _secrets(job, snapshot.document))
        outcome.blobs[version] = snapshot_blob(replace(snapshot, headers=headers))
    outcome.rows += ended_version(job, checked, now, quietly=bool(found and found.rules is not None))

    details: dict[str, Any] = {"current_hash": seen.baseline.hash, "ignored": sample_ignored(seen.ignored)}
    if found is None:
        moved_quietly = known and seen.baseline.has_quiet_change and seen.baseline.exact_hash != known.exact_hash
        previous_hash = seen.baseline.hash if known else None
        return outcome, outcome.report(
            "watch.suppressed" if moved_quietly else "watch.unchanged", previous_hash=previous_hash, **details
        )

    details["previous_hash"] = content_hash(found.before.text)
    if seen.snapshot is None:  # History has no room for it today.
        return outcome, outcome.report("watch.suppressed", rules=found.rules, **details)
    memory = job.noise
    if found.rules is not None:
        memory = memory.with_quiet_change(now) if found.in_words else memory
        outcome.job = outcome.job.but(last_quiet_change_at=now, noise=memory)
    elif not found.withheld:
        outcome.job = outcome.job.but(last_change_at=now, noise=(memory := memory.with_alert(found.lone_place)))
        if memory.lone_alerts >= _OFFER_A_DISMISSAL_AFTER:
            found, details["repeats"] = found.noting(_SAME_PLACE.format(memory.lone_alerts)), memory.lone_alerts
    return outcome, outcome.record(
        "watch.suppressed" if found.withheld else "watch.changed",
        before=known.version if known else None,
        after=version,
        **describe(found),
        **details,
    )


def recovered(job: Job, now: int) -> Outcome:
    """The job after a check that worked. Targets that were told that it was failing are told this too."""
    healthy = job.but(
        deferrals=0,
        failures=0,
        failing_since=None,
        failing=False,
        has_new_targets=False,
        awaits_page=False,
        error=None,
        error_code=None,
        last_seen_at=None,
    )
    outcome = Outcome(healthy.but(last_check_at=now), now)
    if job.failing or job.error:
        checks = "check" if job.failures == 1 else "checks"
        note = f"The {'site' if job.settings.site else 'page'} can be read again, after {job.failures} failed {checks}."
        outcome.record("watch.recovered" if job.failing else "watch.cleared", note=note)
    return outcome


def failed(job: Job, error: PagewatchError, started: int, now: int) -> tuple[Outcome, Event]:
    """The baseline, and the validators in it, stay as they were."""
    details: dict[str, Any] = {"error": _message(job, error)[:_MAX_ERROR_LENGTH], "error_code": error.code}
    failures, due = job.failures + 1, next_check.after_failure(job, error, started, now)
    # Where the site asks for a long wait, the remaining failures would come too late to be a warning.
    is_held_back = due is not None and due > max(now + _LONG_WAIT, next_check.after_success(job, started) or 0)
    checked = job.but(
        failures=failures,
        failing_since=job.failing_since or now,
        has_new_targets=False,
        failing=job.failing or is_held_back or failures >= job.settings.failures_to_alert,
        awaits_page=job.awaits_page or (job.baseline is None and _is_not_there(error)),
        last_check_at=now,
        last_seen_at=last_seen(job),
        due=due,
        deferrals=0,
        **details,
    )
    outcome = Outcome(checked, now)
    if checked.failing and (job.has_new_targets or not job.failing):
        outcome.record("watch.failing", **details)
    elif (job.error or "")[:_REASON_LENGTH] != details["error"][:_REASON_LENGTH]:
        outcome.record("watch.error", **details)
    return outcome, outcome.report("watch.error", previous_hash=job.baseline and job.baseline.hash, **details)


def describe(found: Difference) -> dict[str, Any]:
    """The fields of an event that say what changed."""
    return {
        "changed": not found.withheld,
        "diff_summary": found.summary,
        "diff": EventDiff(text=found.text),
        "changes": found.changes,
        "visual": found.visual,
        "rules": found.rules,
        "judgment": found.judgment,
        "note": found.note,
    }


def _secrets(job: Job, document: Document) -> list[str]:
    """What the check sent that a site might repeat in a header."""
    private = [value for name, value in job.settings.request_headers() if not PUBLIC_HEADER.fullmatch(name.title())]
    cookies = saved_cookies(replace(page_request(job, 0), site_cookies=document.site_cookies))
    typed = [step.value for step in job.settings.steps if step.value]
    return [*private, *typed, *keys_in(job.settings.url), *(cookie.value for cookie in cookies)]


def _message(job: Job, error: PagewatchError) -> str:
    """A job that alerts on its first failure watches a health page, whose error response says what is wrong."""
    if job.settings.failures_to_alert == 1 and isinstance(error, SiteFailed) and error.excerpt:
        return f"{error.message} It said: {error.excerpt}"
    return error.message


def _is_not_there(error: PagewatchError) -> bool:
    return error.code in _NOT_THERE_CODES or (
        isinstance(error, SiteFailed) and error.site_status in _NOT_THERE_STATUSES
    )


def _remembering_last_alert(snapshot: PageSnapshot, found: Difference | None) -> PageSnapshot:
    """Conditions count from the last alert, so that many small steps add up and only a new low is news."""
    if not (found and found.withheld):
        return snapshot
    before = found.before
    return replace(snapshot, alerted_data=before.data if before.alerted_data is None else before.alerted_data)
