"""One HTML page: its tree, its model, its exact markdown, and its title and description."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from selectolax.lexbor import LexborNode

from pagewatch.diff.text import normalise
from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.markup.nodes import outermost
from pagewatch.markup.tree import parse
from pagewatch.page.html.markdown import markdown_of
from pagewatch.page.html.model import Model
from pagewatch.page.html.targets import Targets
from pagewatch.page.html.walk import model_of
from pagewatch.page.html.written import Extent, Written
from pagewatch.page.offers import offer_lines
from pagewatch.selectors.tree_query import TreeQuery

_SCRIPTS = "script:not([type*=json i], [type*=template i], [type*=html i], [type=speculationrules])"
_HANDLERS = "[onload], [onerror]"


class HtmlPage:
    """Reading never changes `tree`: what is left out is only stepped over."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.tree = parse(document)
        self.query = TreeQuery(self.tree)
        self.targets = Targets(self.tree, document.url)
        self._exact: dict[tuple[str | None, tuple[Extent, ...]], Written] = {}
        self._ignored: dict[tuple[str, ...], list[LexborNode]] = {}
        self._models: dict[str | None, Model] = {}

    @cached_property
    def offers(self) -> str:
        """The offers that the page states in structured data, a line each."""
        return normalise("\n".join(offer_lines(self.tree)))

    @cached_property
    def has_code(self) -> bool:
        """Whether a browser would run any."""
        return any(self.tree.css_first(css) is not None for css in (_SCRIPTS, _HANDLERS))

    @property
    def title(self) -> str | None:
        return self._head_text("title")

    @property
    def description(self) -> str | None:
        return self._head_text("meta[name=description i]") or self._head_text('meta[property="og:description"]')

    def roots(self, selector: str | None) -> list[LexborNode]:
        """The selector's matches, apart from those inside another. With no selector, the whole page."""
        if selector:
            return outermost(self.query.select(selector))
        body = self.tree.body
        return [body] if body else self.tree.css("html")

    def ignored(self, settings: TextSettings) -> list[LexborNode]:
        if (selectors := tuple(settings.ignore.selectors if settings.ignore else ())) not in self._ignored:
            self._ignored[selectors] = self.query.ignored(selectors)
        return self._ignored[selectors]

    def model_of(self, selector: str | None) -> Model:
        """The model of what a selector picks, or of the whole page. Each is made once."""
        if selector not in self._models:
            self._models[selector] = model_of(self.roots(selector), self.document.url)
        return self._models[selector]

    @property
    def model(self) -> Model:
        return self.model_of(None)

    def exact(self, settings: TextSettings, without: Sequence[LexborNode] = ()) -> Written:
        """The markdown with nothing left out but what the user ignores and the given nodes. No noise rule runs."""
        model = self.model_of(settings.selector)
        cuts = tuple(filter(None, map(model.extent_of, [*self.ignored(settings), *without])))
        if (key := (settings.selector, cuts)) not in self._exact:
            self._exact[key] = markdown_of(model, self.targets, model.roots, cuts)
        return self._exact[key]

    def _head_text(self, css: str) -> str | None:
        node = self.tree.head and self.tree.head.css_first(css)
        text = (node.attrs.get("content") or node.text()) if node else ""
        return " ".join(text.split()) or None
