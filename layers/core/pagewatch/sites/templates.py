"""Which of a site's pages are made from one template, so that scripts do the same on all of them."""

from __future__ import annotations

import re

from pagewatch.domain.ids import fingerprint
from pagewatch.page.parsed import Page
from pagewatch.page.unfinished import has_scripts

_OUTLINE = "body > :is(div, main, header, nav, aside, footer, article, form)"
# Scripts find their places by id or class. Headings and sections are left out, as their ids are made of their words.
_PLACES = (
    ":is(div, span, p, ul, ol, table, tbody, td, dd, b, strong, output, nav, aside, canvas)[id], "
    ":is(div, span, p, ul, ol, tbody, td, section):empty"
)
_NOT_PLACES = ":is(pre, code, svg, a, button) :is(span, div), span:has(+ :is(h1, h2, h3, h4, h5, h6))"
_CUSTOM_ELEMENT = re.compile(rb"<([a-z]+-[a-z-]+)")
_CALL = re.compile(r"\.?\b[A-Za-z_$]{3,40}(?=\()")
_STRING = re.compile(r'"(?:[^"\\\n]++|\\.)*+"' r"|'(?:[^'\\\n]++|\\.)*+'")
_WITH_DIGITS = re.compile(r"\b[^\W\d]*+\d\w*")
_MAX_SCRIPT = 20_000


def template_of(page: Page) -> str | None:
    """A hash of the page's scripts and of the places that they could fill. None for a page without scripts."""
    if not has_scripts(page):
        return None
    tree = page.html.tree
    marks = {name.decode() for name in _CUSTOM_ELEMENT.findall(page.document.body)}
    for script in tree.css("script:not([type*=json i])"):
        if source := script.attrs.get("src"):
            marks.add(source.partition("?")[0].rpartition("/")[2])
        else:
            marks.update(_CALL.findall(_STRING.sub("", script.text()[:_MAX_SCRIPT])))
    marks.update(f"body > {node.tag}" for node in tree.css(_OUTLINE))
    left_out = {node.mem_id for node in tree.css(_NOT_PLACES)}
    for node in tree.css(_PLACES):
        data = sorted(name for name in node.attributes if name.startswith(("data-", "hx-", "x-")))
        if node.mem_id not in left_out and (name := node.attrs.get("id") or node.attrs.get("class") or " ".join(data)):
            marks.add(f"{node.tag} {name}")
    # Numbers and hashes differ from page to page, and from build to build.
    return fingerprint(sorted({_WITH_DIGITS.sub("", mark) for mark in marks}))
