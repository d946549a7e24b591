"""What a stored version looked like."""

from __future__ import annotations

from base64 import b64encode

from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.look import Picture


def picture_of(version: str, snapshot: PageSnapshot) -> Picture | None:
    if not (snapshot.look and snapshot.document.screenshot):
        return None
    width, height = snapshot.look.size
    return Picture(
        version=version, width=width, height=height, body_base64=b64encode(snapshot.document.screenshot).decode()
    )
