"""The number at the start of a line, such as 1., 2.1, (a), iv., § 3 or Article 5, and how a text's numbers count."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

_DOTTED = r"\d{1,3}(?:\.\d{1,3}){1,5}"
_LETTERS = r"[a-z]{1,2}|[A-Z]{1,2}|[ivxlcdm]{3,15}|[IVXLCDM]{3,15}"
_HAN = "[一二三四五六七八九十百]{1,6}"
_OPENER = re.compile(r"(?:[ \t>#|\[]|[-*] |\*\*|\{hidden: )*+")
# Each alternative has one group, which is the number.
_LABEL = re.compile(
    rf"""(?-x:{_OPENER.pattern}) (?:
      ({_DOTTED}) [.):]? (?=\ |\*\*|\Z)
    | (-?\d{{1,9}}|{_LETTERS}) (?:\.\)?|\)) (?=\ |\*\*|\Z)
    | [(（] (\d{{1,3}}|{_LETTERS}|{_HAN}) [)）]
    | (\d{{1,3}}) (?=\ [^\W\da-zß-ÿа-я]|\ \|)
    | (?:§\ ?|[^\W\d_a-z][^\W\d_]{{1,14}}+\.?\ ) ({_DOTTED}|\d{{1,3}}|[A-Z]|[IVXLC]{{2,9}}) [.):]? (?=\ |\*\*|\Z)
    | 第\ ?(\d{{1,3}}|{_HAN})\ ?\w
    | (\d{{1,3}}|{_HAN}) [、．](?!\d)
    | ([①-⑳]) )""",
    re.VERBOSE,
)
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100, "d": 500, "m": 1000}
_ALPHABET = 26
_TEN = 10


class Label(NamedTuple):
    number: str
    form: str
    """All that comes before the line's words, with a stand-in for the number. The items of one list share it."""
    words: str
    """The rest of the line."""

    @property
    def opener(self) -> str:
        """The markup that comes before the label, such as a heading's or the bracket that opens a link."""
        return found[0] if (found := _OPENER.match(self.form)) else ""


class Count(NamedTuple):
    """Where an item stands in its list. There is one value and one position for each level of a number like 2.1."""

    values: tuple[int, ...]
    positions: tuple[int, ...]
    first: int
    """The index of the list's first line."""


def label_of(line: str) -> Label | None:
    found = _LABEL.match(line)
    if not found:
        return None
    start, end = found.span(found.lastindex or 0)
    number = line[start:end]
    return Label(number, f"{line[:start]}\0{'.' * number.count('.')}{line[end : found.end()]}", line[found.end() :])


class Counting:
    """The lists that a text's labels make. A list goes on for as long as the numbers of one form rise."""

    def __init__(self, labels: Iterable[tuple[int, Label]]) -> None:
        self.counts: dict[int, Count] = {}
        self._in_step: set[int] = set()
        self._last: dict[tuple[str, str, tuple[int, ...]], tuple[int, Count]] = {}
        self._sections: dict[tuple[int, ...], Count] = {}
        for index, label in labels:
            style, values = self._read(label)
            self.counts[index] = self._count(index, label.form, style, values)

    def explains(self, index: int, later: Counting, later_index: int) -> bool:
        """Whether an item's number changed by just as much as its position, in a list that counts one by one."""
        old, new = self.counts.get(index), later.counts.get(later_index)
        if not old or not new or not (index in self._in_step or later_index in later._in_step):
            return False
        levels = zip(old.values, new.values, old.positions, new.positions, strict=False)
        return all(was == now or now - was == position - old_position for was, now, old_position, position in levels)

    def _count(self, index: int, form: str, style: str, values: tuple[int, ...]) -> Count:
        section = values[:-1]
        above: tuple[int, ...] = ()
        if section:  # Clause 2.1 is in section 2, even where no line has that number.
            above = (self._sections.get(section) or self._count(index, "", style, section)).positions
            if values[-1] == 1:
                self._in_step.add(index)
        count = Count(values, (*above, 0), index)
        last_index, last = self._last.get((form, style, section), (index, count))
        if values > last.values:
            count = Count(values, (*above, last.positions[-1] + 1), last.first)
            if values[-1] == last.values[-1] + 1:
                self._in_step.update((last_index, index))
        self._last[form, style, section] = index, count
        if style == "digits":
            self._sections[values] = count
        return count

    def _read(self, label: Label) -> tuple[str, tuple[int, ...]]:
        """The style of a number and its value. An "i" is the ninth letter after an "h", and otherwise Roman."""
        number = label.number.lower()
        if number[-1].isdecimal():
            return "digits", tuple(map(int, number.split(".")))
        if not number.isascii():
            return "signs", (_value_of_signs(number),)
        letters = sum((ord(letter) - ord("a") + 1) * _ALPHABET**place for place, letter in enumerate(number[::-1]))
        if all(letter in _ROMAN for letter in number) and not self._follows(label.form, "letters", letters):
            digits = [_ROMAN[letter] for letter in number]
            roman = sum(-digit if digit < then else digit for digit, then in zip(digits, [*digits[1:], 0], strict=True))
            if roman == 1 or len(number) > 1 or self._follows(label.form, "roman", roman):
                return "roman", (roman,)
        return "letters", (letters,)

    def _follows(self, form: str, style: str, value: int) -> bool:
        last = self._last.get((form, style, ()))
        return last is not None and last[1].values == (value - 1,)


def _value_of_signs(number: str) -> int:
    """The value of a circled number, or of one in Chinese characters."""
    total = digit = 0
    for value in (int(unicodedata.numeric(sign)) for sign in number):
        total, digit = (total + (digit or 1) * value, 0) if value >= _TEN else (total, value)
    return total + digit
