"""Images, embedded media and form controls: the elements that are read from their attributes."""

from __future__ import annotations

import re

from selectolax.lexbor import LexborNode

from pagewatch.markup.nodes import shown_text
from pagewatch.page.html.model import Element
from pagewatch.page.html.targets import Targets

TELLING_WORDS = r"(?:width|height)\s*:|min-(?:width|height)"
"""A style that has none of these in it, in any letter case, has no bearing on what is shown."""

# A lazy loader keeps the real address in one of these, and a placeholder in `src`.
SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_PIXEL = frozenset(["0", "1", "0px", "1px"])
_STYLED_AS_PIXEL = re.compile(r"(?<![\w-])width: ?1px")
_SIZE = re.compile(r"(?<![\w-])(width|height)\s*:\s*(\d{1,6})(?:px)?\s*(?:[;!]|$)", re.IGNORECASE)
# The types of `<input>` whose value a visitor does not see as text.
_UNSHOWN_INPUTS = frozenset(["hidden", "password", "radio", "file"])


def image(element: Element, targets: Targets) -> str:
    attributes = element.attributes
    if attributes.get("width") in _PIXEL or attributes.get("height") in _PIXEL:
        return ""
    if "style" in attributes and _STYLED_AS_PIXEL.search(attributes["style"] or ""):
        return ""
    alt = (attributes.get("alt") or "").strip()
    for name in SOURCES:
        if name in attributes and (url := targets.absolute(attributes[name])):
            return f" ![{alt}]({url}) "
    url = targets.absolute((attributes.get("srcset") or "").strip().partition(" ")[0].rstrip(","))
    return f" ![{alt}]({url}) " if url else f" {alt} "


def embedded(element: Element, targets: Targets) -> str:
    """A link to what a frame, an object or a player holds. A frame of one pixel shows nothing."""
    attributes = element.attributes
    if element.tag == "iframe":
        address = "" if set(frame_size(element)) <= {0, 1} else frame_address(element)
    elif element.tag in ("video", "audio") and (source := element.node.css_first("source[src]")):
        address = source.attrs["src"] or ""
    else:
        address = attributes.get("src") or attributes.get("data") or ""
    url = targets.absolute(address)
    return f" [{label(element) or element.tag}]({url}) " if url else ""


def frame_address(frame: Element) -> str:
    """The address of an `<iframe>` as the page writes it."""
    return next(filter(None, map(frame.attributes.get, SOURCES)), "").strip()


def frame_size(frame: Element) -> tuple[int | None, int | None]:
    """The width and height in pixels, where the element's attributes or its inline style give them."""
    attributes = frame.attributes
    stated = f"width:{attributes.get('width')};height:{attributes.get('height')};{attributes.get('style')}"
    sizes = {side.lower(): int(pixels) for side, pixels in _SIZE.findall(stated)}
    # Responsive embeds state a width of 0 and a minimum width of 100%.
    width, height = (None if f"min-{side}" in stated else sizes.get(side) for side in ("width", "height"))
    return width, height


def control(element: Element, targets: Targets) -> str:
    """An `<input>` that is a button or is read-only. Any other holds a token, or what the visitor types."""
    attributes = element.attributes
    kind, text = (attributes.get("type") or "").lower(), attributes.get("value") or ""
    if kind in ("submit", "button"):
        return f" {text} (disabled) " if text and "disabled" in attributes else f" {text} "
    if kind == "image":
        return image(element, targets)
    if kind in _UNSHOWN_INPUTS or ("readonly" not in attributes and "disabled" not in attributes):
        return ""
    if kind == "checkbox":
        return " ✓ " if "checked" in attributes else ""
    return f" {text} "


def gauge(element: Element, _targets: Targets) -> str:
    """The reading of a `<progress>` or a `<meter>`. One with no value only shows that something is loading."""
    attributes = element.attributes
    return f" {attributes['value']}/{attributes.get('max') or 1} " if attributes.get("value") else ""


def drawing(node: LexborNode) -> str:
    """The words in an `<svg>`, such as a badge or a chart's figures."""
    if not node.text(strip=True):
        return ""
    return "".join(f" {shown_text(text)} " for text in node.css("text:not(text *)"))


def label(element: Element) -> str:
    """The name that an element without text has for screen readers, or its tooltip."""
    return (element.get("aria-label") or element.get("title")).strip()
