"""The diff of a watch, in which an item that is inserted in a numbered list does not change the items after it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property

from pagewatch.diff.edit_script import Edit, edit_script
from pagewatch.diff.labels import Counting, Label, label_of
from pagewatch.diff.text import LineDiff, split_lines


def watch_diff(old: str, new: str) -> str:
    """A unified diff for people to read. It is empty only if the texts are equal.

    An item whose number changed only because its list gained or lost an item is context, under its new number.
    A patch program cannot apply such a diff, so `text.unified` is the one to use where that matters.
    """
    old_lines, new_lines = split_lines(old), split_lines(new)
    edits, shifted = Numbering(old_lines, new_lines).align(edit_script(old_lines, new_lines))
    return aligned_diff(old_lines, new_lines, edits, shifted)


def aligned_diff(old: list[str], new: list[str], edits: list[Edit], shifted: dict[int, int]) -> str:
    """`edits` and `shifted` are what `Numbering.align` gave."""
    renumbered = list(old)
    for j, i in shifted.items():
        renumbered[i] = new[j]
    return LineDiff(renumbered, new, edits).unified()


class Numbering:
    """The numbered lines of two versions of a text. They are only read if a change touches one."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._old, self._new = old, new
        self.label_of = cache(label_of)

    def align(self, exact: list[Edit]) -> tuple[list[Edit], dict[int, int]]:
        """The edits without the lines that were only renumbered, and the old index of each of those by its new one."""
        if not self._may_have_shifted(exact):
            return exact, {}
        old_labels, new_labels = self._labels
        edits = edit_script(*self._unnumbered())
        if not any(
            not old_labels.keys().isdisjoint(range(i1, i2)) or not new_labels.keys().isdisjoint(range(j1, j2))
            for i1, i2, j1, j2 in edits
        ):
            return exact, {}  # No item came or went.
        differing = [(i, j) for i, j in _matched(edits, len(self._old)) if self._old[i] != self._new[j]]
        shifted = {j: i for i, j in differing if self.follows_position(i, j)}
        unexplained = [(i, i + 1, j, j + 1) for i, j in differing if j not in shifted]
        return (_merged(sorted(edits + unexplained)), shifted) if shifted else (exact, {})

    def follows_position(self, i: int, j: int) -> bool:
        """Whether an old line and a new one have different numbers just because they have different positions."""
        old, new = self.label_of(self._old[i]), self.label_of(self._new[j])
        if not old or not new or old.form != new.form or old.number == new.number:
            return False
        return self._rising[0].explains(i, self._rising[1], j) or self._falling[0].explains(i, self._falling[1], j)

    def list_of(self, j: int) -> int:
        """A number that the items of one list in the new text share."""
        return self._rising[1].counts[j].first

    @cached_property
    def _labels(self) -> list[dict[int, Label]]:
        return [
            {index: label for index, line in enumerate(lines) if line and (label := self.label_of(line))}
            for lines in (self._old, self._new)
        ]

    @cached_property
    def _rising(self) -> list[Counting]:
        return [Counting(labels.items()) for labels in self._labels]

    @cached_property
    def _falling(self) -> list[Counting]:
        """A reversed list counts down. Any other number that falls, such as a release's, is a name."""
        return [
            Counting(item for item in reversed(labels.items()) if item[1].form.lstrip(" >#") == "\0.")
            for labels in self._labels
        ]

    def _may_have_shifted(self, exact: list[Edit]) -> bool:
        """Whether the same words went under one number and came under another, or a number stands alone."""
        went = [
            label for i1, i2, _, _ in exact for label in map(self.label_of, filter(None, self._old[i1:i2])) if label
        ]
        came = [
            label for _, _, j1, j2 in exact for label in map(self.label_of, filter(None, self._new[j1:j2])) if label
        ]
        if {(label.form, label.words) for label in went} & {(label.form, label.words) for label in came if label.words}:
            return True
        return sorted(label.form for label in went if not label.words) != sorted(
            label.form for label in came if not label.words
        )

    def _unnumbered(self) -> tuple[list[str], list[str]]:
        """Both texts without the numbers of the items that have different ones."""
        texts = list(self._old), list(self._new)
        old_items, new_items = (
            {index: (label.number, _unnumbered(label, lines, index)) for index, label in labels.items()}
            for lines, labels in zip(texts, self._labels, strict=True)
        )
        differing = {words for _, words in set(old_items.values()) ^ set(new_items.values())}
        for lines, items in zip(texts, (old_items, new_items), strict=True):
            for index, (_, words) in items.items():
                if words in differing:
                    lines[index] = words
        return texts


def _unnumbered(label: Label, lines: list[str], index: int) -> str:
    """A number that stands alone, as "Article 5" may, is known by the line after it."""
    if label.words:
        return label.form + label.words
    following = next(filter(None, lines[index + 1 : index + 3]), "")
    return label.form + (its_label.words if (its_label := label_of(following)) else following)


def _matched(edits: list[Edit], old_length: int) -> Iterator[tuple[int, int]]:
    """The old and the new index of each line that no edit touches."""
    i = j = 0
    for i1, i2, _, j2 in [*edits, (old_length, 0, 0, 0)]:
        yield from zip(range(i, i1), range(j, j + i1 - i), strict=True)
        i, j = i2, j2


def _merged(edits: list[Edit]) -> list[Edit]:
    """Join the edits that have no line between them."""
    merged: list[Edit] = []
    for i1, i2, j1, j2 in edits:
        if merged and merged[-1][1] == i1:
            merged[-1] = (merged[-1][0], i2, merged[-1][2], j2)
        else:
            merged.append((i1, i2, j1, j2))
    return merged
