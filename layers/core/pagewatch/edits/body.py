"""The rule `outside-body`: on a long document, only its body alerts, with its title and its date."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice

from pagewatch.diff.marks import HEADING, cells, is_decoration, without_links, without_targets
from pagewatch.edits.edit import Edit
from pagewatch.edits.version import Version
from pagewatch.page.html.model import Element
from pagewatch.values.dates import YEAR, date_spans, has_date

RULE = "outside-body"

_PROSE_LETTERS = 70
"""A line with this many letters outside its links is prose."""
_MIN_PROSE_SHARE = 0.3
_BODY_SHARE = 0.8
_MIN_BODY_PROSE = 10_000
"""Characters. Shorter pages often have their news beside their prose."""
_DATE_REACH = 3
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+\.) ")


def outside_the_body(edits: list[Edit], old: Version, new: Version) -> Iterator[Edit]:
    """Both versions must be long documents. To find the old one's body, its page must be read again, so that is done
    only where it decides whether the change alerts.
    """
    if (now := body_lines(new)) is None:
        return
    outside = [edit for edit in edits if (edit.new is None or edit.new not in now) and not _stands_out(edit, now)]
    if any(edit.new is not None for edit in set(edits) - set(outside)):
        yield from (edit for edit in outside if edit.new is not None and not _prose_size(edit.old_line))
    elif outside and (was := body_lines(old)) is not None:
        yield from (edit for edit in outside if edit.old is None or edit.old not in was)


def _stands_out(edit: Edit, body: range) -> bool:
    """A table's figures are data wherever they stand. A heading above the body is the page's own message."""
    is_above = edit.new is not None and edit.new < body.start
    return bool(edit.is_rewrite and cells(edit.new_line)) or (is_above and _is_own_heading(edit.new_line))


def _is_own_heading(line: str) -> bool:
    """One that is a link is a teaser's."""
    return bool(HEADING.match(line)) and "](" not in line


def body_lines(version: Version) -> range | None:
    """The lines of the deepest element that holds most of the prose, if the page is a long document."""
    if len(version.text) < _MIN_BODY_PROSE:
        return None
    sizes = {number: size for number, line in enumerate(version.lines) if (size := _prose_size(line))}
    numbers, total = list(sizes), list(accumulate(sizes.values(), initial=0))
    if total[-1] < max(_MIN_BODY_PROSE, _MIN_PROSE_SHARE * len(without_targets(version.text))):
        return None
    middle = version.element(numbers[bisect_left(total, total[-1] / 2) - 1])
    for element in (middle, *middle.ancestors()) if middle else ():
        lines = version.lines_of(element)
        held = total[bisect_right(numbers, lines[-1])] - total[bisect_left(numbers, lines[0])] if lines else 0
        if held >= _BODY_SHARE * total[-1]:
            return _extended(version, _with_its_like(version, element)) if held > _MIN_BODY_PROSE else None
    return None


def _prose_size(line: str) -> int:
    if len(line) < _PROSE_LETTERS:
        return 0
    unlinked = without_links(line)[0] if "](" in line else line
    is_prose = len(unlinked) >= 3 * _PROSE_LETTERS or sum(map(str.isalpha, unlinked)) >= _PROSE_LETTERS
    return len(unlinked) if is_prose else 0


def _with_its_like(version: Version, body: Element) -> list[int]:
    """One long chapter or post may hold most of the prose, and the short ones beside it are as much the document."""
    lines = version.lines_of(body)
    for element in (body, *body.ancestors()):
        is_named = element.get("class") or element.tag in ("article", "section", "li", "p")
        for sibling in element.parent.children if is_named and element.parent else ():
            if sibling is not element and (sibling.tag, sibling.get("class")) == (element.tag, element.get("class")):
                lines += version.lines_of(sibling)
    return lines


def _extended(version: Version, body: list[int]) -> range:
    """Up to the title, over any prose that follows on, and to any dated line close by."""
    lines, first, last = version.lines, min(body), max(body)
    if not any(lines[number].startswith("# ") for number in range(first, min(first + 2 * _DATE_REACH, last))):
        title = next((number for number in range(first, -1, -1) if lines[number].startswith("# ")), None)
        if title is None:  # Any heading may then be its title.
            title = next((number for number in range(first) if _is_own_heading(lines[number])), first)
        first = _end_of_prose(lines, range(title, -1, -1)) if title == first else title
    last = _end_of_prose(lines, range(last, len(lines)))
    beside = [*_written(lines, range(first - 1, -1, -1)), *_written(lines, range(last + 1, len(lines)))]
    reach = [first, last, *(number for number in beside if _is_dated(without_targets(lines[number])))]
    return range(min(reach), max(reach) + 1)


def _is_dated(line: str) -> bool:
    """A month with its year is a document's date too."""
    return has_date(line) or any(re.search(YEAR, line[start:end]) for start, end in date_spans(line))


def _end_of_prose(lines: list[str], numbers: range) -> int:
    """How far paragraphs and their headings go on from the first of these lines, as a preamble does.

    An annex also has tables, and lists that are not links.
    """
    end = numbers[0]
    for number in numbers[1:]:
        line = lines[number]
        is_heading = _is_own_heading(line)
        is_annex = numbers.step > 0 and (cells(line) or _LIST_ITEM.match(line)) and "](" not in line
        if _prose_size(line) or is_annex or (is_heading and numbers.step < 0):
            end = number
        elif not (is_heading or is_decoration(line) or line.endswith((":", "："))):
            break
    return end


def _written(lines: list[str], numbers: range) -> list[int]:
    return list(islice((number for number in numbers if not is_decoration(lines[number])), _DATE_REACH))
