"""The check command."""

from __future__ import annotations

import logging
import time
from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from pagewatch.cli import display, event_display, site_rounds
from pagewatch.cli.common import Exit, act, connect, exit_code_option, json_option, plain
from pagewatch.cli.history import find_event
from pagewatch.cli.job_lookup import chosen, jobs_arguments
from pagewatch.cli.terminal import one_line, progress, say, say_json
from pagewatch.errors import PagewatchError

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.event import Event
    from pagewatch.domain.watch_api import JobView


@click.command()
@jobs_arguments
@click.option("--due", is_flag=True, help="Do one round of whatever is due, deliveries included. For cron.")
@click.option("--since", metavar="EVENT", help='Also show the changes after this event id, or since "start".')
@click.option("--quiet", "-q", is_flag=True, help="Print nothing unless something changed or failed.")
@exit_code_option
@json_option
def check(due: bool, since: str | None, quiet: bool, exit_code: bool, as_json: bool, **which: Any) -> int:
    """Fetch now, and show what changed."""
    if due and (since or any(which.values())):
        raise click.UsageError("--due picks the jobs itself. Give it without jobs, --tag, --all or --since.")
    if not (due or any(which.values())):
        raise click.UsageError("Name one or more jobs, or give --tag, --all or --due.")
    if not due:
        # Python prints a warning that has no handler. Only cron's mail needs this one, which names the job.
        logging.getLogger("pagewatch.notify.trouble").addHandler(logging.NullHandler())
    with connect() as client:
        if due:
            outcomes = _check_due(client, quiet, as_json)
        else:
            outcomes = _check_jobs(client, chosen(client, **which), since, quiet, as_json)
    if outcomes["retrying"] or outcomes["exhausted"]:
        say("An alert was not delivered. `pagewatch history JOB` says why, and when it is tried again.", aside=True)
    if outcomes["crashed"]:
        return Exit.SERVICE_FAILED
    if outcomes["error"]:
        return Exit.PAGE_FAILED
    return Exit.CHANGED if exit_code and outcomes["changed"] else 0


def _check_due(client: Client, quiet: bool, as_json: bool) -> Counter[str]:
    start = int(time.time() * 1000)
    with progress("Checking") as report:
        outcomes = client.run_due(report)
    jobs = list(client.jobs()) if outcomes["changed"] or outcomes["error"] else []
    checked = [job for job in jobs if (job.last_check_at or 0) >= start]
    changes = [find_event(client, job, None) for job in checked if (job.last_change_at or 0) >= start]
    failed = [job for job in checked if job.error]
    if as_json:
        say_json({"counts": outcomes, "changes": plain(changes), "failed": plain(failed)})
        return outcomes
    for event in changes:
        event_display.show_event(event, (display.title(event), "bold"))
    for job in failed:
        say(("error", "bad"), "  ", (display.title(job), "bold"), f"\n  {one_line(job.error or '')}")
    if not quiet:
        say(event_display.describe_outcomes(outcomes) or "Nothing is due.", aside=True)
    return outcomes


def _check_jobs(client: Client, jobs: list[JobView], since: str | None, quiet: bool, as_json: bool) -> Counter[str]:
    if since and len(jobs) > 1 and since != "start":
        raise click.UsageError("An event id belongs to one job. Name only that job.")
    sites = {job.id: (job, site_rounds.newest_event_id(client, job)) for job in jobs if site_rounds.has_rounds(job)}
    events, refusals = _fetch(client, jobs, since or "now")
    background: Counter[str] = Counter()
    if sites:
        events, background = _with_round_reports(client, events, sites)
    if as_json:
        say_json({"changes_since_last": plain(events)})
    for event in [] if as_json else events:
        if event.changed or event.error or not (quiet or len(jobs) > 1):
            event_display.show_event(event, (display.title(event), "bold"))
    background += client.wait()
    outcomes = background + Counter(event.type.removeprefix("watch.") for event in events) + Counter(crashed=refusals)
    if not (quiet or as_json) and (len(jobs) > 1 or event_display.describe_outcomes(background)):
        say(event_display.describe_outcomes(outcomes), aside=True)
    return outcomes


def _with_round_reports(
    client: Client, events: list[Event], sites: dict[str, tuple[JobView, str]]
) -> tuple[list[Event], Counter[str]]:
    """The events with each site's report in the place of its watch.started, and what became of the alerts.

    `sites` has each job with rounds as it was before the check, with the id of its newest event then.
    """
    reports = [event for event in events if event.job_id not in sites]
    own: dict[str, list[Event]] = {}
    for event in events:
        own.setdefault(event.job_id, []).append(event)
    ended, outcomes = site_rounds.wait_for_rounds(client, [job for job, _ in sites.values() if job.id in own])
    for now in ended:
        (before, newest_id), (*waiting, report) = sites[now.id], own[now.id]
        if site_rounds.is_site(now):
            reports += waiting + site_rounds.round_reports(client, before, now, report, newest_id)
        else:
            reports += site_rounds.document_reports(client, before, now, own[now.id], newest_id)
    for name in ("changed", "suppressed", "unchanged", "error"):
        del outcomes[name]  # These are counted from the reports.
    return reports, outcomes


def _fetch(client: Client, jobs: list[JobView], since: str) -> tuple[list[Event], int]:
    """The jobs' events, and how many jobs were refused.

    One job's refusal must not hide the others' changes, since their baselines have already moved on.
    """
    from pagewatch.transfer.parallel import in_parallel

    def fetch(job: JobView) -> list[Event]:
        events: list[Event] = []
        answer = act(client, "check", job, since=since)
        while answer.next_cursor:  # This answer's own report is left out: if it is a change, a later answer has it.
            events += (answer.changes_since_last or [])[:-1]
            answer = act(client, "check", job, since=answer.next_cursor)
        return events + (answer.changes_since_last or [])

    with progress("Checking") as report:
        results = in_parallel(fetch, jobs, report)
    events: list[Event] = []
    refusals = 0
    for job, result in zip(jobs, results, strict=True):
        if not isinstance(result, PagewatchError):
            events += result
        elif len(jobs) == 1:
            raise result
        else:
            refusals += 1
            say(("Error: ", "bad"), f"{display.title(job)}: {result.message}", aside=True)
    return events, refusals
