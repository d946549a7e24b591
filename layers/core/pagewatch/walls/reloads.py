"""Find out how a page sends its visitor on, or loads itself again, without running its scripts."""

from __future__ import annotations

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from pagewatch.errors import Unreadable

MAX_STUB_SECONDS = 15
"""A notice that a page has moved waits a few seconds. A longer wait is a session's timeout or a slide show."""

_MAX_SCRIPT_CHARS = 32_768
_REFRESH = re.compile(
    r"\s*(?=[\d.])(\d{0,9})(?:\.[\d.]*)?(?:(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(.*)|$)", re.IGNORECASE | re.DOTALL
)
_NAVIGATION = re.compile(
    r"""\blocation\.reload\b|\bhistory\.go\(\s*+0?\s*+\)|\blocation(?:(?:\.href)?\s*+=(?!=)|\.(?:replace|assign)\()\s*+"""
    r"""(?:(?:(?:window|document|self|top)\.)*+(?:location|URL)\b|(["'`])([^"'`\\$]*+)\1(?!\s*+\+))"""
)
_COOKIE = re.compile(
    r"""\bdocument\.cookie\s*+=(?!=)\s*+(?:(["'`])([^"'`\\$;=]++=[^"'`\\$;]*+)(?:;([^"'`]*+)\1|\1(?!\s*+\+)))?"""
)
_WAITS_FOR_AN_EVENT = re.compile(
    r"""\b(?:on)?(?:click|submit|change|key(?:up|down)|pageshow|message|error)\b|\bsetInterval\b"""
)
_CONDITION = re.compile(r"\b(?:if|catch|switch)\b|&&|\|\|")
_CONTROLS = "button, input:not([type=hidden i]), select, textarea, [onclick]"


class Refresh(NamedTuple):
    seconds: int
    reference: str
    """Where it leads. It is empty if the page loads itself again."""


class ScriptReload(NamedTuple):
    reference: str | None
    """None if it goes nowhere, and leaves that to a refresh."""
    cookies: list[str]
    """Those that the script spells out, in the form of Set-Cookie headers."""
    sets_cookies: bool
    """Whether it sets any, also one that it has to compute."""
    is_conditional: bool


def soonest_refresh(tree: LexborHTMLParser | None, header: str = "") -> Refresh | None:
    """What `<meta http-equiv=refresh>` or the Refresh header asks for, if that is to happen within a few seconds."""
    meta = tree.css_first("meta[http-equiv*=refresh i][content]:not(noscript *)") if tree else None
    instructions = filter(None, map(_REFRESH.match, [header, meta.attrs.sget("content") if meta else ""]))
    if not (refreshes := [(int(found[1] or 0), (found[2] or "").strip()) for found in instructions]):
        return None
    seconds, reference = min(refreshes)
    if reference[:1] in ("'", '"'):
        reference = reference[1:].partition(reference[0])[0]
    return Refresh(seconds, reference) if seconds <= MAX_STUB_SECONDS else None


def may_navigate(html: bytes) -> bool:
    """A test that needs no parse, for whether `script_reload` could find anything."""
    return (b"location" in html or b"history.go" in html) and bool(_NAVIGATION.search(html.decode("latin-1")))


def script_reload(tree: LexborHTMLParser) -> ScriptReload | None:
    """The one place that the page's own scripts go to by themselves, and the cookies that they set.

    A page with a control is left alone, since its script may be waiting for the visitor's answer.
    """
    scripts = [node.text() for node in tree.css("script:not([src], [type*=json])")]
    code = "\n".join([*scripts, tree.body.attrs.sget("onload") if tree.body else ""])
    if len(code) > _MAX_SCRIPT_CHARS or tree.css_first(_CONTROLS) or _WAITS_FOR_AN_EVENT.search(code):
        return None
    references = {found[2] or "" for found in _NAVIGATION.finditer(code)}
    if len(references) > 1:
        return None
    assignments = list(_COOKIE.finditer(code))
    cookies = [f"{found[2]};{found[3] or ''}" for found in assignments if found[2]]
    return ScriptReload(min(references, default=None), cookies, bool(assignments), bool(_CONDITION.search(code)))


def endless_reload() -> Unreadable:
    """The code is that of a page with nothing to read, for which a browser is tried."""
    return Unreadable(
        "The site sent a page that only loads itself again, also when its cookies are sent back. "
        'Set render to "always", or put a browser\'s cookies in headers.',
        code="empty_body",
    )
