"""Differences outside what a job watches: in what noise rules take out, or in the text around its fields. Pure."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from pagewatch.check.amounts import uncovered_changes
from pagewatch.check.difference import Difference, text_difference
from pagewatch.check.filters import would_alert_as_price
from pagewatch.check.shortcuts import read_settings
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.job import JobOptions
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import Unreadable
from pagewatch.noise.mask import mask
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read, without_rules

OUTSIDE_THE_FIELDS = "fields"
"""Stands in for a rule's name where the text changed and the job's fields did not."""

_UNCOVERED_AMOUNT = (
    "An amount on the page changed, but none of the tracked fields did, so they may be read from the wrong place. "
    "A preview shows what is read."
)


class _MaskedText(NamedTuple):
    text: str
    left_out: dict[str, list[str]]


def masked_text(page: Page, settings: TextSettings) -> _MaskedText:
    """A page that these settings cannot read has no text, as the job itself may not depend on its text."""
    try:
        reading = read(page, settings)
    except Unreadable:
        return _MaskedText("", {})
    text, masked = mask(reading.text, settings, reading.kind)
    left_out = defaultdict(list)
    for rule, part in reading.dropped + masked:
        left_out[rule].append(part)
    return _MaskedText(text, left_out)


def exact_difference(options: JobOptions, before: PageSnapshot, old: Page, new: Page) -> Difference | None:
    """Between the two pages with no rule applied."""
    old_text, new_text = (masked_text(page, without_rules(options)).text for page in (old, new))
    return text_difference(before, replace(before, document=new.document), old_text, new_text)


def quiet_difference(options: JobOptions, before: PageSnapshot, old: Page, new: Page) -> Difference | None:
    """For two pages that are the same in all that the job watches."""
    if (found := exact_difference(options, before, old, new)) is None:
        return None
    was, now = (masked_text(page, read_settings(options)) for page in (old, new))
    rules = [OUTSIDE_THE_FIELDS] if options.tracks_fields and was.text != now.text else []
    rules += [
        rule
        for rule in sorted(was.left_out.keys() | now.left_out.keys())
        if was.left_out.get(rule) != now.left_out.get(rule) and not rule.startswith("ignore.")
    ]
    # With the same parts left out of both, only their order can differ.
    return replace(found, withheld=True, rules=rules or (["item-order"] if new.kind != "html" else []))


def amount_difference(options: JobOptions, before: PageSnapshot, old: Page, new: Page) -> Difference | None:
    """For two pages with the same fields: an alert, if an amount changed that could be the price they should show."""
    old_text, new_text = (masked_text(page, read_settings(options)).text for page in (old, new))
    changes = uncovered_changes(old_text, new_text, before.data, options.key)
    found = text_difference(before, replace(before, document=new.document), old_text, new_text) if changes else None
    if found is None or any(would_alert_as_price(options, change, before.data) for change in changes):
        return found and found.noting(_UNCOVERED_AMOUNT)
    # It is stored all the same, so that the amount's next change is measured from here.
    return replace(found, withheld=True, rules=[OUTSIDE_THE_FIELDS])
