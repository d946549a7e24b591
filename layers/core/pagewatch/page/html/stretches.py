"""Reduce a page's markup to what its exact text depends on, a stretch at a time.

Most of a page is the same, byte for byte, as at its last check. So a process remembers what each stretch came to, and
scans only the others. The result never depends on what is remembered.
"""

from __future__ import annotations

import re
import secrets
import threading
from collections import OrderedDict
from itertools import islice
from typing import NamedTuple

import xxhash

from pagewatch.page.html.inert import UNKNOWN_REFERENCE, equalities, without_inert
from pagewatch.page.html.unread import without_unread

# Stretches are measured in tags and not in bytes, so that a longer token moves none of their ends.
_END_TAG = re.compile(rb"</(?:div|li|p|tr)>")
END_TAGS_IN_A_STRETCH = 32
MAX_REMEMBERED = 50_000
"""Enough for about 4,000 pages, in 20 MB."""
_MAX_REFERENCE_BYTES = 500  # A stretch with more, which is a long form, is scanned each time.
_SEED = secrets.randbits(64)


class _Stretch(NamedTuple):
    digest: bytes
    references: tuple[bytes, ...]
    foreign_depth: int | None
    """At its end. None if it does not certainly end between two tags, so that the next cannot be scanned alone."""


_UNFINISHED = _Stretch(b"", (), None)
_remembered: OrderedDict[int, _Stretch] = OrderedDict()
_lock = threading.Lock()


def essence(body: bytes, url: str, selected: list[bytes] | None) -> list[bytes]:
    """Pages for which this is equal have the same exact text. The encoding must be a superset of ASCII.

    `selected` has the ids and classes that the job's selectors name, and is None if it has no selectors.
    """
    ends, stretches = [0, *_ends_of_stretches(body), len(body)], []
    start, count, depth = 0, 1, 0
    while start < len(ends) - 1:
        is_last = start + count >= len(ends) - 1
        markup = body[ends[start] : len(body) if is_last else ends[start + count]]
        # With the address in the key, no other page can stand in for a stretch of this one.
        context = xxhash.xxh3_64_intdigest(repr((url, selected, depth, is_last)).encode(), _SEED)
        if (stretch := _recall(key := xxhash.xxh3_128_intdigest(markup, context))) is None:
            _remember(key, stretch := _scan(markup, selected, depth, is_last=is_last))
        if stretch is _UNFINISHED:
            count *= 2
        else:
            stretches.append(stretch)
            start, count, depth = start + count, 1, stretch.foreign_depth or 0
    references = [reference for one in stretches for reference in one.references]
    return [*(one.digest for one in stretches), equalities(references)]


def _ends_of_stretches(body: bytes) -> list[int]:
    last_tags = islice(_END_TAG.finditer(body), END_TAGS_IN_A_STRETCH - 1, None, END_TAGS_IN_A_STRETCH)
    return [tag.end() for tag in last_tags]


def _scan(markup: bytes, selected: list[bytes] | None, depth: int, *, is_last: bool) -> _Stretch:
    scanned = without_unread(markup, keep_named=selected is not None, foreign_depth=depth)
    if scanned.foreign_depth is None and not is_last:
        return _UNFINISHED
    kept, references = without_inert(scanned.markup, selected or ())
    if scanned.verbatim[-1]:  # The rest was not scanned, and may hold the other end of any reference.
        references += (UNKNOWN_REFERENCE,)
    return _Stretch(xxhash.xxh3_64_digest(b"<\0>".join([kept, *scanned.verbatim])), references, scanned.foreign_depth)


def _recall(key: int) -> _Stretch | None:
    with _lock:
        if stretch := _remembered.get(key):
            _remembered.move_to_end(key)
        return stretch


def _remember(key: int, stretch: _Stretch) -> None:
    if sum(map(len, stretch.references)) <= _MAX_REFERENCE_BYTES:
        with _lock:
            _remembered[key] = stretch
            if len(_remembered) > MAX_REMEMBERED:
                _remembered.popitem(last=False)
