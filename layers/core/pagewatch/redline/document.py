"""What a redline says, whatever its format."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime

from pagewatch.redline.blocks import Block, writable

SIDES = ("Before", "After")


@dataclass(frozen=True)
class Side:
    """One of the two versions. Times are epoch milliseconds."""

    version: str
    url: str
    first_seen_at: int
    last_seen_at: int | None
    sha256: str
    """Of the response's original bytes."""


@dataclass(frozen=True)
class Redline:
    title: str
    before: Side
    after: Side
    blocks: list[Block]
    notes: list[str]
    made_at: int

    @property
    def facts(self) -> list[tuple[str, str, str]]:
        """The rows of the table at its head: a label, and what holds for each version."""
        before, after = _facts(self.before), _facts(self.after)
        return [(label, before[label], after[label]) for label in before]

    @property
    def remarks(self) -> list[str]:
        changed = sum(block.fate != "same" for block in self.blocks)
        lines = "1 line is" if changed == 1 else f"{changed:,} lines are"
        marked = f"{lines} marked. What was removed is struck through, and what was added is underlined."
        return [marked if changed else "The words of these versions are the same.", *map(writable, self.notes)]

    @property
    def closing(self) -> str:
        return f"Made by pagewatch on {_time(self.made_at)}."


def _facts(side: Side) -> dict[str, str]:
    return {
        "Address": writable(side.url),
        "First seen": _time(side.first_seen_at),
        "Last seen": _time(side.last_seen_at) if side.last_seen_at else "Not recorded",
        "SHA-256": side.sha256,
        "Version": side.version,
    }


def _time(at: int) -> str:
    return f"{datetime.fromtimestamp(at / 1000, UTC):%Y-%m-%d %H:%M:%S} UTC"
