"""Write an HTTP/1.1 request, and read the response as leniently as browsers do.

The parsers of h11 and llhttp refuse a whole response for one malformed header line, which browsers pass over. So the
head is split here, and llhttp decodes only chunked bodies.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Mapping
from email.utils import mktime_tz, parsedate_tz
from types import SimpleNamespace

import httptools

from pagewatch.errors import BadRequest, SiteFailed
from pagewatch.fetch.http.sockets import ConnectionBroken, Stream

MAX_HEAD_BYTES = 256 * 1024  # Chromium's limit.

_HEADER_LINE = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+: [^\x00\r\n]*")
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_STATUS_LINE = re.compile(r"HTTP/(\d(?:\.\d)?) +([1-9]\d\d)\b", re.IGNORECASE | re.ASCII)
_FOLD = re.compile(r"\n[ \t]+")
_LENGTH = re.compile(r"[0-9]{1,18}")
_LISTS = frozenset(["connection", "content-encoding", "content-length", "transfer-encoding"])
_CHUNKED_HEAD = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


def encode_request(method: str, target: str, headers: Mapping[str, str], body: bytes | None) -> bytes:
    lines = [f"{name}: {value}" for name, value in headers.items()]
    if not all(map(_HEADER_LINE.fullmatch, lines)):
        raise BadRequest("headers: a name or value has a character that HTTP does not allow.")
    if method not in ("GET", "CONNECT"):
        lines.append(f"Content-Length: {len(body or b'')}")
    return "\r\n".join([f"{method} {target} HTTP/1.1", *lines, "", ""]).encode("latin-1", "replace") + (body or b"")


def parse_http_date(date: str) -> float | None:
    try:
        parts = parsedate_tz(date)
        return float(mktime_tz(parts)) if parts else None
    except (ValueError, OverflowError):
        return None


class HttpResponse:
    """Creating one reads the head, or raises ConnectionBroken. The body is read when it is asked for.

    Header names are in lower case. Values are read as Latin-1, so that they can be sent back byte for byte.
    """

    def __init__(self, stream: Stream, *, is_to_head: bool = False) -> None:
        self._stream = stream
        self._unread = b""
        self.status = 0
        while self.status < 200:  # Interim responses, such as 103 Early Hints, come before the real one.
            status_line, *lines = self._read_head()
            if not (match := _STATUS_LINE.match(status_line)):
                raise ConnectionBroken
            version, self.status = match[1], int(match[2])
        self.headers: dict[str, str] = {}
        self.set_cookies: list[str] = []
        for line in lines:
            self._add_header(line)
        transfer = self.headers.get("transfer-encoding", "").lower()
        self.encoding = f"{self.headers.get('content-encoding', '')},{transfer}"
        """The compressions that were applied to the body, in order."""
        self._chunked = "chunked" in transfer and self.status not in (204, 304) and not is_to_head
        self.length = 0 if is_to_head else None if self._chunked else self._declared_length()
        self._keep_alive = version == "1.1" and "close" not in self.headers.get("connection", "").lower()
        self._ended_cleanly = False

    @property
    def leaves_connection_open(self) -> bool:
        """Whether the body was read exactly to its end, and the server will take another request."""
        return self._keep_alive and self._ended_cleanly

    def pieces(self) -> Iterator[bytes]:
        """The body, still compressed."""
        try:
            yield from self._chunks() if self._chunked else self._plain_pieces()
        except (ConnectionBroken, httptools.HttpParserError):
            raise SiteFailed(
                f"{self._stream.host} broke off before the end of its answer.", code="incomplete_response"
            ) from None

    def read_start(self, size: int, seconds: float) -> bytes:
        """What arrives of the body in that time, stopping soon after `size` bytes. It never fails."""
        self._stream.deadline = min(self._stream.deadline, time.monotonic() + seconds)
        start = b""
        try:
            for piece in self.pieces():
                start += piece
                if len(start) > size:
                    break
        except SiteFailed:
            pass
        return start

    def _read_head(self) -> list[str]:
        data, searched = bytearray(self._unread.lstrip()), 0
        while not (end := _END_OF_HEAD.search(data, searched)):
            searched = max(len(data) - 2, 0)
            if len(data) > MAX_HEAD_BYTES or not (more := self._stream.read()):
                raise ConnectionBroken
            data += more if data else more.lstrip()
        self._unread = bytes(data[end.end() :])
        head = data[: end.start()].decode("latin-1").replace("\r", "").replace("\0", " ")
        return _FOLD.sub(" ", head).split("\n")

    def _add_header(self, line: str) -> None:
        name, _, value = line.partition(":")
        name, value = name.rstrip(" \t").lower(), value.strip(" \t")
        if name == "set-cookie":
            self.set_cookies.append(value)
        elif (
            name not in self.headers or name == "content-type"
        ):  # Browsers take the last type, and the first of others.
            self.headers[name] = value
        elif name in _LISTS:
            self.headers[name] += f",{value}"

    def _declared_length(self) -> int | None:
        """None if the body lasts until the connection closes."""
        if self.status in (204, 304):
            return 0
        values = (value.strip() for value in self.headers.get("content-length", "").split(","))
        lengths = {int(value) for value in values if _LENGTH.fullmatch(value)}
        if len(lengths) > 1:
            raise ConnectionBroken
        return lengths.pop() if lengths else None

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
                    raise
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
