"""Count a phrase in a text as a reader would, whatever its case, spacing, markup or style of quotes. Pure."""

from __future__ import annotations

import operator
import re
import unicodedata

from pagewatch.diff.marks import TARGET, without_hidden

_MARKUP = re.compile(rf"{TARGET.pattern}|[\\\[\]*`~]")
_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‛′´ʼ", "'") | dict.fromkeys("“”„‟″«»", '"') | dict.fromkeys("‐‑‒–—−", "-")
)


def occurrences(phrases: list[str], text: str) -> list[int]:
    readable = as_read(text) if phrases else ""
    return [readable.count(as_read(phrase)) for phrase in phrases]


def any_more_often(phrases: list[str], text: str, than: str) -> bool:
    """Occurrences are counted, so a second listing with the word, or one of two "sold out" going, is news too.

    So is a phrase that was in the page all along and has been revealed or hidden.
    """
    pairs = [(text, than), (without_hidden(text), without_hidden(than))] if phrases else []
    return any(any(map(operator.gt, occurrences(phrases, one), occurrences(phrases, other))) for one, other in pairs)


def as_read(text: str) -> str:
    plain = unicodedata.normalize("NFKC", _MARKUP.sub("", text).translate(_PUNCTUATION))
    return " ".join(plain.casefold().split())
