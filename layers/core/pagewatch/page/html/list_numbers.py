"""The numbers that a browser gives the items of an ordered list."""

from __future__ import annotations

import re
from collections.abc import Callable
from string import ascii_lowercase

from pagewatch.page.html.model import Element

TELLING_WORDS = "list-style"
"""A style that lacks this has no bearing on numbers."""

_INTEGER = re.compile(r"\s*([-+]?[0-9]{1,9})")
_STYLE = re.compile(r"list-style(?:-type)?\s*:[^;]*?\b(decimal|(?:lower|upper)-(?:alpha|latin|roman))", re.IGNORECASE)
_TYPES = {
    "decimal": "1",
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
}
_NUMERALS = (
    *(("m", 1000), ("cm", 900), ("d", 500), ("cd", 400), ("c", 100), ("xc", 90), ("l", 50), ("xl", 40)),
    *(("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1)),
)
_MAX_ROMAN = 3_999
_MAX_LETTERED = 702  # This is "zz".


class ListNumbers:
    """Counts the items of one `<ol>`. `is_counted` tells an item that is shown from one that is not."""

    def __init__(self, listing: Element, is_counted: Callable[[Element], bool]) -> None:
        attributes = listing.attributes
        self._type = _type_of(attributes) or "1"
        self._step = -1 if "reversed" in attributes else 1
        start = _integer(attributes.get("start"))
        if start is None:
            start = sum(item.tag == "li" and is_counted(item) for item in listing.children) if self._step < 0 else 1
        self._next = start

    def label(self, item: Element) -> str:
        """The number of the next item, such as "7", "b" or "iv"."""
        attributes = item.attributes
        stated = _integer(attributes.get("value"))
        number = self._next if stated is None else stated
        self._next = number + self._step
        kind = _type_of(attributes) or self._type
        spelled = _lettered(number) if kind in "aA" else _roman(number) if kind in "iI" else str(number)
        return spelled.upper() if kind.isupper() else spelled


def _type_of(attributes: dict[str, str | None]) -> str | None:
    if style := _STYLE.search(attributes.get("style") or ""):
        return _TYPES[style[1].lower()]
    return attributes["type"] if attributes.get("type") in _TYPES.values() else None


def _integer(text: str | None) -> int | None:
    found = _INTEGER.match(text or "")
    return int(found[1]) if found else None


def _lettered(number: int) -> str:
    if not 0 < number <= _MAX_LETTERED:
        return str(number)
    first, last = divmod(number - 1, len(ascii_lowercase))
    return (ascii_lowercase[first - 1] if first else "") + ascii_lowercase[last]


def _roman(number: int) -> str:
    if not 0 < number <= _MAX_ROMAN:
        return str(number)
    spelled = ""
    for numeral, value in _NUMERALS:
        times, number = divmod(number, value)
        spelled += numeral * times
    return spelled
