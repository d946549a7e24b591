"""The commands that let a change leave pagewatch: share and brief."""

from __future__ import annotations

import click

from pagewatch.cli import display
from pagewatch.cli.common import act, connect, json_option
from pagewatch.cli.history import find_event
from pagewatch.cli.job_lookup import find, job_argument
from pagewatch.cli.terminal import say, say_json
from pagewatch.domain.spelling import seconds, unquoted
from pagewatch.domain.time import DAY, SECOND, iso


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


def _days(typed: str) -> int:
    """A bare number is days. A part of a day is refused, as a link must not last longer than was asked."""
    from pagewatch.domain.shared_link import MAX_DAYS

    text = unquoted(typed)
    days, rest = divmod(seconds(f"{text}d" if text.isdecimal() else text), DAY // SECOND)
    if rest or not 1 <= days <= MAX_DAYS:
        raise click.UsageError(f"--for takes whole days, from 1d to {MAX_DAYS}d.")
    return days
