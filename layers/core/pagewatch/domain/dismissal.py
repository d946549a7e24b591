"""Where "Not a change" is offered."""

from __future__ import annotations

from pagewatch.domain.event import Event
from pagewatch.domain.rows import Job


def can_be_dismissed(job: Job, event: Event, before: str | None) -> bool:
    """Whether this is an alert about a page's text, in a job that can learn. `before` names the older version."""
    settings = job.settings
    if job.watcher or settings.tracks_fields or settings.text_appears or settings.text_disappears:
        return False
    has_two_versions = any(page.before and page.after for page in event.pages) if event.pages else bool(before)
    return event.type == "watch.changed" and has_two_versions and settings.applies("dismissed")
