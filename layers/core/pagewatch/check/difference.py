"""How two versions differ, and whether that is worth an alert. Pure."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from pagewatch.check.filters import verdict
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.diff.numbering import watch_diff
from pagewatch.diff.pairing import Pairing
from pagewatch.diff.summary import summarise
from pagewatch.domain.event import Change
from pagewatch.domain.job import JobOptions
from pagewatch.domain.judgment import Judgment
from pagewatch.domain.look import VisualChange
from pagewatch.formats.entries import quiet_rule


@dataclass(frozen=True)
class Difference:
    """One that is `withheld` goes into history, and to no target. It is described only when that is asked for."""

    before: PageSnapshot
    after: PageSnapshot
    texts: tuple[str, str]
    """What is diffed. These need not be the texts that the job watches."""
    describe: Callable[[str, str], str]
    changes: list[Change] | None = None
    visual: list[VisualChange] | None = None
    news: tuple[str, str] | None = None
    """The two texts without the edits that were found to be quiet, if there are any."""
    withheld: bool = False
    rules: list[str] | None = None
    """For a quiet change: the rules that withhold it."""
    in_words: bool = False
    """For a quiet change: it is more than values that tick along."""
    lone_place: str | None = None
    """Names where the news is, if it is all in one place that a dismissal could quieten."""
    note: str | None = None
    judgment: Judgment | None = None
    paired: Callable[[], Pairing] | None = None
    """The pairing of `texts`, where judging, the diff and the summary share one."""

    @classmethod
    def between(
        cls,
        before: PageSnapshot,
        after: PageSnapshot,
        old: str,
        new: str,
        describe: Callable[[str, str], str] = summarise,
    ) -> Difference | None:
        return None if old == new else cls(before, after, (old, new), describe)

    @cached_property
    def text(self) -> str:
        return self.paired().unified() if self.paired else watch_diff(*self.texts)

    @property
    def summary(self) -> str:
        return (self.news and self.describe(*self.news)) or self.describe(*self.texts)

    def filtered(self, options: JobOptions, now: int) -> Difference:
        before, after = self.before, self.after
        if self.news:
            before, after = replace(before, text=self.news[0]), replace(after, text=self.news[1])
        wants_removals = options.alert_on == "removals" or options.text_disappears
        rule = quiet_rule(after.kind, before.text, after.text, options, now)
        if rule and not wants_removals:
            return replace(self, withheld=True, rules=[rule])
        alerts, reason = verdict(options, before, after, self.changes or [], now)
        return replace(self, withheld=not alerts).noting(reason)

    def judged(self, judgment: Judgment) -> Difference:
        """Only a confident "no" withholds an alert."""
        judged = replace(self, judgment=judgment)
        if judgment.meaningful:
            return judged
        if judgment.confidence != "high":
            return judged.noting("The model was unsure, so the alert was sent.")
        return replace(judged, withheld=True, note="Judged not to serve the job's goal.")

    def noting(self, note: str | None) -> Difference:
        return replace(self, note=" ".join(filter(None, [self.note, note])) or None)
