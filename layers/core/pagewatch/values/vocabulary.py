"""Find any of thousands of words in a text. Python's own patterns take far too long to compile at that size."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

import re2  # type: ignore[import-untyped]

# Thai, Lao, Myanmar, Khmer, Chinese and Japanese put no space between words, and Korean none after a number's unit.
_UNSPACED = (("\u0e00", "\u109f"), ("\u1780", "\u17ff"), ("\u3000", "\ud7ff"))
_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")

DIGIT = r"[0-9٠-٩۰-۹०-९০-৯੦-੯૦-૯୦-୯௦-௯౦-౯೦-೯൦-൯๐-๙໐-໙၀-၉០-៩０-９]"
r"""A digit in any script, for RE2, whose `\d` knows only ASCII."""


class Vocabulary:
    """Words, or phrases, that are looked for at one place in a text. They are given in lower case."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = frozenset(words)
        self._longest = max(map(len, self._words))
        self._by_first, self._by_last = (_lengths_by_letter(self._words, at) for at in (0, -1))

    def starting_at(self, text: str, start: int) -> list[tuple[str, int]]:
        """Each word that starts here or after one space, with its end. The longest comes first."""
        start += text[start : start + 1].isspace()
        ahead = folded(text[start : start + self._longest])
        if not (lengths := self._by_first.get(ahead[:1])):
            return []
        return [(word, start + size) for size in lengths if (word := ahead[:size]) in self._words and len(word) == size]

    def ending_at(self, text: str, end: int) -> list[tuple[str, int]]:
        """Each whole word that ends here or before one space, with its start. The longest comes first."""
        end -= text[end - 1 : end].isspace()
        behind = folded(text[max(0, end - self._longest) : end])
        if not (lengths := self._by_last.get(behind[-1:])):
            return []
        return [
            (word, end - size)
            for size in lengths
            if (word := behind[-size:]) in self._words and len(word) == size and not splits_a_word(text, end - size)
        ]


def _lengths_by_letter(words: Iterable[str], at: int) -> dict[str, list[int]]:
    """For each letter, how long the words are that have it at this place, from the longest down."""
    lengths: dict[str, set[int]] = {}
    for word in words:
        lengths.setdefault(word[at], set()).add(len(word))
    return {letter: sorted(found, reverse=True) for letter, found in lengths.items()}


def folded(text: str) -> str:
    """The text as words are listed. It keeps its length, which the lower case of "İ" would not."""
    if text.isascii():
        return text.lower()
    return text.replace("İ", "i").lower().replace("’", "'").replace("\u00a0", " ").replace("\u202f", " ")


def splits_a_word(text: str, at: int) -> bool:
    """Whether there is a letter on each side of this place, in a script that puts spaces between words."""
    return 0 < at < len(text) and _is_spaced_letter(text[at - 1]) and _is_spaced_letter(text[at])


def _is_spaced_letter(character: str) -> bool:
    if character.isascii():
        return character.isalpha()
    is_letter = unicodedata.category(character)[0] in "LM"
    return is_letter and not any(first <= character <= last for first, last in _UNSPACED)


def any_of(words: Iterable[str], *, whole: bool = False) -> str:
    r"""An RE2 pattern for any of the words. RE2's `\b` knows only ASCII, so `whole` holds only at such a letter."""

    def edge(letter: str) -> str:
        return r"\b" if whole and letter.isascii() and letter.isalpha() else ""

    escaped = (edge(word[0]) + _SPECIAL.sub(r"\\\g<0>", word) + edge(word[-1]) for word in sorted(set(words)))
    return "(?:" + "|".join(escaped).replace("'", "['’]") + ")"


def find_all(pattern: str, text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each match of an RE2 pattern, in any letter case. The longest alternative wins."""
    data, done, end = _encoded(text), 0, 0
    for match in _compiled(pattern).finditer(data):
        first, last = match.span()
        start = end + len(data[done:first].decode())
        done, end = last, start + len(data[first:last].decode())
        yield start, end


@lru_cache(maxsize=1)
def _encoded(text: str) -> bytes:
    """Several patterns search the same page in a row, and encoding it takes about half as long as a search."""
    return text.encode(errors="replace")


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.longest_match = options.never_capture = True
    return re2.compile(f"(?i){pattern}".encode(), options)
