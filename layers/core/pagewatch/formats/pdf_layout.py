"""Undo a PDF's line and page breaks, so that a few words added to a paragraph change one line of the text.

A PDF holds only the places of its characters. Lines are joined where those places show that the text wrapped, and the
result is split into sentences, whose ends do not move when it wraps differently. No word is left out.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pagewatch.formats.pdf_worker import SOFT_BREAK

# Distances are in multiples of the font size.
_MAX_LEADING = 2.7  # From one line to the next in a double-spaced paragraph.
_SINGLE_LEADING = 1.2
_LEADING_TOLERANCE = 0.2
_MARGIN_GAP = 0.6  # This much more than the usual leading sets a header or footer apart.
_MAX_INDENT = 4
_MIN_COLUMN = 11  # A narrower column is more likely a list than a paragraph.
_WIDE_COLUMN = 27  # A line of words as long as this is prose, whatever follows it.
_MAX_ADVANCE = 0.7  # Words average about 0.45 for each character. A table row has gaps, and so more.
_MAX_SIZE_RATIO = 1.12  # A word in another typeface differs by less than this, and a heading usually by more.
_SLACK = 2.5  # Room for the error in estimating the width of a word, and for a ragged right edge.
_MIN_SPACE = 0.1

_MARGIN_LINES = 3
_MAX_LINE = 1000  # In characters.

_SQUARE_SCRIPT = re.compile(r"[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")  # Chinese and Japanese use no spaces.
_FULL_WIDTH = re.compile(r"[\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef]")
_ITEM_START = re.compile(r"[•◦▪‣●■·*\uf000-\uf8ff]|[-–] |\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{1,4})[.)] ")
_ENDS_IN_FIGURE = re.compile(r"\d ?[%€$£]?$")
# A shorter word before the full stop may be an initial, a title or the number of a heading.
_SENTENCE_END = re.compile(
    r"(?:[.!?](?<=[^\W\d]{3}.)|[.!?](?<= [a-z]{2}.)|\.(?<=[)”\"]\.))[)”\"]? (?=\w)|[。！？][」）]?"
)
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"[^\W\d]++(?:-[^\W\d]++)*+")
_BROKEN_WORD = re.compile(rf"(?<![^\W\d])([^\W\d]*+){SOFT_BREAK}(?=([^\W\d]*+))")


class PrintedLine(NamedTuple):
    """Distances are in points, from the bottom left corner of the page."""

    text: str
    left: float
    right: float
    baseline: float
    size: float

    @property
    def advance(self) -> float:
        """The average width of a character."""
        return (self.right - self.left) / len(self.text)


def unwrapped(pages: list[list[PrintedLine]]) -> list[str]:
    """The sentences and other lines of the pages. Running headers and footers come last, each once."""
    bodies, running = _without_running_lines([_whole_lines(page) for page in pages])
    paragraphs: list[list[str]] = []
    previous: list[PrintedLine] = []
    for block in (block for body in bodies for block in _blocks(body)):
        parts = list(_paragraphs(block))
        if previous and _carries_over(previous, block):
            paragraphs[-1] += parts.pop(0)
        paragraphs += parts
        previous = block
    text = _mend_hyphens("\n".join([*map(_joined, paragraphs), *running]))
    return [sentence for paragraph in text.split("\n") for sentence in _sentences(paragraph)]


def _whole_lines(page: list[PrintedLine]) -> list[PrintedLine]:
    """PDFium ends a line at a raised footnote mark. The pieces are put together again."""
    whole = page[:1]
    for piece in page[1:]:
        line = whole[-1]
        is_beside = abs(piece.left - line.right) < line.size and abs(piece.baseline - line.baseline) < line.size / 2
        if is_beside and len(line.text) < _MAX_LINE:
            space = " " if piece.left - line.right > _MIN_SPACE * line.size else ""
            whole[-1] = line._replace(text=line.text + space + piece.text, right=piece.right)
        else:
            whole.append(piece)
    return whole


def _without_running_lines(pages: list[list[PrintedLine]]) -> tuple[list[list[PrintedLine]], list[str]]:
    """A running line is near the top or bottom, and at the same place on many pages with only its numbers changed."""
    margins = [set(_margin_lines(page)) for page in pages]
    places = Counter(place for margin in margins for place in set(map(_place, margin)))
    enough = max(2, min(len(pages) // 2, 3))
    bodies: list[list[PrintedLine]] = []
    running: dict[str, None] = {}
    for page, margin in zip(pages, margins, strict=True):
        repeated = {line for line in margin if places[_place(line)] >= enough}
        bodies.append([line for line in page if line not in repeated])
        running |= dict.fromkeys(line.text for line in page if line in repeated)
    return bodies, list(running)


def _margin_lines(page: list[PrintedLine]) -> Iterator[PrintedLine]:
    """The first and last few lines, if a gap sets them apart. The rows of a long table have no such gap."""
    gap = _usual_leading(page) + _MARGIN_GAP
    upward = sorted(page, key=lambda line: line.baseline)
    for inward in (upward, upward[::-1]):
        for count, (line, following) in enumerate(pairwise(inward[: _MARGIN_LINES + 1]), 1):
            if abs(following.baseline - line.baseline) > gap * line.size:
                yield from inward[:count]
                break


def _place(line: PrintedLine) -> tuple[str, int]:
    return _DIGITS.sub("0", line.text), round(line.baseline)


def _blocks(body: list[PrintedLine]) -> Iterator[list[PrintedLine]]:
    """Runs of lines of one size that stand under each other at the page's usual distance."""
    widest = _usual_leading(body) + _LEADING_TOLERANCE
    start = 0
    for end, (above, below) in enumerate(pairwise(body), 1):
        step = above.baseline - below.baseline
        is_under = 0 < step <= widest * above.size and below.left <= above.left + _MAX_INDENT * above.size
        if not (is_under and below.right > above.left and _is_same_size(above, below)):
            yield body[start:end]
            start = end
    if body:
        yield body[start:]


def _usual_leading(page: list[PrintedLine]) -> float:
    """The distance between the lines of a paragraph: the smallest of those that are common on the page."""
    steps = (round((a.baseline - b.baseline) / a.size, 1) for a, b in pairwise(page) if a.size > 0)
    counts = Counter(step for step in steps if 1 <= step <= _MAX_LEADING)
    common = (step for step, count in counts.items() if 4 * count >= max(counts.values()))
    return max(min(common, default=0), _SINGLE_LEADING)


def _paragraphs(block: list[PrintedLine]) -> Iterator[list[str]]:
    edge = max(line.right for line in block)
    wraps = [_may_wrap(above, below, edge) for above, below in pairwise(block)]
    # The longest line of any list reaches the edge too, so there must be a further sign of prose.
    is_prose = any(wrap and _reads_on(block[n], block[n + 1]) for n, wrap in enumerate(wraps))
    paragraph = [block[0].text]
    for line, wrap in zip(block[1:], wraps, strict=True):
        if not ((wrap and is_prose) or paragraph[-1].endswith(SOFT_BREAK)):
            yield paragraph
            paragraph = []
        paragraph.append(line.text)
    yield paragraph


def _may_wrap(above: PrintedLine, below: PrintedLine, edge: float) -> bool:
    """Whether `above` is a line of words that had no room for the first word of `below`."""
    word = 1 if _SQUARE_SCRIPT.match(below.text) else len(below.text.partition(" ")[0]) + 1
    max_advance = _MAX_ADVANCE * (2 if _FULL_WIDTH.search(above.text) else 1)
    return (
        above.right + word * above.advance + _SLACK * above.size > edge
        and above.right - above.left >= _MIN_COLUMN * above.size
        and above.advance <= max_advance * above.size
        and not _ITEM_START.match(below.text)
        and not (_ENDS_IN_FIGURE.search(above.text) and _ENDS_IN_FIGURE.search(below.text))
    )


def _reads_on(above: PrintedLine, below: PrintedLine) -> bool:
    in_mid_sentence = below.text[0].islower() or (_SQUARE_SCRIPT.match(above.text[-1]) and "。" in below.text)
    return bool(in_mid_sentence) or above.right - above.left >= _WIDE_COLUMN * above.size


def _carries_over(previous: list[PrintedLine], block: list[PrintedLine]) -> bool:
    """Whether a sentence goes on at the top of the next column or page."""
    above, below = previous[-1], block[0]
    edge = max(line.right for line in previous)
    return (
        below.baseline > above.baseline
        and _is_same_size(above, below)
        and not above.text.endswith((".", "!", "?", ":", "。"))
        and _may_wrap(above, below, edge)
        and _reads_on(above, below)
    )


def _is_same_size(one: PrintedLine, other: PrintedLine) -> bool:
    return max(one.size, other.size) <= _MAX_SIZE_RATIO * min(one.size, other.size)


def _joined(lines: list[str]) -> str:
    spaced = (line if line[-1] == SOFT_BREAK or _SQUARE_SCRIPT.match(line[-1]) else line + " " for line in lines)
    return "".join(spaced).rstrip()


def _sentences(paragraph: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(paragraph):
        if paragraph[end.end() : end.end() + 1].isupper() or end[0][-1] != " ":
            yield paragraph[start : end.end()].strip()
            start = end.end()
    if rest := paragraph[start:].strip():
        yield rest


def _mend_hyphens(text: str) -> str:
    """A hyphen at the end of a line stays if the document spells that word with one elsewhere, and goes if without.

    For a word that occurs only once, the document's habit decides: some programs hyphenate, and others never do.
    """
    if SOFT_BREAK not in text:
        return text
    words = set(_WORD.findall(text.lower()))

    def evidence(broken: re.Match[str]) -> int:
        return (f"{broken[1]}{broken[2]}".lower() in words) - (f"{broken[1]}-{broken[2]}".lower() in words)

    hyphenates = sum(map(evidence, _BROKEN_WORD.finditer(text))) > 0

    def mended(broken: re.Match[str]) -> str:
        is_one_word = evidence(broken) > 0 or (evidence(broken) == 0 and hyphenates and broken[2].islower())
        return broken[1] if is_one_word and broken[1] and broken[2] else broken[1] + "-"

    return _BROKEN_WORD.sub(mended, text)
