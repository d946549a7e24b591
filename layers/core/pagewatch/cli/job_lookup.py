"""Find the jobs that a command's arguments name."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from pagewatch.cli import display
from pagewatch.cli.common import connect
from pagewatch.cli.terminal import one_line
from pagewatch.errors import PagewatchError
from pagewatch.lookup.interface import Interface
from pagewatch.lookup.jobs import JOBS_CONSIDERED, find_job, require_tag

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import JobView

COMMAND_LINE = Interface(
    command=lambda name: f"`pagewatch {name}`",
    option=lambda name: f"--{name}",
    title=display.title,
    outline=display.outline,
    time=display.local_time,
    tell=display.hint,
)


def find(client: Client, reference: str) -> JobView:
    """The one job with this id, name, URL or id prefix."""
    return find_job(client, reference, COMMAND_LINE)


def chosen(client: Client, references: Sequence[str], tag: str | None, everything: bool) -> list[JobView]:
    """The jobs that are named, have the tag, or exist at all. All are found first, so that a typo changes nothing."""
    if [bool(references), tag is not None, everything].count(True) != 1 or tag == "":
        raise click.UsageError("Name one or more jobs, or give --tag or --all.")
    if references:
        return list({job.id: job for job in (find(client, reference) for reference in references)}.values())
    if tag:
        require_tag(client, tag)
    return list(client.jobs(tag=tag))


def _complete_job(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    try:
        with connect() as client:
            jobs = islice(client.jobs(search=None if "job_".startswith(typed[:4]) else typed[:200]), JOBS_CONSIDERED)
            names = [name for job in jobs for name in (job.name, job.id, job.url.partition("://")[2]) if name]
    except PagewatchError:
        return []
    # Shells paste a completion as it is, so only names that need no quoting are offered.
    return [name for name in map(one_line, names) if name.startswith(typed) and _is_one_word(name)]


def _is_one_word(text: str) -> bool:
    return all(character.isalnum() or character in "_-./" for character in text)


job_argument = click.argument("reference", metavar="JOB", shell_complete=_complete_job)
optional_job_argument = click.argument("reference", metavar="[JOB]", required=False, shell_complete=_complete_job)
many_jobs_argument = click.argument("references", metavar="[JOB]...", nargs=-1, shell_complete=_complete_job)
all_jobs_option = click.option("--all", "everything", is_flag=True, help="Every job.")


def jobs_arguments(command: Any) -> Any:
    """Give a command the parameters of `chosen`."""
    tag_option = click.option("--tag", metavar="TAG", help="Every job with this tag.")
    return many_jobs_argument(tag_option(all_jobs_option(command)))
