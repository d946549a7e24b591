"""The commands that let a change leave pagewatch: share and brief."""

from __future__ import annotations

from contextlib import suppress

import click

from pagewatch.cli import display
from pagewatch.cli.common import act, connect, json_option, writing
from pagewatch.cli.history import find_event
from pagewatch.cli.job_lookup import COMMAND_LINE, find, job_argument
from pagewatch.cli.terminal import count, say, say_json
from pagewatch.domain.spelling import seconds, unquoted
from pagewatch.domain.time import DAY, SECOND, iso
from pagewatch.errors import BadRequest
from pagewatch.lookup.digest_times import local_zone
from pagewatch.lookup.events import read_span
from pagewatch.lookup.jobs import require_tag


@click.command()
@job_argument
@click.argument("change", required=False)
@click.option(
    "--for", "lifetime", metavar="TIME", help="How long the link lasts, in whole days: 7d or 2w. 30d by default."
)
@click.option("--undo", is_flag=True, help="Withdraw the link.")
@json_option
def share(reference: str, change: str | None, lifetime: str | None, undo: bool, as_json: bool) -> None:
    """Print a link that shows one change to someone with no key.

    CHANGE is an event id from `pagewatch history`, and is the last alert by default.
    """
    from pagewatch.cli.running import DEFAULT_ADDRESS

    if undo and lifetime:
        raise click.UsageError("Give --for or --undo, not both.")
    days = _days(lifetime) if lifetime else None
    with connect() as client:
        job = find(client, reference)
        event = find_event(client, job, change and unquoted(change))
        if undo and not change and not event.shared_until:
            raise click.UsageError(
                "The last change has no link. Name the CHANGE; `pagewatch history` marks shared ones."
            )
        answer = act(client, "share", job, event_id=event.id, days=days, undo=undo)
    if as_json:
        say_json(answer.plain())
    elif undo:
        say("The link is withdrawn." if event.shared_until else "That change has no link, and no alert will make one.")
    else:
        say(answer.share_url or f"{(client.url or DEFAULT_ADDRESS).rstrip('/')}{answer.share_path}")
        undo_command = f"pagewatch share {job.id[: display.SHORT_ID]} {event.id} --undo"
        display.hint(f"Anyone who has it can open it until {iso(answer.shared_until or 0)[:10]}.")
        display.hint(f"To withdraw it: {undo_command}")
        if not (answer.share_url or client.url):
            display.hint(
                "It needs `pagewatch serve` to run. For a link that opens elsewhere, set PAGEWATCH_PUBLIC_URL."
            )


@click.command()
@click.argument("file", required=False)
@click.option("--since", metavar="WHEN", help="From this date, time or age, such as 2027-01-31. 7d by default.")
@click.option("--until", metavar="WHEN", help="Up to this date, time or age. A date includes its whole day.")
@click.option("--tag", metavar="TAG", help="Only jobs with this tag.")
@click.option("--timezone", metavar="ZONE", help="For the times that it shows. This machine's by default.")
@json_option
def brief(
    file: str | None, since: str | None, until: str | None, tag: str | None, timezone: str | None, as_json: bool
) -> None:
    """Sum up a period's alerts in a brief that can be passed on.

    It is printed as text, or written to FILE as one HTML document.
    """
    if file and (as_json or not file.lower().endswith((".html", ".htm"))):
        raise click.UsageError("FILE must end in .html, and does not go with --json. Without it, the brief is printed.")
    start, end = (moment and moment.isoformat() for moment in read_span(since, until, COMMAND_LINE))
    with connect() as client:
        if tag is not None:
            require_tag(client, tag)
        period = {"since": start, "until": end, "timezone": timezone or local_zone()}
        answer = client.watch({"action": "brief", "tag": tag, **period})
    if as_json:
        say_json(answer.plain())
    elif answer.brief is None:
        say("There was no alert in that period, so there is no brief.", aside=True)
    elif file:
        with writing(file) as output:
            output.write(answer.brief.html.encode())
        say(f"Wrote {count(answer.brief.alerts, 'alert')} to {file}.")
        if not answer.brief.is_complete:
            display.hint("The period has older alerts too. Give a shorter one, or a --tag.")
    else:
        for line in answer.brief.text.splitlines():
            say(line)


def _days(typed: str) -> int:
    """A bare number is days. A part of a day is refused, as a link must not last longer than was asked."""
    from pagewatch.domain.shared_link import MAX_DAYS

    text = unquoted(typed)
    with suppress(BadRequest):
        days, rest = divmod(seconds(f"{text}d" if text.isdecimal() else text), DAY // SECOND)
        if not rest and 1 <= days <= MAX_DAYS:
            return days
    raise click.UsageError(f"--for takes whole days, from 1d to {MAX_DAYS}d.")
