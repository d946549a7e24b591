"""CSS that tests an element's text, with `:contains` as jQuery has it or `:-soup-contains` as Soup Sieve does.

`:text-is` asks for an element's whole text, and `:after-text` for the words just before it in its parent.

Lexbor's own test sees only the text that stands directly in an element. So the elements that have the text are marked
with an attribute while the selector runs, and the selector asks for that attribute instead.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagewatch.errors import BadRequest
from pagewatch.markup.tree import invalid_css, select
from pagewatch.selectors.match import SelectorBudget
from pagewatch.selectors.syntax import QUOTED

_TEST = re.compile(
    rf"""{QUOTED}|:(?P<test>(?:-soup-)?contains(?:-own)?|text-is|after-text)\((?P<texts>(?:{QUOTED}|[^()"'])++)\)""",
    re.IGNORECASE | re.DOTALL,
)
_ARGUMENT = re.compile(rf"\s*+(?:({QUOTED})|([^,]+))", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,5})\s?|(.))", re.DOTALL)
_SECONDS_AT_A_STRETCH = 0.01
_LAST_LETTERS = 12
_NODES_BEFORE = 12
_CHARACTERS_BEFORE = 200


def select_by_text(scope: LexborHTMLParser | LexborNode, css: str, budget: SelectorBudget) -> list[LexborNode]:
    top = scope.root if isinstance(scope, LexborHTMLParser) else scope
    marked: list[tuple[LexborNode, str]] = []

    def mark(test: re.Match[str]) -> str:
        if test["texts"] is None or top is None:
            return test[0]
        name = f"pagewatch-contains-{test.start()}"
        for node in _having(top, _texts(test["texts"]), budget, test["test"].lower()):
            node.attrs[name] = "1"
            marked.append((node, name))
        return f"[{name}]"

    try:
        return select(scope, _TEST.sub(mark, css))
    except BadRequest:
        raise invalid_css(css) from None
    finally:
        for node, name in marked:
            del node.attrs[name]


def _texts(arguments: str) -> list[str]:
    """Several texts may be given, and any of them will do."""
    written = (quoted[1:-1] if quoted else bare.strip() for quoted, bare in _ARGUMENT.findall(arguments))
    unescaped = (_ESCAPE.sub(lambda escape: escape[2] or chr(int(escape[1], 16)), text) for text in written)
    return [re.sub(r"\s+", " ", text) for text in unescaped]


def _having(top: LexborNode, texts: list[str], budget: SelectorBudget, test: str) -> list[LexborNode]:
    """An element that lacks the text has no descendant with it, so most of the page is never entered."""
    # People type what they see, so any white space in the markup matches a space.
    wanted = re.compile("|".join(r"(?<!\s)\s++".join(map(re.escape, text.split(" "))) for text in texts))
    at_the_end = re.compile(rf"(?:{wanted.pattern})\s*+\Z")
    endings = tuple(_last_letters(text) for text in texts)

    def passing(node: LexborNode) -> list[LexborNode]:
        if test == "after-text":
            return [child for child in _following(node, endings) if at_the_end.search(text_before(child))]
        if test == "text-is":
            return [node] if wanted.fullmatch(node.text().strip()) else []
        return [node] if not test.endswith("-own") or wanted.search(node.text(deep=False)) else []

    found: list[LexborNode] = []
    with budget.timed():
        pending = [top] if wanted.search(top.text()) else []
    while pending:
        # Reading the processor's clock can cost more than testing an element, so it is read once for many.
        with budget.timed():
            until = time.perf_counter() + _SECONDS_AT_A_STRETCH
            while pending and time.perf_counter() < until:
                found += passing(node := pending.pop())
                pending += [child for child in node.iter() if child.is_element_node and wanted.search(child.text())]
    return found


def _following(parent: LexborNode, endings: tuple[str, ...]) -> Iterator[LexborNode]:
    """The children before which the text has one of these endings, which is far quicker to tell than its words."""
    before = ""
    for child in parent.iter(include_text=True):
        if child.is_element_node and before.endswith(endings):
            yield child
        before = _last_letters(before + (child.text() if child.is_element_node else child.text_content or ""))


def _last_letters(text: str) -> str:
    return "".join(text.split())[-_LAST_LETTERS:]


def text_before(node: LexborNode) -> str:
    """The end of what precedes an element in its parent, from the last `<br>` on."""
    text, before = "", node.prev
    for _ in range(_NODES_BEFORE):
        if before is None or before.tag == "br" or len(text) >= _CHARACTERS_BEFORE:
            break
        text = re.sub(r"\s+", " ", (before.text() if before.is_element_node else before.text_content or "") + text)
        before = before.prev
    return text[-_CHARACTERS_BEFORE:]
