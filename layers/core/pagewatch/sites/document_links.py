"""The links to PDF and Office files in the part of a page that is watched."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from selectolax.lexbor import LexborNode

from pagewatch.diff.marks import TARGET
from pagewatch.domain.documents import DocumentLink
from pagewatch.page.html.media import SOURCES
from pagewatch.page.parsed import Page
from pagewatch.sites.actions import action_in_address, action_in_markup
from pagewatch.sites.addresses import normal_address, page_key
from pagewatch.sites.page_links import is_asset, link_target

_ENDING = r"(?:pdf|doc[xm]?|xls[xmb]?|ppt[xm]?|pps[xm]?|od[tsp])"
_FILE_NAME = re.compile(rf"\.{_ENDING}$", re.IGNORECASE)
_TYPE = re.compile(r"/pdf|msword|ms-excel|ms-powerpoint|officedocument|opendocument", re.IGNORECASE)
_SIGN_IN_LABEL = re.compile(rf"\b(?:PDF|DOCX?|XLSX?|PPTX?)\b|(?i:[.(\[]{_ENDING}\b|^pdf$)")
_SIGN_IN_ADDRESS = re.compile(
    rf"\.{_ENDING}\b|[/=](?:pdf|docx|xlsx|pptx)(?:[/?&]|$)|(?:download|attachment|getfile)(?:\.\w+)?[/?=].|\d/download$",
    re.IGNORECASE,
)
_BARE_ADDRESS = re.compile(r"""https?://[^\s"<>()|\\\]]+""")
_MAX_LABEL = 100


def names_a_document(address: str) -> bool:
    """Whether a normal address is that of a PDF or an Office file, by its name alone."""
    return bool(_FILE_NAME.search(address.partition("?")[0]))


def is_document_type(content_type: str) -> bool:
    return bool(_TYPE.search(content_type))


def document_links(page: Page, watched_text: str, *, has_credentials: bool) -> list[DocumentLink]:
    """In the page's order, and each document once. `watched_text` has its links as the page wrote them."""
    found: dict[str, DocumentLink] = {}
    own = page_key(normal_address(page.document.url) or "")
    for target, node in _targets(page, watched_text):
        if (link := _as_document(_unwrapped(target), node, has_credentials)) and (key := page_key(link.address)) != own:
            known = found.setdefault(key, link)
            found[key] = known.but(
                label=known.label or link.label, is_sure=known.is_sure or link.is_sure, acts=known.acts and link.acts
            )
    return list(found.values())


def _targets(page: Page, text: str) -> Iterator[tuple[str, LexborNode | None]]:
    if page.kind != "html":
        yield from ((address.rstrip(".,;"), None) for address in _BARE_ADDRESS.findall(text))
        return
    shown = set(TARGET.findall(text))
    for node in page.html.tree.css("a[href], area[href], iframe, embed[src], object[data]"):
        reference = next(filter(None, map(node.attrs.get, ("href", "data", *SOURCES))), "")
        if page.html.targets.absolute(reference) in shown:
            yield link_target(page, reference), node


def _unwrapped(target: str) -> str:
    """A viewer's or a redirector's address holds that of the file. Only a static viewer is given a relative one."""
    viewer, _, query = target.partition("#")[0].partition("?")
    for _, value in parse_qsl(query):
        is_address = value.startswith(("http://", "https://")) or viewer.endswith(".html")
        if is_address and names_a_document(normal_address(value, viewer) or ""):
            return urljoin(viewer, value)
    return target


def _as_document(target: str, node: LexborNode | None, has_credentials: bool) -> DocumentLink | None:
    if not (address := normal_address(target.partition("#")[0])) or is_asset(address):
        return None
    label = " ".join(node.text().split()) if node else ""
    saved_as, type = (node.attrs.get("download") or "", node.attrs.get("type") or "") if node else ("", "")
    is_named = names_a_document(address)
    is_sure = is_named or bool(_FILE_NAME.search(saved_as)) or is_document_type(type)
    is_download = node is not None and "download" in node.attrs and not saved_as
    if not (is_sure or is_download or _SIGN_IN_LABEL.search(label) or _SIGN_IN_ADDRESS.search(_after_host(address))):
        return None
    # A file's own name, such as cancel-order.pdf, is no command. A link that only hints at a file is judged strictly.
    command = re.sub(r"[^/?]*(?=\?|$)", "", address, count=1) if is_named else address
    acts = action_in_address(command, has_credentials or not is_sure) or (
        node and action_in_markup(node, has_credentials)
    )
    if acts and not is_sure:
        return None
    exact = urlsplit(target)._replace(netloc=urlsplit(address).netloc, fragment="").geturl()
    return DocumentLink(
        address=address,
        exact=exact if exact != address else None,
        label=label[:_MAX_LABEL],
        is_sure=is_sure,
        acts=bool(acts),
    )


def _after_host(address: str) -> str:
    return unquote("/" + address.split("/", 3)[-1])
