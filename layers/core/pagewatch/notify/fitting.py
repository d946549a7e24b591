"""Shorten a message until a service would take it. Pure."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace

from pagewatch.notify.message import MAX_PARAGRAPH, MORE, Message, cut_text

_SHORTEST_BESIDE_A_LINK = 40
"""A link is given up once it would leave the title and the summary less than this each."""


def most_that_fit(total: int, fits: Callable[[int], bool]) -> int:
    """The largest count that fits, and at least one."""
    return max(bisect_left(range(1, total + 1), True, key=lambda count: not fits(count)), 1)


def fitted(message: Message, fits: Callable[[Message], bool]) -> Message:
    """The fullest form of the message that fits. Its title and its summary are the last to be cut."""
    if whole := next(filter(fits, _with_whole_summary(message)), None):
        return whole

    def brief(link: str | None, length: int) -> Message:
        return Message(cut_text(message.title, length), [cut_text(message.paragraphs[0], length)], [], link)

    links = (message.dashboard_link, message.link)
    link = next((each for each in links if each and fits(brief(each, _SHORTEST_BESIDE_A_LINK))), None)
    return brief(link, most_that_fit(MAX_PARAGRAPH, lambda length: fits(brief(link, length))))


def _with_whole_summary(message: Message) -> Iterator[Message]:
    """Ever shorter forms. The dashboard's link is the one to keep, since all that is left out is there."""
    yield message
    message = replace(message, link=None if message.dashboard_link else message.link, dismiss_link=None)
    yield message
    for count in range(len(message.lines) - 1, 0, -1):
        yield replace(message, lines=[*message.lines[:count], MORE])
    for count in range(len(message.paragraphs), 0, -1):
        yield replace(message, lines=[], paragraphs=message.paragraphs[:count])
