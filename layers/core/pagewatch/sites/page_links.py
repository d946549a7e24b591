"""Where a page leads, and which address it calls its own."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote

from w3lib.encoding import html_encoding

from pagewatch.domain.document import Document
from pagewatch.page.parsed import Page
from pagewatch.sites.actions import Action, action_in_markup
from pagewatch.sites.addresses import key_parts, normal_address, page_key, route_of

_LINKS = "a[href], area[href], link[rel~=next i][href], frame[src], iframe[src]"
_ROBOTS_META = "meta[name=robots i], meta[name=pagewatch i]"
_NOFOLLOW = re.compile(r"(?:^|,)\s*none\s*(?:,|$)|\bnofollow\b", re.IGNORECASE)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_MARKED_NOFOLLOW = Action("Its link is marked nofollow.", is_of_link=True)
# PDFs, Office files and data are not among these, because their text can be watched.
_ASSET = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|heic|css|m?js|map|wasm|woff2?|[ot]tf|eot|mp[34]|m4[av]|wav|og[gv]"
    r"|flac|webm|mov|avi|mkv|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|exe|msi|dmg|pkg|deb|rpm|apk|iso|bin|jar|whl|epub)$"
    r"|^/cdn-cgi/",
    re.IGNORECASE,
)


class PageLinks(NamedTuple):
    """The normal address of each other page that a page links to, menus included, in the page's order."""

    plain: list[str]
    acting: dict[str, Action]
    """Those whose markup says that they are not for a crawler to follow."""


def find_links(page: Page, *, has_credentials: bool = False) -> PageLinks:
    if page.kind != "html":
        return PageLinks([], {})
    tree = page.html.tree
    if any(_NOFOLLOW.search(meta.attrs.get("content") or "") for meta in tree.css(_ROBOTS_META)):
        return PageLinks([], {})
    references = dict.fromkeys(
        (
            node.attrs.get("href") or node.attrs.get("src") or "",
            action_in_markup(node, has_credentials)
            or (_MARKED_NOFOLLOW if _NOFOLLOW.search(node.attrs.get("rel") or "") else None),
        )
        for node in tree.css(_LINKS)
    )
    by_key: dict[str, tuple[str, Action | None]] = {}
    for target, action in dict.fromkeys((link_target(page, reference), action) for reference, action in references):
        if (address := normal_address(target)) and not is_asset(address):
            first, known = by_key.setdefault(key := page_key(address), (address, action))
            by_key[key] = first, max(known, action, key=_weight)
    by_key.pop(page_key(normal_address(page.document.url) or ""), None)
    return PageLinks(
        [address for address, action in by_key.values() if not action],
        {address: action for address, action in by_key.values() if action},
    )


def _weight(action: Action | None) -> int:
    """A plain link shows that there is a page at an address where another link only sends a different request."""
    return 1 if action is None else 0 if action.is_of_link else 2


def _with_query_escaped(page: Page, reference: str) -> str:
    """Browsers escape a path in UTF-8, and a query in the encoding of its page."""
    path, mark, query = reference.partition("?")
    if query.isascii():
        return reference
    encoding = page.parsed_by(_query_encoding)
    return path + mark + _NOT_ASCII.sub(lambda run: quote(run[0].encode(encoding, "xmlcharrefreplace"), ""), query)


def _query_encoding(document: Document) -> str:
    encoding = html_encoding(document.content_type, document.body, url=document.url)
    return "utf-8" if encoding.startswith("utf") else encoding


def link_target(page: Page, reference: str) -> str:
    """Only scripts can show another page for a route, so on a page that was read without them it is a mere fragment."""
    document = _with_query_escaped(page, reference.partition("#")[0])
    route = route_of(reference) if page.document.rendered else ""
    return (page.html.targets.absolute(document) if document or not route else page.document.url) + route


def is_asset(address: str) -> bool:
    """Whether the address names a picture, a script, an archive or another file that has no text to watch."""
    parts = address.partition("?")[0].split("/", 3)
    return len(parts) == 4 and bool(_ASSET.search("/" + parts[3]))


def canonical_address(page: Page) -> str | None:
    """The normal address that the page gives as its own, if it gives one that can be believed."""
    head = page.html.tree.head if page.kind == "html" else None
    links = head.css("link[rel~=canonical i][href]") if head else []
    declared = {normal_address(page.html.targets.absolute(link.attrs.get("href"))) for link in links}
    own = normal_address(page.document.url)
    if len(declared) != 1 or not (canonical := declared.pop()) or not own:
        return None
    (host, path, query), (own_host, own_path, own_query) = key_parts(canonical), key_parts(own)
    # A template that names the home page or a section on every page would hide all those pages but one.
    is_above = own_path.startswith(path + "/") or (not path and not query and own_query)
    return None if host != own_host or is_above else canonical
