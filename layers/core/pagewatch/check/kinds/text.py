"""A watch on the text of a page, or of the part that a selector picks."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache, partial

from pagewatch.check.added_text import adds_text
from pagewatch.check.difference import Difference
from pagewatch.check.kinds.protocol import Watched
from pagewatch.check.reading import Reading
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.diff.pairing import pair_lines
from pagewatch.diff.summary import summarise
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.job import JobOptions
from pagewatch.domain.rows import Job
from pagewatch.domain.time import Deadline
from pagewatch.edits.edit import split_into_edits
from pagewatch.edits.judge import Verdict
from pagewatch.edits.version import Version
from pagewatch.formats.entries import texts_to_summarise
from pagewatch.llm.provider import ModelSource
from pagewatch.page.hashes import text_fingerprint
from pagewatch.page.parsed import Page
from pagewatch.values.money import has_amount


@dataclass(frozen=True)
class Text:
    options: JobOptions

    def fingerprint(self, page: Page, plan: ExtractionPlan | None, like: str | None) -> str:
        return text_fingerprint(page, self.options)

    def is_decided_by_text(self, plan: ExtractionPlan | None) -> bool:
        return True

    def read(self, reading: Reading, job: Job, model: ModelSource, deadline: Deadline) -> Watched:
        """That the selected part has gone may be the very thing that the job waits for."""
        error = reading.error
        if error and not (error.code == "selector_no_match" and self.options.text_disappears and job.baseline):
            raise error
        return Watched(PageSnapshot.of(reading, reading.text), doubt=error.message if error else None)

    def compare(self, before: PageSnapshot, after: PageSnapshot, now: int) -> Difference | None:
        paired = cache(partial(pair_lines, before.text, after.text))

        def describe(old: str, new: str) -> str:
            texts = texts_to_summarise(after.kind, old, new, self.options, now)
            return summarise(*texts, paired() if texts == (before.text, after.text) else None)

        found = Difference.between(before, after, before.text, after.text, describe)
        return found and replace(found, paired=paired)

    def edits(self, found: Difference, old: Reading, new: Reading) -> Verdict | None:
        if self.options.text_appears or self.options.text_disappears:
            return None
        was, now = found.texts
        edits = split_into_edits(found.paired() if found.paired else pair_lines(was, now))
        return Verdict(edits, Version(was, lambda: old.unmasked), Version(now, lambda: new.unmasked))

    def compare_the_rest(self, before: PageSnapshot, after: PageSnapshot, old: Reading, new: Reading) -> None:
        return None

    def has_collapsed(self, before: PageSnapshot, after: PageSnapshot) -> bool:
        return len(after.text) < len(before.text) / 2 or (has_amount(before.text) and not has_amount(after.text))

    def browser_adds(self, sent: Reading, rendered: Reading, was: PageSnapshot, now: PageSnapshot) -> bool:
        return adds_text(self.options, sent.page, rendered.page)

    def may_be_incomplete(self, snapshot: PageSnapshot) -> bool:
        return True
