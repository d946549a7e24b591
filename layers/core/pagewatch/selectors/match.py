"""What a selector finds, and how long it may take to find it."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewatch.errors import TooLarge

MAX_SELECTOR_SECONDS = 5


class Match(NamedTuple):
    """An element, or with a `value`: one of its attributes, a text node, or something computed, which has no node."""

    node: LexborNode | None
    value: str | None = None
    attribute: str | None = None


class SelectorBudget:
    """The processor time left to the selectors of one document. Plain CSS does not draw on it."""

    def __init__(self) -> None:
        self._left: float = MAX_SELECTOR_SECONDS

    def spend(self, seconds: float) -> None:
        self._left -= seconds
        if self._left < 0:
            raise too_costly()

    @contextmanager
    def timed(self) -> Iterator[None]:
        start = time.thread_time()
        yield
        self.spend(time.thread_time() - start)


def too_costly() -> TooLarge:
    return TooLarge(
        f"The selectors take over {MAX_SELECTOR_SECONDS} s, or too much memory, on this document. "
        "Write ones that search less of it, for example by starting from an element's id."
    )
