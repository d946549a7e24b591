"""Two texts as one run of paragraphs and table rows, in which what went and what came are marked.

Without the added pieces it reads as the old text, and without the removed ones as the new.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from pagewatch.diff.marks import HEADING, cells, is_decoration, links, plain
from pagewatch.diff.pairing import Pairing, pair_lines
from pagewatch.diff.words import changed_spans

Fate = Literal["same", "removed", "added", "edited"]
Style = Literal["paragraph", "heading", "item", "code", "row", "gap"]

_CONTEXT = 3
_MAX_COLUMNS = 63
"""Word's limit. A wider row is shown as a paragraph."""
_MAX_DEPTH = 6
_BULLET = re.compile(r"( *)[-*+] ")
_FENCE = re.compile(r"\s*(?:```|~~~~)")
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class Piece(NamedTuple):
    fate: Fate
    text: str


class Block(NamedTuple):
    """Only a row has more than one cell."""

    fate: Fate
    style: Style
    level: int
    """Of a heading or a list's item, from 1. For a row it is 1 if that is a table's header."""
    cells: list[list[Piece]]


class _Shown(NamedTuple):
    style: Style
    level: int
    cells: list[str]

    @property
    def shape(self) -> tuple[Style, int, int]:
        return self.style, self.level, len(self.cells)

    def whole(self, fate: Fate) -> Block:
        return Block(fate, self.style, self.level, [[Piece(fate, text)] if text else [] for text in self.cells])


class _Text:
    """One version's lines as a reader sees them."""

    def __init__(self, lines: list[str], is_markdown: bool) -> None:
        self.lines = lines
        self._verbatim = set(_fenced(lines)) if is_markdown else range(len(lines))

    def shown(self, number: int, *, unlike: str | None = None, with_marks: bool = False) -> _Shown:
        """A link is followed by its address if the line `unlike` lacks that address."""
        line = writable(self.lines[number])
        if number in self._verbatim:
            return _Shown("code", 0, [line])
        line = line if unlike is None else _with_addresses(line, {link.target for link in links(unlike)})
        if 0 < len(row := cells(line)) <= _MAX_COLUMNS:
            following = "".join(self.lines[number + 1 : number + 2])
            is_header = following.endswith("|") and is_decoration(following)
            # The dash keeps a cell's own first mark from being read as the start of a list or a quotation.
            return _Shown("row", int(is_header), [each if with_marks else plain(f"—{each}")[1:] for each in row])
        text = (line if with_marks else plain(line)) or plain(_with_addresses(line, set())) or line
        if heading := HEADING.match(line):
            return _Shown("heading", heading.end() - 1, [text])
        if bullet := _BULLET.match(line):
            return _Shown("item", min(len(bullet[1]) // 2 + 1, _MAX_DEPTH), [text])
        return _Shown("paragraph", 0, [text])


def marked_blocks(old_text: str, new_text: str, *, is_markdown: bool, whole: bool = True) -> list[Block]:
    """Unless `whole`, a long stretch with no change is one block that says how many lines it stands for."""
    pairing = pair_lines(old_text, new_text)
    old, new = _Text(pairing.old, is_markdown), _Text(pairing.new, is_markdown)

    def is_same(pair: tuple[int | None, int | None]) -> bool:
        i, j = pair
        return i is not None and j is not None and old.lines[i] == new.lines[j]

    blocks: list[Block] = []
    for same, run in groupby(_in_both_orders(pairing), is_same):
        pairs = list(run)
        left_out = len(pairs) - 2 * _CONTEXT if same and not whole else 0
        for at, (i, j) in enumerate(pairs[:_CONTEXT] + pairs[-_CONTEXT:] if left_out > 1 else pairs):
            if left_out > 1 and at == _CONTEXT:
                blocks.append(_Shown("gap", 0, [f"[{left_out:,} unchanged lines are left out]"]).whole("same"))
            blocks += _blocks(old, new, i, j)
    return blocks


def _blocks(old: _Text, new: _Text, i: int | None, j: int | None) -> list[Block]:
    if i is None or j is None:
        return [new.shown(j or 0).whole("added") if i is None else old.shown(i).whole("removed")]
    if old.lines[i] == new.lines[j]:
        was, now = old.shown(i), new.shown(j)
        if was.cells == now.cells:
            return [now.whole("same")]
    else:
        was, now = old.shown(i, unlike=new.lines[j]), new.shown(j, unlike=old.lines[i])
    if was == now:  # Only marks such as those for bold differ, and no change may go unseen.
        was, now = old.shown(i, with_marks=True), new.shown(j, with_marks=True)
    if was.shape != now.shape:
        return [was.whole("removed"), now.whole("added")]
    pieces = [list(_pieces(*texts)) for texts in zip(was.cells, now.cells, strict=True)]
    return [Block("same" if was == now else "edited", now.style, now.level, pieces)]


def _pieces(old: str, new: str) -> Iterator[Piece]:
    at = 0
    for span in changed_spans(old, new):
        pieces = [
            Piece("same", old[at : span.old_start]),
            Piece("removed", old[span.old_start : span.old_end]),
            Piece("added", new[span.new_start : span.new_end]),
        ]
        yield from (piece for piece in pieces if piece.text)
        at = span.old_end
    if old[at:]:
        yield Piece("same", old[at:])


def _in_both_orders(pairing: Pairing) -> Iterator[tuple[int | None, int | None]]:
    """The numbers of the lines. A line that has moved is removed where it was, and added where it is."""
    paired = [(row.old, row.new) for row in pairing.rows() if row.old is not None and row.new is not None]
    old_at = new_at = 0
    for i, j in [*_longest_in_order(paired), (len(pairing.old), len(pairing.new))]:
        yield from ((n, None) for n in range(old_at, i) if not is_decoration(pairing.old[n]))
        yield from ((None, n) for n in range(new_at, j) if not is_decoration(pairing.new[n]))
        if i < len(pairing.old):
            yield i, j
        old_at, new_at = i + 1, j + 1


def _longest_in_order(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most pairs whose first numbers rise, as their second ones already do."""
    ends: list[int] = []
    lengths = []
    for i, _ in pairs:
        lengths.append(length := bisect_left(ends, i))
        ends[length : length + 1] = [i]
    kept: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(kept) - 1:
            kept.append(pair)
    return kept[::-1]


def _fenced(lines: list[str]) -> Iterator[int]:
    is_inside = False
    for number, line in enumerate(lines):
        if _FENCE.fullmatch(line):
            is_inside = not is_inside
        elif is_inside:
            yield number


def _with_addresses(line: str, known: set[str]) -> str:
    ends = sorted({(link.end, link.target) for link in links(line) if link.target not in known})
    starts = [0, *(end for end, _ in ends)]
    parts = [f"{line[start:end]} <{target}>" for start, (end, target) in zip(starts, ends, strict=False)]
    return "".join(parts) + line[starts[-1] :]


def grouped(blocks: list[Block]) -> Iterator[list[Block]]:
    """Each table's rows together, and every other block alone."""
    table: list[Block] = []
    for block in blocks:
        replaces_header = table and table[-1].level and (table[-1].fate, block.fate) == ("removed", "added")
        if table and (block.style != "row" or (block.level and not replaces_header)):
            yield table
            table = []
        if block.style == "row":
            table.append(block)
        else:
            yield [block]
    if table:
        yield table


def writable(text: str) -> str:
    """Without the characters that neither XML nor HTML can hold."""
    return _UNWRITABLE.sub("\ufffd", text)
