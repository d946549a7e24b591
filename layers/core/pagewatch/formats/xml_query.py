"""Apply selectors to XML, through a copy of its tree in the HTML engine."""

from __future__ import annotations

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagewatch.errors import BadRequest, TooLarge
from pagewatch.formats.shared import no_match
from pagewatch.markup.tree import append_element
from pagewatch.selectors.match import Match
from pagewatch.selectors.syntax import alternatives
from pagewatch.selectors.tree_query import TreeQuery

MAX_COUNTED_SIBLINGS = 50_000

# For each element, these CSS selectors look at all its siblings, so their cost is the square of their number.
_COUNTS_SIBLINGS = re.compile(r":nth-|-of-type|~(?!=)", re.IGNORECASE)
_ROOM_FOR_OTHER_ELEMENTS = 1.1


class XmlQuery:
    """The copy is built node by node, since HTML's parser would rearrange elements such as `link` or `table`."""

    def __init__(self, root: Element) -> None:
        self._tree = LexborHTMLParser("<!doctype html>")
        self._elements: dict[int, Element] = {}
        self._nodes: dict[Element, LexborNode] = {}
        assert self._tree.body is not None
        self._copy(root, self._tree.body)
        self._query = TreeQuery(self._tree, top=self._nodes[root])

    def select(self, selector: str, within: Element | None = None) -> list[Element]:
        """A match that is no element comes as a new element, which holds its text and is named after its source."""
        elements = []
        for node, value, attribute in self._matches(selector, within):
            if node is not None and value is None:
                elements.append(self._elements[node.mem_id])
            else:
                owner = self._elements.get(node.parent.mem_id) if node and node.parent else None
                elements.append(Element(attribute or ("value" if owner is None else owner.tag)))
                elements[-1].text = value
        return elements

    def has(self, element: Element) -> bool:
        """Whether an element is part of the document, and not one that `select` made for a value."""
        return element in self._nodes

    def ignore(self, selectors: Iterable[str]) -> set[Element]:
        """Erase the attributes and texts that these match, and give the elements that they match."""
        elements = set()
        for selector in selectors:
            for node, value, attribute in self._matches(selector, None):
                if node is None:
                    raise no_match(f"{selector!r} computes a value, which cannot be left out. Select an element.")
                if attribute:
                    owner = self._elements[node.mem_id]
                    owner.attrib = {name: text for name, text in owner.items() if name.lower() != attribute.lower()}
                elif value is None:
                    elements.add(self._elements[node.mem_id])
                elif node.prev is not None:
                    self._elements[node.prev.mem_id].tail = None
                elif node.parent is not None:
                    self._elements[node.parent.mem_id].text = None
        return elements

    def _matches(self, selector: str, within: Element | None) -> list[Match]:
        for language, expression in alternatives(selector):
            if language == "json":
                raise no_match(f"The response is XML, and selector {selector!r} is a JSONPath. Write CSS or an XPath.")
            if language != "xpath" and _COUNTS_SIBLINGS.search(expression):
                self._refuse_many_siblings(selector)
        try:
            matches = self._query.matches(selector, None if within is None else self._nodes[within])
        except BadRequest as error:
            raise no_match(f"The response is XML, and selector {error.message}") from None
        # The HTML elements that hold the copy are no part of the document.
        return [m for m in matches if m.node is None or m.value is not None or m.node.mem_id in self._elements]

    def _refuse_many_siblings(self, selector: str) -> None:
        if sum(len(element) ** 2 for element in self._nodes) > MAX_COUNTED_SIBLINGS**2 * _ROOM_FOR_OTHER_ELEMENTS:
            raise TooLarge(
                f"selector {selector!r} counts through over {MAX_COUNTED_SIBLINGS:,} siblings. Select by name."
            )

    def _copy(self, element: Element, parent: LexborNode) -> None:
        node = self._nodes[element] = append_element(parent, element.tag)
        self._elements[node.mem_id] = element
        for name, value in element.items():
            node.attrs[name] = value
        if element.text:
            node.insert_child(element.text)
        for child in element:
            self._copy(child, node)
            if child.tail:
                node.insert_child(child.tail)
