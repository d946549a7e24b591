"""Among the lines that went and came at one place, which are edits of one another, and which make up new items."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel, Postfix, Prefix

from pagewatch.diff.marks import HEADING, cells, entry_name, links, plain, unlinked
from pagewatch.values.money import amounts

SHORT_LINE = 40
"""A line this short may be replaced outright, as "In stock" is by "Sold out"."""
MAX_DETAILS = 4
"""How many lines beside a linked title may be its details, such as a date or a teaser."""

# A line is compared with at least and at most this many on either side of its own place.
_REACH, _MAX_REACH = 8, 30
# Lines are compared by this many characters from their start.
_COMPARED = 400
# From 0 to 1: how alike two lines must be for one to be an edit of the other.
_EDITED_LIKENESS = 0.55
# The same for two linked titles whose targets differ, which are more often two items than one.
_RETITLED_LIKENESS = 0.85
# A link with less text than this, in bytes, is a button or a tag and not a title.
_MIN_TITLE = 16
# A longer line than this is a paragraph.
_PROSE = 120
_BEFORE_PRICE = len("from ")

_DIGITS = re.compile(r"\d+")
_NO_NAME = re.compile(r"#?\d{0,3}\.?")


class Line(NamedTuple):
    """A changed line, as it is compared."""

    at: int
    text: str
    words: str
    shape: str
    """The words with every number made alike, unless they are a paragraph."""
    level: int
    """For a heading, from 1 to 6. Otherwise 0."""
    target: str | None
    """Where the line leads, if it is a linked title or an entry of a sitemap."""

    @property
    def is_title(self) -> bool:
        return bool(self.level or self.target)

    @property
    def is_detail(self) -> bool:
        return len(self.words) <= SHORT_LINE and not self.is_title and not self.text.startswith("|")


class Matches(NamedTuple):
    origins: dict[int, int]
    """For the index of each edited line in the new text, its index in the old."""
    old_items: dict[int, int]
    """For the index of each line of an item that was removed whole, the index of the item's title."""
    new_items: dict[int, int]


def read_line(lines: list[str], index: int) -> Line:
    text = lines[index][: 10 * _COMPARED]
    words = plain(text, pictures=False, states=False)[:_COMPARED]
    level = heading.end() - 1 if (heading := HEADING.match(text)) and not is_price(words) else 0
    target = _target(text, words, level) if "](" in text or "://" in text else None
    shape = _DIGITS.sub("0", words) if len(words) <= _PROSE else words
    return Line(index, text, words, shape, level, target)


def is_price(words: str) -> bool:
    """Whether a line is a price, with at most a few words such as "from" before it and "a month" after it."""
    if len(words) > SHORT_LINE or not _DIGITS.search(words, 0, 2 * _BEFORE_PRICE):
        return False
    return any(amount.start <= _BEFORE_PRICE and ":" not in words[: amount.start] for amount in amounts(words))


def is_plainly_edited(old: str, new: str) -> bool:
    """A quick test that settles most edits: two lines that differ only in a small part, and in no link."""
    start, end = Prefix.similarity(old, new), Postfix.similarity(old, new)
    return (
        start + end > _RETITLED_LIKENESS * max(len(old), len(new)) and "](" not in old[start:] and not entry_name(old)
    )


def naming_cell(row: list[str]) -> int:
    """The index of the cell that says what a table's row is about: the first that is not empty or a serial number."""
    if row[0][:1].isalpha():
        return 0
    names = (index for index, cell in enumerate(row[:-1]) if not _NO_NAME.fullmatch(unlinked(cell).strip()))
    index = next(names, 0)
    return index if index == 0 or any(map(str.isalpha, row[index][:2])) else 0


def match(old: list[Line], new: list[Line]) -> Matches:
    """Titles are paired first, so that the details of a new item are not taken for edits of the item it replaced."""
    if len(old) == len(new) == 1 and _is_lone_edit(old[0], new[0]):
        return Matches({new[0].at: old[0].at}, {}, {})
    origins = _origins([line for line in old if line.is_title], [line for line in new if line.is_title])
    old_items, new_items = _items(old, set(origins.values())), _items(new, set(origins))

    def unclaimed(*, in_items: bool = False) -> list[list[Line]]:
        sides = (old, set(origins.values()), old_items), (new, origins.keys(), new_items)
        return [
            [
                line
                for line in lines
                if line.at not in paired and (line.at not in items or (in_items and _is_prose(line)))
            ]
            for lines, paired, items in sides
        ]

    # A paragraph is known by its own words, even under a new heading.
    origins |= _origins(*unclaimed(in_items=True))
    gone, fresh = unclaimed()
    if len(gone) == len(fresh) == 1 and _is_lone_edit(gone[0], fresh[0]):
        origins[fresh[0].at] = gone[0].at
    return Matches(origins, old_items, new_items)


def _is_prose(line: Line) -> bool:
    return len(line.words) > _PROSE and not line.is_title


def _target(text: str, words: str, level: int) -> str | None:
    if entry := entry_name(text):
        return found[0].target if (found := links(entry)) else entry
    link = max((link for link in links(text) if not link.is_picture), key=lambda link: len(link.text), default=None)
    if link is None or text.startswith("|") or link.target.startswith(("mailto:", "tel:")):
        return None
    title = plain(link.text, pictures=False, states=False)
    is_title = len(title.encode()) >= _MIN_TITLE and (words.startswith(title) or 2 * len(title) > len(words))
    return link.target if is_title or level else None


def _is_lone_edit(old: Line, new: Line) -> bool:
    """Where one line took the place of another and nothing around it changed, less likeness makes it an edit."""
    if _likeness(old, new, Indel.normalized_similarity(old.words, new.words)):
        return True
    if old.target and new.target:
        return old.shape == new.shape and not entry_name(new.text)
    shorter, longer = sorted((old.words, new.words), key=len)
    return not (cells(old.text) or cells(new.text)) and (len(shorter) <= SHORT_LINE or shorter[:-1] in longer)


def _items(lines: list[Line], edited: set[int]) -> dict[int, int]:
    items: dict[int, int] = {}
    rest: list[Line] = []
    for title, members in _under_titles(lines, edited):
        if title is None or title.at in edited:
            rest += members
            continue
        # A date, a picture or a button may come just before the title that it belongs to.
        leading: list[Line] = []
        while rest and len(leading) < MAX_DETAILS and rest[-1].is_detail and not items:
            leading.append(rest.pop())
        items |= {line.at: title.at for line in leading + members}
    return items


def _under_titles(lines: list[Line], edited: set[int]) -> Iterator[tuple[Line | None, list[Line]]]:
    """Cut the lines at each title. A heading holds all that follows it, and a linked title holds a few lines."""
    title: Line | None = None
    members: list[Line] = []
    for line in lines:
        level = title.level if title and title.at not in edited else 0
        starts_item = line.at in edited or (0 < line.level <= level if level else line.is_title)
        ends_item = title is not None and not title.level and (len(members) > MAX_DETAILS or cells(line.text))
        if starts_item or ends_item:
            yield title, members
            title, members = line if starts_item else None, []
        members.append(line)
    yield title, members


def _origins(old: list[Line], new: list[Line]) -> dict[int, int]:
    """The most alike are paired first, and among equals the nearest."""
    if not old or not new:
        return {}
    reach = min(_REACH + abs(len(old) - len(new)), _MAX_REACH)
    old_words = [line.words or line.text for line in old]
    # Lines with the same target, or the same words around their numbers, find each other at any distance.
    twins: dict[str, list[int]] = {}
    for place, line in enumerate(old):
        twins.setdefault(line.target or line.shape, []).append(place)
    scores = []
    for place, line in enumerate(new):
        middle = place * len(old) // len(new)
        start, end = max(middle - reach, 0), middle + reach + 1
        words, same = line.words or line.text, twins.get(line.target or line.shape, [])
        near = {other: Indel.normalized_similarity(old_words[other], words) for other in same[:_REACH]}
        if len(same) != 1 or not line.words:
            found = process.extract(
                words,
                old_words[start:end],
                scorer=Indel.normalized_similarity,
                score_cutoff=_EDITED_LIKENESS,
                limit=None,
            )
            near |= {start + other: score for _, score, other in found}
        for other, score in near.items():
            if likeness := _likeness(old[other], line, score):
                scores.append((-likeness, abs(other - middle), line.at, old[other].at))
    origins: dict[int, int] = {}
    taken = set()
    for _, _, j, i in sorted(scores):
        if j not in origins and i not in taken:
            origins[j] = i
            taken.add(i)
    return origins


def _likeness(old: Line, new: Line, similarity: float) -> float:
    """From 0 to 1, where 0 means that the new line is no edit of the old. `similarity` is that of their characters."""
    if old.target and new.target:
        if old.target == new.target:
            return 1
        # Two addresses in a sitemap are two pages, and titles that differ only in a number are two releases.
        is_retitled = "](" in new.text and (old.words == new.words or old.shape != new.shape)
        return similarity if is_retitled and similarity >= _RETITLED_LIKENESS else 0
    if old.words and old.shape == new.shape:
        return max(similarity, _EDITED_LIKENESS)
    if similarity < _EDITED_LIKENESS or (new.text[0] == "|" and _are_different_rows(cells(old.text), cells(new.text))):
        return 0
    return similarity


def _are_different_rows(old: list[str], new: list[str]) -> bool:
    """Rows of one table look alike, so they are one row only if their names are alike or all else is the same."""
    if not old or not new:
        return False
    name = naming_cell(new)
    if name >= len(old) or old[name + 1 :] == new[name + 1 :]:
        return False
    return Indel.normalized_similarity(plain(old[name]), plain(new[name])) < _EDITED_LIKENESS
