"""A page's markup in few tokens: enough for a model to write selectors from."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from pagewatch.domain.reading import TextSettings
from pagewatch.llm.ask import compact
from pagewatch.page.html import flags
from pagewatch.page.html.model import Element, outermost
from pagewatch.page.parsed import Page

MAX_OUTLINE_CHARS = 24_000
MAX_ALIKE = 6
MAX_ATTRIBUTE = 40
_MAX_TEXT = 80
_MAX_CLASSES = 4
_MAX_INDENT = 24

_ATTRIBUTES = re.compile(r"href|src|itemprop|content|datetime|data-[\w-]{1,30}")
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]{0,40}")


def outline(page: Page, settings: TextSettings) -> str:
    """One indented line for each element, written as a selector and followed by its own text."""
    selector = settings.selector if settings.selector and page.html.model_of(settings.selector).roots else None
    model, ignored = page.html.model_of(selector), page.html.ignored(settings)
    left_out = {inner for one in outermost(model.elements_of(ignored)) for inner in one.subtree}
    left_out.update(one for one in model.elements if _is_unwanted(one, is_selected=bool(selector)))
    roots = [model.main] if model.main and not selector else model.roots
    # A selection may lie inside what is ignored.
    around = {node.mem_id for node in ignored}
    roots = [root for root in roots if not any(one.node.mem_id in around for one in root.ancestors())]
    cut_texts = {extent[0] for node in ignored if node.is_text_node and (extent := model.extent_of(node))}
    lines, size = [], 0
    for line in _lines(roots, left_out, cut_texts):
        if (size := size + len(line) + 1) > MAX_OUTLINE_CHARS:
            break
        lines.append(line)
    return "\n".join(lines)


def _is_unwanted(element: Element, *, is_selected: bool) -> bool:
    """No selector reaches into a shadow tree, and the site's menus, masthead and footer have no fields."""
    if element.flags & flags.SHADOW or element.tag in ("svg", "iframe", "template"):
        return True
    is_outer = "role" in element.attributes or (element.parent is not None and element.parent.tag == "body")
    return not is_selected and bool(element.flags & (flags.MENU | is_outer * (flags.MASTHEAD | flags.FOOTER)))


def _lines(roots: list[Element], left_out: set[Element], cut_texts: set[int]) -> Iterator[str]:
    stack = [(element, 0) for element in reversed(_thinned([root for root in roots if root not in left_out]))]
    while stack:
        element, depth = stack.pop()
        indent = " " * min(depth, _MAX_INDENT)
        if isinstance(element, str):
            yield indent + element
            continue
        text = _own_text(element, cut_texts)[:_MAX_TEXT]
        label = _name(element) + _attributes(element) + " (hidden)" * bool(element.flags & flags.UNSEEN)
        children = [child for child in element.children if child not in left_out]
        if text or (label not in ("div", "span") and (children or "[" in label)) or len(children) > 1:
            yield indent + label + (f" {compact(text)}" if text else "")
            depth += 1
        stack += [(child, depth) for child in reversed(_thinned(children))]


def _own_text(element: Element, cut_texts: set[int]) -> str:
    pieces = element.model.pieces
    return " ".join(" ".join(pieces[place] for place in element.own_places if place not in cut_texts).split())


def _thinned(elements: list[Element]) -> list[Element | str]:
    """Keep only the first few siblings that are built alike. A row keeps all of its cells, as each is a field."""
    seen: Counter[tuple[object, ...]] = Counter()
    kept: list[Element | str] = []
    for element in elements:
        build = tuple((part.tag, part.get("class")) for part in (element, *element.children))
        seen[build] += 1
        if seen[build] <= MAX_ALIKE or element.tag in ("td", "th"):
            kept.append(element)
    return kept if len(kept) == len(elements) else [*kept, f"({len(elements) - len(kept)} more like these)"]


def _name(element: Element) -> str:
    classes = [name for name in element.get("class").split() if _IDENTIFIER.fullmatch(name)]
    identifier = f"#{own}" if _IDENTIFIER.fullmatch(own := element.get("id")) else ""
    return ".".join([f"{element.tag}{identifier}", *classes[:_MAX_CLASSES]])


def _attributes(element: Element) -> str:
    telling = [(name, value) for name, value in element.attributes.items() if value and _ATTRIBUTES.fullmatch(name)]
    return "".join(f"[{name}={compact(value[:MAX_ATTRIBUTE])}]" for name, value in telling[:3])
