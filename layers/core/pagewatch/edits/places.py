"""Find out whether an edit lies in a place that the job has learnt to be quiet."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Literal

from pagewatch.diff.likeness import naming_cell
from pagewatch.diff.marks import TARGET, cells, plain, without_targets
from pagewatch.diff.words import Span
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.places import Place, Surroundings
from pagewatch.edits.edit import Edit
from pagewatch.edits.surroundings import Search, has_become_a_notice
from pagewatch.edits.version import EDGE, MAX_CONTEXT, Version, context
from pagewatch.values.dates import date_spans, is_weekday

Holds = Literal["number", "address", "date", "words"]

_GROWTH, _SPARE_LINES = 3, 10
"""A part may grow to so many times its size, and by a few lines more, before it counts as another."""
_FEW_LINES = 5
_REACH = 2000
"""Characters on each side of a value that are read, which leaves room for long addresses."""
_DIGIT = re.compile(r"\d")
_UNIT = re.compile(r"(?<=\d)\s?[kKmMbB]\b")
_WORD_BEFORE = re.compile(r"(?P<word>[^\s\d,.:(*_\[]+)\.?,? (?:de[nr]? )?\Z")
_WORD_AFTER = re.compile(r",? ?[(（]?(?P<word>[^\s\d,.()（）*_\]]+)[)）]?")
_MAX_WEEKDAY = 20


def in_places(edits: list[Edit], places: Sequence[Place], old: Version, new: Version) -> Iterator[Edit]:
    finder = _Finder(places, old, new)
    texts = {(place.before, place.heading or "") for place in places if place.kind == "text"}
    for edit in edits:
        if finder.holds(edit) or (texts and _is_known_text(edit, texts, old, new)):
            yield edit
    yield from finder.rewritten_and_moved(edits)
    for place in places:
        if place.kind == "part" and place.around:
            yield from _in_part(edits, place, place.around, old, new)


def text_of(line: str) -> str:
    """Its figures count: that lane 1 is shut says nothing of lane 2."""
    return fingerprint(plain(line).casefold() or line)[:12]


def words_around(line: str, start: int, end: int) -> tuple[str, str]:
    """The context before and after a part of a line, with a mark for each edge of the line."""
    first, last = max(start - _REACH, 0), min(end + _REACH, len(line))
    before, after = without_targets(line[first:start], "]"), without_targets(line[end:last], "]")
    return context(before if first else EDGE + before), context(after if last < len(line) else after + EDGE)


def what_it_holds(edit: Edit, span: Span) -> Holds:
    was, now = edit.old_line[span.old_start : span.old_end], edit.new_line[span.new_start : span.new_end]
    if TARGET.fullmatch(was) and TARGET.fullmatch(now):
        return "address"
    is_number = _DIGIT.search(was) and context(_UNIT.sub("", was)) == context(_UNIT.sub("", now))
    return "number" if is_number else "words"


def date_around(line: str, start: int, end: int) -> tuple[int, int] | None:
    """Where the date is that holds this part of a line."""
    dates = _dates(line)
    at = bisect_left(dates, (start + 1, 0)) - 1
    return dates[at] if at >= 0 and end <= dates[at][1] else None


@lru_cache(maxsize=2)
def _dates(line: str) -> list[tuple[int, int]]:
    """Each with its weekday."""
    dates: list[tuple[int, int]] = []
    for first, last in date_spans(line):
        before = _WORD_BEFORE.search(line, max(first - _MAX_WEEKDAY, 0), first)
        after = _WORD_AFTER.match(line, last)
        first = before.start() if before and is_weekday(before["word"]) else first
        last = after.end() if after and is_weekday(after["word"]) else last
        if dates and first <= dates[-1][1]:
            first = dates.pop()[0]
        dates.append((first, last))
    return dates


def cell_of(version: Version, number: int, column: int) -> tuple[str, str]:
    """The name of the cell's row, and its column's header. Where a table has no headers, columns go by number."""
    row = cells(version.lines[number])
    others = row[:column] + row[column + 1 :] or [""]
    origin = version.origin(number)
    header = origin.cells[column].header if origin and column < len(origin.cells) else ""
    if origin is None and len(headers := cells(version.lines[version.start_of_paragraph(number)])) == len(row):
        header = headers[column]
    return plain(others[naming_cell(others)])[:MAX_CONTEXT], plain(header)[:MAX_CONTEXT] or str(column + 1)


def lines_alike(place: Place, version: Version) -> list[int]:
    """The lines that have the words by which a value or a cell is known."""
    if place.kind == "cell":
        return version.rows_named(place.before)
    return version.lines_between(place.before, place.after)


class _Finder:
    """The places that are a line or lie within one. Each is looked for once, however many edits there are."""

    def __init__(self, places: Sequence[Place], old: Version, new: Version) -> None:
        self._old, self._new = old, new
        self._values = [place for place in places if place.kind == "value"]
        self._cells = [place for place in places if place.kind == "cell"]
        self._lines = [place.around for place in places if place.kind == "line" and place.around]
        self._found: dict[tuple[int, Version], set[int]] = {}

    def holds(self, edit: Edit) -> bool:
        if edit.old is None or edit.new is None:
            return False
        if self._is_a_known_line(edit):
            return True
        if not (self._values or self._cells) or not edit.spans:
            return False
        return all(self._in_cell(edit, span) or self._in_value(edit, span, self._values) for span in edit.spans)

    def rewritten_and_moved(self, edits: list[Edit]) -> Iterator[Edit]:
        """A saying that has changed and moved at once reads as one line that went and another that came."""
        went, came = [edit for edit in edits if edit.new is None], [edit for edit in edits if edit.old is None]
        if max(len(went), len(came)) > _FEW_LINES:
            return
        sayings = [place for place in self._values if place.holds == "words" and place.after == EDGE]
        for was in went:
            for now in came:
                both = Edit(was.old, now.new, was.old_line, now.new_line, was.run)
                if self._is_a_known_line(both) or (
                    sayings and both.spans and all(self._in_value(both, span, sayings) for span in both.spans)
                ):
                    yield from (was, now)
                    came.remove(now)
                    break

    def _find(self, known: Surroundings, version: Version) -> set[int]:
        if (key := (id(known), version)) not in self._found:
            self._found[key] = Search(known, version).lines()
        return self._found[key]

    @cached_property
    def _lines_now(self) -> dict[int | None, list[Surroundings]]:
        found: dict[int | None, list[Surroundings]] = {}
        for known in self._lines:
            for number in self._find(known, self._new):
                found.setdefault(number, []).append(known)
        return found

    def _is_a_known_line(self, edit: Edit) -> bool:
        """Once the line has gone, the one that was below it stands in its place, and is not it."""
        return any(
            edit.old in self._find(known, self._old)
            and context(plain(edit.old_line))[:MAX_CONTEXT] != known.below
            and not has_become_a_notice(known, self._new, edit.new)
            for known in self._lines_now.get(edit.new, ())
        )

    def _in_cell(self, edit: Edit, span: Span) -> bool:
        assert edit.new is not None
        if not self._cells or span.cell is None or not cells(edit.new_line)[span.cell]:
            return False
        row, column = cell_of(self._new, edit.new, span.cell)
        holds = what_it_holds(edit, span)
        return any(
            place.before in ("", row)
            and place.after == column
            and place.holds in ("words", holds)
            and self._is_its_line(place, edit.new)
            for place in self._cells
        )

    def _in_value(self, edit: Edit, span: Span, places: list[Place]) -> bool:
        assert edit.new is not None
        sides = (edit.old_line, span.old_start, span.old_end), (edit.new_line, span.new_start, span.new_end)
        holds, (was, now) = what_it_holds(edit, span), (words_around(*side) for side in sides)
        is_in_a_date = cache(lambda: all(date_around(*side) for side in sides))
        return any(
            _stands_between(place, *was)
            and _stands_between(place, *now)
            and (is_in_a_date() if place.holds == "date" else place.holds in ("words", holds))
            and self._is_its_line(place, edit.new)
            for place in places
            if place.before in now[0]
        )

    def _is_its_line(self, place: Place, number: int) -> bool:
        if place.around:
            return number in self._find(place.around, self._new)
        if place.is_unique and len(lines_alike(place, self._new)) == 1:
            return True
        return place.heading in (None, self._new.heading_above(number))


def _stands_between(place: Place, before: str, after: str) -> bool:
    if place.holds in ("words", "date"):  # A span may be only a part of the value.
        return place.before in before and place.after in after
    return before.endswith(place.before) and after.startswith(place.after)


def _is_known_text(edit: Edit, texts: set[tuple[str, str]], old: Version, new: Version) -> bool:
    sides = ((version, number) for version, number in ((old, edit.old), (new, edit.new)) if number is not None)
    return all((text_of(version.lines[number]), version.section(number)) in texts for version, number in sides)


def _in_part(edits: list[Edit], place: Place, known: Surroundings, old: Version, new: Version) -> Iterator[Edit]:
    """A part that has gone altogether is news, unless it is one that comes and goes."""
    now = _lines_of_part(place, known, new)
    candidates = [edit for edit in edits if edit.new is None or edit.new in now]
    candidates = [edit for edit in candidates if not has_become_a_notice(known, new, edit.new)]
    if not candidates or not (now or place.comes_and_goes):
        return
    was = _lines_of_part(place, known, old) if any(edit.old is not None for edit in candidates) else set()
    yield from (edit for edit in candidates if edit.old is None or edit.old in was)


def _lines_of_part(place: Place, known: Surroundings, version: Version) -> set[int]:
    most = _GROWTH * known.size + _SPARE_LINES
    search, found = Search(known, version), set[int]()
    for part in search.parts(by_names=place.comes_and_goes):
        if len(lines := version.lines_of(part)) <= most and version.is_a_part(lines):
            found |= search.lines_in(part)
    return found
