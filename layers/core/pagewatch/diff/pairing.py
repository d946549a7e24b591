"""The one pairing of the lines of two texts: what stayed, came, went, moved, was renumbered or was edited."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from operator import ne
from typing import Literal

from pagewatch.diff.edit_script import Edit, edit_script
from pagewatch.diff.labels import label_of
from pagewatch.diff.likeness import SHORT_LINE, Line, is_plainly_edited, match, naming_cell, read_line
from pagewatch.diff.marks import cells, entry_name, is_decoration
from pagewatch.diff.numbering import Numbering, aligned_diff
from pagewatch.diff.text import MAX_LINES, split_lines
from pagewatch.diff.words import Span, changed_spans

Kind = Literal["same", "added", "removed", "moved", "renumbered", "edited"]

MAX_COMPARED = 10_000
"""How many changed lines are compared by their words. Further ones count as removed and added."""
SKIPPED = "\0"
"""Stands in for each line that a unified diff leaves out."""

# How far above and below a short line its title is looked for.
_TITLE_REACH = 24
_HUNK = re.compile(r"@@ -(\d+)(,0)?")


@dataclass(slots=True)
class Row:
    """`old` and `new` are line numbers, from 0. A line that a text lacks has None there, and is empty."""

    kind: Kind
    old: int | None
    new: int | None
    old_line: str
    new_line: str
    renumbered: bool = False
    """Whether the line's number changed with its position in its list, which is also so for some edited rows."""
    item: int | None = None
    """For a line of an item that was added or removed whole, the number of the line that is the item's title."""
    _spans: list[Span] | None = field(default=None, repr=False, compare=False)

    @property
    def spans(self) -> list[Span]:
        """The words that differ in an edited or renumbered line. They are found when first asked for."""
        if self._spans is None:
            self._spans = changed_spans(self.old_line, self.new_line) if self.old_line and self.new_line else []
        return self._spans

    @property
    def lines_without_numbers(self) -> tuple[str, str]:
        """The old line and the new, without their numbers if those only follow from their positions."""
        if self.renumbered and (old := label_of(self.old_line)) and (new := label_of(self.new_line)):
            return old.opener + old.words.lstrip(), new.opener + new.words.lstrip()
        return self.old_line, self.new_line

    @property
    def is_news(self) -> bool:
        """Whether more changed than the line's position and the number that follows from it."""
        return self.kind != "renumbered" and ne(*self.lines_without_numbers)


def pair_lines(old: str, new: str, limit: int = MAX_COMPARED) -> Pairing:
    old_lines, new_lines = split_lines(old), split_lines(new)
    return Pairing(old_lines, new_lines, edit_script(old_lines, new_lines), limit)


def pair_unified(diff_text: str, limit: int = MAX_COMPARED) -> Pairing:
    """The pairing of the lines that a unified diff shows, under the numbers that they have in the whole texts."""
    old: list[str] = []
    new: list[str] = []
    edits: list[Edit] = []
    for changed, run in groupby(diff_text.split("\n"), lambda line: line.startswith(("+", "-"))):
        i, j = len(old), len(new)
        for line in run:
            if line.startswith("@"):
                hunk = _HUNK.match(line)
                start = min(int(hunk[1]) - (not hunk[2]), MAX_LINES) if hunk else 0
                skipped = [SKIPPED] * max(start - len(old), bool(old))
                old += skipped
                new += skipped
                continue
            if not line.startswith("+"):
                old.append(line[1:])
            if not line.startswith("-"):
                new.append(line[1:])
        if changed:
            edits.append((i, len(old), j, len(new)))
    return Pairing(old, new, edits, limit)


def added_and_removed(old: str, new: str) -> tuple[list[str], list[str]]:
    """A moved, renumbered or blank line is in neither list. An edited line is in both."""
    rows = [row for row in pair_lines(old, new, limit=0).changes if row.is_news]
    return [row.new_line for row in rows if row.new_line], [row.old_line for row in rows if row.old_line]


class Pairing:
    """Each line of either text is in one row, except for blank lines, tables' rules and the fences of code.

    Rows are in the order of the new text, and a removed line comes before what took its place.
    """

    def __init__(self, old: list[str], new: list[str], exact: list[Edit], limit: int) -> None:
        self.old, self.new = old, new
        self._compared: tuple[dict[int, Line], dict[int, Line]] = {}, {}
        self._numbering = Numbering(old, new)
        edits, shifted = self._numbering.align(exact)
        self._aligned = edits, shifted
        self._stretches = _stretches(_slid(edits, old, new), old)
        # The lines that have no partner yet, each with the number of its stretch.
        self._went = _changed_lines(old, [stretch[:2] for stretch in self._stretches])
        self._came = _changed_lines(new, [stretch[2:] for stretch in self._stretches])
        self._paired = {j: Row("renumbered", i, j, old[i], new[j], renumbered=True) for j, i in shifted.items()}
        self._items: tuple[dict[int, int], dict[int, int]] = {}, {}
        if self._went and self._came:
            self._pair_moved()
            self._pair_reordered()
            self._pair_named()
        self.load = limit - self._pair_alike(limit)
        """How much of the limit was used. Any limit above this gives the same pairing."""
        self.changes = list(self._rows(with_same=False))
        """Every row but those that are the same."""

    def rows(self) -> Iterator[Row]:
        return self._rows(with_same=True)

    def unified(self) -> str:
        """The same as `watch_diff` gives for the two texts."""
        return aligned_diff(self.old, self.new, *self._aligned)

    @cached_property
    def new_numbers(self) -> set[tuple[str, str]]:
        """The old number and the new of each line that was renumbered."""
        labels = ((label_of(row.old_line), label_of(row.new_line)) for row in self.changes if row.renumbered)
        return {(old.number, new.number) for old, new in labels if old and new}

    def compared(self, row: Row) -> Line | None:
        """The line that was added or removed, unless it was past the limit and so may really be an edit."""
        return self._compared[1].get(row.new) if row.new is not None else self._compared[0].get(row.old or 0)

    def _pair(self, kind: Kind, i: int, j: int) -> Row:
        del self._went[i], self._came[j]
        row = self._paired[j] = Row(kind, i, j, self.old[i], self.new[j])
        return row

    def _pair_moved(self) -> None:
        """A short line, such as "In stock", speaks of the title beside it. Under another title it is other news."""
        for step in (-1, 1):
            common = {self.old[i] for i in self._went} & {self.new[j] for j in self._came}
            if not common:
                return
            old_keys, new_keys = (
                {at: (line, _title_beside(lines, at, step)) for at, line in enumerate(lines) if line in common}
                for lines in (self.old, self.new)
            )
            kept = {key for key in set(old_keys.values()) & set(new_keys.values()) if key[1] or step < 0}
            origins: dict[str, deque[int]] = {}
            for i in self._went:
                if old_keys.get(i) in kept:
                    origins.setdefault(self.old[i], deque()).append(i)
            for j in [j for j in self._came if new_keys.get(j) in kept]:
                if waiting := origins.get(self.new[j]):
                    self._pair("moved", waiting.popleft(), j)

    def _pair_reordered(self) -> None:
        """Where an item overtook others, its list is a ranking, and each new number in it is an edit."""
        rankings = set()
        for i, j in self._with_same(lambda line, _: (label := self._numbering.label_of(line)) and label[1:]):
            if self._numbering.follows_position(i, j):
                self._pair("edited", i, j).renumbered = True
                rankings.add(self._numbering.list_of(j))
        for j, row in self._paired.items() if rankings else ():
            if row.renumbered and self._numbering.list_of(j) in rankings:
                row.kind = "edited"

    def _pair_named(self) -> None:
        """An entry of a feed and a row of a table are known by their names, however far they moved."""
        tables = [0]  # Stretches that only rows separate are in one table.
        for above, below in zip(self._stretches, self._stretches[1:], strict=False):
            tables.append(tables[-1] + (not all(line.startswith("|") for line in self.old[above[1] : below[0]])))

        def name(line: str, stretch: int) -> Hashable:
            row = cells(line)
            return (tables[stretch], row[naming_cell(row)]) if row else entry_name(line)

        for i, j in self._with_same(name):
            self._pair("moved" if self.old[i] == self.new[j] else "edited", i, j)

    def _with_same(self, key: Callable[[str, int], Hashable]) -> list[tuple[int, int]]:
        """The unpaired old and new lines that have a key which no other has."""
        old_keys = {i: found for i, stretch in self._went.items() if (found := key(self.old[i], stretch))}
        if not old_keys:
            return []
        new_keys = {j: found for j, stretch in self._came.items() if (found := key(self.new[j], stretch))}
        old_uses, new_uses = Counter(old_keys.values()), Counter(new_keys.values())
        origins = {found: i for i, found in old_keys.items()}
        return [(origins[found], j) for j, found in new_keys.items() if old_uses[found] == new_uses[found] == 1]

    def _pair_alike(self, room: int) -> int:
        """Returns the room that is left."""
        went, came = (
            {stretch: list(indexes) for stretch, indexes in groupby(lines, lines.__getitem__)}
            for lines in (self._went, self._came)
        )
        for stretch in sorted(went.keys() | came.keys()):
            if room <= 0:
                break
            gone, fresh = went.get(stretch, []), came.get(stretch, [])
            for j, i in self._origins(gone, fresh, room).items():
                row = self._pair("moved" if self.old[i] == self.new[j] else "edited", i, j)
                row.renumbered = self._numbering.follows_position(i, j)
                if row.renumbered and not row.is_news:
                    row.kind = "renumbered"
            room -= max(len(gone), len(fresh))
        return room

    def _origins(self, gone: list[int], fresh: list[int], room: int) -> dict[int, int]:
        """For each edited line of one stretch, the index of its old line."""
        if len(gone) == len(fresh) == 1 and is_plainly_edited(self.old[gone[0]], self.new[fresh[0]]):
            return {fresh[0]: gone[0]}
        old, new = [read_line(self.old, i) for i in gone[:room]], [read_line(self.new, j) for j in fresh[:room]]
        origins, *items = match(old, new)
        # Where the limit cuts a stretch, a line with no partner may have one beyond the cut.
        is_cut = old and new and max(len(gone), len(fresh)) > room
        for side, lines in enumerate((old, new)):
            self._compared[side].update((line.at, line) for line in (lines[: len(lines) // 2] if is_cut else lines))
            self._items[side].update(items[side])
        return origins

    def _rows(self, *, with_same: bool) -> Iterator[Row]:
        old, new, paired = self.old, self.new, self._paired
        i = j = 0
        for stretch in [*self._stretches, (len(old), len(old), len(new), len(new))]:
            for at in range(j, stretch[2]) if with_same or paired else ():
                if at in paired:
                    yield paired[at]
                elif with_same and new[at] != SKIPPED and not is_decoration(new[at]):
                    yield Row("same", i + at - j, at, new[at], new[at])
            yield from self._rows_of(stretch)
            i, j = stretch[1], stretch[3]

    def _rows_of(self, stretch: Edit) -> Iterator[Row]:
        i1, i2, j1, j2 = stretch
        removed = deque(
            Row("removed", i, None, self.old[i], "", item=self._items[0].get(i))
            for i in range(i1, i2)
            if i in self._went
        )
        waiting: list[Row] = []
        for j in range(j1, j2):
            if j in self._came:
                waiting.append(Row("added", None, j, "", self.new[j], item=self._items[1].get(j)))
            elif row := self._paired.get(j):
                while removed and (removed[0].old or 0) < (row.old or 0) < i2:
                    yield removed.popleft()
                yield from (*waiting, row)
                waiting = []
        yield from (*removed, *waiting)


def _slid(edits: list[Edit], old: list[str], new: list[str]) -> Iterator[Edit]:
    """Each insertion and removal as far down as it can be, so that it starts with an item's title.

    Where every card ends in "Buy", the diff may as well have begun a new card with the "Buy" of the one above.
    """
    for (i1, i2, j1, j2), (limit, *_) in pairwise([*edits, (len(old), 0, 0, 0)]):
        step = 0
        if i1 == i2 or j1 == j2:
            lines, start = (new, j1) if i1 == i2 else (old, i1)
            while i2 + step < limit and lines[start + step] == old[i2 + step] == new[j2 + step]:
                step += 1
        yield i1 + step, i2 + step, j1 + step, j2 + step


def _stretches(edits: Iterable[Edit], old: list[str]) -> list[Edit]:
    """The edits, with those joined that have no words between them."""
    joined: list[Edit] = []
    for i1, i2, j1, j2 in edits:
        if joined and all(map(is_decoration, old[joined[-1][1] : i1])):
            joined[-1] = (joined[-1][0], i2, joined[-1][2], j2)
        else:
            joined.append((i1, i2, j1, j2))
    return joined


def _changed_lines(lines: list[str], stretches: list[tuple[int, int]]) -> dict[int, int]:
    return {
        index: number
        for number, (start, end) in enumerate(stretches)
        for index in range(start, end)
        if not is_decoration(lines[index])
    }


def _title_beside(lines: list[str], index: int, step: int) -> str:
    """The nearest heading or link above or below a short line. Any other line needs none."""
    if len(lines[index]) > SHORT_LINE or _names_something(lines[index]):
        return ""
    beside = lines[max(index - _TITLE_REACH, 0) : index][::-1] if step < 0 else lines[index + 1 : index + _TITLE_REACH]
    return next(filter(_names_something, beside), "")


def _names_something(line: str) -> bool:
    return line.startswith("#") or "](" in line
