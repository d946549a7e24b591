"""The marks that a page's markdown carries, and how to read a line without them. Nothing else parses them."""

from __future__ import annotations

import re
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

HIDDEN_OPENER, HIDDEN_CLOSER = "{hidden: ", "}"
"""These enclose, line by line, what the page holds but does not show."""

TARGET = re.compile(r"\]\(((?:[^\s()]++|\([^\s()]*+\))*+)\)")
"""The end of a link or a picture, from the bracket that closes its text. The group is its address."""

HEADING = re.compile(r"#{1,6} ")

# The text of a link may hold a picture, or words in brackets. Starting at one of two literals keeps the scan quick.
_LINK = re.compile(rf"(!\[|\[)(?<!\\\[)((?:[^\[\]\\]++|\\.|\[(?:[^\[\]\\]++|\\.)*+\])*+){TARGET.pattern}")
_MAX_ENTRY_NAME = 2_000
_ENTRY = re.compile(r"- (https?://\S+(?= · |\Z)|\[.*?\]\(\S*\)(?= · ))")
_HIDDEN = re.compile(r"\{hidden: ((?:[^{}\n]|\{[^{}\n]*+\})*+)\}")
_STRUCK = re.compile(r"~~([^~]++)~~")
_BLOCK_MARKS = re.compile(r"[\s>]*+(?:[-*+] )*+(?:#{1,6} )?")
_INLINE_MARKS = re.compile(r"\\([\\`*_\[\]|#<>~])|\*\*|`|~~+|\{hidden: ")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_DECORATION = re.compile(r"\s*+(?:\|[ :|]*+---[- :|]*+|```|~~~~)?")


class Link(NamedTuple):
    """A link or a picture. `start` and `end` are the offsets of all of its markup."""

    text: str
    target: str
    is_picture: bool
    start: int
    end: int


def plain(line: str, *, pictures: bool = True, states: bool = True) -> str:
    """A line's words, with no markup. A table's cells are joined by commas.

    A picture is read as its description, or left out. With `states`, "(hidden)" or "(struck out)" follows such words.
    """
    if row := cells(line):
        if "![" in line:  # A cell that has only a picture may turn out to be empty.
            row = [unlinked(cell, pictures=pictures).strip() for cell in row]
        return _inline(", ".join(filter(None, row)), pictures, states)
    marks = _BLOCK_MARKS.match(line)
    return _inline(line[marks.end() :] if marks else line, pictures, states)


def _inline(text: str, pictures: bool, states: bool) -> str:
    if "](" in text:
        text = unlinked(text, pictures=pictures)
    if HIDDEN_OPENER in text:
        text = _HIDDEN.sub(lambda part: _in_state(part[1], "hidden" if states else ""), text)
    if "~~" in text:
        text = _STRUCK.sub(lambda part: _in_state(part[1], "struck out" if states else ""), text)
    if "\\" in text or "**" in text or "`" in text or "~~" in text or HIDDEN_OPENER in text:
        text = _INLINE_MARKS.sub(r"\1", text)
    return " ".join(text.split()) if "  " in text or not text.isprintable() else text.strip()


def _in_state(words: str, state: str) -> str:
    return f"{words} ({state})" if state and words.strip() else words


def links(text: str) -> list[Link]:
    """The links and pictures of a line or of a whole text, in order. A picture in a link follows that link."""
    found = []
    for link in _LINK.finditer(text) if "](" in text else ():
        inner = _LINK.finditer(text, *link.span(2)) if "](" in link[2] else ()
        found += [Link(part[2], part[3], part[1] == "![", *part.span()) for part in (link, *inner)]
    return found


def unlinked(text: str, *, pictures: bool = True) -> str:
    """The text with each link as its words, and with its other marks as they are."""
    for _ in range(2):  # The second pass reads a picture that was in a link.
        if "](" in text:
            text = _LINK.sub(itemgetter(2) if pictures or "![" not in text else _text_unless_picture, text)
    return without_targets(text) if "](" in text else text  # The brackets of such a link's text are not balanced.


def _text_unless_picture(link: re.Match[str]) -> str:
    return "" if link[1] == "![" else link[2]


def without_links(line: str) -> tuple[str, int]:
    """What is left of a line when its links and pictures are taken out with their words, and how many there were."""
    return _LINK.subn("", line)


def without_targets(text: str, replacement: str = "") -> str:
    """A line or a whole text without the addresses of its links and pictures. It is far quicker than `plain`."""
    return TARGET.sub(replacement, text)


def without_hidden(text: str) -> str:
    """Only the part of the text that a visitor sees without opening anything."""
    return _HIDDEN.sub("", text) if HIDDEN_OPENER in text else text


def revealed(text: str) -> str:
    """The text as it would be if nothing in it were hidden."""
    return _HIDDEN.sub(r"\1", text) if HIDDEN_OPENER in text else text


def is_decoration(line: str) -> bool:
    """Whether this is a blank line, the rule under a table's header or the fence of a code block."""
    return not line or (line[-1] in "|`~" and bool(_DECORATION.fullmatch(line)))


def entry_name(line: str) -> str | None:
    """For an entry of a sitemap or a feed, its address or its linked title, which its other fields follow."""
    entry = _ENTRY.match(line, 0, _MAX_ENTRY_NAME)
    return entry[1] if entry else None


def cells(line: str) -> list[str]:
    """The cells of a table row. Any other line has none."""
    if not _is_row(line):
        return []
    return list(map(str.strip, (_CELL_BORDER.split(line) if "\\" in line else line.split("|"))[1:-1]))


def cell_bounds(line: str) -> list[tuple[int, int]]:
    """The offsets at which each cell of a table row starts and ends, with the spaces around it."""
    borders = _CELL_BORDER.finditer(line) if _is_row(line) else ()
    return [(left.end(), right.start()) for left, right in pairwise(borders)]


def _is_row(line: str) -> bool:
    return line.endswith("|") and line.lstrip().startswith("|")
