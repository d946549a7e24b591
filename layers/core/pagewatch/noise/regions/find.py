"""Run the region rules over a part of a page's model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any

import re2  # type: ignore[import-untyped]

from pagewatch.markup.nodes import NAMING_ATTRIBUTES
from pagewatch.noise.budget import Budget
from pagewatch.noise.regions import ads, builds, consent, embeds, hidden, moving, recommendations, widgets
from pagewatch.noise.regions.region_rule import RegionRule
from pagewatch.page.html.model import Element

RULES = (consent.RULE, ads.RULE, recommendations.RULE, widgets.RULE, builds.RULE, embeds.RULE, hidden.RULE, moving.RULE)

# A rule reads all of an element, so nested suspects would cost their depth times the page.
_MAX_SUSPECT_DEPTH = 60
_MAX_NAME = 300  # Only this many characters of an attribute are searched for hints.

# A set of rules is held as an integer with one bit for each rule, because the loop in `_suspects` runs for
# every element of every check.
_BY_TAG = {
    tag: sum(1 << bit for bit, rule in enumerate(RULES) if tag in rule.tags.split())
    for tag in " ".join(rule.tags for rule in RULES).split()
}
_BY_ATTRIBUTE = {name: 1 << bit for bit, rule in enumerate(RULES) for name in rule.attributes.split()}
_HINTING = frozenset([*NAMING_ATTRIBUTES, "style", *_BY_ATTRIBUTE])
_NEVER_REGIONS = frozenset(["html", "body", "main", "br", "meta", "svg", "input", "option"])


def find_regions(
    root: Element, rules: Sequence[RegionRule], budget: Budget, skipped: Sequence[Element] = ()
) -> Iterator[tuple[RegionRule, Element]]:
    """The noise inside `root`. Neither `root` nor anything around it is ever among it.

    The `skipped` elements, which are in document order, are already left out, so they are not searched.
    """
    found: set[Element] = set()
    spared: list[RegionRule] = []
    for element, rule_bits in _suspects(root, skipped):
        if element.node.first_child is None and element.tag not in ("img", "a", "iframe"):
            continue
        if element in found or _is_deep(element, root):
            continue
        budget.check()
        for rule in _rules_in(rule_bits):
            if rule in rules and rule not in spared and element not in found:
                for region in rule.regions(element):
                    if rule.is_inline and region.parent is root and root.tag not in _NEVER_REGIONS:
                        continue
                    if region is not root and root.holds(region):
                        found.update(region.subtree)
                        yield rule, region
                    elif element is root:
                        spared.append(rule)  # Whoever selects an ad or a banner wants its parts too.


def _is_deep(element: Element, root: Element) -> bool:
    for _ in range(_MAX_SUSPECT_DEPTH):
        if element is root or element.parent is None:
            return False
        element = element.parent
    return True


@cache
def _rules_in(rule_bits: int) -> list[RegionRule]:
    return [rule for bit, rule in enumerate(RULES) if rule_bits >> bit & 1]


def _suspects(root: Element, skipped: Sequence[Element]) -> Iterator[tuple[Element, int]]:
    """The elements that some rule's hints point at, each with the set of those rules."""
    elements = root.model.elements
    starts, ends = [root.index, *(one.after for one in skipped)], [*(one.index for one in skipped), root.after]
    for element in chain.from_iterable(elements[start:end] for start, end in zip(starts, ends, strict=True)):
        rule_bits, attributes = _BY_TAG.get(element.tag, 0), element.attributes
        for name in attributes:
            if name in _HINTING:
                rule_bits |= _BY_ATTRIBUTE.get(name) or _hinted((attributes[name] or "")[:_MAX_NAME])
        if rule_bits and element.tag not in _NEVER_REGIONS:
            yield element, rule_bits


@lru_cache(maxsize=32_768)
def _hinted(name: str) -> int:
    bits = _name_patterns().Match(name)
    return sum(1 << bit for bit in bits) if bits else 0


@cache
def _name_patterns() -> Any:
    patterns = re2.Set.SearchSet()
    for rule in RULES:
        patterns.Add(f"(?i){rule.names}")
    patterns.Compile()
    return patterns
