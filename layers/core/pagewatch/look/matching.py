"""Say which part of one look is which part of another: by words, and never by position, so that a shift is nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from pagewatch.diff.edit_script import edit_script
from pagewatch.look.model import Look, Part, shared_area
from pagewatch.look.texts import Texts

_LONGEST_FIGURE = 30
_Key = Callable[[Part, int | None], Hashable]
"""From a part and the number that its anchor has in the old look. A part whose key is None waits for a later round."""


class _Name(NamedTuple):
    key: str
    owner: str
    """For words that repeat: the key of a text in their row that each look has once."""
    place: str
    """For words that repeat in an item that only one look has: their path."""


class Matching:
    """Parts go by their numbers."""

    def __init__(self, old: Look, new: Look) -> None:
        self.old, self.new = old.parts, new.parts
        self.to_new: dict[int, int] = {}
        self.to_old: dict[int, int] = {}
        self._match_texts(Texts(old), Texts(new))
        rounds: list[_Key] = [
            lambda part, anchor: None if anchor is None else (anchor, part.tag, part.words, part.holds_text),
            lambda part, _: part.kind == "picture" and (part.words, part.source) if part.source else None,
            lambda part, _: part.words if part.kind == "picture" and part.words else None,
            lambda part, anchor: None if anchor is None else (anchor, part.holds_text),
            lambda part, anchor: part.path if anchor is None else None,
        ]
        for key in rounds:
            self._match_by(key)
        self._match_panels()

    def gone(self) -> list[int]:
        return [number for number in range(len(self.old)) if number not in self.to_new]

    def come(self) -> list[int]:
        return [number for number in range(len(self.new)) if number not in self.to_old]

    def reworded(self) -> Iterator[tuple[int, int]]:
        """Figures that have taken another's place between the same neighbours. The text may take them for noise."""
        gone = {self.old[n].path: n for n in self.gone() if _is_a_figure(self.old[n])}
        for now in self.come():
            if _is_a_figure(self.new[now]) and (was := gone.get(self.new[now].path)) is not None:
                earlier = next((n for n in range(was - 1, -1, -1) if self.old[n].is_written), None)
                if earlier is None or self.to_new.get(earlier, now) < now:
                    yield was, now

    def has_steady_anchor(self, part: Part, *, is_old: bool) -> bool:
        """Whether the text that names it is in both looks. On a page with no text, there is none that could change."""
        return part.anchor is None or part.anchor in (self.to_new if is_old else self.to_old)

    def _pair(self, old: int, new: int) -> None:
        self.to_new[old], self.to_old[new] = new, old

    def _match_texts(self, old: Texts, new: Texts) -> None:
        was, now = _names(self.old, old, new), _names(self.new, new, old)
        for i, j in _in_common(["".join(name) for name in was], ["".join(name) for name in now]):
            self._pair(old.numbers[i], new.numbers[j])
        # What is left has moved, or is in a row that has changed.
        for known_by in (tuple, _in_any_row):
            moved = defaultdict(list)
            for number, name in zip(reversed(old.numbers), reversed(was), strict=True):
                if number not in self.to_new:
                    moved[known_by(name)].append(number)
            for number, name in zip(new.numbers, now, strict=True):
                if number not in self.to_old and (places := moved.get(known_by(name))):
                    self._pair(places.pop(), number)

    def _match_by(self, key: _Key) -> None:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, (parts, numbers) in enumerate(((self.old, self.gone()), (self.new, self.come()))):
            for number in numbers:
                part = parts[number]
                anchor = -1 if part.anchor is None else part.anchor
                in_old = anchor if anchor < 0 else self.to_old.get(anchor) if side else self._if_matched(anchor)
                if not part.is_written and (name := key(part, in_old)) is not None:
                    groups[_family(part), part.rule, name][side].append(number)
        for was, now in groups.values():
            if was and now:
                self._match_alike(was, now)

    def _match_panels(self) -> None:
        """A panel is named by its first text, which may since have moved down inside it."""
        come = {self.new[n].path: n for n in self.come() if _is_a_panel(self.new[n])}
        for was in self.gone():
            panel = self.old[was]
            if _is_a_panel(panel) and panel.path in come and panel.anchor is not None and panel.anchor in self.to_new:
                first = self.new[self.to_new[panel.anchor]]
                if shared_area(first.rect, self.new[come[panel.path]].rect) > first.rect[2] * first.rect[3] / 2:
                    self._pair(was, come.pop(panel.path))

    def _if_matched(self, old: int) -> int | None:
        return old if old in self.to_new else None

    def _match_alike(self, was: list[int], now: list[int]) -> None:
        """Of parts that have the same name, the same file is the same picture. The rest go by their order."""
        files = defaultdict(list)
        for number in reversed(was):
            files[self.old[number].source].append(number)
        if all(len(numbers) == 1 for numbers in files.values()):  # Icons that repeat are told apart by their order.
            for number in now:
                if (source := self.new[number].source) and files.get(source):
                    self._pair(files[source].pop(), number)
        was, now = [n for n in was if n not in self.to_new], [n for n in now if n not in self.to_old]
        if len(was) != len(now):
            for i, j in _in_common([_appearance(self.old[n]) for n in was], [_appearance(self.new[n]) for n in now]):
                self._pair(was[i], now[j])
            was, now = [n for n in was if n not in self.to_new], [n for n in now if n not in self.to_old]
        for old, new in zip(was, now, strict=False):
            self._pair(old, new)


def _names(parts: list[Part], own: Texts, other: Texts) -> list[_Name]:
    names = []
    for number in own.numbers:
        text = parts[number]
        row = own.row_of(number) if max(own.counts[text.key], other.counts[text.key]) > 1 else []
        owner = next((each.key for each in row if own.counts[each.key] == other.counts[each.key] == 1), "")
        is_another_item = not owner and any(not (other.counts[each.key] or _is_a_figure(each)) for each in row)
        names.append(_Name(text.key, owner, text.path if is_another_item else ""))
    return names


def _in_any_row(name: _Name) -> tuple[str, ...]:
    return name.key, name.place


def _is_a_panel(part: Part) -> bool:
    return part.holds_text and _family(part) == "box"


def _is_a_figure(part: Part) -> bool:
    return part.is_written and len(part.words) <= _LONGEST_FIGURE and any(map(str.isdigit, part.words))


def _family(part: Part) -> str:
    """A box that gets a picture for its background is still that box."""
    return "box" if part.kind == "picture" else part.kind


def _appearance(part: Part) -> str:
    return repr((part.kind, part.colour, part.borders, part.source, part.key, len(part.children), part.rect[2]))


def _in_common(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    i = j = 0
    for start, end, new_start, new_end in [*edit_script(old, new), (len(old), len(old), len(new), len(new))]:
        yield from zip(range(i, start), range(j, new_start), strict=True)
        i, j = end, new_end
