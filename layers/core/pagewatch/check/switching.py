"""Tell news from the mere effects of reading a page in a browser, at the check that moves a job there or back. Pure."""

from __future__ import annotations

from dataclasses import replace

from rapidfuzz import fuzz, process

from pagewatch.check.difference import Difference
from pagewatch.check.phrases import as_read
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.diff.pairing import added_and_removed
from pagewatch.domain.job import JobOptions
from pagewatch.page.parsed import Page
from pagewatch.page.shells import needs_browser

RENDERING = "rendering"
"""Stands in for a rule's name where the two versions were fetched in different ways."""

_LEAST_SIMILARITY = 70
_MAX_LINES_COMPARED = 500


def across_a_switch(found: Difference, options: JobOptions, without_browser: PageSnapshot | None) -> Difference | None:
    """The difference as a quiet change, or None if it is news.

    A browser adds what scripts draw and takes away what styles hide. It does not reword a line or alter a value.
    """
    before = found.before
    if before.document.rendered == found.after.document.rendered:
        return None
    if options.text_appears or options.text_disappears or options.conditions:
        return None  # Its owner has said exactly what counts as news.
    if without_browser and _gained(before, without_browser) & _gained(before, found.after):
        return None
    if found.changes:
        is_news = any(change.change_type == "modified" and change.old_value is not None for change in found.changes)
    else:
        is_news = _has_edited_line(before.text, found.after.text) and not needs_browser(
            Page(before.document), before.text
        )
    return None if is_news else replace(found, withheld=True, rules=[RENDERING])


def _gained(before: PageSnapshot, after: PageSnapshot) -> set[str]:
    return set(map(as_read, added_and_removed(before.text, after.text)[0]))


def _has_edited_line(old_text: str, new_text: str) -> bool:
    added, removed = (set(map(as_read, lines[:_MAX_LINES_COMPARED])) for lines in added_and_removed(old_text, new_text))
    new_lines = list(added - removed)
    return any(
        process.extractOne(line, new_lines, scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY)
        for line in removed - added
    )
