"""The commands that read stored versions of a page: compare and snapshot."""

from __future__ import annotations

import sys
from base64 import b64decode, b64encode
from typing import TYPE_CHECKING

import click

from pagewatch.cli import display, event_display
from pagewatch.cli.common import Exit, act, connect, exit_code_option, json_option, writing
from pagewatch.cli.job_lookup import COMMAND_LINE, find, job_argument
from pagewatch.cli.terminal import one_line, say, say_json
from pagewatch.errors import NotFound
from pagewatch.lookup.versions import find_version

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import Content, JobView

_page_option = click.option("--page", metavar="URL", help="For a site: the page, by its address or path.")


@click.command()
@job_argument
@click.argument("before", default="first")
@click.argument("after", default="current")
@_page_option
@click.option("--exact", is_flag=True, help="Compare the whole text, with all that noise rules and fields leave out.")
@exit_code_option
@json_option
def compare(
    reference: str, before: str, after: str, page: str | None, exact: bool, exit_code: bool, as_json: bool
) -> int:
    """Show the difference between two versions of a job's page.

    A version is "first" (the oldest that is kept), "current", a date such as 2027-01-31 for the page at the end of
    that day, a time such as "2027-01-31 14:30", an age such as 7d, an event id for the page as that event left it, or
    a version id. The default is from first to current.
    """
    with connect() as client:
        job = find(client, reference)
        after = find_version(client, job, after, page, COMMAND_LINE)
        before = find_version(client, job, before, page, COMMAND_LINE, or_first=True)
        answer = act(client, "compare", job, before=before, after=after, exact=exact or None)
    changed = bool(answer.comparison and answer.comparison.changed)
    if as_json:
        say_json(answer.plain())
    elif answer.comparison and changed:
        say((one_line(answer.comparison.diff_summary or ""), "bold"), aside=True)
        event_display.show_difference(answer.comparison)
    else:
        say("No difference.", aside=True)
    return Exit.CHANGED if exit_code and changed else 0


@click.command()
@job_argument
@click.argument("words", metavar="[VERSION]", nargs=-1)
@_page_option
@click.option("--raw", is_flag=True, help="Write the original bytes, and tell their address, time and SHA-256.")
@click.option("--rendered", is_flag=True, help="As --raw, but the page as the browser showed it.")
@click.option("--screenshot", metavar="FILE", help="Save the JPEG of a version that a browser rendered.")
@json_option
def snapshot(
    reference: str,
    words: tuple[str, ...],
    page: str | None,
    raw: bool,
    rendered: bool,
    screenshot: str | None,
    as_json: bool,
) -> None:
    """Print a stored version of a job's page.

    VERSION is a date such as 2027-01-31 for the page at the end of that day, or anything else that `compare` takes.
    It is the current one by default.
    """
    raw = raw or rendered
    if raw and not as_json and sys.stdout.isatty():
        raise click.UsageError("--raw writes the bytes as they came, so send them to a file: --raw > page.html")
    with connect() as client:
        job = find(client, reference)
        version = find_version(client, job, " ".join(words) or "current", page, COMMAND_LINE)
        if screenshot:
            version = _save_screenshot(client, job, version, screenshot)
        if raw:
            _write_original(*client.original(job.id, version, rendered=rendered), as_json)
        elif as_json:
            say_json(act(client, "version", job, version=version).plain())
        elif not screenshot and (content := act(client, "version", job, version=version).version):
            display.show_content(content)
            display.hint(f"This version was fetched on {display.local_time(content.fetched_at or '')}.")


def _save_screenshot(client: Client, job: JobView, version: str, path: str) -> str:
    """Returns the version's id."""
    content = act(client, "version", job, version=version, screenshot=True).version
    if not (content and content.screenshot_base64):
        raise NotFound(
            "This version has no screenshot. One is kept only when a browser renders the page, "
            "which `pagewatch edit JOB --render always` asks for."
        )
    with writing(path) as file:
        file.write(b64decode(content.screenshot_base64))
    say(f"Wrote the screenshot of {display.local_time(content.fetched_at or '')} to {path}, as a JPEG.", aside=True)
    return content.id or version


def _write_original(content: Content, body: bytes, as_json: bool) -> None:
    if as_json:
        say_json({"version": content.but(body_base64=b64encode(body).decode()).plain()})
        return
    click.echo(body, nl=False)
    facts = {
        "address": content.url,
        "fetched": content.fetched_at,
        "type": content.content_type,
        "bytes": f"{len(body):,}",
        "sha256": content.sha256,
    }
    for name, value in facts.items():
        say((f"{name:9}", "dim"), one_line(value or "unknown"), aside=True)
    if content.rendered:
        display.hint("These bytes are the page as a browser rendered it, and not as the site sent it.")
