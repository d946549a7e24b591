"""Follow an XPath of the simple form that browsers copy, such as `//*[@id="fees"]/tbody/tr[2]/td[1]`.

Most XPaths are of this form. Following one takes microseconds, whereas handing the page to libxml2 takes longer than
all the rest of a check.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from pagewatch.selectors.match import Match

_STEP = re.compile(r"/([a-z][a-z\d-]*+)(?:\[([1-9]\d{0,8})\])?")
_PATH = re.compile(
    rf"""(?://\*\[@id=(?P<id>"[\w:. -]+"|'[\w:. -]+')\]|/html(?:\[1\])?)(?P<steps>(?:{_STEP.pattern}(?!\())*)"""
    r"(?:/(?P<text>text\(\))|/@(?P<attribute>[a-z][a-z-]*))?"
)
# A browser puts a table's rows into a `tbody`, and the parsers of other monitors do not.
_ROW_STEP = re.compile(r"(?:^|\[|(?<![/*])/)tr(?![\w-])")


def lacks_tbody(expression: str) -> bool:
    """Whether a path steps to a table's rows as if there were no `tbody` around them."""
    return "tbody" not in expression and _ROW_STEP.search(expression) is not None


def follow(top: LexborNode, expression: str) -> list[Match] | None:
    """What libxml2 would find, or None if the path is not of this form."""
    path = _PATH.fullmatch(expression)
    if path is None or top.tag != "html":
        return None
    nodes = top.css(f"[id={path['id']}]") if path["id"] else [top]
    if len(nodes) > 1:  # Elements that share an id may lie in one another, and their matches would need sorting.
        return None
    skips_tbody = lacks_tbody(expression)
    for tag, position in _STEP.findall(path["steps"]):
        chosen = slice(int(position) - 1, int(position)) if position else slice(None)
        nodes = [child for node in nodes for child in list(_children(node, tag, skips_tbody))[chosen]]
    if name := path["attribute"]:
        pairs = ((node, key, value) for node in nodes for key, value in node.attributes.items())
        return [Match(node, value or "", key) for node, key, value in pairs if key.lower() == name]
    if path["text"]:
        texts = (child for node in nodes for child in node.iter(include_text=True) if child.is_text_node)
        return [Match(text, text.text_content) for text in texts if (text.text_content or "").strip()]
    return [Match(node) for node in nodes]


def _children(node: LexborNode, tag: str, skips_tbody: bool) -> Iterator[LexborNode]:
    for child in node.iter():
        if skips_tbody and child.tag == "tbody" and not child.attributes:
            yield from (row for row in child.iter() if row.tag == tag)
        elif (child.tag or "").lower() == tag:
            yield child
