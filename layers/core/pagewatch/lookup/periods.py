"""Dates, times and ages as people type them. A date or time with no zone is local."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from pagewatch.domain.spelling import seconds, unquoted
from pagewatch.errors import BadRequest

_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_DAYS_AGO = {"": 0, "today": 0, "yesterday": 1}
_DATE_AND_TIME = re.compile(
    r"(?P<date>.*?)(?:(?:^|T| AT | )(?P<hour>\d\d?)(?P<rest>(?::\d\d){1,2}(?:\.\d+)?) ?(?P<zone>Z|UTC|[+-][\d:]+)?)?"
)
_LONGEST_TEXT = 60
_YEARS = range(1971, 3000)  # Outside these, some systems cannot convert a local time.


class Period(NamedTuple):
    """From `start` up to, but not including, `end`. A date lasts a day, 14:30 lasts a minute, and an age no time."""

    start: datetime
    end: datetime

    @property
    def is_age(self) -> bool:
        return self.start == self.end


def read_period(typed: str, now: datetime) -> Period:
    """From "2027-01-02", "2027-01-02 14:30", "2 Jan 2027", "yesterday" or an age such as "7d"."""
    text = " ".join(unquoted(typed).replace(", ", " ").split())
    if text and len(text) <= _LONGEST_TEXT:
        with suppress(ValueError):
            return _on_the_calendar(text, now)
        with suppress(BadRequest, OverflowError):
            age = timedelta(seconds=seconds(text.casefold().removesuffix(" ago")))
            moment = max(now - age, datetime(_YEARS.start, 1, 1, tzinfo=now.tzinfo))
            return Period(moment, moment)
    raise BadRequest(f'"{text[:40]}" is not a date or an age. Write it like 2027-01-31, "2027-01-31 14:30" or 7d.')


def _on_the_calendar(text: str, now: datetime) -> Period:
    """Lengths are added to the time on the clock, since a day on which the clocks change is not 24 hours long."""
    parts = _DATE_AND_TIME.fullmatch(text.upper())
    assert parts  # Any one line matches, if only as a date.
    start, length = _midnight(parts["date"].casefold(), now), timedelta(days=1)
    if parts["hour"]:
        zone = (parts["zone"] or "").replace("UTC", "Z")
        start = datetime.fromisoformat(f"{start:%Y-%m-%d}T{parts['hour']:0>2}{parts['rest']}{zone}")
        length = timedelta(seconds=60 if parts["rest"].count(":") == 1 else 1)
    return Period(start.astimezone(), (start + length).astimezone())


def _midnight(date: str, now: datetime) -> datetime:
    """The start of that day, with no zone. 01/02/2027 is not read, as its meaning depends on the country."""
    if date in _DAYS_AGO:
        today = now.astimezone().replace(hour=0, minute=0, second=0, microsecond=0, tzinfo=None)
        return today - timedelta(days=_DAYS_AGO[date])
    for form in _DATE_FORMATS:
        with suppress(ValueError):
            if (day := datetime.strptime(date, form)).year in _YEARS:  # noqa: DTZ007 - It is a local day.
                return day
    raise ValueError(date)
