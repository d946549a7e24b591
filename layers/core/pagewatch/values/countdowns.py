"""The time that is left until something ends or starts."""

from __future__ import annotations

import re

from pagewatch.values.durations import DAY, HOUR, MINUTE, Duration, durations
from pagewatch.values.vocabulary import DIGIT

# CLDR's "in 3 days" may as well be a time of delivery. These words say that the time is running out.
_BEFORE = (
    r"(?:(?:ends|expires|closes|starts|ending) in|time (?:left|remaining)|order (?:with)?in(?: the next)?|endet in"
    r"|restzeit|bestellung innerhalb(?: von)?|se termine dans|commandez dans les|termina (?:en|tra|em)|距结束|剩余时间"
    r"|残り時間)[ :：]*"
)
LIKELY_COUNTDOWN = rf"{_BEFORE}{DIGIT}+(?:[^0-9\n|·•]{{1,14}}[0-9]{{1,2}}){{1,3}} ?[^\s0-9]*"
"""An RE2 pattern for the places where `countdown_in` may find one."""
_STARTS = re.compile(rf"{_BEFORE}(?=\d)", re.IGNORECASE)
_IS_BEFORE = re.compile(rf"{_BEFORE}\Z", re.IGNORECASE)
_IS_AFTER = re.compile(r" (?:left|remaining|to go)\b", re.IGNORECASE)
_REACH = 40
_DIAL = re.compile(r"(?:(\d{1,3}) ?(?:d|days?),? )?(\d\d?):(\d\d):(\d\d)(?!\d)", re.IGNORECASE)


def countdown_in(text: str) -> Duration | None:
    """The countdown in a short text, if it is named as one and has several units, as in "Ends in 3h 12m"."""
    if not (named := _STARTS.search(text)):
        return None
    found = dial_at(text, named.end()) or next(durations(text, named.end(), named.end() + 4), None)
    return found._replace(start=named.end()) if found and found.parts > 1 else None


def dial_at(text: str, start: int) -> Duration | None:
    """A length of time that is written like a clock, as in "2d 04:12:33"."""
    if not (found := _DIAL.match(text, start)):
        return None
    seconds = sum(int(count or 0) * unit for count, unit in zip(found.groups(), (DAY, HOUR, MINUTE, 1), strict=True))
    return Duration(start, found.end(), seconds, 1, 3)


def is_running_out(before: str, after: str) -> bool:
    """Whether the words before and after a length of time call it a countdown."""
    return bool(_IS_BEFORE.search(before[-_REACH:]) or _IS_AFTER.match(after))
