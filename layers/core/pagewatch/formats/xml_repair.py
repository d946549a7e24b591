"""Make a feed or a sitemap well-formed, where its generator slipped but the whole of it arrived.

No text is thrown away: a tag that XML does not allow becomes text. A document whose root never closes is cut short,
and is not repaired, because its missing items would look like removals.
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from itertools import islice

from pagewatch.markup.nesting import MAX_NESTING, too_deep

MAX_REPAIRED_TAGS = 600_000
"""Enough for the start and end tags of a full sitemap."""

_NAME = r"[^\W\d][\w.:-]*+"
_ATTRIBUTE = re.compile(rf"""\s++({_NAME})\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+')""")
_TOKEN = re.compile(
    r"(?P<verbatim><!\[CDATA\[.*?(?:\]\]>|\Z))|(?P<comment><!--.*?(?:-->|\Z)|<\?[^<>]*+>)"
    rf"|</(?P<end>{_NAME})\s*+>"
    rf"|<(?P<start>{_NAME})(?P<attributes>(?:{_ATTRIBUTE.pattern})*)\s*+(?P<empty>/?)>"
    r"|<|\]\]>",
    re.DOTALL,
)
_REPAIRED_ROOT = re.compile(r"<(?:[\w.-]+:)?(?:rss|feed|RDF|urlset|sitemapindex)[\s>]")
_ENTRIES = ("item", "entry")
_ANY_ENTRY = re.compile(r"<(?:[\w.-]+:)?(?:item|entry|url|sitemap)[\s>]")
_NEVER_CLOSED = {"br", "hr", "img", "wbr"}
_SURROGATE_PAIR = re.compile(r"&#(5[56]\d{3});&#(5[67]\d{3});")
_CHARACTER_REFERENCE = re.compile(r"&#(?:x([0-9a-fA-F]++)|([0-9]++));")


def repaired(markup: str) -> str | None:
    """`markup` starts at its root element. The result is None for a document that must stay an error."""
    if not _REPAIRED_ROOT.match(markup):
        return None
    pieces: list[str] = []
    elements = _OpenElements()
    at = 0
    for token in islice(_TOKEN.finditer(markup), MAX_REPAIRED_TAGS):
        pieces += (markup[at : token.start()], _rewritten(token, elements))
        at = token.end()
        if not elements.names:
            # What follows the root is a script or a warning that the server appended. More items are not.
            return None if _ANY_ENTRY.search(markup, at) else _with_valid_references("".join(pieces))
    return None


class _OpenElements:
    def __init__(self) -> None:
        self.names: list[str] = []
        self._counts: Counter[str] = Counter()

    def open(self, name: str) -> None:
        if len(self.names) >= MAX_NESTING:
            raise too_deep()
        self.names.append(name)
        self._counts[name] += 1

    def close(self, name: str) -> str:
        """The end tags of this element and of those left open inside it. There are none if it is not open."""
        closed: list[str] = []
        while self._counts[name] and name not in closed[-1:]:
            closed.append(self.names.pop())
            self._counts[closed[-1]] -= 1
        return "".join(f"</{each}>" for each in closed)


def _rewritten(token: re.Match[str], elements: _OpenElements) -> str:
    if token["verbatim"]:
        return token[0]
    if token["comment"]:
        return ""
    if token["end"]:
        return elements.close(token["end"])
    name, attributes = token["start"], _ATTRIBUTE.findall(token["attributes"] or "")
    if not name or len(set(attributes)) < len(attributes):
        return token[0].replace("<", "&lt;").replace(">", "&gt;")
    if token["empty"] or name.lower() in _NEVER_CLOSED:
        return f"<{name}{token['attributes']}/>"
    previous = elements.close(name) if name in _ENTRIES else ""  # Items do not nest, so the last one lacks its end.
    elements.open(name)
    return previous + token[0]


def _with_valid_references(markup: str) -> str:
    """Some generators write an emoji as two references, or refer to a control character."""
    return _CHARACTER_REFERENCE.sub(_valid_reference, _SURROGATE_PAIR.sub(_joined_pair, markup))


def _joined_pair(pair: re.Match[str]) -> str:
    return (chr(int(pair[1])) + chr(int(pair[2]))).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _valid_reference(reference: re.Match[str]) -> str:
    digits = (reference[1] or reference[2]).lstrip("0")[:9] or "0"
    code = int(digits, 16 if reference[1] else 10)
    return reference[0] if 0x20 <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0xFFFF < code <= sys.maxunicode else " "
