"""Test a field's values against a job's conditions. Pure."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagewatch.check.figures import NO_PAGE, as_number
from pagewatch.domain.base import Json
from pagewatch.domain.job import Condition
from pagewatch.values.evidence import Evidence

Values = dict[tuple[str | None, str], Json]
"""Each value under its record's id and its field's path."""

_SPACING = re.compile(r"[\s_]")


def names_field(path: str, name: str) -> bool:
    """A nested field answers to its whole path, and to each part of it."""
    return f".{name}." in f".{path}."


def values_tested_by(condition: Condition, values: Values) -> Values:
    return {
        (record, path): value
        for (record, path), value in values.items()
        if names_field(path, condition.field) and condition.record in (None, record)
    }


def can_be_tested(condition: Condition, values: Values) -> bool:
    tested = values_tested_by(condition, values).values()
    return any((as_number(value) if condition.is_numeric else value) is not None for value in tested)


def reason_to_alert(
    condition: Condition, old: Json, new: Json, alerted: Json, evidence: Evidence = NO_PAGE
) -> str | None:
    """Why this step from `old` to `new` meets the condition, if it does. `alerted` is the value at the last alert."""
    field = condition.field
    wanted = condition.equals
    if wanted is not None and equals(new, wanted, evidence) and not equals(old, wanted, evidence):
        return f"The {field} is now {new}."
    if not condition.is_numeric or new == old:
        return None
    was, now, last_alerted = (as_number(value, condition.limit, evidence) for value in (old, new, alerted))
    if now is None:
        return f"The {field} is no longer a number, so it cannot be compared with your limit."
    # Once past the limit, only a value beyond the one at the last alert is news.
    limit = limit_passed(condition, now)
    if limit and (limit != limit_passed(condition, was) or _is_beyond(condition, now, last_alerted)):
        return f"The {field} is {limit}."
    if _moved_by(condition.percent_change, last_alerted, now):
        return f"The {field} has moved by {_written(condition.percent_change)}% or more since the last alert."
    return None


def fails(test: Condition, value: Json, alerted: Json, evidence: Evidence = NO_PAGE) -> bool:
    """Whether this value is known not to meet a condition that has one test. A missing value leaves that in doubt."""
    if test.equals is not None:
        return value is not None and not equals(value, test.equals, evidence)
    now, last_alerted = (as_number(each, test.limit, evidence) for each in (value, alerted))
    return now is not None and not (limit_passed(test, now) or _moved_by(test.percent_change, last_alerted, now))


def records_meeting_all(
    conditions: Sequence[Condition], values: Values, alerted: Values, evidence: Evidence
) -> set[str | None]:
    """The records that fail no test. A value outside any record, or in a record that the test names, counts for all."""
    records = {record for record, _ in values} - {None} or {None}
    for test in (test for condition in conditions for test in condition.tests()):
        tested = values_tested_by(test, values)
        passing = {place[0] for place, value in tested.items() if not fails(test, value, alerted.get(place), evidence)}
        failing = {record for record, _ in tested} - passing
        if failing and not passing and (test.record or None in failing):
            return set()
        records -= failing
    return records


def limit_passed(condition: Condition, value: float | None) -> str | None:
    """In words, such as "below your limit of 300"."""
    if value is not None and condition.below is not None and value < condition.below:
        return f"below your limit of {_written(condition.below)}"
    if value is not None and condition.above is not None and value > condition.above:
        return f"above your limit of {_written(condition.above)}"
    return None


def equals(value: Json, wanted: bool | float | str, evidence: Evidence = NO_PAGE) -> bool:
    if isinstance(wanted, float):
        return as_number(value, wanted, evidence) == wanted
    # Case and spacing do not count, so that "in stock" equals InStock.
    return value is not None and _SPACING.sub("", str(value)).casefold() == _SPACING.sub("", str(wanted)).casefold()


def _is_beyond(condition: Condition, value: float, last_alerted: float | None) -> bool:
    if last_alerted is None:
        return True
    return value < last_alerted if condition.below is not None and value < condition.below else value > last_alerted


def _moved_by(percent: float | None, base: float | None, now: float) -> bool:
    if percent is None:
        return False
    return base is None or round(abs(now - base) * 100, 6) >= round(percent * abs(base), 6)


def _written(number: float | None) -> str:
    return f"{number:,.10g}"
