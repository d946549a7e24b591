"""The addresses in a sitemap: XML, an index of sitemaps, a feed, or plain text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from pagewatch.domain.document import Document
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats.shared import decode
from pagewatch.formats.sniff import kind_of
from pagewatch.formats.xml_tree import local_name, parse_xml
from pagewatch.sites.addresses import normal_address

MAX_SITEMAP_BYTES = 50 * 2**20
MAX_SITEMAP_ENTRIES = 100_000
"""The protocol allows half as many, and some sites go past it."""

# An address may have dozens of these. They would pass the limit on elements, and take most of the time to parse.
_TRANSLATIONS_AND_MEDIA = re.compile(
    r"<(?:[\w.-]++:)?link\s[^<>]*+(?:(?<=/)>|>\s*+</(?:[\w.-]++:)?link>)"
    r"|<([\w.-]++):(image|video|news)>(?:[^<]++|<!\[CDATA\[[^<>]*+>|</?\1:(?!\2>))*+</\1:\2>"
)


@dataclass(frozen=True, slots=True)
class Sitemap:
    """Normal addresses, each once and in the file's order. They may lead anywhere, so check them against the bounds."""

    pages: list[str]
    sitemaps: list[str]


def read_sitemap(document: Document) -> Sitemap:
    """Raises Unreadable for a response that is no sitemap or only part of one, and TooLarge past a limit."""
    kind, text = kind_of(document), decode(document)
    if kind not in ("xml", "feed"):
        references = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
        if not references or not all(line.lower().startswith(("http://", "https://")) for line in references):
            raise _invalid("it is neither XML nor a list of addresses")
        return Sitemap(_addresses(references, document.url), [])
    root = parse_xml(text if kind == "feed" else _TRANSLATIONS_AND_MEDIA.sub("", text))
    if kind == "feed":
        items = (element for element in root.iter() if local_name(element) in ("item", "entry"))
        return Sitemap(_addresses(map(_item_link, items), document.url), [])
    if local_name(root) not in ("urlset", "sitemapindex"):
        raise _invalid("its root element is neither urlset nor sitemapindex")
    addresses = _addresses(map(_location, root), document.url)
    if len(root) and not addresses:
        raise _invalid("none of its entries has an address")
    return Sitemap(addresses, []) if local_name(root) == "urlset" else Sitemap([], addresses)


def _location(entry: Element) -> str:
    """Only the entry's own `loc` counts, and not that of a picture or a video inside it."""
    return next((child.text or "" for child in entry if local_name(child) == "loc"), "")


def _item_link(item: Element) -> str:
    links = (child for child in item if local_name(child) == "link" and child.get("rel", "alternate") == "alternate")
    return next((link.get("href") or link.text or "" for link in links), "")


def _addresses(references: Iterable[str], base: str) -> list[str]:
    given = [reference for reference in references if reference.strip()]
    if len(given) > MAX_SITEMAP_ENTRIES:
        raise TooLarge(f"The sitemap has more than {MAX_SITEMAP_ENTRIES:,} entries.")
    return list(dict.fromkeys(filter(None, (normal_address(reference, base) for reference in given))))


def _invalid(fault: str) -> Unreadable:
    return Unreadable(f"The sitemap cannot be read: {fault}.", code="invalid_sitemap")
