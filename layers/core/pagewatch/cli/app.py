"""The command line's root. Commands import the engine only when they run, so that `--help` is quick."""

from __future__ import annotations

import io
import sys

import click

from pagewatch.cli import (
    adding,
    alerts,
    backups,
    checking,
    destinations,
    dismissing,
    history,
    import_export,
    jobs,
    pictures,
    running,
    sharing,
    site_pages,
    team,
    tools,
    versions,
)
from pagewatch.cli.common import Exit
from pagewatch.cli.terminal import say, say_json
from pagewatch.errors import PagewatchError

_SECTIONS = {
    "Jobs": (adding.add, adding.preview, jobs.list_, jobs.show, jobs.edit, jobs.pause, jobs.resume, jobs.delete),
    "Changes": (
        checking.check,
        history.history,
        dismissing.dismiss,
        versions.compare,
        versions.snapshot,
        pictures.pictures,
    ),
    "Sharing": (sharing.share, sharing.brief),
    "Sites": (site_pages.pages, site_pages.versions),
    "Alerts": (destinations.destinations, alerts.test, alerts.resend, alerts.rotate_secret, alerts.feed),
    "Team": (team.review, team.keys, team.audit),
    "Files": (import_export.import_, import_export.export, backups.backup, backups.restore),
    "Running": (running.serve, running.watch, running.mcp),
    "Tools": (tools.diff, tools.scrape, tools.keygen, tools.completion),
}


class _Root(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{command.name:13}", command.get_short_help_str(80)) for command in commands])


@click.group(
    cls=_Root,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="pagewatch")
def pagewatch() -> None:
    """Tells you when a web page changes in a way you care about.

    \b
      pagewatch add example.com/pricing --every 15m --notify WEBHOOK_URL
      pagewatch serve

    A JOB is named by its id, the start of its id, its name or its URL. Commands work on the local data folder, or on
    the API at PAGEWATCH_URL if that is set.
    """


def run() -> None:
    # Otherwise httpx would import its own command line, with rich and pygments, which is slow and of no use here.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    raise SystemExit(execute(sys.argv[1:]))


def execute(arguments: list[str]) -> int:
    """Run a command, and return its exit code."""
    try:
        return int(pagewatch.main(arguments, "pagewatch", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return Exit.BAD_INPUT
    except click.Abort:
        return Exit.INTERRUPTED
    except PagewatchError as error:
        if "--json" in arguments:
            say_json({"success": False, "error": error.message, "errorCode": error.code})
        say(("Error: ", "bad"), error.message, aside=True)
        return Exit.of(error)
