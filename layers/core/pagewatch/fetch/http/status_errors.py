"""Describe a response whose status is an error: its remedy, when to try again, and how its body starts."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Mapping
from urllib.parse import unquote_plus

import httpx

from pagewatch.domain.document import Document
from pagewatch.domain.request import MASK
from pagewatch.errors import PagewatchError, SiteFailed
from pagewatch.fetch.http.response import HttpResponse, parse_http_date
from pagewatch.fetch.http.unpack import unpack_start

MAX_RETRY_AFTER_SECONDS = 86_400
EXCERPT_CHARS = 200

_EXCERPT_SOURCE_BYTES = 65_536  # The styles of an error page often come before its first word.
_EXCERPT_SECONDS = 1
_MASKED_CHARS = 10_000
# The parts of a secret that are masked. Shorter ones would match ordinary words and numbers.
_SECRET_PART = re.compile(r"""[^\s;,&=:"'{}\[\]]{6,}""")
_REMEDIES = {
    401: " Put its credentials in the url or in headers.",
    403: " It may refuse robots, or want a cookie or User-Agent in headers.",
    404: " Check the url.",
    405: " It may want another method, such as POST.",
    429: " Check it less often.",
}


def http_error(status: int, headers: Mapping[str, str], excerpt: str = "", *, has_scripts: bool = False) -> SiteFailed:
    """The names in `headers` are in lower case."""
    answer = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
    return SiteFailed(
        f"The site answered HTTP {answer}.{_REMEDIES.get(status, '')}",
        code="http_error",
        site_status=status,
        retry_after=retry_after(headers),
        excerpt=excerpt,
        has_scripts=has_scripts,
    )


def status_error(response: HttpResponse, url: str, secrets: Iterable[str]) -> SiteFailed:
    """This reads the start of the response's body."""
    text, has_scripts = _read_body(response, url)
    return http_error(response.status, response.headers, _excerpt(text, secrets), has_scripts=has_scripts)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds. A date is measured against the site's own clock, where the response shows it."""
    value = headers.get("retry-after", "")
    if value.isascii() and value.replace(".", "", 1).isdigit():
        seconds = float(value)
    elif (then := parse_http_date(value)) is not None:
        seconds = then - (parse_http_date(headers.get("date", "")) or time.time())
    else:
        return None
    return min(max(seconds, 0), MAX_RETRY_AFTER_SECONDS)


def _read_body(response: HttpResponse, url: str) -> tuple[str, bool]:
    """Its text, and whether it has scripts."""
    from pagewatch.formats.shared import decode
    from pagewatch.markup.nodes import text_of
    from pagewatch.page.parsed import Page
    from pagewatch.page.unfinished import has_scripts

    packed = response.read_start(_EXCERPT_SOURCE_BYTES, _EXCERPT_SECONDS)
    try:
        body = unpack_start(packed, response.encoding, _EXCERPT_SOURCE_BYTES)
        page = Page(Document(url, body, response.headers.get("content-type", "")))
        if page.kind != "html":
            return decode(page.document) if page.kind in ("json", "text", "xml", "csv") else "", False
        tree = page.html.tree
        tree.strip_tags(["nav", "noscript", "svg"])
        content = tree.css_first("main") or tree.body
        return (text_of(content) if content else "") or page.html.title or "", has_scripts(page)
    except PagewatchError:
        return "", False


def _excerpt(text: str, secrets: Iterable[str]) -> str:
    """Error pages often quote the key or the request that they refuse, so whatever was sent as a secret is masked."""
    text = " ".join(text.split())[:_MASKED_CHARS]
    parts = {part for secret in secrets for part in _SECRET_PART.findall(f"{secret} {unquote_plus(secret)}")}
    for part in sorted(parts, key=len, reverse=True):
        text = text.replace(part, MASK)
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= EXCERPT_CHARS else text[: EXCERPT_CHARS - 1].rstrip() + "…"
