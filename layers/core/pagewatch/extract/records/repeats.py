"""Find the groups of elements that a page builds alike, any of which may be its list of records."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence, Set
from itertools import groupby, islice

from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import HEADINGS, Box

MAX_CARD_ELEMENTS = 600
MAX_CARD_NESTING = 24
SECTION_TAGS = HEADINGS | {"dt"}

Group = list[list[Box]]
"""Each member is one element, or a heading and the elements that follow it."""

_MAX_KINDS = 12
"""An element is compared with only this many of the kinds before it, which keeps the time linear."""
_LIKENESS = 0.4
"""The share of their tags and classes that two elements must have in common to be of one kind."""
_MAX_SIZE_RATIO = 4
_HEADING_LEVELS = 4
_MAX_SPANNED_CELLS = 3


def holds(group: Group, box: Box) -> bool:
    at = bisect_right(group, box.index, key=lambda member: member[0].index) - 1
    return at >= 0 and box.index < group[at][-1].after


def groups(boxes: Sequence[Box], among: Set[Box] | None = None) -> Iterator[Group]:
    """Groups of two or more among these elements, which are in page order and include their descendants.

    With `among`, only those that have one of these elements as a member.
    """
    heights = dict.fromkeys(boxes, 1)
    for box in reversed(boxes):
        if box.parent in heights and heights[box.parent] <= heights[box]:
            heights[box.parent] = heights[box] + 1
    # Cards may be spread over rows or sections, so cousins count as well as siblings.
    paths: dict[tuple[int, str], int] = {}
    path_of: dict[Box | None, int] = {}
    levels: dict[int, list[Box]] = defaultdict(list)
    for box in boxes:
        above = path_of.get(box.parent, 0)
        path_of[box] = paths.setdefault((above, box.tag), len(paths) + 1)
        if box.end > box.start and heights[box] <= MAX_CARD_NESTING:
            levels[above].append(box)
    families: dict[tuple[int, str], list[Box]] = defaultdict(list)
    for above, level in levels.items():
        for box in level if len(level) > 1 and (among is None or not among.isdisjoint(level)) else ():
            families[above, _setting(box)].append(box)
    shapes = Shapes(heights)
    for family in sorted(families.values(), key=lambda family: family[0].index):
        if len(family) < 2 or (among is not None and among.isdisjoint(family)):
            continue
        # One long record, such as a major release among patches, belongs with the others.
        kinds = (
            kind for kind in _kinds(family, shapes) if 2 * sum(b.size <= MAX_CARD_ELEMENTS for b in kind) > len(kind)
        )
        runs = (sections(family, tag) for tag in sorted(SECTION_TAGS.intersection(box.tag for box in family)))
        found = [[[box] for box in kind] for kind in kinds]
        # Where each heading has a parent of its own, the parents are the records.
        found += (
            run for run in runs if any(part[1:] for part in run) and len({part[0].parent for part in run}) < len(run)
        )
        yield from (
            group for group in found if len(group) > 1 and (among is None or any(part[0] in among for part in group))
        )


def priced_siblings(region: Card) -> Iterator[Group]:
    """Siblings that each have a heading and then an amount, as two plans have even where they are built differently."""
    layout = region.layout
    siblings: dict[Box | None, dict[Box, None]] = defaultdict(dict)
    for heading in (box for box in region.boxes if box.is_heading):
        around = islice(heading.lineage(_HEADING_LEVELS), 1, None)
        card = next((box for box in around if layout.amounts_in(heading.end, box.end)), None)
        for box in islice(card.lineage(), 2) if card else ():
            siblings[box.parent][box] = None
    return (
        [[box] for box in cards]
        for cards in siblings.values()
        if len(cards) > 1 and all(box.size <= MAX_CARD_ELEMENTS for box in cards)
    )


def _setting(box: Box) -> str:
    """The first class of the parent or, where that is a bare wrapper such as `h3` around a link, of what holds that."""
    for outer in islice(box.lineage(4), 1, None):
        if outer.classes or len(outer.children) > 1:
            return outer.kind[1]
    return ""


class Shapes(dict[Box, int]):
    """The tags and classes in each element, as the bits of a number. Each is worked out when first asked for."""

    def __init__(self, boxes: Container[Box]) -> None:
        self._boxes = boxes
        self._bits: dict[str, int] = {}

    def __missing__(self, box: Box) -> int:
        shape = 0
        for name in f"<{box.tag}", *box.classes.split():
            shape |= 1 << self._bits.setdefault(name, len(self._bits) % 1024)
        for child in box.children:
            shape |= self[child] if child in self._boxes else 0
        self[box] = shape
        return shape

    def likeness(self, one: Box, other: Box) -> float:
        """The share of their tags and classes that two elements have in common."""
        return (self[one] & self[other]).bit_count() / (self[one] | self[other]).bit_count()


def _kinds(family: list[Box], shapes: Shapes) -> list[list[Box]]:
    kinds: list[list[Box]] = []
    for box in family:
        for kind in kinds[-_MAX_KINDS:]:
            if _alike(box, kind[0], shapes) or _alike(box, kind[-1], shapes):
                kind.append(box)
                break
        else:
            kinds.append([box])
    return kinds


def _alike(one: Box, other: Box, shapes: Shapes) -> bool:
    # In a page that is laid out with tables, the rows around a wide table's are its cousins.
    if one.tag == other.tag == "tr" and abs(len(one.children) - len(other.children)) > _MAX_SPANNED_CELLS:
        return False
    if one.tag == other.tag and one.classes == other.classes and (one.classes or one.tag in ("li", "tr", "article")):
        return True
    if one.size > _MAX_SIZE_RATIO * other.size or other.size > _MAX_SIZE_RATIO * one.size:
        return False
    return shapes.likeness(one, other) >= _LIKENESS


def sections(family: list[Box], tag: str) -> Group:
    """Records with no element of their own: each heading, or `dt`, and the elements that follow it."""
    group: Group = []
    for _, siblings in groupby(family, key=lambda box: box.parent):
        member: list[Box] = []
        for box in siblings:
            if box.tag == tag:
                group.append(member := [box])
            elif box.tag in HEADINGS and box.tag < tag:
                member = []
            elif member and box.after - member[0].index <= MAX_CARD_ELEMENTS:
                member.append(box)
    return group
