"""What a page does with the clock, which can change what it shows while none of its sources changes."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from pagewatch.fetch.browser.tab import Tab

_SEARCHED_CHARACTERS = 300_000
_MAX_TIMES = 2000
_TIME = re.compile(
    r"\b(?:(?P<written>\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)"
    r"|(?P<seconds>[12]\d{9})(?:\d{3})?\b)"
)


def times_ahead(tab: Tab) -> list[float]:
    """The moments to come that the page's data names, or that its own scripts have made dates of."""
    zone = ZoneInfo(tab.request.timezone or "UTC")
    found = [moment for text in tab.traffic.own_data(tab.devtools) for moment in times_in(text, zone)]
    for frame in tab.frames():
        made = (tab.ask_agent(frame, "clock") or {}).get("moments", [])
        found += [moment / 1000 for moment, caller in made if tab.traffic.is_content(caller)]
    now = time.time()
    return [moment for moment in found if moment > now]


def times_in(text: str, zone: ZoneInfo) -> Iterator[float]:
    for written, seconds in _TIME.findall(text[:_SEARCHED_CHARACTERS])[:_MAX_TIMES]:
        if seconds:
            yield int(seconds)
            continue
        with contextlib.suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(written)
            yield moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
