"""Tell what kind of document a response is. Its first bytes count for more than its declared type."""

from __future__ import annotations

import re

from pagewatch.domain.document import Document
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats import json
from pagewatch.formats.shared import PROLOG, decode

BINARY_KINDS = ("pdf", "spreadsheet", "office", "binary")
"""The kinds whose bytes cannot be shown as text."""

_HEAD_BYTES = 4096
_MAX_CONTROL_SHARE = 0.02  # Text has a stray control character at most. About a tenth of random bytes are such.
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PLAINLY_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<(?:!doctype\s+html|html[\s>])", re.IGNORECASE)
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*+%PDF-\d")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_ROOT = re.compile(r"<(?:[\w.-]+:)?([^\W\d][\w.-]*)[\s/>]")
_HTML_TAG = re.compile(r"head|body|title|meta|link|script|style|div|span|p|a|b|br|h[1-6]|table|ul|main|center|font")
_CSV_TYPE = re.compile(r"csv|comma-separated|tab-separated|tsv|ms-excel")
_CSV_NAME = re.compile(r"[^?#]*\.[ct]sv(?:\.gz)?(?:[?#]|$)", re.IGNORECASE)
_BINARY_TYPE = re.compile(r"image/|audio/|video/|font/|.*(?:(?<!g)zip|protobuf|wasm)$")


def kind_of(document: Document) -> str:
    """Either "html", "text", or the name of the module in this folder that reads the document."""
    if _PLAINLY_HTML.match(document.body):
        return "html"
    declared = document.content_type.partition(";")[0].strip().lower()
    start = document.body[:_HEAD_BYTES]
    if _PDF.match(document.body) or (declared.endswith("pdf") and b"%PDF-" in start):
        return "pdf"
    if start.startswith(b"PK\x03\x04"):
        from pagewatch.formats.office_archive import kind_of_archive  # Most jobs never need `zipfile`.

        return kind_of_archive(document.body)
    if start.startswith(_OLD_OFFICE):
        return "spreadsheet" if _is_old_workbook(document.body) else "binary"
    if start.startswith(b"\x1f\x8b"):  # The fetch has unpacked any gzip file that can be read.
        return "binary"
    head = decode(Document(document.url, start, document.content_type)).lstrip()
    if head.startswith("<") and (kind := _kind_of_markup(head, declared)):
        return kind
    if len(_CONTROL.findall(head)) > len(head) * _MAX_CONTROL_SHARE or _BINARY_TYPE.match(declared):
        return "binary"
    if head[:15].upper() == "BEGIN:VCALENDAR":
        return "calendar"
    if _is_json(document, head, declared):
        return "json"
    if _CSV_TYPE.search(declared) or _CSV_NAME.match(document.url):
        return "csv"
    if "html" in declared:
        return "html"
    return "xml" if head.startswith("<") and _is_xml(document) else "text"


def _is_xml(document: Document) -> bool:
    """Whether a text that nothing declares to be XML is one element from start to end, and not a piece of HTML."""
    from pagewatch.formats.xml_tree import parse_xml

    try:
        root = parse_xml(decode(document))
    except (Unreadable, TooLarge):
        return False
    return not _HTML_TAG.fullmatch(root.tag)


def _is_old_workbook(file: bytes) -> bool:
    """Office files from before 2007 name their streams in UTF-16. A .doc or a .ppt may have a workbook inside it."""
    workbook, *others = (
        f"{name}\0".encode("utf-16-le") for name in ("Workbook", "WordDocument", "PowerPoint Document")
    )
    return workbook in file and not any(name in file for name in others)


def _kind_of_markup(head: str, declared: str) -> str | None:
    prolog = PROLOG.match(head)
    root = _ROOT.match(head, prolog.end() if prolog else 0)
    name = root[1].lower() if root else ""
    if name in ("rss", "feed") or (name == "rdf" and "/rss/1.0" in head):
        return "feed"
    if name in ("html", "head", "body") or head[:14].lower() == "<!doctype html":
        return "html"
    if "html" in declared and (not name or _HTML_TAG.fullmatch(name)):
        return "html"
    if name in ("urlset", "sitemapindex") or head[:5].lower() == "<?xml" or declared.endswith(("/xml", "+xml")):
        return "feed" if not name and ("rss" in declared or "atom" in declared) else "xml"
    if "html" in declared or (_HTML_TAG.fullmatch(name) and not declared.startswith("text/")):
        return "html"
    return None


def _is_json(document: Document, head: str, declared: str) -> bool:
    bracketed = head.startswith(("{", "["))
    if bracketed == ("json" in declared) and not head.startswith(("//", "/*")):
        return bracketed  # If both the type and the first character say JSON, it is JSON even when it is damaged.
    try:
        json.load(document)
    except Unreadable:
        return "json" in declared and head.startswith(("//", "/*"))
    except TooLarge:
        pass
    return True
