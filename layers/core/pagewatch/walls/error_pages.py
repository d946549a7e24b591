"""Recognise the page that a server, a proxy or a CDN makes up for an error, whatever its wording.

Such a page is short, has none of the site's menus, and shows a status code. It often gives a reference to quote.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from http import HTTPStatus

MAX_ERROR_PAGE_TEXT = 1500
"""In bytes."""
MAX_ERROR_PAGE_LINKS = 5

BLOCK_PAGE = "block_page"
BLOCKED = (
    "A proxy or a firewall answered in place of the site. Check the page less often, use another proxy, "
    "or watch the site's feed or API."
)

_PHRASES = {status.value: status.phrase.lower() for status in HTTPStatus if status >= HTTPStatus.BAD_REQUEST}
_STATUS = re.compile(r"\W*(?P<called>(?:(?:http|error|status|code)\W+)+)?(?P<code>[45]\d\d)(?!\w|[.,]\d)(?P<rest>.*)")
_REFERENCE = re.compile(
    r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)|\b(?:[\da-f]{1,4}:){4,7}[\da-f]{1,4}\b"  # The visitor's address.
    r"|id ?[:#] ?(?=[a-z-]{0,40}\d)[\w-]{6,}"  # A value that is labelled as an id.
    r"|(?<![\w.=-])(?=(?:[a-z.=_-]*+\d){6})[\w.=-]{16,}",  # A long value with many digits.
    re.IGNORECASE,
)
# These words are much the same in most languages. A server signs its pages as in "nginx/1.28".
_JARGON = re.compile(
    r"\b(?:proxy|gateway|firewall|server|serveur|servidor|cache|dns|http(?!:)|url|ssl|tls|time.?out|webmaster)\b"
    r"|\b[a-z]{3,}/\d+\.\d|\b(?:error|http|status|code)\W{1,3}[45]\d\d\b|^\W*[45]\d\d\b|\b(?:denied|forbidden|blocked)\b"
    r"|\btoo many requests\b|\.php on line \d|\bindex of /",
    re.IGNORECASE,
)


def sounds_like_a_server(text: str, url: str) -> bool:
    """Whether the text has a reference, repeats the address or speaks of how pages are served. It is weak evidence."""
    return has_reference(text) or url in text or bool(_JARGON.search(text))


def has_reference(text: str) -> bool:
    """Whether the text holds something to quote to support: a request's id, or an IP address."""
    return bool(_REFERENCE.search(text))


def shown_status(headings: Sequence[str], text: str, links: int) -> int | None:
    """The status that a bare error page reports in its title or heading, which are given in lower case."""
    if links > MAX_ERROR_PAGE_LINKS or len(text.encode()) > MAX_ERROR_PAGE_TEXT:
        return None
    for found in filter(None, map(_STATUS.match, headings)):
        phrase = _PHRASES.get(int(found["code"]))
        # The number alone could be a street address or the name of a product.
        if phrase and (found["called"] or phrase in found["rest"] or has_reference(text)):
            return int(found["code"])
    return None
