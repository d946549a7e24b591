"""Say whether the best of a page's lists is plainly what the page is about."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pagewatch.extract.found import has_price, names_in
from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import Layout, TextRun
from pagewatch.extract.records.score import RecordList, is_specific, title_strength
from pagewatch.extract.schema import Field
from pagewatch.values.dates import has_date

_CLEAR_LEAD = 1.5
"""How far a list must outscore every list of other records."""
_LEAST_SHARE = 0.2
"""A list that holds less of the content than this may be a side matter."""
_HEADLINE_STRENGTH = 0.2
"""A link that is less like a title than this is only one that a paragraph has in it."""
_REGULAR = 0.6
_FROM_ONE_TEMPLATE = 0.9
_PROSE_LINE_CHARS = 100
_CARD_CHARS = 600
_VERSION = re.compile(r"\d{1,9}(?:\.\d{1,9})+")


def distinct_lists(lists: Sequence[RecordList]) -> list[RecordList]:
    """Without those that are a part, a layer or a container of a better one."""
    kept: list[RecordList] = []
    for one in lists:
        if not any(_overlap(one, better) for better in kept):
            kept.append(one)
    return kept


def is_clear(lists: Sequence[RecordList], shape: Field, region: Card) -> bool:
    """Whether the first of the ranked lists has no close rival, is no side matter, and is not a document's parts."""
    best, *others = distinct_lists(lists)
    names = set(names_in(shape, best.rows))
    rivals = [one for one in others if not (names and names.issuperset(names_in(shape, one.rows)))]
    if rivals and best.score - rivals[0].score < _CLEAR_LEAD:
        return False
    prose = [run for run in region.runs if _is_prose(region.layout, run)]
    size, own_prose = (_length(run for run in runs if best.holds(run.box)) for runs in (region.runs, prose))
    is_small, is_beside_prose = size < _LEAST_SHARE * _length(region.runs), size < _length(prose) - own_prose
    # A place or a label that only a few members seem to have is chance.
    if has_price(shape, best.rows) or 2 * sum(is_specific(shape, [row]) for row in best.rows) > len(best.rows):
        # Plans and vacancies may be a small part of their page. Goods that link elsewhere are then advertisements.
        return not (has_price(shape, best.rows) and best.linked and is_small and is_beside_prose)
    return not (is_small or is_beside_prose) and _are_entries(best, region.layout, is_prose=2 * own_prose >= size)


def _are_entries(one: RecordList, layout: Layout, *, is_prose: bool) -> bool:
    """A document's sections have titles too, but they are long prose with no page, date or version of their own."""
    is_uniform = one.regularity >= _FROM_ONE_TEMPLATE
    if not one.titled:
        return is_uniform and one.parts[0][0].tag == "tr" and not is_prose
    have_pages = one.linked and title_strength(one) >= _HEADLINE_STRENGTH
    is_sectioned = one.parts[0][0].is_heading
    are_cards = one.size < _CARD_CHARS * len(one.parts) and (is_uniform or not (is_prose or is_sectioned))
    return one.regularity >= _REGULAR and (have_pages or are_cards or one.is_table or _is_a_log(one, layout))


def _is_a_log(one: RecordList, layout: Layout) -> bool:
    """Whether most records open with a date, or are numbered downwards, as releases are and sections are not."""
    openings = (layout.runs_in(part[0].start, part[-1].end)[:3] for part in one.parts)
    dated = sum(
        any(has_date(layout.text[run.start : run.end]) and not _is_prose(layout, run) for run in runs)
        for runs in openings
    )
    found = filter(None, (_VERSION.search(title.text) for title in one.titles))
    versions = [tuple(map(int, version[0].split("."))) for version in found]
    return 2 * dated > len(one.parts) or 2 * sum(above > below for above, below in pairwise(versions)) >= len(one.rows)


def _is_prose(layout: Layout, run: TextRun) -> bool:
    line = run.end - run.start + sum(map(len, layout.line_at(run.start, run.end)))
    return line > _PROSE_LINE_CHARS and not any(box.tag == "a" or box.is_heading for box in run.box.lineage(3))


def _length(runs: Iterable[TextRun]) -> int:
    return sum(run.end - run.start for run in runs)


def _overlap(one: RecordList, other: RecordList) -> bool:
    return any(
        2 * sum(outer.holds(part[0]) for part in inner.parts) > len(inner.parts)
        for inner, outer in ((one, other), (other, one))
    )
