"""What a selector can call an element: its tag, its place, and those of its names that are likely to last."""

from __future__ import annotations

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

POSITION = ":nth-of-type"

_ATTRIBUTES = ("itemprop", "data-testid", "data-test", "data-qa", "role")
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,60}")
# A build tool's hash has a digit among letters, a long number, or capitals where no word would have them.
_HASH = (
    r"(?=[A-Za-z0-9]{3})[A-Za-z0-9]*(?:\d[A-Za-z]|[A-Za-z]\d|[A-Z]{2}[a-z]|[a-z][A-Z][a-z]?(?![a-z]))"
    r"|\d{3}|(?<=_)[A-Z]{2}"
)
_GENERATED = re.compile(rf"^(?:css|sc|jsx|svelte|astro|emotion|framer|ng)-|(?:^|(?<=[_-]))(?:{_HASH})")
_STATE = re.compile(r"(?:^|[_-])(?:active|current|selected|open|odd|even|first|last|loaded|visible|show)$")
_LAYOUT = re.compile(
    r"(?:[mp][trblxyse]?|[wh]|d|col|row|flex|grid|gap|space|text|font|bg|border|rounded|shadow|items|justify|align"
    r"|max|min|relative|absolute|inline|block|overflow|container|clearfix|z)(?:-|$)"
)


def tag_name(node: LexborNode) -> str:
    return node.tag if node.tag and _IDENTIFIER.fullmatch(node.tag) else "*"


def children(node: LexborNode | None) -> Iterator[LexborNode]:
    return (child for child in (node.iter() if node else ()) if child.is_element_node)


def place(node: LexborNode, *, of_type: bool = True) -> tuple[int, str]:
    """Its number among its siblings, or among those with its tag, and the CSS that asks for that."""
    of_type = of_type and tag_name(node) != "*"
    siblings = [sibling.mem_id for sibling in children(node.parent) if not of_type or sibling.tag == node.tag]
    number = siblings.index(node.mem_id) + 1
    return number, f"{POSITION if of_type else ':nth-child'}({number})"


def lasting_names(node: LexborNode) -> Iterator[str]:
    """The element's id, classes and naming attributes, as CSS, without those that are generated or tell a state."""
    attributes = node.attributes
    if _lasts(own := attributes.get("id") or ""):
        yield f"#{own}"
    for name in (attributes.get("class") or "").split():
        if _lasts(name):
            yield f".{name}"
        elif (stem := re.match(r"[A-Za-z][\w-]{3,}?_(?=_*[A-Za-z0-9_-]{4,8}$)", name)) and _lasts(stem[0]):
            yield f'[class*="{stem[0]}"]'  # CSS modules add a hash to the author's name.
    yield from (f'[{name}="{value}"]' for name in _ATTRIBUTES if _lasts(value := attributes.get(name) or ""))


def is_layout(name: str) -> bool:
    """Whether a name such as `.col-6` says how an element looks, and not what it is."""
    return bool(_LAYOUT.match(name[1:]))


def _lasts(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name)) and not _GENERATED.search(name) and not _STATE.search(name)
