"""The browser's only way to the network: a SOCKS5 server on loopback that lives for one render.

The browser passes host names on unresolved, so each connection is resolved, checked and dialled in one place. That
holds for redirects, workers and WebSockets alike, and a name cannot change its address between the check and the dial.
"""

from __future__ import annotations

import contextlib
import selectors
import socket
import ssl
import threading
from collections.abc import Callable
from typing import Self

from pagewatch.errors import PagewatchError

MAX_CONNECTIONS = 256
MAX_TRANSFER_BYTES = 200 * 2**20

OpenSocket = Callable[[str, int], socket.socket]
"""A host and a port to a socket that was connected through the guard. Raises PagewatchError."""

# From RFC 1928.
_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"
_CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
_NOT_ALLOWED = b"\x05\x02\x00\x01" + bytes(6)


class Gate:
    def __init__(self, open_socket: OpenSocket) -> None:
        self._open_socket = open_socket
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=MAX_CONNECTIONS)
        self._address = self._listener.getsockname()
        self._clients: set[socket.socket] = set()
        self._closed = self._is_shut = False
        self._transferred = 0
        self.url = f"socks5://127.0.0.1:{self._address[1]}"
        self.failures: dict[tuple[str, int], PagewatchError] = {}
        """Why each host and port could not be reached. The browser learns only that it could not."""

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, name="pagewatch-gate", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        with contextlib.suppress(OSError):  # Closing a listener does not wake the thread that waits on it.
            socket.create_connection(self._address, timeout=1).close()
        for client in self._clients.copy():
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def shut(self) -> None:
        """Let nothing more through. Open connections stay open, so that the page notices nothing."""
        self._is_shut = True

    @property
    def is_over_limit(self) -> bool:
        return self._transferred > MAX_TRANSFER_BYTES

    def _accept(self) -> None:
        with self._listener, contextlib.suppress(OSError):
            while not self._closed:
                client = self._listener.accept()[0]
                if self._closed or len(self._clients) >= MAX_CONNECTIONS:
                    client.close()
                    continue
                self._clients.add(client)
                threading.Thread(target=self._serve, args=(client,), name="pagewatch-gate", daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client, contextlib.suppress(OSError, UnicodeError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            target = _read_target(client)
            if self._is_shut:
                raise ConnectionError
            try:
                site = self._open_socket(*target)
            except PagewatchError as error:
                self.failures[target] = error
                client.sendall(_NOT_ALLOWED)
            else:
                with site:
                    client.sendall(_CONNECTED)
                    self._relay(client, site)
        self._clients.discard(client)

    def _relay(self, client: socket.socket, site: socket.socket) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(client, selectors.EVENT_READ, (client, site))
            selector.register(site, selectors.EVENT_READ, (site, client))
            while not (self._closed or self.is_over_limit):
                for key, _ in selector.select():
                    source, sink = key.data
                    source.settimeout(0)
                    try:
                        data = source.recv(2**16)
                    except ssl.SSLWantReadError:  # A proxy that is reached over TLS sent a record with no data.
                        continue
                    if not data:
                        return
                    if self._is_shut:
                        continue
                    self._transferred += len(data)
                    sink.settimeout(30)
                    sink.sendall(data)


def _read_target(client: socket.socket) -> tuple[str, int]:
    """Chromium sends every host as a name, IP addresses included."""

    def read(size: int) -> bytes:
        data = client.recv(size, socket.MSG_WAITALL)
        if len(data) < size:
            raise ConnectionError
        return data

    read(read(2)[1])
    client.sendall(_NO_AUTHENTICATION)
    if read(4) != _CONNECT_BY_NAME:
        raise ConnectionError
    return read(read(1)[0]).decode("ascii").strip("[]"), int.from_bytes(read(2))
