"""Where a line stands in its text: under which heading, in which card, beside which label, in which table."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from functools import cached_property

from pagewatch.diff.likeness import SHORT_LINE, is_price
from pagewatch.diff.marks import HEADING, cells, is_decoration, links, plain

# A card, or a run of figures with their labels, is looked for among this many lines on either side.
_REACH = 60
# A line of markdown that is longer than this is no label and no price.
_MAX_SHORT_MARKDOWN = 400
_LETTER = re.compile(r"[^\W\d_]")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*+")
_BARE_VALUE = re.compile(r"\W*(?!(?:19|20)\d\d\Z)\d[\d\W]*|[✓✔✗✘]")


class Places:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    @cached_property
    def _headings(self) -> list[int]:
        headings = []
        in_code = False  # In a code block, `#` starts a comment.
        for index in [index for index, line in enumerate(self.lines) if line and line[0] in "#`"]:
            if self.lines[index].startswith("```"):
                in_code = not in_code
            elif not in_code and HEADING.match(self.lines[index]):
                headings.append(index)
        return headings

    def heading(self, index: int, *, of_item: bool = False) -> str:
        """The heading that a line sits under. For a heading, it is the nearest one of a higher level.

        A linked heading is the title of an item in a list, so another item does not sit under it. A price or a figure
        that is set as a heading is read as any other line.
        """
        own = HEADING.match(self.lines[index])
        if own and _is_value(self._words(index)):
            own = None
        for above in reversed(range(bisect_left(self._headings, index))):
            line = self.lines[self._headings[above]]
            if (not own or line.index(" ") + 1 < own.end()) and not (of_item and links(line)):
                words = plain(line, states=False).removeprefix(
                    "# "
                )  # Some sites put this sign in a link to the heading.
                if words and not _is_value(words):
                    return words
        return ""

    def card(self, index: int) -> str:
        """The name of the plan or product whose price this line is or follows, where that name is no heading."""
        if not self._follows_price(index):
            return ""
        after = bisect_left(self._headings, index + 1)
        titles = [at for at in self._headings[max(after - 4, 0) : after + 4] if not _is_value(self._words(at))]
        start = max(index - _REACH, 0, *(at + 1 for at in titles if at <= index))
        end = min(index + _REACH, len(self.lines), *(at for at in titles if at > index))
        lines = {at: self._words(at) for at in range(start, end) if self.lines[at]}
        uses = Counter(lines.values())
        names: dict[int, str] = {}
        candidates: list[str] = []
        for at, words in lines.items():
            if is_price(words):
                if candidates:  # A name is shorter than a badge or a slogan.
                    names[at] = min(candidates, key=len)
                candidates = []
            elif self.lines[at].lstrip().startswith(("- ", "|")):
                candidates = []
            elif uses[words] == 1 and _LETTER.search(words) and not words.endswith((".", ":")):
                candidates = [*candidates[-2:], words]
        own = [name for at, name in names.items() if at <= index]
        return own[-1] if own and len(names) > 1 and self._words(index) not in names.values() else ""

    def _follows_price(self, index: int) -> bool:
        for at in range(index, max(index - _REACH, -1), -1):
            if self.lines[at]:
                words = self._words(at)
                if is_price(words):
                    return True
                if not words or self.lines[at][0] == "#":
                    break
        return False

    def label(self, index: int) -> str:
        """The short line that says what a bare figure counts. Figures and labels take turns, and either may lead."""
        above, below = (
            [self._words(at) if not self.lines[at].startswith(("#", "|")) else "" for at in side if self.lines[at]]
            for side in (range(index - 1, max(index - _REACH, -1), -1), range(index + 1, len(self.lines))[:_REACH])
        )
        # The label is on the side that has an odd number of lines taking turns, and so ends in a label.
        leads, trails = _turns(above), _turns(below)
        side = below if trails % 2 and not leads % 2 else above if leads else [""]
        return side[0].removesuffix(":")

    def columns(self, index: int) -> list[str]:
        """The names of the columns of a table's row, or nothing if the table's first row is not a header."""
        above = index
        while above > 0 and self.lines[above].startswith("|") and not is_decoration(self.lines[above]):
            above -= 1
        if not above or not self.lines[above].startswith("|"):
            return []
        names, row = ([plain(cell, states=False) for cell in cells(self.lines[at])] for at in (above - 1, index))
        if len(names) != len(row) or any(map(_BARE_VALUE.fullmatch, names)):
            return []
        alike = (
            _DIGITS.search(name) and _DIGITS.sub("", name) == _DIGITS.sub("", cell) != ""
            for name, cell in zip(names, row, strict=True)
        )
        return [] if any(alike) else names

    def _words(self, index: int) -> str:
        """The words of a short line. A longer one has none."""
        line = self.lines[index]
        words = plain(line, pictures=False, states=False) if _may_be_short(line) else ""
        return words if len(words) <= 1.5 * SHORT_LINE else ""


def _may_be_short(line: str) -> bool:
    return len(line) <= (_MAX_SHORT_MARKDOWN if "](" in line else 2 * SHORT_LINE)


def _is_value(words: str) -> bool:
    """Whether this is a price or a figure, and so names nothing. A version such as 2.1.0 is a name."""
    return is_price(words) or (bool(_BARE_VALUE.fullmatch(words)) and "." not in words)


def _turns(lines: list[str]) -> int:
    """How many of these lines are a label, a figure, a label and so on."""
    turns = (bool(words) and bool(_LETTER.search(words)) != bool(n % 2) for n, words in enumerate(lines))
    return next((n for n, in_turn in enumerate(turns) if not in_turn), len(lines))
