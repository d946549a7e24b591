"""Take the site's frame apart from the notices, prices and documents that stand in it."""

from __future__ import annotations

import re

from pagewatch.noise.evidence import is_document, word_count
from pagewatch.noise.frame.areas import MIN_MENU_LINKS, frame_areas, is_menu
from pagewatch.noise.frame.outline import Area, Box, Outline, is_named_as_notice
from pagewatch.noise.frame.teasers import teasers
from pagewatch.page.html.model import Element, Model, outermost
from pagewatch.page.html.states import is_hidden
from pagewatch.values.dates import YEAR
from pagewatch.values.money import has_amount

FRAME = "frame"
"""The name of the rule."""

_MIN_NOTICE_WORDS = 4  # Fewer may be a label or the heading of a menu.
_MIN_LINKED_NOTICE_WORDS = 6
_MAX_BUY_BOX_TEXT = 400
_MAX_BUY_BOX_LINKS = 12  # In a side column, these may be its sizes and colours.
_LIST_LINK_SHARE = 3 / 4
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt", "legend")
_DROP_DOWN = re.compile(r"drop-?down|sub-?menu|fly-?out")
_DATE_OR_WEATHER = re.compile(rf"^[^:]*\b{YEAR}\b|\d ?°")
# Only a machine reports milliseconds, hundredths of a second or the second of the day.
_SERVER_TIMING = re.compile(r"\d ?ms\b|\d[.,]\d{2,} ?(?:s\b|se[ckg]|сек|秒)|\d:\d\d:\d\d")


def site_frame(model: Model) -> list[Element]:
    """The elements that only show the way around the site, in document order. None is inside another."""
    return model.derived(_find_frame)


def _find_frame(model: Model) -> list[Element]:
    if len(model.roots) != 1:
        return []
    parts: list[Element] = []
    outline = Outline(model.roots[0])
    areas = dict(frame_areas(outline))
    for box, area in areas.items():
        if area == "side":
            _sift_side(box, parts)
        else:
            _sift(box, area, parts)
    parts += teasers(outline, {box for box, area in areas.items() if area in ("side", "menu")})
    return outermost(parts)


def _sift(box: Box, area: Area, parts: list[Element], *, in_entry: bool = False) -> bool:
    """Add all of the box to `parts` except its news. Returns whether it had none.

    `in_entry` says that the box is in one entry or drop-down of a menu, whose words only describe its links.
    """
    if _is_news_box(box, MIN_MENU_LINKS - 1):
        return False
    in_entry = in_entry or (area == "menu" and _is_drop_down(box))
    area = "menu" if box.area == "menu" else area
    tag = box.element.tag
    in_entry = in_entry or (area == "menu" and tag == "li" and box.link_count > 0)
    if area == "masthead" and tag in ("ul", "ol") and is_menu(box):
        area = "menu"
    first = len(parts)
    with_news = [child for child in box.children if not _sift(child, area, parts, in_entry=in_entry)]
    says_something = bool(box.text) and (has_amount(box.text) or (not in_entry and _is_statement(box, area)))
    if says_something and not _is_row_of_links(box, area):
        parts += [control for control in box.controls if control.tag == "select"]
        return False
    usual = [link for link, label in box.links if not _is_news_link(link, label, area)]
    usual += [control for control in box.controls if not _is_news_control(control, area)]
    if not with_news and not says_something and len(usual) == len(box.links) + len(box.controls):
        parts[first:] = [box.element]
        return True
    parts += usual
    return False


def _sift_side(box: Box, parts: list[Element]) -> None:
    """A side column often holds facts about the content, so only its lists of links are frame."""
    if box.link_count < MIN_MENU_LINKS or _is_news_box(box, _MAX_BUY_BOX_LINKS):
        return
    is_list = box.element.tag in ("ul", "ol") or all(child.link_count < MIN_MENU_LINKS for child in box.children)
    only_links = is_list and box.size - box.plain_size >= box.size * _LIST_LINK_SHARE
    if only_links or (box.is_landmark and box.area == "menu"):
        _sift(box, "menu", parts)
    else:
        for child in box.children:
            _sift_side(child, parts)


def _is_drop_down(box: Box) -> bool:
    """Whether a part of a menu is out of sight until the visitor opens it, and so no place for a notice."""
    if not (box.plain_size and box.link_count):
        return False
    return bool(_DROP_DOWN.search(box.element.names)) or is_hidden(box.element.tag, box.element.attributes)


def _is_news_box(box: Box, most_links: int) -> bool:
    """Whether the box is marked as a notice, or is a price with its buttons."""
    if box.is_notice and (box.link_count < MIN_MENU_LINKS or box.entry_size * 2 < box.size):
        return True
    is_small = 0 < box.plain_size <= _MAX_BUY_BOX_TEXT and box.link_count <= most_links
    return is_small and has_amount(box.element.words)


def _is_statement(box: Box, area: Area) -> bool:
    """Whether the box's own line says something, where a label or a menu's heading only names something."""
    if area == "footer" and _SERVER_TIMING.search(box.text):
        return False
    if area == "masthead" and box.element.get("role") == "button":
        return _is_news_label(box.text, area)
    words = word_count(box.text)
    is_heading = box.element.tag in _HEADINGS
    if words >= _MIN_NOTICE_WORDS:
        return not (is_heading and area == "menu")
    if box.element.tag == "p" and box.text.endswith((".", "!", "。", "！")):
        return True
    return words > 1 and area != "menu" and not is_heading and not _DATE_OR_WEATHER.search(box.text)


def _is_row_of_links(box: Box, area: Area) -> bool:
    """Whether the box's links stand beside its words, as in a footer's last line, and are not a part of them."""
    if box.text.endswith(".") and box.entry_size < len(box.text.encode()):
        return False
    return len(box.links) >= MIN_MENU_LINKS or (area == "menu" and len(box.links) > 1)


def _is_news_link(link: Element, label: str, area: Area) -> bool:
    if area == "masthead" and word_count(label) > 1 and is_named_as_notice(link):
        return True
    return _is_news_label(label, area) or is_document(link.get("href"))


def _is_news_control(control: Element, area: Area) -> bool:
    tag = control.tag
    return tag != "select" and _is_news_label(control.get("alt") if tag == "img" else control.words, area)


def _is_news_label(label: str, area: Area) -> bool:
    return has_amount(label) or (area == "masthead" and word_count(label) >= _MIN_LINKED_NOTICE_WORDS)
