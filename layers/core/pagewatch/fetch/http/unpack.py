"""Undo a response's compression, stopping at the size limit.

httpx's decoders have no limit, and give half a page for a stream that is cut short. libcurl's fail a response whose
Content-Encoding names no compression, such as "UTF-8".
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from zlib_ng import zlib_ng  # It unpacks in half the time that the standard zlib takes.

from pagewatch.errors import SiteFailed, TooLarge
from pagewatch.fetch.fetcher import ReserveMemory, no_memory_limit

MAX_PAGE_BYTES = 16 * 2**20
ACCEPT_ENCODING = "gzip, deflate, br, zstd"
GZIP_MAGIC = b"\x1f\x8b"

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_OUTPUT_STEP = 2**20
_ZLIB_STEP = 2**17  # Most pages are unpacked in one step, which takes a quarter less time than several.
_ZSTD_STEP = 256  # Its output cannot be limited. At the best ratio, this much input unpacks to less than 9 MB.
_MAX_CODINGS = 3
_MAX_MEMBERS = 10_000


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: memoryview, /) -> bytes: ...


class _ZlibMember:
    """It gives at most `_OUTPUT_STEP` bytes at a time, and counts the input that it did not get to as unused."""

    def __init__(self, bits: int) -> None:
        self._stream = zlib_ng.decompressobj(bits)
        self.eof = False
        self.unused_data = b""

    def decompress(self, data: memoryview) -> bytes:
        output = self._stream.decompress(data, _OUTPUT_STEP)
        self.eof = self._stream.eof
        self.unused_data = self._stream.unused_data if self.eof else self._stream.unconsumed_tail
        return output


def gather(chunks: Iterable[bytes], reserve: ReserveMemory, limit: int = MAX_PAGE_BYTES) -> bytes:
    """Join the chunks, or stop at the one that passes the limit."""
    kept, size = [], 0
    for chunk in chunks:
        size += len(chunk)
        check_size(size, reserve, limit)
        kept.append(chunk)
    return b"".join(kept)


def check_size(size: int, reserve: ReserveMemory, limit: int = MAX_PAGE_BYTES) -> None:
    if size > limit:
        raise TooLarge(
            f"The page is larger than the limit of {limit >> 20} MB, unpacked. Watch a smaller page or file.",
            code="page_too_large",
        )
    reserve(size)


def unpack(
    body: bytes, content_encoding: str, reserve: ReserveMemory = no_memory_limit, limit: int = MAX_PAGE_BYTES
) -> bytes:
    """As in browsers, a name that is no compression, such as "identity" or "utf-8", is passed over."""
    for decoder in _decoders(content_encoding):
        body = body and gather(decoder(body), reserve, limit)
    return body


def unpack_start(body: bytes, content_encoding: str, size: int) -> bytes:
    """Up to `size` bytes from the start of a body, which may be cut short."""
    for decoder in _decoders(content_encoding):
        start = b""
        with contextlib.suppress(SiteFailed):
            for piece in decoder(body) if body else ():
                start += piece[:size]
                if len(start) >= size:
                    break
        body = start
    return body[:size]


def _decoders(content_encoding: str) -> Sequence[Callable[[bytes], Iterator[bytes]]]:
    """In the order in which to apply them."""
    decoders = [decoder for name in content_encoding.lower().split(",") if (decoder := _CODINGS.get(name.strip()))]
    if len(decoders) > _MAX_CODINGS:
        raise _damaged()
    return decoders[::-1]


def _members(body: bytes, start: Callable[[], _Decompressor], step: int, magic: bytes) -> Iterator[bytes]:
    """Unpack compressed streams that follow one another, each of which starts with `magic`.

    The input is fed `step` bytes at a time, so that the size limit is checked before much has been unpacked.
    """
    view, at = memoryview(body), 0
    for _ in range(_MAX_MEMBERS):
        member = start()
        while not member.eof:
            piece = view[at : at + step]
            output = member.decompress(piece)
            if not (piece or output or member.eof):
                raise _damaged()
            yield output
            at += len(piece) - len(member.unused_data)
        if not body.startswith(magic, at):
            return
    raise _damaged()


def _zlib(body: bytes) -> Iterator[bytes]:
    """Servers send "deflate" with zlib's wrapper, with gzip's, or with none."""
    # A zlib header names method 8, deflate, and its two bytes are a multiple of 31 (RFC 1950).
    wrapped = body.startswith(GZIP_MAGIC) or (body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0)
    # Adding 32 lets zlib tell the two wrappers apart, and a negative number means that there is none.
    bits = zlib_ng.MAX_WBITS | 32 if wrapped else -zlib_ng.MAX_WBITS
    try:
        yield from _members(body, lambda: _ZlibMember(bits), _ZLIB_STEP, GZIP_MAGIC)
    except zlib_ng.error:  # type: ignore[misc]  # Its stub does not say that this is an exception class.
        raise _damaged() from None


def _zstd(body: bytes) -> Iterator[bytes]:
    import zstandard

    try:
        yield from _members(body, zstandard.ZstdDecompressor().decompressobj, _ZSTD_STEP, _ZSTD_MAGIC)
    except zstandard.ZstdError:
        raise _damaged() from None


def _brotli(body: bytes) -> Iterator[bytes]:
    import brotli  # type: ignore[import-untyped]

    decompressor = brotli.Decompressor()
    try:
        yield decompressor.process(body, output_buffer_limit=_OUTPUT_STEP)
        while not decompressor.is_finished() and (more := decompressor.process(b"", output_buffer_limit=_OUTPUT_STEP)):
            yield more
    except brotli.error:
        raise _damaged() from None
    if not decompressor.is_finished():
        raise _damaged()


def _damaged() -> SiteFailed:
    return SiteFailed("The site's compressed answer is cut short or damaged.", code="incomplete_response")


_CODINGS = {"gzip": _zlib, "x-gzip": _zlib, "deflate": _zlib, "br": _brotli, "zstd": _zstd}
