"""Lengths of time, such as "3 hours" or "1d 4h", and the words that put one in the past or the future."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cache
from typing import NamedTuple

from pagewatch.values import cldr
from pagewatch.values.vocabulary import Vocabulary, splits_a_word

MINUTE, HOUR, DAY = 60, 3600, 86_400

# CLDR writes each count in figures, and pages do not.
COUNT_WORDS = (
    "a few|an?|one|two|three|few|several|einer|einem|einigen|wenigen|un[ao]s?|un['’]|une?|quelques|pochi|uma?|alguns"
    "|een|één|en|ett|несколько|birkaç|bir|[几幾数數半]"
)
ROUGHLY = (
    "about|over|almost|around|less than|more than|etwa|ca.|mehr als|weniger als|über|fast|environ|plus de|plus d'"
    "|moins de|moins d'|presque|más de|menos de|cerca de|alrededor de|casi|circa|più di|mais de|ongeveer|около|более"
    "|oltre|meno di|quasi|meer dan|minder dan|bijna|ponad|około|mer än|mere end|ungefär|yli|noin|больше|почти"
)
"""Words that may stand before the count of an age."""
_ROUGHLY = Vocabulary(ROUGHLY.split("|"))
_COUNT = re.compile(
    rf"(?<![\d.,:/])(\d{{1,4}}(?:[.,]\d)?)\+?(?!\d)|(?<![a-zà-ÿа-я])(?:{COUNT_WORDS})(?:(?= )|(?<=['’几幾数數半]))",
    re.IGNORECASE,
)
_NEXT_PART = re.compile(r"\.?(?:,| and| und| et| y| e| ?:)? ?(\d{1,2})(?!\d)")
_MAX_PARTS = 4


class Direction(Enum):
    PAST = "past"
    FUTURE = "future"


class Duration(NamedTuple):
    """If it has a direction, its extent includes the words that give it one, such as "ago" or "in"."""

    start: int
    end: int
    seconds: float
    precision: int
    """The length of its smallest unit."""
    parts: int
    direction: Direction | None = None


class Frame(NamedTuple):
    """What a pair of words around a length of time means in one language."""

    language: str
    direction: Direction
    unit: int | None
    """Some languages have the unit before the number, or join it with "ago". Their frames stand around the number."""


class _Words(NamedTuple):
    units: Vocabulary
    before: Vocabulary
    after: Vocabulary


class _Part(NamedTuple):
    number: float
    unit: str
    end: int


def durations(text: str, start: int = 0, end: int | None = None) -> Iterator[Duration]:
    """Each length of time whose count lies between `start` and `end`. This is slow on a whole page."""
    while count := _COUNT.search(text, start, len(text) if end is None else end):
        found = _duration_at(text, count)
        start = found.end if found else count.end()
        if found:
            yield found


@cache
def frames() -> dict[tuple[str, str], list[Frame]]:
    """By the words before and after. English comes first, as it settles a unit such as "m" that languages share."""
    found = defaultdict(list)
    for code, language in _languages():
        for direction in Direction:
            for before, after, *unit in language[direction.value]:
                found[before, after].append(Frame(code, direction, unit[0] if unit else None))
    return dict(found)


def _languages() -> list[tuple[str, cldr.Language]]:
    return sorted(cldr.languages().items(), key=lambda item: item[0] != "en")


@cache
def _units() -> dict[str, int]:
    return {word: seconds for _, language in reversed(_languages()) for word, seconds in language["units"].items()}


@cache
def _words() -> _Words:
    before, after = (Vocabulary(filter(None, words)) for words in zip(*frames(), strict=True))
    return _Words(Vocabulary(_units()), before, after)


def _duration_at(text: str, count: re.Match[str]) -> Duration | None:
    number = float(count[1].replace(",", ".")) if count[1] else 1
    plain = None
    for unit, end in _words().units.starting_at(text, count.end()):
        parts = _with_further_parts(text, _Part(number, unit, end))
        for start, end, frame in _frames_around(text, count.start(), parts[-1].end):
            # The unit must be of the frame's language: "over 5 years" is not Dutch.
            units = cldr.languages()[frame.language]["units"]
            if frame.unit is None and all(part.unit in units for part in parts):
                return _measured(start, end, parts, units, frame.direction)
        if plain is None and count[1] and not splits_a_word(text, parts[-1].end):
            plain = _measured(count.start(), parts[-1].end, parts, _units(), None)
    for start, end, frame in _frames_around(text, count.start(), count.end()) if count[1] else ():
        if frame.unit:
            return Duration(start, end, number * frame.unit, frame.unit, 1, frame.direction)
    return plain


def _with_further_parts(text: str, first: _Part) -> list[_Part]:
    parts = [first]
    while len(parts) < _MAX_PARTS and (count := _NEXT_PART.match(text, parts[-1].end)):
        units = _words().units.starting_at(text, count.end())
        unit, end = next(((unit, end) for unit, end in units if not splits_a_word(text, end)), ("", 0))
        if not unit or _units()[unit] >= _units()[parts[-1].unit]:
            break
        parts.append(_Part(int(count[1]), unit, end))
    return parts


def _measured(
    start: int, end: int, parts: Sequence[_Part], units: dict[str, int], direction: Direction | None
) -> Duration:
    seconds = sum(part.number * units[part.unit] for part in parts)
    return Duration(start, end, seconds, units[parts[-1].unit], len(parts), direction)


def _frames_around(text: str, start: int, end: int) -> Iterator[tuple[int, int, Frame]]:
    """Each frame that fits around this stretch, with the start and end of the whole. The widest comes first."""
    following = _words().after.starting_at(text, end + text.startswith(". ", end))
    endings = [ending for ending in following if not splits_a_word(text, ending[1])]
    if not splits_a_word(text, end):
        endings.append(("", end))
    rough = found[0][1] if (found := _ROUGHLY.ending_at(text, start)) else start
    preceding = _words().before.ending_at(text, rough - (text[rough - 2 : rough] == ". "))
    for before, first in [*preceding, ("", rough)]:
        for after, last in endings:
            for frame in frames().get((before, after), ()):
                yield first, last, frame
