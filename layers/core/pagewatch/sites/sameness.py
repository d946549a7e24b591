"""What shows that two addresses are one page: the same content, and addresses that differ only in a session's id."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import urlsplit

from pagewatch.domain.ids import fingerprint
from pagewatch.page.parsed import Page
from pagewatch.sites.addresses import key_parts, route_of

_TARGET = re.compile(r"(?<=\]\()https?://[^\s)]+")
_FILE = re.compile(r"[^/]\.(?!s?html?|php|aspx?|jsp|cfm|do\b)\w{2,5}$", re.IGNORECASE)
# A date is not random, and nor is a word with a number, unless that word says so.
_RANDOM = re.compile(
    r"(?=[a-z\d]{8})(?:[a-z]*+\d++[a-z]|[\da-f]{12})|[a-z\d]{20}|\b(?:sess(?:ion)?|sid)[_-]?\d", re.IGNORECASE
)
_NAMES_SESSION = re.compile(r"s|sid|\w*sess\w*|\w*token|visit\w*", re.IGNORECASE)


def content_key(page: Page, text: str, title: str | None, *, is_whole: bool) -> str:
    """Equal for the copies of a page. Of links, only files' names count, as the rest may depend on the copy's address.

    Where `text` is only a part of the page, many pages may share it, so the rest counts too.
    """
    body = page.html.tree.body if page.kind == "html" and not is_whole else None
    rest = "" if is_whole else body.text() if body else page.document.url
    return fingerprint([title, _TARGET.sub(lambda target: _file_name(target[0]), text), rest])


def without_session(address: str, *, ends_in_folder: bool = False) -> str:
    """The page's key without what may be a session's id. Only equal content shows that it is one."""
    host, path, query = key_parts(address)
    segments = [segment.partition(";")[0] for segment in path.split("/")]
    folders = len(segments) - (not (ends_in_folder or urlsplit(address).path.endswith("/")))
    kept: list[str] = []
    for at, segment in enumerate(segments):
        is_named = at > 0 and bool(_NAMES_SESSION.fullmatch(segments[at - 1]))
        # A random name at the end of a path is the page's own.
        if (is_named and any(map(str.isdigit, segment))) or (_RANDOM.search(segment) and at < folders):
            del kept[len(kept) - is_named :]
        else:
            kept.append(segment)
    pairs = [
        pair
        for pair in query.split("&")
        for name, _, value in [pair.partition("=")]
        if not (_NAMES_SESSION.fullmatch(name) or (name.lower() != "id" and _RANDOM.search(value)))
    ]
    return f"{host}{'/'.join(kept).rstrip('/')}?{'&'.join(pairs)}{route_of(address)}"


def differs_only_in_sessions(diff: str) -> bool:
    """Whether a diff changes nothing but what may be sessions' ids in links to pages."""

    def plain(target: re.Match[str]) -> str:
        try:
            # The watched text has no final slashes, so a folder's name cannot be told from a page's.
            return target[0] if _file_name(target[0]) else without_session(target[0], ends_in_folder=True)
        except ValueError:
            return target[0]

    lines = diff.split("\n")
    came, went = ([_TARGET.sub(plain, line[1:]) for line in lines if line[:1] == sign] for sign in "+-")
    return bool(came) and came == went


def leads_deeper(address: str, links: Iterable[str]) -> bool:
    """Whether a link repeats a folder of the page's address, as a relative link does on a page that is out of place."""
    own = Counter(key_parts(address)[1].split("/")[1:])
    return any(own[name] and count > own[name] for link in links for name, count in _names(link).items())


def _names(address: str) -> Counter[str]:
    return Counter(name for name in key_parts(address)[1].split("/")[1:] if not name.isdigit())


def _file_name(target: str) -> str:
    name = re.split(r"[?;#]", target, maxsplit=1)[0].partition("://")[2].partition("/")[2].rpartition("/")[2]
    return name if _FILE.search(name) else ""
