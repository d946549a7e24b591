"""Dates and times as pages write them."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date, datetime, time

# The shortest start that tells each month apart in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = (
    "jan|jän|ene|gen",
    "feb|fév|fev",
    "mar|mär|maa|mrt",
    "apr|avr|abr",
    "may|mai|mag|mei",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aoû|ago",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|déc|dic",
)
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})[^\W\d]{{0,7}}\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_UNAMBIGUOUS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!\d){_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d){_DAY}[ -](?:de |of )?{_MONTH},?[ -](?:de )?{_YEAR}",
        rf"\b{_MONTH} {_DAY},? {_YEAR}",
    )
]
_NUMERIC = re.compile(r"(?<![\d./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d|[./-]\d)")
_TIME = re.compile(
    r"(?<!\d)(\d\d?)(?::(\d\d)(?::(\d\d)(?:\.\d+)?)?|(?= ?[ap]\.?m\b))"
    r" ?(?:([ap])\.?m\b\.?)? ?(Z|UTC|GMT)?([+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)


class AmbiguousDate(ValueError):
    """01/02/2027 on a page that does not show which comes first."""


def day_comes_first(text: str) -> bool | None:
    """What a page's own dates prove: 25/12/2026 puts the day first."""
    proofs = {
        int(first) > 12 for first, _, second, _ in _NUMERIC.findall(text) if (int(first) > 12) != (int(second) > 12)
    }
    return proofs.pop() if len(proofs) == 1 else None


def has_date(text: str) -> bool:
    return any(pattern.search(text) for pattern in (*_UNAMBIGUOUS, _NUMERIC))


def parse_date(text: str, page_order: Callable[[], bool | None]) -> date | None:
    for pattern in _UNAMBIGUOUS:
        if found := pattern.search(text):
            name = found.groupdict().get("name")
            month = (
                found["month"]
                if name is None
                else next(number for number, starts in enumerate(_MONTHS, 1) if re.match(starts, name, re.IGNORECASE))
            )
            return _date(int(found["year"]), int(month), int(found["day"]))
    if not (found := _NUMERIC.search(text)):
        return None
    first, second, year = int(found[1]), int(found[3]), int(f"20{found[4]}"[-4:])
    settled = first > 12 or second > 12 or first == second or found[2] == "."
    day_first = second <= 12 if settled else page_order()
    if day_first is None:
        raise AmbiguousDate(found[0])
    return _date(year, second, first) if day_first else _date(year, first, second)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def with_time(day: date, text: str) -> datetime:
    """Midnight if the text has no time, and without a zone if it states none."""
    if found := _TIME.search(text):
        hour, minute, second = (int(part or 0) for part in found.group(1, 2, 3))
        if found[4]:
            hour = hour % 12 + 12 * (found[4].lower() == "p")
        zone = found[6] or ("Z" if found[5] else "")
        try:
            return datetime.fromisoformat(f"{day}T{hour:02}:{minute:02}:{second:02}{zone}")
        except ValueError:
            pass
    return datetime.combine(day, time())
