"""The times of a digest, as people type them."""

from __future__ import annotations

import re

from pagewatch.errors import BadRequest

_DEFAULT_HOUR = 9
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# The last three fields of a cron line, for each way of naming the days.
_DAYS = {
    **dict.fromkeys(("", "daily", "day"), "* * *"),
    **dict.fromkeys(("weekly", "week"), "* * MON"),
    **dict.fromkeys(("monthly", "month"), "1 * *"),
    **dict.fromkeys(("weekdays", "weekday"), "* * MON-FRI"),
    **{name: f"* * {day[:3].upper()}" for day in _WEEKDAYS for name in (day, f"{day}s", day[:3])},
}
_DAYS_AND_TIME = re.compile(
    r"(?:every (?=[a-z])|weekly on )?([a-z]*?) ?(?:(?:at )?(\d\d?)(?:[:.]([0-5]\d))? ?([ap]m)?)?"
)


def digest_line(typed: str, option: str = "--digest") -> str:
    """The cron line for "daily", "weekly", "friday 17:00" and the like. A cron line is passed on as it is."""
    text = " ".join(typed.casefold().split())
    if text in ("hourly", "every hour"):
        return "0 * * * *"
    if text.startswith("@") or (len(text.split()) == 5 and not text[0].isalpha()):
        return " ".join(typed.split())
    if text and (found := _DAYS_AND_TIME.fullmatch(text)) and found[1] in _DAYS:
        hour = int(found[2] or _DEFAULT_HOUR)
        if found[4] and 1 <= hour <= 12:
            hour = hour % 12 + (12 if found[4] == "pm" else 0)
        if hour < 24:
            return f"{int(found[3] or 0)} {hour} {_DAYS[found[1]]}"
    raise BadRequest(
        f'{option} takes hourly, daily, weekdays, weekly, monthly, a day and time such as "friday 17:00", or a cron '
        'line such as "0 9 * * *". To end a digest, clear it.'
    )


def local_zone() -> str:
    import tzlocal

    try:
        name = tzlocal.get_localzone_name()
    except (LookupError, ValueError):
        raise BadRequest(
            "This machine's time zone has no known name. Give a time zone, such as Europe/Paris."
        ) from None
    return name or "UTC"
