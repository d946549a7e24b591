"""What a stored version looked like."""

from __future__ import annotations

from base64 import b64encode

from pagewatch.check.picture_change import is_picture
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.look import Picture
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats.picture import displayed, picture_type


def picture_of(version: str, snapshot: PageSnapshot) -> Picture | None:
    if is_picture(snapshot):
        return _file(version, snapshot.document.body)
    if not (snapshot.look and snapshot.document.screenshot):
        return None
    width, height = snapshot.look.size
    return Picture(
        version=version, width=width, height=height, body_base64=b64encode(snapshot.document.screenshot).decode()
    )


def _file(version: str, body: bytes) -> Picture | None:
    """Its type is the one that its bytes show, whatever the site declared."""
    try:
        shown = displayed(body)
    except (Unreadable, TooLarge):
        return None
    width, height = shown.size
    if shown.jpeg_base64:
        return Picture(version=version, width=width, height=height, body_base64=shown.jpeg_base64)
    content_type, encoded = picture_type(body), b64encode(body).decode()
    assert content_type
    return Picture(version=version, content_type=content_type, width=width, height=height, body_base64=encoded)
