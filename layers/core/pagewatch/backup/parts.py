"""A backup's file is a series of parts. Each is a gzip member that holds lines of JSON, so `gzip -t` and `zcat` work.

A member's own header says how long the member is, in an extra field named "PW", so parts are found without unpacking.
Its first line is a `PartHeader`, and each further line is one of `records.py`. dashboard/backup-file.js reads the same.
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from pagewatch.domain.backup_api import PartHeader
from pagewatch.errors import BadRequest
from pagewatch.store.format import require_known

MAX_UNPACKED_BYTES = 32_000_000

_START = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x08\0PW\x04\0"
_HEAD_BYTES = len(_START) + 4
_TAIL_BYTES = 8


class Damaged(BadRequest):
    code = "damaged_backup"


class Part(NamedTuple):
    header: PartHeader
    packed: bytes
    records: bytes
    """The lines after the header."""


def pack(header: PartHeader, lines: Sequence[bytes]) -> bytes:
    text = b"\n".join([to_json(header, exclude_none=True), *lines, b""])
    body = zlib.compress(text, 1, -zlib.MAX_WBITS)
    size = _HEAD_BYTES + len(body) + _TAIL_BYTES
    return b"".join([_START, struct.pack("<I", size), body, struct.pack("<II", zlib.crc32(text), len(text))])


def unpack(packed: bytes) -> Part:
    unpacker = zlib.decompressobj(16 + zlib.MAX_WBITS)
    try:
        first, _, records = unpacker.decompress(packed, MAX_UNPACKED_BYTES).partition(b"\n")
    except zlib.error:
        raise Damaged("its checksum does not match") from None
    if not unpacker.eof or unpacker.unused_data:
        raise Damaged("it is not as long as it says")
    try:
        fields = from_json(first)
        require_known(fields["format"])
        return Part(PartHeader.model_validate(fields), packed, records)
    except (ValueError, ValidationError, KeyError, TypeError):
        raise Damaged("it has no valid header") from None


def starts_as_backup(path: Path) -> bool:
    """The rest of the file may be damaged. A file that cannot be read is taken for something else."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_START)) == _START
    return False


def read_parts(file: BinaryIO) -> Iterator[Part]:
    """Each part, once it is known to be sound and in its place. Raises Damaged unless they make one whole backup."""
    previous: PartHeader | None = None
    while previous is None or previous.next_cursor:
        number, head = previous.number + 1 if previous else 0, file.read(_HEAD_BYTES)
        if previous is None and not head.startswith(_START):
            raise Damaged("it was not written by `pagewatch backup`, or it has been unpacked since")
        if len(head) < _HEAD_BYTES:
            raise Damaged("its end is missing")
        size = int.from_bytes(head[len(_START) :], "little")
        if not head.startswith(_START) or not _HEAD_BYTES < size <= MAX_UNPACKED_BYTES:
            raise Damaged(f"part {number + 1} is damaged")
        if len(packed := head + file.read(size - _HEAD_BYTES)) < size:
            raise Damaged("its end is missing")
        try:
            part = unpack(packed)
        except Damaged as error:
            raise Damaged(f"part {number + 1} is damaged ({error.message})") from None
        if part.header.number != number or (previous and previous.backup_id != part.header.backup_id):
            raise Damaged(f"part {number + 1} is missing, and another stands in its place")
        previous = part.header
        yield part
    if file.read(1):
        raise Damaged("something has been added after its end")


def packed_part(file: BinaryIO, offset: int) -> bytes:
    """The part that `read_parts` found there."""
    file.seek(offset)
    head = file.read(_HEAD_BYTES)
    return head + file.read(min(int.from_bytes(head[len(_START) :], "little"), MAX_UNPACKED_BYTES) - _HEAD_BYTES)
