"""The one way to apply a user's selector to a parsed page.

Each language but plain CSS is a module of its own, which is imported when a selector first needs it.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagewatch.errors import Unreadable
from pagewatch.markup.tree import append_element, select
from pagewatch.selectors.match import Match, SelectorBudget
from pagewatch.selectors.syntax import Selector, alternatives

if TYPE_CHECKING:
    from pagewatch.selectors.embedded_json import EmbeddedJson
    from pagewatch.selectors.xpath import XPathDocument


class TreeQuery:
    """Every method raises BadRequest for an invalid selector, and TooLarge once the selectors have taken too long."""

    def __init__(self, tree: LexborHTMLParser, top: LexborNode | None = None) -> None:
        """`top` is the element at which an XPath starts, if that is not `html`."""
        self._tree = tree
        self._top = top or tree.root
        self._budget = SelectorBudget()

    def select(self, selector: str, within: LexborNode | None = None) -> list[LexborNode]:
        """Every match, once, in document order; for a list in several languages, in the order of the list.

        A match that is no element, such as an attribute or a value in JSON, comes as an element that holds its text.
        That element is not in the page's tree.
        """
        parts = alternatives(selector)
        if parts[0].language == "css" and len(parts) == 1:
            return select(within or self._tree, selector)
        return [
            match.node if match.node is not None and match.value is None else self._holder(match.value or "")
            for match in self.matches(selector, within)
        ]

    def matches(self, selector: str, within: LexborNode | None = None) -> list[Match]:
        """Like `select`, but each value comes with the place where it was found."""
        found = (match for part in alternatives(selector) for match in self._find(part, within))
        return list({(match.node.mem_id if match.node else 0, *match[1:]): match for match in found}.values())

    def ignored(self, selectors: Iterable[str]) -> list[LexborNode]:
        """The elements and text nodes that these selectors leave out of an HTML page."""
        nodes = []
        for selector in selectors:
            for node, _, attribute in self.matches(selector):
                if node is None or attribute:
                    raise Unreadable(
                        f"{selector!r} picks a value, but only elements and their text can be left out of HTML. "
                        "Select the element, or mask the value with `ignore.patterns`.",
                        code="selector_no_match",
                    )
                # A value in JSON is left out together with its key, which stands in the element around it.
                nodes.append(node if node.parser is self._tree else node.parent or node)
        return nodes

    def cut(self, nodes: Iterable[LexborNode]) -> None:
        """Remove these from their tree, so that no later selector finds them."""
        for node in nodes:
            node.decompose(recursive=False)
            self.__dict__.pop("_xpath", None)

    def _find(self, selector: Selector, within: LexborNode | None) -> list[Match]:
        scope = within or self._tree
        if selector.language == "xpath":
            from pagewatch.selectors.copied_path import follow

            is_whole = self._top is not None and (within or self._top).mem_id == self._top.mem_id
            found = follow(self._top, selector.expression) if self._top and is_whole else None
            return self._xpath.find(selector.expression, within) if found is None else found
        if selector.language == "json":
            nodes = self._json.find(selector.expression, scope)
        elif selector.language == "contains":
            from pagewatch.selectors.contains import select_by_text

            nodes = select_by_text(scope, selector.expression, self._budget)
        else:
            nodes = select(scope, selector.expression)
        return [Match(node) for node in nodes]

    def _holder(self, text: str) -> LexborNode:
        """Each holder has a parent of its own, so that neighbouring values are not taken for a list of cards."""
        assert self._values.body is not None
        holder = append_element(append_element(self._values.body, "div"), "div")
        holder.insert_child(text)
        return holder

    @cached_property
    def _values(self) -> LexborHTMLParser:
        return LexborHTMLParser("")

    @cached_property
    def _xpath(self) -> XPathDocument:
        from pagewatch.selectors.xpath import XPathDocument

        assert self._top is not None
        return XPathDocument(self._top, self._budget)

    @cached_property
    def _json(self) -> EmbeddedJson:
        from pagewatch.selectors.embedded_json import EmbeddedJson

        return EmbeddedJson(self._budget)
