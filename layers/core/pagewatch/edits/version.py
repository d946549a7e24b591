"""One version of a watched text, whose lines know where on the page they came from."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache

from rapidfuzz import fuzz, process

from pagewatch.diff.edit_script import edit_script
from pagewatch.diff.marks import HEADING, is_decoration, plain, without_targets
from pagewatch.domain.ids import fingerprint
from pagewatch.page.html.model import Element
from pagewatch.page.html.written import Line
from pagewatch.reading.read import PageText

EDGE = "¶"
"""Stands for the start or the end of a line, or of the text."""
MAX_CONTEXT = 40
"""A place is known by at most this many characters on each side."""

_NUMBER = re.compile(r"\d(?:[\d.,:\u202f]*\d)?")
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
        self._name_counts: dict[str, Counter[str]] = {}
        self._line_counts: dict[tuple[str, str], int] = {}
        self._line_words: dict[int, str] = {}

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

    def words_beside(self, number: int, step: int) -> str:
        """The context of the nearest line above or below, or a mark for the edge of the text."""
        for at in range(number + step, len(self.lines) if step > 0 else -1, step):
            if not is_decoration(self.lines[at]):
                return self._words(at)
        return EDGE

    def start_of_paragraph(self, number: int) -> int:
        """The first of the lines that stand together with this one, as a table's rows do."""
        return self._blanks[bisect_left(self._blanks, number) - 1] + 1

    def heading_above(self, number: int) -> str:
        index = bisect_left(self._headings, number)
        return plain(self.lines[self._headings[index - 1]]) if index else ""

    def elements(self, tag: str) -> list[Element]:
        return self._by_tag.get(tag, [])

    def names(self, element: Element) -> str:
        return _hash_of_names(element.get("id"), element.get("class"))

    def count_named(self, tag: str) -> Counter[str]:
        """How many elements with this tag have each set of names."""
        if tag not in self._name_counts:
            self._name_counts[tag] = Counter(map(self.names, self.elements(tag)))
        return self._name_counts[tag]

    def count_lines(self, before: str, after: str) -> int:
        """How many lines have these words, in this order."""
        before, after = before.strip(), after.strip()
        if (before, after) not in self._line_counts:
            found = (line[line.index(before) + len(before) :] for line in self._contexts if before in line)
            self._line_counts[before, after] = sum(after in rest for rest in found)
        return self._line_counts[before, after]

    def _words(self, number: int) -> str:
        if number not in self._line_words:
            line = self.lines[number]
            self._line_words[number] = context(plain(line) or line)[:MAX_CONTEXT]
        return self._line_words[number]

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
