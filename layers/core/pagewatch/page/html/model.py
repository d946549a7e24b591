"""The model of a page: its elements, its text and its blocks. `walk.py` makes it, and every reader shares it."""

from __future__ import annotations

import weakref
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar

from selectolax.lexbor import LexborNode

from pagewatch.markup.nodes import names_in
from pagewatch.page.html import flags

BREAK = "\u2029"
"""The piece of text that stands at each edge of a block. It counts as white space."""

T = TypeVar("T")
Kind = Literal["heading", "item", "cell", "quote", "code", "paragraph"]

_KINDS: dict[str, Kind] = {"li": "item", "option": "item", "td": "cell", "th": "cell", "blockquote": "quote"}
_INDEX, _START, _SIZE = attrgetter("index"), attrgetter("start"), attrgetter("size")
_NEARBY = 4  # Pieces.


class Element:
    """An element that a browser lays out. Scripts, styles and what is inside a drawing or a player are not elements.

    It can tell what it holds only for as long as its model is kept.
    """

    __slots__ = ("after", "attributes", "end", "flags", "index", "model", "node", "parent", "start", "tag", "within")

    def __init__(
        self,
        model: Model,
        node: LexborNode,
        tag: str,
        attributes: dict[str, str | None],
        parent: Element | None,
        index: int,
        start: int,
    ) -> None:
        self.model = model
        self.node = node
        self.tag = tag
        self.attributes = attributes
        """Elements may share them, so they must not be changed."""
        self.parent = parent
        self.index = self.after = index
        """It and its descendants are the model's `elements[index:after]`."""
        self.start = self.end = start
        """Its text is the model's `pieces[start:end]`."""
        self.flags = 0
        self.within = 0
        """Its own flags together with those of its ancestors."""

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute) or ""

    @property
    def names(self) -> str:
        """What the page's authors call it."""
        return names_in(self.attributes)

    @property
    def in_content(self) -> bool:
        """Whether the markup puts it in the page's main part or in an article."""
        return self.parent is not None and bool(self.parent.within & (flags.MAIN | flags.ARTICLE))

    @property
    def holds_content(self) -> bool:
        """Whether it is or holds the page's main part or a heading of the first rank."""
        return any(one.tag == "h1" or one.flags & flags.MAIN for one in self.subtree)

    def find(self, *tags: str) -> list[Element]:
        """Those of `subtree` that have one of these tags."""
        return [element for element in self.subtree if element.tag in tags]

    def select(self, css: str) -> list[Element]:
        """Those of `subtree` that match plain CSS. The parser finds them, which is quicker than a test of each."""
        return list(dict.fromkeys(self.model.elements_of(self.node.css(css))))

    def holds(self, other: Element) -> bool:
        """An element holds itself too."""
        return self.index <= other.index < self.after

    def ancestors(self) -> Iterator[Element]:
        """Nearest first, up to but without `<body>`."""
        parent = self.parent
        while parent is not None and parent.tag != "body":
            yield parent
            parent = parent.parent

    @property
    def children(self) -> list[Element]:
        if self.index < 0:
            return []
        elements, children, index = self.model.elements, [], self.index + 1
        while index < self.after:
            children.append(child := elements[index])
            index = child.after
        return children

    @property
    def previous(self) -> Element | None:
        """The sibling before it."""
        before = self.model.elements[self.index - 1] if self.index > 0 else None
        while before is not None and before.parent is not self.parent:
            before = before.parent if before is not self.parent else None
        return before

    @property
    def text_after(self) -> str:
        """The start of what follows it in its parent, as the markup spaces it."""
        return "".join(self.model.pieces[self.end : min(self.end + _NEARBY, self.parent.end if self.parent else 0)])

    @property
    def subtree(self) -> list[Element]:
        """It and its descendants, in document order."""
        return self.model.elements[self.index : self.after] if self.index >= 0 else []

    @property
    def count(self) -> int:
        """How many elements it is made of."""
        return self.after - self.index

    @property
    def links(self) -> list[Element]:
        """The links in it, itself included."""
        links = self.model.links
        return links[bisect_left(links, self.index, key=_INDEX) : bisect_left(links, self.after, key=_INDEX)]

    @property
    def text(self) -> str:
        """All of its text on one line, hidden or not."""
        return " ".join("".join(self.model.pieces[self.start : self.end]).split())

    @property
    def words(self) -> str:
        """Like `text`, with a space between any two pieces, since a style sheet may set them apart."""
        return " ".join(" ".join(self.model.pieces[self.start : self.end]).split())

    @property
    def own_text(self) -> str:
        """The text that stands in none of its children."""
        return self.model.text_between(self.start, self.end, self.children)

    @property
    def own_places(self) -> Iterator[int]:
        """The places of the pieces that stand in none of its children."""
        edges = [self.start, *(edge for child in self.children for edge in (child.start, child.end)), self.end]
        return (at for start, end in zip(edges[::2], edges[1::2], strict=True) for at in range(start, end))

    @property
    def texts(self) -> list[str]:
        """Its pieces of text."""
        return list(filter(None, map(str.strip, self.model.pieces[self.start : self.end])))

    @property
    def has_text(self) -> bool:
        return any(map(str.strip, self.model.pieces[self.start : self.end]))

    @property
    def size(self) -> int:
        """The size of its text in bytes, which weigh Chinese and Japanese fairly against letters."""
        sizes = self.model.size_before
        return sizes[self.end] - sizes[self.start]

    @property
    def linked_size(self) -> int:
        return sum(link.size for link in self.links)


class Block(NamedTuple):
    """What a browser sets on one line, if the window is wide enough. It is the model's `pieces[start:end]`."""

    element: Element
    """The innermost element around it that starts a line of its own."""
    start: int
    end: int

    @property
    def text(self) -> str:
        return " ".join("".join(self.element.model.pieces[self.start : self.end]).split())

    @property
    def links(self) -> list[Element]:
        """The links on the line, or the one that is around it."""
        if self.element.within & flags.LINK:
            return [around for around in (self.element, *self.element.ancestors()) if around.flags & flags.LINK][:1]
        links = self.element.model.links
        first, last = bisect_left(links, self.start, key=_START), bisect_left(links, self.end, key=_START)
        return links[first - (first > 0 and links[first - 1].end > self.start) : last]

    @property
    def unlinked_text(self) -> str:
        return self.element.model.text_between(self.start, self.end, self.links)

    @property
    def kind(self) -> Kind:
        element = self.element
        if element.within & (flags.HEADING | flags.VERBATIM):
            return "heading" if element.within & flags.HEADING else "code"
        return next((_KINDS[one.tag] for one in (element, *element.ancestors()) if one.tag in _KINDS), "paragraph")


class Model:
    """The model of a page's body, or of the parts that a selector picks.

    The elements around such parts are there too, as parents, but have a negative index and no text.
    """

    def __init__(self, url: str) -> None:
        self.url = url
        self.roots: list[Element] = []
        self.elements: list[Element] = []
        """In document order, with declarative shadow trees in place."""
        self.around: list[Element] = []
        """The ancestors of the roots, each after its parent."""
        self.pieces: list[str] = []
        """The text in document order, as the markup spaces it, with `BREAK` around blocks. Some pieces are empty."""
        self.marks: dict[int, Element | None] = {}
        """By the place of an empty piece: an element that markdown writes in its own way, or None for its end."""
        self.joined_cents: set[int] = set()
        """The places of the pieces that are the cents of the piece before them."""
        self.proxy: Model = weakref.proxy(self)
        """Elements refer to their model by this, so that the parsed page is freed without the cycle collector."""
        self._derived: dict[object, Any] = {}
        self._own_texts: dict[Element, dict[int, int]] = {}
        """For an element, the place of each of its text nodes, by `mem_id`."""

    def derived(self, find: Callable[[Model], T]) -> T:
        """The result of `find` on this model, which is worked out only the first time."""
        if find not in self._derived:
            self._derived[find] = find(self)
        result: T = self._derived[find]
        return result

    def flagged(self, wanted: int) -> list[Element]:
        """The elements that have any of these flags."""
        return [element for element in self.elements if element.flags & wanted]

    @cached_property
    def links(self) -> list[Element]:
        return self.flagged(flags.LINK)

    @cached_property
    def main(self) -> Element | None:
        """The page's main part, if the markup names one that has text. Of several, it is the largest."""
        mains = [main for main in self.flagged(flags.MAIN) if main.has_text]
        return mains[0] if len(mains) == 1 else max(mains, key=_SIZE, default=None)

    @cached_property
    def title(self) -> Element | None:
        """The page's first heading of the first rank."""
        return next((element for element in self.elements if element.tag == "h1"), None)

    @property
    def texts(self) -> list[str]:
        return [text for root in self.roots for text in root.texts]

    def select(self, css: str) -> list[Element]:
        return [element for root in self.roots for element in root.select(css)]

    def select_in_content(self, css: str) -> list[Element]:
        """The matches that are shown, and are in no menu, masthead, side column or footer."""
        return [element for element in self.select(css) if not element.within & (flags.LANDMARK | flags.HIDDEN)]

    @cached_property
    def blocks(self) -> list[Block]:
        """Those that have text, in document order."""
        pieces = self.pieces
        return [
            Block(self._block_element(end - 1), before + 1, end)
            for before, end in pairwise(self._breaks)
            if end - before > 1 and "".join(pieces[before + 1 : end]).strip()
        ]

    @cached_property
    def size_before(self) -> array[int]:
        """For each place among the pieces, how many bytes of text come before it."""
        return array("q", accumulate(map(len, map(str.encode, map(str.strip, self.pieces))), initial=0))

    def text_between(self, start: int, end: int, without: Iterable[Element]) -> str:
        """The text between two places, on one line, but for that of some elements, which are in document order."""
        parts = []
        for element in without:
            parts += self.pieces[start : element.start]
            start = max(start, element.end)
        return " ".join("".join(parts + self.pieces[start:end]).split())

    def element_of(self, node: LexborNode) -> Element | None:
        return self._by_node.get(node.mem_id)

    def elements_of(self, nodes: Iterable[LexborNode]) -> list[Element]:
        """Of those nodes that are elements of the model."""
        return list(filter(None, map(self.element_of, nodes)))

    def extent_of(self, node: LexborNode) -> tuple[int, int] | None:
        """Where among the pieces an element or a text node begins and ends."""
        if not node.is_text_node:
            element = self.element_of(node)
            return (element.start, element.end) if element else None
        if node.parent is None or (parent := self.element_of(node.parent)) is None:
            return None
        if parent not in self._own_texts:
            texts = (one.mem_id for one in parent.node.iter(include_text=True) if (one.text_content or "").strip())
            places = (at for at in parent.own_places if self.pieces[at].strip())
            self._own_texts[parent] = dict(zip(texts, places, strict=False))
        at = self._own_texts[parent].get(node.mem_id)
        return None if at is None else (at, at + 1)

    def element_at(self, place: int) -> Element:
        """The innermost element that holds the piece at this place."""
        element = self.elements[max(bisect_right(self.elements, place, key=_START) - 1, 0)]
        while element.end <= place and element.parent is not None and element.parent.index >= 0:
            element = element.parent
        return element

    def block_at(self, place: int) -> Block:
        following = bisect_left(self._breaks, place)
        return Block(self._block_element(place), self._breaks[following - 1] + 1, self._breaks[following])

    def _block_element(self, place: int) -> Element:
        element = self.element_at(place)
        while not element.flags & flags.BLOCK and element.parent is not None and element.parent.index >= 0:
            element = element.parent
        return element

    @cached_property
    def _breaks(self) -> list[int]:
        return [-1, *(at for at, piece in enumerate(self.pieces) if piece is BREAK), len(self.pieces)]

    @cached_property
    def _by_node(self) -> dict[int, Element]:
        return {element.node.mem_id: element for element in self.elements}


def outermost(elements: Iterable[Element]) -> list[Element]:
    """Those of the elements that are inside no other, each once, in document order."""
    kept: list[Element] = []
    for element in sorted(elements, key=_INDEX):
        if not kept or element.index >= kept[-1].after:
            kept.append(element)
    return kept
