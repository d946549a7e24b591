"""Learn the places of a change: as narrow as they can be, and still wide enough for the next such change."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from pagewatch.diff.marks import HEADING, TARGET, cells, links, plain, without_links
from pagewatch.diff.phrase import clip
from pagewatch.diff.words import Span
from pagewatch.domain.places import Place, Surroundings
from pagewatch.edits.edit import Edit
from pagewatch.edits.places import (
    Holds,
    cell_of,
    date_around,
    in_places,
    lines_alike,
    text_of,
    what_it_holds,
    words_around,
)
from pagewatch.edits.surroundings import Search, surroundings
from pagewatch.edits.version import EDGE, MAX_CONTEXT, Version
from pagewatch.page.html.model import Element

MAX_EDITS_TO_LEARN = 300
_MANY = 3
"""When this many alike values change together, the place is all of them: a column, or each item's count."""
_MIN_CONTEXT_BYTES = 3
_SHORT_VALUE_WORDS = 3
_MIN_SHARED = 0.5
_QUOTED_LENGTH = 60
_END_OF_A_LABEL = re.compile(r"[:：·|»›]|\s[-–—](?=\s)")
_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass
class Lesson:
    """A place, and the edits from which it was learnt."""

    place: Place
    edits: list[Edit] = field(default_factory=list)


def learn_places(edits: list[Edit], old: Version, new: Version) -> list[Lesson]:
    """Amounts, documents and states alert in any place, so nothing is learnt from their edits."""
    learner = _Learner(edits, old, new)
    lessons: dict[str, Lesson] = {}
    found = [(place, edit) for edit in edits if not edit.is_always_news for place in learner.of(edit)]
    # A card that has taken another's place may share a word or an address's shape with it. Its list says it all.
    for part in {place.id: place for place, _ in found if place.kind == "part"}.values():
        inside = set(in_places([edit for place, edit in found if place.kind != "part"], [part], old, new))
        found = [(part if edit in inside else place, edit) for place, edit in found]
    for place, edit in _widened(found):
        lessons.setdefault(place.id, Lesson(place)).edits.append(edit)
    return list(lessons.values())


class _Learner:
    def __init__(self, edits: list[Edit], old: Version, new: Version) -> None:
        self._old, self._new = old, new
        self._parts: dict[tuple[Element, bool], Place | None] = {}
        self._lists: dict[tuple[Element, str, str | None, bool], bool] = {}
        self._changed = {old: {edit.old for edit in edits}, new: {edit.new for edit in edits}}

    def of(self, edit: Edit) -> list[Place]:
        if edit.is_rewrite and (values := self._values(edit)):
            return values
        version, number = (self._old, edit.old) if edit.new is None else (self._new, edit.new)
        assert number is not None
        element = version.element(number)
        if whole := element and self._all_changed_around(version, element):
            if (key := (whole, edit.is_rewrite)) not in self._parts:
                self._parts[key] = self._list_around(version, whole, edit) or self._part(version, whole, edit)
            if part := self._parts[key]:
                return [part]
        if edit.is_rewrite:
            around = self._around(version, [number], element)
            return [Place(kind="line", description=f"The line {_whereabouts(version, number)}", around=around)]
        line = version.lines[number]
        # A word such as "Cancelled" speaks of what it stands under.
        heading = version.section(number)
        under = f" under {_quoted(heading)}" if heading else ""
        description = f"The line {_quoted(line)}{under}, as it comes and goes"
        return [Place(kind="text", description=description, before=text_of(line), heading=heading)]

    def _around(self, version: Version, lines: list[int], element: Element | None) -> Surroundings:
        return surroundings(version, lines, element, self._changed[version])

    def _values(self, edit: Edit) -> list[Place]:
        """Empty if the line has too little that stays for a value to be known by."""
        assert edit.new is not None
        spans = edit.spans
        holds = [what_it_holds(edit, span) for span in spans]
        if spans and all(span.cell is not None for span in spans) and self._is_the_same_row(edit):
            return [self._cell(edit.new, span.cell or 0, held) for span, held in zip(spans, holds, strict=True)]
        if "address" not in holds and (date := _bounds_of_date(edit)):
            return [self._value(edit, *date, "date")]
        if "words" not in holds:
            return [
                self._value(edit, span.new_start, span.new_end, held) for span, held in zip(spans, holds, strict=True)
            ]
        if "address" in holds or (bounds := _bounds_of_words(edit)) is None:
            return []  # With other words and another address, it is another item.
        place = self._value(edit, *bounds, "words")
        return [place] if _has_words_around(place) else []

    def _is_the_same_row(self, edit: Edit) -> bool:
        changed = {span.cell for span in edit.spans}
        return any(_LETTERS.search(cell) for at, cell in enumerate(cells(edit.new_line)) if at not in changed)

    def _cell(self, number: int, column: int, holds: Holds) -> Place:
        row, header = cell_of(self._new, number, column)
        name = f"cell in column {header}" if header.isdigit() else f"{_quoted(header)} cell"
        description = f"The {name} of the row {_quoted(row)}"
        return self._told_apart(
            Place(kind="cell", description=description, holds=holds, before=row, after=header), number
        )

    def _value(self, edit: Edit, start: int, end: int, holds: Holds) -> Place:
        assert edit.new is not None
        line, version = edit.new_line, self._new
        before, after = words_around(line, start, end)
        before, after = before[-MAX_CONTEXT:], after[:MAX_CONTEXT]
        if holds == "address":
            description = f"The address of a link or picture in {_quoted(line)}"
        else:
            left, _, right = plain(f"{line[:start]}{EDGE}{line[end:]}", states=False).partition(EDGE)
            left = left if len(left) <= _QUOTED_LENGTH // 2 else left[-_QUOTED_LENGTH // 2 :].partition(" ")[2]
            description = f"The {holds} in {_quoted(f'{left} … {right}')}"
        place = Place(kind="value", description=description, holds=holds, before=before, after=after)
        if not _has_words_around(place):
            around = self._around(version, [edit.new], version.element(edit.new))
            return place.but(description=f"The {holds} {_whereabouts(version, edit.new)}", around=around)
        return self._told_apart(place, edit.new)

    def _told_apart(self, place: Place, number: int) -> Place:
        """From the lines with the same words: by its heading if that stays and is its own, or else by its position."""
        version = self._new
        heading, others = version.heading_above(number), set(lines_alike(place, version)) - {number}
        if not others:
            return place.but(heading=heading, is_unique=True)
        line = version.line_of_heading_above(number)
        if line is None or line in self._changed[version] or heading in map(version.heading_above, others):
            around = self._around(version, [number], version.element(number))
            return place.but(description=f"{place.description}, {_whereabouts(version, number)}", around=around)
        return place.but(description=f"{place.description} under {_quoted(heading)}", heading=heading)

    def _all_changed_around(self, version: Version, element: Element) -> Element | None:
        """The largest element around a line that has no line but changed ones. Bare wrappers do not count."""
        whole, size = None, 0
        for around in (element, *element.ancestors()):
            lines = version.lines_of(around)
            if not version.is_a_part(lines) or not self._changed[version].issuperset(lines):
                break
            if whole is None or len(lines) > size or version.names(around) or around.tag in ("li", "article"):
                whole, size = around, len(lines)
        return whole

    def _list_around(self, version: Version, changed: Element, edit: Edit) -> Place | None:
        """Items that come and go in a list of links make that list the place. One that is only rewritten does not."""
        for item in (changed, *changed.ancestors()):
            holder = item.parent
            if holder is None or not version.is_a_part(lines := version.lines_of(holder)):
                return None
            if self._is_a_list(version, holder, item):
                if edit.is_rewrite and not item.links and len(self._changed[version].intersection(lines)) == 1:
                    return None
                around = self._around(version, lines, holder)
                return Place(kind="part", description=f"The list {_whereabouts(version, lines[0])}", around=around)
            if len(version.lines_of(item)) > _MANY * len(version.lines_of(changed)) + _MANY:
                return None
        return None

    def _is_a_list(self, version: Version, holder: Element, item: Element) -> bool:
        names = None if _is_only_a_link(version, item) else version.names(item)
        if (key := (holder, item.tag, names, bool(item.links))) not in self._lists:
            alike = sum(_are_alike(version, one, item) for one in holder.children)
            self._lists[key] = alike > 1 and 2 * alike > len(holder.children)
        return self._lists[key]

    def _part(self, version: Version, changed: Element, edit: Edit) -> Place | None:
        lines = version.lines_of(changed)
        around = self._around(version, lines, changed)
        if edit.is_rewrite and len(lines) == 1:
            return None
        other = self._old if version is self._new else self._new
        is_in_both = Search(around, other).is_still_there()
        # A plain paragraph that has come or gone has nothing to be known by, except its words.
        if not (is_in_both or (around.names and _has_names_of_its_own(changed))):
            return None
        description = f"The part {_whereabouts(version, lines[0])}" + ("" if is_in_both else ", as it comes and goes")
        return Place(kind="part", description=description, around=around, comes_and_goes=not is_in_both)


def _widened(found: list[tuple[Place, Edit]]) -> Iterator[tuple[Place, Edit]]:
    def of_all_alike(told: Place) -> Place:
        place = told.but(heading=None, is_unique=False, around=None)
        if place.kind == "cell":
            column = f"Column {place.after}" if place.after.isdigit() else f"The column {_quoted(place.after)}"
            return place.but(before="", description=column)
        description = place.description.rpartition("”, " if told.around else "” under ")[0]
        description = f"{description}”" if description else place.description
        return place.but(description=f"{description}, wherever it stands")

    may_widen = {
        place.id: of_all_alike(place)
        for place, _ in found
        if place.kind == "cell" or (place.kind == "value" and _has_words_around(place))
    }
    counts = Counter(wide.id for wide in may_widen.values())
    for place, edit in found:
        wide = may_widen.get(place.id)
        yield wide if wide and counts[wide.id] >= _MANY else place, edit


def _has_words_around(value: Place) -> bool:
    return len("".join(_LETTERS.findall(value.before + value.after)).encode()) >= _MIN_CONTEXT_BYTES


def _bounds_of_date(edit: Edit) -> tuple[int, int] | None:
    """Where in the new line the date is, if only that has changed and it has words, as a month's name is."""
    if not edit.spans:
        return None
    first, last = edit.spans[0], edit.spans[-1]
    date = date_around(edit.new_line, first.new_start, last.new_end)
    is_in_words = date and _LETTERS.search(edit.new_line, *date)
    return date if is_in_words and date_around(edit.old_line, first.old_start, last.old_end) else None


def _bounds_of_words(edit: Edit) -> tuple[int, int] | None:
    """Where in the new line the words are that change. Two sayings may share a word by chance, but not a label."""
    line, first, last = edit.new_line, edit.spans[0], edit.spans[-1]
    start, end = first.new_start, last.new_end
    if len(edit.spans) == 1 and _is_short(edit, first) and len(line) - (end - start) >= _MIN_SHARED * len(line):
        return start, end
    line = TARGET.sub(lambda target: "_" * len(target[0]), line)  # An address has a colon, and is no label.
    labels = [
        label.end() for label in _END_OF_A_LABEL.finditer(line, 0, start) if not line.startswith("//", label.end())
    ]
    if labels:
        following = _END_OF_A_LABEL.search(line, end)
        return labels[-1], following.start() if following else len(line)
    return (start, end) if len(line) - (end - start) >= _MIN_SHARED * len(line) else None


def _is_short(edit: Edit, span: Span) -> bool:
    sides = edit.old_line[span.old_start : span.old_end], edit.new_line[span.new_start : span.new_end]
    return all(len(side.split()) <= _SHORT_VALUE_WORDS for side in sides)


def _are_alike(version: Version, one: Element, item: Element) -> bool:
    """Whether both are items of a list. Paragraphs are not, and neither are the columns of a layout."""
    if one.tag != item.tag:
        return False
    if _is_only_a_link(version, one) and _is_only_a_link(version, item):
        return True  # The tags of a cloud have a class for each size.
    if item.tag == "p":
        return False
    is_named_alike = version.names(one) == version.names(item) or item.tag in ("a", "article")
    return item.tag in ("li", "tr") or bool(one.links and item.links and is_named_alike)


def _is_only_a_link(version: Version, element: Element) -> bool:
    if len(element.links) != 1 or len(lines := version.lines_of(element)) != 1:
        return False
    return not _LETTERS.search(without_links(version.lines[lines[0]])[0])


def _has_names_of_its_own(element: Element) -> bool:
    siblings = element.parent.children if element.parent else []
    same = [one for one in siblings if (one.tag, one.get("class")) == (element.tag, element.get("class"))]
    return bool(element.get("id")) or len(same) == 1


def _whereabouts(version: Version, number: int) -> str:
    if HEADING.match(version.lines[number]) and "](" not in version.lines[number]:
        return f"that is headed {_quoted(version.lines[number])}"
    above = next((words for at in range(number - 1, -1, -1) if (words := plain(version.lines[at]))), None)
    return f"after {_quoted(above)}" if above else "at the top of the page"


def _quoted(line: str) -> str:
    words = plain(line) or next((link.target.partition("?")[0] for link in links(line)), "")
    return f"“{clip(words, _QUOTED_LENGTH)}”"
