"""The history command: the events of one job, or of all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from pagewatch.cli import display, event_display
from pagewatch.cli.common import connect, json_option, plain
from pagewatch.cli.job_lookup import COMMAND_LINE, find, optional_job_argument
from pagewatch.cli.terminal import count, say, say_json
from pagewatch.domain.event_types import EVENT_TYPES
from pagewatch.domain.time import iso
from pagewatch.errors import BadRequest
from pagewatch.lookup import events as lookup
from pagewatch.lookup.jobs import require_tag

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import HistoryEvent, JobView

_DEFAULT_LIMIT = 20
_MOST_QUIET_COUNTED = 99
_LONGEST_SEARCH = 200
_QUIET = "watch.suppressed"


@dataclass(frozen=True)
class _Query:
    job: JobView | None
    tag: str | None
    since: datetime | None
    until: datetime | None
    types: Sequence[str]
    search: str | None
    handled: bool | None

    def events(self, client: Client) -> Iterator[HistoryEvent]:
        """Newest first."""
        if self.job is None or self.search or self.handled is not None:
            since, until = (moment and moment.isoformat() for moment in (self.since, self.until))
            narrowed = {"job_id": self.job and self.job.id, "query": self.search, "handled": self.handled}
            yield from client.activity(since=since, until=until, tag=self.tag, types=self.types, limit=100, **narrowed)
            return
        yield from lookup.events_between(client, self.job.id, self.since, self.until, self.types)


@click.command()
@optional_job_argument
@click.option("--since", metavar="WHEN", help="From this date, time or age, such as 2027-01-31 or 7d.")
@click.option("--until", metavar="WHEN", help="Up to this date, time or age. A date includes its whole day.")
@click.option("--tag", metavar="TAG", help="Only jobs with this tag.")
@click.option("--type", "types", metavar="TYPE...", multiple=True, help=f"Only these: {', '.join(lookup.TYPE_WORDS)}.")
@click.option(
    "--search", metavar="WORDS", help='Only changes whose changed lines or notes have these words or "phrases".'
)
@click.option("--handled/--unhandled", default=None, help="Only what is marked as handled, or only what is not.")
@click.option("--with-quiet", is_flag=True, help="Also show the changes that a noise rule kept from alerting.")
@click.option("--limit", "-n", type=click.IntRange(1), metavar="N", help="How many events: 20, or all with --since.")
@click.option("--brief/--diffs", default=None, help="Leave the diffs out, or show them. They show if a JOB is named.")
@json_option
def history(reference: str | None, limit: int | None, brief: bool | None, as_json: bool, **filters: Any) -> None:
    """Show what changed, in one job or in all, newest first."""
    limit = limit or (None if filters["since"] else _DEFAULT_LIMIT)
    with connect() as client:
        query = _query(client, reference, **filters)
        found = query.events(client)
        events, has_older = list(islice(found, limit)), next(found, None) is not None
        quiet = 0
        if not (filters["types"] or filters["with_quiet"]):
            since = datetime.fromisoformat(events[-1].checked_at) if has_older else query.since
            folded = replace(query, since=since, types=[_QUIET]).events(client)
            quiet = len(list(islice(folded, _MOST_QUIET_COUNTED + 1)))
    if as_json:
        say_json({"events": plain(events)})
    else:
        is_narrowed = any(filters.values()) or query.handled is not None
        _show(events, query, brief=not reference if brief is None else brief, is_narrowed=is_narrowed)
    if quiet:
        number = f"Over {_MOST_QUIET_COUNTED} quiet changes" if quiet > _MOST_QUIET_COUNTED else None
        display.hint(f"{number or count(quiet, 'quiet change')} raised no alert. --with-quiet shows what and why.")
    if has_older:
        display.hint("There are older events: raise --limit.")


def _query(client: Client, reference: str | None, tag: str | None, **filters: Any) -> _Query:
    if reference is not None and tag is not None:
        raise click.UsageError("Name a job or give --tag, not both.")
    since, until = lookup.read_span(filters["since"], filters["until"], COMMAND_LINE)
    search, handled = filters["search"], filters["handled"]
    if search is not None and not (search.strip(' "“”') and len(search) <= _LONGEST_SEARCH):
        raise BadRequest(f"--search takes some words, of {_LONGEST_SEARCH} characters at most.")
    # Only a job's own history has the events that are not listed, and it cannot be searched.
    has_all = reference is not None and search is None and handled is None
    types = [_event_type(name, has_all=has_all) for names in filters["types"] for name in names.split(",")]
    types = types or [type for type, about in EVENT_TYPES.items() if about.is_sent and (has_all or about.is_listed)]
    if tag is not None:
        require_tag(client, tag)
    job = None if reference is None else find(client, reference)
    return _Query(
        job, tag, since, until, sorted({*types, *([_QUIET] if filters["with_quiet"] else [])}), search, handled
    )


def _event_type(typed: str, *, has_all: bool) -> str:
    """Takes the API's name for a type too."""
    found = lookup.event_type(typed)
    if found is None:
        raise BadRequest(f'--type takes {", ".join(lookup.TYPE_WORDS)}, and not "{typed[:40]}".')
    if not has_all and not EVENT_TYPES[found].is_listed:
        raise BadRequest(
            f"--type {EVENT_TYPES[found].word} needs a JOB, with no --search or --handled. "
            "For jobs that keep failing, give --type failing."
        )
    return found


def _show(events: Sequence[HistoryEvent], query: _Query, *, brief: bool, is_narrowed: bool) -> None:
    for event in events:
        job = "" if query.job else f"  {display.title(event)}"
        heading = f"{display.local_time(event.checked_at)}{job}"
        event_display.show_event(event, (heading, "bold"), (f"  {event.id}", "dim"), brief=brief)
        event_display.show_review(event.review)
        for delivery in event.deliveries:
            event_display.show_delivery(delivery)
        if event.shared_until:
            say((f"  shared by a link until {display.local_time(iso(event.shared_until))}", "dim"))
        say()
    if not events and is_narrowed:
        say("No event matches.", aside=True)
    elif not events:
        where = "`pagewatch snapshot JOB`" if query.job else "`pagewatch list`"
        say(f"No alerts yet. {where} shows what is being watched.", aside=True)


def find_event(client: Client, job: JobView, event_id: str | None) -> HistoryEvent:
    """The event with this id or, with no id, the newest change."""
    return lookup.find_event(client, job, event_id, COMMAND_LINE)
