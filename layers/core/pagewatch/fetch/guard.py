"""Which addresses a name leads to, and which of them may be dialled."""

from __future__ import annotations

import contextlib
import re
import socket
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from queue import Empty, SimpleQueue

from pagewatch.errors import AddressRefused, SiteFailed, SiteTimedOut

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network
Resolver = Callable[[str], Sequence[str]]
"""Takes a host name and returns its addresses. Raises OSError if it has none."""
_Inbox = SimpleQueue[tuple[str, Future[Sequence[str]]]]

_IDLE_THREAD_SECONDS = 90

# The ranges are listed here because `ipaddress.is_global` admits several, and differs between releases.
_NOT_PUBLIC = tuple(
    ip_network(network)
    for network in (
        "0.0.0.0/8",  # this host
        "10.0.0.0/8",  # private
        "100.64.0.0/10",  # carrier-grade NAT
        "127.0.0.0/8",  # loopback
        "168.63.129.16/32",  # Azure's host services
        "169.254.0.0/16",  # link-local, with the clouds' metadata services
        "172.16.0.0/12",  # private
        "192.0.0.0/24",  # protocol assignments
        "192.0.2.0/24",  # documentation
        "192.88.99.0/24",  # 6to4 relays
        "192.168.0.0/16",  # private
        "198.18.0.0/15",  # benchmarking
        "198.51.100.0/24",  # documentation
        "203.0.113.0/24",  # documentation
        "224.0.0.0/3",  # multicast, reserved and broadcast
        "::/3",  # below global unicast: loopback, IPv4-mapped, NAT64
        "2001::/23",  # protocol assignments, with Teredo
        "2001:db8::/32",  # documentation
        "2002::/16",  # 6to4
        "3fff::/20",  # documentation
        "4000::/2",  # unassigned
        "8000::/1",  # unique local, link-local and multicast
    )
)
_NAT64 = IPv6Network("64:ff9b::/96")
_LOCAL_NAME = re.compile(r"^[^.]*$|\.(?:localhost|localdomain|local|internal|intranet|lan|home|corp|arpa)$")


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def _is_public(address: Address) -> bool:
    if address in _NAT64:  # On an IPv6-only network, every IPv4 site is reached this way.
        address = IPv4Address(address.packed[-4:])
    return not any(address in network for network in _NOT_PUBLIC)


def _refusal(host: str) -> AddressRefused:
    return AddressRefused(
        f"{host} is a private or reserved address. To allow it, add its network to PAGEWATCH_ALLOW_NETWORKS."
    )


class Guard:
    def __init__(self, allow_networks: Iterable[Network], resolver: Resolver) -> None:
        self._allowed = tuple(allow_networks)
        self._resolver = resolver
        self._admits = lru_cache(maxsize=4096)(self._is_admitted)
        self._lookups: dict[str, tuple[float, Future[Sequence[str]]]] = {}
        self._idle_threads: list[_Inbox] = []
        self._lock = threading.Lock()

    def addresses(self, host: str, timeout: float, *, since_first_asked: bool = False) -> list[str]:
        """The host's addresses that may be dialled. A host with one stray private record keeps its other addresses.

        With `since_first_asked`, the time that others have already waited for this name counts toward `timeout`.
        """
        found = self.unchecked_addresses(host, timeout, since_first_asked=since_first_asked)
        admitted = [address for address in found if self._admits(address)]
        if not admitted:
            raise _refusal(host)
        return admitted

    def check_name(self, host: str, timeout: float) -> None:
        """Check a host that a proxy will resolve for itself, as far as this machine can tell.

        The proxy may pick any of the addresses, so all must pass. A name that does not resolve here passes unless it
        is of a kind that only a local network has.
        """
        try:
            found = self.unchecked_addresses(host, timeout, since_first_asked=True)
        except SiteFailed:
            if _LOCAL_NAME.search(host.removesuffix(".")):
                raise _refusal(host) from None
        else:
            if not all(map(self._admits, found)):
                raise _refusal(host)

    def unchecked_addresses(self, host: str, timeout: float, *, since_first_asked: bool = False) -> list[str]:
        """All of the host's addresses. Only a host that the operator chose, such as a proxy, is dialled from these."""
        is_literal = ":" in host or host.rpartition(".")[2].isdigit()
        return [host] if is_literal else list(dict.fromkeys(self._look_up(host, timeout, since_first_asked)))

    def _is_admitted(self, text: str) -> bool:
        address = ip_address(text)
        return _is_public(address) or any(address in network for network in self._allowed)

    def _look_up(self, host: str, timeout: float, since_first_asked: bool) -> Sequence[str]:
        """The system's resolver has no timeout, so it runs in a thread, which callers for the same name share."""
        with self._lock:
            if host not in self._lookups:
                answer: Future[Sequence[str]] = Future()
                (self._idle_threads.pop() if self._idle_threads else self._start_thread()).put((host, answer))
                self._lookups[host] = time.monotonic(), answer
            asked_at, answer = self._lookups[host]
        try:
            found = answer.result(timeout - (time.monotonic() - asked_at if since_first_asked else 0))
        except TimeoutError:
            raise SiteTimedOut(f"Looking up the name {host} took too long.") from None
        if not found:
            raise SiteFailed(f"The name {host} does not resolve. Check its spelling.", code="dns_failed")
        return found

    def _start_thread(self) -> _Inbox:
        """An executor's threads would keep the process from ending until a hanging look-up had returned."""
        inbox: _Inbox = SimpleQueue()
        threading.Thread(target=self._serve, args=(inbox,), name="pagewatch-dns", daemon=True).start()
        return inbox

    def _serve(self, inbox: _Inbox) -> None:
        """A thread waits a while for another name, since starting one costs a tenth of a plain fetch."""
        while True:
            try:
                host, answer = inbox.get(timeout=_IDLE_THREAD_SECONDS)
            except Empty:
                with self._lock:
                    if inbox in self._idle_threads:
                        self._idle_threads.remove(inbox)
                        return
                continue
            found: Sequence[str] = ()
            with contextlib.suppress(Exception):  # However the resolver fails, the name has no addresses.
                found = self._resolver(host)
            with self._lock:
                del self._lookups[host]
                self._idle_threads.append(inbox)
            answer.set_result(found)
