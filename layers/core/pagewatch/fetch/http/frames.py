"""Read a frameset, or a page whose content is in an `<iframe>`, as one HTML document."""

from __future__ import annotations

import html
import re
import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import httpx

from pagewatch.domain.document import Document
from pagewatch.errors import PagewatchError, SiteFailed, TooLarge
from pagewatch.fetch.http.content_frames import content_frames, may_have_content_frames

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

MAX_FRAMES = 12

LoadFrame = Callable[[httpx.URL], Document]

_GONE = (404, 410)
_LINK_ATTRIBUTES = ("href", "src", "data", "action", "poster", "data-src", "data-lazy-src", "data-original")
_SRCSET_URL = re.compile(r"(^\s*|,\s+)(\S+?)(?=\s|,\s|$)")


def with_frames(document: Document, load: LoadFrame) -> Document:
    """The document with the content of its frames in place, or the document itself if it is an ordinary page."""
    if not may_have_content_frames(document.body):
        return document
    composer = _Composer(load)
    markup = composer.compose(document, ancestors=())
    if markup is None:
        return document
    if composer.gone and len(composer.gone) == composer.loaded:
        raise composer.gone[0]
    # The outer page's validators stay the same when a frame changes, so they are dropped.
    return replace(
        document, body=markup.encode(), content_type="text/html; charset=utf-8", etag=None, last_modified=None
    )


class _Composer:
    def __init__(self, load: LoadFrame) -> None:
        self._load = load
        self.loaded = 0
        self.gone: list[SiteFailed] = []

    def compose(self, document: Document, ancestors: tuple[str, ...]) -> str | None:
        """The markup of the outer page, or None if it has no frame to read. For a frame, the markup of its body."""
        from pagewatch.markup.tree import parse

        around = (*ancestors, document.url)
        frames = {source: url for source, url in content_frames(document).items() if str(url) not in around}
        if not frames and not ancestors:
            return None
        tree = parse(document)
        is_frameset = tree.css_first("frameset") is not None
        # Each frame's place is marked by a text that no page can guess, and its markup is put in afterwards.
        mark, contents = secrets.token_hex(), []
        for node in tree.css("frame, iframe:not(noscript > *)"):
            if url := frames.pop(node.attrs.sget("src"), None):
                contents.append(f"<section>{self._frame_markup(url, around)}</section>")
                node.insert_after(mark)
        if is_frameset:
            body = "".join(contents)
            return body if ancestors else f"<!doctype html><html>{_outer_html(tree, 'head')}<body>{body}</body></html>"
        if ancestors:
            _make_links_absolute(tree, document.url)
        markup = _body_markup(tree) if ancestors else tree.html or ""
        return "".join(piece + content for piece, content in zip(markup.split(mark), [*contents, ""], strict=False))

    def _frame_markup(self, url: httpx.URL, ancestors: tuple[str, ...]) -> str:
        """A frame that is gone becomes a line of the page. Any other failure fails the fetch, as it may pass."""
        self.loaded += 1
        if self.loaded > MAX_FRAMES:
            raise TooLarge(f"The page has more than {MAX_FRAMES} frames. Watch the address of the frame that matters.")
        try:
            frame = self._load(url)
        except PagewatchError as error:
            error.message = f"A frame of the page, on {url.netloc.decode()}, could not be read. {error.message}"
            error.args = (error.message,)
            if not isinstance(error, SiteFailed) or error.site_status not in _GONE:
                raise
            self.gone.append(error)
            return f"<p>This frame was not found (HTTP {error.site_status}).</p>"
        return self._markup_of(frame, ancestors)

    def _markup_of(self, frame: Document, ancestors: tuple[str, ...]) -> str:
        from pagewatch.domain.reading import TextSettings
        from pagewatch.formats.text_of import text_of
        from pagewatch.page.parsed import Page

        page = Page(frame)
        if page.kind == "html":
            return self.compose(frame, ancestors) or ""
        return "".join(f"<p>{html.escape(line)}</p>" for line in text_of(page, TextSettings()).splitlines())


def _body_markup(tree: LexborHTMLParser) -> str:
    """The head's scripts come along, since they show whether the frame needs a browser. Its styles would spread."""
    scripts = "".join(node.html or "" for node in tree.css("head script"))
    return scripts + ((tree.body.inner_html or "") if tree.body else "")


def _outer_html(tree: LexborHTMLParser, css: str) -> str:
    node = tree.css_first(css)
    return (node.html or "") if node else ""


def _make_links_absolute(tree: LexborHTMLParser, url: str) -> None:
    from pagewatch.page.html.targets import Targets

    targets = Targets(tree, url)
    for name in _LINK_ATTRIBUTES:
        for node in tree.css(f"[{name}]"):
            if absolute := targets.absolute(node.attrs.sget(name)):
                node.attrs[name] = absolute
    for node in tree.css("[srcset]"):
        srcset = node.attrs.sget("srcset")
        node.attrs["srcset"] = _SRCSET_URL.sub(lambda found: found[1] + targets.absolute(found[2]), srcset)
    tree.strip_tags(["base"])
