"""Start verified TLS on a connection, accepting the servers that browsers accept."""

from __future__ import annotations

import os
import socket
import ssl
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

import certifi

from pagewatch.errors import SiteFailed
from pagewatch.fetch.http.intermediates import Download, fetch_intermediates
from pagewatch.fetch.http.sockets import time_left, timed_out
from pagewatch.fetch.http.tls_errors import ISSUER_MISSING, tls_failure
from pagewatch.fetch.urls import Origin

# Python's suites for TLS 1.2 come first. The rest are the CBC and RSA key exchange suites that browsers still offer.
_CIPHERS = (
    "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AESGCM:kRSA+AESGCM:kRSA+AES:DHE+AES"
    ":!aNULL:!eNULL:!aDSS:!AESCCM:!PSK"
)
# Before these releases, reading `SSLSocket.session` leaks memory (python/cpython#116810).
RESUMES_SESSIONS = sys.version_info >= (3, 13, 1) or (3, 12, 8) <= sys.version_info < (3, 13)
MAX_SESSION_SECONDS = 6 * 3600
"""A resumed session shows no certificate, so this is how long an expired or replaced one can go unnoticed."""
_MAX_REMEMBERED_SITES = 2048
_MAX_COMPLETED_CHAINS = 16  # Each has its own copy of the roots, which takes about a megabyte.

T = TypeVar("T")


class RecentSites(Generic[T]):
    """A value for each site. When there are too many, the site that was stored longest ago is forgotten."""

    def __init__(self) -> None:
        self._values: dict[Origin, T] = {}
        self._lock = threading.Lock()

    def take(self, origin: Origin) -> T | None:
        with self._lock:
            return self._values.pop(origin, None)

    def get(self, origin: Origin) -> T | None:
        return self._values.get(origin)

    def put(self, origin: Origin, value: T) -> None:
        with self._lock:
            self._values[origin] = value
            if len(self._values) > _MAX_REMEMBERED_SITES:
                del self._values[next(iter(self._values))]


@dataclass(frozen=True, slots=True)
class TlsConnection:
    sock: ssl.SSLSocket
    resumable_until: float
    """A time on the monotonic clock, counted from when the certificate was last verified."""


class TlsClient:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sessions = RecentSites[tuple[ssl.SSLSession, float]]()
        self._intermediates = RecentSites[bytes]()
        self._context_with = lru_cache(_MAX_COMPLETED_CHAINS)(_new_context)

    def connect(
        self,
        origin: Origin,
        protocols: Sequence[str],
        open_socket: Callable[[], socket.socket],
        download: Download,
        deadline: float,
    ) -> TlsConnection:
        """`protocols` are the versions of HTTP to offer, by their names in ALPN.

        If the server leaves out an intermediate certificate, it is downloaded and the handshake is repeated.
        """

        def shake_hands(context: ssl.SSLContext, session: ssl.SSLSession | None = None) -> ssl.SSLSocket:
            with open_socket() as plain:  # Wrapping takes the connection over, and leaves nothing to close.
                plain.settimeout(time_left(origin.host, deadline))
                with self._lock:  # Only a context takes the offer, and each socket copies it when it is wrapped.
                    context.set_alpn_protocols(protocols)
                    sock = context.wrap_socket(
                        plain, server_hostname=origin.host.rstrip("."), session=session, do_handshake_on_connect=False
                    )
            try:
                sock.do_handshake()
            except BaseException:
                sock.close()
                raise
            return sock

        try:
            try:
                return self._verified(origin, shake_hands)
            except ssl.SSLCertVerificationError as error:
                self._intermediates.take(origin)
                if error.verify_code not in ISSUER_MISSING:
                    raise
                with shake_hands(_unverified_context()) as probe:  # Nothing is sent on this connection.
                    certificate = probe.getpeercert(binary_form=True) or b""
                if not (intermediates := fetch_intermediates(certificate, download)):
                    raise
            self._intermediates.put(origin, intermediates)
            return self._verified(origin, shake_hands)
        except TimeoutError:
            raise timed_out(origin.host) from None
        except OSError as error:
            self._intermediates.take(origin)
            raise tls_failure(origin.host, error) from None

    def remember_session(self, origin: Origin, connection: TlsConnection) -> None:
        """Call this after a response, since TLS 1.3 sends its session tickets after the handshake."""
        if RESUMES_SESSIONS and time.monotonic() < connection.resumable_until and (session := connection.sock.session):
            self._sessions.put(origin, (session, connection.resumable_until))

    def _verified(self, origin: Origin, shake_hands: Callable[..., ssl.SSLSocket]) -> TlsConnection:
        if intermediates := self._intermediates.get(origin):
            sock = shake_hands(self._context_with(intermediates))
            self._require_trusted_root(sock, origin)
            return TlsConnection(sock, resumable_until=0)
        with self._lock:  # Reading the root certificates costs as much as dozens of fetches, so one thread does it.
            context = self._context
        now = time.monotonic()
        session, until = self._sessions.take(origin) or (None, 0)
        sock = shake_hands(context, session if now < until else None)
        return TlsConnection(sock, until if sock.session_reused else now + MAX_SESSION_SECONDS)

    def _require_trusted_root(self, sock: ssl.SSLSocket, origin: Origin) -> None:
        """Python can add a certificate only as a trusted one, so a downloaded root would otherwise vouch for itself."""
        root = sock._sslobj.get_verified_chain()[-1]  # type: ignore[attr-defined]  # It is public from Python 3.13.
        if ssl.PEM_cert_to_DER_cert(root.public_bytes()) not in self._roots:
            sock.close()
            self._intermediates.take(origin)
            raise SiteFailed(
                f"The certificate of {origin.host} is not trusted: its authority is unknown. "
                "For a private authority, set SSL_CERT_FILE.",
                code="tls_failed",
            )

    @cached_property
    def _context(self) -> ssl.SSLContext:
        return _new_context()

    @cached_property
    def _roots(self) -> frozenset[bytes]:
        return frozenset(self._context.get_ca_certs(binary_form=True))


def _new_context(intermediates: bytes = b"") -> ssl.SSLContext:
    """`ssl.create_default_context` is not used, since from Python 3.13 it refuses authorities that browsers accept."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_ciphers(_CIPHERS)
    file, folder = os.environ.get("SSL_CERT_FILE") or None, os.environ.get("SSL_CERT_DIR") or None
    try:
        context.load_verify_locations(file or (None if folder else certifi.where()), folder)
    except OSError:
        raise SiteFailed(
            "SSL_CERT_FILE does not name a readable file of PEM certificates.", code="tls_failed"
        ) from None
    if intermediates:
        context.load_verify_locations(cadata=intermediates)
    else:
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # The operator may trust an authority below a root.
    return context


def _unverified_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_ciphers(_CIPHERS)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context
