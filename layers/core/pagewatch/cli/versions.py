"""The commands that read stored versions of a page: compare and snapshot."""

from __future__ import annotations

import sys
from base64 import b64decode, b64encode
from pathlib import Path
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

_REDLINE_FORMATS = {".html": "html", ".htm": "html", ".docx": "docx"}
_page_option = click.option("--page", metavar="URL", help="A site's page or a linked document, by its address or path.")


@click.command()
@job_argument
@click.argument("before", default="first")
@click.argument("after", default="current")
@_page_option
@click.option("--exact", is_flag=True, help="Compare the whole text, with all that noise rules and fields leave out.")
@click.option(
    "--redline", metavar="FILE", help="Write a redline: FILE.html to print, or FILE.docx with tracked changes."
)
@exit_code_option
@json_option
def compare(
    reference: str,
    before: str,
    after: str,
    page: str | None,
    exact: bool,
    redline: str | None,
    exit_code: bool,
    as_json: bool,
) -> int:
    """Show the difference between two versions of a job's page.

    A version is "first" (the oldest that is kept), "current", a date such as 2027-01-31 for the page at the end of
    that day, a time such as "2027-01-31 14:30", an age such as 7d, an event id for the page as that event left it, or
    a version id. The default is from first to current.
    """
    form = _redline_format(redline) if redline is not None else None
    with connect() as client:
        job = find(client, reference)
        after = find_version(client, job, after, page, COMMAND_LINE)
        before = find_version(client, job, before, page, COMMAND_LINE, or_first=True)
        answer = act(client, "compare", job, before=before, after=after, exact=exact or None, format=form)
    if redline and answer.comparison:
        with writing(redline) as file:
            file.write(b64decode(answer.comparison.body_base64 or ""))
        answer = answer.but(comparison=answer.comparison.but(body_base64=None))
    changed = bool(answer.comparison and answer.comparison.changed)
    if as_json:
        say_json(answer.plain())
    elif answer.comparison and changed:
        say((one_line(answer.comparison.diff_summary or ""), "bold"), aside=True)
        event_display.show_difference(answer.comparison)
    else:
        say("No difference.", aside=True)
    if redline:
        say(f"Wrote the redline to {redline}", aside=True)
    return Exit.CHANGED if exit_code and changed else 0


def _redline_format(path: str) -> str:
    if form := _REDLINE_FORMATS.get(Path(path).suffix.lower()):
        return form
    raise click.UsageError("--redline takes a file whose name ends in .html or .docx. For a PDF, print the HTML file.")


@click.command()
@job_argument
@click.argument("words", metavar="[VERSION]", nargs=-1)
@_page_option
@click.option("--raw", is_flag=True, help="Write the original bytes, and tell their address, time and SHA-256.")
@click.option("--rendered", is_flag=True, help="As --raw, but the page as the browser showed it.")
@click.option("--headers", is_flag=True, help="Print the response's headers in place of the text.")
@click.option("--screenshot", metavar="FILE", help="Save the JPEG of a version that a browser rendered.")
@json_option
def snapshot(
    reference: str,
    words: tuple[str, ...],
    page: str | None,
    raw: bool,
    rendered: bool,
    headers: bool,
    screenshot: str | None,
    as_json: bool,
) -> None:
    """Print a stored version of a job's page.

    VERSION is a date such as 2027-01-31 for the page at the end of that day, or anything else that `compare` takes.
    It is the current one by default.
    """
    raw = raw or rendered
    if raw and headers:
        raise click.UsageError(
            "--headers does not go with --raw or --rendered. With --json, they give the headers too."
        )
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
        elif (headers or not screenshot) and (content := act(client, "version", job, version=version).version):
            (_show_headers if headers else display.show_content)(content)
            display.hint(_when_seen(content))


def _show_headers(content: Content) -> None:
    if not content.headers:
        raise NotFound("This version was stored without its response's headers.")
    for name, value in content.headers.items():
        say(one_line(f"{name}: {value}"))


def _when_seen(content: Content) -> str:
    time = display.local_time
    last = f", and last seen on {time(content.last_seen_at)}" if content.last_seen_at else ""
    end = f" It was found changed or gone on {time(content.replaced_at)}." if content.replaced_at else ""
    return f"This version was fetched on {time(content.fetched_at or '')}{last}.{end}"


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
        "last seen": content.last_seen_at,
        "type": content.content_type,
        "bytes": f"{len(body):,}",
        "sha256": content.sha256,
    }
    for name, value in facts.items():
        say((f"{name:11}", "dim"), one_line(value or "unknown"), aside=True)
    if content.rendered:
        display.hint("These bytes are the page as a browser rendered it, and not as the site sent it.")
