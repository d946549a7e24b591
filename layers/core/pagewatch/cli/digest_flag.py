"""The option --digest, which has a target told of all changes in one message at set times."""

from __future__ import annotations

import re
from typing import Any

from pagewatch.errors import BadRequest

TargetFields = dict[str, str]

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


def digest_line(typed: str) -> str:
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
        '--digest takes hourly, daily, weekdays, weekly, monthly, a day and time such as "friday 17:00", or a cron '
        'line such as "0 9 * * *". `--clear digest` ends a digest.'
    )


def with_digest(targets: Any, added: list[Any], line: str, timezone: str | None) -> list[TargetFields]:
    """Give the digest to the `added` targets or, if there are none, to all of the job's `targets`."""
    old, new = as_fields(targets), as_fields(added)
    if not (old or new):
        raise BadRequest("--digest needs somewhere to send it. Give --notify too.")
    others = [target for target in old if not any(_is_shown_as(each, target) for each in new)] if new else []
    return others + [
        target | {"digest": line, "timezone": timezone or target.get("timezone") or local_zone()}
        for target in new or old
    ]


def has_digest(targets: Any) -> bool:
    return any("digest" in target for target in as_fields(targets))


def digests_in_zone(targets: Any, timezone: str) -> list[TargetFields]:
    return [target | {"timezone": timezone} if "digest" in target else target for target in as_fields(targets)]


def without_digests(targets: Any) -> list[TargetFields]:
    return [
        {name: value for name, value in target.items() if name not in ("digest", "timezone")}
        for target in as_fields(targets)
    ]


def as_fields(targets: Any) -> list[TargetFields]:
    """Each target as a mapping, from any form of the setting `notification`."""
    listed = targets if isinstance(targets, list) else [] if targets in (None, "inline") else [targets]
    return [
        target
        if isinstance(target, dict)
        else {"channel": target.removeprefix("channel:")}
        if target.startswith("channel:")
        else {"url": target}
        for target in listed
    ]


def _is_shown_as(new: TargetFields, shown: TargetFields) -> bool:
    """Whether a job's target, whose address is masked, is the same webhook or channel as a new one."""
    from pagewatch.domain.job import Target

    if "url" in new and "url" in shown:
        return shown["url"] in (new["url"], Target.from_caller(shown | {"url": new["url"]}).label)
    return new.get("channel") == shown.get("channel")


def local_zone() -> str:
    import tzlocal

    try:
        name = tzlocal.get_localzone_name()
    except (LookupError, ValueError):
        raise BadRequest("This machine's time zone has no known name. Give --timezone, such as Europe/Paris.") from None
    return name or "UTC"
