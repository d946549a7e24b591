"""A job as a file describes it, whatever the file's format."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from pagewatch.errors import TooLarge

MAX_JOBS = 25_000

WHOLE_PAGE_ALERTS = 'As before, a page\'s menus and footer alert too. Set scope to "content" to keep them quiet.'


@dataclass
class ImportedJob:
    place: str
    """Where it stands in the file, such as "line 7"."""
    settings: dict[str, Any] = field(default_factory=dict)
    id: str | None = None
    paused: bool | None = None
    """None leaves an existing job as it is."""
    notes: list[str] = field(default_factory=list)
    """What could not be carried over."""
    fault: str | None = None
    """Why no job can be made of it."""

    def set(self, **settings: Any) -> None:
        """Take those of the settings that have a value."""
        self.settings |= {name: value for name, value in settings.items() if value}

    def ignore(self, part: str, expression: str) -> None:
        self.settings.setdefault("ignore", {}).setdefault(part, []).append(expression)

    def lose(self, what: str, consequence: str = "") -> None:
        self.notes.append(f"not carried over: {what}" + (f" ({consequence})" if consequence else ""))


@dataclass
class ImportedFile:
    entries: list[ImportedJob]
    whole: bool = False
    """Whether the format can say everything, so that a setting which is left out is meant to be at its default."""
    notes: list[str] = field(default_factory=list)
    """About the file as a whole."""


def check_count(count: int, name: str) -> None:
    if count > MAX_JOBS:
        raise TooLarge(f"{name} has more than {MAX_JOBS:,} jobs or rows. Split it.")
