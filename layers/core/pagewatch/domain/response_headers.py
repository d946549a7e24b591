"""Which of a response's headers a stored version keeps."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from pagewatch.domain.request import MASK, is_secret, mask_secrets

MAX_BYTES = 32_000
_SHORTEST_SECRET = 8
"""A shorter value would be found in other headers by chance."""
_CREDENTIAL = re.compile(r".*(?:authorization|authentication-info|[cx]srf.*)")
_ADDRESS = re.compile(r"""https?://[^\s<>"'\[\]]+|\?[^\s<>"']+""")
_PARTS = re.compile(r"[^\s;=,]+")


def kept_headers(headers: Mapping[str, str], sent: Iterable[str]) -> dict[str, str]:
    """Without cookies, and with credentials masked, among them any of the `sent` secrets that the site repeats."""
    secrets = {part for secret in sent for part in (secret, *_PARTS.findall(secret)) if len(part) >= _SHORTEST_SECRET}
    kept, room = {}, MAX_BYTES
    for name, value in headers.items():
        if "cookie" in name or len(name) + len(value) > room:
            continue
        room -= len(name) + len(value)
        if _CREDENTIAL.fullmatch(name) or is_secret(name.replace("-", "_"), value):
            value = MASK
        for secret in sorted(secrets, key=len, reverse=True):
            value = value.replace(secret, MASK)
        kept[name] = _ADDRESS.sub(lambda address: mask_secrets(address[0]), value)
    return kept
