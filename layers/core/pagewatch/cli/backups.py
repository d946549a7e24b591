"""The backup and restore commands."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from pagewatch.cli import display
from pagewatch.cli.common import Exit, connect, json_option
from pagewatch.cli.terminal import count, one_line, progress, say, say_json
from pagewatch.errors import BadRequest, NotFound

if TYPE_CHECKING:
    from pagewatch.backup.records import Begin
    from pagewatch.domain.backup_api import PartHeader, RestoreReport
    from pagewatch.transfer.backups import CheckedBackup

_MEGABYTE = 1_000_000
_MOST_LISTED = 20


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@json_option
def backup(file: str, as_json: bool) -> None:
    """Write all jobs, their history and their secrets to a file.

    Only its owner can read FILE, and `restore` takes it to any deployment. Checks go on meanwhile. If the command is
    interrupted, run it again and it goes on from there. Through PAGEWATCH_URL it needs an admin's key. An earlier
    backup at FILE is replaced, and any other file is left alone.
    """
    from pagewatch.transfer.backups import write_backup

    path = Path(file).expanduser()
    if file == "-" or (path.exists() and not path.is_file()):
        raise click.UsageError("Name a file. A backup holds secrets, and is checked once it has been written.")

    def say_resumed(header: PartHeader) -> None:
        say(f"Going on with the backup of {_time(header)}, after {_contents(header)}.", aside=True)

    with connect() as client, _resumable(), progress("Backing up jobs") as report:

        def show(header: PartHeader) -> None:
            done = header.totals
            report(done.jobs, max(done.jobs, header.expected_jobs), count(done.events, "event"))

        last = write_backup(client, path.resolve(), show, say_resumed)
    if as_json:
        say_json({"file": str(path), "bytes": path.stat().st_size, **last.totals.plain()})
    else:
        say(f"Wrote {_contents(last)} to {file} ({max(path.stat().st_size / _MEGABYTE, 0.1):,.1f} MB).")
        display.hint("The file holds every secret of these jobs, and is not encrypted.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--job", "references", metavar="JOB...", multiple=True, help="Only the job with this id, name or URL.")
@click.option("--replace", is_flag=True, help="Delete a job that is here already, and restore the backup's instead.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before replacing.")
@click.option("--dry-run", is_flag=True, help="Check the file, say what it holds, and write nothing.")
@json_option
def restore(file: str, references: tuple[str, ...], replace: bool, yes: bool, dry_run: bool, as_json: bool) -> int:
    """Add the jobs in a backup, with their history.

    The whole file is checked before anything is written. A job that is here already is left as it is; if the backup
    has more of it, the command says so and exits with 6. No alert is sent but those that were still owed. If the
    command is interrupted, run it again and it goes on from there. Through PAGEWATCH_URL it needs an admin's key.
    """
    from pagewatch.transfer.backups import restore_backup

    with _opened(file) as opened:
        checked = _checked(opened, file)
        job_ids = [_job_named(reference, checked.jobs) for reference in references]
        if dry_run:
            _show_file(checked, file, as_json)
            return 0
        with connect() as client:
            if replace and not yes:
                _confirm({job.id for job in client.jobs()} & set(job_ids or (job.job_id for job in checked.jobs)))
            with _resumable(), progress("Restoring parts") as show:
                report = restore_backup(client, checked, show, replace=replace, job_ids=job_ids)
    if as_json:
        say_json(report.plain())
    else:
        _show_report(report, checked.last, is_local=not client.url)
    return Exit.INCOMPLETE if report.differing else 0


def _opened(file: str) -> BinaryIO:
    path = Path(file).expanduser()
    if file == "-" or (path.exists() and not path.is_file()):
        raise click.UsageError("Name a file. A backup is read twice, since all of it is checked first.")
    try:
        return path.open("rb")
    except OSError as error:
        raise BadRequest(f"Cannot read {file}: {error.strerror}.") from None


def _checked(opened: BinaryIO, name: str) -> CheckedBackup:
    from pagewatch.transfer.backups import check_backup

    with progress("Checking the file, in MB") as show:
        return check_backup(opened, name, lambda done, size: show(done // _MEGABYTE, size // _MEGABYTE))


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here.", aside=True)
        raise


def _job_named(reference: str, jobs: Sequence[Begin]) -> str:
    name = reference.strip().casefold()
    found = [job for job in jobs if name in (job.job_id, (job.name or "").casefold(), job.url.casefold())]
    if not found:
        raise NotFound("--job: the backup has no job with that id, name or URL. With --dry-run --json, it lists them.")
    if len(found) > 1:
        raise BadRequest(f"--job: that fits several jobs. Give one id: {', '.join(job.job_id for job in found[:10])}.")
    return found[0].job_id


def _confirm(replaced: set[str]) -> None:
    what = f"{count(len(replaced), 'job')} here, with any newer history and settings"
    if replaced and sys.stdin.isatty():
        click.confirm(f"Replace {what}?", abort=True, err=True)
    elif replaced:
        raise BadRequest(f"This would replace {what}. Add --yes to go on.")


def _show_file(checked: CheckedBackup, name: str, as_json: bool) -> None:
    last = checked.last
    if as_json:
        jobs = [job.plain() for job in checked.jobs]
        say_json({"dry_run": True, "created_at": last.created_at, "totals": last.totals.plain(), "jobs": jobs})
    else:
        say(f"{name} is sound. It was made at {_time(last)}, and holds {_contents(last)}.")


def _show_report(report: RestoreReport, last: PartHeader, *, is_local: bool) -> None:
    kept = f" Left {count(report.kept, 'job')} that this deployment already has." if report.kept else ""
    say((f"Restored {count(report.restored, 'job')} from the backup of {_time(last)}.{kept}", "bold"))
    if report.differing:
        say((f"The backup has history or settings of {count(report.differing, 'job')} that are not here:", "warn"))
        for job_id, name in list(report.differing_jobs.items())[:_MOST_LISTED]:
            say("  ", (job_id, "dim"), "  ", one_line(name))
        say("To put the backup's in their place, add --replace. With --job, it replaces only the jobs that you name.")
    for note in report.notes:
        say((one_line(note), "warn"))
    if report.further_notes:
        say((f"There are {report.further_notes:,} more such notes. `pagewatch list --trouble` will show them.", "warn"))
    if report.restored:
        display.hint("If the old deployment still runs these jobs, stop it, or both will alert.")
    if report.restored and is_local:
        display.hint(display.WHAT_RUNS_CHECKS)


def _contents(header: PartHeader) -> str:
    totals = header.totals
    return (
        f"{count(totals.jobs, 'job')}, {count(totals.events, 'event')}, {count(totals.versions, 'version')} and "
        f"{count(totals.owed, 'owed alert')}"
    )


def _time(header: PartHeader) -> str:
    from pagewatch.domain.time import iso

    return iso(header.created_at)
