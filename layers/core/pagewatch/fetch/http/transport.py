"""Send one request, on a kept connection if there is one and otherwise on a new one."""

from __future__ import annotations

import contextlib
import ssl
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import httpx

from pagewatch.errors import SiteFailed
from pagewatch.fetch.http.connector import Connector, credentials_refused
from pagewatch.fetch.http.messages import HttpResponse, encode_request
from pagewatch.fetch.http.proxies import Proxy
from pagewatch.fetch.http.sockets import ConnectionBroken, Stream
from pagewatch.fetch.http.tls import TlsClient, TlsConnection
from pagewatch.fetch.http.tls_errors import tls_failure
from pagewatch.fetch.urls import Origin, origin_of, parse_url

MAX_IDLE_CONNECTIONS = 100
MAX_IDLE_SECONDS = 90

_MAX_CERTIFICATE_BYTES = 16_384
_CERTIFICATE_SECONDS = 5

_Route = tuple[Origin, Proxy | None]


@dataclass(frozen=True, slots=True)
class HttpRequest:
    method: str
    url: httpx.URL = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    body: bytes | None = field(repr=False)
    proxy: Proxy | None
    deadline: float
    """A time on the monotonic clock."""


@dataclass(slots=True)
class _Connection:
    route: _Route
    stream: Stream
    tls: TlsConnection | None = None
    idle_since: float = 0

    def close(self) -> None:
        self.stream.sock.close()


class _IdleConnections:
    """When there are too many, the route that was used longest ago loses one."""

    def __init__(self) -> None:
        self._idle: dict[_Route, list[_Connection]] = {}
        self._free_places = MAX_IDLE_CONNECTIONS
        self._lock = threading.Lock()

    def take(self, route: _Route) -> _Connection | None:
        while True:
            with self._lock:
                if route not in self._idle:
                    return None
                connection = self._remove(route, -1)
            if time.monotonic() - connection.idle_since < MAX_IDLE_SECONDS and connection.stream.is_reusable():
                return connection
            connection.close()

    def put(self, connection: _Connection) -> None:
        connection.idle_since = time.monotonic()
        with self._lock:
            self._idle[connection.route] = [*self._idle.pop(connection.route, ()), connection]
            self._free_places -= 1
            if self._free_places < 0:
                self._remove(next(iter(self._idle)), 0).close()

    def close(self) -> None:
        """Connections that are still in use find no free place afterwards, and are closed when they come back."""
        with self._lock:
            while self._idle:
                self._remove(next(iter(self._idle)), 0).close()
            self._free_places = 0

    def _remove(self, route: _Route, index: int) -> _Connection:
        connection = self._idle[route].pop(index)
        if not self._idle[route]:
            del self._idle[route]
        self._free_places += 1
        return connection


class Transport:
    """It raises only pagewatch's own errors."""

    def __init__(self, connector: Connector) -> None:
        self._connector = connector
        self._tls = TlsClient()
        self._pool = _IdleConnections()

    @contextlib.contextmanager
    def send(self, request: HttpRequest) -> Iterator[HttpResponse]:
        """The connection is kept for another request if the response's body is read to its end inside the block."""
        origin = origin_of(request.url)
        proxy = request.proxy if request.proxy and request.proxy.serves(origin.host) else None
        target, headers = request.url.raw_path.decode(), request.headers
        if forwarder := _forwarding_proxy(origin, proxy):
            self._connector.check_name(origin.host, request.deadline)
            target, headers = f"http://{request.url.netloc.decode()}{target}", headers | forwarder.headers
        message = encode_request(request.method, target, headers, request.body)
        connection, response = self._on_kept_connection((origin, proxy), message, request) or self._on_new_connection(
            (origin, proxy), message, request
        )
        try:
            if forwarder and response.status == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
                raise credentials_refused(forwarder)
            yield response
        finally:
            if connection.tls:
                self._tls.remember_session(origin, connection.tls)
            if response.leaves_connection_open:
                self._pool.put(connection)
            else:
                connection.close()

    def close(self) -> None:
        self._pool.close()

    def _on_kept_connection(
        self, route: _Route, message: bytes, request: HttpRequest
    ) -> tuple[_Connection, HttpResponse] | None:
        """None if there is none, or if the site closed it just as the request left, which is no fault of the site."""
        if connection := self._pool.take(route):
            with contextlib.suppress(ConnectionBroken):
                response = _exchange(connection, message, request.deadline)
                if response.status != httpx.codes.REQUEST_TIMEOUT:
                    return connection, response
                connection.close()
        return None

    def _on_new_connection(
        self, route: _Route, message: bytes, request: HttpRequest
    ) -> tuple[_Connection, HttpResponse]:
        connection = self._connect(route, request)
        try:
            return connection, _exchange(connection, message, request.deadline)
        except ConnectionBroken as broken:
            host, cause = route[0].host, broken.__context__
            # In TLS 1.3 a server refuses the client only after the client has finished its side of the handshake.
            if isinstance(cause, ssl.SSLError) and "ALERT" in (cause.reason or ""):
                raise tls_failure(host, cause) from None
            raise SiteFailed(f"{host} gave no valid HTTP answer.", code="invalid_response") from None

    def _connect(self, route: _Route, request: HttpRequest) -> _Connection:
        origin, proxy = route
        deadline = request.deadline
        if origin.scheme == "https":
            tls = self._tls.connect(
                origin,
                lambda: self._connector.connect(origin.host, origin.port, deadline, proxy),
                lambda url: self._download_certificate(url, request),
                deadline,
            )
            return _Connection(route, Stream(tls.sock, origin.host, deadline), tls)
        if forwarder := _forwarding_proxy(origin, proxy):
            sock = self._connector.connect_to_proxy(forwarder, deadline)
        else:
            sock = self._connector.connect(origin.host, origin.port, deadline, proxy)
        return _Connection(route, Stream(sock, origin.host, deadline))

    def _download_certificate(self, url: str, cause: HttpRequest) -> bytes:
        target = parse_url(url)
        deadline = min(cause.deadline, time.monotonic() + _CERTIFICATE_SECONDS)
        request = HttpRequest("GET", target, {"Host": target.netloc.decode()}, None, cause.proxy, deadline)
        with self.send(request) as response:
            return response.read_start(_MAX_CERTIFICATE_BYTES, _CERTIFICATE_SECONDS)


def _forwarding_proxy(origin: Origin, proxy: Proxy | None) -> Proxy | None:
    """The proxy, if it is to be handed the request itself, as company proxies seldom tunnel to port 80.

    Such a request has to name its host, so this is done only where the proxy is trusted to resolve names.
    """
    return proxy if proxy and proxy.resolves_names and not proxy.is_socks and origin.scheme == "http" else None


def _exchange(connection: _Connection, message: bytes, deadline: float) -> HttpResponse:
    connection.stream.deadline = deadline
    try:
        with contextlib.suppress(ConnectionBroken):  # A server may answer, and hang up, before it has read the body.
            connection.stream.write(message)
        return HttpResponse(connection.stream, is_to_head=message.startswith(b"HEAD "))
    except BaseException:
        connection.close()
        raise
