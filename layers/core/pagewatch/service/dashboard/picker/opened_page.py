"""The page that is being picked on. It travels with each click, and is parsed only for the first."""

from __future__ import annotations

import base64
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from pagewatch.domain.document import Document
from pagewatch.errors import BadRequest, TooLarge
from pagewatch.extract.pages.layout import Layout
from pagewatch.markup.tree import source
from pagewatch.page.html import flags
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.service.dashboard.picker.visible_parts import VisibleParts

_MAX_PACKED = 3_000_000
"""A request may hold 5 MB, and an answer, which has the parts too, 6 MB."""
_MAX_UNPACKED = 50_000_000
_KEPT_SECONDS = 120
_UTF8_HTML = "text/html; charset=utf-8"


class OpenedPage:
    def __init__(self, packed: str, *, with_controls: bool) -> None:
        try:
            markup = zlib.decompressobj().decompress(base64.b64decode(packed), _MAX_UNPACKED)
        except (ValueError, zlib.error):
            raise BadRequest("packed: send the page back as it was given.") from None
        self.html = HtmlPage(Document("", markup, _UTF8_HTML))
        self.model = self.html.model
        self.parts = VisibleParts(self.model, with_controls=with_controls)

    @cached_property
    def layout(self) -> Layout:
        """Items that are hidden until a reader asks for more belong to a list. No selector reaches a shadow tree's."""
        return Layout(self.model.roots, left_out=flags.SHADOW)


class _Latest:
    """Keeps one page for a while. Whoever uses it takes it out, since a selector marks the tree while it runs."""

    def __init__(self) -> None:
        self._pages: dict[tuple[str, bool], OpenedPage] = {}
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()

    def take(self, key: tuple[str, bool]) -> OpenedPage | None:
        with self._lock:
            return self._pages.pop(key, None)

    def keep(self, key: tuple[str, bool], page: OpenedPage) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._pages.clear()
            self._pages[key] = page
            self._timer = threading.Timer(_KEPT_SECONDS, self.take, [key])
            self._timer.daemon = True
            self._timer.start()


_latest = _Latest()


def pack(document: Document) -> str:
    markup = source(document).encode(errors="replace")
    packed = base64.b64encode(zlib.compress(markup)).decode()
    if len(packed) > _MAX_PACKED or len(markup) > _MAX_UNPACKED:
        raise TooLarge("The page is too large to click on. Type a selector.")
    return packed


@contextmanager
def opened(packed: str, *, with_controls: bool) -> Iterator[OpenedPage]:
    key = packed, with_controls
    page = _latest.take(key) or OpenedPage(packed, with_controls=with_controls)
    yield page
    _latest.keep(key, page)
