"""An event's change as lines of plain words, each word marked as kept, removed or added."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pagewatch.diff.importance import ranked_changes, ranking
from pagewatch.diff.marks import HEADING, plain
from pagewatch.diff.pairing import SKIPPED, Pairing, Row, pair_unified
from pagewatch.diff.passages import MAX_READ
from pagewatch.diff.text import diffs_by_page
from pagewatch.diff.words import changed_spans
from pagewatch.domain.event import Change, Event, PageChange
from pagewatch.notify.message import compared_words, cut_text, page_label, printable, value_text

_HEADING_REACH = 50
_MAX_PLACE = 200


class Size(NamedTuple):
    """How much of a change is shown."""

    lines: int
    context: int
    """The unchanged characters on each side of a changed word."""
    line_length: int


class Words(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


class Line(NamedTuple):
    kind: Literal["edited", "removed", "added", "moved", "place"]
    """A place is the heading or the page that the lines after it belong to."""
    words: list[Words]


class Excerpt(NamedTuple):
    lines: list[Line]
    is_whole: bool


def excerpt(event: Event, size: Size) -> Excerpt:
    """The most important of the changed lines."""
    diff_text = event.diff.text if event.diff else ""
    if event.pages:
        found = _of_pages(event.pages, diff_text, size)
    elif event.changes:
        changes = ranked_changes(event.changes)
        found = Excerpt([_of_field(change, size) for change in changes[: size.lines]], len(changes) <= size.lines)
    else:
        found = _of_diff(diff_text, size, with_headings=True)
    is_whole = found.is_whole and not event.truncated
    lines = [_shortened(line, size.line_length) for line in found.lines]
    return Excerpt(lines, is_whole and lines == found.lines)


def _of_pages(pages: list[PageChange], diff_text: str, size: Size) -> Excerpt:
    diffs = dict(diffs_by_page(diff_text))
    own = _of_diff(diffs.get("", ""), size, with_headings=True)
    shown = pages[: max(size.lines // 2, 1)]
    lines, is_whole, left = own.lines, own.is_whole and len(shown) == len(pages), size.lines
    for number, page in enumerate(shown):
        share = size._replace(lines=max(left // (len(shown) - number), 1))
        found = _of_diff(diffs.get(page.url, "") if page.change_type == "modified" else "", share, with_headings=False)
        lines += [_place(page_label(page)), *(found.lines or [_page_summary(page)])]
        is_whole, left = is_whole and found.is_whole, left - len(found.lines)
    return Excerpt(lines, is_whole)


def _page_summary(page: PageChange) -> Line:
    if page.change_type in ("added", "removed"):
        return _whole("added" if page.change_type == "added" else "removed", page.diff_summary)
    return Line("edited", [Words("same", printable(page.diff_summary))])


def _of_diff(diff_text: str, size: Size, *, with_headings: bool) -> Excerpt:
    """In the order of the page. Lines that only moved are shown when nothing else happened."""
    pairing = pair_unified(diff_text, max(MAX_READ, size.lines))
    rows = [row for row in pairing.changes if row.is_news] or pairing.changes
    chosen = rows if len(rows) <= size.lines else _most_important(pairing, rows, size.lines)
    lines: list[Line] = []
    last_heading = None
    for row in chosen:
        heading = _heading_above(pairing, row) if with_headings else None
        if heading and heading != last_heading:
            lines.append(_place(plain(heading)))
        last_heading = heading or row.new_line or row.old_line
        lines += _of_row(row, size)
    return Excerpt(lines, len(chosen) == len(rows))


def _most_important(pairing: Pairing, rows: list[Row], count: int) -> list[Row]:
    ranked = (row for _, passage in ranking(pairing).passages for row in passage.rows)
    ranks = {id(row): rank for rank, row in enumerate(ranked)}
    kept = set(sorted(map(id, rows), key=lambda row: ranks.get(row, len(ranks)))[:count])
    return [row for row in rows if id(row) in kept]


def _heading_above(pairing: Pairing, row: Row) -> str | None:
    """Only where the diff holds every line between the two, so that no other heading can stand there."""
    text, at = (pairing.old, row.old or 0) if row.new is None else (pairing.new, row.new)
    if HEADING.match(text[at]):
        return None
    for line in reversed(text[max(at - _HEADING_REACH, 0) : at]):
        if line == SKIPPED:
            break
        if HEADING.match(line):
            return line
    return None


def _of_row(row: Row, size: Size) -> Iterator[Line]:
    if row.kind == "moved":
        yield Line("moved", [Words("same", printable(plain(row.new_line)))])
        return
    old, new = compared_words(row)
    if old and new:
        yield Line("edited", list(_edited(old, new, size.context)))
    elif old or new:
        yield _whole("added" if new else "removed", new or old)


def _of_field(change: Change, size: Size) -> Line:
    kind: Literal["added", "removed"] = "added" if change.change_type == "added" else "removed"
    if change.record is not None:
        return _whole(kind, value_text(change.record))
    label = f"{change.record_id}, {change.field}: " if change.record_id else f"{change.field}: "
    old, new = value_text(change.old_value), value_text(change.new_value)
    if change.change_type != "modified":
        return _whole(kind, label + (new if kind == "added" else old))
    return Line("edited", [Words("same", printable(label)), *_edited(old, new, size.context)])


def _edited(old: str, new: str, context: int) -> Iterator[Words]:
    old, new, at = printable(old), printable(new), 0
    for number, span in enumerate(changed_spans(old, new)):
        removed, added = old[span.old_start : span.old_end], new[span.new_start : span.new_end]
        # A word that only came or went brings the space before it, which is not to be marked.
        space = " " if (removed or added).startswith(" ") else ""
        if same := _around(new[at : span.new_start], context if number else 0, context) + space:
            yield Words("same", same)
        if removed.strip():
            yield Words("removed", removed.lstrip())
        if added.strip():
            yield Words("added", added.lstrip())
        at = span.new_end
    if same := _around(new[at:], context, 0):
        yield Words("same", same)


def _around(text: str, start: int, end: int) -> str:
    """About this many characters from the start and the end of an unchanged stretch, in whole words."""
    if len(text) <= 1.5 * (start + end):
        return text
    first, last = text[:start], text[len(text) - end :]
    return f"{first.rpartition(' ')[0] or first} … {last.partition(' ')[2] or last}".removeprefix(" " * (not start))


def _whole(kind: Literal["added", "removed"], text: str) -> Line:
    return Line(kind, [Words(kind, printable(text))])


def _place(text: str) -> Line:
    return Line("place", [Words("same", cut_text(printable(text), _MAX_PLACE))])


def _shortened(line: Line, length: int) -> Line:
    """Long removed words take no more than half of what is left, so that those which replace them are seen too."""
    kept: list[Words] = []
    for words in line.words:
        if length <= 1:
            return Line(line.kind, [*kept, Words("same", " …")])
        room = max(length // 2, 2) if line.kind == "edited" and words.kind == "removed" else length
        kept.append(words._replace(text=cut_text(words.text, room)))
        length -= len(kept[-1].text)
    return Line(line.kind, kept)
