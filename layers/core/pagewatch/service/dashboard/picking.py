"""Point and click: a page as parts that can be clicked, and the selectors for the part that was."""

from __future__ import annotations

import base64
import zlib

from selectolax.lexbor import LexborNode

from pagewatch.domain.dashboard_api import ClickablePage, PagePart, PickedPart, PickPart, SelectorChoice
from pagewatch.domain.document import Document
from pagewatch.errors import BadRequest, TooLarge, Unreadable
from pagewatch.markup.tree import source
from pagewatch.noise.frame.site_frame import site_frame
from pagewatch.page.html import flags
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.page.html.model import Element
from pagewatch.page.parsed import Page
from pagewatch.selectors.maker.group import group_selector
from pagewatch.selectors.maker.part import field_selector, is_by_position, part_selector
from pagewatch.service.dashboard.picker.alike import counterparts, items_around, path_within
from pagewatch.service.dashboard.picker.visible_parts import Part, VisibleParts, selectable

_MAX_PACKED = 3_000_000
"""A request may hold 5 MB, and an answer, which has the parts too, 6 MB."""
_MAX_UNPACKED = 50_000_000
_UTF8_HTML = "text/html; charset=utf-8"


def clickable(document: Document) -> ClickablePage:
    if Page(document).kind != "html":
        raise Unreadable("Only a web page has parts to click on, and this address gives another kind of file.")
    markup = source(document).encode(errors="replace")
    packed = base64.b64encode(zlib.compress(markup)).decode()
    if len(packed) > _MAX_PACKED or len(markup) > _MAX_UNPACKED:
        raise TooLarge("The page is too large to click on. Type a selector.")
    page = _unpacked(packed)
    parts = VisibleParts(page.model)
    listed = [
        PagePart(parts.parent_number(part), "" if part.is_text else part.element.tag, _spaced_text(part))
        for part in parts.parts
    ]
    return ClickablePage(
        parts=listed, frame=parts.numbers(element.node for element in site_frame(page.model)), packed=packed
    )


def pick(request: PickPart) -> PickedPart:
    page = _unpacked(request.packed)
    parts = VisibleParts(page.model)
    matches = [parts.numbers(_matches(page, selector)) for selector in request.selectors]
    if request.part is None:
        return PickedPart(matches=matches)
    if request.part >= len(parts.parts) or parts.parts[request.part].is_text:
        raise BadRequest("part: the page has no such element.")

    def choice(selector: str, nodes: list[LexborNode] | None = None) -> SelectorChoice:
        found = parts.numbers(page.query.select(selector) if nodes is None else nodes)
        return SelectorChoice(selector=selector, parts=found, by_position=is_by_position(selector))

    element = selectable(parts.parts[request.part].element)
    alone, in_place = (part_selector(page.query, element.node, by_words=by_words) for by_words in (True, False))
    items = _nodes(items_around(page.model, element))
    records = page.model.elements_of(_matches(page, request.records)) if request.records else []
    path = path_within(element, records)
    wanted = _nodes(counterparts(path, records))
    field = field_selector(page.query, _nodes(path), _nodes(records), wanted) if path else None
    return PickedPart(
        alone=choice(alone),
        in_place=choice(in_place) if in_place != alone else None,
        items=choice(group_selector(page.tree, items)) if items else None,
        field=choice(*field) if field else None,
        matches=matches,
    )


def _nodes(elements: list[Element]) -> list[LexborNode]:
    return [element.node for element in elements]


def _matches(page: HtmlPage, selector: str) -> list[LexborNode]:
    """A selector that is still being typed matches nothing. The preview says what is wrong with it."""
    try:
        return page.query.select(selector)
    except (BadRequest, Unreadable):
        return []


def _spaced_text(part: Part) -> str:
    """Text that is only white space is no part, so an element carries the space that follows it."""
    return part.text or " " * (not part.element.flags & flags.BLOCK and part.element.text_after[:1].isspace())


def _unpacked(packed: str) -> HtmlPage:
    try:
        markup = zlib.decompressobj().decompress(base64.b64decode(packed), _MAX_UNPACKED)
    except (ValueError, zlib.error):
        raise BadRequest("packed: send the page back as it was given.") from None
    return HtmlPage(Document("", markup, _UTF8_HTML))
