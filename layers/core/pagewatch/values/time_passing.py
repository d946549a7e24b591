"""Whether an edit is only time passing: an age that grew, a countdown that fell, or a clock that shows the present.

A shop that changes "ships in 3 days" to "ships in 2 days" makes the same edit as a countdown does. So a time counts as
moving by itself only where its form or place says so, or where the time between the two checks accounts for the edit.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pagewatch.values.ages import AGE_PLACEHOLDER, is_threshold, named_time, named_times
from pagewatch.values.countdowns import dial_at, is_running_out
from pagewatch.values.durations import DAY, HOUR, MINUTE, Direction, durations

_MAX_EDIT = 400  # Characters. A longer edit is more than a time.
_LAG = 2 * MINUTE  # A cache may hold a page for a moment, and a check takes time.
_TIME_OF_DAY = re.compile(r"(?<![\d:.])(\d\d?):([0-5]\d)(?::([0-5]\d))?(?![\d:])(?: ?([ap])\.?m\b\.?)?", re.IGNORECASE)
_OPENS_LABEL = re.compile(r"(?:^|[\n·•|(\[]|@\w+)[ #>*-]*\Z")
_CLOSES_LABEL = re.compile(r"\.? *(?:$|[\n·•|)\]])")
_IN_BYLINE = re.compile(r"(?:[·•]|@\w+)[ \[]*\0|\0(?:\](?:\([^)]*\))?)? *[·•]")
_NARROW = re.compile(r"\d\d?(?:[smhdwyj]|min|mo|hr|[^\x00-\x7f]{1,3})")  # Not "30g", which is days in Italian.
# People choose these numbers of days for terms, and these minutes for the start of an event.
_USUAL_DAYS = frozenset({1, 2, 3, 4, 5, 7, 10, 14, 15, 20, 21, 28, 30, 45, 60, 90})
_USUAL_HOURS = frozenset({12, 24, 36, 48, 72})
_ZONE_STEP = 30 * MINUTE  # Nearly all time zones differ from UTC by a multiple of this.

Kind = Literal["age", "named", "masked", "ahead", "length", "clock"]


@dataclass(frozen=True, slots=True)
class _Time:
    kind: Kind
    text: str
    before: str
    after: str
    seconds: float = 0
    """Its length, or for a clock the time since midnight."""
    precision: int = 1
    parts: int = 1

    @property
    def is_label(self) -> bool:
        return bool(_OPENS_LABEL.search(self.before) and _CLOSES_LABEL.match(self.after))

    @property
    def in_byline(self) -> bool:
        """Whether it is a label among others, as in "Ann · 3h", or is all that its line or its link says."""
        is_whole = not self.before.rpartition("\n")[2].strip("[") and self.after[:1] in ("", "\n", "]")
        return is_whole or (self.is_label and bool(_IN_BYLINE.search(f"{self.before[-40:]}\0{self.after}")))

    @property
    def is_usual_term(self) -> bool:
        usual = self.seconds / DAY in _USUAL_DAYS if self.precision >= DAY else self.seconds / HOUR in _USUAL_HOURS
        return self.parts == 1 and usual


def is_time_passing(old: str, new: str, elapsed: float | None, now: float | None = None) -> bool:
    """Whether the two texts differ only in times that moved with the clock.

    `old` and `new` are the words of one edit, each with the same few words of its line on either side. `elapsed` is the
    number of seconds between the two checks, if it is known. `now`, the Unix time of the later check, lets a clock be
    held against the true time.
    """
    if max(len(old), len(new)) > _MAX_EDIT:
        return False
    old_words, old_times = _split(old)
    # What stands before the first time and after the last must be as it was.
    if not (old_times and new.lstrip().startswith(old_words[0]) and new.rstrip().endswith(old_words[-1])):
        return False
    new_words, new_times = _split(new)
    if old_words != new_words:
        return False
    edited = [(was, time) for was, time in zip(old_times, new_times, strict=True) if was.text != time.text]
    return bool(edited) and all(_has_moved_by_itself(was, time, elapsed, now) for was, time in edited)


def _split(text: str) -> tuple[list[str], list[_Time]]:
    """The times in a text, and the words between them."""
    words, times, done = [], [], 0
    for time in sorted(_times(text), key=lambda time: (len(time.before), -len(time.text))):
        if len(time.before) >= done:
            words.append(text[done : len(time.before)].strip())
            times.append(time)
            done = len(time.before) + len(time.text)
    return [*words, text[done:].strip()], times


def _times(text: str) -> Iterator[_Time]:
    """Some of these overlap."""

    def time(kind: Kind, start: int, end: int, seconds: float = 0, precision: int = 1, parts: int = 1) -> _Time:
        return _Time(kind, text[start:end], text[:start], text[end:], seconds, precision, parts)

    kinds: dict[Direction | None, Kind] = {Direction.PAST: "age", Direction.FUTURE: "ahead", None: "length"}
    for found in durations(text):
        yield time(kinds[found.direction], found.start, found.end, found.seconds, found.precision, found.parts)
        if dial := dial_at(text, found.start):
            yield time("length", dial.start, dial.end, dial.seconds, dial.precision, dial.parts)
    for start, end in named_times(text):
        if named := named_time(text[start:end]):
            yield time("named", start, end, named.seconds, 1 if named.is_now else max(named.seconds, DAY))
    for masked in re.finditer(AGE_PLACEHOLDER, text):
        yield time("masked", *masked.span())
    for clock in _TIME_OF_DAY.finditer(text):
        hours = int(clock[1]) % 12 + 12 * (clock[4].lower() == "p") if clock[4] else int(clock[1])
        seconds = hours * HOUR + int(clock[2]) * MINUTE + int(clock[3] or 0)
        yield time("clock", *clock.span(), seconds, 1 if clock[3] else MINUTE, 3 if clock[3] else 2)


def _has_moved_by_itself(old: _Time, new: _Time, elapsed: float | None, now: float | None) -> bool:
    if new.kind == "masked":  # Only an age is masked, so what is left to ask is whether the old words were a time.
        return old.kind == "age" or (old.kind == "named" and old.is_label) or _is_bare_age(old)
    if old.kind == "masked":
        return False
    if old.kind == new.kind == "clock" and _shows_the_present(old, new, elapsed, now):
        return True
    return _has_aged(old, new, elapsed) or _has_run_down(old, new, elapsed)


def _has_aged(old: _Time, new: _Time, elapsed: float | None) -> bool:
    growth = new.seconds - old.seconds
    if growth <= 0 or {old.kind, new.kind} & {"ahead", "clock"} or is_threshold(new.text):
        return False
    if old.kind == "named" and not old.is_label:  # "Open now" and "Closed yesterday" are statements.
        return False
    if new.kind in ("age", "named"):
        if old.kind == "length":
            return False
        return new.is_label or (new.kind == "age" and (new.precision < DAY or _is_witnessed(growth, old, new, elapsed)))
    if old.kind == "age" or not new.is_label or (old.is_usual_term and new.is_usual_term and new.precision < DAY):
        return False
    if _is_bare_age(new):
        return elapsed is None or _fits(growth, old, new, elapsed)
    is_narrow = bool(_NARROW.fullmatch(new.text))
    return (is_narrow or new.parts > 1 or new.in_byline) and _is_witnessed(growth, old, new, elapsed)


def _is_bare_age(time: _Time) -> bool:
    return time.kind == "length" and time.in_byline and bool(_NARROW.fullmatch(time.text))


def _has_run_down(old: _Time, new: _Time, elapsed: float | None) -> bool:
    fall = old.seconds - new.seconds
    if fall <= 0 or {old.kind, new.kind} - {"ahead", "length", "clock"}:
        return False
    # A clock with no seconds is the time of an event.
    if any(time.kind == "clock" and time.precision > 1 for time in (old, new)):
        return False
    says_so = is_running_out(new.before, new.after) or is_running_out(f"{new.before}{new.text.split()[0]} ", "")
    if says_so or (new.kind == "ahead" and (new.parts > 1 or new.in_byline)):
        return elapsed is None or _fits(fall, old, new, elapsed)
    is_chosen = old.is_usual_term and new.is_usual_term
    return (new.kind == "ahead" or new.parts > 1) and not is_chosen and _is_witnessed(fall, old, new, elapsed)


def _shows_the_present(old: _Time, new: _Time, elapsed: float | None, now: float | None) -> bool:
    if elapsed is None or _apart(new.seconds - old.seconds, elapsed, DAY) > min(_LAG, elapsed + new.precision):
        return False
    if now is not None and _apart(new.seconds, now, _ZONE_STEP) > _LAG:
        return False
    # An event is put off by an hour just as an hourly check would see a clock move.
    step = (5 if now is None else 15) * MINUTE
    return bool(old.seconds % step or new.seconds % step) and (now is not None or elapsed >= new.precision / 2)


def _apart(one: float, other: float, period: int) -> float:
    """The distance between two places on a dial."""
    return min((one - other) % period, (other - one) % period)


def _fits(change: float, old: _Time, new: _Time, elapsed: float) -> bool:
    """Whether so much time could have made this change in a rounded figure. "3h" becomes "4h" within a second."""
    return abs(change - elapsed) <= max(old.precision, new.precision) + _LAG


def _is_witnessed(change: float, old: _Time, new: _Time, elapsed: float | None) -> bool:
    """Whether the time that passed accounts for the change, with no help from rounding."""
    return elapsed is not None and elapsed >= change / 2 and _fits(change, old, new, elapsed)
