"""The cookies that sites set for one job, under the rules of RFC 6265, and the text in which the job keeps them.

`http.cookiejar` follows older rules: it sends a host's cookie to its subdomains, and knows no cookie prefixes.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from pagewatch.fetch.http.response import parse_http_date
from pagewatch.fetch.urls import Origin

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

MAX_SAVED_CHARS = 8000
"""Few servers accept a longer Cookie header."""

_MAX_COOKIE_CHARS = 4096  # The limit in browsers, for the name and value together.
_MAX_COOKIES = 180  # Browsers' limit for one site.
_MAX_AGE = re.compile(r"-?[0-9]{1,18}")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_IP_ADDRESS = re.compile(r"[0-9.]+|.*:.*")


class Cookie(NamedTuple):
    name: str
    value: str
    domain: str
    """With a leading dot, the cookie goes to subdomains too."""
    path: str
    secure: bool
    expires: int | None
    """In seconds since 1970. A cookie for the browser's session has none, and lasts until it is replaced."""

    def goes_to(self, origin: Origin, path: str) -> bool:
        on_host = f".{origin.host}".endswith(self.domain) if self.domain[0] == "." else origin.host == self.domain
        on_path = path == self.path or path.startswith(self.path.removesuffix("/") + "/")
        return on_host and on_path and (_is_secure(origin) or not self.secure)

    def is_live(self, now: float) -> bool:
        return self.expires is None or self.expires > now


class CookieJar:
    """Saved cookies are used only under the `owner` that saved them, which stands for the job's credentials."""

    def __init__(self, saved: str = "", owner: str = "") -> None:
        self._owner = owner
        self._cookies: dict[tuple[str, str, str], Cookie] = {}
        saved_owner, *rows = json.loads(saved) if saved else [owner]
        now = time.time()
        for cookie in map(Cookie._make, rows if saved_owner == owner else ()):
            if cookie.is_live(now):
                self.put(cookie)

    def __iter__(self) -> Iterator[Cookie]:
        return iter(self._cookies.values())

    def __len__(self) -> int:
        return len(self._cookies)

    def receive(self, set_cookies: Iterable[str], origin: Origin, path: str) -> None:
        for line in set_cookies:
            if cookie := _parse(line, origin, path):
                self.put(cookie)

    def header(self, origin: Origin, path: str, own: str) -> str:
        """The Cookie header. A cookie that the site has set or deleted replaces the one of that name in `own`."""
        matching = [cookie for cookie in self._cookies.values() if cookie.goes_to(origin, path)]
        if not matching:
            return own
        replaced, now = {cookie.name for cookie in matching}, time.time()
        pairs = [pair.strip() for pair in own.split(";") if pair.strip() and _name_of(pair) not in replaced]
        matching.sort(key=lambda cookie: -len(cookie.path))
        return "; ".join(pairs + [f"{cookie.name}={cookie.value}" for cookie in matching if cookie.is_live(now)])

    def save(self, own: str) -> str:
        """If not all fit, those that replace a cookie in `own` are kept first, and then the newest."""
        now = time.time()
        live = [cookie for cookie in self._cookies.values() if cookie.is_live(now)]
        if not live:
            return ""
        if len(text := _to_json([self._owner, *live])) <= MAX_SAVED_CHARS:
            return text
        kept = _those_that_fit(live, {_name_of(pair) for pair in own.split(";")}, len(_to_json([self._owner])))
        return _to_json([self._owner, *(cookie for cookie in live if cookie in kept)])

    def put(self, cookie: Cookie) -> None:
        # Browsers keep a host's cookie beside its domain's. Here the newer wins, so a stale session is never sent.
        key = (cookie.name, cookie.domain.lstrip("."), cookie.path)
        self._cookies.pop(key, None)
        self._cookies[key] = cookie
        if len(self._cookies) > _MAX_COOKIES:
            del self._cookies[next(iter(self._cookies))]


def _those_that_fit(cookies: list[Cookie], first: Collection[str], used: int) -> set[Cookie]:
    kept = set()
    newest_first = cookies[::-1]
    for cookie in sorted(newest_first, key=lambda cookie: cookie.name not in first):
        size = len(_to_json(cookie)) + len(",")
        if used + size <= MAX_SAVED_CHARS:
            kept.add(cookie)
            used += size
    return kept


def _parse(line: str, origin: Origin, request_path: str) -> Cookie | None:
    """None for a cookie that a browser would refuse."""
    pair, *rest = line.split(";")
    name, equals, value = (part.strip(" \t") for part in pair.partition("="))
    if not name or not equals or len(name) + len(value) > _MAX_COOKIE_CHARS or _CONTROL.search(pair):
        return None
    attributes = {_name_of(attribute).lower(): attribute.partition("=")[2].strip() for attribute in rest}
    domain = _domain(attributes.get("domain", "").removeprefix(".").lower(), origin.host)
    path, secure = attributes.get("path", ""), "secure" in attributes
    if not path.startswith("/"):
        path = request_path.rpartition("/")[0] or "/"
    if domain is None or (secure and not _is_secure(origin)):
        return None
    if name.lower().startswith(("__secure-", "__host-")) and not secure:
        return None
    if name.lower().startswith("__host-") and (domain, path) != (origin.host, "/"):
        return None
    return Cookie(name, value, domain, path, secure, _expiry(attributes))


def _domain(declared: str, host: str) -> str | None:
    """No site may set a cookie for a public suffix, such as co.uk or github.io, or for a domain beyond its own one."""
    if not declared:
        return host
    if not f".{host}".endswith(f".{declared}"):
        return None
    site = None if _IP_ADDRESS.fullmatch(host) else _public_suffixes().privatesuffix(host)
    if site and f".{declared.removesuffix('.')}".endswith(f".{site}"):
        return f".{declared}"
    return host if declared == host else None


@cache
def _public_suffixes() -> PublicSuffixList:
    """Reading the list takes about 30 ms, so that waits for the first cookie that names a domain."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def _expiry(attributes: dict[str, str]) -> int | None:
    if _MAX_AGE.fullmatch(attributes.get("max-age", "")):
        seconds = int(attributes["max-age"])
        return round(time.time()) + seconds if seconds > 0 else 0
    date = parse_http_date(attributes["expires"]) if "expires" in attributes else None
    return None if date is None else int(date)


def _is_secure(origin: Origin) -> bool:
    """Like browsers, this counts the machine itself as secure without TLS."""
    return origin.scheme == "https" or origin.host in ("localhost", "127.0.0.1", "::1")


def _name_of(pair: str) -> str:
    return pair.partition("=")[0].strip()


def _to_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
