"""Find out whose key a request carries."""

from __future__ import annotations

import hmac
from collections.abc import Callable, Sequence
from pathlib import Path

from pagewatch.domain.keys import key_hash, key_id, new_key
from pagewatch.domain.roles import CONFIGURED, Caller
from pagewatch.errors import Unauthorized

NamedKeys = Callable[[str], Caller | None]
"""Gives the holder of the named key that has this hash."""

KEY_FILE = "api-key"


def authenticate(authorization: str, key_hashes: Sequence[str], named_keys: NamedKeys | None = None) -> Caller:
    """The configured keys come first, so that they need no store."""
    scheme, _, key = authorization.strip().partition(" ")
    if scheme.lower() == "bearer" and key.strip():
        offered = key_hash(key.strip())
        matches = [hmac.compare_digest(offered.encode(), known.lower().encode()) for known in key_hashes]
        if any(matches):
            return Caller(CONFIGURED, "admin", key_id(offered))
        if named_keys and (caller := named_keys(offered)):
            return caller
    hint = "" if named_keys else " This route takes the configured keys only, and no named key."
    raise Unauthorized(f"Send a valid API key in the header Authorization: Bearer KEY.{hint}")


def stored_key(folder: Path) -> str:
    """The local server's key, made on first use, in a file that only its owner can read."""
    file = folder / KEY_FILE
    file.touch(mode=0o600)
    if not (key := file.read_text().strip()):
        file.write_text(key := new_key())
    return key
