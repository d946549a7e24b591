"""Find the records that belong to a list but stand apart from it: its lead items, and its other groups."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import islice, takewhile
from statistics import median

from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import Box
from pagewatch.extract.records.columns import Columns
from pagewatch.extract.records.repeats import MAX_CARD_ELEMENTS, Shapes, holds
from pagewatch.extract.records.roles import follows_extras
from pagewatch.extract.records.surroundings import is_called_a_side

_SAME_TEMPLATE = 0.6
"""The share of their tags and classes that cards in different places must have in common."""
_TELLING_CLASSES = 3
"""Cards with fewer classes than this may be built alike by chance."""
_MOST_BUILDS = 5
_MOST_LEADS = 5
"""More headlines than this above a list are a list of their own."""
_LONGEST_GAP = 300
_WEAKER_TITLE = 2.5
"""How much less like a title than the list's own a lead item's may be, unless it is plainly one."""
_PLAIN_TITLE = 3


class _Addresses:
    """The form that the links of a list's records share, such as `/news/` and then a name."""

    def __init__(self, links: Collection[str]) -> None:
        paths: dict[tuple[str, int], list[list[str]]] = {}
        for host, *path in map(self._steps, links):
            paths.setdefault((host, len(path)), []).append(path[:-1])
        # A step that takes many values is a name or a topic, and may take any other.
        self._folders = {
            form: [set(step) if len(set(step)) <= max(1, len(step) / 4) else None for step in zip(*alike, strict=True)]
            for form, alike in paths.items()
        }
        self.are_telling = any(map(any, self._folders.values()))
        """Whether they have a folder in common. Any page of a site may have an address such as `/a-name`."""

    def __contains__(self, link: str) -> bool:
        host, *path = self._steps(link)
        folders = self._folders.get((host, len(path)))
        return folders is not None and all(
            not usual or step in usual for usual, step in zip(folders, path, strict=False)
        )

    @staticmethod
    def _steps(link: str) -> list[str]:
        """The host and the steps of the path. Numbers are all alike, as a lead item may be from another month."""
        return re.sub(r"\d+", "0", re.split("[?#]", link)[0].split("//", 1)[-1]).rstrip("/").split("/")


def joined(region: Card, columns: Columns, *, priced: bool) -> list[Card]:
    """The list's cards, with the others in the region that are records of the same list, in page order."""
    is_titled = priced or 2 * sum(title.marked for title in columns.titles.values()) > len(columns.cards)
    are_sections = any(len(card.tops) > 1 or card.tops[0].is_heading for card in columns.cards)
    are_extras = priced and follows_extras(region.layout, columns.cards[0].tops[0])
    if not (is_titled and columns.titles) or are_sections or are_extras:
        return list(columns.cards)
    return _Joiner(region, columns, priced=priced).cards()


def _side_of(box: Box) -> Box | None:
    return next((outer for outer in box.lineage() if outer is not box and is_called_a_side(outer)), None)


class _Joiner:
    def __init__(self, region: Card, columns: Columns, *, priced: bool) -> None:
        self._region, self._columns, self._priced = region, columns, priced
        self._members = [card.tops[0] for card in columns.cards]
        self._names = set(columns.names.values())
        self._links = set(columns.links.values())
        self._addresses = _Addresses(self._links)
        titles = columns.titles.values()
        self._has_linked_titles = 2 * sum(bool(title.link) for title in titles) > len(titles)
        # A plan's link is a button that leads to a form, and says nothing about the plan.
        self._has_pages = 2 * len(self._links) > len(self._members) and (self._has_linked_titles or not priced)
        self._least_score = min(median(title.score for title in titles) - _WEAKER_TITLE, _PLAIN_TITLE)
        self._least_length = min(median(len(title.text) for title in titles), 40) / 2

    def cards(self) -> list[Card]:
        classes = {name for box in self._columns.cards[0].boxes for name in box.classes.split()}
        if len(classes) >= _TELLING_CLASSES:
            self._add(list(self._twins()))
        elif self._priced or (self._has_pages and self._addresses.are_telling):
            self._add(self._adjoining(list(self._twins())))
        most = _MOST_LEADS if self._addresses.are_telling else min(_MOST_LEADS, len(self._members) // 2)
        if self._has_pages and len(leads := self._adjoining(self._leads())) <= most:
            self._add(leads)
        return [self._region.part([box]) for box in self._members]

    def _add(self, boxes: list[Box]) -> None:
        boxes = [box for box in boxes if _side_of(box) is _side_of(self._members[0])]
        self._members = sorted([*self._members, *boxes], key=lambda box: box.index)

    def _adjoining(self, boxes: list[Box]) -> list[Box]:
        """Those that reach the members, or each other, across no more text than a heading or an advert has."""
        stretches: list[list[Box]] = []
        runs = self._region.runs
        for box in sorted([*self._members, *boxes], key=lambda box: box.index):
            gap = (stretches[-1][-1].end if stretches else box.start, box.start)
            first, last = (bisect_left(runs, offset, key=lambda run: run.start) for offset in gap)
            if not stretches or sum(run.end - run.start for run in runs[first:last]) > _LONGEST_GAP:
                stretches.append([])
            stretches[-1].append(box)
        members = set(self._members)
        return [box for boxes in stretches if not members.isdisjoint(boxes) for box in boxes if box not in members]

    def _alone(self, box: Box) -> Columns:
        return Columns([self._region.part([box])], self._columns.evidence)

    def _is_record(self, own: Columns) -> bool:
        """A name that the list has already is a copy, for another tab or for narrow screens."""
        title = own.titles.get(0)
        if title is None or title.text in self._names or title.score < self._least_score:
            return False
        if self._priced and not ((price := own.prices[0]) and price.plain):
            return False
        return not self._has_pages or own.links.get(0, "") in self._addresses

    def _twins(self) -> Iterator[Box]:
        """Cards from the list's own template under other parents: another day, section or row, or after an advert."""
        region, parts = self._region, [[box] for box in self._members]
        builds = list({(box.tag, box.classes): box for box in self._members}.values())[:_MOST_BUILDS]
        kinds, shapes = {box.kind for box in builds}, Shapes(region.box_set)
        # The members' own siblings were judged with them, and the add-ons' go with the first of them.
        settled = {box.parent for box in self._members}
        around, after = {outer for box in self._members for outer in box.lineage()}, 0
        for box in region.boxes:
            if box.kind not in kinds or box.index < after or box.parent in settled or box in around:
                continue
            if holds(parts, box) or all(shapes.likeness(box, build) < _SAME_TEMPLATE for build in builds):
                continue
            if self._priced and follows_extras(region.layout, box):
                settled.add(box.parent)
            elif self._is_record(self._alone(box)):
                after = box.after
                yield box

    def _leads(self) -> list[Box]:
        """The headlines above or among the members that lead to pages like theirs, however they are built."""
        parts, around = [[box] for box in self._members], {outer for box in self._members for outer in box.lineage()}
        holders: dict[str, list[Box]] = {}
        targets: dict[Box, set[str]] = {}
        for box in takewhile(lambda box: box.index < self._members[-1].index, self._region.boxes):
            is_short = self._has_linked_titles and box.end - box.start < self._least_length
            if not box.leads_away or is_short or holds(parts, box):
                continue
            if (link := self._columns.evidence.absolute(box.get("href"))) in self._addresses:
                outers = list(takewhile(lambda outer: outer not in around, box.lineage()))
                holders.setdefault(link, outers)
                for outer in outers:
                    targets.setdefault(outer, set()).add(link)
        leads: list[Box] = []
        for link in [link for link in holders if link not in self._links][-_MOST_LEADS - 1 :]:
            # The card is the largest element that is about this page alone.
            own = (box for box in reversed(holders[link]) if len(targets[box]) == 1 and box.size <= MAX_CARD_ELEMENTS)
            leads += islice((box for box in own if self._is_lead(box, link)), 1)
        return leads

    def _is_lead(self, box: Box, link: str) -> bool:
        """A lead item stands out, by a heading or a picture. The page's own title is none, unless it is a link."""
        own = self._alone(box)
        if not self._is_record(own) or own.links.get(0) != link:
            return False
        title = own.titles[0]
        stands_out = any(inner.is_heading or inner.tag == "img" for inner in own.cards[0].boxes)
        needs_link = self._has_linked_titles or title.box.tag == "h1"
        return (
            stands_out and title.marked and len(title.text) >= self._least_length and bool(title.link or not needs_link)
        )
