"""The shown part of a page's model: its text as one string, and the stretch of that which each element covers."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from pagewatch.errors import TooLarge
from pagewatch.markup.tree import MAX_DEPTH
from pagewatch.page.html import flags
from pagewatch.page.html.lines import INVISIBLE
from pagewatch.page.html.model import BREAK, Element
from pagewatch.values import money

MAX_SHOWN_ELEMENTS = 250_000
HEADINGS = frozenset(tag for tag, flag in flags.BY_TAG.items() if flag & flags.HEADING)

_CONTROLS = frozenset({"button", "input", "label", "select", "textarea"})
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-testid", "data-test", "data-qa", "data-label", "data-field")
_NAMED_AS_FORMER = re.compile(
    r"line-?through|strike|crossed|barr(?:e|ed|ato)\b|tachado|compare[-_]?(?:at|price)|price[-_]*compare"
    r"|(?<![a-z])(?:old|was|original|previous|former|before|rrp|msrp|uvp)[-_]*(?:price|preis|prix|cena)"
    r"|(?:price|preis|prix|cena)[-_]*(?:old|was|original|previous|former|before|rrp|msrp|uvp)(?![a-z])",
)
_TOO_MANY = f"The page shows more than {MAX_SHOWN_ELEMENTS:,} elements. Narrow it with `selector`."


class Box:
    """A shown element. Its descendants are the boxes from `index` up to `after`."""

    __slots__ = (
        "after",
        "attributes",
        "children",
        "classes",
        "element",
        "end",
        "index",
        "is_heading",
        "node",
        "parent",
        "start",
        "struck",
        "tag",
    )

    def __init__(self, element: Element, parent: Box | None, index: int, start: int) -> None:
        self.element = element
        self.node = element.node
        self.tag = element.tag
        self.attributes = attributes = element.attributes
        self.classes = attributes.get("class") or ""
        self.parent = parent
        self.children: list[Box] = []
        self.index, self.after = index, index + 1
        self.start = self.end = start
        self.is_heading = element.flags & flags.HEADING != 0 or attributes.get("role") == "heading"
        self.struck: bool = element.flags & flags.STRUCK != 0 or (parent is not None and parent.struck)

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
    """Each block is a line of `text`, with single spaces. The `roots` are included even if they are hidden.

    Elements with any of the flags `left_out` are not. Whoever makes it keeps the roots' model.
    """

    def __init__(self, roots: Iterable[Element], left_out: int = flags.UNSEEN) -> None:
        self._left_out = left_out
        self.boxes: list[Box] = []
        self.runs: list[TextRun] = []
        self._parts: list[str] = []
        self._length = 0
        self._gap = ""
        self.roots = [self._add(root) for root in roots]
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
        return any(
            _is_named_as_former(around.names) and len(self.amounts_in(around.start, around.end)) < 2 for around in alone
        )

    @cached_property
    def amounts(self) -> list[money.Amount]:
        return money.amounts(self.text)

    @cached_property
    def _run_starts(self) -> list[int]:
        return [run.start for run in self.runs]

    def _add(self, root: Element) -> Box:
        """Go through the root's elements and pieces of text together, and jump over those that are not shown."""
        boxes, model = self.boxes, root.model
        elements, pieces, cents = model.elements, model.pieces, model.joined_cents
        boxes.append(box := Box(root, None, len(boxes), self._length))
        self._gap = "\n"
        index, at = root.index + 1, root.start
        while True:
            inner = elements[index] if index < box.element.after else None
            for place in range(at, inner.start if inner else box.element.end):
                if (piece := pieces[place]) is BREAK:
                    self._gap = "\n"
                elif piece.isspace():
                    self._gap = self._gap or " "
                elif piece:
                    self._write(piece, box, place in cents)
            if inner is None:
                box.end, box.after = self._length, len(boxes)
                if box.tag in _CONTROLS:
                    self._gap = "\n"
                if box.parent is None:
                    return box
                at, box = box.element.end, box.parent
            elif inner.flags & self._left_out:
                index, at = inner.after, inner.end
            else:
                box.children.append(box := Box(inner, box, len(boxes), self._length))
                boxes.append(box)
                # A closed list shows only one of its options.
                index, at = (inner.after, inner.end) if inner.tag == "select" else (index + 1, inner.start)
                if inner.tag in _CONTROLS:
                    self._gap = "\n"
                if box.index >= MAX_SHOWN_ELEMENTS:
                    raise TooLarge(_TOO_MANY)

    def _write(self, raw: str, box: Box, is_cents: bool) -> None:
        text, runs = " ".join((raw if raw.isascii() else INVISIBLE.sub("", raw)).split()), self.runs
        if not self._gap and raw[0].isspace():
            self._gap = " "
        if not text:
            return
        if not runs:
            joint, text = "", text.lstrip(".,") if is_cents else text
        elif is_cents:
            joint = ""
        else:
            joint = self._gap or " " * self._is_set_apart(text, box)
        start = self._length + len(joint)
        self._length = start + len(text)
        self._parts.append(joint + text)
        if runs and runs[-1].box is box and joint != "\n":
            start = runs.pop().start
        runs.append(TextRun(start, self._length, box))
        self._gap = " " if raw[-1].isspace() else ""

    def _is_set_apart(self, text: str, box: Box) -> bool:
        """Whether a style sheet must put a space before a text that the markup writes straight after the last one."""
        last, previous = self._parts[-1][-1], self.runs[-1].box
        if previous is box or not (last.isalnum() and text[0].isalnum()):
            return False
        if len(text) == 1 and (last + text).isdigit() and box.kind == previous.kind:
            return False  # A counter that rolls has an element for each digit.
        return box.tag == "sup" or (box.parent is not previous and previous.parent is not box)


@lru_cache(maxsize=4096)
def _is_named_as_former(names: str) -> bool:
    return _NAMED_AS_FORMER.search(names[:300].lower()) is not None
