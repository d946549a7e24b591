"""Questions to ask of an element: what it is called, what it says, and where it stands."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from selectolax.lexbor import LexborNode

NAMING_ATTRIBUTES = ("class", "id", "role", "aria-label", "data-testid")

_CODE = ("script", "style")
_UNSHOWN = frozenset(["script", "style", "title", "iframe", "textarea", "noembed", "noframes"])
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|_+")


def names_in(attributes: Mapping[str, str | None]) -> str:
    """The naming attributes, in lower case, with `camelCase` and `snake_case` spelled as `kebab-case`."""
    return kebab_case(" ".join(filter(None, map(attributes.get, NAMING_ATTRIBUTES))))


def kebab_case(names: str) -> str:
    return names if names.islower() and "_" not in names else _WORD_BREAK.sub("-", names).lower()


def shown_text(node: LexborNode) -> str:
    """The element's text, without that of scripts and the like, which `markup_hash` does not cover."""
    child = node.first_child
    if child is not None and child.next is None and child.is_text_node:
        return child.text_content or ""
    leaves = (leaf for leaf in node.traverse(include_text=True) if leaf.is_text_node)
    return "".join(leaf.text_content or "" for leaf in leaves if leaf.parent and leaf.parent.tag not in _UNSHOWN)


def texts_of(node: LexborNode) -> list[str]:
    """The element's pieces of text, without those of its scripts and styles."""
    if node.css_first("script, style") is None:
        return node.text(separator="\0", strip=True, skip_empty=True).split("\0")
    leaves = (leaf for leaf in node.traverse(include_text=True, skip_empty=True) if leaf.is_text_node)
    return [leaf.text(strip=True) for leaf in leaves if leaf.parent and leaf.parent.tag not in _CODE] or [""]


def text_of(node: LexborNode) -> str:
    """The element's text on one line. Unlike `shown_text`, it puts a space between any two pieces."""
    return " ".join(" ".join(texts_of(node)).split())


def previous_element(node: LexborNode) -> LexborNode | None:
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The elements around this one, nearest first, up to but without `<body>`."""
    parent = node.parent
    while parent is not None and parent.tag != "body":
        yield parent
        parent = parent.parent


def with_ancestors(nodes: Sequence[LexborNode]) -> list[LexborNode]:
    """The nodes and all that is around them, each once."""
    found: dict[int, LexborNode] = {}
    for start in nodes:
        node: LexborNode | None = start
        while node is not None and node.mem_id not in found:
            found[node.mem_id] = node
            node = node.parent
    return list(found.values())


def outermost(nodes: Sequence[LexborNode], barred: Collection[int] = ()) -> list[LexborNode]:
    """Those of the nodes that are inside no other, in time that does not grow with their depth.

    Nodes whose `mem_id` is barred are left out, with all that is inside them.
    """
    covers = dict.fromkeys([*barred, *(node.mem_id for node in nodes)], True)
    kept = []
    for node in nodes:
        path, parent = [], node.parent
        while parent is not None and parent.mem_id not in covers:
            path.append(parent.mem_id)
            parent = parent.parent
        covered = parent is not None and covers[parent.mem_id]
        covers.update(dict.fromkeys(path, covered))
        if not covered and node.mem_id not in barred:
            kept.append(node)
    return kept


def is_large(node: LexborNode, elements: int) -> bool:
    """Whether the element holds at least so many others. It stops counting there, so it is cheap to ask often."""
    return next(islice(node.traverse(), elements, None), None) is not None


def holds_content(node: LexborNode) -> bool:
    return node.css_first("h1, main, [role=main]") is not None
