"""What a page does with the clock, which can change what it shows while none of its sources changes."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from pagewatch.domain.base import Json
from pagewatch.fetch.browser.tab import Tab

_SEARCHED_CHARACTERS = 300_000
_MAX_TIMES = 2000
_QUARTER_HOUR = 900
_MINUTES = re.compile(r"(?<![\w:])[012]?\d:([0-5]\d)\b")
_TIME = re.compile(
    r"\b(?:(?P<written>\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)"
    r"|(?P<seconds>[12]\d{9})(?:\d{3})?\b)"
)


def times_ahead(tab: Tab) -> list[float]:
    """The moments to come that the page's data names, or that its own scripts have made dates of."""
    now = time.time()
    return [moment for moment in (*_named_times(tab), *made_times(tab)) if moment > now]


def made_times(tab: Tab) -> set[float]:
    made = (pair for use in _uses(tab) for pair in use["moments"])
    return {moment / 1000 for moment, origins in made if tab.traffic.is_content(origins)}


def reads_clock(tab: Tab) -> bool:
    """What a worker does with it cannot be seen."""
    return tab.has_worker or any(use["wasRead"] for use in _uses(tab))


def awaited_times(tab: Tab) -> list[float]:
    """The moments that the page's data names. For a page that looks at the time of day, times of day too."""
    found = _named_times(tab)
    if any(tab.traffic.is_content(origins) for use in _uses(tab) for origins in use["timeOfDay"]):
        found.append((tab.opened_at // _QUARTER_HOUR + 1) * _QUARTER_HOUR)
        # Every time zone is a whole number of quarters from UTC, so the minutes say when within this quarter.
        minutes = {int(each) for text in tab.traffic.own_data(tab.devtools) for each in _MINUTES.findall(text)}
        found += [tab.opened_at // _QUARTER_HOUR * _QUARTER_HOUR + each % 15 * 60 for each in minutes]
    return found


def _uses(tab: Tab) -> list[Json]:
    return [use for frame in tab.frames() if (use := tab.ask_agent(frame, "clock"))]


def _named_times(tab: Tab) -> list[float]:
    zone = ZoneInfo(tab.request.timezone) if tab.request.timezone else None
    return [moment for text in tab.traffic.own_data(tab.devtools) for moment in times_in(text, zone)]


def times_in(text: str, zone: ZoneInfo | None) -> Iterator[float]:
    for written, seconds in _TIME.findall(text[:_SEARCHED_CHARACTERS])[:_MAX_TIMES]:
        if seconds:
            yield int(seconds)
            continue
        with contextlib.suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(written)
            yield moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
