"""Dates and times as pages write them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date, datetime, time
from functools import cache

from pagewatch.values import cldr
from pagewatch.values.vocabulary import folded

YEAR = r"(?:19|20)\d\d"
"""A pattern for a year that a page is likely to name."""

# Any word. Whether it is a month is looked up, which is far quicker than a pattern of every language's months.
_MONTH = r"(?P<name>[^\s\d,.:;/|()\[\]'’\"*_-]{2,20}+)\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|[º.])?"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_DAY_AND_MONTH = rf"(?<!\d){_DAY}[ -](?:de |d['’]|of |ב)?{_MONTH}"
_WORD_START = r"(?<![^\s,.:;/|()\[\]'’\"*_-])"
_UNAMBIGUOUS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!\d){_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"{_DAY_AND_MONTH},?[ -](?:del? )?{_YEAR}",
        rf"{_WORD_START}{_MONTH} {_DAY},? {_YEAR}",
        rf"(?<!\d){_YEAR}\. {_MONTH} (?P<day>\d\d?)\.",
    )
]
_PARTIAL = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (_DAY_AND_MONTH, rf"{_WORD_START}{_MONTH} (?:{_DAY}(?!\w|[.,:]\d)|{YEAR}\b)")
]
_OTHER_PARTS = re.compile(
    r"\b\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?|(?<=\d)T\d\d:\d\d(?::\d\d)?|\b\d\d? ?[ap]\.?m\b|\d{1,4}[年月日時]"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b",
    re.IGNORECASE,
)
_FOUR_DIGITS = re.compile(r"\d{4}")
_DIGIT = re.compile(r"\d")
_BUDDHIST_ERA = 543  # Thai pages count their years from so many before ours.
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
    """Whether the text has a date with its day, month and year."""
    return next(_whole_dates(text), None) is not None or _NUMERIC.search(text) is not None


def date_spans(text: str) -> list[tuple[int, int]]:
    """Where the text has a date or a part of one, such as "4 March", "March 2031", "Friday" or "10:30", in order."""
    found = [*_OTHER_PARTS.finditer(text)]
    if _DIGIT.search(text):
        found += _whole_dates(text)
        # "2.10.31" is a version.
        found += (match for match in _NUMERIC.finditer(text) if match[2] != "." or len(match[4]) == 4)
        found += (match for pattern in _PARTIAL for match in pattern.finditer(text) if is_month(match["name"]))
    spans: list[tuple[int, int]] = []
    for start, end in sorted(match.span() for match in found):
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def without_dates(text: str) -> str:
    """The text without what `date_spans` finds."""
    bounds = [0, *(at for span in date_spans(text) for at in span), len(text)]
    return "".join(text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))


def is_month(word: str) -> bool:
    """Whether a word is a month even with no date around it. Only English abbreviations are well enough known."""
    return folded(word) in _plain_months()


def is_weekday(word: str) -> bool:
    """Many abbreviations are ordinary words too, so this tells something only of a word beside a date."""
    return folded(word) in _weekdays()


@cache
def _weekdays() -> frozenset[str]:
    return frozenset(name for language in cldr.languages().values() for name in language["weekdays"])


@cache
def _plain_months() -> frozenset[str]:
    languages = cldr.languages()
    return frozenset(languages["en"]["short_months"]).union(*(language["months"] for language in languages.values()))


@cache
def _months() -> dict[str, dict[str, int]]:
    """Each name, with the month that it means in each language that has it."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for code, language in cldr.languages().items():
        for name, month in (language["short_months"] | language["months"]).items():
            found[name][code] = month
    return dict(found)


def _whole_dates(text: str) -> Iterator[re.Match[str]]:
    for pattern in _UNAMBIGUOUS if _FOUR_DIGITS.search(text) else ():
        for found in pattern.finditer(text):
            if "name" not in pattern.groupindex or folded(found["name"]) in _months():
                yield found


def _named_date(found: re.Match[str], page_language: Callable[[], str]) -> date | None:
    """ "Listopad" is November in Polish and October in Croatian, so such a name needs the page's language."""
    meanings = _months()[folded(found["name"])]
    months = set(meanings.values())
    month = months.pop() if len(months) == 1 else meanings.get(page_language()) or meanings.get("en")
    year = int(found["year"])
    year -= _BUDDHIST_ERA if "th" in meanings and year > 2400 else 0
    return _date(year, month, int(found["day"])) if month else None


def parse_date(text: str, page_order: Callable[[], bool | None], page_language: Callable[[], str] = str) -> date | None:
    """The first date in the text. The two functions are called only for a date that has two readings."""
    if found := next(_whole_dates(text), None):
        if "name" in found.re.groupindex:
            return _named_date(found, page_language)
        return _date(int(found["year"]), int(found["month"]), int(found["day"]))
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
