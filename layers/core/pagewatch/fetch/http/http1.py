"""Write an HTTP/1.1 request, and read the response as leniently as browsers do.

Every library that was tried fails a whole response for a fault that browsers pass over. Of 23 sloppy responses that
this reads, httpx 0.29 (h11) refused 14. libcurl 8.24 refused 8, and no option relaxes it: a line with no colon, a
Content-Length that is empty, negative or no number, a blank line before the status line, a NUL or a lone CR in a value,
and a header of 120 kB. So the head is split here, and llhttp decodes only chunked bodies.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from types import SimpleNamespace

import httptools
import httpx

from pagewatch.fetch.http.sockets import ConnectionBroken, Stream

MAX_HEAD_BYTES = 256 * 1024  # Chromium's limit.

Field = tuple[bytes, bytes]
"""A header's name and value."""

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_STATUS_LINE = re.compile(rb"HTTP/(\d(?:\.\d)?) +([1-9]\d\d)\b", re.IGNORECASE)
_FOLD = re.compile(rb"\n[ \t]+")
_LENGTH = re.compile(rb"[0-9]{1,18}")
_CHUNKED_HEAD = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


def encode_head(method: str, target: bytes, fields: Iterable[Field]) -> bytes:
    return b"\r\n".join([b"%s %s HTTP/1.1" % (method.encode(), target), *map(b": ".join, fields), b"", b""])


class Http1Exchange:
    """Creating one sends the request and reads the response's head, or raises ConnectionBroken."""

    def __init__(self, stream: Stream, request: httpx.Request, target: bytes, body: bytes) -> None:
        with contextlib.suppress(ConnectionBroken):  # A server may answer, and hang up, before it has read the body.
            stream.write(encode_head(request.method, target, request.headers.raw) + body)
        self._stream = stream
        self._unread = b""
        self.status = 0
        while self.status < 200:  # Interim responses, such as 103 Early Hints, come before the real one.
            status_line, *lines = self._read_head()
            if not (match := _STATUS_LINE.match(status_line)):
                raise ConnectionBroken
            self.version, self.status = b"HTTP/" + match[1], int(match[2])
        self.fields: list[Field] = []
        framing = {b"connection": b"", b"content-length": b"", b"transfer-encoding": b""}
        for line in lines:
            name, _, value = line.partition(b":")
            name = name.rstrip(b" \t").lower()
            self.fields.append((name, value.strip(b" \t")))
            if name in framing:
                framing[name] += b"," + value.lower()
        has_body = self.status not in (204, 304) and request.method != "HEAD"
        self._chunked = has_body and b"chunked" in framing[b"transfer-encoding"]
        self.length = None if self._chunked else _declared_length(framing[b"content-length"]) if has_body else 0
        self._keep_alive = self.version == b"HTTP/1.1" and b"close" not in framing[b"connection"]
        self._ended_cleanly = False

    @property
    def leaves_connection_open(self) -> bool:
        """Whether the body was read exactly to its end, and the server will take another request."""
        return self._keep_alive and self._ended_cleanly

    def pieces(self) -> Iterator[bytes]:
        """The body, still compressed. Raises ConnectionBroken."""
        return self._chunks() if self._chunked else self._plain_pieces()

    def _read_head(self) -> list[bytes]:
        data, searched = bytearray(self._unread.lstrip()), 0
        while not (end := _END_OF_HEAD.search(data, searched)):
            searched = max(len(data) - 2, 0)
            if len(data) > MAX_HEAD_BYTES or not (more := self._stream.read()):
                raise ConnectionBroken
            data += more if data else more.lstrip()
        self._unread = bytes(memoryview(data)[end.end() :])
        head = bytes(data[: end.start()]).replace(b"\r", b"").replace(b"\0", b" ")
        return _FOLD.sub(b" ", head).split(b"\n")

    def _plain_pieces(self) -> Iterator[bytes]:
        data, left = self._unread, self.length
        if left is None:
            yield data
            yield from iter(self._stream.read, b"")
            return
        while len(data) < left:
            yield data
            left -= len(data)
            if not (data := self._stream.read()):
                raise ConnectionBroken
        self._ended_cleanly = len(data) == left
        yield data[:left]

    def _chunks(self) -> Iterator[bytes]:
        decoded: list[bytes] = []
        ends: list[bool] = []
        events = SimpleNamespace(on_body=decoded.append, on_message_complete=lambda: ends.append(True))
        parser = httptools.HttpResponseParser(events)
        parser.set_dangerous_leniencies(lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True)
        data, framing_bytes = _CHUNKED_HEAD + self._unread, 0
        while True:
            try:
                parser.feed_data(data)
            except httptools.HttpParserError:
                if not ends:
                    raise ConnectionBroken from None
                self._keep_alive = False  # Stray bytes follow a complete body.
            # Chunk extensions and trailers yield no body, so the page's size limit would not stop them.
            framing_bytes = 0 if decoded else framing_bytes + len(data)
            yield b"".join(decoded)
            decoded.clear()
            if ends:
                self._ended_cleanly = len(ends) == 1 and data.endswith(b"\n")
                return
            if framing_bytes > MAX_HEAD_BYTES or not (data := self._stream.read()):
                raise ConnectionBroken


def _declared_length(values: bytes) -> int | None:
    """None if the body lasts until the connection closes."""
    lengths = {int(value) for value in values.split(b",") if _LENGTH.fullmatch(value.strip())}
    if len(lengths) > 1:
        raise ConnectionBroken
    return lengths.pop() if lengths else None
