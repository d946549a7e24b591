"""Group the rows of a pairing into passages: an edited line, or an item or a few lines that were added or removed."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

from pagewatch.diff.likeness import MAX_DETAILS, Line, is_price
from pagewatch.diff.marks import is_decoration
from pagewatch.diff.pairing import Pairing, Row

MAX_READ = 400
"""How many changed lines are looked at closely. The rest are only counted."""
_MAX_CARD = 30
# New items this near, in runs of changed rows, have taken the place of those that were removed.
_NEARBY_RUNS = 4


@dataclass(slots=True)
class Passage:
    """Its rows are all of one kind, and an edit has only one."""

    rows: list[Row]
    lines: list[Line]
    """The lines that were added or removed."""
    title: Line | None = None
    """For an item, the line that names it."""
    empties_list: bool = False

    @property
    def kind(self) -> str:
        return self.rows[0].kind


def passages(pairing: Pairing) -> tuple[list[Passage], int]:
    """The passages in page order, and how many more changed lines there are than were read."""
    found: list[Passage] = []
    unread = edits = 0
    runs = [(kind, list(rows)) for kind, rows in groupby(pairing.changes, lambda row: row.kind)]
    for number, (kind, rows) in enumerate(runs):
        if kind == "edited":
            news = [row for row in rows if row.is_news]
            read = news[: max(MAX_READ - edits, 0)]
            found += [Passage([row], []) for row in read]
            edits, unread = edits + len(read), unread + len(news) - len(read)
        elif kind in ("added", "removed"):
            lines = [(row, line) for row in rows if (line := pairing.compared(row))]
            unread += len(rows) - len(lines)
            text = pairing.new if kind == "added" else pairing.old
            nearby = runs[max(number - _NEARBY_RUNS, 0) : number + _NEARBY_RUNS + 1]
            fresh = [row.new_line for _, run in nearby for row in run[:MAX_READ] if row.kind == "added"]
            for adjoining in _adjoining(_grouped(lines, text), text):
                emptied = _emptied_list(adjoining, text, fresh) if kind == "removed" else None
                found += [emptied] if emptied else adjoining
    return found, unread


def _grouped(lines: list[tuple[Row, Line]], text: list[str]) -> list[Passage]:
    found: list[Passage] = []
    for row, line in lines:
        if not found or not _goes_on(found[-1], row, line, text):
            found.append(Passage([], []))
        found[-1].rows.append(row)
        found[-1].lines.append(line)
        if row.item == line.at:
            found[-1].title = line
    return found


def _goes_on(passage: Passage, row: Row, line: Line, text: list[str]) -> bool:
    """An item is one passage, and so is a whole table, and a short paragraph with the few that follow it."""
    first, last = passage.lines[0], passage.lines[-1]
    if row.item is not None or passage.rows[0].item is not None:
        return row.item == passage.rows[0].item
    if line.text.startswith("|"):
        return _is_header(first, text) and line.at <= last.at + 2 and text[line.at - 1] != ""
    is_card = first.is_detail and not first.words.endswith((".", "。"))
    if not is_card or any(text[last.at + 1 : line.at]):
        return False
    # After its price, a card has a list of features and a button.
    is_feature = (line.text.startswith("- ") or last.text.startswith("- ")) and len(passage.lines) <= _MAX_CARD
    if is_feature and not first.text.startswith("- ") and any(is_price(each.words) for each in passage.lines):
        return line.text.startswith("- ") or line.is_detail
    return line.at == last.at + 2 and len(passage.lines) <= MAX_DETAILS


def _is_header(line: Line, text: list[str]) -> bool:
    below = text[line.at + 1] if line.at + 1 < len(text) else ""
    return below.startswith("|") and is_decoration(below)


def _adjoining(found: list[Passage], text: list[str]) -> list[list[Passage]]:
    """The passages in groups that have no other words between them."""
    groups: list[list[Passage]] = []
    for passage in found:
        if not groups or not all(map(is_decoration, text[groups[-1][-1].lines[-1].at + 1 : passage.lines[0].at])):
            groups.append([])
        groups[-1].append(passage)
    return groups


def _emptied_list(removed: list[Passage], old: list[str], fresh: list[str]) -> Passage | None:
    """One passage for these, if they are items of one kind and no other such item is left or has come beside them."""
    heads = [passage.title or passage.lines[0] for passage in removed]
    if _is_header(heads[0], old):
        heads = removed[0].lines[1:] or heads
    kind = _kind_of_item(heads[0].text)
    if not kind or any(_kind_of_item(head.text) != kind for head in heads) or kind in map(_kind_of_item, fresh):
        return None
    start, end = removed[0].lines[0].at, removed[-1].lines[-1].at + 1
    # The next item may be as many lines away as an item has.
    reach = len(old) if heads[0].level else 2 * max(len(passage.lines) for passage in removed) + 1
    above = [line for line in old[max(start - reach, 0) : start][::-1] if line]
    if kind == "|" and above and is_decoration(above[0]):
        above = []  # Only the table's header is left.
    elif len(heads) == 1 and not _was_only_item(heads[0], above, fresh):
        return None
    for side in (above, filter(None, old[end : end + reach])):
        for line in side:
            if _kind_of_item(line) == kind:
                return None
            if line.startswith("#") and not (heads[0].level and line.startswith(kind)):
                break
    return Passage([row for passage in removed for row in passage.rows], heads, empties_list=True)


def _was_only_item(head: Line, above: list[str], fresh: list[str]) -> bool:
    """One line was a list if it is an item right under a heading, and at most a notice took its place."""
    is_item = head.text.startswith(("- ", "|")) or (head.level and head.target) or (head.is_title and fresh)
    return bool(is_item and above and above[0].startswith("#") and len(fresh) <= 1)


def _kind_of_item(line: str) -> str:
    """What the items of one list share: a bullet, a number, a row's border, a heading's level or a link's bracket."""
    if line.startswith(("#", "- ", "| ")):
        return line.partition(" ")[0]
    return "[" if line.startswith("[") else "1" if line.partition(". ")[0].isdigit() else ""
