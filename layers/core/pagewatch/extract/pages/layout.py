"""The text that a page shows, as one string, and the stretch of it that each element covers."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from pagewatch.errors import TooLarge
from pagewatch.markup.tree import MAX_DEPTH, too_deep
from pagewatch.values import money

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

MAX_SHOWN_ELEMENTS = 250_000
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
STRUCK_TAGS = frozenset({"del", "s", "strike"})

_UNSHOWN = frozenset("script style template noscript head title iframe datalist dialog".split())  # noqa: SIM905
_OPAQUE = frozenset({"svg", "select", "textarea", "video", "canvas"})
_INLINE = frozenset(
    "a abbr b bdi bdo big cite code data del em font i img ins kbd mark meta nobr q s small span strike strong sub sup"  # noqa: SIM905
    " svg time u var wbr".split()
)
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-testid", "data-test", "data-qa", "data-label", "data-field")
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)
_HIDING_CLASSES = frozenset(
    "hidden hide d-none is-hidden is--hidden u-hidden uk-hidden ng-hide displaynone display-none unvisible"  # noqa: SIM905
    " w-condition-invisible slick-cloned swiper-slide-duplicate".split()
)
_SHOWING_CLASS = re.compile(r":(?:block|flex|grid|inline|table)|\bd-\w\w-|visible-")
_STRIKING_CLASS = re.compile(
    r"line-?through|strike|crossed|barr(?:e|ed|ato)\b|tachado|compare[-_]?(?:at|price)|price[-_]*compare"
    r"|(?<![a-z])(?:old|was|original|previous|former|before|rrp|msrp|uvp)[-_]*(?:price|preis|prix|cena)"
    r"|(?:price|preis|prix|cena)[-_]*(?:old|was|original|previous|former|before|rrp|msrp|uvp)(?![a-z])",
)
_MARK_AND_CENTS = re.compile(r"[.,](?:\d\d(?!\d)|-|$)")
_CENTS = re.compile(r"\d\d(?: ?[^\w\s.,%/]| [^\W\d]{2,3})?$")
_TOO_MANY = f"The page shows more than {MAX_SHOWN_ELEMENTS:,} elements. Narrow it with `selector`."
_FRACTION_CLASS = re.compile(r"cents?\b|decimal|fraction|penn|sup", re.IGNORECASE)


class Box:
    """A shown element. Its descendants are the boxes from `index` up to `after`."""

    __slots__ = (
        "after",
        "attributes",
        "children",
        "classes",
        "end",
        "index",
        "is_heading",
        "node",
        "parent",
        "start",
        "struck",
        "tag",
    )

    def __init__(
        self, node: LexborNode, tag: str, attributes: dict[str, str | None], parent: Box | None, index: int, start: int
    ) -> None:
        self.node = node
        self.tag = tag
        self.attributes = attributes
        self.classes = attributes.get("class") or ""
        self.parent = parent
        self.children: list[Box] = []
        self.index, self.after = index, index + 1
        self.start = self.end = start
        self.is_heading = tag in HEADINGS or attributes.get("role") == "heading"
        self.struck: bool = (
            (parent is not None and parent.struck)
            or tag in STRUCK_TAGS
            or "line-through" in (attributes.get("style") or "")
        )

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute) or ""

    @property
    def kind(self) -> tuple[str, str]:
        """Its tag and first class. Later classes often mark a state, such as "featured"."""
        return self.tag, self.classes.lstrip().partition(" ")[0]

    @property
    def size(self) -> int:
        """How many elements it is made of."""
        return self.after - self.index

    def holds(self, other: Box) -> bool:
        return self.index <= other.index < self.after

    def lineage(self, most: int = MAX_DEPTH) -> Iterator[Box]:
        """This box, then its ancestors."""
        box: Box | None = self
        while box is not None and most:
            yield box
            box, most = box.parent, most - 1

    @property
    def leads_away(self) -> bool:
        """Whether it is a link to another page."""
        return self.tag == "a" and not self.get("href").startswith(("#", "javascript:")) and len(self.get("href")) > 1

    @property
    def names(self) -> str:
        """What the page's authors call this element."""
        return " ".join(filter(None, map(self.attributes.get, _NAMING_ATTRIBUTES)))


class TextRun(NamedTuple):
    """Text that stands directly in one element."""

    start: int
    end: int
    box: Box


class Layout:
    """Each block is a line of `text`, with single spaces. The `roots` are included even if they are hidden."""

    def __init__(self, roots: Iterable[LexborNode]) -> None:
        self.boxes: list[Box] = []
        self.runs: list[TextRun] = []
        self._parts: list[str] = []
        self._length = 0
        self._gap = ""
        self.roots = [self._walk(root) for root in roots]
        self.text = "".join(self._parts)

    def __del__(self) -> None:
        """Parents and children refer to each other, which would keep the parsed page until the cycle collector ran."""
        for box in self.boxes:
            box.children.clear()

    def text_of(self, box: Box) -> str:
        return self.text[box.start : box.end].strip()

    def line_at(self, start: int, end: int) -> tuple[str, str]:
        """What precedes and follows a stretch on its line, up to 80 characters each."""
        return self.text[max(0, start - 80) : start].rpartition("\n")[2], self.text[end : end + 80].partition("\n")[0]

    def label_at(self, start: int) -> str:
        """What precedes a place on its line or, if it opens the line, the line before, as in a table's cells."""
        return self.text[max(0, start - 40) : start].rstrip().rpartition("\n")[2]

    def box_at(self, offset: int) -> Box:
        return self.runs[max(0, bisect_right(self._run_starts, offset) - 1)].box

    def box_of(self, amount: money.Amount) -> Box:
        """The element that holds an amount's digits. The currency may be in another."""
        return self.box_at(self.text.find(amount.number[0], amount.start))

    def run_number(self, offset: int) -> int:
        return bisect_left(self._run_starts, offset)

    def runs_in(self, start: int, end: int) -> list[TextRun]:
        return self.runs[self.run_number(start) : self.run_number(end)]

    def amounts_in(self, start: int, end: int) -> list[money.Amount]:
        return self.amounts[bisect_left(self.amounts, (start,)) : bisect_left(self.amounts, (end,))]

    def is_former(self, amount: money.Amount) -> bool:
        """Whether an amount is struck out, or said or styled to be the earlier price."""
        box = self.box_of(amount)
        if box.struck or money.is_former(self.text, amount):
            return True
        alone = (around for around in box.lineage(4) if around.end - around.start < 60)
        return any(_strikes(around.names) and len(self.amounts_in(around.start, around.end)) < 2 for around in alone)

    @cached_property
    def amounts(self) -> list[money.Amount]:
        return money.amounts(self.text)

    @cached_property
    def _run_starts(self) -> list[int]:
        return [run.start for run in self.runs]

    def _walk(self, root: LexborNode) -> Box:
        """Most of a field check's time is spent in this loop, so it asks each node for each fact only once."""
        boxes = self.boxes
        box = Box(root, root.tag or "", root.attributes, None, len(boxes), self._length)
        boxes.append(box)
        self._gap = "\n"
        node, depth = root.first_child, 0
        while True:
            if node is None:
                box.end, box.after = self._length, len(boxes)
                if box.tag not in _INLINE:
                    self._gap = "\n"
                if box.parent is None:
                    return box
                node, box, depth = box.node.next, box.parent, depth - 1
            elif node.is_text_node:
                if (raw := node.text_content or "").isspace():
                    self._gap = self._gap or " "
                elif raw:
                    self._write(raw, box)
                node = node.next
            elif not node.is_element_node or (tag := node.tag or "") in _UNSHOWN or _is_hidden(own := node.attributes):
                node = node.next
            else:
                parent, box, depth = box, Box(node, tag, own, box, len(boxes), self._length), depth + 1
                boxes.append(box)
                parent.children.append(box)
                if tag not in _INLINE:
                    self._gap = "\n"
                node = None if tag in _OPAQUE else node.first_child
                if depth > MAX_DEPTH or box.index >= MAX_SHOWN_ELEMENTS:
                    raise too_deep() if depth > MAX_DEPTH else TooLarge(_TOO_MANY)

    def _write(self, raw: str, box: Box) -> None:
        text, runs = " ".join(raw.split()), self.runs
        if not self._gap and raw[0].isspace():
            self._gap = " "
        if not runs:
            joint = ""
        elif runs[-1].box is box or (self._gap and text[0].isalpha()):
            joint = self._gap
        else:
            joint = self._joint(text, box)
        start = self._length + len(joint)
        self._length = start + len(text)
        self._parts.append(joint + text)
        if runs and runs[-1].box is box and joint != "\n":
            start = runs.pop().start
        runs.append(TextRun(start, self._length, box))
        self._gap = " " if raw[-1].isspace() else ""

    def _joint(self, text: str, box: Box) -> str:
        """What goes between the text so far and the next. Style sheets split prices and set spans apart."""
        last, previous = self._parts[-1][-1], self.runs[-1].box
        if last.isdigit() and _MARK_AND_CENTS.match(text):
            return ""
        if _CENTS.match(text):
            before = "".join(self._parts[-2:])
            if re.search(r"\d[.,]$", before):
                return ""
            if last.isdigit() and not re.search(r"[.,]\d\d$", before) and self._is_fraction(box, before):
                return "," if re.search(r"\.\d{3}$", before) else "."
        side_by_side = box.parent is not previous and previous.parent is not box
        return self._gap or (" " if (side_by_side or box.tag == "sup") and last.isalnum() and text[0].isalnum() else "")

    def _is_fraction(self, box: Box, before: str) -> bool:
        if any(around.tag == "sup" or _FRACTION_CLASS.search(around.classes) for around in box.lineage(2)):
            return True
        priced = any("price" in around.classes.lower() for around in box.lineage(3)) or money.amounts(before[-12:])
        return not self._gap and bool(priced) and not box.struck and not self.runs[-1].box.struck


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    if not attributes:
        return False
    # React streams finished parts of a page in hidden elements, and a script moves them into place.
    if "hidden" in attributes and not (attributes.get("id") or "").startswith("S:"):
        return True
    if (classes := attributes.get("class")) and _hides(classes):
        return True
    if (style := attributes.get("style")) and _HIDING_STYLE.search(style):
        return True
    return attributes.get("role") == "tooltip"


@lru_cache(maxsize=4096)
def _hides(classes: str) -> bool:
    return not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWING_CLASS.search(classes)


@lru_cache(maxsize=4096)
def _strikes(names: str) -> bool:
    return _STRIKING_CLASS.search(names[:300].lower()) is not None
