"""Open a TCP connection to a site, directly or through a proxy, at an address that the guard admits.

The browser's gate needs the bare socket, and httpx's proxy support would give the proxy a name that no one has checked.
"""

from __future__ import annotations

import socket

import httpx

from pagewatch.errors import SiteFailed, SiteTimedOut
from pagewatch.fetch.guard import Guard
from pagewatch.fetch.http.http1 import MAX_HEAD_BYTES, encode_head
from pagewatch.fetch.http.proxies import Proxy
from pagewatch.fetch.http.sockets import (
    ConnectionBroken,
    Dialler,
    Stream,
    dial_any,
    in_dialling_order,
    time_left,
    timed_out,
)
from pagewatch.fetch.urls import host_and_port

_LOCAL_LOOK_UP_SECONDS = 2
"""How long to wait for this machine's resolver where a proxy resolves names. On such networks it may never answer."""


class _SiteUnreachable(SiteFailed):
    """The proxy works but could not reach one address, so another is worth trying."""

    code = "connect_failed"


class Connector:
    """Dials only addresses that the guard has just admitted, so a name cannot change its answer in between."""

    def __init__(self, guard: Guard, dialler: Dialler) -> None:
        self._guard = guard
        self._dialler = dialler

    def connect(self, host: str, port: int, deadline: float, proxy: Proxy | None) -> socket.socket:
        if proxy:
            return self._connect_through(proxy, host, port, deadline)
        addresses = self._guard.addresses(host, time_left(host, deadline))
        try:
            return dial_any(self._dialler, addresses, port, time_left(host, deadline))
        except TimeoutError:
            raise SiteTimedOut(f"{host} did not accept a connection on port {port} in the time allowed.") from None
        except OSError as error:
            reason = error.strerror or "no connection"
            raise SiteFailed(f"Could not connect to {host} on port {port}: {reason}.", code="connect_failed") from None

    def check_name(self, host: str, deadline: float) -> None:
        """Raise AddressRefused for a host that must not be given to a proxy that resolves names."""
        self._guard.check_name(host, min(_LOCAL_LOOK_UP_SECONDS, time_left(host, deadline) / 2))

    def connect_to_proxy(self, proxy: Proxy, deadline: float) -> socket.socket:
        """The operator chose the proxy, so it may be at a private address."""
        addresses = self._addresses_of(proxy, deadline)
        try:
            return dial_any(self._dialler, addresses, proxy.port, time_left(_subject(proxy), deadline))
        except OSError as error:
            raise proxy_failure(proxy, f"cannot be reached: {error.strerror or 'no answer'}") from None

    def _connect_through(self, proxy: Proxy, host: str, port: int, deadline: float) -> socket.socket:
        *earlier, last = self._targets(proxy, host, deadline)
        tunnel = self._socks_tunnel if proxy.is_socks else self._http_tunnel
        for target in earlier:
            try:
                return tunnel(proxy, target, port, deadline)
            except _SiteUnreachable:
                continue
        return tunnel(proxy, last, port, deadline)

    def _targets(self, proxy: Proxy, host: str, deadline: float) -> list[str]:
        """What to ask the proxy to connect to: the host's name, or the addresses that the guard admits."""
        if proxy.resolves_names:
            self.check_name(host, deadline)
            return [host]
        try:
            return in_dialling_order(self._guard.addresses(host, time_left(host, deadline)))
        except SiteFailed as error:
            advice = f'If only the proxy "{proxy.name}" can resolve outside names, add ?dns=proxy to its URL.'
            raise type(error)(f"{error.message} {advice}", code=error.code) from None

    def _http_tunnel(self, proxy: Proxy, target: str, port: int, deadline: float) -> socket.socket:
        authority = host_and_port(target, port)
        stream = Stream(self.connect_to_proxy(proxy, deadline), _subject(proxy), deadline)
        try:
            fields = httpx.Headers({"Host": authority, **proxy.headers}).raw
            stream.write(encode_head("CONNECT", authority.encode(), fields))
            _check_tunnel(proxy, _read_tunnel_status(stream), authority)
        except ConnectionBroken:
            stream.sock.close()
            raise proxy_failure(proxy, "gave no valid HTTP answer") from None
        except SiteFailed:
            stream.sock.close()
            raise
        return stream.sock

    def _socks_tunnel(self, proxy: Proxy, target: str, port: int, deadline: float) -> socket.socket:
        from python_socks import ProxyError, ProxyTimeoutError, ProxyType
        from python_socks.sync import Proxy as SocksClient

        address = in_dialling_order(self._addresses_of(proxy, deadline))[0]
        client = SocksClient(ProxyType.SOCKS5, address, proxy.port, proxy.username, proxy.password, rdns=True)
        try:
            return client.connect(target, port, time_left(target, deadline))
        except ProxyTimeoutError:
            raise timed_out(_subject(proxy)) from None
        except ProxyError as error:
            if error.error_code is None:  # Only the answer to the request to connect has a code.
                raise proxy_failure(proxy, f"failed: {error}") from None
            raise _SiteUnreachable(f"{_subject(proxy)} did not connect to {target}: {error}.") from None
        except OSError:
            raise proxy_failure(proxy, "cannot be reached") from None

    def _addresses_of(self, proxy: Proxy, deadline: float) -> list[str]:
        try:
            return self._guard.unchecked_addresses(proxy.host, time_left(proxy.host, deadline))
        except SiteFailed:
            raise proxy_failure(proxy, "has a host name that does not resolve") from None


def proxy_failure(proxy: Proxy, fault: str) -> SiteFailed:
    return SiteFailed(f"{_subject(proxy)} {fault}.", code="proxy_failed")


def credentials_refused(proxy: Proxy) -> SiteFailed:
    return proxy_failure(proxy, "refused access. Check the user name and password in its URL")


def _subject(proxy: Proxy) -> str:
    return f'The proxy "{proxy.name}"'


def _read_tunnel_status(stream: Stream) -> int:
    """The answer is read a byte at a time, because whatever follows it belongs to the site."""
    head = bytearray()
    while not head.endswith((b"\n\r\n", b"\n\n")):
        if len(head) > MAX_HEAD_BYTES or not (byte := stream.read(1)):
            raise ConnectionBroken
        head += byte
    status = head.partition(b" ")[2][:3]
    if not head.startswith(b"HTTP/") or not status.isdigit():
        raise ConnectionBroken
    return int(status)


def _check_tunnel(proxy: Proxy, status: int, authority: str) -> None:
    if status in (401, 407):  # Tinyproxy answers a wrong password with 401.
        raise credentials_refused(proxy)
    if status >= 500:
        raise _SiteUnreachable(f"{_subject(proxy)} could not reach {authority}, and answered HTTP {status}.")
    if not 200 <= status < 300:
        advice = ". If it takes only host names, or tunnels only to port 443, add ?dns=proxy to its URL"
        raise proxy_failure(
            proxy, f"refused to connect to {authority} with HTTP {status}{'' if proxy.resolves_names else advice}"
        )
