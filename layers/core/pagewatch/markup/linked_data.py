"""What a page states for machines, in JSON-LD, microdata or RDFa, as plain dictionaries in JSON-LD's shape."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from pagewatch.markup.nodes import shown_text

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

Item = dict[str, Any]

JSON_LD = 'script[type*="ld+json" i]'
DATA_SCRIPTS = 'script:not([src],[type*="ld+json" i])'
"""The scripts, apart from JSON-LD, in which a page may embed its data."""

_PREFIX_END = re.compile(r"[/:#]")
_JSON_START = re.compile(r"[{\[]\s*[\"{\[]")
_ASSIGNMENT = re.compile(r"=\s*+(?=\{\s*+\"|\[\s*+\{\s*+\")")
_MAX_ASSIGNMENTS = 4
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_HALF_A_PAIR = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
_SCOPES = "[itemscope],[itemtype],[typeof]"
_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "time": "datetime", "data": "value", "input": "value"}
_TEXT_PROPERTIES = frozenset({"name", "title", "headline", "brand", "author", "sku"})


def load_json(text: str) -> object:
    """The JSON in a script, or None. Sites leave comments around it, and raw newlines and trailing commas in it."""
    start = _JSON_START.search(text)
    if start is None:
        return None
    # A site that shortens a name may cut an emoji in half, and half an emoji cannot be stored as UTF-8.
    text = text[start.start() :]
    if _SURROGATE.search(text):
        text = _HALF_A_PAIR.sub(lambda escape: "" if escape[1] else escape[0], text)
    for mend in (str, lambda broken: re.sub(r",\s*+(?=[}\]])", "", broken)):
        try:
            return _DECODER.raw_decode(mend(text))[0]
        except (ValueError, RecursionError):
            continue
    return None


def script_values(script: LexborNode) -> list[Any]:
    """The JSON that a script consists of or, if it is a program, the first few JSON values that it assigns."""
    text = script.text()
    is_data = "json" in (script.attributes.get("type") or "").lower() or text.lstrip().startswith("{")
    starts = [0] if is_data else [found.end() for found in islice(_ASSIGNMENT.finditer(text), _MAX_ASSIGNMENTS)]
    return [value for start in starts if (value := load_json(text[start:]))]


def json_ld(scripts: list[LexborNode]) -> list[Item]:
    """The outermost items, with lists and `@graph` unpacked."""
    return [item for script in scripts for _, item in top_items(load_json(script.text()))]


def top_items(value: object, steps: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Item]]:
    """The outermost items of one JSON-LD document, each with the keys and indexes that lead to it."""
    members = [((*steps, at), item) for at, item in enumerate(value)] if isinstance(value, list) else [(steps, value)]
    for place, item in members:
        if isinstance(item, dict) and "@graph" not in steps and dicts(item.get("@graph")):
            yield from top_items(item["@graph"], (*place, "@graph"))
        elif isinstance(item, dict):
            yield place, item


def microdata(tree: LexborHTMLParser | LexborNode) -> list[Item]:
    """The outermost items. Every property is a list."""
    scopes: dict[int, Item] = {}
    owners: dict[int, Item | None] = {}
    outermost = []
    for node in tree.css(f":is({_SCOPES},[itemprop],[typeof] [property])"):
        attributes = node.attributes
        names = [last_word(name) for name in (attributes.get("itemprop") or attributes.get("property") or "").split()]
        owner = _owner(node, scopes, owners) if names else None
        value: object
        if attributes.keys() & {"itemscope", "itemtype", "typeof"}:
            kinds = attributes.get("itemtype") or attributes.get("typeof") or ""
            value = scopes[node.mem_id] = {"@type": kinds.split()}
            if owner is None:
                outermost.append(scopes[node.mem_id])
        else:
            value = _property_value(node, attributes, names) if owner is not None else None
        for name in names if owner is not None and value else ():
            owner.setdefault(name, []).append(value)  # type: ignore[union-attr]
    return outermost


def _owner(node: LexborNode, scopes: dict[int, Item], owners: dict[int, Item | None]) -> Item | None:
    """The nearest item around a node. `owners` remembers the way up, so that no ancestor is visited twice."""
    path = []
    parent = node.parent
    while parent is not None and parent.mem_id not in scopes and parent.mem_id not in owners:
        path.append(parent.mem_id)
        parent = parent.parent
    owner = None if parent is None else scopes.get(parent.mem_id) or owners[parent.mem_id]
    owners.update(dict.fromkeys(path, owner))
    return owner


def _property_value(node: LexborNode, attributes: dict[str, str | None], names: list[str]) -> str:
    source = "" if _TEXT_PROPERTIES.intersection(names) and node.tag == "a" else _VALUE_ATTRIBUTES.get(node.tag or "")
    return attributes.get("content") or attributes.get(source or "") or " ".join(_own_text(node).split())


def _own_text(node: LexborNode) -> str:
    """The quicker `text` would include that of scripts and styles."""
    return node.text() if node.css_first("script, style") is None else shown_text(node)


def open_graph(tree: LexborHTMLParser | LexborNode) -> dict[str, str]:
    """Meta tags by name, without the `og:` or `product:` that sites use for one another. The first of a name wins."""
    tags: dict[str, str] = {}
    for node in tree.css("meta[content]"):
        attributes = node.attributes
        name = (attributes.get("property") or attributes.get("name") or "").lower()
        if content := (attributes["content"] or "").strip():
            tags.setdefault(name.removeprefix("og:").removeprefix("product:"), content)
    return tags


def dicts(value: object) -> list[Item]:
    """Any property may hold one item or a list of them."""
    return [member for member in (value if isinstance(value, list) else [value]) if isinstance(member, dict)]


def types_of(item: Item) -> set[str]:
    kinds = item.get("@type")
    return {
        last_word(kind).lower() for kind in (kinds if isinstance(kinds, list) else [kinds]) if isinstance(kind, str)
    }


def last_word(name: str) -> str:
    """`InStock`, from `https://schema.org/InStock` or `schema:InStock`."""
    return _PREFIX_END.split(name.rstrip("/"))[-1]


def spaced(name: str) -> str:
    """Plain words, such as "in stock", from `https://schema.org/InStock` or `IN_STOCK`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", last_word(name) if "schema" in name else name).lower().strip()


def text_of(item: Item, *names: str) -> str | None:
    """The first of these properties that has a plain value."""
    return next(_texts(item, names), None)


def _texts(item: Item, names: tuple[str, ...]) -> Iterator[str]:
    for name in names:
        value = item.get(name)
        value = value[0] if isinstance(value, list) and value else value
        value = value.get("@value", value.get("@id")) if isinstance(value, dict) else value
        if isinstance(value, str | int | float) and (text := " ".join(html.unescape(str(value)).split())):
            yield text
