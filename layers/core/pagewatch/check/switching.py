"""Compare like with like, at the check that first reads a page in a browser, or first reads it without one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from pagewatch.check.added_text import states_a_value
from pagewatch.check.difference import Difference
from pagewatch.check.kinds import kind_for
from pagewatch.check.observe import Observation
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.diff.pairing import added_and_removed
from pagewatch.domain.document import Document
from pagewatch.domain.rows import Job

_NOW_RENDERED = "The page is now read in a browser, which may account for a part of this difference."
_ONLY_THE_READING = "The page itself has not changed. It is read {} a browser from now on, and this is the difference."

ReadDocument = Callable[[Document], PageSnapshot | None]


def across_a_switch(job: Job, seen: Observation, found: Difference, read: ReadDocument, now: int) -> Difference:
    """`job` is as it was before the check. The result is withheld only if the switch alone made the difference."""
    before, after = found.before, found.after
    has_moved = after.document.rendered and not job.uses_browser
    was_edited = bool(job.baseline and job.baseline.request_edited)
    if before.document.rendered == after.document.rendered or not (has_moved or was_edited):
        return found
    # The stored version was all that a visitor saw, so whatever a visitor now sees besides is news.
    was_whole = has_moved and (job.needs_browser is False or seen.replaces_the_plain_page)
    options = job.settings
    waits_for_something = options.text_appears or options.text_disappears or options.conditions
    if was_whole or (has_moved and (waits_for_something or _corrects_a_value(found))):
        return found.noting(_NOW_RENDERED)
    old, new = (_as_sent(version, read) for version in (before, after))
    if old is None or new is None:
        return found.noting(_NOW_RENDERED if has_moved else None)
    if changed := kind_for(options).compare(old, new, now):
        return replace(changed, after=replace(new, document=after.document))
    return replace(found, withheld=True).noting(
        _ONLY_THE_READING.format("in" if after.document.rendered else "without")
    )


def _as_sent(version: PageSnapshot, read: ReadDocument) -> PageSnapshot | None:
    document = version.document
    if not document.rendered:
        return version
    return read(document.original) if document.original else None


def _corrects_a_value(found: Difference) -> bool:
    """Whether the job has been showing a price, a state or a field that a visitor sees otherwise."""
    if found.changes:
        return any(change.change_type == "modified" and change.old_value is not None for change in found.changes)
    added, removed = added_and_removed(found.before.text, found.after.text)
    return any(map(states_a_value, added)) and any(map(states_a_value, removed))
