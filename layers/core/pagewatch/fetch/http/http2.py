"""Make requests over HTTP/2, one at a time on each connection.

jh2 speaks the protocol. It is h2 with header compression in Rust, and took 0.16 ms for a response where h2 took 0.39.
"""

from __future__ import annotations

import contextlib
import logging
from collections import deque
from collections.abc import Iterator
from typing import Any

import httpx
from jh2.config import H2Configuration
from jh2.connection import H2Connection
from jh2.events import DataReceived, ResponseReceived, StreamEnded, StreamReset
from jh2.exceptions import H2Error
from jh2.settings import SettingCodes, Settings

from pagewatch.fetch.http.http1 import MAX_HEAD_BYTES, Field
from pagewatch.fetch.http.sockets import ConnectionBroken, Stream

# Where it has no compiled wheel, jh2 logs every header at the DEBUG level.
logging.getLogger("jh2.hpack").setLevel(logging.INFO)

# A malformed header is passed over here as in HTTP/1.1, and a request's headers were checked when it was made.
_CONFIGURATION = H2Configuration(
    validate_inbound_headers=False, normalize_inbound_headers=False, validate_outbound_headers=False
)
_WINDOW_BYTES = 2**30
"""It is larger than any page, so a server never waits for leave to go on. TCP holds back what has not been read."""
_SETTINGS = {
    SettingCodes.ENABLE_PUSH: 0,
    SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW_BYTES,
    SettingCodes.MAX_HEADER_LIST_SIZE: MAX_HEAD_BYTES,
}
_NOT_SENT = (b"Host", b"Te")
_FRAME_HEADER_BYTES = 9
_GOAWAY = 7
_MAX_BYTES_WITHOUT_BODY = 2 * MAX_HEAD_BYTES


class Http2Connection:
    """Its methods raise ConnectionBroken for a lost connection, and for any breach of the protocol."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._state = H2Connection(_CONFIGURATION)
        self._state.local_settings = Settings(client=True, initial_values=_SETTINGS)
        self._state.decoder.max_header_list_size = MAX_HEAD_BYTES
        self._state.initiate_connection()
        self._unread = b""
        self._events: deque[Any] = deque()
        self._stream_id = 0
        self._bytes_without_body = 0
        self.is_closing = False
        """The server has said that it takes no further request."""

    def exchange(self, request: httpx.Request, body: bytes) -> Http2Exchange:
        """Send the request, and read the head of its response."""
        self._events.clear()
        self._bytes_without_body = 0
        try:
            self._send(request, body)
        except H2Error:
            raise ConnectionBroken from None
        return Http2Exchange(self, is_to_head=request.method == "HEAD")

    def next_event(self) -> Any:
        """The next part of the response: its head, a piece of its body, or its end."""
        while not self._events:
            self._receive()
        event = self._events.popleft()
        if isinstance(event, StreamReset):
            raise ConnectionBroken
        return event

    def _send(self, request: httpx.Request, body: bytes) -> None:
        state, url = self._state, request.url
        if used := _WINDOW_BYTES - state.inbound_flow_control_window:
            state.increment_flow_control_window(used)
        self._stream_id = state.get_next_available_stream_id()
        fields = [(b":method", request.method.encode()), (b":scheme", b"https"), (b":authority", url.netloc)]
        fields += [(b":path", url.raw_path), *(field for field in request.headers.raw if field[0] not in _NOT_SENT)]
        state.send_headers(self._stream_id, fields, end_stream=not body)
        # A server may refuse a request before it has read the body, and then lets no more of it be sent.
        while body and not any(isinstance(event, StreamEnded | StreamReset) for event in self._events):
            if (size := min(state.local_flow_control_window(self._stream_id), state.max_outbound_frame_size)) > 0:
                state.send_data(self._stream_id, body[:size], end_stream=len(body) <= size)
                body = body[size:]
            else:
                self._receive()
        self.is_closing |= bool(body)

    def _receive(self) -> None:
        if outgoing := self._state.data_to_send():
            with contextlib.suppress(ConnectionBroken):  # The answer may be there, though the server has hung up.
                self._stream.write(outgoing)
        data = self._stream.read()
        # Pings, padding and interim responses yield no body, so the page's size limit would not stop them.
        self._bytes_without_body += len(data)
        if not data or self._bytes_without_body > _MAX_BYTES_WITHOUT_BODY:
            raise ConnectionBroken
        try:
            events = self._state.receive_data(self._whole_frames(data))
        except H2Error:
            raise ConnectionBroken from None
        for event in events:
            is_part = isinstance(event, ResponseReceived | DataReceived | StreamEnded | StreamReset)
            if is_part and event.stream_id == self._stream_id:
                self._events.append(event)
                if isinstance(event, DataReceived) and event.data:
                    self._bytes_without_body = 0

    def _whole_frames(self, data: bytes) -> bytes:
        """The frames that are now complete, apart from GOAWAY.

        A server that will close the connection, as nginx does at its limit of requests, sends GOAWAY and then the
        response (RFC 9113, 6.8). jh2 and h2 refuse every frame after a GOAWAY, so they are not shown it.
        """
        data, at = self._unread + data, 0
        while (end := at + _FRAME_HEADER_BYTES + int.from_bytes(data[at : at + 3])) <= len(data):
            if data[at + 3] != _GOAWAY:
                at = end
                continue
            self.is_closing = True
            if int.from_bytes(data[at + _FRAME_HEADER_BYTES : end][:4]) < self._stream_id:
                raise ConnectionBroken  # That is the last request that it will answer.
            data = data[:at] + data[end:]
        self._unread = data[at:]
        return data[:at]


class Http2Exchange:
    version = b"HTTP/2"

    def __init__(self, connection: Http2Connection, *, is_to_head: bool) -> None:
        self._connection = connection
        self._has_ended = False
        head = connection.next_event()
        fields: list[Field] = head.headers if isinstance(head, ResponseReceived) else []
        named = dict(fields)
        status, length = named.get(b":status", b""), named.get(b"content-length", b"")
        if len(status) != 3 or not status.isdigit():
            raise ConnectionBroken
        self.status = int(status)
        self.fields = [(name, value) for name, value in fields if name != b":status"]
        has_body = self.status not in (204, 304) and not is_to_head
        self.length = (int(length) if length.isdigit() else None) if has_body else 0

    @property
    def leaves_connection_open(self) -> bool:
        return self._has_ended and not self._connection.is_closing

    def pieces(self) -> Iterator[bytes]:
        """The body, still compressed. Raises ConnectionBroken."""
        size = 0
        while isinstance(event := self._connection.next_event(), DataReceived):
            size += len(event.data)
            yield event.data
        if self.length not in (None, size):  # jh2 does not notice if the response ends with its head or with trailers.
            raise ConnectionBroken
        self._has_ended = True
