"""What a site's robots.txt (RFC 9309) asks of pagewatch."""

from __future__ import annotations

import re

from protego import Protego

from pagewatch.sites.addresses import normal_address

AGENT = "pagewatch"
MAX_ROBOTS_BYTES = 512 * 1024
"""The standard lets a crawler stop reading after 500 KiB."""
MAX_CRAWL_DELAY = 86_400

_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t:]+([\w-]+).*", re.IGNORECASE | re.MULTILINE)


class Robots:
    def __init__(self, body: bytes, url: str) -> None:
        """`url` is where the file came from. An empty `body` allows everything, as a missing file does."""
        if len(body) > MAX_ROBOTS_BYTES:  # Half a line would be another rule than the whole of it.
            body = body[: body.rfind(b"\n", 0, MAX_ROBOTS_BYTES) + 1]
        encoding = "utf-16" if body.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        lines = "\n".join(body.decode(encoding, "replace").splitlines())
        self._rules = Protego.parse(_AGENT_LINE.sub(_ours_or_another, lines))
        self._url = url

    def allows(self, address: str) -> bool:
        return self._rules.can_fetch(address, AGENT)

    @property
    def crawl_delay(self) -> float:
        """The seconds that the site asks for between two requests, which may be 0."""
        return min(self._rules.crawl_delay(AGENT) or 0, MAX_CRAWL_DELAY)

    @property
    def sitemaps(self) -> list[str]:
        addresses = (normal_address(reference, self._url) for reference in self._rules.sitemaps)
        return list(dict.fromkeys(filter(None, addresses)))


def _ours_or_another(line: re.Match[str]) -> str:
    """A group is ours if its product token is, whatever version follows. Protego would also take "page" for ours."""
    return f"User-agent: {AGENT if line[1].lower() == AGENT else 'another'}"
