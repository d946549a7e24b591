"""What the rest of pagewatch needs from the network."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from pagewatch.domain.document import Document, PageRequest

ReserveMemory = Callable[[int], None]
"""Called with a page's size in bytes as the page grows. It may wait for memory to come free, or raise Postponed."""


def no_memory_limit(_size: int) -> None:
    """The `ReserveMemory` of a caller that reads one page at a time."""


class Fetcher(Protocol):
    """It gets pages, and several threads may use it at once."""

    def fetch(self, request: PageRequest, timeout: float, reserve: ReserveMemory = no_memory_limit) -> Document:
        """Return the page within `timeout` seconds, or raise a PagewatchError whose message is safe to show."""

    def check_address(self, url: str) -> None:
        """Raise BadRequest for a URL that could never be fetched, without fetching it."""

    def check_proxy(self, name: str) -> None:
        """Raise BadRequest unless the operator has configured a proxy of this name."""

    def check_browser(self) -> None:
        """Raise NeedsBrowser, which says how to get one, unless pages can be rendered."""


@dataclass(frozen=True, slots=True)
class WebhookResponse:
    status: int
    retry_after: float | None = None


class WebhookPoster(Protocol):
    def post(self, url: str, body: bytes, headers: Mapping[str, str], timeout: float) -> WebhookResponse:
        """Any status is returned, and a redirect is not followed."""
