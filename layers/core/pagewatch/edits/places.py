"""Find out whether an edit lies in a place that the job has learnt to be quiet."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from pagewatch.diff.likeness import naming_cell
from pagewatch.diff.marks import TARGET, cells, plain, without_targets
from pagewatch.diff.words import Span
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.places import Place, Surroundings
from pagewatch.edits.edit import Edit
from pagewatch.edits.version import EDGE, MAX_CONTEXT, Version, context
from pagewatch.page.html.model import Element

Holds = Literal["number", "address", "words"]

MAX_PART_SHARE = 0.5
"""A part that holds more of the page's lines than this is what the page is about."""
_GROWTH, _SPARE_LINES = 3, 10
"""A part may grow to so many times its size, and by a few lines more, before it counts as another."""
_COMMON_TAGS = frozenset(["p", "div", "li", "ul", "ol", "section", "table", "h1", "h2", "h3", "h4", "body", "main"])
"""That a page has only one of these is chance."""
_DIGIT = re.compile(r"\d")
_UNIT = re.compile(r"(?<=\d)\s?[kKmMbB]\b")


def in_places(edits: list[Edit], places: Sequence[Place], old: Version, new: Version) -> Iterator[Edit]:
    in_lines = [place for place in places if place.kind in ("value", "cell")]
    lines = [place for place in places if place.kind == "line"]
    texts = {place.before for place in places if place.kind == "text"}
    for edit in edits:
        if (
            edit.is_rewrite
            and (
                any(_is_the_line(place, edit, old, new) for place in lines)
                or all(any(_covers(place, edit, span, new) for place in in_lines) for span in edit.spans)
            )
        ) or (texts and {text_of(line) for line in (edit.old_line, edit.new_line) if line} <= texts):
            yield edit
    for place in places:
        if place.kind == "part" and place.around:
            yield from _in_part(edits, place, place.around, old, new)


def text_of(line: str) -> str:
    return fingerprint(context(plain(line)) or line)[:12]


def words_around(line: str, start: int, end: int) -> tuple[str, str]:
    """The context before and after a part of a line, with a mark for each edge of the line."""
    return context(EDGE + without_targets(line[:start], "]")), context(without_targets(line[end:], "]") + EDGE)


def what_it_holds(edit: Edit, span: Span) -> Holds:
    was, now = edit.old_line[span.old_start : span.old_end], edit.new_line[span.new_start : span.new_end]
    if TARGET.fullmatch(was) and TARGET.fullmatch(now):
        return "address"
    is_number = _DIGIT.search(was) and context(_UNIT.sub("", was)) == context(_UNIT.sub("", now))
    return "number" if is_number else "words"


def cell_of(version: Version, number: int, column: int) -> tuple[str, str]:
    """The name of the cell's row, and its column's header. Where a table has no headers, columns go by number."""
    row = cells(version.lines[number])
    others = row[:column] + row[column + 1 :] or [""]
    origin = version.origin(number)
    header = origin.cells[column].header if origin and column < len(origin.cells) else ""
    if origin is None and len(headers := cells(version.lines[version.start_of_paragraph(number)])) == len(row):
        header = headers[column]
    return plain(others[naming_cell(others)])[:MAX_CONTEXT], plain(header)[:MAX_CONTEXT] or str(column + 1)


def surroundings(version: Version, lines: list[int], element: Element | None) -> Surroundings:
    above, below = version.words_beside(lines[0], -1), version.words_beside(lines[-1], 1)
    if element is None:
        return Surroundings(above=above, below=below)
    path, names = _path(element), version.names(element)
    return Surroundings(
        tag=element.tag[:MAX_CONTEXT], path=path, names=names, above=above, below=below, size=len(lines)
    )


def _covers(place: Place, edit: Edit, span: Span, new: Version) -> bool:
    assert edit.new is not None
    if place.holds not in ("words", what_it_holds(edit, span)):
        return False
    if place.kind == "cell":
        if span.cell is None or not cells(edit.new_line)[span.cell]:
            return False
        row, column = cell_of(new, edit.new, span.cell)
        is_its_table = place.heading in (None, new.heading_above(edit.new)[:MAX_CONTEXT])
        return column == place.after and place.before in ("", row) and is_its_table
    sides = (edit.old_line, span.old_start, span.old_end), (edit.new_line, span.new_start, span.new_end)
    for before, after in (words_around(*side) for side in sides):
        if place.holds == "words":  # A span may be only a part of the value.
            if place.before not in before or place.after not in after:
                return False
        elif not (before.endswith(place.before) and after.startswith(place.after)):
            return False
    if place.around:
        return _is_the_element(place.around, new, [edit.new], new.element(edit.new))
    is_under_its_heading = place.heading in (None, new.heading_above(edit.new)[:MAX_CONTEXT])
    return is_under_its_heading or new.count_lines(place.before, place.after) == 1


def _is_the_line(place: Place, edit: Edit, old: Version, new: Version) -> bool:
    """Once the line has gone, the one that was below it stands in its place, and is not it."""
    assert place.around and edit.old is not None and edit.new is not None
    if context(plain(edit.old_line))[:MAX_CONTEXT] == place.around.below:
        return False
    sides = (new, edit.new), (old, edit.old)
    return all(_is_the_element(place.around, side, [number], side.element(number)) for side, number in sides)


def _in_part(edits: list[Edit], place: Place, known: Surroundings, old: Version, new: Version) -> Iterator[Edit]:
    """A part that has gone altogether is news, unless it is one that comes and goes."""
    now = _lines_of_part(place, known, new)
    candidates = [edit for edit in edits if edit.new is None or edit.new in now]
    if not candidates or not (now or place.comes_and_goes):
        return
    was = _lines_of_part(place, known, old) if any(edit.old is not None for edit in candidates) else set()
    yield from (edit for edit in candidates if edit.old is None or edit.old in was)


def _lines_of_part(place: Place, known: Surroundings, version: Version) -> set[int]:
    most = min(_GROWTH * known.size + _SPARE_LINES, MAX_PART_SHARE * version.size)
    found: set[int] = set()
    for element in version.elements(known.tag):
        lines = version.lines_of(element)
        if 0 < len(lines) <= most and _is_the_element(known, version, lines, element, by_names=place.comes_and_goes):
            found.update(lines)
    return found


def _is_the_element(
    known: Surroundings, version: Version, lines: list[int], element: Element | None, *, by_names: bool = False
) -> bool:
    """Its markup is enough where no other element has the same. Otherwise two signs must agree, one of them words.

    What comes and goes is known `by_names`, since another element has its neighbours while it is away.
    """
    same_names = False
    if element:
        if element.tag != known.tag:
            return False
        same_names = bool(known.names) and version.names(element) == known.names
        if same_names and version.count_named(element.tag)[known.names] == 1:
            return True
        if by_names and not same_names:
            return False
        if element.tag not in _COMMON_TAGS and len(version.elements(element.tag)) == 1:
            return True
    above, below = version.words_beside(lines[0], -1), version.words_beside(lines[-1], 1)
    same_words = (above == known.above) + (below == known.below)
    same_path = bool(same_words and element and _path(element) == known.path)
    return same_words > 0 and same_words + same_path + same_names > 1


def _path(element: Element) -> str:
    return fingerprint([around.tag for around in element.ancestors()])[:8]
