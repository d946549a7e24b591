"""API keys. Only their hashes are configured, so a leaked template admits no one."""

from __future__ import annotations

import hashlib
import hmac
import secrets
from collections.abc import Sequence
from pathlib import Path

from pagewatch.errors import Unauthorized


def new_key() -> str:
    return f"pw_{secrets.token_urlsafe(32)}"


def key_hash(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def authenticate(authorization: str, key_hashes: Sequence[str]) -> None:
    scheme, _, key = authorization.strip().partition(" ")
    offered = key_hash(key.strip()).encode()
    matches = [hmac.compare_digest(offered, known.lower().encode()) for known in key_hashes]
    if scheme.lower() != "bearer" or not key.strip() or not any(matches):
        raise Unauthorized("Send a valid API key in the header Authorization: Bearer KEY.")


def key_id(authorization: str) -> str:
    """What the key in this header is known by in stored data. It follows from the key's hash, and admits no one."""
    return key_hash(key_hash(authorization.strip().partition(" ")[2].strip()))[:16]


def stored_key(folder: Path) -> str:
    """The local server's key, made on first use, in a file that only its owner can read."""
    file = folder / "api-key"
    file.touch(mode=0o600)
    if not (key := file.read_text().strip()):
        file.write_text(key := new_key())
    return key
