"""When a page gets a trial render. Pure.

A page that has any script is rendered when it is added, about monthly after that, and when its text collapses. If the
browser shows content that the plain page lacks, the job uses the browser from then on. It never moves back by itself,
since a list that scripts fill may just be empty for a while.
"""

from __future__ import annotations

from pagewatch.domain.rows import Job
from pagewatch.domain.time import DAY, MINUTE

TRIAL_EVERY = 30 * DAY
_SOONEST_RETRY, LATEST_RETRY = 10 * MINUTE, 7 * DAY


def is_due(job: Job, now: int) -> bool:
    return job.trial_render_at is not None and job.trial_render_at <= now


def retry_time(job: Job, now: int) -> int:
    """A trial that settled nothing is made again when the job is twice as old."""
    return now + min(max(now - job.created_at, _SOONEST_RETRY), LATEST_RETRY)
