"""Tell whether a page only sends its visitor on, or sets a cookie and loads itself again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import httpx

from pagewatch.domain.document import Document
from pagewatch.fetch.http.wrappers import (
    MAX_WRAPPER_CHARS,
    START_BYTES,
    body_model,
    link_target,
    own_text_length,
    tree_as_shown,
)
from pagewatch.fetch.urls import decode_url_header, origin_of, parse_url

_META_REFRESH = re.compile(rb"""http-equiv\s*+=\s*+["']?\s*+refresh""")


class Onward(NamedTuple):
    """Where a browser would go next."""

    url: httpx.URL
    needs_new_cookies: bool = False
    """Only a new cookie could make the next answer differ from this one in more than its time."""
    cookies: Sequence[str] = ()
    """Those that the page's script sets first."""
    at_once: bool = False
    """No visitor gets to read the page."""


def onward_from(document: Document, header: str, *, has_new_cookies: bool) -> Onward | None:
    """Where to go instead of reading this document, or None if it is a page in its own right.

    A refresh to another page with no delay is followed. One with a short delay, a reload, and a script that does either
    are followed only if the page has next to no text.
    """
    start = document.body[:START_BYTES].lower()
    may_refresh = bool(header or (b"refresh" in start and _META_REFRESH.search(start)))
    may_be_scripted = len(document.body) <= START_BYTES and (has_new_cookies or b"document.cookie" in start)
    if not (may_refresh or may_be_scripted):
        return None
    from pagewatch.walls.reloads import may_navigate, script_reload, soonest_refresh

    if not (may_refresh or may_navigate(document.body)):
        return None
    tree = tree_as_shown(document)
    if tree is None and document.body.strip():
        return None  # A file or an API's answer is the content, whatever its headers say.
    refresh = soonest_refresh(tree, decode_url_header(header))
    script = script_reload(tree) if tree and may_be_scripted else None
    if (instruction := refresh or script) is None or instruction.reference is None:
        return None
    here = parse_url(document.url).copy_with(fragment=None)
    target = link_target(tree, document.url, instruction.reference) if instruction.reference else here
    if target is None or (refresh is None and origin_of(target) != origin_of(here)):
        return None
    at_once = refresh is not None and refresh.seconds == 0
    is_stub = tree is None or own_text_length(body_model(tree)) <= MAX_WRAPPER_CHARS
    cookies = script.cookies if script and is_stub else []
    if at_once and target != here:
        return Onward(target, cookies=cookies, at_once=True)
    reloads = target.copy_with(query=None) == here.copy_with(query=None)
    return Onward(target, reloads or refresh is None, cookies, at_once) if is_stub else None
