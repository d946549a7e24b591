"""One version of a watched text, whose lines know where on the page they came from."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container
from functools import cached_property, lru_cache
from itertools import accumulate

from rapidfuzz import fuzz, process

from pagewatch.diff.edit_script import edit_script
from pagewatch.diff.marks import HEADING, cells, is_decoration, plain, without_targets
from pagewatch.domain.ids import fingerprint
from pagewatch.page.html.model import Element
from pagewatch.page.html.written import Line
from pagewatch.reading.read import PageText

EDGE = "¶"
"""Stands for the start or the end of a line, or of the text."""
MAX_CONTEXT = 40
"""A place is known by at most this many characters on each side."""

_MAX_PART_SHARE = 0.5
_NUMBER = re.compile(r"(?:(?<![\w)])[-−+])?\d(?:[\d.,:]*\d)?(?: \d{3}(?!\d))*")
_NEARBY_LINES = 20


def context(words: str) -> str:
    """Words as a place is known by them: in any case, and with any numbers."""
    return _NUMBER.sub("0", " ".join(words.casefold().split()))


@lru_cache(maxsize=4096)
def _hash_of_names(element_id: str, classes: str) -> str:
    names = _NUMBER.sub("", f"{element_id} {classes}").split()
    return fingerprint(sorted(names))[:8] if names else ""


class Version:
    def __init__(self, text: str, read: Callable[[], PageText | None]) -> None:
        """`text` is masked. `read` gives the reading that it was made from, and is called only if a rule needs that."""
        self.text = text
        self.lines = text.split("\n")
        self._read = read
        self._by_names: dict[str, dict[str, list[Element]]] = {}
        self._by_ends: dict[str, dict[int, list[Element]]] = {}
        self._between: dict[tuple[str, str], list[int]] = {}

    def origin(self, number: int) -> Line | None:
        """None for a blank line, and for any line of a document that is not HTML."""
        return self._reading.line(self._unmasked_numbers[number]) if self._reading else None

    def element(self, number: int) -> Element | None:
        origin = self.origin(number)
        return origin.element if origin else None

    def lines_of(self, element: Element) -> list[int]:
        """The numbers of the lines that begin in the element."""
        numbers, starts = self._starts
        return numbers[bisect_left(starts, element.start) : bisect_left(starts, element.end)]

    def is_a_part(self, lines: list[int]) -> bool:
        """What holds the title, or most of the lines and most of the text, is what the page is about."""
        if not lines:
            return False
        first, stop = lines[0], lines[-1] + 1
        if bisect_left(self._titles, first) < bisect_left(self._titles, stop):
            return False
        if len(lines) <= _MAX_PART_SHARE * self.size:
            return True
        return self._lengths[stop] - self._lengths[first] <= _MAX_PART_SHARE * self._lengths[-1]

    def words_above(self, number: int) -> str:
        """The context of the nearest line above, or a mark for the edge of the text."""
        above = next((line for line in reversed(self.lines[:number]) if not is_decoration(line)), EDGE)
        return context(plain(above) or above)[:MAX_CONTEXT]

    def position(self, number: int) -> int:
        """A line's index in `written`."""
        return bisect_left(self.written, number)

    def landmark(self, number: int, step: int, changed: Container[int | None]) -> tuple[str, int]:
        """The words of the nearest line above or below that stays and is like no other, and the lines in between."""
        start = self.position(number)
        at = start + step
        while 0 <= at < len(self.written) and (at not in self._landmarks or self.written[at] in changed):
            at += step
        return self._landmarks.get(at, EDGE), abs(at - start) - 1

    def lines_beyond(self, words: str, distance: int) -> set[int]:
        """The lines that stand so many written lines below one with these words, or above it if that is negative."""
        edge = -1 if distance > 0 else len(self.written)
        starts = [edge] if words == EDGE else self._positions.get(words, ())
        return {self.written[at + distance] for at in starts if 0 <= at + distance < len(self.written)}

    def start_of_paragraph(self, number: int) -> int:
        """The first of the lines that stand together with this one, as a table's rows do."""
        return self._blanks[bisect_left(self._blanks, number) - 1] + 1

    def line_of_heading_above(self, number: int) -> int | None:
        index = bisect_left(self._headings, number)
        return self._headings[index - 1] if index else None

    def heading_above(self, number: int) -> str:
        line = self.line_of_heading_above(number)
        return "" if line is None else plain(self.lines[line])[:MAX_CONTEXT]

    def section(self, number: int) -> str:
        """The heading above a line, unless that is the title, which differs on each page of a site."""
        line = self.line_of_heading_above(number)
        return "" if line is None or self.lines[line].startswith("# ") else self.heading_above(number)

    def elements(self, tag: str) -> list[Element]:
        return self._by_tag.get(tag, [])

    def names(self, element: Element) -> str:
        return _hash_of_names(element.get("id"), element.get("class"))

    def named(self, tag: str, names: str) -> list[Element]:
        if names and tag not in self._by_names:
            found = self._by_names[tag] = defaultdict(list)
            for element in self.elements(tag):
                found[self.names(element)].append(element)
        return self._by_names[tag].get(names, []) if names else []

    def elements_ending_at(self, number: int, tag: str) -> list[Element]:
        """Those whose first or last line this is."""
        if tag not in self._by_ends:
            found = self._by_ends[tag] = defaultdict(list)
            for element in self.elements(tag):
                lines = self.lines_of(element)
                for end in {*lines[:1], *lines[-1:]}:
                    found[end].append(element)
        return self._by_ends[tag].get(number, [])

    def lines_between(self, before: str, after: str) -> list[int]:
        """The lines that have these words, in this order."""
        before, after = before.strip(), after.strip()
        if (before, after) not in self._between:
            self._between[before, after] = [
                number
                for number, line in enumerate(self._contexts)
                if before in line and after in line[line.index(before) + len(before) :]
            ]
        return self._between[before, after]

    def rows_named(self, name: str) -> list[int]:
        """The rows of tables that have a cell with these words."""
        return self._rows.get(name, [])

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for number, line in enumerate(self.lines):
            for name in {plain(cell)[:MAX_CONTEXT] for cell in cells(line)}:
                rows[name].append(number)
        return rows

    @cached_property
    def written(self) -> list[int]:
        """The numbers of the lines that say something."""
        return [number for number, line in enumerate(self.lines) if line and not is_decoration(line)]

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        """Where each line's words stand, with any numbers. Their own numbers tell "Room 1" from "Room 2"."""
        positions = defaultdict(list)
        for at, number in enumerate(self.written):
            words = plain(self.lines[number]) or self.lines[number]
            for key in dict.fromkeys((context(words)[:MAX_CONTEXT], words.casefold()[:MAX_CONTEXT])):
                positions[key].append(at)
        return positions

    @cached_property
    def _landmarks(self) -> dict[int, str]:
        return {found[0]: words for words, found in reversed(self._positions.items()) if len(found) == 1}

    @cached_property
    def _lengths(self) -> list[int]:
        return list(accumulate((len(without_targets(line)) for line in self.lines), initial=0))

    @cached_property
    def _titles(self) -> list[int]:
        return [number for number in self._headings if self.lines[number].startswith("# ")]

    @cached_property
    def _blanks(self) -> list[int]:
        return [-1, *(number for number, line in enumerate(self.lines) if not line)]

    @cached_property
    def _by_tag(self) -> dict[str, list[Element]]:
        by_tag = defaultdict(list)
        for element in self._reading.written.model.elements if self._reading and self._reading.written else ():
            by_tag[element.tag].append(element)
        return by_tag

    @cached_property
    def size(self) -> int:
        """How many lines are not blank."""
        return len(self.lines) - self.lines.count("")

    @cached_property
    def _contexts(self) -> list[str]:
        """Each line as a value's place is known in it."""
        return [context(EDGE + line + EDGE) for line in without_targets(self.text, "]").split("\n")]

    @cached_property
    def _headings(self) -> list[int]:
        return [number for number, line in enumerate(self.lines) if HEADING.match(line)]

    @cached_property
    def _reading(self) -> PageText | None:
        reading = self._read()
        return reading if reading and reading.written else None

    @cached_property
    def _starts(self) -> tuple[list[int], list[int]]:
        """The lines that came from the page, and the place of each among the model's pieces."""
        written = self._reading.written if self._reading else None
        places = map(written.place_of, self._unmasked_numbers) if written else ()
        found = [(number, place) for number, place in enumerate(places) if place is not None]
        return [number for number, _ in found], [place for _, place in found]

    @cached_property
    def _unmasked_numbers(self) -> list[int]:
        """Masking takes out a line that holds nothing but an age or what is ignored."""
        assert self._reading
        unmasked = self._reading.text.split("\n")
        if len(unmasked) == len(self.lines):
            return list(range(len(unmasked)))
        numbers: list[int] = []
        at = 0
        for start, end, first, stop in edit_script(unmasked, self.lines):
            numbers += range(at, start)
            for line in self.lines[first:stop]:
                best = process.extractOne(line, unmasked[start : min(end, start + _NEARBY_LINES)], scorer=fuzz.ratio)
                start += best[2] if best else 0
                numbers.append(start)
            at = end
        return numbers + list(range(at, len(unmasked)))
