"""Score the lists of a page by how likely each is to be the one that the page is about."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from pagewatch.extract.field_names import COMMON_ROLES, has_role, role_of
from pagewatch.extract.found import Record, fields_found, names_in
from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import Box
from pagewatch.extract.records.repeats import Group, holds
from pagewatch.extract.records.titles import Title, likeness
from pagewatch.extract.schema import Field

WEIGHTS = {
    "telling fields": 8.0,  # For each field, such as a price, that only a record would have.
    "common fields": 1.0,  # For each field, such as a link, that any part of a page may have.
    "plain prices": 4.0,  # They stand by themselves and near the name, not in a sentence far below it.
    "few records": -4.0,  # Divided by their number, since any two things may look alike.
    "area": 1.0,  # For each doubling of its text.
    "richness": 1.0,  # For each doubling of the texts in a record. A menu's items have one.
    "titles": 3.0,
    "distinct names": 3.0,
    "distinct links": 1.0,
    "regularity": 2.5,  # Records are built alike, and the sections of a page are not.
    "far down": -1.5,  # In full if all of the content lies between the page's title and the list.
    "holds a list": -4.0,  # Its members are rows or sections of records that are as good.
}
_OF_EACH_RECORD = ("telling fields", "plain prices", "titles", "distinct names", "distinct links", "regularity")

# More than this adds nothing, or a few long sections or a menu of all countries would outweigh any list.
_FULL_LIST = 30
_FULL_RECORD_CHARS = 400
_FULL_RECORD_TEXTS = 8
_FULL_TITLE_SCORE = 7
_UNSPECIFIC_ROLES = COMMON_ROLES | {"date", "author", "features"}
_TABLE_TITLES = 0.6
"""A table marks its names about as well as a heading does."""
_AS_STRONG = 0.9
_AS_GOOD = 1.0
"""Lists whose merits differ by less than this are equally good."""


class RecordList(NamedTuple):
    """`parts` are the cards, or the whole tables. In a table that `is_sideways`, each column is a record."""

    rows: list[Record]
    parts: Group
    titles: Sequence[Title] = ()
    plain_prices: float = 0
    is_table: bool = False
    is_sideways: bool = False
    merit: float = 0
    """How much like a record each member is, whatever the list's size and place."""
    regularity: float = 0
    """From 0 to 1, how much of its markup each member shares with the next."""
    score: float = 0

    def holds(self, box: Box) -> bool:
        return holds(self.parts, box)

    @property
    def size(self) -> int:
        return sum(part[-1].end - part[0].start for part in self.parts)

    @property
    def titled(self) -> bool:
        """Whether the page marks the records' names as such."""
        return self.is_table or 2 * sum(title.marked for title in self.titles) > len(self.rows)

    @property
    def linked(self) -> bool:
        """Whether most titles lead to a page of their own."""
        return 2 * len(self.links) > len(self.rows)

    @property
    def links(self) -> set[str]:
        return {title.link.get("href") for title in self.titles if title.link and title.link.leads_away}


def ranked(lists: list[RecordList], region: Card, shape: Field) -> list[RecordList]:
    """The lists with their scores, best first."""
    top = next((box.start for box in region.boxes if box.tag == "h1"), region.start)
    evidence = [_evidence(one, region, shape, top) for one in lists]
    for outer, own in zip(lists, evidence, strict=True):
        own["holds a list"] = any(_is_container(outer, inner) for inner in lists)
    scored = [one._replace(score=_total(own)) for one, own in zip(lists, evidence, strict=True)]
    return sorted(scored, key=lambda one: -one.score)


def with_merit(one: RecordList, region: Card, shape: Field) -> RecordList:
    evidence = _evidence(one, region, shape, region.start)
    merit = _total({name: evidence[name] for name in _OF_EACH_RECORD})
    return one._replace(merit=merit, regularity=evidence["regularity"])


def is_as_good(inner: RecordList, outer: RecordList) -> bool:
    """Whether the inner list's members could be the records. What has a page of its own is seldom a mere section."""
    return inner.merit > outer.merit - (0 if outer.linked else _AS_GOOD)


def _total(evidence: dict[str, float]) -> float:
    return sum(WEIGHTS[name] * amount for name, amount in evidence.items())


def _evidence(one: RecordList, region: Card, shape: Field, top: int) -> dict[str, float]:
    layout, count, names = region.layout, len(one.rows), names_in(shape, one.rows)
    filled = [field for field in shape.fields if is_filled(field, one.rows)]
    common = sum(role_of(field) in COMMON_ROLES for field in filled)
    sample = (layout.runs_in(part[0].start, part[-1].end) for part in one.parts[:_FULL_LIST])
    runs = [[run for run in own if run.box in region.box_set] for own in sample]
    sizes = [sum(run.end - run.start for run in own) for own in runs]
    styles = [frozenset(" ".join(run.box.kind) for run in own) for own in runs]
    if one.is_table:  # A comparison table is longer than the cards above it, which are the summary that people read.
        area = min(sum(sizes) / count, _FULL_RECORD_CHARS / 2) * min(count, _FULL_LIST)
        texts = sum(map(len, runs)) / count
    else:
        area = sum(min(size, _FULL_RECORD_CHARS) for size in sizes)
        texts = fmean(min(len(own), _FULL_RECORD_TEXTS) for own in runs)
    priced = has_role(filled, "price")
    links = one.links
    return {
        "telling fields": len(filled) - common,
        "common fields": common,
        "area": math.log2(1 + area),
        "plain prices": priced and (1 if one.is_table else one.plain_prices / len(one.parts)),
        "few records": 1 / count,
        "richness": math.log2(max(1, min(texts, _FULL_RECORD_TEXTS))),
        "titles": title_strength(one),
        "distinct names": max(len(set(names)), len(links)) / count if names else 1,
        "distinct links": len(links) / count,
        "regularity": 1 if one.is_table else fmean([likeness(*pair) for pair in pairwise(styles)] or [0]),
        "far down": abs(one.parts[0][0].start - top) / max(1, region.end - region.start),
    }


def is_telling(shape: Field, rows: list[Record]) -> bool:
    """Whether the records have a field that not just any part of a page would have."""
    return any(role_of(field) not in COMMON_ROLES for field in fields_found(shape.fields, rows))


def is_specific(shape: Field, rows: list[Record]) -> bool:
    """Whether they have a telling field besides those that sections, teasers and comments have too."""
    return any(role_of(field) not in _UNSPECIFIC_ROLES for field in fields_found(shape.fields, rows))


def is_filled(field: Field, rows: list[Record]) -> bool:
    """A lone value in a long list is chance."""
    count = sum(row.get(field.name) is not None for row in rows)
    return count > 1 or 3 * count >= len(rows)


def title_strength(one: RecordList) -> float:
    if one.is_table:
        return _TABLE_TITLES
    return sum(max(-1, min(1, title.score / _FULL_TITLE_SCORE)) for title in one.titles) / len(one.rows)


def _is_container(outer: RecordList, inner: RecordList) -> bool:
    """Whether the outer list's members are made of the inner list's, or take their prices from them."""
    if outer.is_table or (outer.titled and not inner.titled):
        return False
    # A row of cards has no title of its own, and so takes that of one of its cards.
    borrowed = 2 * len({title.box for title in outer.titles} & {title.box for title in inner.titles}) > len(outer.rows)
    if not (is_as_good(inner, outer) or (borrowed and title_strength(inner) >= _AS_STRONG * title_strength(outer))):
        return False
    starts = [part[0].index for part in inner.parts]
    spans = (slice(bisect_left(starts, part[0].index), bisect_left(starts, part[-1].after)) for part in outer.parts)
    held = [inner.parts[span] for span in spans]
    # The several members may be copies of one record, and one member may be a table of records.
    if max(map(len, held)) * len(inner.rows) <= len(inner.parts) * 1.25:
        return False
    size = sum(part[-1].end - part[0].start for parts in held for part in parts)
    return inner.plain_prices > 1 or 2 * size > outer.size
