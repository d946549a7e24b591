"""The commands that list, show and change jobs."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from pagewatch.cli import display, job_flags
from pagewatch.cli.common import Exit, act, connect, json_option, page_text, plain
from pagewatch.cli.job_lookup import all_jobs_option, chosen, find, job_argument, jobs_arguments, many_jobs_argument
from pagewatch.cli.terminal import count, progress, say, say_json
from pagewatch.domain.spelling import whole_url
from pagewatch.errors import BadRequest, PagewatchError
from pagewatch.transfer.changes import edits, scheduled

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import JobView


@click.command("list")
@click.argument("words", nargs=-1)
@click.option("--tag", metavar="TAG", help="Only jobs with this tag.")
@click.option("--status", type=click.Choice(["active", "paused", "errored"]), help="Only jobs with this status.")
@click.option("--trouble", is_flag=True, help="Only jobs that fail, have a warning or have undelivered alerts.")
@json_option
def list_(words: tuple[str, ...], tag: str | None, status: str | None, trouble: bool, as_json: bool) -> None:
    """List jobs, or those with WORDS in their name, URL or tags."""
    with connect() as client:
        jobs = list(client.jobs(" ".join(words) or None, tag, status, trouble=trouble))
    if as_json:
        say_json({"jobs": plain(jobs)})
    elif jobs:
        display.show_jobs(jobs)
        if trouble:
            display.show_troubles(jobs)
        elif any(job.error or job.warning or job.undelivered for job in jobs):
            display.hint("`pagewatch list --trouble` says what is wrong.")
    elif words or tag or status:
        say("No job matches.", aside=True)
    elif trouble:
        say("No job is in trouble.", aside=True)
    else:
        say("No jobs yet. Start with: pagewatch add example.com/pricing", aside=True)


@click.command()
@job_argument
@json_option
def show(reference: str, as_json: bool) -> None:
    """Show a job's settings and health."""
    with connect() as client:
        job = find(client, reference)
    if as_json:
        say_json({"jobs": [job.plain()]})
    else:
        display.show_job(job)


@click.command(cls=job_flags.Command)
@many_jobs_argument
@all_jobs_option
@click.option("--add-tag", metavar="TAG...", multiple=True, help="Add this tag, where --tag is choosing the jobs.")
@click.option("--url", metavar="URL", help="Watch this page instead.")
@job_flags.clear_option
@json_option
def edit(references: tuple[str, ...], everything: bool, url: str | None, as_json: bool, **options: Any) -> int:
    """Change the settings of jobs, and keep their history.

    After a JOB, --tag adds a tag to it. With no JOB, --tag chooses every job that has the tag, as it does for `pause`.

    An option marked ... adds to what the job has. To replace that, clear it too: --clear notify --notify URL.
    """
    choosing_tags = () if references else options.pop("tag")
    if len(choosing_tags) + everything > 1:
        raise click.UsageError("With no JOB, one --tag or --all chooses the jobs. To tag them, give --add-tag.")
    options["tag"] = options.get("tag", ()) + options.pop("add_tag")
    if not url and all(value in (None, ()) for value in options.values()):
        raise click.UsageError("Give the settings to change, such as --every 15m.")
    apply = job_flags.read(options)
    secrets: dict[str, str] = {}
    with connect() as client:
        jobs = chosen(client, references, next(iter(choosing_tags), None), everything)
        if len(jobs) > 1 and (url or options["name"]):
            raise click.UsageError(f"--url and --name are for one job, and {len(jobs):,} are chosen.")

        def update(job: JobView) -> JobView:
            settings = scheduled(apply(job.settings(), partial(page_text, client, job)))
            changes = edits(job.settings(), settings | ({"url": whole_url(url)} if url else {}))
            answer = act(client, "update", job, **changes)
            secrets.update(answer.destination_secrets or {})
            [updated] = answer.jobs or []
            return updated

        edited = [update(jobs[0])] if len(jobs) == 1 else _update_each(update, jobs)
    if as_json:
        say_json({"jobs": plain(edited)} | ({"destination_secrets": secrets} if secrets else {}))
    elif len(references) == 1:
        display.show_job(edited[0])
    else:
        say(f"Edited {count(len(edited), 'job')}")
        display.show_troubles(edited)
    if not as_json:
        display.show_secrets(secrets)
    if len(edited) < len(jobs):
        return Exit.INCOMPLETE
    return Exit.PAGE_FAILED if any(job.error for job in edited) else 0


def _update_each(update: Callable[[JobView], JobView], jobs: list[JobView]) -> list[JobView]:
    """A job that refuses the edit is named, and the others are edited all the same."""
    from pagewatch.transfer.parallel import in_parallel

    with progress("Editing") as report:
        results = in_parallel(update, jobs, report)
    for job, result in zip(jobs, results, strict=True):
        if isinstance(result, PagewatchError):
            say(("Not edited: ", "bad"), f"{display.title(job)}: {result.message}", aside=True)
    return [result for result in results if not isinstance(result, PagewatchError)]


@click.command()
@jobs_arguments
@json_option
def pause(as_json: bool, **which: Any) -> None:
    """Stop checking jobs."""
    with connect() as client:
        _act_on_all(client, "pause", chosen(client, **which), as_json)


@click.command()
@jobs_arguments
@json_option
def resume(as_json: bool, **which: Any) -> None:
    """Check paused jobs again."""
    with connect() as client:
        _act_on_all(client, "resume", chosen(client, **which), as_json)


@click.command()
@jobs_arguments
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
def delete(yes: bool, as_json: bool, **which: Any) -> None:
    """Remove jobs and their history."""
    with connect() as client:
        jobs = chosen(client, **which)
        what = display.title(jobs[0]) if len(jobs) == 1 else count(len(jobs), "job")
        if jobs and not yes and sys.stdin.isatty():
            click.confirm(f"Delete {what}, with all history?", abort=True, err=True)
        elif jobs and not yes and not which["references"]:
            raise BadRequest(f"This would delete {what}. Add --yes to go on.")
        _act_on_all(client, "delete", jobs, as_json)


def _act_on_all(client: Client, action: str, jobs: list[JobView], as_json: bool) -> None:
    done: list[JobView] = []
    with progress(action.capitalize()) as report:
        for number, job in enumerate(jobs, 1):
            done += act(client, action, job).jobs or []
            report(number, len(jobs))
    if as_json:
        say_json({"jobs": plain(done)})
    else:
        say(f"{action.capitalize()}d {display.title(jobs[0]) if len(jobs) == 1 else count(len(jobs), 'job')}")
