"""What refreshes and frames both need to know of a page that may only be a wrapper around another."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import httpx

from pagewatch.domain.document import Document
from pagewatch.errors import AddressRefused, BadRequest
from pagewatch.fetch.urls import join_url

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

    from pagewatch.page.html.model import Model

START_BYTES = 32_768
"""How much of each page is searched for a refresh or a frameset, both of which come before its content."""
MAX_WRAPPER_CHARS = 300
"""A page with more text than this has something to say of its own. It is room for a heading and two sentences."""

# Parsed without scripting, a <noscript> in the head ends at its first <img> or <iframe>, which then seems to be shown.
_NOSCRIPT = re.compile(rb"<noscript\b.*?(?:</noscript\s*>|\Z)", re.IGNORECASE | re.DOTALL)
_NOT_OWN_TEXT = "select, a, button, dialog, [role=dialog]"


def tree_as_shown(document: Document) -> LexborHTMLParser | None:
    """The tree that a browser with scripts would build, or None if the document is not HTML."""
    from pagewatch.formats.sniff import kind_of
    from pagewatch.markup.tree import parse

    return parse(replace(document, body=_NOSCRIPT.sub(b"", document.body))) if kind_of(document) == "html" else None


def body_model(tree: LexborHTMLParser) -> Model:
    from pagewatch.page.html.walk import model_of

    return model_of(tree.css("body"))


def own_text_length(model: Model) -> int:
    """How many characters the page has apart from its links, menus, masthead and footer."""
    from pagewatch.page.html import flags
    from pagewatch.page.html.model import outermost

    beside = outermost([*model.flagged(flags.LANDMARK | flags.HIDDEN), *model.select(_NOT_OWN_TEXT)])
    return len(model.text_between(0, len(model.pieces), beside))


def link_target(tree: LexborHTMLParser | None, page_url: str, reference: str) -> httpx.URL | None:
    """Where a reference in the page leads, without its fragment. None if that is not an http or https URL."""
    base = tree.css_first("base[href]") if tree else None
    try:
        base_url = str(join_url(page_url, base.attrs.sget("href"))) if base else page_url
        return join_url(base_url, reference).copy_with(fragment=None)
    except AddressRefused:
        raise
    except BadRequest:
        return None
