"""The numbered pages of one list, such as an archive, and which of them changed only because the list moved along."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from pagewatch.sites.addresses import key_parts, page_key

_PAGE = r"(?:page|pagina|página|seite|strona|sida|sayfa|страница)"
_NAMED_PARAMETER = re.compile(rf"(?:[\w-]*{_PAGE}[\w-]*|p|pg|offset|start|from|skip|limitstart)=(\d{{1,9}})", re.I)
_ANY_PARAMETER = re.compile(r"[^=]+=(\d{1,9})")
_NUMBERED_PATH = re.compile(rf"(?:[/_-]({_PAGE}|index|p))?[/_-]?(?<!\d)(\d{{1,9}})(\.\w+)?$", re.IGNORECASE)
_LINK = re.compile(r"\[([^\[\]]*)\]\((https?://[^\s)]+)\)")
_POSITION = re.compile(
    rf"(?:{_PAGE} \d+|\b\d+ ?(?:[-–]|to) ?\d+(?= (?:of|von|de|sur|di|van|из) ))"
    r"(?: ?(?:of|von|de|sur|di|van|z|из|/) ?\d[\d,.]*)?",
    re.IGNORECASE,
)
_LIST_MARK = re.compile(r"^\s*(?:\d+\.|[-*]) ")
_PAGER_WORDS = re.compile(r"\d+|\b(?:next|prev|previous|first|last|older|newer)\b|[\W_]", re.IGNORECASE)


class Place(NamedTuple):
    series: str
    """The key that the list's first page has, if its address has no number."""
    number: int
    is_named: bool
    """The address calls the number a page's. Otherwise it may as well be an article's."""


def place_in_series(address: str) -> Place | None:
    host, path, query = key_parts(address)
    pairs = query.split("&") if query else []
    in_path = _NUMBERED_PATH.search(path)

    def without(pair: str | None, path: str = path) -> str:
        rest = "&".join(each for each in pairs if each != pair)
        return f"{host}{path}?{rest}" if rest else host + path

    if named := next(filter(None, map(_NAMED_PARAMETER.fullmatch, pairs)), None):
        return Place(without(named[0]), int(named[1]), not named[0].startswith("p="))
    if in_path:
        first = path[: in_path.start()] + ("" if in_path[1] else in_path[3] or "")
        return Place(without(None, first), int(in_path[2]), in_path[1] not in (None, "p"))
    other = next(filter(None, map(_ANY_PARAMETER.fullmatch, reversed(pairs))), None)
    return Place(without(other[0]), int(other[1]), False) if other else None


def only_shifted(series: str, pages: Sequence[tuple[str, str]], *, is_named: bool, reaches_the_end: bool) -> set[int]:
    """Which of a list's changed pages, given in order as their texts before and after, have no edit of their own.

    The pages are joined and compared as one text, in which an entry that goes on to the next page stays where it was.
    Unless the addresses name them as pages, only a line with a link is taken for an entry.
    """
    versions = [(_entry_lines(before, series), _entry_lines(after, series)) for before, after in pages]
    old, new = _joined(versions)
    edited, moved, inserted = set[int](), set[int](), 0
    deleted: list[_Line] = []
    for step in Indel.opcodes([line.text for line in old], [line.text for line in new]):
        went, came = old[step.src_start : step.src_end], new[step.dest_start : step.dest_end]
        if step.tag == "equal":
            pairs = [(a, b) for a, b in zip(went, came, strict=True) if not (a.is_steady and b.is_steady)]
            entries = (pair for pair in pairs if is_named or "](" in pair[0].text)
            moved.update(page for a, b in entries if a.page != b.page for page in (a.page, b.page))
            if any(not b.is_steady for _, b in pairs):
                edited.update(line.page for line in deleted if not line.is_steady)
                deleted = []
        else:
            edited.update(line.page for line in came if not line.is_steady)
            inserted += len(came)
            deleted += went
    # A list of a fixed length loses at its end about as much as it gains.
    if not (reaches_the_end and 2 * inserted <= 3 * len(deleted) <= 4.5 * inserted):
        edited.update(line.page for line in deleted if not line.is_steady)
    # Where a page is added to the list, the others may change in nothing but their links to its pages.
    moved.update(at for at, (before, after) in enumerate(versions) if moved and before == after)
    return moved - edited - {0}


class _Line(NamedTuple):
    text: str
    page: int
    is_steady: bool
    """It is in the part at the page's start or end that has not changed."""


def _joined(versions: list[tuple[list[str], list[str]]]) -> tuple[list[_Line], list[_Line]]:
    """Each page's heading and footer are left out, since they stand between the entries that move."""
    old: list[_Line] = []
    new: list[_Line] = []
    around_entries: set[str] = set()
    for page, (before, after) in enumerate(versions):
        start = _common_length(before, after)
        end = _common_length(before[start:][::-1], after[start:][::-1])
        counts = Counter(before) | Counter(after)
        for lines, joined in ((before, old), (after, new)):
            for at, text in enumerate(lines):
                is_steady = not start <= at < len(lines) - end
                if is_steady and counts[text] == 1:
                    around_entries.add(text)
                elif (before and after) or text not in around_entries:
                    joined.append(_Line(text, page, is_steady))
    return old, new


def _common_length(a: list[str], b: list[str]) -> int:
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _entry_lines(text: str, series: str) -> list[str]:
    """The lines without what depends on their page: ranks, "Page 2 of 9" and the links to the list's other pages."""

    def unless_to_the_list(link: re.Match[str]) -> str:
        try:
            place = place_in_series(link[2])
            is_to_the_list = page_key(link[2]) == series or (place is not None and place.series == series)
        except ValueError:
            return link[0]
        return "" if is_to_the_list and len(link[1]) <= 20 else link[0]

    lines = []
    for line in text.split("\n"):
        rest = _LINK.sub(unless_to_the_list, line)
        if rest == line or _PAGER_WORDS.sub("", _POSITION.sub("", rest)):
            lines.append(_POSITION.sub("", _LIST_MARK.sub("", rest)).rstrip(" -–|:,(").rstrip(" ()"))
    return [line for line in lines if line]
