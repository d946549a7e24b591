"""Compare two versions of a feed, a calendar or a sitemap by their entries. Everything here is pure.

Each function takes the reading's kind and the two texts as they were read, in which an entry is a line that starts
with "- ". `now` is in epoch milliseconds.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from pagewatch.diff.marks import TARGET
from pagewatch.domain.reading import TextSettings
from pagewatch.formats import rule_names

_LIST_KINDS = ("feed", "calendar", "xml")  # A sitemap is the only XML whose lines start with "- ".
_EVENT_DAYS = re.compile(r" · start: (\d{4}-\d\d-\d\d)[^·]*(?:· end: (\d{4}-\d\d-\d\d)[^·]*)?")
_OPEN_ENDED = re.compile(r" · (?:rrule|rdate|due): | · duration: P[^T ]")
_UTC_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d(?=(?::\d\d)? UTC)")
_LATEST_ZONE = timedelta(hours=12)  # A day is over everywhere this long after it is over in UTC.


def quiet_rule(kind: str, before: str, after: str, settings: TextSettings, now: int) -> str | None:
    """The rule that keeps the difference from alerting, where entries only expired or changed places."""
    if kind not in _LIST_KINDS or before == after:
        return None
    old, new = before.split("\n"), after.split("\n")
    current = _unexpired(kind, old, new, settings, now)
    if len(current) < len(old) and current == new:
        return rule_names.EXPIRED_ITEMS
    if kind == "feed" and settings.applies(rule_names.ITEM_ORDER) and sorted(current) == sorted(new):
        return rule_names.EXPIRED_ITEMS if len(current) < len(old) else rule_names.ITEM_ORDER
    return None


def added_and_removed_entries(kind: str, before: str, after: str, now: int) -> tuple[list[str], list[str]] | None:
    """The entries that came and those that went; one that was only edited is in neither list.

    The result is None for a document that is no list of entries.
    """
    old, new = _entries(before.split("\n")), _entries(after.split("\n"))
    if kind not in _LIST_KINDS or not (old or new):
        return None
    came, went = _surplus(new, old), _surplus(old, new)
    if kind == "calendar":  # Next month's bin day is a new event, and not last month's with a new date.
        candidates = [line for line in went if not _is_past(line, now)]
    elif kind == "feed":  # Where many items share a title and a link, as status updates do, those identify none.
        counts = Counter(map(_name, old))
        candidates = [line for line in went if counts[_name(line)] == 1]
    else:
        candidates = went
    added = _surplus(came, candidates, by_name=True)
    edited = _surplus(candidates, _surplus(candidates, came, by_name=True))
    return added, _surplus(went, edited)


def texts_to_summarise(kind: str, before: str, after: str, settings: TextSettings, now: int) -> tuple[str, str]:
    """The two texts, arranged so that a summary starts with the new entries and leaves out those that expired."""
    changes = added_and_removed_entries(kind, before, after, now)
    if changes is None or not (added := changes[0]):
        return before, after
    old, new = before.split("\n"), after.split("\n")
    old = _unexpired(kind, old, new, settings, now)
    if kind != "xml":
        return "\n".join(old), after
    # The blank line, which both texts have, keeps a new address from being taken for an edit of another.
    return "\n".join(["", *old]), "\n".join([*added, "", *_surplus(new, added)])


def _unexpired(kind: str, old: list[str], new: list[str], settings: TextSettings, now: int) -> list[str]:
    """The old lines, without the entries that left only because of their age."""
    if not settings.applies(rule_names.EXPIRED_ITEMS):
        return old
    names = {_name(line) for line in _entries(new)}
    if kind == "calendar":
        went = _surplus(_entries(old), new)
        return _surplus(old, [line for line in went if _is_past(line, now)])
    if kind != "feed":
        return old
    # A feed that keeps none of its items was cleared, as a list of warnings is when they are lifted. That is news.
    last_kept = max((n for n, line in enumerate(old) if _name(line) in names), default=len(old))
    return [line for n, line in enumerate(old) if n <= last_kept or not line.startswith("- ")]


def _is_past(event: str, now: int) -> bool:
    days = _EVENT_DAYS.search(event)
    if not days or _OPEN_ENDED.search(event):
        return False
    moment = datetime.fromtimestamp(now / 1000, UTC)
    if times := _UTC_TIME.findall(days[0]):
        return bool(max(times) < f"{moment:%Y-%m-%d %H:%M}")
    return (days[2] or days[1]) < f"{moment - _LATEST_ZONE:%Y-%m-%d}"


def _entries(lines: list[str]) -> list[str]:
    return [line for line in lines if line.startswith("- ")]


def _name(entry: str) -> str:
    """An item's title and link, an event's title, or a sitemap's address."""
    link = TARGET.search(entry) if entry.startswith("- [") else None  # A title may have " · " in it.
    end = entry.find(" · ", link.end() if link else 0)
    return entry if end < 0 else entry[:end]


def _surplus(lines: list[str], others: Iterable[str], *, by_name: bool = False) -> list[str]:
    """The lines that are left when each of the others has cancelled one."""
    unclaimed = Counter(map(_name, others) if by_name else others)
    left = []
    for line in lines:
        key = _name(line) if by_name else line
        if unclaimed.get(key):
            unclaimed[key] -= 1
        else:
            left.append(line)
    return left
