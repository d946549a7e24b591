"""What the requests of one fetch send: which headers, credentials, cookies and body go to which origin."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import httpx

from pagewatch import __version__
from pagewatch.domain.document import PageRequest
from pagewatch.domain.job import JobSettings
from pagewatch.domain.request import mask_secrets
from pagewatch.errors import AddressRefused, BadRequest, SiteFailed
from pagewatch.fetch.http.cookie_jar import Cookie, CookieJar
from pagewatch.fetch.http.proxies import Proxy, basic_auth
from pagewatch.fetch.http.response import HttpResponse
from pagewatch.fetch.http.transport import new_request
from pagewatch.fetch.http.unpack import ACCEPT_ENCODING
from pagewatch.fetch.urls import Origin, decode_url_header, join_url, origin_of, parse_url

USER_AGENT = f"Mozilla/5.0 (compatible; pagewatch/{__version__}; page change monitor)"
MAX_REDIRECTS = 20

_DEFAULTS = {"User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": ACCEPT_ENCODING}
# Headers copied from a browser include these. They describe the browser's request, and would corrupt ours.
_FRAMING = {"Content-Length", "Transfer-Encoding", "Connection", "Upgrade", "Expect"}
# These say which form of a page is wanted, and are no secrets. Any other header may be one.
PUBLIC_HEADER = re.compile(
    r"User-Agent|Accept(?:-Language|-Encoding|-Charset)?|Cache-Control|Pragma|Range|Dnt|Upgrade-Insecure-Requests"
    r"|Sec-(?:Ch-.*|Fetch-.*|Gpc)"
)
_FORM = re.compile(rb"[^\s=&]+=")


@dataclass(frozen=True, slots=True)
class Hop:
    """One request of a fetch: the first, or one that a redirect, a refresh or a frame leads to."""

    url: httpx.URL = field(repr=False)
    method: str = "GET"
    body: bytes | None = field(default=None, repr=False)
    redirects: int = 0


class RequestChain:
    """It lives for one fetch or one webhook."""

    def __init__(self, page: PageRequest, proxy: Proxy | None, deadline: float) -> None:
        self._proxy = proxy
        self._deadline = deadline
        self._public = dict(_DEFAULTS)
        self._private: dict[str, str] = {}
        url = parse_url(page.url)
        if url.userinfo:
            self._private["Authorization"] = basic_auth(url.username, url.password)
            url = url.copy_with(userinfo=b"")
        for given_name, value in page.headers:
            if (name := given_name.strip().title()) not in _FRAMING:
                (self._public if PUBLIC_HEADER.fullmatch(name) else self._private)[name] = value.strip()
        body = None if page.body is None or page.method == "GET" else page.body.encode(errors="replace")
        self.first = Hop(url, page.method, body)
        home = origin_of(url)
        is_plain_http = (home.scheme, home.port) == ("http", 80)
        self._trusted = {home, Origin("https", home.host, 443)} if is_plain_http else {home}
        # Saved cookies belong to one sign-in. They must not override the cookies of a job that is given new ones.
        self._cookie_owner = hashlib.sha256(repr((home, sorted(self._private.items()), body)).encode()).hexdigest()[:12]
        self.jar = CookieJar(page.site_cookies, self._cookie_owner)
        self.has_saved_cookies = bool(self.jar)

    @property
    def site_cookies(self) -> str:
        return self.jar.save(self._private.get("Cookie", ""))

    def secrets(self) -> list[str]:
        """Everything that this fetch sends and that must not be shown, should a site repeat it."""
        body = (self.first.body or b"").decode(errors="replace")
        return [*self._private.values(), *(cookie.value for cookie in self.jar), self.first.url.query.decode(), body]

    def replace_cookies(self, saved: str = "") -> str:
        """Go on with these cookies of the site's, or with none. Returns the ones that were held until now."""
        previous, self.jar = self.site_cookies, CookieJar(saved, self._cookie_owner)
        return previous

    def request(self, hop: Hop, extra_headers: dict[str, str]) -> httpx.Request:
        origin = origin_of(hop.url)
        private = self._private if origin in self._trusted else {}
        headers = {"Host": hop.url.netloc.decode(), **self._public, **private, **extra_headers}
        own_cookies = headers.pop("Cookie", "")
        if cookies := self.jar.header(origin, _path_of(hop.url), own_cookies) if self.jar else own_cookies:
            headers["Cookie"] = cookies
        if hop.body:
            headers.setdefault("Content-Type", _content_type_of(hop.body))
        elif hop.method != self.first.method:
            headers.pop("Content-Type", None)
        return new_request(hop.method, hop.url, headers, hop.body, self._proxy, self._deadline)

    def keep_cookies(self, hop: Hop, response: HttpResponse) -> None:
        if response.set_cookies:
            self.jar.receive(response.set_cookies, origin_of(hop.url), _path_of(hop.url))

    def set_cookies(self, url: httpx.URL, lines: Iterable[str]) -> None:
        """Keep cookies that a script on the page at `url` sets."""
        self.jar.receive(lines, origin_of(url), _path_of(url))

    def cookies_for(self, url: httpx.URL) -> str:
        """Those of the site's cookies that a request for `url` would be sent."""
        return self.jar.header(origin_of(url), _path_of(url), "") if self.jar else ""

    def after_redirect(self, hop: Hop, response: HttpResponse) -> Hop:
        try:
            url = join_url(str(hop.url), decode_url_header(response.headers["location"]))
        except AddressRefused:
            raise
        except BadRequest:
            raise SiteFailed(
                "The site redirects to something that is no valid http or https URL.", code="bad_redirect"
            ) from None
        following = next_hop(hop, url)
        if not _repeats_request(hop, response.status, url):
            return following
        if hop.body and origin_of(url) not in self._trusted:
            raise SiteFailed(
                f"The site redirects the request to {url.scheme}://{url.netloc.decode()}, and its body is never sent "
                "to another origin. If you trust that address, watch it instead.",
                code="bad_redirect",
            )
        return replace(following, method=hop.method, body=hop.body)


def has_credentials(settings: JobSettings) -> bool:
    """Any header that is not known to be public may be one, and so may a key in the address."""
    has_private_header = any(not PUBLIC_HEADER.fullmatch(name.title()) for name, _ in settings.request_headers())
    return has_private_header or mask_secrets(settings.url) != settings.url


def saved_cookies(page: PageRequest) -> list[Cookie]:
    """The cookies in `page.site_cookies` that still hold, for a browser to start with."""
    return list(RequestChain(page, None, 0).jar)


def save_cookies(page: PageRequest, cookies: Iterable[Cookie]) -> str:
    """The `site_cookies` for the cookies that a browser ended with."""
    chain = RequestChain(replace(page, site_cookies=""), None, 0)
    for cookie in cookies:
        chain.jar.put(cookie)
    return chain.site_cookies


def next_hop(hop: Hop, url: httpx.URL) -> Hop:
    """The GET request that a redirect or a refresh leads to."""
    if hop.redirects >= MAX_REDIRECTS:
        raise SiteFailed(
            f"The site redirected more than {MAX_REDIRECTS} times. It may want a cookie in headers.",
            code="too_many_redirects",
        )
    return Hop(url, redirects=hop.redirects + 1)


def _repeats_request(hop: Hop, status: int, url: httpx.URL) -> bool:
    """Whether a redirect keeps the method and the body, rather than leading to a result that is read with GET."""
    if hop.method != "POST":
        return status != 303
    # Browsers turn a POST into a GET on a 301. Where only the scheme, the host or a final slash has changed, that
    # would watch an empty form in place of its results.
    has_only_moved = status == 301 and url != hop.url and _resource_of(url) == _resource_of(hop.url)
    return status in (307, 308) or has_only_moved


def _resource_of(url: httpx.URL) -> tuple[str, bytes]:
    return _path_of(url).rstrip("/"), url.query


def _path_of(url: httpx.URL) -> str:
    return url.raw_path.partition(b"?")[0].decode()


def _content_type_of(body: bytes) -> str:
    start = body.lstrip()[:1]
    if start in (b"{", b"["):
        return "application/json"
    if start == b"<":
        return "application/xml"
    return "application/x-www-form-urlencoded" if _FORM.match(body) else "text/plain; charset=utf-8"
