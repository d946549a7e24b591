"""Which alerts a key's holder has read. Pure.

An alert is known by its position in the list of all alerts, which sorts by time. Marking a long backlog therefore
stores one span, and counting what is unread looks only at the gaps between the spans.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Self

from pagewatch.domain.rows import Row

MAX_SPANS = 200
MAX_SINGLE_MARKS = 10_000


class Span(NamedTuple):
    """The positions from `start` up to, but without, `end`."""

    start: str
    end: str

    def holds(self, position: str) -> bool:
        return self.start <= position < self.end


ALL_ALERTS = Span("0", "9")


class ReadMarks(Row):
    """One key's marks. They are stored under a job id that no job has."""

    kind = "read"

    spans: list[Span] = []
    """All alerts in these have been read. They are in order, and none touches another."""
    singles: list[str] = []
    """The positions of the read alerts outside the spans."""

    @classmethod
    def key(cls, key_id: str) -> str:
        return f"key.{key_id}"

    @property
    def fits(self) -> bool:
        return len(self.spans) <= MAX_SPANS and len(self.singles) <= MAX_SINGLE_MARKS

    def unread_among(self, positions: Iterable[str]) -> set[str]:
        return {one for one in set(positions).difference(self.singles) if not any(s.holds(one) for s in self.spans)}

    def gaps(self, within: Span = ALL_ALERTS) -> list[Span]:
        """Where unread alerts can be, newest first."""
        edges = [ALL_ALERTS.start, *(edge for span in self.spans for edge in span), ALL_ALERTS.end]
        pairs = zip(edges[::2], edges[1::2], strict=True)
        gaps = (Span(max(start, within.start), min(end, within.end)) for start, end in pairs)
        return [gap for gap in gaps if gap.start < gap.end][::-1]

    def with_read(self, positions: Iterable[str]) -> Self:
        return self.but(singles=sorted(self.unread_among(positions).union(self.singles)))

    def with_read_span(self, new: Span) -> Self:
        if new.start >= new.end:
            return self
        apart = [span for span in self.spans if span.end < new.start or span.start > new.end]
        joined = [new, *(span for span in self.spans if span not in apart)]
        whole = Span(min(span.start for span in joined), max(span.end for span in joined))
        return self.but(spans=sorted([*apart, whole]), singles=[one for one in self.singles if not whole.holds(one)])

    def with_unread(self, position: str) -> Self:
        spans: list[Span] = []
        for span in self.spans:
            spans += [Span(span.start, position), Span(f"{position} ", span.end)] if span.holds(position) else [span]
        singles = [one for one in self.singles if one != position]
        return self.but(spans=[span for span in spans if span.start < span.end], singles=singles)
