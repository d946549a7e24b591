"""The addresses in a page: link targets made absolute, and e-mail addresses unscrambled."""

from __future__ import annotations

import re
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

_MAX_BASE = 500  # The base is repeated in every link, so a longer one is cut.
SCRAMBLED = "/cdn-cgi/l/email-protection"
_NOWHERE = ("#", "javascript:", "data:", "blob:", "about:")
_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "|": "%7C", "\n": None, "\r": None, "\t": None})
_PLAIN_PATH = re.compile(r"\w[\w-]*(?:[./][\w-]+)*/?(?:[?#].+)?")


class Targets:
    """Resolves the references of one page."""

    def __init__(self, tree: LexborHTMLParser, url: str) -> None:
        declared = tree.head.css_first("base[href]") if tree.head else None
        self._base = _join(url, declared.attrs.sget("href").strip()[:_MAX_BASE]) if declared else url
        self._origin = _join(self._base, "/").removesuffix("/")
        self._folder = _join(self._base, "./")
        self._scheme = urlsplit(url).scheme

    def absolute(self, reference: str | None) -> str:
        """The target, safe between markdown's parentheses, or "" if it leads to no other document."""
        url = reference.strip() if reference else ""
        # `urljoin` would cost more than the whole parse, so the usual forms do without it.
        if url.startswith(("https://", "http://")):
            pass
        elif url[:1] == "/":
            url = f"{self._scheme}:{url}" if url[1:2] == "/" else self._origin + url
        elif not url or url.lower().startswith(_NOWHERE):
            return ""
        else:
            url = self._folder + url if _PLAIN_PATH.fullmatch(url) else _join(self._base, url)
        if SCRAMBLED in url:
            address = unscramble(url.partition("#")[2])
            url = address and f"mailto:{address}"
        if " " in url or ")" in url or "(" in url or "|" in url or not url.isprintable():
            return url.translate(_ESCAPES)
        return url


def unscramble(code: str) -> str:
    """Undo Cloudflare's e-mail obfuscation, whose first byte is a key that differs in each response."""
    try:
        key, *scrambled = bytes.fromhex(code)
    except ValueError:
        return ""
    return bytes(byte ^ key for byte in scrambled).decode(errors="replace")


def _join(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference)
    except ValueError:
        return reference
