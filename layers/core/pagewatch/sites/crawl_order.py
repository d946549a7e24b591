"""The order in which to take pages when there may be more of them than the job allows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum

from pagewatch.sites.addresses import key_parts
from pagewatch.values.dates import YEAR

_MAX_USUAL_DEPTH = 12
_MAX_REPEATS = 2

_DATED_PATH = re.compile(rf"/{YEAR}(?:[/-]\d\d?){{1,2}}$")  # A post has its name after its date, and so is not one.
_DATED_QUERY = re.compile(rf"={YEAR}(?:-?[01]\d(?:-?[0-3]\d)?)?(?:&|$)")
_LISTING_PATH = re.compile(r"/page[/-]?\d+$|/(?:tags?|search|filters?)/", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")


class Reach(IntEnum):
    """How likely an address is to be one of an endless series."""

    PAGE = 0
    LISTING = 1
    """A further page of a list, or an address with one parameter."""
    ENDLESS = 2
    """A calendar's month or day, or a combination of filters."""
    LOOP = 3
    """A path that a faulty relative link makes longer with each visit."""


def reach_of(address: str) -> Reach:
    _, path, query = key_parts(address)
    segments = path.split("/")[1:]
    names = [segment for segment in segments if not segment.isdigit()]
    if len(segments) > _MAX_USUAL_DEPTH or max(Counter(names).values(), default=0) > _MAX_REPEATS:
        return Reach.LOOP
    if "&" in query or _DATED_QUERY.search(query) or _DATED_PATH.search(path):
        return Reach.ENDLESS
    return Reach.LISTING if query or _LISTING_PATH.search(path) else Reach.PAGE


def crawl_order(addresses: Iterable[str]) -> list[str]:
    """Normal addresses with ordinary pages first. The result does not depend on the order that they were found in.

    Addresses that differ only in their numbers or parameter values are a series. Each series gets its first page in
    before any gets its second, so one long series cannot use up the job's pages.
    """
    taken: Counter[tuple[str, ...]] = Counter()
    ranked = []
    for address in sorted(set(addresses), key=lambda address: (len(address), address)):
        _, path, query = key_parts(address)
        series = (_DIGITS.sub("0", path), *(pair.partition("=")[0] for pair in query.split("&")))
        ranked.append((reach_of(address), taken[series], path.count("/"), address))
        taken[series] += 1
    return [address for *_, address in sorted(ranked)]
