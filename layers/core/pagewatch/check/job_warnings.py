"""Say why a job that works may not see what its owner wants. Pure."""

from __future__ import annotations

from collections.abc import Iterator

from pagewatch.check.conditions import can_be_tested, equals, limit_passed, records_meeting_all, values_tested_by
from pagewatch.check.figures import as_number, evidence_in
from pagewatch.check.phrases import occurrences
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.diff.records import field_values
from pagewatch.domain.job import JobOptions
from pagewatch.domain.rows import Job
from pagewatch.formats.binary import is_only_hashed
from pagewatch.formats.picture import picture_type

_MAX_LENGTH = 600
_ONLY_HASHED = (
    "No text can be read from this file, so it is compared by its hash. "
    "Any difference alerts, even saving it again, and the alert cannot say what changed."
)


def warning_for(job: Job, snapshot: PageSnapshot, doubt: str | None) -> str | None:
    """`doubt` is what reading the page gave reason to doubt."""
    warnings = [doubt, *_missing_values(job.settings, snapshot)]
    if job.settings.ignore and job.settings.ignore.patterns and not (doubt or snapshot.text.strip()):
        warnings.append("The patterns to ignore hide all that is read, so only text that they do not match can alert.")
    if is_only_hashed(snapshot.text) and not picture_type(snapshot.document.body):
        warnings.append(_ONLY_HASHED)
    if job.baseline is None:
        warnings += _already_so(job.settings, snapshot)
    return " ".join(dict.fromkeys(filter(None, warnings)))[:_MAX_LENGTH] or None


def _missing_values(options: JobOptions, snapshot: PageSnapshot) -> Iterator[str]:
    values = field_values(snapshot.data, options.key) if options.conditions else {}
    for condition in options.conditions:
        if not can_be_tested(condition, values):
            place = f" for {condition.record}" if condition.record else ""
            yield (
                f"No {condition.field} was found{place}, so its condition cannot be tested. "
                "Until one is found, every change alerts."
            )


def _already_so(options: JobOptions, snapshot: PageSnapshot) -> Iterator[str]:
    """What the job waits for may have happened before it began."""
    values = field_values(snapshot.data, options.key) if options.conditions else {}
    evidence = evidence_in(snapshot.document)
    still_waits = options.conditions_match == "all" and not records_meeting_all(
        options.conditions, values, values, evidence
    )
    for condition in [] if still_waits else options.conditions:
        for value in values_tested_by(condition, values).values():
            if limit := limit_passed(condition, as_number(value, condition.limit, evidence)):
                yield f"The {condition.field} is already {limit}, at {value}. The next alert comes if it goes further."
                break
            if condition.equals is not None and equals(value, condition.equals, evidence):
                yield f"The {condition.field} is already {value}. The next alert comes when it becomes that again."
                break
    phrases = options.text_disappears
    place = "in the tracked fields" if options.tracks_fields else "on the page"
    for phrase, times in zip(phrases, occurrences(phrases, snapshot.text), strict=True):
        if not times:
            yield f'"{phrase}" is not {place} now, so it can disappear only after it has appeared.'
