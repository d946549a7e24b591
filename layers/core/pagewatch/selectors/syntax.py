"""Tell which language a selector is written in, and check that it could work before any page is fetched."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
"""A string in quotes, in which brackets and commas are only text."""

_XPATH_PREFIX = re.compile(r"xpath1?:\s*", re.IGNORECASE)
# No CSS selector starts with a slash, a bracket, a lone point, a function or an axis.
_XPATH_START = re.compile(
    r"[/(]|\.(?:[./]|$)|[a-z-]+\(|(?:ancestor|descendant|following|preceding|parent|child|self|attribute)[a-z-]*::"
)
_JSON_PREFIX = re.compile(r"json:\s*", re.IGNORECASE)
_PUNCTUATION = re.compile(rf"{QUOTED}|\\.|[][(),]", re.DOTALL)
_CONTAINS = re.compile(r":(?:(?:-soup-)?contains(?:-own)?|text-is|after-text)\(", re.IGNORECASE)
_CSS_ATTRIBUTE = re.compile(r"(.*?)\s*@([\w:.-]+)", re.DOTALL)
_XPATH_ATTRIBUTE = re.compile(r"([^|]*[^|/])/@([\w:.-]+)", re.DOTALL)


class Selector(NamedTuple):
    """`expression` has no prefix such as `xpath:`. The language "contains" is CSS that also tests an element's text."""

    language: Literal["css", "contains", "xpath", "json"]
    expression: str


@lru_cache(maxsize=1024)
def alternatives(selector: str) -> tuple[Selector, ...]:
    """The selectors in a list with commas, each of which may be in another language. A list in CSS stays whole."""
    parts, start, depth = [], 0, 0
    for mark in _PUNCTUATION.finditer(selector):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if mark[0] == "," and depth == 0:
            parts.append(_classify(selector[start : mark.start()].strip()))
            start = mark.end()
    parts.append(_classify(selector[start:].strip()))
    return (Selector("css", selector),) if all(part.language == "css" for part in parts) else tuple(parts)


def _classify(selector: str) -> Selector:
    if prefix := _XPATH_PREFIX.match(selector):
        return Selector("xpath", selector[prefix.end() :])
    if is_json_path(selector):
        return Selector("json", plain_json_path(selector))
    if _XPATH_START.match(selector):
        return Selector("xpath", selector)
    return Selector("contains" if _CONTAINS.search(selector) else "css", selector)


def is_xpath(selector: str) -> bool:
    return any(part.language == "xpath" for part in alternatives(selector))


def is_json_path(selector: str) -> bool:
    return selector.lstrip().lower().startswith(("$", "json:"))


def plain_json_path(selector: str) -> str:
    """The path without `json:`, after which other monitors also let the `$` be left out. Other text stays as it is."""
    prefix = _JSON_PREFIX.match(selector := selector.strip())
    if prefix is None:
        return selector
    path = selector[prefix.end() :]
    return path if path.startswith("$") else f"${path}" if path.startswith((".", "[")) else f"$.{path}"


def any_of(selectors: Sequence[str]) -> str | None:
    """One selector for all that these match."""
    if all(map(is_json_path, selectors)):
        return " | ".join(map(plain_json_path, selectors)) or None
    return ", ".join(selectors)


def split_attribute(selector: str) -> tuple[str, str | None]:
    """The element's selector and the attribute in "a@href" or "//a/@href". In "@id", the selector is empty."""
    selector = selector.strip()
    languages = [part.language for part in alternatives(selector)]
    if "json" in languages or ("xpath" in languages and len(languages) > 1):
        return selector, None
    parts = (_XPATH_ATTRIBUTE if "xpath" in languages else _CSS_ATTRIBUTE).fullmatch(selector)
    return (parts[1], parts[2].lower()) if parts else (selector, None)
