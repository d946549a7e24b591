"""A message before it is encoded, and what carries it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from pagewatch.errors import SiteFailed


class MailFailed(SiteFailed):
    """`site_status` is 429 where the server asks for a slower pace, and its own code where it refuses one message.

    Without one, any other message to that address would fail as well.
    """

    code = "mail_failed"


class Transport(Protocol):
    def send(self, sender: str, recipient: str, message: bytes, timeout: float) -> None:
        """Raises MailFailed unless the server took the message."""


@dataclass(frozen=True)
class Letter:
    id: str
    """The same for each attempt at one message, so that a mailbox can drop a copy."""
    subject: str
    text: str
    html: str
    unsubscribe_url: str | None = None
    pictures: dict[str, bytes] = field(default_factory=dict)
    """By the name that follows "cid:" in the HTML."""
