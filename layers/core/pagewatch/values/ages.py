"""Ages, such as "3 hours ago" or "yesterday", in the languages of CLDR."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from pagewatch.values import cldr
from pagewatch.values.durations import COUNT_WORDS, ROUGHLY, Direction, Duration, durations, frames
from pagewatch.values.vocabulary import DIGIT, any_of, find_all, folded, splits_a_word

AGE_PLACEHOLDER = "‹time ago›"
"""What stands for an age that was masked."""

_LONGEST_AGE = 80
_OVERLAP = 24  # One language's last word may be another's first, so an age can start within a likely place.
_THRESHOLD = re.compile(r"(?:than|over|als|plus de|moins de|más de|menos de) \d+ (?:day|tag|jour|día)", re.IGNORECASE)


class NamedTime(NamedTuple):
    """A time that has a word of its own."""

    seconds: int
    """How long ago it is. For "now", "today" and "this week" that is 0."""
    is_past: bool
    is_now: bool


def has_age(text: str) -> bool:
    """Whether the text has an age with a count. A word such as "today" is too common in sentences to tell by."""
    return next(ages(text), None) is not None


def ages(text: str, check_time: Callable[[], None] = lambda: None) -> Iterator[Duration]:
    """Each age with a count, in order. This is quick on a whole page.

    `check_time` is called at each place that might hold one, and may raise an error to end a search that is too long.
    """
    searched = taken = 0
    for start, end in find_all(_likely_age(), text):
        check_time()
        for found in durations(text, max(start, end - _LONGEST_AGE, searched, taken), end + _OVERLAP):
            if found.direction is Direction.PAST and found.start >= taken:
                taken = found.end
                yield found
        searched = end


def is_threshold(age: str) -> bool:
    """No clock says "more than 30 days ago". A returns policy does."""
    return _THRESHOLD.search(age) is not None


def named_times(text: str) -> Iterator[tuple[int, int]]:
    """Where the text has a word such as "yesterday", "today" or "last week". "Now" counts only if it ends a label."""
    for start, end in find_all(_any_named_time(), text):
        end = start + len(text[start:end].rstrip(" \n|·•]"))
        if not splits_a_word(text, start) and not splits_a_word(text, end):
            yield start, end


def named_time(words: str) -> NamedTime | None:
    return _named_times().get(folded(words))


@cache
def _likely_age() -> str:
    """Places with a count beside a word such as "ago". Listing every unit too would make it slow to compile."""
    past = [pair for pair, meanings in frames().items() if any(one.direction is Direction.PAST for one in meanings)]
    openings = any_of((before for before, after in past if not after), whole=True)
    endings = any_of((after for _, after in past if after), whole=True)
    count = rf"(?:{DIGIT}[0-9.,+]*|\b(?:{COUNT_WORDS})|несколько|één|[几幾数數半])"
    # An ending of ASCII letters must be a whole word, so what stands before it is any unit or two.
    unit = r" ?(?:[^\s0-9]+ ?)?(?:[^\s0-9]+ )?"
    return (
        rf"{openings}\.? ?(?:{any_of(ROUGHLY.split('|'))} ?)?(?:{DIGIT}+|{COUNT_WORDS}) ?"
        rf"|{count}(?:{unit}{DIGIT}+)*{unit}{endings}"
    )


@cache
def _named_times() -> dict[str, NamedTime]:
    found: dict[str, NamedTime] = {}
    for language in cldr.languages().values():
        found |= {name: NamedTime(0, False, length == 1) for name, length in language["present"].items()}
        found |= {name: NamedTime(seconds, True, False) for name, seconds in language["named"].items()}
    return found


@cache
def _any_named_time() -> str:
    now = {name for name, named in _named_times().items() if named.is_now}
    return rf"{any_of(_named_times().keys() - now, whole=True)}|{any_of(now, whole=True)} ?(?:[|·•\]\n]|$)"
