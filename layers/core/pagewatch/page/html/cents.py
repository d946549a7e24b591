"""Join cents that stand in an element of their own to their price, as the page's style sheet does for the eye."""

from __future__ import annotations

import re

from pagewatch.page.html import flags
from pagewatch.page.html.model import BREAK, Element, Model
from pagewatch.values import money

MAX_CENTS_LENGTH = 6
"""Cents may have a decimal mark before them, and a currency after them."""

_CENTS = re.compile(r"([.,]?)\d\d(?:\s?[^\w\s.,%/]|\s[^\W\d]{2,3})?")
_WHOLE = re.compile(r"(?<![.,]\d)\d([.,]?)\Z")
_GROUPED_BY_POINTS = re.compile(r"\.\d{3}\Z")
_NAMED_AS_CENTS = re.compile(r"cents?\b|decimal|fraction|penn|sup(?:er(?:script)?)?\b", re.IGNORECASE)
TELLING_WORDS = "cent(?:[^e]|$)|decimal|fraction|penn|sup|price"
"""A class that has none of these in it, in any letter case, has no bearing on cents."""
# The rest of a price lies within this many pieces of its cents, and this many characters.
_PIECES = 8
_REACH = 16
_SET_APART = flags.HIDDEN | flags.STRUCK


def join_cents(model: Model, figures: list[tuple[int, Element]]) -> None:
    """`figures` are the places of short texts that start with a digit or a decimal mark, each with its element."""
    pieces = model.pieces
    for at, element in figures:
        if not (cents := _CENTS.fullmatch(pieces[at].strip())):
            continue
        before = next((place for place in range(at - 1, max(at - _PIECES, 0), -1) if pieces[place].strip()), None)
        if before is None or not (whole := _WHOLE.search(pieces[before].rstrip()) or _lone_mark(pieces, before)):
            continue
        if (whole[1] and cents[1]) or not _belong_together(model, before, at, element, bool(whole[1] or cents[1])):
            continue
        start = pieces[before].rstrip()
        mark = "" if whole[1] or cents[1] else "," if _GROUPED_BY_POINTS.search(start) else "."
        pieces[before : at + 1] = [start, *[""] * (at - before - 1), mark + pieces[at].lstrip()]
        model.joined_cents.add(at)


def _lone_mark(pieces: list[str], at: int) -> re.Match[str] | None:
    """The decimal mark may have an element of its own too."""
    return _WHOLE.search("".join(pieces[max(at - _PIECES, 0) : at + 1]).rstrip())


def _belong_together(model: Model, before: int, at: int, element: Element, has_mark: bool) -> bool:
    pieces, other = model.pieces, model.element_at(before)
    gap = pieces[before + 1 : at]
    opened = filter(None, map(model.marks.get, range(before, at)))
    if other is element or (other.within ^ element.within) & _SET_APART:
        return False
    if any(one.flags & (flags.BLOCK | flags.OPAQUE | flags.LINK) for one in opened):
        return False
    around = [one for one in (element, element.parent, element.parent and element.parent.parent) if one]
    is_set_as_cents = any(
        one.tag == "sup" or _NAMED_AS_CENTS.search(one.get("class")) for one in around[:2] if one.start > before
    )
    is_spaced = any(gap) or pieces[before][-1].isspace() or pieces[at][0].isspace()
    # A point after the whole number may end a sentence, unless the number has an element of its own too.
    is_led_by_mark = pieces[at].strip()[0] in ".," or (has_mark and BREAK not in gap and not other.holds(element))
    if is_spaced and not (is_set_as_cents or is_led_by_mark):
        return False
    return any("price" in one.get("class").lower() for one in around) or _has_a_currency(pieces, before, at)


def _has_a_currency(pieces: list[str], before: int, at: int) -> bool:
    """Without one, `10<sup>12</sup>` is a power."""
    start = " ".join("".join(pieces[max(before - _PIECES, 0) : before + 1]).split())[-_REACH:].rstrip(".,")
    rest = " ".join("".join(pieces[at : at + _PIECES]).split())[:_REACH].lstrip(".,")
    return any(amount.start < len(start) < amount.end for amount in money.amounts(f"{start}.{rest}"))
