"""The commands about deliveries: test, resend, rotate-secret and feed."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

import click

from pagewatch.cli import display, event_display
from pagewatch.cli.common import Exit, act, connect, json_option
from pagewatch.cli.digest_flag import as_fields
from pagewatch.cli.history import find_event
from pagewatch.cli.job_lookup import find, job_argument, optional_job_argument
from pagewatch.cli.terminal import say, say_json
from pagewatch.domain.spelling import seconds
from pagewatch.domain.time import Deadline

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import HistoryEvent, JobView

DELIVERY_WAIT_SECONDS = 20


@click.command()
@job_argument
@json_option
def test(reference: str, as_json: bool) -> int:
    """Send a test alert to each of a job's targets."""
    with connect() as client:
        job = find(client, reference)
        [event] = act(client, "test", job).events or []
        return follow_deliveries(client, job, event.id, as_json)


@click.command()
@job_argument
@click.argument("event_id", metavar="[EVENT]", required=False)
@json_option
def resend(reference: str, event_id: str | None, as_json: bool) -> int:
    """Send an event again; by default, the newest change."""
    with connect() as client:
        job = find(client, reference)
        event_id = event_id or find_event(client, job, None).id
        act(client, "resend", job, event_id=event_id)
        return follow_deliveries(client, job, event_id, as_json)


def follow_deliveries(client: Client, job: JobView, event_id: str, as_json: bool) -> int:
    """Wait until each target has been tried, and say how it went."""
    client.wait()
    deadline = Deadline(DELIVERY_WAIT_SECONDS)
    while _is_worth_waiting(client, event := find_event(client, job, event_id), deadline):
        time.sleep(0.5)
    if as_json:
        say_json({"events": [event.plain()]})
    else:
        say(event.id)
        for delivery in event.deliveries:
            event_display.show_delivery(delivery)
    if any(map(event_display.is_throttled, event.deliveries)):
        display.hint("A target takes no messages just now. Nothing is lost: this one is sent when the pause is over.")
        if not client.url:
            display.hint("That needs `pagewatch serve` to be running, or a later `pagewatch check --due`.")
    # The event also lists what became of it at targets that the job no longer has.
    failed = {delivery.target for delivery in event.deliveries if delivery.status != "delivered"}
    return Exit.INCOMPLETE if failed & _target_labels(job) else 0


def _target_labels(job: JobView) -> set[str]:
    return {target.get("url") or f"channel:{target['channel']}" for target in as_fields(job.notification)}


def _is_worth_waiting(client: Client, event: HistoryEvent, deadline: Deadline) -> bool:
    """Whether some target may yet be tried for the first time before the deadline. A 429 does not count as a try."""
    last_moment = (time.time() + deadline.left) * 1000
    return bool(deadline.left) and any(
        delivery.status == "pending"
        and not delivery.tries
        and (delivery.next_attempt_at or 0) < last_moment
        # On the local folder, this client has already waited out any short pause.
        and (client.url or not event_display.is_throttled(delivery))
        for delivery in event.deliveries
    )


@click.command()
@job_argument
@click.option("--overlap", metavar="TIME", default="1d", help="How long the old secret signs too. 1d by default.")
@json_option
def rotate_secret(reference: str, overlap: str, as_json: bool) -> None:
    """Make and print a new webhook signing secret."""
    with connect() as client:
        answer = act(client, "rotate_secret", find(client, reference), overlap_seconds=seconds(overlap))
    if as_json:
        say_json(answer.plain())
    else:
        say(answer.webhook_secret or "")


@click.command()
@optional_job_argument
@click.option("--rotate", is_flag=True, help="Make a new token, and end the old address.")
def feed(reference: str | None, rotate: bool) -> None:
    """Print the address of the Atom feed of changes."""
    from pagewatch.cli.running import DEFAULT_ADDRESS

    with connect() as client:
        only = f"&job_id={find(client, reference).id}" if reference else ""
        path = client.watch({"action": "feed", "rotate": rotate}).feed_path or ""
    say(f"{(client.url or DEFAULT_ADDRESS).rstrip('/')}/{path.lstrip('/')}{only}")
