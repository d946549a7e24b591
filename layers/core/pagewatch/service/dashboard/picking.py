"""Point and click: a page as parts that can be clicked, and the selectors for the part that was."""

from __future__ import annotations

from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagewatch.domain.dashboard_api import ClickablePage, PagePart, PickedPart, PickPart, SelectorChoice
from pagewatch.domain.document import Document
from pagewatch.errors import BadRequest, Unreadable
from pagewatch.noise.frame.site_frame import site_frame
from pagewatch.page.html import flags
from pagewatch.page.html.model import Element, outermost
from pagewatch.page.parsed import Page
from pagewatch.selectors.maker.group import group_selector
from pagewatch.selectors.maker.part import field_selector, is_by_position, part_selector
from pagewatch.selectors.tree_query import TreeQuery
from pagewatch.service.dashboard.picker.alike import counterparts, items_around, path_within
from pagewatch.service.dashboard.picker.amounts import price_shown, whole_amount
from pagewatch.service.dashboard.picker.controls import step_for
from pagewatch.service.dashboard.picker.opened_page import OpenedPage, opened, pack
from pagewatch.service.dashboard.picker.visible_parts import Part, selectable


def clickable(document: Document, *, for_steps: bool = False) -> ClickablePage:
    if Page(document).kind != "html":
        raise Unreadable("Only a web page has parts to click on, and this address gives another kind of file.")
    packed = pack(document)
    with opened(packed, with_controls=for_steps) as page:
        parts, model = page.parts, page.model
        return ClickablePage(
            parts=[PagePart(parts.parent_number(part), part.tag, _spaced_text(part)) for part in parts.parts],
            # Whoever picks steps is as likely to want the menu's link to sign in.
            frame=[] if for_steps else parts.numbers(_nodes(site_frame(model))),
            hidden=parts.numbers(_nodes(outermost(model.flagged(flags.UNSEEN)))),
            struck=parts.numbers(_nodes(model.flagged(flags.STRUCK))),
            packed=packed,
        )


def pick(request: PickPart) -> PickedPart:
    with opened(request.packed, with_controls=request.purpose == "step") as page:
        return _Click(page).answer(request)


class _Click:
    def __init__(self, page: OpenedPage) -> None:
        self._page = page
        self._query = _RememberingQuery(page.html.tree)  # Each click has its own time for selectors.

    def answer(self, request: PickPart) -> PickedPart:
        parts = self._page.parts
        picked = PickedPart(matches=[parts.numbers(self._matches(selector)) for selector in request.selectors])
        if request.part is None:
            return picked
        if request.part >= len(parts.parts) or parts.parts[request.part].is_text:
            raise BadRequest("part: the page has no such element.")
        element = selectable(parts.parts[request.part].element)
        if request.purpose == "step":
            return picked.but(step=step_for(self._query, element))
        if request.purpose == "price":
            element = whole_amount(element)
        alone, in_place = (part_selector(self._query, element.node, by_words=by_words) for by_words in (True, False))
        picked = picked.but(
            alone=self._choice(alone, [element.node]),
            in_place=self._choice(in_place, [element.node]) if in_place != alone else None,
        )
        if request.purpose == "price":
            return picked.but(price=price_shown(element))
        items = _nodes(items_around(self._page.layout, element))
        return picked.but(
            items=self._choice(group_selector(self._page.html.tree, items)) if items else None,
            field=self._field(element, request.records) if request.records else None,
        )

    def _field(self, element: Element, records_selector: str) -> SelectorChoice | None:
        records = self._page.model.elements_of(self._matches(records_selector))
        if not (path := path_within(element, records)):
            return None
        wanted = _nodes(counterparts(path, records))
        return self._choice(*field_selector(self._query, _nodes(path), _nodes(records), wanted))

    def _choice(self, selector: str, nodes: list[LexborNode] | None = None) -> SelectorChoice:
        found = self._page.parts.numbers(self._query.select(selector) if nodes is None else nodes)
        return SelectorChoice(selector=selector, parts=found, by_position=is_by_position(selector))

    def _matches(self, selector: str) -> list[LexborNode]:
        """A selector that is still being typed matches nothing. The preview says what is wrong with it."""
        try:
            return self._query.select(selector)
        except (BadRequest, Unreadable):
            return []


class _RememberingQuery(TreeQuery):
    """The ways to name one part try many of the same selectors."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        super().__init__(tree)
        self._found: dict[str, list[LexborNode]] = {}

    def select(self, selector: str, within: LexborNode | None = None) -> list[LexborNode]:
        if within is not None:
            return super().select(selector, within)
        if selector not in self._found:
            self._found[selector] = super().select(selector)
        return self._found[selector]


def _nodes(elements: Iterable[Element]) -> list[LexborNode]:
    return [element.node for element in elements]


def _spaced_text(part: Part) -> str:
    """Text that is only white space is no part, so an element carries the space that follows it."""
    return part.text or " " * (not part.element.flags & flags.BLOCK and part.element.text_after[:1].isspace())
