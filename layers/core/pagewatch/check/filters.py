"""Whether a job's settings let a change become an alert. Pure."""

from __future__ import annotations

from typing import NamedTuple

from pagewatch.check.amounts import AmountChange, is_price
from pagewatch.check.conditions import (
    can_be_tested,
    limit_passed,
    names_field,
    reason_to_alert,
    records_meeting_all,
    values_tested_by,
)
from pagewatch.check.figures import NO_PAGE, evidence_in
from pagewatch.check.phrases import any_more_often
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.diff.pairing import added_and_removed
from pagewatch.diff.records import field_values
from pagewatch.domain.base import Json
from pagewatch.domain.event import Change
from pagewatch.domain.job import JobOptions
from pagewatch.formats.entries import added_and_removed_entries


class Verdict(NamedTuple):
    alerts: bool
    reason: str | None = None


def verdict(options: JobOptions, before: PageSnapshot, after: PageSnapshot, changes: list[Change], now: int) -> Verdict:
    """Each kind of filter that is set must let the change through."""
    if not _right_direction(options, before, after, changes, now):
        return Verdict(False, f"The job alerts only on {options.alert_on}.")
    if not _watched_text_moved(options, before.text, after.text):
        return Verdict(False, "None of the watched text appeared or disappeared.")
    if options.conditions and (reason := _condition_met(options, before, after)):
        return Verdict(True, reason)
    if any(_touches(change, name) for change in changes for name in options.alert_fields):
        return Verdict(True)
    if options.alert_fields or options.conditions:
        unmet = "The conditions were not all met anew" if options.conditions_match == "all" else "No condition was met"
        return Verdict(False, f"{unmet} and no alerting field changed.")
    return Verdict(True)


def would_alert_as_price(options: JobOptions, change: AmountChange, fields: Json) -> bool:
    """Whether the filters would let this change through, if the amount were the price that the job tracks."""
    if options.alert_on != "any" or options.text_appears or options.text_disappears:
        return False
    if not (options.alert_fields or options.conditions) or any(map(is_price, options.alert_fields)):
        return True
    if options.conditions_match == "all":
        others = [condition for condition in options.conditions if not is_price(condition.field)]
        values = field_values(fields, options.key)
        if not records_meeting_all(others, values, values, NO_PAGE):
            return False
    on_price = (condition for condition in options.conditions if is_price(condition.field))
    # An amount that was past the limit all along is a fee or an accessory's price, and its every move is no news.
    could_be_tested = (condition for condition in on_price if not limit_passed(condition, change.old))
    return any(reason_to_alert(condition, change.old, change.new, change.old) for condition in could_be_tested)


def _right_direction(
    options: JobOptions, before: PageSnapshot, after: PageSnapshot, changes: list[Change], now: int
) -> bool:
    if options.alert_on == "any":
        return True
    if options.tracks_fields:
        wanted = "added" if options.alert_on == "additions" else "removed"
        return any(change.change_type == wanted for change in changes)
    by_entry = added_and_removed_entries(after.kind, before.text, after.text, now)
    added, removed = by_entry or added_and_removed(before.text, after.text)
    return bool(added if options.alert_on == "additions" else removed)


def _watched_text_moved(options: JobOptions, before: str, after: str) -> bool:
    if not (options.text_appears or options.text_disappears):
        return True
    appeared = any_more_often(options.text_appears, after, than=before)
    return appeared or any_more_often(options.text_disappears, before, than=after)


def _condition_met(options: JobOptions, before: PageSnapshot, after: PageSnapshot) -> str | None:
    old, new = field_values(before.data, options.key), field_values(after.data, options.key)
    alerted = old if before.alerted_data is None else old | field_values(before.alerted_data, options.key)
    evidence = evidence_in(after.document)
    needs_all = options.conditions_match == "all"
    meeting_all = records_meeting_all(options.conditions, new, alerted, evidence) if needs_all else set()
    if needs_all and not meeting_all:
        return None
    # With "all", the alert comes when one condition fires while none of the others fails.
    for condition in options.conditions:
        if not can_be_tested(condition, new):  # Staying quiet would leave the job blind.
            return f"The page shows no {condition.field} to test, so every change alerts."
        for place, value in values_tested_by(condition, new).items():
            if needs_all and not condition.record and place[0] is not None and place[0] not in meeting_all:
                continue
            if reason := reason_to_alert(condition, old.get(place), value, alerted.get(place), evidence):
                return reason
    return None


def _touches(change: Change, name: str) -> bool:
    return names_field(change.field, name) or (isinstance(change.record, dict) and name in change.record)
