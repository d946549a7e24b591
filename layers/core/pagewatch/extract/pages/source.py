"""The part of an HTML page that the settings select. Each view of it is worked out when first needed."""

from __future__ import annotations

import weakref
from functools import cached_property
from typing import TYPE_CHECKING

from pagewatch.domain.base import Json
from pagewatch.domain.reading import ReadSettings, TextSettings
from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import Box, Layout
from pagewatch.extract.records.surroundings import asides, listed_part
from pagewatch.formats.shared import ignored_selectors, no_match
from pagewatch.markup import linked_data
from pagewatch.markup.nodes import outermost
from pagewatch.noise.budget import rules_budget
from pagewatch.noise.frame.site_frame import site_frame
from pagewatch.noise.regions import consent
from pagewatch.noise.regions.find import find_regions
from pagewatch.page.html import flags
from pagewatch.page.html.model import Model
from pagewatch.page.html.walk import model_of
from pagewatch.page.parsed import Page
from pagewatch.selectors.tree_query import TreeQuery
from pagewatch.values.evidence import Evidence

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_ABOUT_THE_SITE = frozenset(
    {"breadcrumblist", "breadcrumb", "website", "organization", "sitenavigationelement", "imageobject"}
)


class PageSource:
    def __init__(self, page: Page, settings: TextSettings) -> None:
        self.page = page
        self._selector = settings.selector or None
        self._others: list[Model] = []
        self._shown: dict[str, list[Box]] = {}
        self.url = page.document.url
        self.variant = settings.variant if isinstance(settings, ReadSettings) else None
        self.markup = page.document.body
        # What is ignored is cut out below, so that case needs a copy of the tree that other readers share.
        self.tree = page.html.tree.clone() if ignored_selectors(settings) else page.html.tree
        self.query = TreeQuery(self.tree) if ignored_selectors(settings) else page.html.query
        assert self.tree.root is not None
        self.language = self.tree.root.attributes.get("lang") or ""
        base = self.tree.head and self.tree.head.css_first("base[href]")
        self._base = base.attributes["href"] if base else None
        chosen = self.query.select(settings.selector) if settings.selector else [self.tree.root]
        ignored = {node.mem_id: node for node in self.query.ignored(ignored_selectors(settings))}
        self.roots = outermost(chosen, barred=ignored)
        if not self.roots:
            raise no_match(
                f"selector {settings.selector!r} matches nothing that is not ignored. Check it with a preview."
            )
        self.query.cut(ignored.values())

    def select(self, css: str) -> list[LexborNode]:
        return [node for root in self.roots for node in self.query.select(css, root)]

    def shown(self, css: str) -> list[Box]:
        """The matches that the page shows, in page order."""
        if css not in self._shown:
            self._shown[css] = self._boxes_of(self.query.select(css))
        return self._shown[css]

    def _boxes_of(self, nodes: list[LexborNode]) -> list[Box]:
        wanted = {node.mem_id for node in nodes}
        return [box for box in self.layout.boxes if box.node.mem_id in wanted]

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.model.roots)

    @cached_property
    def model(self) -> Model:
        if self.tree is self.page.html.tree:
            return self.page.html.model_of(self._selector)
        return model_of(self.roots if self._selector else self.tree.css("body") or self.roots, self.url)

    def layout_of(self, node: LexborNode) -> Layout:
        """Of a selector's match, which may be something that only a selector reads, such as a `<meta>`."""
        element = self.model.element_of(node)
        if element is not None and not element.flags & flags.OPAQUE:
            return Layout([element])
        self._others.append(model := model_of([node]))
        return Layout(model.roots)

    @cached_property
    def asides(self) -> list[Box]:
        return asides(self.layout, self.layout.roots)

    @cached_property
    def content(self) -> Card:
        """The page without its navigation and recommendations."""
        return Card(self.layout, self.layout.roots, self.asides)

    @cached_property
    def listed(self) -> Card:
        """Where lists are looked for: the content without the site's frame, unless the user selected a part."""
        if self._selector:
            return self.content
        frame = site_frame(model := self.model)
        panels = [one for root in model.roots for _, one in find_regions(root, [consent.RULE], rules_budget(), frame)]
        return listed_part(self.layout, [*self.asides, *self._boxes_of([one.node for one in [*frame, *panels]])])

    @cached_property
    def title(self) -> str:
        return next((node.text() for node in self.select("head > title")), "")

    @cached_property
    def evidence(self) -> Evidence:
        base = Evidence(url=self.url).absolute(self._base or "")
        source = weakref.proxy(self)  # A reference cycle would keep the parsed page in memory.
        return Evidence(lambda: source.layout.text, self.language, base)

    @cached_property
    def data_evidence(self) -> Evidence:
        """Data meant for machines has a decimal point in every language."""
        return Evidence(language="en", url=self.evidence.url)

    @cached_property
    def things(self) -> list[linked_data.Item]:
        """The items of structured data that are not about the site itself."""
        stated = linked_data.json_ld(self.select(linked_data.JSON_LD)) + [
            item for root in self.roots for item in linked_data.microdata(root)
        ]
        return [item for item in stated if _ABOUT_THE_SITE.isdisjoint(linked_data.types_of(item))]

    @cached_property
    def tags(self) -> dict[str, str]:
        return linked_data.open_graph(self.roots[0])

    @cached_property
    def state(self) -> list[Json]:
        """The data that the page's scripts start from."""
        scripts = self.select(linked_data.DATA_SCRIPTS)
        return [value for script in scripts for value in linked_data.script_values(script)]
