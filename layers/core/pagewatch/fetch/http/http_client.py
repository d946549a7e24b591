"""Fetch pages, post webhooks and open connections, to public addresses only."""

from __future__ import annotations

import contextlib
import socket
import time
from collections.abc import Iterable, Mapping

from pagewatch.domain.document import Document, PageRequest
from pagewatch.errors import BadRequest, NeedsBrowser, SiteFailed, StoreFailed
from pagewatch.fetch.fetcher import ReserveMemory, WebhookResponse, no_memory_limit
from pagewatch.fetch.guard import Guard, Network, Resolver, resolve
from pagewatch.fetch.http.connector import Connector
from pagewatch.fetch.http.page_fetch import PageFetch, discard_body
from pagewatch.fetch.http.proxies import Proxies
from pagewatch.fetch.http.request_chain import Hop, RequestChain
from pagewatch.fetch.http.sender import Sender
from pagewatch.fetch.http.sockets import Dialler, dial
from pagewatch.fetch.http.status_errors import retry_after
from pagewatch.fetch.http.transport import GuardedTransport
from pagewatch.fetch.urls import host_and_port, origin_of, parse_url

LOOK_UP_SECONDS = 3


class HttpClient:
    """A `Fetcher` and a `WebhookPoster`. Make one for the process, as it keeps connections open."""

    def __init__(
        self,
        allow_networks: Iterable[Network],
        *,
        proxies: Proxies | None = None,
        resolver: Resolver = resolve,
        dialler: Dialler = dial,
    ) -> None:
        self._guard = Guard(allow_networks, resolver)
        self._proxies = proxies or Proxies()
        self._connector = Connector(self._guard, dialler)
        self._sender = Sender(GuardedTransport(self._connector))

    def check_address(self, url: str) -> None:
        """Refuse a URL that cannot work. A name that does not resolve passes, as each connection is checked again."""
        host = origin_of(parse_url(url)).host
        with contextlib.suppress(SiteFailed):
            self._guard.addresses(host, LOOK_UP_SECONDS, since_first_asked=True)

    def check_browser(self) -> None:
        raise NeedsBrowser("The page needs a browser, and only plain HTTP is used here.")

    def check_proxy(self, name: str) -> None:
        self._proxies.find(name)

    def proxy_url(self, name: str | None) -> str | None:
        """The URL of the named or default proxy, with its password, for a renderer that cannot read it itself."""
        proxy = self._proxies.find(name)
        return proxy.url if proxy else None

    def fetch(self, request: PageRequest, timeout: float, reserve: ReserveMemory = no_memory_limit) -> Document:
        """`timeout` covers name look-ups, redirects, frames and the whole body."""
        chain = RequestChain(request, self._proxies.find(request.proxy), time.monotonic() + timeout)
        return PageFetch(self._sender, chain, request, reserve).run()

    def post(self, url: str, body: bytes, headers: Mapping[str, str], timeout: float) -> WebhookResponse:
        """Any status is an answer, and a redirect is not followed."""
        try:
            proxy = self._proxies.find(None)
        except (BadRequest, StoreFailed) as error:
            # A delivery that fails in this way is tried again, so the alert outlasts a slip in the configuration.
            raise SiteFailed(error.message, code="proxy_failed") from None
        chain = RequestChain(PageRequest(url, tuple(headers.items())), proxy, time.monotonic() + timeout)
        with self._sender.send(chain.request(Hop(chain.first.url, "POST", body), {})) as response:
            discard_body(response)
        return WebhookResponse(response.status, retry_after(response.headers))

    def connect(self, host: str, port: int, timeout: float, proxy: str | None = None) -> socket.socket:
        """`host` is a name or an IP address, and is held to the same rules as the host of a URL."""
        if any(character in host for character in "/?#@"):
            raise BadRequest("The host is no valid name or address.", code="invalid_url")
        host = origin_of(parse_url(f"http://{host_and_port(host.strip('[]'), port)}")).host
        chosen = self._proxies.find(proxy)
        route = chosen if chosen and chosen.serves(host) else None
        return self._connector.connect(host, port, time.monotonic() + timeout, route)

    def close(self) -> None:
        self._sender.close()
