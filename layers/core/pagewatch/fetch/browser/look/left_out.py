"""Which elements a job watches, ignores or takes for noise. The answer is the one that its text gets."""

from __future__ import annotations

from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pagewatch.domain.base import Json
from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.fetch.browser.flatten import flatten
from pagewatch.noise.budget import rules_budget
from pagewatch.noise.regions.find import RULES, find_regions
from pagewatch.page.html.html_page import HtmlPage

IGNORED = "ignored"
_NUMBER = "data-pagewatch-node"
_OF_THE_LOOK = ("consent", "advertising", "recommendations", "widget", "embed")
"""The other rules are about words."""


@dataclass(frozen=True)
class Choice:
    """Elements go by the browser's numbers for them."""

    selected: set[int] | None
    left_out: dict[int, str]
    """Each with the name of its rule."""


def choose(snapshot: Json, url: str, window_height: int, settings: TextSettings) -> Choice:
    html = flatten(_numbered(snapshot), window_height, (), {})
    page = HtmlPage(Document(url, html.encode(), "text/html; charset=utf-8", rendered=True))
    model = page.model
    selected = {n for node in page.roots(settings.selector) if (n := _number(node))} if settings.selector else None
    rules = [rule for rule in RULES if rule.name in _OF_THE_LOOK and settings.applies(rule.name)]
    chosen = model.elements_of(page.roots(settings.selector)) if settings.selector else []
    left_out = {}
    # The whole page is searched, since a banner from outside the selected part may lie over it.
    for root in model.roots if rules else []:
        for rule, element in find_regions(root, rules, rules_budget()):
            if not any(element.holds(part) for part in chosen) and (number := _number(element.node)):
                left_out[number] = rule.name
    left_out |= {number: IGNORED for node in page.ignored(settings) if (number := _number(node))}
    return Choice(selected, left_out)


def _numbered(snapshot: Json) -> Json:
    """A copy in which each element has its number as an attribute."""
    strings, documents = [*snapshot["strings"], _NUMBER], []
    name = len(strings) - 1
    for document in snapshot["documents"]:
        nodes, first = document["nodes"], len(strings)
        strings += map(str, nodes["backendNodeId"])
        attributes = [[*own, name, first + index] for index, own in enumerate(nodes["attributes"])]
        documents.append(document | {"nodes": nodes | {"attributes": attributes}})
    return {"strings": strings, "documents": documents}


def _number(node: LexborNode) -> int | None:
    if node.is_text_node:
        return _number(node.parent) if node.parent else None
    # A frame is written with few of its attributes, and its document stands for it.
    number = node.attrs.get(_NUMBER) or (
        node.first_child and not node.first_child.is_text_node and _number(node.first_child)
    )
    return int(number) if number and str(number).isdigit() else None
