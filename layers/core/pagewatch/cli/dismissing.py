"""The dismiss command: say that a change was none, or take that back."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from pagewatch.cli import display
from pagewatch.cli.common import Exit, act, connect, json_option
from pagewatch.cli.history import find_event
from pagewatch.cli.job_lookup import find, job_argument
from pagewatch.cli.terminal import one_line, say, say_json
from pagewatch.domain.spelling import unquoted
from pagewatch.errors import BadRequest, NotFound

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import Dismissal, JobView

_EVEN_THERE = 'So does an amount of money, a document or a state such as "Sold out", even there.'
# The API's errors start with the name of the request's field.
_ARGUMENTS = {"event_id": "CHANGE", "places": "--place"}


@click.command()
@job_argument
@click.argument("change", required=False)
@click.option("--list", "only_list", is_flag=True, help="Only list the places, with their ids.")
@click.option("--place", "places", metavar="ID...", multiple=True, help="Only this place.")
@click.option("--undo", is_flag=True, help="Take back the latest dismissal, or that of CHANGE or --place.")
@json_option
def dismiss(
    reference: str, change: str | None, only_list: bool, places: tuple[str, ...], undo: bool, as_json: bool
) -> int:
    """Mark a change as "Not a change", so that its places are quiet.

    CHANGE is an event id from `pagewatch history`, and is the last alert by default. A place is as small as one value
    or one cell of a table. `pagewatch show` lists the places that a job has learnt.
    """
    ids = [unquoted(name).lower() for names in places for name in names.replace(",", " ").split()]
    if places and not ids:
        raise click.UsageError("--place needs the id of a place. --list shows them.")
    if change is not None and not (change := unquoted(change)).startswith("evt_"):
        raise click.UsageError("CHANGE is an event id, which starts with evt_. The id of a place goes after --place.")
    with connect() as client:
        job = find(client, reference)
        if change is None and not (undo and ids):
            change = _last_dismissed(job) if undo else find_event(client, job, None).id
        dismissal = _request(client, job, event_id=change, places=ids, undo=undo, dry_run=only_list)
    if as_json:
        say_json({"dismissal": dismissal.plain()})
    else:
        _show(dismissal, job, change, undo=undo, only_list=only_list)
    return 0 if dismissal.places or only_list else Exit.INCOMPLETE


def _last_dismissed(job: JobView) -> str:
    for place in reversed(job.settings().get("dismissed", [])):
        if change := place.get("event_id"):
            return str(change)
    raise NotFound(f"{display.title(job)} has no dismissed change to undo.", code="place_not_found")


def _request(client: Client, job: JobView, **fields: object) -> Dismissal:
    try:
        dismissal = act(client, "dismiss", job, **fields).dismissal
    except (BadRequest, NotFound) as error:
        field, _, reason = error.message.partition(": ")
        if field not in _ARGUMENTS:
            raise
        lister = "`pagewatch show`" if fields["undo"] else "--list"
        advice = f"{lister} gives the ids." if field == "places" else "`pagewatch history` lists the alerts."
        raise type(error)(f"{_ARGUMENTS[field]}: {reason} {advice}", code=error.code) from None
    assert dismissal
    return dismissal


def _show(dismissal: Dismissal, job: JobView, change: str | None, *, undo: bool, only_list: bool) -> None:
    if not dismissal.places:
        say("Nothing was undone." if undo else "There is no place to learn." if only_list else "Nothing was learnt.")
    elif undo:
        say("This would alert again:" if only_list else "This alerts again:")
    else:
        everywhere = ", on every page of the site" if "site" in job.settings() else ""
        say(f"This would be quiet{everywhere}:" if only_list else f"Quiet from now on{everywhere}:")
    for place in dismissal.places:
        say((f"  {place.id}  ", "dim"), one_line(place.description))
        if place.sample:
            say((f"  {' ' * len(place.id)}  {one_line(place.sample)}", "dim"))
    if dismissal.places and not undo:
        say("The rest of the page still alerts.", "" if dismissal.note else f" {_EVEN_THERE}")
    if dismissal.note:
        say((one_line(dismissal.note), "warn"))
    if dismissal.places and not undo:
        command = f"pagewatch dismiss {job.id[: display.SHORT_ID]} {change}"
        display.hint(f"To choose one: {command} --place ID" if only_list else f"To take it back: {command} --undo")
