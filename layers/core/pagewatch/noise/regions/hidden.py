"""Scraps that no visitor sees, such as host names, spam traps and messages that a script may show later.

Leaving one out makes it a change when it is shown. Hidden content that is long, or that a visitor can open, is not a
scrap: it stays in the text, marked as hidden. `aria-hidden` hides nothing from a visitor who can see.
"""

from __future__ import annotations

import re

from pagewatch.noise.regions.region_rule import RegionRule
from pagewatch.page.html.model import Element
from pagewatch.page.html.states import HIDING_CLASS, HIDING_STYLE, is_hidden, is_hidden_outright

# The most characters in a scrap. A class is weaker evidence than an attribute, so it gets the lower limit.
_MAX_SCRAP = 120
_MAX_BADGE = 60
_MAX_BADGE_ELEMENTS = 5
# How many of the elements before a panel are searched for the control that opens it.
_MAX_PANELS = 10
_MAX_CONTROL_BAR_ELEMENTS = 60

# React streams finished content into hidden elements with ids such as "S:1".
_PANEL = re.compile(
    r"\btabs?\b|panel|\bpane\b|accordion|collaps|answer|faq|region|toggle|expand|more|slide|\bs:\w+"
    r"|annual|yearly|monthly|tooltip|popover|spoiler"
)
_CONTROL = (
    "button:not([type=submit]), summary, select, a[href^='#'], [onclick], [role=tab], [aria-expanded], [type=radio]"
)
_TRAP = "honeypot|gform.validation.container"
_IS_TRAP = re.compile(_TRAP)
_ICON_NAME = re.compile(r"(?:fa|icon|glyphicon|mdi|bi)-[a-z0-9-]+(?: [a-z0-9]+-[a-z0-9-]+)*")
_DIGIT = re.compile(r"\d")


def _regions(element: Element) -> list[Element]:
    return [element] if _is_scrap(element) else []


def _is_scrap(element: Element) -> bool:
    attributes, names = element.attributes, element.names
    if _IS_TRAP.search(names):
        return len(element.words) <= _MAX_SCRAP
    if "data-sr-only" in attributes and _ICON_NAME.fullmatch(_badge_text(element)):
        return True
    if not is_hidden(element.tag, attributes) or attributes.get("hidden") == "until-found" or _PANEL.search(names):
        return False
    if is_hidden_outright(attributes):
        is_short = len(element.words) <= _MAX_SCRAP
    else:  # A figure is likely to be a price or a count that a script shows.
        is_short = bool(text := _badge_text(element)) and not _DIGIT.search(text)
    return is_short and not _can_be_opened(element) and not element.holds_content


def _badge_text(element: Element) -> str:
    """The element's text if it is as small as a badge, and otherwise nothing."""
    text = "" if element.count > _MAX_BADGE_ELEMENTS else element.text
    return text if len(text) <= _MAX_BADGE else ""


def _can_be_opened(element: Element) -> bool:
    """Whether the element follows a question, a heading or a control that opens it, or is one of a set of tabs."""
    if element.tag in ("dd", "tr", "td") or "aria-labelledby" in element.attributes:
        return True
    before = element.previous
    if before is not None and element.tag == "li":
        return True  # It is the end of a list, behind "Show all".
    if before is not None and (before.tag in ("h2", "h3", "h4") or "aria-expanded" in before.attributes):
        return True
    if before is not None and before.count <= _MAX_CONTROL_BAR_ELEMENTS and before.words.endswith("?"):
        return True
    parent = element.parent
    if parent is None or element.tag not in ("div", "section", "article", "p", "ul", "table"):
        return False
    return bool(_PANEL.search(parent.names)) or _follows_control(element) or _follows_control(parent, reach=1)


def _follows_control(element: Element, reach: int = _MAX_PANELS) -> bool:
    """Whether a control, or a bar of them, comes before this element and the other panels like it."""
    before = element.previous
    for _ in range(reach):
        if before is None:
            break
        is_hidden_too = before.tag == element.tag and is_hidden(before.tag, before.attributes)
        if not is_hidden_too and before.count <= _MAX_CONTROL_BAR_ELEMENTS and before.node.css_first(_CONTROL):
            return True
        if before.tag != element.tag:
            break
        before = before.previous
    return False


RULE = RegionRule("hidden", _regions, names=rf"{_TRAP}|{HIDING_CLASS}|{HIDING_STYLE}", attributes="hidden data-sr-only")
