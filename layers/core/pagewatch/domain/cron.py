"""Times that a cron line names. Pure."""

from __future__ import annotations

from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from pagewatch.domain.time import SECOND
from pagewatch.errors import BadRequest

_NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


def next_cron_time(line: str, timezone: str | None, after: int) -> int:
    expression = _NICKNAMES.get(line.strip().lower(), line)
    if len(expression.split()) != 5:
        raise CronSimError("Wrong number of fields")
    times = CronSim(expression, datetime.fromtimestamp(after // SECOND, ZoneInfo(timezone) if timezone else UTC))
    # In the hour that repeats when clocks go back, a later wall time can be an earlier moment.
    return next(at for time in times if (at := int(time.timestamp()) * SECOND) > after)


def validate_timezone(timezone: str | None) -> None:
    try:
        ZoneInfo(timezone or "UTC")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadRequest("timezone: not a known time zone. Use an IANA name, such as Europe/Berlin.") from None


def validate_cron(setting: str, line: str, timezone: str | None, now: int) -> None:
    validate_timezone(timezone)
    try:
        next_cron_time(line, timezone, now)
    except (CronSimError, ValueError) as error:
        raise BadRequest(f'{setting}: {error}. Use five fields, as in "0 9 * * MON-FRI".') from None
    except StopIteration:
        raise BadRequest(f"{setting}: this date never comes.") from None
