"""The import and export commands."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from pagewatch.cli import display, job_flags
from pagewatch.cli.common import Exit, connect, json_option, writing
from pagewatch.cli.job_lookup import chosen
from pagewatch.cli.terminal import count, one_line, progress, say, say_json
from pagewatch.errors import BadRequest, NotFound

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import Content, JobView
    from pagewatch.transfer.plan import Step

_MOST_LISTED = 20
# For each action: its words in a dry run, its words once it is done, and its style.
_WORDS = {
    "create": ("to create", "created", "good"),
    "update": ("to update", "updated", "warn"),
    "reapply": ("unchanged but for any new secrets", "unchanged but for any new secrets", "dim"),
    "keep": ("unchanged", "unchanged", "dim"),
    "delete": ("to delete", "deleted", "bad"),
    "skip": ("to skip", "skipped", "bad"),
}


@click.command("import", cls=job_flags.Command)
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("--dry-run", is_flag=True, help="Say what would be done, and do nothing.")
@click.option("--prune", is_flag=True, help="Delete the jobs that the file lacks; with --tag, only those so tagged.")
@click.option("--check", is_flag=True, help="Do nothing, and exit with 1 if the jobs differ from the file.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before deleting.")
@job_flags.clear_option
@json_option
def import_(file: str, dry_run: bool, prune: bool, check: bool, yes: bool, as_json: bool, **options: Any) -> int:
    """Create and update jobs from a file.

    FILE is YAML from `export`, a list of URLs, a spreadsheet (.csv, .xlsx, .xls or .ods), a browser's bookmarks, OPML,
    or the jobs of changedetection.io, Distill, urlwatch or webchanges; - is standard input. The options apply to every
    job in it. Importing it again changes nothing, and no job is deleted without --prune.
    """
    from pagewatch.transfer.apply import carry_out
    from pagewatch.transfer.plan import plan
    from pagewatch.transfer.pruning import delete_all, deletions
    from pagewatch.transfer.sources import read_source

    source = read_source(file)  # First, so that a step which asks for its value cannot take a line of the file.
    apply = job_flags.read(options)
    with connect() as client:
        jobs = list(client.jobs())
        steps = plan(source, jobs, apply)

        def lacking() -> list[Step]:
            return deletions(source, steps, jobs, options["tag"]) if prune or check else []

        if check:
            return _show_drift(steps + lacking(), source.notes, as_json)
        if not (yes or dry_run):
            _confirm_deletions([step for step in lacking() if step.action == "delete"])
        with progress("Validating jobs" if dry_run else "Saving jobs") as report:
            carry_out(client, steps, report, dry_run=dry_run)
        steps = steps + lacking()  # Only now is it known which entries were refused.
        if prune and not dry_run:
            with progress("Deleting jobs") as report:
                delete_all(client, steps, report)
        if as_json:
            say_json({"dry_run": dry_run, "notes": source.notes, "jobs": [step.plain() for step in steps]})
        else:
            _show_steps(steps, source.notes, dry_run)
        with progress("Reading pages") as report:
            outcomes = client.wait(report)
    if not (dry_run or as_json or client.url) and any(step.action == "create" for step in steps):
        display.hint(display.WHAT_RUNS_CHECKS)
    if outcomes["error"]:
        say(f"{count(outcomes['error'], 'page')} failed: pagewatch list --trouble", aside=True)
    return Exit.INCOMPLETE if any(step.action == "skip" for step in steps) else 0


def _confirm_deletions(steps: list[Step]) -> None:
    if not steps:
        return
    what = f"{count(len(steps), 'job')} that the file lacks, with all history"
    if not sys.stdin.isatty():
        raise BadRequest(f"This would delete {what}. Add --dry-run to see which, or --yes to go on.")
    for step in steps[:_MOST_LISTED]:
        say(("delete  ", "bad"), one_line(step.label), aside=True)
    click.confirm(f"Delete {what}?", abort=True, err=True)


def _show_drift(steps: list[Step], notes: list[str], as_json: bool) -> int:
    """It only reads, so a viewer's key will do."""
    has_drifted = any(step.action not in ("keep", "reapply") or step.has_more for step in steps)
    if as_json:
        say_json({"drift": has_drifted, "notes": notes, "jobs": [step.plain() for step in steps]})
    else:
        _show_steps(steps, notes, dry_run=True)
        say("The jobs differ from the file." if has_drifted else "The jobs match the file.")
    return Exit.CHANGED if has_drifted else 0


def _show_steps(steps: list[Step], notes: list[str], dry_run: bool) -> None:
    """Name every entry or setting that was left behind. Jobs that went well are listed if few, and else counted."""
    counts = Counter[str](step.action for step in steps)
    for step in steps:
        listed = step.action in ("create", "update") and (dry_run or counts[step.action] <= _MOST_LISTED)
        if listed or step.notes or step.action == "delete":
            changed = f" ({', '.join(step.changed)})" if step.action == "update" else ""
            say((f"{step.action:8}", _WORDS[step.action][2]), one_line(step.label), (changed, "dim"))
        for note in step.notes:
            say(" " * 10, (one_line(note), "warn"))
    for note in notes:
        say((one_line(note), "warn"))
    done = ", ".join(f"{counts[action]:,} {words[not dry_run]}" for action, words in _WORDS.items() if counts[action])
    say((f"{'Dry run: ' if dry_run else ''}{done or 'The file has no jobs'}.", "bold"))
    display.show_secrets({to: secret for step in steps for to, secret in (step.destination_secrets or {}).items()})


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@click.option(
    "--format", "form", type=click.Choice(["yaml", "csv", "warc"]), help="By default from FILE's name, or yaml."
)
@click.option("--job", "references", metavar="JOB...", multiple=True, help="Only this job.")
@click.option("--tag", metavar="TAG", help="Only jobs with this tag.")
def export(file: str, form: str | None, references: tuple[str, ...], tag: str | None) -> None:
    """Write jobs as YAML or CSV, or their history as WARC.

    YAML is for `import`, and CSV for a spreadsheet. Secrets are written as ***, and importing the file here again
    keeps them. A WARC file holds the original bytes of each kept version of the pages:

    pagewatch export terms.warc.gz --job Terms
    """
    if references and tag:
        raise click.UsageError("Give --job or --tag, not both.")
    name = file.lower()
    if name.endswith((".xlsx", ".xls", ".ods")) and not form:
        raise click.UsageError("For a spreadsheet, give the file a name that ends in .csv.")
    if name.endswith(".json") and not form:
        raise click.UsageError("Give the file a name that ends in .yaml. For JSON, use `pagewatch list --json`.")
    form = form or ("warc" if name.endswith((".warc", ".warc.gz")) else "csv" if name.endswith(".csv") else "yaml")
    with connect() as client:
        jobs = chosen(client, references, tag, everything=not references and tag is None)
        if form == "warc":
            _export_history(client, jobs, file)
        else:
            _export_settings(jobs, file, form)


def _export_settings(everything: list[JobView], path: str, form: str) -> None:
    from pagewatch.transfer.export import as_csv, as_yaml

    jobs = [job for job in everything if not job.watcher]
    text = as_csv(jobs) if form == "csv" else as_yaml(jobs)
    if path == "-":
        say(text.removesuffix("\n"))
    else:
        with writing(path) as file:
            file.write(text.encode())
        say(f"Wrote {count(len(jobs), 'job')} to {path}", aside=True)
    if len(jobs) < len(everything):
        say(f"Left out {count(len(everything) - len(jobs), 'job')} that only a running Watcher checks.", aside=True)


def _export_history(client: Client, jobs: list[JobView], path: str) -> None:
    from pagewatch.cli.warc import write_warc

    with writing(path) as file:
        originals = (original for job in jobs for original in _originals(client, job))
        written = write_warc(file, originals, compressed=path.lower().endswith(".gz"))
    where = "" if path == "-" else f" to {path}"
    say(f"Wrote {count(written, 'version')} of {count(len(jobs), 'job')}{where}", aside=True)


def _originals(client: Client, job: JobView) -> Iterator[tuple[Content, bytes]]:
    """Oldest first, and one at a time, so that a long history needs little memory."""
    versions = {version.id for version in client.page_versions(job.id)}
    if not versions:
        display.hint(f"{display.title(job)} has not been read yet.")
    for version in sorted(versions):
        try:
            yield client.original(job.id, version)
        except NotFound:
            display.hint(f"Left out {version} of {display.title(job)}, which has expired.")
