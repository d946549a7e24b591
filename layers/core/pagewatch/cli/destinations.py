"""The command `destinations`: list where alerts go, and show, test or edit one of those for all its jobs."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

import click

from pagewatch.cli import display
from pagewatch.cli.alerts import follow_deliveries
from pagewatch.cli.common import connect, json_option, plain
from pagewatch.cli.digest_flag import as_fields
from pagewatch.cli.job_lookup import COMMAND_LINE, find
from pagewatch.cli.terminal import count, one_line, say, say_json, table
from pagewatch.domain.mail_address import is_meant_as_mail
from pagewatch.domain.spelling import seconds, whole_url
from pagewatch.lookup.destinations import all_destinations, destination_id
from pagewatch.lookup.digest_times import digest_line, local_zone

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import DestinationView, TargetView

destination_argument = click.argument("reference", metavar="DESTINATION")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def destinations(context: click.Context, as_json: bool) -> None:
    """List where alerts go, or show, test or edit one destination.

    A DESTINATION is named by its id, the start of its id, or its name.
    """
    if context.invoked_subcommand:
        return
    with connect() as client:
        found = all_destinations(client)
    if as_json:
        say_json({"destinations": plain(found)})
    elif found:
        table(["ID", "STATUS", "JOBS", "WAITING", "DELIVERED", "NAME"], list(map(_row, found)))
    else:
        display.hint("No job sends alerts anywhere. `pagewatch edit JOB --notify URL` adds a destination.")


@destinations.command()
@destination_argument
@json_option
def show(reference: str, as_json: bool) -> None:
    """Show a destination's health, and what waits for it."""
    with connect() as client:
        answer = client.watch({"action": "destinations", "destination_id": _id_of(client, reference)})
    if as_json:
        say_json(answer.plain())
    else:
        _show(*answer.destinations or [])


@destinations.command()
@destination_argument
@json_option
def test(reference: str, as_json: bool) -> int:
    """Send a test alert to this destination alone."""
    with connect() as client:
        answer = client.watch({"action": "test_destination", "destination_id": _id_of(client, reference)})
        return max(
            follow_deliveries(client, find(client, each.job_id), each.id, as_json) for each in answer.events or []
        )


@destinations.command()
@destination_argument
@click.option("--name", metavar="NAME", help="What to call it.")
@click.option("--url", metavar="URL", help="Its new webhook URL or e-mail address.")
@click.option("--format", type=click.Choice(["json", "slack", "discord", "teams"]), help="By default, from the URL.")
@click.option("--digest", metavar="WHEN", help='One message at set times, such as daily or "friday 17:00".')
@click.option("--timezone", metavar="ZONE", help="For --digest. This machine's by default.")
@click.option("--share-links", "share", is_flag=True, help="Give each change a link that opens with no key.")
@click.option("--resubscribe", is_flag=True, help="Send e-mail again to an address that has unsubscribed.")
@click.option(
    "--clear", multiple=True, type=click.Choice(["name", "format", "digest", "share-links"]), help="Take this away."
)
@json_option
def edit(reference: str, as_json: bool, **options: Any) -> None:
    """Name a destination, or change it in all its jobs."""
    if not (edits := {name: value for name, value in options.items() if value}):
        raise click.UsageError("Give what to change, such as --name or --digest daily.")
    if "url" in edits and not is_meant_as_mail(edits["url"]):
        edits["url"] = whole_url(edits["url"])
    if "clear" in edits:
        edits["clear"] = [name.removesuffix("-links") for name in edits["clear"]]
    if "digest" in edits:
        edits |= {"digest": digest_line(edits["digest"]), "timezone": edits.get("timezone") or local_zone()}
    with connect() as client:
        request = {"action": "update_destination", "destination_id": _id_of(client, reference), **edits}
        while (answer := client.watch(request)).jobs_left:
            display.hint(f"{count(answer.jobs_left, 'job')} left to edit")
    if as_json:
        say_json(answer.plain())
    else:
        _show(*answer.destinations or [])
        display.show_secrets(answer.destination_secrets)


@destinations.command()
@destination_argument
@click.option("--overlap", metavar="TIME", default="1d", help="How long the old secret signs too. 1d by default.")
def rotate_secret(reference: str, overlap: str) -> None:
    """Make and print a new signing secret for all its jobs."""
    with connect() as client:
        request = {"destination_id": _id_of(client, reference), "overlap_seconds": seconds(overlap)}
        say(client.watch({"action": "rotate_secret", **request}).webhook_secret or "")


def _id_of(client: Client, reference: str) -> str:
    return destination_id(client, reference, COMMAND_LINE)


def _row(destination: DestinationView) -> list[str | tuple[str, str]]:
    return [
        (destination.id, "dim"),
        ("unsubscribed" if destination.unsubscribed_at else "failing", "bad") if destination.error else ("ok", "good"),
        f"{destination.jobs:,}",
        f"{sum(each.waiting for each in destination.targets):,}",
        display.ago(destination.delivered_at),
        destination.name,
    ]


def _show(destination: DestinationView) -> None:
    say((one_line(destination.name), "bold"), (f"  {destination.id}", "dim"))
    if destination.error:
        say((one_line(destination.error), "bad"))
    for target in destination.targets:
        say(f"  {_target_words(target)}")
    for alert in destination.waiting_alerts or []:
        say(f"    {one_line(alert.name or alert.url)}: {one_line(alert.summary)}")


def _target_words(view: TargetView) -> str:
    [target] = as_fields(view.target)
    when = f"a digest at {target['digest']} ({target.get('timezone', 'UTC')})" if "digest" in target else "each alert"
    when += ", with links that need no key," if target.get("share") else ""
    words = f"{target.get('url') or target['channel']} gets {when} from {count(view.jobs, 'job')}"
    until = f", to be sent in {display.roughly(view.next_at / 1000 - time.time())}" if view.next_at else ""
    return f"{words}. Waiting: {count(view.waiting, 'alert')}{until}" if view.waiting else words
