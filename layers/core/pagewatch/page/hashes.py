"""Tell, without parsing a page, that it will read as it did before.

Most responses differ only in scripts, comments, tokens, ids and classes. Hashing the rest costs a small part of a
reading.
"""

from __future__ import annotations

import re

import xxhash
from w3lib.encoding import html_encoding

from pagewatch.domain.document import Document
from pagewatch.domain.reading import ReadSettings
from pagewatch.page.html.stretches import essence
from pagewatch.page.html.unread import Residue, without_unread
from pagewatch.page.parsed import Page

# This is CSS in which every step names a tag, an id or a class, and tests at most its position besides.
_SIMPLE_CSS = re.compile(
    r"(?:[\w\s.#,>+~-]|(?<=[\w)]):(?:first|last|only|nth|nth-last)-(?:child|of-type)(?:\([\dn\s+-]*\))?)*"
)
_UNREAD_TAG = re.compile(r"(?<![\w.#-])(?:script|style|link|meta|input)(?![\w-])", re.IGNORECASE)
_NAME = re.compile(r"[.#]([\w-]+)")
# "." and ".." are XPath.
_LONE_POINT = re.compile(r"\.(?![\w-])")
# In these encodings a byte that looks like `<` may be part of another character.
_NOT_ASCII_BASED = re.compile(r"utf.?(?:16|32)|2022", re.IGNORECASE)


def body_hash(document: Document) -> str:
    return _digest(document, [document.body])


def markup_hash(page: Page, settings: ReadSettings, residue: Residue | None = None) -> str:
    """Documents with the same hash give the same text, left-out parts and fields under these settings."""
    if (encoding := _scannable_encoding(page, settings)) is None:
        return body_hash(page.document)
    scanned = without_unread(page.document.body, keep_named=bool(_selectors(settings)), residue=residue)
    return _digest(page.document, [scanned.markup, *scanned.verbatim], encoding)


def text_fingerprint(page: Page, settings: ReadSettings) -> str:
    """Documents with the same fingerprint give the same exact text: the same words, links and states."""
    if (encoding := _scannable_encoding(page, settings)) is None:
        return body_hash(page.document)
    document, selectors = page.document, _selectors(settings)
    names = sorted({name.encode().lower() for selector in selectors for name in _NAME.findall(selector)})
    return _digest(document, essence(document.body, document.url, names if selectors else None), encoding)


def _selectors(settings: ReadSettings) -> list[str]:
    return [*filter(None, [settings.selector]), *(settings.ignore.selectors if settings.ignore else ())]


def _scannable_encoding(page: Page, settings: ReadSettings) -> str | None:
    """None if every byte must count."""
    # Fields may come from scripts, and any other kind of selector may pick or test the parts that are cut out.
    if page.kind != "html" or settings.tracks_fields or not all(map(_is_simple, _selectors(settings))):
        return None
    # A tag that is cut out may declare the encoding, and an undeclared one is guessed from all the bytes.
    document = page.document
    encoding = html_encoding(document.content_type, document.body, url=document.url)
    return None if _NOT_ASCII_BASED.search(encoding) else encoding


def _digest(document: Document, parts: list[bytes], encoding: str = "") -> str:
    """The address and the declared type affect how bytes are read. Only the page's author could force a collision."""
    digest = xxhash.xxh3_64(f"{document.url} {document.content_type} {encoding}".encode())
    digest.update(b"<\0>".join(parts))
    return digest.hexdigest()


def _is_simple(selector: str) -> bool:
    return (
        bool(_SIMPLE_CSS.fullmatch(selector)) and not _UNREAD_TAG.search(selector) and not _LONE_POINT.search(selector)
    )
