"""Several events in one message, for a digest or for a chat's backlog. Pure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from pagewatch.diff.importance import importance
from pagewatch.domain.event import Event
from pagewatch.domain.job import JobSettings
from pagewatch.domain.request import host_of
from pagewatch.notify.message import Headline

_ABOVE_ANY_CHANGE = 100
"""The importance of a watch that has stopped working, or whose alerts do not arrive."""


@dataclass(frozen=True, slots=True)
class RoundupPage:
    name: str
    link: str | None
    lines: list[str]
    heading: str | None = None
    """Of the group that this page is the first of."""


@dataclass(frozen=True, slots=True)
class Roundup:
    """Plain text with no line breaks, as in a `Message`."""

    title: str
    pages: list[RoundupPage]
    footer: str | None = None

    def as_text(self) -> str:
        pages = [
            "\n".join(
                filter(
                    None,
                    [page.heading and f"[{page.heading}]", page.name, *(f"- {line}" for line in page.lines), page.link],
                )
            )
            for page in self.pages
        ]
        return "\n\n".join(filter(None, [*pages, self.footer]))


def group_of(settings: JobSettings) -> str:
    """The heading under which a digest has a job's alerts: its first tag or, if it has none, its site."""
    return settings.tags[0] if settings.tags else host_of(settings.url).removeprefix("www.")


def reading_order(events: Sequence[Event], *, by_group: bool = True, ranks: Sequence[int] | None = None) -> list[int]:
    """The indexes of the events: group by group and page by page, the most important first, and each page's by time.

    `ranks` are the events' importances, for a caller that has them already.
    """
    ranks = ranks or [event_importance(event) for event in events]
    by_page: defaultdict[str, list[int]] = defaultdict(list)
    for index, event in enumerate(events):
        by_page[event.job_id].append(index)
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for page in sorted(by_page.values(), key=lambda page: -max(ranks[index] for index in page)):
        groups[group_key(events[page[0]].group) if by_group else ""] += sorted(page, key=lambda index: events[index].id)
    return [index for group in groups.values() for index in group]


def group_key(group: str | None) -> str:
    """Tags that differ only in their case are one tag."""
    return (group or "").casefold()


def roundup(headlines: Sequence[Headline], *, digest: bool, quiet_changes: int = 0) -> Roundup:
    """`headlines` are in reading order. A page links to its newest event. A lone group needs no heading."""
    groups = [list(group) for _, group in groupby(headlines, lambda headline: group_key(headline.group))]
    pages = []
    for group in groups:
        for number, page in enumerate(list(page) for _, page in groupby(group, lambda headline: headline.job_id)):
            heading = page[0].group if number == 0 and len(groups) > 1 else None
            pages.append(RoundupPage(page[-1].name, page[-1].link, [each.news for each in page], heading))
    return Roundup(roundup_title(len(headlines), len(pages), digest=digest), pages, quiet_changes_note(quiet_changes))


def roundup_title(alerts: int, pages: int, *, digest: bool) -> str:
    title = f"{_count(alerts, 'alert')} on {_count(pages, 'page')}"
    return f"Digest: {title}" if digest else title


def quiet_changes_note(quiet_changes: int) -> str | None:
    return f"Also {_count(quiet_changes, 'quiet change')}, kept in history." if quiet_changes else None


def event_importance(event: Event) -> int:
    if event.error:
        return _ABOVE_ANY_CHANGE
    return importance(event.diff.text if event.diff else "", event.changes)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
