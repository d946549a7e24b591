"""The words that differ between two versions of a line."""

from __future__ import annotations

import re
from itertools import accumulate, islice
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from pagewatch.diff.edit_script import edit_script
from pagewatch.diff.marks import HIDDEN_OPENER, TARGET, cell_bounds

MAX_WORDS = 20_000
"""What follows this many words in a line counts as one word."""

# Scripts that put no space between words: Thai, Lao, Myanmar, Khmer, kana, Han and their punctuation.
# Full-width digits and separators are not among them, because they belong to a number.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff01-\uff0f\uff1a-\uff20\uff61-\uff9f\U00020000-\U0003ffff"
)
_HAN = "[\u3005\u3400-\u9fff]"
# With no dictionary, a word there is a run of katakana, a short run of Han characters, or a letter with its signs.
_UNSPACED_WORD = (
    rf"[\u30a1-\u30fa\u30fc\uff66-\uff9f]++|(?<!{_HAN}){_HAN}{{2,4}}+(?!{_HAN})"
    r"|[\u0e01-\u0e30][\u0e31\u0e33-\u0e3a\u0e47-\u0e4e]++"
)
_LETTER = rf"[^\s\[\](){{}}|.,;:!?\"“”„«»‹~`{_UNSPACED}]"
# A number with spaces between its thousands is one word, and so is a date in Chinese or Japanese.
_NUMBER = r"\d{1,3}(?:[ \xa0\u202f]\d{3})++(?:[.,]\d+)?(?!\w)|(?:\d{4}年)?\d\d?月\d\d?日"
_MARK = rf"{TARGET.pattern}|{re.escape(HIDDEN_OPENER)}|‹[a-z ]{{1,20}}›|~~[^~]{{1,40}}~~|~~"
# Punctuation belongs to a word only inside it, as in 1,200.50 or a URL. Each word takes the space before it.
_WORD = re.compile(
    rf"\s*+(?:{_NUMBER}|{_LETTER}++(?:(?:[.,;:!?]++|(?<=\d)[，．](?=\d)){_LETTER}++)*+|{_MARK}|{_UNSPACED_WORD}|\S)|\s+"
)
_LONE_CHARACTER = re.compile(f"[{_UNSPACED}]")
# This many characters on either side of a difference are enough to see where its words begin and end.
_MARGIN = 48


class Span(NamedTuple):
    """`old_line[old_start:old_end]` became `new_line[new_start:new_end]`. Either may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int
    cell: int | None = None
    """In a table's row, the index of the cell that holds it."""


def changed_spans(old_line: str, new_line: str) -> list[Span]:
    """The words that differ, in order. All that lies between them is the same in both lines.

    Two rows of a table with as many cells are compared cell by cell. The target of a link is one word.
    """
    old_cells, new_cells = cell_bounds(old_line), cell_bounds(new_line)
    if not old_cells or len(old_cells) != len(new_cells) or old_cells[0][0] != new_cells[0][0]:
        return _spans(old_line, new_line)
    return [
        Span(i + span.old_start, i + span.old_end, j + span.new_start, j + span.new_end, cell)
        for cell, ((i, old_end), (j, new_end)) in enumerate(zip(old_cells, new_cells, strict=True))
        for span in _spans(old_line[i:old_end], new_line[j:new_end])
    ]


def _spans(old_text: str, new_text: str) -> list[Span]:
    if old_text == new_text:
        return []
    # Most of a long paragraph is the same at both ends, and need not be cut into words.
    start = max(old_text.rfind(" ", 0, max(Prefix.similarity(old_text, new_text) - _MARGIN, 0)), 0)
    same_end = Postfix.similarity(old_text[start:], new_text[start:])
    space = old_text.find(" ", len(old_text) - same_end + _MARGIN)
    end = space - len(old_text) if space > 0 else None
    old, new = _words(old_text[start:end]), _words(new_text[start:end])
    old_offsets, new_offsets = (list(accumulate(map(len, words), initial=start)) for words in (old, new))
    spans: list[Span] = []
    for i1, i2, j1, j2 in edit_script(old, new):
        old_start, new_start = old_offsets[i1], new_offsets[j1]
        if spans and _LONE_CHARACTER.fullmatch(old_text, spans[-1].old_end, old_start):
            old_start, _, new_start, _, _ = spans.pop()  # One character in common is chance.
        elif i1 < i2 and j1 < j2 and old[i1][0] == new[j1][0] == " ":
            old_start, new_start = old_start + 1, new_start + 1
        spans.append(Span(old_start, old_offsets[i2], new_start, new_offsets[j2]))
    return spans


def count_words(text: str) -> int:
    return len(_words(text))


def _words(line: str) -> list[str]:
    words = [word[0] for word in islice(_WORD.finditer(line), MAX_WORDS)]
    return [*words, line[sum(map(len, words)) :]] if len(words) == MAX_WORDS else words
