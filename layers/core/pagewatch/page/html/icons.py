"""What an icon says: its label, or the tick, the cross or the status that its class names or its shape shows."""

from __future__ import annotations

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from pagewatch.page.html.media import label
from pagewatch.page.html.model import Element
from pagewatch.page.html.shapes import CROSS, TICK, drawn_sign

ICON_TAGS = frozenset(["i", "em", "span", "div", "ion-icon", "iconify-icon"])

_TICK = re.compile(r"(?<![a-z])(?<!calendar-)(?:check(?:mark)?|tick|icon-success)(?![a-z]|-(?:in|out|box)\b)")
_CROSS = re.compile(r"(?<![a-z])(?:times|cross|xmark|x-(?:mark|circle|lg)|(?:fa|bi|icon|lucide|feather)-x)(?![a-z])")
# Elsewhere these close a dialog or fold a panel, so they are crosses only in a list or a table.
_CROSS_AMONG_FEATURES = re.compile(r"(?<![a-z])(?:close|minus|remove)(?![a-z])")
_STATUS_LIGHT = re.compile(r"status|state|indicator|(?<![a-z])(?:dot|light|led|(?:fa|bi)-circle)(?![a-z])")
_WARNING = re.compile(r"exclamation|(?:fa|icon)-warning|alert-(?:triangle|circle)")
_STATUS_WORDS = (
    "green|yellow|amber|orange|red|ok|up|down|online|offline|operational|degraded|outage|maintenance"
    "|success|warning|danger|error|critical|available|unavailable"
)
_STATUS = re.compile(rf"(?<![a-z])(?:{_STATUS_WORDS})(?![a-z])")
_ITEM_TICK = re.compile(r"(?:^|\s)(?:is-|\S+--)?(?:check|tick|yes|included)(?:\s|$)")
_ITEM_CROSS = re.compile(r"(?:^|\s)(?:is-|\S+--)?(?:cross|no|excluded|not-included)(?:\s|$)")
# Whether something is still loading, or whether a person is online, is not the state of what the page is about.
_PASSING = re.compile(r"spinner|loader|loading|chat|agent|avatar|presence", re.IGNORECASE)
_PREFIX_BY_ATTRIBUTE = {"data-status": "status"} | dict.fromkeys(
    ["data-icon", "data-feather", "data-lucide", "icon", "name"], "icon"
)
NAMING_ATTRIBUTES = frozenset(_PREFIX_BY_ATTRIBUTE)
TELLING_WORDS = (
    "icon|check|tick|times|cross|xmark|x-(?:mark|circle|lg)|-x|close|minus|remove|exclamation|warning|alert|stat(?:us|e)"
    f"|indicator|circle|included|excluded|{_PASSING.pattern}"
    f"|[^a-z](?:dot|light|led|yes|no|{_STATUS_WORDS})(?:[^a-z]|$)"
)
"""A class that has none of these in it, in any letter case, has no bearing on an icon."""
# A longer `title` is an explanation, or data for a script.
_MAX_LABEL = 80


def may_be_icon(attributes: dict[str, str | None]) -> bool:
    """A quick test that most empty elements fail."""
    return "title" in attributes or "aria-label" in attributes or bool(_sign(_names(attributes), True))


def icon(element: Element, *, in_link: bool, in_list: bool) -> str:
    """What an element without text says, or "" if it is decoration or a control."""
    node, attributes = element.node, element.attributes
    role, names = attributes.get("role"), _names(attributes)
    if role not in (None, "img", "presentation") or "tabindex" in attributes or "onclick" in attributes:
        return ""
    is_drawing = element.tag == "svg"
    if element.tag == "div" and role != "img" and not _STATUS_LIGHT.search(names) and "icon" not in names:
        return ""
    name = label(element) or (_drawing_title(node) if is_drawing and role == "img" else "")
    if name:
        return "" if len(name) > _MAX_LABEL or _PASSING.search(f"{names} {name}") else name
    if in_link:
        return ""
    if not is_drawing:
        return _sign(names, in_list)
    if sign := _sign(f"{names} {_used_symbol(node)}", in_list):
        return sign
    drawn = drawn_sign(node)
    return "" if drawn == CROSS and not in_list else drawn  # Elsewhere a cross closes a dialog.


def may_be_lone_icon(element: Element) -> bool:
    tag, attributes = element.tag, element.attributes
    is_named = "class" in attributes if tag == "i" else tag == "span" and "icon" in element.get("class")
    return is_named or tag == "svg" or "aria-label" in attributes or "title" in attributes


def lone_icon(element: Element) -> str:
    """What an icon says that is all there is in a table cell."""
    parts = (part.attrs for part in element.node.css("i, span, svg, use"))
    names = " ".join(part.get(name) or "" for part in parts for name in ("class", "href", "xlink:href"))
    return label(element) or _sign(names, True) or drawn_sign(element.node)


@lru_cache(maxsize=4096)
def item_sign(classes: str) -> str:
    """The tick or cross that a style sheet would draw before a list item with these classes."""
    return TICK if _ITEM_TICK.search(classes) else CROSS if _ITEM_CROSS.search(classes) else ""


def _names(attributes: dict[str, str | None]) -> str:
    """Its classes, with one more for each attribute that names a status or an icon."""
    named = (f" {prefix}-{attributes[name]}" for name, prefix in _PREFIX_BY_ATTRIBUTE.items() if name in attributes)
    return (attributes.get("class") or "") + "".join(named)


@lru_cache(maxsize=4096)
def _sign(names: str, in_list: bool) -> str:
    names = names.lower()
    if _TICK.search(names):
        return TICK
    if _CROSS.search(names) or (in_list and _CROSS_AMONG_FEATURES.search(names)):
        return CROSS
    if _WARNING.search(names):
        return "(warning)"
    status = _STATUS_LIGHT.search(names) and not _PASSING.search(names) and _STATUS.search(names)
    return f"({status[0]})" if status else ""


def _drawing_title(node: LexborNode) -> str:
    title = next((child for child in node.iter() if child.tag == "title"), None)
    return title.text(deep=False).strip() if title else ""


def _used_symbol(node: LexborNode) -> str:
    """The name of the symbol that an `<svg>` takes from a sprite sheet."""
    use = next(node.iter(), None)
    if use is None or use.tag != "use":
        return ""
    attributes = use.attributes
    return (attributes.get("href") or attributes.get("xlink:href") or "").rpartition("#")[2]
