"""The forms in which /v1/scrape offers a document. Each is worked out when it is first asked for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from html import escape

from selectolax.lexbor import LexborNode

from pagewatch.domain.reading import Ignore, TextSettings
from pagewatch.formats.shared import decode
from pagewatch.formats.sniff import BINARY_KINDS
from pagewatch.markup.tree import source
from pagewatch.noise.frame.site_frame import site_frame
from pagewatch.noise.mask import mask
from pagewatch.noise.watched import watched_markdown
from pagewatch.page.html import flags
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.page.html.model import outermost
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read, read_html
from pagewatch.selectors.syntax import any_of
from pagewatch.selectors.validation import validate_selectors

_URL = re.compile(r"https?://[^\s<>\"|)\]]*[^\s<>\"|)\].,;:!?']")


def views(
    page: Page,
    *,
    include_tags: Sequence[str],
    exclude_tags: Sequence[str],
    only_main_content: bool,
    noise: bool,
) -> Views:
    """Raises BadRequest at once for an invalid selector. A view raises what `read` does."""
    validate_selectors("includeTags", include_tags)
    validate_selectors("excludeTags", exclude_tags)
    # A request's selectors have limits of their own, so those of a job's settings are not applied again.
    settings = TextSettings.model_construct(
        selector=any_of(include_tags),
        ignore=Ignore.model_construct(selectors=list(exclude_tags)),
        noise="on" if noise else "off",
        scope="page",
    )
    return _HtmlViews(page, settings, only_main_content) if page.kind == "html" else Views(page, settings)


class Views:
    """Of a document that is not HTML."""

    def __init__(self, page: Page, settings: TextSettings) -> None:
        self._source = page
        self._document = page.document
        self._settings = settings
        self.kind = page.kind

    @cached_property
    def markdown(self) -> str:
        return mask(self._text(), self._settings, self.kind)[0]

    @property
    def html(self) -> str:
        return f"<pre>{escape(self.markdown, quote=False)}</pre>"

    @property
    def raw_html(self) -> str:
        """A file has no source that is text, so it gives what was read from it."""
        return self.html if self.kind in BINARY_KINDS else decode(self._document)

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(_URL.findall(self.markdown)))

    @property
    def title(self) -> str | None:
        return None

    @property
    def description(self) -> str | None:
        return None

    def _text(self) -> str:
        return read(self._source, self._settings).text


class _HtmlViews(Views):
    def __init__(self, page: Page, settings: TextSettings, only_main_content: bool) -> None:
        super().__init__(page, settings)
        self._only_main_content = only_main_content and not settings.selector

    @property
    def html(self) -> str:
        page = HtmlPage(self._document)  # A tree of its own, as this view cuts it.
        roots = page.roots(self._settings.selector)
        for node in [
            *page.ignored(self._settings),
            *self._surroundings(page),
            *page.tree.css("script, style, template"),
        ]:
            if node.tag != "html":
                node.decompose(recursive=False)
        return "\n".join(root.html or "" for root in roots if root.parent is not None)

    @property
    def raw_html(self) -> str:
        return source(self._document)

    @property
    def links(self) -> list[str]:
        """Of the whole page, as a crawler needs its menus."""
        found = (self._page.targets.absolute(link.attrs["href"]) for link in self._page.tree.css("a[href], area[href]"))
        return [url for url in dict.fromkeys(found) if url.startswith(("http://", "https://"))]

    @property
    def title(self) -> str | None:
        return self._page.title

    @property
    def description(self) -> str | None:
        return self._page.description

    @property
    def _page(self) -> HtmlPage:
        return self._source.html

    def _text(self) -> str:
        return read_html(self._page, self._settings, self._surroundings(self._page)).text

    def _surroundings(self, page: HtmlPage) -> list[LexborNode]:
        """What `onlyMainContent` leaves out, which is more than a watch does, since notices go too.

        That is all that is around the main element. If the page has none, it is the landmarks and the site's frame.
        """
        if not self._only_main_content:
            return []
        model = page.model
        if model.main and len(model.flagged(flags.MAIN)) == 1:
            path = [model.main, *model.main.ancestors()]
            return [other.node for one in path if one.parent for other in one.parent.children if other is not one]
        landmarks = [one for one in model.flagged(flags.LANDMARK) if not one.in_content and not one.holds_content]
        around = [element.node for element in outermost([*landmarks, *site_frame(model)])]
        return around if watched_markdown(page, self._settings.but(noise="off", ignore=None), around).text else []
