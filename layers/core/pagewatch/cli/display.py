"""Jobs and page content, written for people."""

from __future__ import annotations

import json
import time
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pagewatch.cli.terminal import Span, count, one_line, say, say_json, say_lines, table
from pagewatch.domain.spelling import duration

if TYPE_CHECKING:
    from pagewatch.domain.event import Event
    from pagewatch.domain.extraction import Candidate
    from pagewatch.domain.watch_api import Content, JobView, SitePreview

_STYLES = {
    **dict.fromkeys(("active", "delivered"), "good"),
    **dict.fromkeys(("errored", "exhausted", "disabled"), "bad"),
    **dict.fromkeys(("paused", "pending", "waiting"), "warn"),
}
SHORT_ID = len("job_") + 8
_LONGEST_SAMPLE = 100

WHAT_RUNS_CHECKS = "Checks run while `pagewatch serve` does, or at each `pagewatch check --due`."


def hint(text: str) -> None:
    say((text, "dim"), aside=True)


def show_secrets(secrets: dict[str, str] | None) -> None:
    for address, secret in (secrets or {}).items():
        say(f"Webhooks to {address} are signed with {secret}")


def title(job: JobView | Event) -> str:
    return one_line(job.name or job.url)


def outline(job: JobView) -> str:
    """One line that tells a job from others on the same page."""
    left_out = ("url", "interval_seconds", "dismissed")
    settings = {name: value for name, value in job.settings().items() if name not in left_out}
    settings |= {"site": True} if settings.get("site") == {} else {}
    every = {"every": duration(job.interval_seconds)} if job.interval_seconds else {}
    return f"{job.id}  {as_text(every | settings)[:200]}"


def show_jobs(jobs: Sequence[JobView]) -> None:
    """The column of notes is there only if some job has one."""
    has_notes = any(_notes(job)[0] for job in jobs)
    rows = [
        [
            (job.id[:SHORT_ID], "dim"),
            state(job.status),
            *([_notes(job)] if has_notes else []),
            job.cron or duration(job.interval_seconds or 0),
            ago(job.last_check_at),
            ago(job.last_change_at),
            job.name or "",
            job.url.removeprefix("https://"),
        ]
        for job in jobs
    ]
    headings = ["ID", "STATUS", *(["NOTES"] if has_notes else []), "EVERY", "CHECKED", "CHANGED", "NAME", "URL"]
    table(headings, rows, shrink=(headings.index("NAME"), headings.index("URL")))


def _notes(job: JobView) -> tuple[str, str]:
    notes = [
        (f"{job.undelivered:,} undelivered", "bad") if job.undelivered else None,
        ("target disabled", "bad") if job.disabled_targets and not job.undelivered else None,
        ("warning", "warn") if job.warning else None,
        (count(job.site_pages, "page"), "dim") if job.site_pages is not None else None,
        (count(job.linked_documents, "document"), "dim") if job.linked_documents is not None else None,
        ("in a round", "dim") if job.round_checked is not None else None,
        ("browser", "dim") if job.fetched_by == "browser" else None,
    ]
    present = [note for note in notes if note]
    return ", ".join(text for text, _ in present), present[0][1] if present else ""


def show_troubles(jobs: Sequence[JobView]) -> None:
    """Each job's error, warning and undelivered alerts, as asides."""
    for job in jobs:
        for _, (sentence, style) in _troubles(job):
            say(f"{title(job)}: ", (one_line(sentence), style), aside=True)


def _troubles(job: JobView) -> list[tuple[str, tuple[str, str]]]:
    """Each is a label, and a sentence with its style."""
    troubles = [("error", (job.error, "bad"))] if job.error else []
    if job.warning:
        troubles.append(("warning", (job.warning, "warn")))
    if job.undelivered:
        refused = f"A target has refused {count(job.undelivered, 'alert')}."
        troubles.append(("undelivered", (f"{refused} `pagewatch history {job.id[:SHORT_ID]}` says why.", "bad")))
    if job.disabled_targets:
        advice = f"`pagewatch test {job.id[:SHORT_ID]}` tries again."
        troubles.append(("disabled", (f"Nothing is sent to {as_text(job.disabled_targets)}. {advice}", "bad")))
    return troubles


def show_job(job: JobView, fields: Any = None) -> None:
    from pagewatch.domain.job import JobOptions
    from pagewatch.domain.setting import settings_of

    settings = job.settings()
    interval = settings.pop("interval_seconds", None)
    rows: list[list[Span]] = [["id", job.id], ["url", settings.pop("url")], ["status", state(job.status)]]
    rows += [[label, trouble] for label, trouble in _troubles(job)]
    if job.fetched_by == "browser":
        rows.append(["fetched by", job.fetched_by])
    if (site := settings.pop("site", None)) is not None:
        rows.append(["site", as_text(site) or "every page under this address"])
    if job.site_pages is not None:
        rows.append(["pages", f"{job.site_pages:,}"])
    if job.linked_documents is not None:
        settings["documents"] = f"{job.linked_documents:,} watched"
    if job.round_checked is not None:
        rows.append(
            ["round", f"under way, with {job.round_checked:,} of about {job.round_expected or 0:,} checked so far"]
        )
    rows += [["every", duration(interval)]] if interval else []
    dismissed = [f"{place['description']} (id {place['id']})" for place in settings.pop("dismissed", [])]
    rows += [[_in_lower_case(settings_of(JobOptions)[name].label), as_text(value)] for name, value in settings.items()]
    for label, places in (("not a change", dismissed), ("varies by itself", job.varying or [])):
        rows += [["" if index else label, place] for index, place in enumerate(places)]
    if fields and isinstance(fields, list):
        rows.append(["reads", f"{count(len(fields), 'record')}: {as_text(fields[0])}, …"])
    elif fields:
        rows.append(["reads", as_text(fields)])
    rows += [["checked", ago(job.last_check_at)], ["changed", ago(job.last_change_at)]]
    if job.status != "paused" and job.staleness_seconds is not None:
        rows.append(["next check", f"in {roughly(-job.staleness_seconds)}" if job.staleness_seconds < 0 else "due"])
    table([], [[(str(name), "dim"), value] for name, value in rows])


def _in_lower_case(label: str) -> str:
    return " ".join(word if word.isupper() else word.lower() for word in label.split())


def show_content(content: Content) -> None:
    """The fields where a job tracks them, or else the text. What was left out is told on standard error."""
    if content.data is None:
        say(content.markdown)
    else:
        say_json(content.data)
    if content.documents:
        say(f"{count(len(content.documents), 'link')} to documents would be followed:", aside=True)
    for url in content.documents or []:
        say(f"  {one_line(url)}", aside=True)
    if content.warning:
        say((one_line(content.warning), "warn"), aside=True)
    # Any two paragraphs make a list, so beside a page's text only the lists of links are worth offering.
    candidates = content.candidates or []
    _show_candidates(candidates if content.data is not None else list(filter(_has_links, candidates)))
    if content.fetched_by == "browser":
        hint("Rendered in a browser.")
    for rule, times in Counter(ignored.rule for ignored in content.ignored or []).items():
        example = next(ignored.text for ignored in content.ignored or [] if ignored.rule == rule)
        more = f" and {times - 1:,} more" if times > 1 else ""
        hint(f'Ignored as {rule}: "{one_line(example)[:60]}"{more}')


def show_site(site: SitePreview, warning: str | None) -> None:
    """The addresses go to standard output, and the rest is an aside."""
    say_lines([[one_line(url)] for url in site.pages])
    if site.count > len(site.pages):
        hint(f"and {site.count - len(site.pages):,} more")
    if site.skipped:
        say("Skipped, since a request might do something. To watch one, name it in --include:", aside=True)
        for each in site.skipped:
            say(f"  {one_line(each.url)}  {one_line(each.reason)}", aside=True)
    if site.skipped_count > len(site.skipped):
        hint(f"and {site.skipped_count - len(site.skipped):,} more")
    pages = count(site.count, "page") if site.is_complete else f"At least {count(site.count, 'page')}"
    say(f"{pages} would be watched. A round takes {duration(max(site.round_seconds, 1))} or more.", aside=True)
    if warning:
        say((one_line(warning), "warn"), aside=True)


def _has_links(candidate: Candidate) -> bool:
    return any(record.get("url") for record in candidate.sample)


def _show_candidates(candidates: Sequence[Candidate]) -> None:
    if not candidates:
        return
    say("\nLists on this page. To read one, give its selector as --records:", aside=True)
    for candidate in candidates:
        size = f"  {count(candidate.count, 'record')}{', read now' if candidate.chosen else ''}"
        say("  ", (one_line(candidate.selector), "bold"), size, aside=True)
        for record in candidate.sample:
            sample = as_text(record)
            hint(f"    {sample[:_LONGEST_SAMPLE]}{'…' if len(sample) > _LONGEST_SAMPLE else ''}")


def local_time(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def state(word: str) -> Span:
    return word, _STYLES.get(word, "dim")


def as_text(value: Any) -> str:
    """Any JSON value on one line, without its quotes and brackets."""
    if isinstance(value, list):
        return ("; " if any(isinstance(item, dict) for item in value) else ", ").join(map(as_text, value))
    if isinstance(value, dict) and value.keys() == {"url", "format"}:
        return one_line(f"{value['format']}:{value['url']}")
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_nested(item)}" for name, item in value.items() if item not in (None, []))
    if isinstance(value, float) and value.is_integer():
        return f"{value:.0f}"
    return one_line(value if isinstance(value, str) else json.dumps(value))


def _nested(value: Any) -> str:
    return f"({as_text(value)})" if isinstance(value, dict | list) else as_text(value)


def ago(milliseconds: int | None) -> str:
    return f"{roughly(time.time() - milliseconds / 1000)} ago" if milliseconds else "never"


def roughly(seconds: float) -> str:
    """A length of time in its largest unit, such as "3h"."""
    for unit, size, units_in_next in (("s", 1, 60), ("m", 60, 60), ("h", 3600, 24)):
        if (number := round(seconds / size)) < units_in_next:
            return f"{max(number, 0)}{unit}"
    return f"{round(seconds / 86400)}d"
