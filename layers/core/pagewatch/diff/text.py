"""Normalising and hashing a text, and its line diff as unified text and as a syntax tree."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from pagewatch.diff.edit_script import Edit, edit_script
from pagewatch.errors import TooLarge

MAX_LINES = 200_000
MAX_TREE_LINES = 5_000
CONTEXT = 3

_WHITE_SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
_PAGE = re.compile(r"^@@ (https?:\S+) @@\n", re.MULTILINE)


def diffs_by_page(diff_text: str) -> list[tuple[str, str]]:
    """The diff of a site names each page before its changes. What stands before the first has an empty address."""
    parts = ["", *_PAGE.split(diff_text)]
    return list(zip(parts[::2], parts[1::2], strict=True))


def normalise(text: str) -> str:
    """The text with LF line ends, no trailing white space, and no blank lines in a row or at either end."""
    return "\n".join(normalised_lines(text))


def normalised_lines(text: str) -> list[str]:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # A bare `rstrip()` is twice as quick, but also removes four control characters that are not White_Space.
    spaces = _WHITE_SPACE if "\x1c" in text or "\x1d" in text or "\x1e" in text or "\x1f" in text else None
    lines = [line.rstrip(spaces) for line in split_lines(text)]
    if not all(lines):
        lines = [line for before, line in pairwise(["", *lines]) if line or before]
    return lines if not lines or lines[-1] else lines[:-1]


def content_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def split_lines(text: str) -> list[str]:
    """Only LF ends a line, and an empty text has none."""
    lines = text.split("\n", MAX_LINES) if text else []
    if len(lines) > MAX_LINES:
        raise TooLarge(
            f"The text has more than {MAX_LINES:,} lines. Compare a part of it, for example with a selector.",
            code="too_many_lines",
        )
    return lines


def unified(old: str, new: str) -> str:
    """The unified diff of two normalised texts; empty if they are equal."""
    return LineDiff(split_lines(old), split_lines(new)).unified()


class LineDiff:
    """One edit script between the lines of two texts, so that its two renderings cannot disagree."""

    def __init__(self, old: list[str], new: list[str], edits: list[Edit] | None = None) -> None:
        self.old, self.new = old, new
        self.edits = edit_script(old, new) if edits is None else edits
        self._hunks = [_hunk(group, len(old)) for group in _grouped(self.edits)]

    def unified(self) -> str:
        parts: list[str] = []
        for header, (at, end, _, _), edits in self._hunks:
            parts.append(header)
            for i1, i2, j1, j2 in edits:
                parts += _marked(" ", self.old[at:i1]) + _marked("-", self.old[i1:i2]) + _marked("+", self.new[j1:j2])
                at = i2
            parts += _marked(" ", self.old[at:end])
        return "\n".join(parts)

    def tree(self) -> dict[str, Any]:
        """The diff in the parse-diff library's shape. The counts cover the whole diff, even if its lines are cut."""
        chunks = []
        room = MAX_TREE_LINES
        for header, span, edits in self._hunks:
            changes = list(islice(self._changes(edits, span), room + 1))
            if room:
                chunks.append({"content": header, **_ranges(span), "changes": changes[:room]})
            room -= len(changes)
            if room < 0:
                break
        counts = {
            "additions": sum(j2 - j1 for _, _, j1, j2 in self.edits),
            "deletions": sum(i2 - i1 for i1, i2, _, _ in self.edits),
        }
        tree = {"files": [{"from": "previous", "to": "current", **counts, "chunks": chunks}], **counts}
        return {**tree, "truncated": True} if room < 0 else tree

    def _changes(self, edits: list[Edit], span: Edit) -> Iterator[dict[str, Any]]:
        old, new = self.old, self.new
        at, old_end, _, new_end = span
        for i1, i2, j1, j2 in (*edits, (old_end, old_end, new_end, new_end)):
            for i in range(at, i1):
                yield {"type": "normal", "ln1": i + 1, "ln2": i + 1 + j1 - i1, "content": old[i]}
            for i in range(i1, i2):
                yield {"type": "del", "ln": i + 1, "content": old[i]}
            for j in range(j1, j2):
                yield {"type": "add", "ln": j + 1, "content": new[j]}
            at = i2


def _grouped(edits: list[Edit]) -> list[list[Edit]]:
    """Group into one hunk the edits whose context lines would touch."""
    groups: list[list[Edit]] = []
    for edit in edits:
        if groups and edit[0] - groups[-1][-1][1] <= 2 * CONTEXT:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


def _hunk(edits: list[Edit], old_length: int) -> tuple[str, Edit, list[Edit]]:
    """A hunk's header, the lines that it covers with its context, and its edits."""
    (i1, _, j1, _), (_, i2, _, j2) = edits[0], edits[-1]
    before, after = min(CONTEXT, i1), min(CONTEXT, old_length - i2)
    span = i1 - before, i2 + after, j1 - before, j2 + after
    return "@@ -{},{} +{},{} @@".format(*_ranges(span).values()), span, edits


def _ranges(span: Edit) -> dict[str, int]:
    """Lines count from 1, and an empty range is named by the line before it."""
    i1, i2, j1, j2 = span
    return {"oldStart": i1 + (i2 > i1), "oldLines": i2 - i1, "newStart": j1 + (j2 > j1), "newLines": j2 - j1}


def _marked(mark: str, lines: list[str]) -> list[str]:
    return [mark + f"\n{mark}".join(lines)] if lines else []
