"""Take the site's frame apart from the notices, prices and documents that stand in it."""

from __future__ import annotations

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagewatch.page.html.states import is_hidden
from pagewatch.page.nodes import names_of, outermost, text_of
from pagewatch.page.noise.evidence import has_price, is_document, word_count
from pagewatch.page.noise.frame.areas import MIN_MENU_LINKS, frame_areas, is_menu
from pagewatch.page.noise.frame.outline import Area, Block, Outline, is_named_as_notice, label_of
from pagewatch.page.noise.frame.teasers import teasers

FRAME = "frame"
"""The name of the rule."""

_MIN_NOTICE_WORDS = 4  # Fewer may be a label or the heading of a menu.
_MIN_LINKED_NOTICE_WORDS = 6
_MAX_BUY_BOX_TEXT = 400
_MAX_BUY_BOX_LINKS = 12  # In a side column, these may be its sizes and colours.
_LIST_LINK_SHARE = 3 / 4
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt", "legend")
_DROP_DOWN = re.compile(r"drop-?down|sub-?menu|fly-?out")
_DATE_OR_WEATHER = re.compile(r"^[^:]*\b20\d\d\b|\d ?°")
# Only a machine reports milliseconds, hundredths of a second or the second of the day.
_SERVER_TIMING = re.compile(r"\d ?ms\b|\d[.,]\d{2,} ?(?:s\b|se[ckg]|сек|秒)|\d:\d\d:\d\d")


def site_frame(tree: LexborHTMLParser) -> list[LexborNode]:
    """The elements that only show the way around the site. None is inside another.

    `HtmlPage.frame` keeps the result for a page.
    """
    if tree.body is None:
        return []
    parts: list[LexborNode] = []
    outline = Outline(tree.body)
    areas = dict(frame_areas(outline))
    for block, area in areas.items():
        if area == "side":
            _sift_side(block, parts)
        else:
            _sift(block, area, parts)
    if more := list(teasers(outline, {block for block, area in areas.items() if area in ("side", "menu")})):
        return outermost(list({node.mem_id: node for node in parts + more}.values()))
    return parts


def _sift(block: Block, area: Area, parts: list[LexborNode], *, in_entry: bool = False) -> bool:
    """Add all of the block to `parts` except its news. Returns whether it had none.

    `in_entry` says that the block is in one entry or drop-down of a menu, whose words only describe its links.
    """
    if _is_news_box(block, MIN_MENU_LINKS - 1):
        return False
    in_entry = in_entry or (area == "menu" and _is_drop_down(block))
    area = "menu" if block.area == "menu" else area
    tag = block.node.tag
    in_entry = in_entry or (area == "menu" and tag == "li" and block.link_count > 0)
    if area == "masthead" and tag in ("ul", "ol") and is_menu(block):
        area = "menu"
    first = len(parts)
    with_news = [child for child in block.children if not _sift(child, area, parts, in_entry=in_entry)]
    says_something = bool(block.text) and (has_price(block.text) or (not in_entry and _is_statement(block, area)))
    if says_something and not _is_row_of_links(block, area):
        parts += [control for control in block.controls if control.tag == "select"]
        return False
    usual = [link for link, label in block.links if not _is_news_link(link, label, area)]
    usual += [control for control in block.controls if not _is_news_control(control, area)]
    if not with_news and not says_something and len(usual) == len(block.links) + len(block.controls):
        parts[first:] = [block.node]
        return True
    parts += usual
    return False


def _sift_side(block: Block, parts: list[LexborNode]) -> None:
    """A side column often holds facts about the content, so only its lists of links are frame."""
    if block.link_count < MIN_MENU_LINKS or _is_news_box(block, _MAX_BUY_BOX_LINKS):
        return
    is_list = block.node.tag in ("ul", "ol") or all(child.link_count < MIN_MENU_LINKS for child in block.children)
    only_links = is_list and block.size - block.plain_size >= block.size * _LIST_LINK_SHARE
    if only_links or (block.is_landmark and block.area == "menu"):
        _sift(block, "menu", parts)
    else:
        for child in block.children:
            _sift_side(child, parts)


def _is_drop_down(block: Block) -> bool:
    """Whether a part of a menu is out of sight until the visitor opens it, and so no place for a notice."""
    node = block.node
    if not (block.plain_size and block.link_count):
        return False
    return bool(_DROP_DOWN.search(names_of(node))) or is_hidden(node.tag or "", node.attributes)


def _is_news_box(block: Block, most_links: int) -> bool:
    """Whether the block is marked as a notice, or is a price with its buttons."""
    if block.is_notice and (block.link_count < MIN_MENU_LINKS or block.entry_size * 2 < block.size):
        return True
    is_small = 0 < block.plain_size <= _MAX_BUY_BOX_TEXT and block.link_count <= most_links
    return is_small and _shows_a_price(block)


def _shows_a_price(block: Block) -> bool:
    # The quick reading includes scripts, so it only rules a price out.
    return has_price(block.node.text(separator=" ", strip=True, skip_empty=True)) and has_price(text_of(block.node))


def _is_statement(block: Block, area: Area) -> bool:
    """Whether the block's own line says something, where a label or a menu's heading only names something."""
    if area == "footer" and _SERVER_TIMING.search(block.text):
        return False
    words = word_count(block.text)
    is_heading = block.node.tag in _HEADINGS
    if words >= _MIN_NOTICE_WORDS:
        return not (is_heading and area == "menu")
    if block.node.tag == "p" and block.text.endswith((".", "!", "。", "！")):
        return True
    return words > 1 and area != "menu" and not is_heading and not _DATE_OR_WEATHER.search(block.text)


def _is_row_of_links(block: Block, area: Area) -> bool:
    """Whether the block's links stand beside its words, as in a footer's last line, and are not a part of them."""
    if block.text.endswith(".") and block.entry_size < len(block.text.encode()):
        return False
    return len(block.links) >= MIN_MENU_LINKS or (area == "menu" and len(block.links) > 1)


def _is_news_link(link: LexborNode, label: str, area: Area) -> bool:
    if area == "masthead" and word_count(label) > 1 and is_named_as_notice(link):
        return True
    return _is_news_label(label, area) or is_document(link.attrs.get("href") or "")


def _is_news_control(control: LexborNode, area: Area) -> bool:
    tag = control.tag
    return tag != "select" and _is_news_label(control.attrs.sget("alt") if tag == "img" else label_of(control), area)


def _is_news_label(label: str, area: Area) -> bool:
    return has_price(label) or (area == "masthead" and word_count(label) >= _MIN_LINKED_NOTICE_WORDS)
