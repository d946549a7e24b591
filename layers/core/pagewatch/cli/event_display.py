"""Events, their deliveries and the outcomes of a run, written for people."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from http import HTTPStatus
from typing import TYPE_CHECKING

from pagewatch.cli.diffs import show_diff
from pagewatch.cli.display import SHORT_ID, as_text, local_time, roughly, state
from pagewatch.cli.terminal import Span, count, one_line, say, say_lines
from pagewatch.domain.event_types import EVENT_TYPES, About

if TYPE_CHECKING:
    from pagewatch.domain.event import Event, PageChange
    from pagewatch.domain.review import EventReview
    from pagewatch.domain.watch_api import Comparison, DeliveryView

_PAGES_IN_BRIEF = 10
_TONE_STYLES = {"news": "warn", "idle": "dim"}
_PAGE_MARKS = {"added": ("+", "good"), "removed": ("-", "bad")}
# These are named where a noise rule would be, but --rule-off does not take them.
_OTHER_REASONS = {
    "fields": "Only text outside the tracked fields changed.",
    "rendering": "One version was read by a browser, and the other was not.",
}
# What is said of each outcome of a run. The rest are the scheduler's own steps, such as "moved" and "counted".
_PAGE_OUTCOMES = {
    "changed": "changed",
    "suppressed": "changed quietly",
    "unchanged": "unchanged",
    "error": "failed",
    "deferred": "put off because the site asked for a pause",
    "crashed": "could not be checked",
}
_ALERT_OUTCOMES = {
    "delivered": "delivered",
    "retrying": "to be tried again",
    "exhausted": "given up",
    "disabled": "held for a disabled target",
}


def show_event(event: Event, *heading: Span, brief: bool = False) -> None:
    about = EVENT_TYPES.get(event.type) or About(event.type.removeprefix("watch."), "")  # A newer server has more.
    say((about.word, _TONE_STYLES.get(about.tone, about.tone)), "  ", *heading)
    judged = f"Judged: {event.judgment.reason}" if event.judgment else None
    # Where the changed fields are listed in full, the summary would only repeat them.
    summary = event.diff_summary if brief or event.truncated or not event.changes else None
    for line in filter(None, (summary, event.error, judged, event.note)):
        say("  ", one_line(line))
    if event.repeats:
        say("  ", (f"To do that: pagewatch dismiss {event.job_id[:SHORT_ID]} {event.id}", "dim"))
    for line in _why_quiet(event.job_id, event.rules or []):
        say("  ", (one_line(line), "dim"))
    for page in (event.pages or [])[: _PAGES_IN_BRIEF if brief else None]:
        _show_page(page, event.job_id, brief=brief)
    if brief and len(event.pages or []) > _PAGES_IN_BRIEF:
        say((f"  and {len(event.pages or []) - _PAGES_IN_BRIEF:,} more", "dim"))
    if not brief:
        show_difference(event)
        if event.truncated:
            say(("  Cut to fit. `pagewatch compare` shows it whole.", "dim"))
        if event.visual:
            _show_where_to_look(event)


def _show_where_to_look(event: Event) -> None:
    from pagewatch.domain.request import mask_secrets
    from pagewatch.settings import Settings

    say((f"  To see it: pagewatch pictures {event.job_id[:SHORT_ID]} {event.id}", "dim"))
    settings = Settings.from_environment()
    if dashboard := settings.url or settings.public_url:
        say((f"  Or open {mask_secrets(dashboard).rstrip('/')}/#/jobs/{event.job_id}/{event.id}", "dim"))


def _show_page(page: PageChange, job_id: str, *, brief: bool) -> None:
    mark, style = _PAGE_MARKS.get(page.change_type, ("~", "warn"))
    others = f" and {count(page.count - 1, 'other page')}" if page.count else ""
    say((f"  {mark} {one_line(page.url)}", style), f"{others}: {one_line(page.diff_summary)}")
    if brief:
        return
    for url in page.other_urls or []:
        say((f"      also {one_line(url)}", "dim"))
    if page.before and not page.after:
        say((f"      pagewatch snapshot {job_id[:SHORT_ID]} {page.before}", "dim"))
    if page.before and page.after:
        say((f"      pagewatch compare {job_id[:SHORT_ID]} {page.before} {page.after}", "dim"))


def _why_quiet(job_id: str, rules: Sequence[str]) -> list[str]:
    lines = [_OTHER_REASONS[rule] for rule in rules if rule in _OTHER_REASONS]
    if "dismissed" in rules:
        job = job_id[:SHORT_ID]
        lines.append(f'Marked as "Not a change". `pagewatch show {job}` lists the places.')
        lines.append(f"To be alerted: pagewatch dismiss {job} --undo --place ID")
    if names := [rule for rule in rules if rule not in (*_OTHER_REASONS, "dismissed")]:
        options = " ".join("--scope page" if rule == "frame" else f"--rule-off {rule}" for rule in names)
        lines.append(f"Kept quiet by: {', '.join(names)}. To be alerted: pagewatch edit {job_id[:SHORT_ID]} {options}")
    return lines


def show_difference(difference: Event | Comparison) -> None:
    """The changed fields if there are any, or else the parts that look different and the text."""
    from pagewatch.domain.look import only_restates, parts_beyond  # `--help` is quick without the models.

    for change in difference.changes or []:
        place = one_line(f"{change.record_id or ''} {change.field}")
        old, new = as_text(change.old_value), as_text(change.new_value)
        if change.change_type == "modified":
            say(f"  ~ {place}: ", (old, "bad"), " → ", (new, "good"))
        elif change.change_type == "added":
            say((f"  + {as_text(change.record) if change.record else f'{place}: {new}'}", "good"))
        else:
            say((f"  - {as_text(change.record) if change.record else f'{place}: {old}'}", "bad"))
    for line in parts_beyond(difference.diff_summary, difference.visual):
        say((f"  ~ {one_line(line)}", "warn"))
    text = difference.diff.text if difference.diff and not difference.changes else ""
    if text and not only_restates(text, difference.diff_summary, difference.visual):
        show_diff(text)


def show_review(review: EventReview | None) -> None:
    if review and review.handled:
        when = f", {local_time(review.handled_at)}" if review.handled_at else ""
        say("  ", ("handled", "good"), f" by {one_line(review.handled_by or '')}{when}")
    for note in review.notes if review else []:
        say(f"  note by {one_line(note.key)}, {local_time(note.at)}", (f"  {note.id}", "dim"))
        say_lines([["    ", line] for line in note.text.splitlines()])


def is_throttled(delivery: DeliveryView) -> bool:
    """Whether the target last answered that it gets too many messages. That is a wait, and not a failure."""
    last_status = delivery.attempts[-1].status if delivery.attempts else None
    return delivery.status == "pending" and last_status == HTTPStatus.TOO_MANY_REQUESTS


def show_delivery(delivery: DeliveryView) -> None:
    attempts = [attempt for attempt in delivery.attempts if attempt.status != HTTPStatus.TOO_MANY_REQUESTS]
    notes = [count(len(attempts), "attempt")] if len(attempts) > 1 else []
    if is_throttled(delivery):
        notes.append("the target asked for a pause, with HTTP 429")
    elif attempts and delivery.status != "delivered":
        notes.append(one_line(attempts[-1].error or f"status {attempts[-1].status}").removesuffix("."))
    if delivery.next_attempt_at and (wait := delivery.next_attempt_at / 1000 - time.time()) > 0:
        notes.append(f"{'for the digest' if delivery.in_digest else 'next'} in {roughly(wait)}")
    status = "waiting" if is_throttled(delivery) or delivery.in_digest else delivery.status
    say(f"  to {delivery.target}: ", state(status), f" ({'; '.join(notes)})" if notes else "")


def describe_outcomes(outcomes: Counter[str]) -> str:
    """Such as "1 changed, 4 unchanged, 1 alert delivered". It is empty if nothing was done that a user would notice."""
    parts = [f"{outcomes[name]:,} {words}" for name, words in _PAGE_OUTCOMES.items() if outcomes[name]]
    parts += [f"{count(outcomes[name], 'alert')} {words}" for name, words in _ALERT_OUTCOMES.items() if outcomes[name]]
    if outcomes["waiting"] or (outcomes["throttled"] and outcomes["left"]):
        parts.append("some alerts wait for their turn at a busy target")
    return ", ".join(parts)
