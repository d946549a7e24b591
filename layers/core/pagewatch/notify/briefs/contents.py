"""What a message or a page says, whether it is then written as HTML or as plain text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pagewatch.domain.event import Event
from pagewatch.domain.event_types import EVENT_TYPES
from pagewatch.notify.briefs.marked import Line, Size, excerpt
from pagewatch.notify.message import NOT_A_CHANGE, Message, cut_text, describe, page_name, printable
from pagewatch.notify.roundup import event_importance, group_key, reading_order, roundup_title

IN_AN_ALERT = Size(lines=30, context=160, line_length=1_000)
IN_A_BRIEF = Size(lines=4, context=80, line_length=400)
ON_A_PAGE = Size(lines=1_000, context=2_000, line_length=20_000)

BRIEF_DETAIL = 30_000
"""About how many bytes a brief spends on changed words. Gmail cuts off a message at 102 kB."""
LEADING_HEADING = "Most important"
NOT_ALL_SHOWN = "There is more to this change than is shown here."
_PAGE_DETAIL = 1_500_000
_LINE_BYTES, _MARK_BYTES = 120, 70
_LEADING = 3
_MAX_NAME = 150
_MAX_SUBJECT = 160


class Link(NamedTuple):
    text: str
    url: str


class Picture(NamedTuple):
    source: str
    """A "cid:" or "data:" address."""
    caption: str


@dataclass(frozen=True)
class Item:
    """One event. All text is printable, and on one line."""

    name: str
    label: str
    tone: str
    time: str
    paragraphs: list[str]
    links: list[Link]
    lines: list[Line] = field(default_factory=list)
    is_whole: bool = True
    pictures: Sequence[Picture] = ()


class Section(NamedTuple):
    heading: str | None
    items: list[Item]


@dataclass(frozen=True)
class Contents:
    subject: str
    sections: list[Section]
    title: str | None = None
    """For a brief. A single event stands under its page's name."""
    period: str | None = None
    leading: Sequence[Item] = ()
    notes: Sequence[str] = ()
    closing_link: Link | None = None


def alert(event: Event, timezone: str | None, pictures: Sequence[Picture] = ()) -> Contents:
    message = describe(event, inert=False)
    item = _with_lines(_item(event, message, timezone), event, IN_AN_ALERT)
    links = [*item.links, *([Link(NOT_A_CHANGE, message.dismiss_link)] if message.dismiss_link else [])]
    subject = f"{message.title}: {message.paragraphs[0]}" if event.changed else message.title
    return Contents(cut_text(subject, _MAX_SUBJECT), [Section(None, [replace(item, links=links, pictures=pictures)])])


def shared_change(event: Event, pictures: Sequence[Picture] = ()) -> Contents:
    """Only what the page itself said. The job's name, its goal and the notes on its settings are its owner's."""
    event = event.but(name=None, judgment=None, note=None, dashboard_url=None, share_url=None)
    item = _with_lines(_item(event, describe(event, inert=False), None), event, ON_A_PAGE, _PAGE_DETAIL)
    item = replace(item, label=EVENT_TYPES["watch.changed"].label, tone="news", pictures=pictures)
    return Contents(f"A change to {item.name}", [Section(None, [item])])


def brief(
    events: Sequence[Event],
    timezone: str | None,
    *,
    digest: bool,
    pictures: dict[str, Sequence[Picture]] | None = None,
    detail: int = BRIEF_DETAIL,
) -> Contents:
    """It has no link that changes anything, since it is made to be passed on. `pictures` are by event id."""
    ranks = [event_importance(event) for event in events]
    by_importance = sorted(range(len(events)), key=lambda index: -ranks[index])
    items: dict[int, Item] = {}
    for index in by_importance:
        event = events[index]
        # The event is described without its change, which would be paired for nothing.
        message = describe(event.but(diff=None, changes=None, pages=None, note=None), inert=False)
        item = replace(_item(event, message, timezone), pictures=(pictures or {}).get(event.id, ()))
        items[index] = _with_lines(item, event, IN_A_BRIEF) if detail > 0 else item
        detail -= sum(map(_bytes_of, items[index].lines))
    order = reading_order(events, ranks=ranks)
    groups = [list(group) for _, group in groupby(order, lambda index: group_key(events[index].group))]
    sections = [Section(printable(events[group[0]].group or ""), [items[index] for index in group]) for group in groups]
    title = roundup_title(len(events), len({event.job_id for event in events}), digest=digest)
    leading = [items[index] for index in by_importance[:_LEADING]]
    first, last = (_time(pick(event.checked_at for event in events), timezone) for pick in (min, max))
    return Contents(
        subject=cut_text(f"{title}. {leading[0].name}: {leading[0].paragraphs[0]}", _MAX_SUBJECT),
        sections=sections,
        title=title,
        period=first if first == last else f"{first} to {last}",
        leading=leading if len(events) > _LEADING else (),
    )


def _item(event: Event, message: Message, timezone: str | None) -> Item:
    about = EVENT_TYPES[event.type]
    links = {
        "Open the page": message.link,
        "See the change" if event.share_url else "See it in pagewatch": message.dashboard_link,
    }
    return Item(
        name=cut_text(printable(page_name(event)), _MAX_NAME),
        label=about.label,
        tone=about.tone,
        time=_time(event.checked_at, timezone),
        paragraphs=message.paragraphs,
        links=[Link(text, url) for text, url in links.items() if url],
    )


def _with_lines(item: Item, event: Event, size: Size, room: int = 2 * BRIEF_DETAIL) -> Item:
    found, lines = excerpt(event, size), []
    for line in found.lines:
        if (room := room - _bytes_of(line)) < 0:
            break
        lines.append(line)
    return replace(item, lines=lines, is_whole=found.is_whole and room >= 0)


def _bytes_of(line: Line) -> int:
    return _LINE_BYTES + sum(len(words.text.encode()) + _MARK_BYTES * (words.kind != "same") for words in line.words)


def _time(iso_time: str, timezone: str | None) -> str:
    moment = datetime.fromisoformat(iso_time).astimezone(ZoneInfo(timezone or "UTC"))
    return f"{moment.day} {moment:%b %Y, %H:%M %Z}"
