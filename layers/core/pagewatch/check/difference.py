"""How two versions differ, and whether that is worth an alert. Pure."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pagewatch.check.filters import verdict
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.diff.numbering import watch_diff
from pagewatch.diff.records import record_changes
from pagewatch.diff.summary import summarise, summarise_changes
from pagewatch.domain.event import Change
from pagewatch.domain.job import JobOptions
from pagewatch.domain.judgment import Judgment
from pagewatch.formats.entries import quiet_rule, texts_to_summarise


@dataclass(frozen=True)
class Difference:
    """One that is `withheld` goes into history, and to no target."""

    before: PageSnapshot
    after: PageSnapshot
    text: str
    summary: str
    changes: list[Change] | None = None
    withheld: bool = False
    rules: list[str] | None = None
    """For a quiet change: the rules that withhold it."""
    note: str | None = None
    judgment: Judgment | None = None

    def filtered(self, options: JobOptions, now: int) -> Difference:
        wants_removals = options.alert_on == "removals" or options.text_disappears
        rule = quiet_rule(self.after.kind, self.before.text, self.after.text, options, now)
        if rule and not (options.tracks_fields or wants_removals):
            return replace(self, withheld=True, rules=[rule])
        alerts, reason = verdict(options, self.before, self.after, self.changes or [], now)
        return replace(self, withheld=not alerts).noting(reason)

    def judged(self, judgment: Judgment) -> Difference:
        """Only a confident "no" withholds an alert."""
        judged = replace(self, judgment=judgment)
        if judgment.meaningful:
            return judged
        if judgment.confidence == "low":
            return judged.noting("The model was unsure, so the alert was sent.")
        return replace(judged, withheld=True, note="Judged not to serve the job's goal.")

    def noting(self, note: str | None) -> Difference:
        return replace(self, note=" ".join(filter(None, [self.note, note])) or None)


def difference(options: JobOptions, before: PageSnapshot, after: PageSnapshot, now: int) -> Difference | None:
    """Changed means that the two texts differ, so no alert has an empty diff."""
    if before.text == after.text:
        return None
    has_fields = after.data is not None and before.data is not None
    if has_fields and (changes := record_changes(before.data, after.data, options.key)):
        return Difference(
            before,
            after,
            watch_diff(before.text, after.text),
            summarise_changes(changes, before.data, after.data),
            changes,
        )
    summary = summarise(*texts_to_summarise(after.kind, before.text, after.text, options, now))
    return Difference(before, after, watch_diff(before.text, after.text), summary)


def text_difference(before: PageSnapshot, after: PageSnapshot, old_text: str, new_text: str) -> Difference | None:
    """Between two texts that were read from these versions, which need not be the ones that the job watches."""
    if old_text == new_text:
        return None
    return Difference(before, after, watch_diff(old_text, new_text), summarise(old_text, new_text))
