"""One spelling for an address, and one key for all the addresses of a page."""

from __future__ import annotations

import re
from urllib.parse import quote, urljoin, urlsplit

from pagewatch.noise.links import clean_links

MAX_ADDRESS = 2048
"""The longest address that a sitemap may list."""

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_.-]+|\[[0-9a-f:.]+\]")
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})?")
_NEEDS_NO_ESCAPE = re.compile(r"[A-Za-z0-9._~()-]")
_ROUTE = re.compile(r"!?/[^/?#][^?#]*")
_INDEX_FILE = re.compile(r"/(?:index\.(?:s?html?|php)|default\.(?:aspx?|html?))$", re.IGNORECASE)


def normal_address(reference: str, base: str = "") -> str | None:
    """The address to fetch, or None if the reference is no web address.

    It has no credentials, fragment, default port, or tracking or session parameter, and its parameters are in order.
    It keeps `index.html` and a final slash, because some servers need them. `page_key` does not.
    A fragment such as `#/install` stays too, since it is the route of an application that shows another page for it.
    """
    reference = reference.strip()
    if len(reference) > 2 * MAX_ADDRESS:
        return None
    try:
        parts = urlsplit(urljoin(base, reference))
        name, port = (parts.hostname or "").removesuffix("."), parts.port
        host = f"[{name}]" if ":" in name else name if name.isascii() else _international(name)
        path = _without_dots(_with_normal_escapes(parts.path))
        path, query = _without_tracking(path, _with_normal_escapes(parts.query))
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host):
        return None
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        host += f":{port}"
    # The sort is stable, since the order of several values under one name may matter.
    query = "&".join(sorted(filter(None, query.split("&")), key=lambda pair: pair.partition("=")[0]))
    address = f"{parts.scheme}://{host}{path}{'?' if query else ''}{query}{route_of(reference)}"
    return address if len(address) <= MAX_ADDRESS else None


def page_key(address: str) -> str:
    """Equal for the normal addresses of one page, whatever their scheme, `www.`, `index.html` or final slash."""
    host, path, query = key_parts(address)
    return (f"{host}{path}?{query}" if query else host + path) + route_of(address).rstrip("/")


def route_of(address: str) -> str:
    """The fragment with its "#", if it is a route to other than the home page. Its own query only marks a place."""
    route = _ROUTE.match(address.partition("#")[2])
    return f"#{_with_normal_escapes(route[0])}" if route else ""


def key_parts(address: str) -> tuple[str, str, str]:
    """The host, path and query of a normal address, as its key has them. The home page's path is empty."""
    parts = urlsplit(address)
    path = _INDEX_FILE.sub("", parts.path).rstrip("/")
    return parts.netloc.removeprefix("www."), path, parts.query.replace("+", "%20")


def _international(name: str) -> str:
    import idna  # The standard library's codec is older, and turns "ß" into "ss", which is another host.

    return idna.encode(name, uts46=True).decode()


def _with_normal_escapes(part: str) -> str:
    return _ESCAPE.sub(_normal_escape, quote(part, safe="%/?:@!$&'()*+,;="))


def _normal_escape(escape: re.Match[str]) -> str:
    if not escape[1]:
        return "%25"
    character = chr(int(escape[1], 16))
    return character if _NEEDS_NO_ESCAPE.match(character) else escape[0].upper()


def _without_dots(path: str) -> str:
    """`urljoin` leaves "." and ".." in an address that is already absolute."""
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if path.endswith(("/.", "/..")) else kept)


def _without_tracking(path: str, query: str) -> tuple[str, str]:
    if not (query or "=" in path or "(" in path):
        return path, query
    # `clean_links` reads markdown, where a parenthesis or a final full stop would end the address.
    written = f"https://host{path}?{query}#end".replace("(", "%28").replace(")", "%29")
    cleaned = urlsplit(clean_links(written, []))
    return _with_normal_escapes(cleaned.path) or "/", _with_normal_escapes(cleaned.query)
