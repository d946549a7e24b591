"""Webhook signatures, as Standard Webhooks specifies."""

from __future__ import annotations

import base64
import hmac
import secrets
from collections.abc import Sequence

from pagewatch.domain.deliveries import Receiver
from pagewatch.domain.rows import Job

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(24)).decode()


def secrets_that_sign(job: Job, receiver: Receiver, now: int) -> tuple[str, ...]:
    """The receiver's secret and the job's own, which are often one, each with the one before it during an overlap."""

    def current(holder: Job | Receiver) -> list[str | None]:
        return [holder.secret, holder.old_secret if now < holder.old_secret_until else None]

    own = [secret for secret in current(job) if secret not in receiver.retired]
    return tuple(dict.fromkeys(filter(None, current(receiver) + own)))


def signature_headers(event_id: str, seconds: int, body: bytes, signing_secrets: Sequence[str]) -> dict[str, str]:
    """One signature for each secret, so that a receiver may hold either during a rotation."""
    signed = f"{event_id}.{seconds}.".encode() + body
    digests = [hmac.digest(base64.b64decode(s.removeprefix(_PREFIX)), signed, "sha256") for s in signing_secrets]
    return {
        "webhook-id": event_id,
        "webhook-timestamp": str(seconds),
        "webhook-signature": " ".join(f"v1,{base64.b64encode(digest).decode()}" for digest in digests),
    }
