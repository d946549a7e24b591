"""Notice a new headline that a job's records do not show, in case they were read from the wrong list. Pure."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pagewatch.check.amounts import is_price
from pagewatch.check.difference import Difference
from pagewatch.check.phrases import any_more_often
from pagewatch.check.reading import Reading
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.diff.marks import TARGET
from pagewatch.diff.records import field_values
from pagewatch.domain.base import Json
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.job import JobOptions
from pagewatch.extract.pages.layout import Box, Layout
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.records.roles import is_action
from pagewatch.page.parsed import Page

_UNCOVERED_HEADLINE = (
    "The page has a new headline that is not among the records, so they may be read from the wrong list. "
    "A preview shows the candidates. Set `records` to be told of one list only."
)
_HEADLINE_BYTES = 20
_MOST_TEASERS = 4
"""A block of up to this many links that moves along by one, and gains one at its end, is a carousel."""


class _Headline(NamedTuple):
    text: str
    link: str


def links_hash(text: str, data: Json, options: JobOptions, plan: ExtractionPlan | None) -> str | None:
    """None unless pagewatch itself chose a list with no prices. A user's own selectors are not doubted."""
    if options.records or options.fields or not (plan and (plan.lists or plan.records)):
        return None
    if any(is_price(name) for _, name in field_values(data, options.key)):
        return None
    return fingerprint(sorted({target[0] for target in TARGET.finditer(text)}))


def headline_difference(
    options: JobOptions, before: PageSnapshot, after: PageSnapshot, old: Reading, new: Reading
) -> Difference | None:
    """For two pages with the same records: an alert, if a headline was added that could be one of them."""
    if old.page.kind != "html" or not (added := list(_added_headlines(options, old.page, new.page))):
        return None
    # What the user or a noise rule leaves out of the text, such as an advert, is no news.
    was, now = _letters(old.text), _letters(new.text)
    added = [text for text in added if _letters(text) in now and _letters(text) not in was]
    if not any(_would_alert_as_record(options, text) for text in added):
        return None
    found = Difference.between(before, after, old.text, new.text)
    return found and found.noting(_UNCOVERED_HEADLINE)


def _letters(markdown: str) -> str:
    return re.sub(r"[\W_]+", "", TARGET.sub("", markdown))


def _would_alert_as_record(options: JobOptions, headline: str) -> bool:
    """A condition cannot be tested on a headline, which has no fields."""
    if options.alert_on == "removals" or (options.conditions and not options.alert_fields):
        return False
    awaits_words = options.text_appears or options.text_disappears
    return not awaits_words or any_more_often(options.text_appears, headline, than="")


def _added_headlines(options: JobOptions, old: Page, new: Page) -> Iterator[str]:
    old_source, new_source = PageSource(old, options), PageSource(new, options)
    known = {box.get("href") for box in old_source.layout.boxes if box.leads_away}
    was, now = _headlines(old_source), _headlines(new_source)
    site = "/".join(new.document.url.split("/")[:3]) + "/"
    for place, headlines in now.items():
        # A link to another site that appears where there were no headlines is an advert.
        for one in _inserted(was.get(place, []), headlines):
            if one.link not in known and (place in was or new_source.evidence.absolute(one.link).startswith(site)):
                yield one.text


def _inserted(old: list[_Headline], new: list[_Headline]) -> Iterator[_Headline]:
    """A list gains entries, and keeps the rest in their order. Teasers take each other's places, or are shuffled."""
    old_texts, new_texts = (list(dict.fromkeys(one.text for one in headlines)) for headlines in (old, new))
    both = set(old_texts).intersection(new_texts)
    kept = [text for text in old_texts if text in both]
    if 2 * len(kept) < len(old_texts) or kept != [text for text in new_texts if text in both]:
        return
    lost_after = {above for above, _ in _after_kept(old_texts, both)}
    if None in lost_after and len(old_texts) <= _MOST_TEASERS:
        return
    gained = {text for above, text in _after_kept(new_texts, both) if above not in lost_after}
    yield from (one for one in new if one.text in gained)


def _after_kept(texts: list[str], kept: set[str]) -> Iterator[tuple[str | None, str]]:
    """Each text that is in only one version, after the nearest one above it that is in both."""
    above = None
    for text in texts:
        if text in kept:
            above = text
        else:
            yield above, text


def _headlines(source: PageSource) -> dict[tuple[str, ...], list[_Headline]]:
    """The headlines where lists are looked for, by the tags of the elements above them."""
    places = defaultdict(list)
    for box in source.listed.boxes:
        if box.leads_away and (text := _headline_of(source.layout, box)):
            places[tuple(outer.tag for outer in box.lineage())].append(_Headline(text, box.get("href")))
    return places


def _headline_of(layout: Layout, link: Box) -> str | None:
    """A link's longest line, if that is long enough for a headline and is not a button or a part of a sentence."""
    text = max(layout.text_of(link).split("\n"), key=len)
    if len(text.encode()) < _HEADLINE_BYTES or is_action(text):
        return None
    beside = layout.line_at(layout.text.index(text, link.start), link.end)
    return text if sum(map(len, beside)) <= len(text) else None
