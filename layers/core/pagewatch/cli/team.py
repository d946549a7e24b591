"""The commands for a team: keys, audit and review."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from pagewatch.cli import display, event_display
from pagewatch.cli.common import connect, json_option, plain
from pagewatch.cli.history import find_event
from pagewatch.cli.job_lookup import find, job_argument, optional_job_argument
from pagewatch.cli.terminal import one_line, say, say_json, table
from pagewatch.domain.roles import ROLES
from pagewatch.domain.spelling import unquoted
from pagewatch.domain.time import iso
from pagewatch.errors import NotFound, PagewatchError
from pagewatch.lookup.jobs import find_deleted_job_id

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.team_api import AuditEntry
    from pagewatch.domain.watch_api import WatchAnswer

# The API's errors start with the name of the request's field.
_ARGUMENTS = {"name": "NAME", "key": "--key", "event_id": "CHANGE", "note": "--note", "remove_note": "--remove-note"}


def _ask(client: Client, action: str, **fields: Any) -> WatchAnswer:
    try:
        return client.watch({"action": action, **fields})
    except PagewatchError as error:
        field, _, reason = error.message.partition(": ")
        if field not in _ARGUMENTS:
            raise
        raise type(error)(f"{_ARGUMENTS[field]}: {reason}", code=error.code) from None


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def keys(context: click.Context, as_json: bool) -> None:
    """List, make and revoke the named keys of a team.

    A viewer reads and causes no fetch, an editor also changes jobs, and an admin also manages keys.
    """
    if not context.invoked_subcommand:
        context.invoke(list_keys, as_json=as_json)


@keys.command("list")
@json_option
def list_keys(as_json: bool) -> None:
    """List the named keys. The keys themselves are not stored."""
    with connect() as client:
        found = _ask(client, "keys").keys or []
    if as_json:
        say_json({"keys": plain(found)})
    elif found:
        rows = [[key.name, key.role, display.local_time(iso(key.created_at)), key.created_by] for key in found]
        table(["NAME", "ROLE", "MADE", "BY"], rows)
    else:
        say("There are no named keys. `pagewatch keys create NAME --role viewer` makes one.", aside=True)


@keys.command("create")
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES, case_sensitive=False), required=True, help="What the key may do.")
@json_option
def create_key(name: str, role: str, as_json: bool) -> None:
    """Make a key for a person or a program, and print it once."""
    with connect() as client:
        answer = _ask(client, "create_key", name=unquoted(name), role=role)
    if as_json:
        say_json(answer.plain())
    else:
        say(answer.key or "")
        display.hint("It is not shown again. Its holder signs in to the dashboard with it, or sets PAGEWATCH_API_KEY.")


@keys.command("revoke")
@click.argument("name")
@json_option
def revoke_key(name: str, as_json: bool) -> None:
    """End a named key and its feed's address, at once."""
    with connect() as client:
        [key] = _ask(client, "revoke_key", name=unquoted(name)).keys or []
    if as_json:
        say_json({"keys": [key.plain()]})
    else:
        say(f'Revoked the {key.role}\'s key "{one_line(key.name)}".')


@click.command()
@optional_job_argument
@click.option("--key", metavar="NAME", help="Only what the key with this name did.")
@click.option("--limit", "-n", type=click.IntRange(1), default=50, metavar="N", help="How many entries. 50 by default.")
@json_option
def audit(reference: str | None, key: str | None, limit: int, as_json: bool) -> None:
    """Show which key changed what and when, newest first.

    A JOB that has been deleted is named by its URL or the start of its id.
    """
    with connect() as client:
        job_id = None if reference is None else _job_id(client, reference)
        found = list(
            islice(client.audit(key=key and unquoted(key), job_id=job_id, limit=min(limit + 1, 1000)), limit + 1)
        )
    if as_json:
        say_json({"entries": plain(found[:limit])})
    elif found:
        table(["WHEN", "KEY", "ACTION", "JOB", "DETAILS"], list(map(_row, found[:limit])), shrink=[4])
    else:
        say("No entry matches." if key or job_id else "Nothing has been changed yet.", aside=True)
    if len(found) > limit:
        display.hint("There are older entries: raise --limit.")


def _job_id(client: Client, reference: str) -> str:
    try:
        return find(client, reference).id
    except NotFound as error:
        if job_id := find_deleted_job_id(client, reference):
            return job_id
        raise NotFound(f"{error.message} Name a deleted job by its URL or id.", code=error.code) from None


def _row(entry: AuditEntry) -> list[str]:
    details = [
        "(unfinished)" if entry.unfinished else None,
        entry.subject,
        entry.url and entry.url.removeprefix("https://"),
        ", ".join(entry.fields or []),
        entry.event_id,
    ]
    return [
        display.local_time(entry.at),
        entry.key,
        entry.action,
        entry.job_id or "",
        " · ".join(filter(None, details)),
    ]


@click.command()
@job_argument
@click.argument("change", required=False)
@click.option("--handled/--unhandled", default=None, help="Mark it as handled, or take that back.")
@click.option("--note", metavar="TEXT", help="Add a note.")
@click.option("--remove-note", metavar="ID", help="Remove a note. Another key's note needs an admin.")
@json_option
def review(reference: str, change: str | None, as_json: bool, **said: Any) -> None:
    """Mark a change as handled, or add a note that everyone sees.

    CHANGE is an event id from `pagewatch history`, and is the newest change by default.
    """
    if change is not None and not (change := unquoted(change)).startswith("evt_"):
        raise click.UsageError("CHANGE is an event id, which starts with evt_. The words of a note go after --note.")
    if said["handled"] is None and not ((said["note"] or "").strip() or said["remove_note"]):
        raise click.UsageError("Give --handled, --unhandled, --note or --remove-note.")
    with connect() as client:
        job = find(client, reference)
        change = change or find_event(client, job, None).id
        [event] = _ask(client, "review", job_id=job.id, event_id=change, **said).events or []
    if as_json:
        say_json({"events": [event.plain()]})
    else:
        event_display.show_event(event, (display.title(job), "bold"), (f"  {event.id}", "dim"), brief=True)
        event_display.show_review(event.review)
