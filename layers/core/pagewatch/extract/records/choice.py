"""Pick a page's list the first time, and recognise the same list at every later check."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from pagewatch.domain.extraction import ChosenList
from pagewatch.extract.found import Record, names_in
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.records.find_lists import read_selected
from pagewatch.extract.records.score import RecordList
from pagewatch.extract.schema import Field
from pagewatch.page.html import flags
from pagewatch.selectors.maker.group import group_selector
from pagewatch.selectors.maker.names import POSITION

_REMEMBERED_NAMES = 10
_MAX_SELECTOR = 2000


def selector_of(source: PageSource, one: RecordList) -> str:
    """For records that are each a heading and what follows it, the selector matches those elements too.

    It is empty for a list in a shadow tree, which no selector reaches.
    """
    if any(part[0].element.within & flags.SHADOW for part in one.parts):
        return ""
    css = group_selector(source.tree, [part[0].node for part in one.parts])
    if all(len(part) == 1 for part in one.parts):
        return css
    return f"{css}, :is({css}) ~ *" if "," in css else f"{css}, {css} ~ *"


def remember(
    source: PageSource,
    shape: Field,
    rows: list[Record],
    shown: RecordList | None,
    known: ChosenList | None,
    *,
    sure: bool,
) -> ChosenList:
    """`shown` is None for a list in the page's data. A selector is kept for as long as it matches the whole list."""
    selector = known.selector if known and shown and _share_matched(source, known, shown) == 1 else None
    if shown and selector is None:
        selector = selector_of(source, shown) or None
    return ChosenList(
        selector=selector if len(selector or "") <= _MAX_SELECTOR else None,
        names=_hashes(shape, rows[:_REMEMBERED_NAMES]),
        sure=sure,
    )


def recognise(source: PageSource, shape: Field, lists: Sequence[RecordList], known: ChosenList) -> RecordList | None:
    """The list that stands where the known one stood or, after a redesign, the one with most of its names."""
    placed = [one for one in lists if _share_matched(source, known, one) > 0.5]
    named = [one for one in lists if has_known_names(shape, one.rows, known)]
    found = next(iter([one for one in placed if one in named] or named or placed), None)
    if found is None and known.selector:
        # A list that has shrunk to one record repeats nothing, so only its selector can find it.
        found = read_selected(source.listed, source.shown(known.selector), shape, source.evidence)
    # When a list that is known only by its position goes, the next one moves into that position.
    if found and POSITION in (known.selector or "") and set(known.names).isdisjoint(_hashes(shape, found.rows)):
        return None
    return found


def has_known_names(shape: Field, rows: list[Record], known: ChosenList) -> bool:
    return 2 * len(set(_hashes(shape, rows)).intersection(known.names)) > len(set(known.names))


def _share_matched(source: PageSource, known: ChosenList, one: RecordList) -> float:
    matched = set(source.shown(known.selector)) if known.selector else set()
    return sum(part[0] in matched for part in one.parts) / len(one.parts)


def _hashes(shape: Field, rows: list[Record]) -> list[str]:
    names = names_in(shape, rows) or [str(next(iter(row.values()), "")) for row in rows]
    return [hashlib.blake2s(name.casefold().encode(errors="replace"), digest_size=3).hexdigest() for name in names]
