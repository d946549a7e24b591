"""What a check asks of each kind of watch: to fingerprint a page, to read it, and to compare and describe versions."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from pagewatch.check.difference import Difference
from pagewatch.check.reading import Reading
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.rows import Job
from pagewatch.domain.time import Deadline
from pagewatch.edits.judge import Verdict
from pagewatch.llm.provider import ModelSource
from pagewatch.page.parsed import Page


@dataclass(frozen=True)
class Watched:
    snapshot: PageSnapshot
    hashes: dict[str, str | None] = field(default_factory=dict)
    """Fields of the baseline that only this kind fills."""
    plan: ExtractionPlan | None = None
    doubt: str | None = None
    """Why this may not be what the job's owner wants."""


class Kind(Protocol):
    def fingerprint(self, page: Page, plan: ExtractionPlan | None, like: str | None) -> str:
        """Responses with the same fingerprint read alike. `like` is the one that it will be compared with."""

    def is_decided_by_text(self, plan: ExtractionPlan | None) -> bool:
        """Whether pages with the same text are the same to this kind."""

    def read(self, reading: Reading, job: Job, model: ModelSource, deadline: Deadline) -> Watched:
        """Raises Unreadable if the page does not show what is watched."""

    def compare(self, before: PageSnapshot, after: PageSnapshot, now: int) -> Difference | None:
        """Changed means that the two texts differ, so no alert has an empty diff."""

    def edits(self, found: Difference, old: Reading, new: Reading) -> Verdict | None:
        """The edits to judge one by one. None if the owner has said what counts, so that every edit does."""

    def compare_the_rest(
        self, before: PageSnapshot, after: PageSnapshot, old: Reading, new: Reading
    ) -> Difference | None:
        """For versions that are the same to this kind, but whose other hashes differ: what it may have missed."""

    def has_collapsed(self, before: PageSnapshot, after: PageSnapshot) -> bool:
        """Whether so much has gone that it may have moved into the page's scripts."""

    def browser_adds(self, sent: Reading, rendered: Reading, was: PageSnapshot, now: PageSnapshot) -> bool:
        """Whether the rendered page, read as `now`, has something that the page as it was sent lacks."""

    def may_be_incomplete(self, snapshot: PageSnapshot) -> bool:
        """Whether more could be watched, if the page's scripts have yet to fill it in."""
