"""API keys. Only their hashes are configured or stored, so a leaked template or table admits no one."""

from __future__ import annotations

import hashlib
import secrets


def new_key() -> str:
    return f"pw_{secrets.token_urlsafe(32)}"


def new_feed_token() -> str:
    return secrets.token_urlsafe(24)


def key_hash(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def key_id(hashed: str) -> str:
    """What the key with this hash is known by in stored data."""
    return key_hash(hashed)[:16]
