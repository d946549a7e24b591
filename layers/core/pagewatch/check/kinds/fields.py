"""A watch on fields: a product, records, or single values."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pagewatch.check.amounts import amounts_hash, uncovered_changes
from pagewatch.check.difference import Difference
from pagewatch.check.filters import would_alert_as_price
from pagewatch.check.headlines import headline_difference, links_hash
from pagewatch.check.kinds.protocol import Watched
from pagewatch.check.reading import Reading
from pagewatch.check.shortcuts import read_settings
from pagewatch.check.snapshot import OUTSIDE_THE_FIELDS, PageSnapshot
from pagewatch.diff.records import field_values, record_changes, record_text
from pagewatch.diff.summary import summarise, summarise_changes
from pagewatch.diff.text import content_hash
from pagewatch.domain.base import Json
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.job import JobOptions
from pagewatch.domain.reading import ReadSettings
from pagewatch.domain.rows import Job
from pagewatch.domain.time import Deadline
from pagewatch.errors import NeedsBrowser
from pagewatch.extract.fields import extract_fields
from pagewatch.extract.product.product_hash import product_hash
from pagewatch.llm.provider import ModelSource
from pagewatch.noise.mask import mask
from pagewatch.page.parsed import Page
from pagewatch.page.unfinished import has_scripts

_UNCOVERED_AMOUNT = (
    "An amount on the page changed, but none of the tracked fields did, so they may be read from the wrong place. "
    "A preview shows what is read."
)


@dataclass(frozen=True)
class Fields:
    options: JobOptions

    def fingerprint(self, page: Page, plan: ExtractionPlan | None, like: str | None) -> str:
        return product_hash(page, self.options, plan, like=like)

    def is_decided_by_text(self, plan: ExtractionPlan | None) -> bool:
        """Fields can come from attributes and scripts, which the text does not show, unless a model copied them."""
        return plan is not None and plan.copies_values

    def read(self, reading: Reading, job: Job, model: ModelSource, deadline: Deadline) -> Watched:
        """A page with no text of its own may still carry the fields, as data for its scripts."""
        page, settings, error = reading.page, self.options, reading.error
        if error and not (error.code in (NeedsBrowser.code, "empty_body") and has_scripts(page)):
            raise error
        found = extract_fields(page, read_settings(settings), reading.unmasked.text, job.plan, model(), deadline.left)
        data = _masked(found.data, settings)
        snapshot = PageSnapshot.of(reading, record_text(data, settings.key), has_fields=True)
        hashes = {
            "content_hash": content_hash(snapshot.text),
            "amounts_hash": amounts_hash(reading.text, data, settings),
        }
        hashes["links_hash"] = links_hash(reading.text, data, settings, found.plan)
        if settings.json_schema == "product":  # Only now is it known whether the scripts were consulted.
            hashes["markup_hash"] = product_hash(page, self.options, found.plan)
        return Watched(replace(snapshot, data=data), hashes, found.plan, found.warning)

    def compare(self, before: PageSnapshot, after: PageSnapshot, now: int) -> Difference | None:
        has_fields = before.text != after.text and after.data is not None and before.data is not None
        changes = record_changes(before.data, after.data, self.options.key) if has_fields else []

        def describe(old: str, new: str) -> str:
            return summarise_changes(changes, before.data, after.data) if changes else summarise(old, new)

        found = Difference.between(before, after, before.text, after.text, describe)
        return found and replace(found, changes=changes or None)

    def edits(self, found: Difference, old: Reading, new: Reading) -> None:
        return None

    def compare_the_rest(
        self, before: PageSnapshot, after: PageSnapshot, old: Reading, new: Reading
    ) -> Difference | None:
        """An alert, if an amount changed that could be the price that the fields should show, or a headline came."""
        if amounts_hash(new.text, after.data, self.options) is None:
            return headline_difference(self.options, before, after, old, new)
        changes = uncovered_changes(old.text, new.text, before.data, self.options.key)
        found = Difference.between(before, after, old.text, new.text) if changes else None
        if found is None or any(would_alert_as_price(self.options, change, before.data) for change in changes):
            return found and found.noting(_UNCOVERED_AMOUNT)
        # It is stored all the same, so that the amount's next change is measured from here.
        return replace(found, withheld=True, rules=[OUTSIDE_THE_FIELDS])

    def has_collapsed(self, before: PageSnapshot, after: PageSnapshot) -> bool:
        return len(after.text) < len(before.text) / 2 or bool(self._found(before) - self._found(after))

    def browser_adds(self, sent: Reading, rendered: Reading, was: PageSnapshot, now: PageSnapshot) -> bool:
        known = set(map(repr, field_values(was.data, self.options.key).items()))
        shown = field_values(now.data, self.options.key).items()
        return any(value is not None and repr((place, value)) not in known for place, value in shown)

    def may_be_incomplete(self, snapshot: PageSnapshot) -> bool:
        """Fields that were all found, for instance in the data for the page's scripts, need no browser."""
        every = {name for _, name in field_values(snapshot.data, self.options.key)}
        found = self._found(snapshot)
        return not found or not ({"price"} if self.options.json_schema == "product" else every) <= found

    def _found(self, snapshot: PageSnapshot) -> set[str]:
        return {name for (_, name), value in field_values(snapshot.data, self.options.key).items() if value is not None}


def _masked(value: Json, settings: ReadSettings) -> Json:
    if isinstance(value, dict):
        return {name: _masked(item, settings) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, settings) for item in value]
    return mask(value, settings, "field")[0] if isinstance(value, str) else value
