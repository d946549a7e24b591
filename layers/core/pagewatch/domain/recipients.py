"""The row that says whether an e-mail address still wants mail."""

from __future__ import annotations

from pagewatch.domain.ids import fingerprint
from pagewatch.domain.rows import ListPosition, Row
from pagewatch.domain.time import iso

_KEY_PREFIX = "mail."


class Recipient(Row):
    """It is made with the first message, under a job id that no job has, and outlives the jobs that name it."""

    kind = "recipient"

    address: str
    token: str
    """The secret in the link that stops the mail."""
    unsubscribed_at: int | None = None

    @classmethod
    def key(cls, address: str) -> str:
        return _KEY_PREFIX + fingerprint(address.lower())

    @classmethod
    def read_link(cls, name: str) -> tuple[str, str]:
        """The key and the token in the last part of an `unsubscribe_path`."""
        return _KEY_PREFIX + name[:16], name[16:]

    @property
    def unsubscribe_path(self) -> str:
        return f"/unsubscribe/{self.job_id.removeprefix(_KEY_PREFIX)}{self.token}"

    @property
    def refusal(self) -> str | None:
        """Why no mail is sent, if none is."""
        if self.unsubscribed_at is None:
            return None
        return (
            f"{self.address} unsubscribed on {iso(self.unsubscribed_at)[:10]}. "
            "Remove the address, or resubscribe it if its owner agrees."
        )

    @property
    def listing(self) -> ListPosition:
        return ListPosition(self.job_id)
