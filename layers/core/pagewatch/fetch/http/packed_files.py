"""Unpack a file that is itself packed with gzip, as opposed to a response that was packed for the journey."""

from __future__ import annotations

from dataclasses import replace

from pagewatch.domain.document import Document
from pagewatch.fetch.fetcher import ReserveMemory, no_memory_limit
from pagewatch.fetch.http.unpack import GZIP_MAGIC, MAX_PAGE_BYTES, unpack, unpack_start

_START_BYTES = 4096


def unpacked_file(
    document: Document, reserve: ReserveMemory = no_memory_limit, limit: int = MAX_PAGE_BYTES
) -> Document:
    """A file that would only be hashed, such as a tar archive, stays packed."""
    if not document.body.startswith(GZIP_MAGIC):
        return document
    from pagewatch.formats.sniff import kind_of

    start = unpack_start(document.body, "gzip", _START_BYTES)
    if not start or kind_of(replace(document, body=start, content_type="")) == "binary":
        return document
    return replace(document, body=unpack(document.body, "gzip", reserve, limit))
