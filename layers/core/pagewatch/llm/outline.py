"""A page's markup in few tokens: enough for a model to write selectors from."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from pagewatch.domain.reading import TextSettings
from pagewatch.llm.ask import compact
from pagewatch.markup.nodes import outermost
from pagewatch.page.parsed import Page
from pagewatch.selectors.tree_query import TreeQuery

MAX_OUTLINE_CHARS = 24_000
MAX_ALIKE = 6
MAX_ATTRIBUTE = 40
_MAX_TEXT = 80
_MAX_CLASSES = 4
_MAX_INDENT = 24

_UNSEEN = "script, style, noscript, template, svg, iframe"
_FURNITURE = "nav, body > header, body > footer, [role=navigation], [role=contentinfo]"
_ATTRIBUTES = re.compile(r"href|src|itemprop|content|datetime|data-[\w-]{1,30}")
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]{0,40}")


def outline(page: Page, settings: TextSettings) -> str:
    """One indented line for each element, written as a selector and followed by its own text."""
    tree = page.html.tree.clone()
    query = TreeQuery(tree)
    roots = query.select(settings.selector) if settings.selector else []
    left_out = [
        _UNSEEN,
        *(settings.ignore.selectors if settings.ignore else []),
        *([] if settings.selector else [_FURNITURE]),
    ]
    unwanted = query.ignored(left_out)
    roots = outermost(roots or query.select("main"), barred={node.mem_id for node in unwanted})
    query.cut(unwanted)
    lines, size = [], 0
    for line in _lines(roots or query.select("body")):
        if (size := size + len(line) + 1) > MAX_OUTLINE_CHARS:
            break
        lines.append(line)
    return "\n".join(lines)


def _lines(roots: list[LexborNode]) -> Iterator[str]:
    stack = [(node, 0) for node in reversed(_thinned(roots))]
    while stack:
        node, depth = stack.pop()
        indent = " " * min(depth, _MAX_INDENT)
        if isinstance(node, str):
            yield indent + node
            continue
        text = " ".join(node.text(deep=False, separator=" ").split())[:_MAX_TEXT]
        label, children = _name(node) + _attributes(node), _children(node)
        if text or (label not in ("div", "span") and (children or "[" in label)) or len(children) > 1:
            yield indent + label + (f" {compact(text)}" if text else "")
            depth += 1
        stack += [(child, depth) for child in reversed(_thinned(children))]


def _children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def _thinned(nodes: list[LexborNode]) -> list[LexborNode | str]:
    """Keep only the first few siblings that are built alike. A row keeps all of its cells, as each is a field."""
    seen: Counter[tuple[object, ...]] = Counter()
    kept: list[LexborNode | str] = []
    for node in nodes:
        build = tuple((part.tag, part.attrs.get("class")) for part in (node, *_children(node)))
        seen[build] += 1
        if seen[build] <= MAX_ALIKE or node.tag in ("td", "th"):
            kept.append(node)
    return kept if len(kept) == len(nodes) else [*kept, f"({len(nodes) - len(kept)} more like these)"]


def _name(node: LexborNode) -> str:
    classes = [name for name in (node.attrs.get("class") or "").split() if _IDENTIFIER.fullmatch(name)]
    identifier = f"#{node.id}" if _IDENTIFIER.fullmatch(node.id or "") else ""
    return ".".join([f"{node.tag}{identifier}", *classes[:_MAX_CLASSES]])


def _attributes(node: LexborNode) -> str:
    telling = [(name, value) for name, value in node.attributes.items() if value and _ATTRIBUTES.fullmatch(name)]
    return "".join(f"[{name}={compact(value[:MAX_ATTRIBUTE])}]" for name, value in telling[:3])
