"""Tell a file's format from its content, and read it."""

from __future__ import annotations

import re
import zipfile
from pathlib import Path
from typing import Any

from pagewatch.backup.parts import starts_as_backup
from pagewatch.domain import job_table
from pagewatch.domain.document import Document
from pagewatch.domain.imported import ImportedFile, check_count
from pagewatch.errors import BadRequest
from pagewatch.formats.sniff import kind_of
from pagewatch.transfer import bookmarks, distill, native, urlwatch
from pagewatch.transfer.changedetection.backup import from_backup, from_store
from pagewatch.transfer.files import decode_file, load_all, read_bytes
from pagewatch.transfer.workbook import from_workbook

_ZIP_OR_OFFICE_FILE = (b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0")
# The first line that is not a comment opens a JSON value, or a YAML document, list or mapping.
_STRUCTURED = re.compile(r"(?:[ \t]*(?:#[^\r\n]*)?[\r\n])*+ *(?:[{\[]|---|%YAML|- +\w+:\s|-\s*[\r\n]|[a-z_-]+:\s)")
_LIST_IN_MARKUP = re.compile(
    r"\s*(?=<).{0,5000}?(?:(?P<opml><opml\b)|NETSCAPE-Bookmark|<dt>)", re.IGNORECASE | re.DOTALL
)


def read_source(path: str) -> ImportedFile:
    name = "Standard input" if path == "-" else path
    if Path(path).is_file() and starts_as_backup(Path(path)):
        raise BadRequest(f"{name} was written by `pagewatch backup`. Give it to `pagewatch restore`.")
    try:
        source = (from_backup(path) if zipfile.is_zipfile(path) else None) or _from_bytes(read_bytes(path), name)
    except (AttributeError, TypeError, KeyError, RecursionError):
        raise BadRequest(f"{name} is not laid out as the program that it seems to come from writes it.") from None
    check_count(len(source.entries), name)
    return source


def _from_bytes(data: bytes, name: str) -> ImportedFile:
    if data.startswith(_ZIP_OR_OFFICE_FILE):
        if kind_of(Document("", data)) == "spreadsheet":
            return from_workbook(data, name)
        raise BadRequest(
            f"{name} is neither a changedetection.io backup nor a spreadsheet that can be opened. "
            "Save a spreadsheet as CSV or .xlsx, with no password."
        )
    encoding, text = decode_file(data)
    source = _from_text(text, name)
    if not (encoding.startswith("utf") or text.isascii()):
        source.notes.append(f'Read as {encoding}. If letters look wrong, save it as UTF-8 ("CSV UTF-8" in Excel).')
    return source


def _from_text(text: str, name: str) -> ImportedFile:
    if _STRUCTURED.match(text):
        return _from_documents(load_all(text, name, of_jobs=True), name)
    if markup := _LIST_IN_MARKUP.match(text):
        return bookmarks.from_opml(text, name) if markup["opml"] else bookmarks.from_html(text, name)
    return job_table.from_text(text, name)


def _from_documents(documents: list[Any], name: str) -> ImportedFile:
    first = documents[0] if documents else []
    if isinstance(first, dict) and "watching" in first:
        return from_store(first)
    if isinstance(first, dict) and ("roots" in first or "children" in first):
        return bookmarks.from_json(first, name)
    if isinstance(first, dict) and isinstance(first.get("data"), list) and "url" not in first:
        return distill.from_monitors(first["data"])
    if len(documents) == 1 and (isinstance(first, list) or "jobs" in first):
        return native.from_document(first, name)
    if any(isinstance(job, dict) and job.keys() & {"url", "command", "navigate"} for job in documents):
        return urlwatch.from_documents(documents)
    raise BadRequest(f"{name} has no jobs. List them under `jobs:`, as `pagewatch export` does.")
