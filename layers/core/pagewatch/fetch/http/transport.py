"""The transport under `httpx.Client`: it sends one request, on a kept connection or on one that the guard admits.

httpx's own transport looks names up for itself, has no deadline for a whole response, and refuses sloppy responses.
libcurl refuses some too (see http1.py), and pycurl's wheels would add 17 MB (x86-64) or 21 MB (arm64) to a layer.

HTTP/2 is offered only to a site that has refused HTTP/1.1. A check makes one request on its connection, and so gains
nothing from HTTP/2, which costs about a fifth more CPU.
"""

from __future__ import annotations

import contextlib
import re
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import httpx

from pagewatch.errors import AddressRefused, BadRequest, SiteFailed
from pagewatch.fetch.http.connector import Connector, credentials_refused
from pagewatch.fetch.http.http1 import Http1Exchange
from pagewatch.fetch.http.proxies import Proxy
from pagewatch.fetch.http.response import HttpResponse
from pagewatch.fetch.http.sockets import ConnectionBroken, Stream
from pagewatch.fetch.http.tls import RecentSites, TlsClient, TlsConnection
from pagewatch.fetch.http.tls_errors import VersionRefused, tls_failure
from pagewatch.fetch.urls import Origin, origin_of, parse_url

if TYPE_CHECKING:
    from pagewatch.fetch.http.http2 import Http2Connection, Http2Exchange

MAX_IDLE_CONNECTIONS = 100
MAX_IDLE_SECONDS = 90

_MAX_CERTIFICATE_BYTES = 16_384
_CERTIFICATE_SECONDS = 5
_VERSION_REFUSED = (426, 505)

_HEADER_LINE = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+: [^\x00\r\n]*")

_Route = tuple[Origin, Proxy | None]


def new_request(
    method: str, url: httpx.URL, headers: Mapping[str, str], body: bytes | None, proxy: Proxy | None, deadline: float
) -> httpx.Request:
    """A request that `GuardedTransport` can send. `deadline` is a time on the monotonic clock."""
    if not all(_HEADER_LINE.fullmatch(f"{name}: {value}") for name, value in headers.items()):
        raise BadRequest("headers: a name or value has a character that HTTP does not allow.")
    fields = [(name.encode(), value.encode("latin-1", "replace")) for name, value in headers.items()]
    if method != "GET":
        fields.append((b"Content-Length", b"%d" % len(body or b"")))
    # With `timeout` set, the client adds none of its own, which would start again at each read.
    extensions: dict[str, object] = {"proxy": proxy, "deadline": deadline, "timeout": {}}
    return httpx.Request(method, url, headers=fields, stream=httpx.ByteStream(body or b""), extensions=extensions)


@dataclass(slots=True)
class _Connection:
    route: _Route
    stream: Stream
    tls: TlsConnection | None = None
    http2: Http2Connection | None = None
    idle_since: float = 0

    def exchange(self, request: httpx.Request) -> Http1Exchange | Http2Exchange:
        """Send the request and read the head of its response. The connection is closed if that fails."""
        self.stream.deadline = request.extensions["deadline"]
        body = b"" if request.method == "GET" else request.read()
        try:
            if self.http2:
                return self.http2.exchange(request, body)
            target = request.url.raw_path
            if forwarder := _forwarding_proxy(*self.route):
                target = b"http://" + request.url.netloc + target
                request.headers.update(forwarder.headers)
            return Http1Exchange(self.stream, request, target, body)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.stream.sock.close()


@dataclass(slots=True)
class _Body(httpx.SyncByteStream):
    connection: _Connection
    exchange: Http1Exchange | Http2Exchange
    release: Callable[[_Body], None]
    is_broken: bool = False

    def __iter__(self) -> Iterator[bytes]:
        try:
            yield from self.exchange.pieces()
        except ConnectionBroken:
            self.is_broken = True
            raise SiteFailed(
                f"{self.connection.stream.host} broke off before the end of its answer.", code="incomplete_response"
            ) from None

    def close(self) -> None:
        self.release(self)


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


class GuardedTransport(httpx.BaseTransport):
    """It takes requests from `new_request`, and raises only pagewatch's own errors."""

    def __init__(self, connector: Connector) -> None:
        self._connector = connector
        self._tls = TlsClient()
        self._pool = _IdleConnections()
        self._uses_http2 = RecentSites[bool]()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        origin, proxy = origin_of(request.url), request.extensions["proxy"]
        route = origin, proxy if proxy and proxy.serves(origin.host) else None
        if forwarder := _forwarding_proxy(*route):
            self._connector.check_name(origin.host, request.extensions["deadline"])
        body = self._on_kept_connection(route, request) or self._on_new_connection(route, request)
        if self._may_want_http2(body) and (second := self._in_other_version(route, request, had_http2=False)):
            body.close()
            body = second
        exchange = body.exchange
        if forwarder and exchange.status == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
            body.close()
            raise credentials_refused(forwarder)
        extensions = {"http_version": exchange.version, "length": exchange.length, "stream": body.connection.stream}
        return httpx.Response(exchange.status, headers=exchange.fields, stream=body, extensions=extensions)

    def close(self) -> None:
        self._pool.close()

    def _release(self, body: _Body) -> None:
        connection = body.connection
        if connection.tls:
            self._tls.remember_session(connection.route[0], connection.tls)
        if connection.http2 and body.is_broken:
            self._uses_http2.take(connection.route[0])
        if body.exchange.leaves_connection_open:
            self._pool.put(connection)
        else:
            connection.close()

    def _on_kept_connection(self, route: _Route, request: httpx.Request) -> _Body | None:
        """None if there is none, or if the site closed it just as the request left, which is no fault of the site."""
        if connection := self._pool.take(route):
            with contextlib.suppress(ConnectionBroken):
                exchange = connection.exchange(request)
                if exchange.status != httpx.codes.REQUEST_TIMEOUT:
                    return _Body(connection, exchange, self._release)
                connection.close()
        return None

    def _on_new_connection(self, route: _Route, request: httpx.Request) -> _Body:
        origin, had_http2 = route[0], False
        try:
            connection = self._connect(route, request, offer_http2=bool(self._uses_http2.get(origin)))
            had_http2 = connection.http2 is not None
            return self._first_exchange(connection, request)
        except SiteFailed as error:
            may_be_version = error.code == "invalid_response" or isinstance(error, VersionRefused)
            if not may_be_version or not (body := self._in_other_version(route, request, had_http2=had_http2)):
                raise
            if had_http2 and body.exchange.status in _VERSION_REFUSED:  # The first failure is the one that matters.
                body.close()
                raise
            return body

    def _may_want_http2(self, body: _Body) -> bool:
        """Some sites answer HTTP/1.1 with 403. That status has many other causes, so it is looked into only once."""
        if body.exchange.status == httpx.codes.FORBIDDEN:
            return not body.connection.http2 and self._uses_http2.get(body.connection.route[0]) is not False
        return not body.connection.http2 and body.exchange.status in _VERSION_REFUSED

    def _in_other_version(self, route: _Route, request: httpx.Request, *, had_http2: bool) -> _Body | None:
        """None if that fails too. The request is not repeated to a server that speaks only one version."""
        origin = route[0]
        if origin.scheme != "https":
            return None
        self._uses_http2.take(origin)
        with contextlib.suppress(SiteFailed, AddressRefused):
            connection = self._connect(route, request, offer_http2=not had_http2)
            if not had_http2:
                self._uses_http2.put(origin, connection.http2 is not None)
            if had_http2 or connection.http2:
                return self._first_exchange(connection, request)
            connection.close()
        return None

    def _first_exchange(self, connection: _Connection, request: httpx.Request) -> _Body:
        try:
            return _Body(connection, connection.exchange(request), self._release)
        except ConnectionBroken as broken:
            host, cause = connection.stream.host, broken.__context__
            # In TLS 1.3 a server refuses the client only after the client has finished its side of the handshake.
            if isinstance(cause, ssl.SSLError) and "ALERT" in (cause.reason or ""):
                raise tls_failure(host, cause) from None
            raise SiteFailed(f"{host} gave no valid HTTP answer.", code="invalid_response") from None

    def _connect(self, route: _Route, request: httpx.Request, *, offer_http2: bool) -> _Connection:
        origin, proxy = route
        deadline = request.extensions["deadline"]
        if origin.scheme == "https":
            tls = self._tls.connect(
                origin,
                ["h2", "http/1.1"] if offer_http2 else ["http/1.1"],
                lambda: self._connector.connect(origin.host, origin.port, deadline, proxy),
                lambda url: self._download_certificate(url, request),
                deadline,
            )
            connection = _Connection(route, Stream(tls.sock, origin.host, deadline), tls)
            if tls.sock.selected_alpn_protocol() == "h2":
                from pagewatch.fetch.http.http2 import Http2Connection

                connection.http2 = Http2Connection(connection.stream)
            return connection
        if forwarder := _forwarding_proxy(origin, proxy):
            sock = self._connector.connect_to_proxy(forwarder, deadline)
        else:
            sock = self._connector.connect(origin.host, origin.port, deadline, proxy)
        return _Connection(route, Stream(sock, origin.host, deadline))

    def _download_certificate(self, url: str, cause: httpx.Request) -> bytes:
        target = parse_url(url)
        deadline = min(cause.extensions["deadline"], time.monotonic() + _CERTIFICATE_SECONDS)
        request = new_request(
            "GET", target, {"Host": target.netloc.decode()}, None, cause.extensions["proxy"], deadline
        )
        with contextlib.closing(self.handle_request(request)) as response:
            return HttpResponse(response).read_start(_MAX_CERTIFICATE_BYTES, _CERTIFICATE_SECONDS)


def _forwarding_proxy(origin: Origin, proxy: Proxy | None) -> Proxy | None:
    """The proxy, if it is to be handed the request itself, as company proxies seldom tunnel to port 80.

    Such a request has to name its host, so this is done only where the proxy is trusted to resolve names.
    """
    return proxy if proxy and proxy.resolves_names and not proxy.is_socks and origin.scheme == "http" else None
