"""Embedded frames that hold an ad, a tracker or a site's machinery, and whose addresses differ on each visit.

A frame counts as content if its address is that of a document, a form, a video or a map. It also counts if the author
gave it a title or a lot of room, and nothing about it suggests an ad or a widget.
"""

from __future__ import annotations

import re

from pagewatch.noise.regions.region_rule import RegionRule
from pagewatch.page.html.media import frame_address, frame_size, label
from pagewatch.page.html.model import Element

# In pixels. Buttons and badges are lower than the first, and an untitled frame must be as high as the second.
_MIN_HEIGHT = 100
_ROOMY_HEIGHT = 200
# The standard ad units that are high enough to pass for content, as (width, height).
_AD_SIZES = frozenset([(300, 250), (336, 280), (250, 250), (320, 100), (970, 250), (120, 600), (160, 600), (300, 600)])
# An address that an author pasted has few parameters. One that a script built for this visit has many.
_MAX_PARAMETERS = 6

_CONTENT_ADDRESS = re.compile(
    r"[^?#]*(?:/embed|/video|player|\.pdf|/pub(?:html)?\b|/preview|viewer|/(?:view)?forms?\b)", re.IGNORECASE
)
_OWN_PAGE = re.compile(r"(?!//)[\w./-]+\.html?")
_MACHINERY = re.compile(
    r"\bads?\b|advert|sponsor|safeframe|captcha|challenge|consent|cookie|\bchat|widget|plugin|button|comment|\bsync",
    re.IGNORECASE,
)


def _regions(element: Element) -> list[Element]:
    return [element] if element.tag == "iframe" and frame_address(element) and not _is_content(element) else []


def _is_content(frame: Element) -> bool:
    address = frame_address(frame)
    if _CONTENT_ADDRESS.match(address) or _OWN_PAGE.fullmatch(address):
        return True
    title = label(frame)
    width, height = frame_size(frame)
    if (height is not None and height < _MIN_HEIGHT) or (width, height) in _AD_SIZES:
        return False
    if address.count("=") > _MAX_PARAMETERS or _MACHINERY.search(f"{frame.names} {title} {address}"):
        return False
    return bool(title) or (height or 0) >= _ROOMY_HEIGHT


RULE = RegionRule("embed", _regions, names=r"\Aiframe\z", tags="iframe")
