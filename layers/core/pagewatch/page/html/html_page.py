"""One HTML page: its markdown under a job's settings, and its title and description."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewatch.diff.text import normalise
from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.page.html.markdown import markdown_of, part_of
from pagewatch.page.html.model import Element, Model
from pagewatch.page.html.model import outermost as outermost_elements
from pagewatch.page.html.targets import Targets
from pagewatch.page.html.walk import model_of
from pagewatch.page.html.written import Extent, Written
from pagewatch.page.nodes import outermost, text_of
from pagewatch.page.noise.budget import rules_budget
from pagewatch.page.noise.frame.site_frame import FRAME, site_frame
from pagewatch.page.noise.regions import hidden, recommendations
from pagewatch.page.noise.regions.find import RULES, find_regions
from pagewatch.page.query.tree_query import TreeQuery
from pagewatch.page.structured.offers import offer_lines
from pagewatch.page.tree import parse

Noise = list[tuple[str, Element]]
"""Elements to leave out, each with the name of its rule."""


class Markdown(NamedTuple):
    written: Written
    dropped: list[tuple[str, str]]
    """Each part that was left out, with the name of its rule."""

    @property
    def text(self) -> str:
        return self.written.text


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
    def frame_elements(self) -> list[Element]:
        """The site's menus, masthead and footer, without the notices and prices in them."""
        return site_frame(self.model)

    @property
    def frame(self) -> list[LexborNode]:
        return [element.node for element in self.frame_elements]

    @cached_property
    def offers(self) -> str:
        """The offers that the page states in structured data, a line each."""
        return normalise("\n".join(offer_lines(self.tree)))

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

    def markdown(self, settings: TextSettings, without: Sequence[LexborNode] = ()) -> Markdown:
        """The markdown without the noise, without what the user ignores, and without the nodes that are given."""
        exact = self.exact(settings, without)
        noise = self._noise(exact.model, settings)
        written = _without(exact, noise)
        # Where the supposed noise is all there is, or recommendations outweigh the rest, it is what the page is for.
        recommended = sum(len(element.words) for rule, element in noise if rule == recommendations.RULE.name)
        if noise and (not written.text or len(written.text) < recommended):
            noise = [(rule, one) for rule, one in noise if rule != recommendations.RULE.name] if written.text else []
            written = _without(exact, noise)
        ignored = [("ignore.selectors", text_of(node)) for node in outermost([*self.ignored(settings), *without])]
        return Markdown(written, ignored + _dropped(exact, noise))

    def _noise(self, model: Model, settings: TextSettings) -> Noise:
        # What no visitor sees stays out with `noise` off too, as showing it would otherwise be no change.
        candidates = RULES if settings.noise == "on" else [hidden.RULE]
        rules = [rule for rule in candidates if rule.name not in settings.rules_off]
        is_framed = settings.scope == "content" and not settings.selector and settings.applies(FRAME)
        frame = self.frame_elements if is_framed else []
        budget = rules_budget()
        roots = model.roots if rules else []
        regions = [(rule.name, found) for root in roots for rule, found in find_regions(root, rules, budget, frame)]
        return [*((FRAME, element) for element in frame), *regions]

    def _head_text(self, css: str) -> str | None:
        node = self.tree.head and self.tree.head.css_first(css)
        text = (node.attrs.get("content") or node.text()) if node else ""
        return " ".join(text.split()) or None


def _without(exact: Written, noise: Noise) -> Written:
    return part_of(exact, exact.model.roots, [(one.start, one.end) for _, one in noise]) if noise else exact


def _dropped(exact: Written, noise: Noise) -> list[tuple[str, str]]:
    """The frame is one entry, and each region is another. A part inside another part belongs to the outer one."""
    is_ignored = bytearray(len(exact.model.pieces) + 1)
    for start, end in exact.cuts:
        is_ignored[start:end] = b"\1" * (end - start)
    outer = {one for one in outermost_elements(element for _, element in noise) if not is_ignored[one.start]}
    frame = [element for rule, element in noise if rule == FRAME and element in outer]
    parts = [(FRAME, frame), *((rule, [one]) for rule, one in noise if rule != FRAME and one in outer)]
    return [(rule, text) for rule, elements in parts if (text := part_of(exact, elements).text)]
