"""What a lookup needs in order to speak the language of the interface that asked."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagewatch.domain.watch_api import JobView


@dataclass(frozen=True)
class Interface:
    command: Callable[[str], str]
    """How a message names a command, such as "list"."""
    option: Callable[[str], str]
    """How a message names an argument, such as "page"."""
    title: Callable[[JobView], str]
    outline: Callable[[JobView], str]
    """One line that tells a job from others on the same page."""
    time: Callable[[str], str]
    """How a message writes a moment, given in ISO 8601."""
    tell: Callable[[str], None]
    """Says that something was used in place of what was asked for."""
