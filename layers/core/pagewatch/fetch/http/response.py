"""Read a response's headers and body as browsers do, whichever version of HTTP brought it."""

from __future__ import annotations

import time
from collections.abc import Iterator
from email.utils import mktime_tz, parsedate_tz

import httpx

from pagewatch.errors import SiteFailed

_LISTS = frozenset(["content-encoding", "transfer-encoding"])


class HttpResponse:
    """Header names are in lower case. Values are read as Latin-1, so that they can be sent back byte for byte.

    `httpx.Headers` would guess their encoding, and join two Location or Content-Type headers into one that is neither.
    """

    def __init__(self, response: httpx.Response) -> None:
        self._response = response
        self.status = response.status_code
        self.length: int | None = response.extensions["length"]
        """The size of the body as it is sent, if that is known beforehand."""
        self.headers: dict[str, str] = {}
        self.set_cookies: list[str] = []
        self._repeated: list[tuple[str, str]] = []
        for raw_name, raw_value in response.headers.raw:
            name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
            if name == "set-cookie":
                self.set_cookies.append(value)
            elif name not in self.headers or name == "content-type":
                self.headers[name] = value  # Browsers take the last type, and the first of other headers.
            elif name in _LISTS:
                self.headers[name] += f",{value}"
            else:
                self._repeated.append((name, value))
        self.encoding = f"{self.headers.get('content-encoding', '')},{self.headers.get('transfer-encoding', '')}"
        """The compressions that were applied to the body, in order."""

    @property
    def joined_headers(self) -> dict[str, str]:
        """As `headers`, but one that was sent several times has all of its values."""
        joined = dict(self.headers) if self._repeated else self.headers
        for name, value in self._repeated:
            joined[name] += f", {value}"
        return joined

    def pieces(self) -> Iterator[bytes]:
        """The body, still compressed."""
        assert isinstance(self._response.stream, httpx.SyncByteStream)
        return iter(self._response.stream)

    def read_start(self, size: int, seconds: float) -> bytes:
        """What arrives of the body in that time, stopping soon after `size` bytes. It never fails."""
        stream = self._response.extensions["stream"]
        stream.deadline = min(stream.deadline, time.monotonic() + seconds)
        start = b""
        try:
            for piece in self.pieces():
                start += piece
                if len(start) > size:
                    break
        except SiteFailed:
            pass
        return start


def parse_http_date(date: str) -> float | None:
    try:
        parts = parsedate_tz(date)
        return float(mktime_tz(parts)) if parts else None
    except (ValueError, OverflowError):
        return None
