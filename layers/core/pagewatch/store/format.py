"""How rows and blobs are written down, the same in every back end, and the version of that format."""

from __future__ import annotations

import secrets
from typing import Any

import zstandard
from pydantic_core import from_json

from pagewatch.domain.rows import Row
from pagewatch.errors import StoreFailed
from pagewatch.store.migrations import upgraded
from pagewatch.store.protocols import R

FORMAT = 3


def require_known(format: int) -> None:
    if format > FORMAT:
        raise StoreFailed(
            f"The stored data has format {format}, and this pagewatch reads up to {FORMAT}. Upgrade pagewatch.",
            code="newer_format",
        )


def revised(row: R) -> R:
    """Revisions are random, not counted, so that a job made again never matches a deleted one's."""
    return row.but(revision=secrets.token_hex(6))


def encode_row(row: Row) -> str:
    return f'{{"format":{FORMAT},"row":{row.model_dump_json(exclude_defaults=True)}}}'


def decode_row(kind: type[R], text: str) -> R:
    return row_from(kind, from_json(text))


def row_from(kind: type[R], stored: dict[str, Any]) -> R:
    """`stored` is what `encode_row` wrote, parsed."""
    require_known(stored["format"])
    return kind.model_validate(upgraded(kind.kind, stored["row"], stored["format"]))


def encode_blob(header: bytes, body: bytes = b"") -> bytes:
    """One byte of format, then a zstd frame that holds a line of JSON and any raw bytes."""
    return bytes([FORMAT]) + zstandard.compress(b"%s\n%s" % (header, body), level=1)


def decode_blob(data: bytes) -> tuple[bytes, bytes]:
    require_known(data[0])
    header, _, body = zstandard.decompress(data[1:]).partition(b"\n")
    return header, body
