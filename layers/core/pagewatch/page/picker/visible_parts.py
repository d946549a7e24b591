"""A page as a numbered list of the elements and pieces of text that a visitor can see."""

from __future__ import annotations

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagewatch.errors import TooLarge
from pagewatch.markup.nodes import with_ancestors

MAX_PARTS = 80_000

_UNSHOWN = frozenset(["script", "style", "template", "noscript", "svg", "iframe", "textarea", "datalist", "title"])
_SPACES = re.compile(r"\s+")


class VisibleParts:
    """The same markup always gives the same numbers. An element that shows nothing has none."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        nodes = _in_page_order(tree.body)
        showing = {node.mem_id for node in with_ancestors([node for node in nodes if own_text(node).strip()])}
        self.nodes = [node for node in nodes if node.mem_id in showing or _is_spacing(node, showing)]
        if len(self.nodes) > MAX_PARTS:
            raise TooLarge(f"The page has more than {MAX_PARTS:,} parts, too many to click on. Type a selector.")
        self._numbers = {node.mem_id: number for number, node in enumerate(self.nodes)}

    def numbers(self, nodes: Iterable[LexborNode]) -> list[int]:
        return [self._numbers[node.mem_id] for node in nodes if node.mem_id in self._numbers]

    def parent_number(self, node: LexborNode) -> int:
        """It is -1 for the body."""
        return self._numbers.get(node.parent.mem_id, -1) if node.parent else -1


def own_text(node: LexborNode) -> str:
    """The text of a text node, or the description of a picture."""
    if node.is_text_node:
        text = node.text_content or ""
        return text if node.parent and node.parent.tag in ("pre", "code") else _SPACES.sub(" ", text)
    return (node.attributes.get("alt") or "") if node.tag == "img" else ""


def _in_page_order(body: LexborNode | None) -> list[LexborNode]:
    found, waiting = [], [body] if body else []
    while waiting:
        node = waiting.pop()
        if node.is_text_node or (node.is_element_node and node.tag not in _UNSHOWN):
            found.append(node)
            waiting += reversed(list(node.iter(include_text=True)))
    return found


def _is_spacing(node: LexborNode, showing: set[int]) -> bool:
    """Line breaks and empty cells keep their neighbours in place, though they show nothing themselves."""
    return node.tag in ("br", "td", "th") and node.parent is not None and node.parent.mem_id in showing
