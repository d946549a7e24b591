"""The frame's view of a model: a tree of boxes, each with its own line of text and the totals of what it holds."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from pagewatch.markup.nodes import kebab_case
from pagewatch.page.html import flags
from pagewatch.page.html.model import Element

Area = Literal["menu", "masthead", "side", "footer"]

# A link with a longer label than this is a headline, and not an entry of a menu.
_MAX_ENTRY_LENGTH = 40
_MAX_ENTRY_WORDS = 5

# Sizes are in bytes of text, not counting the short labels of links.
SENTENCE = 80
MUCH_CONTENT = 1000

_MAX_DEPTH = 100  # Anything deeper is taken for content, unread.
_MAX_NAME = 300

_STANDS_APART = flags.BLOCK | flags.LINK | flags.OPAQUE | flags.MAIN | flags.LANDMARK
_HAS_A_ROLE = flags.MAIN | flags.LANDMARK | flags.HEADING
_UNREAD = frozenset(["noscript", "svg", "iframe", "textarea"])
_CONTROLS = frozenset(["button", "select", "label", "summary", "img"])
_AREAS: dict[int, Area] = {flags.MENU: "menu", flags.MASTHEAD: "masthead", flags.SIDE: "side", flags.FOOTER: "footer"}
_SEPARATORS = " |/·•›»>-–—,;:"

# Pages without landmark elements put the same few words in `id` or `class`.
_AREA_BY_NAME: dict[Area, re.Pattern[str]] = {
    "footer": re.compile(r"footer|\bfoot\b|colophon"),
    "masthead": re.compile(r"header|masthead|top-?bar"),
    "menu": re.compile(r"nav(?:bar|i|igation)?\b|menu\b|breadcrumb"),
    "side": re.compile(r"side-?bar|\baside\b"),
}
# Such a name describes a part of one card or post, a state of the page, or a style.
_NOT_AN_AREA = re.compile(
    r"card|post|entry|article|item|product|modal|panel|table|accordion|^(?:has|with|no|is)-|[:\[]"
)
# Most names have none of these, and need no closer look.
_ANY_NAME = re.compile(r"foot|colophon|head|top|nav|menu|bread|side|alert|notice|announce|warning|emergency|status")
_NOTICE_NAME = re.compile(r"alert|notice|announce|warning|emergency|status")


@dataclass(slots=True, eq=False)
class Box:
    """An element that starts a new line. Sizes are in bytes of text, and cover all that is inside the box."""

    element: Element
    start: int
    """How many boxes open before this one."""
    children: list[Box]
    links: list[tuple[Element, str]]
    """The links on the box's own line, or in its list items that hold nothing else, with their labels."""
    controls: list[Element]
    """The buttons, choices and pictures on the box's own line."""
    area: Area | None = None
    """What the markup says that the box is. Its position decides whether to believe that."""
    is_landmark: bool = False
    """The area comes from the element or its role, and not merely from its name."""
    is_notice: bool = False
    end: int = 0
    """How many boxes have opened by the time this one closes."""
    text: str = ""
    """The box's own line, apart from its links, controls and pictures."""
    own_size: int = 0
    """The size of that line, and of the headlines among the box's own links."""
    plain_size: int = 0
    """The size of the text outside links."""
    entry_size: int = 0
    """The size of the link labels that are short enough for a menu."""
    size: int = 0
    link_count: int = 0
    headline_count: int = 0
    """How many of the links have a label that is too long for a menu."""

    @property
    def in_article(self) -> bool:
        return bool(self.element.within & flags.ARTICLE)

    def holds(self, other: Box) -> bool:
        return self.start <= other.start < self.end


class Outline:
    """`boxes` is in document order, and starts with the body."""

    def __init__(self, body: Element) -> None:
        self.boxes = [Box(body, 0, [], [], [])]
        self.main: Box | None = None
        self.headings: list[tuple[int, Box]] = []
        """Each with its level."""
        self._main, self._elements, self._pieces = body.model.main, body.model.elements, body.model.pieces
        self._in_main_text = False
        self._fill(self.boxes[0], 0)

    def _add(self, element: Element, parent: Box, depth: int) -> None:
        box = Box(element, len(self.boxes), [], [], [])
        self.boxes.append(box)
        parent.children.append(box)
        was_in_main_text = self._in_main_text
        if depth > _MAX_DEPTH or (was_in_main_text and not self._may_hold_frame(element)):
            box.end, box.is_notice = box.start + 1, True
            box.size = box.plain_size = box.own_size = element.size
        else:
            if attributes := element.attributes:
                box.area, box.is_notice = _named(attributes.get("id"), attributes.get("class"), attributes.get("role"))
            if was_in_main_text or element.flags & _HAS_A_ROLE:
                self._note_role_and_fill(box, depth)
            else:
                self._fill(box, depth)
        parent.plain_size += box.plain_size
        parent.size += box.size
        if box.link_count:
            parent.entry_size += box.entry_size
            parent.link_count += box.link_count
            parent.headline_count += box.headline_count

    def _note_role_and_fill(self, box: Box, depth: int) -> None:
        element = box.element
        if landmark := element.flags & flags.LANDMARK:
            box.area, box.is_landmark = _AREAS[landmark], True
        if element.flags & flags.HEADING:
            self.headings.append((int(element.tag[1]), box))
        if is_main := element is self._main:
            self.main = box
        was_in_main_text = self._in_main_text
        if box.area and was_in_main_text:
            self._in_main_text = False
        self._fill(box, depth)
        if is_main or was_in_main_text:
            self._in_main_text = was_in_main_text
        elif element.tag == "h1" and box.plain_size and self.main and not self.main.end:
            self._in_main_text = True

    def _may_hold_frame(self, element: Element) -> bool:
        """After the title in `<main>`, only what is plainly marked as an area may be frame."""
        return bisect_left(self._plainly_marked, element.index) < bisect_left(self._plainly_marked, element.after)

    @cached_property
    def _plainly_marked(self) -> list[int]:
        assert self._main
        return [
            element.index
            for element in self._main.subtree
            if element.flags & (flags.MENU | flags.SIDE | flags.FOOTER)
            or element.attributes.get("id") in ("footer", "sidebar")
            or ("sidebar" in (classes := element.attributes.get("class") or "") and "sidebar" in classes.split())
        ]

    def _fill(self, box: Box, depth: int) -> None:
        """Sort what the box holds into its own line, its links, its controls and the boxes in it."""
        elements, pieces, outer = self._elements, self._pieces, box.element
        line: list[str] = []
        index, at, after = outer.index + 1, outer.start, outer.after
        while index < after:
            element = elements[index]
            tag, own = element.tag, element.flags
            if not (own & _STANDS_APART or tag in _CONTROLS or "-" in tag):
                index += 1
                continue
            line += pieces[at : element.start]
            index, at = element.after, element.end
            if own & flags.LINK:
                _add_link(box, element, pieces)
            elif tag in _CONTROLS:
                box.controls.append(element)
            elif tag == "li" and (link := self._only_link(element)):
                _add_link(box, link, pieces)
            elif tag not in _UNREAD and (index > element.index + 1 or _has_text(pieces, element.start, at)):
                self._add(element, box, depth + 1)
        box.end = len(self.boxes)
        line += pieces[at : outer.end]
        if (words := " ".join(line).split()) and (text := " ".join(words)).strip(_SEPARATORS):
            box.text, size = text, len(text.encode())
            box.own_size += size
            box.plain_size += size
            box.size += size

    def _only_link(self, item: Element) -> Element | None:
        """Most of a frame is list items that hold one link each. Making no box for them saves much time."""
        link = self._elements[item.index + 1] if item.after > item.index + 1 else item
        if not link.flags & flags.LINK or link.after != item.after:
            return None
        pieces = self._pieces
        return None if "".join(pieces[item.start : link.start] + pieces[link.end : item.end]).strip() else link


def is_named_as_notice(element: Element) -> bool:
    return _named(*map(element.attributes.get, ("id", "class", "role")))[1]


def _has_text(pieces: list[str], start: int, end: int) -> bool:
    return bool("".join(pieces[start:end]).strip())


def _add_link(box: Box, link: Element, pieces: list[str]) -> None:
    label = " ".join(" ".join(pieces[link.start : link.end]).split())
    size = len(label.encode())
    box.links.append((link, label))
    box.link_count += 1
    box.size += size
    # A Chinese or Japanese character takes three bytes, and says about as much as three letters.
    length = size if size > 2 * len(label) else len(label)
    if length <= _MAX_ENTRY_LENGTH and label.count(" ") < _MAX_ENTRY_WORDS:
        box.entry_size += size
    else:
        box.own_size += size
        box.headline_count += 1


@lru_cache(maxsize=16_384)
def _named(element_id: str | None, classes: str | None, role: str | None) -> tuple[Area | None, bool]:
    """The area that an element is named after, and whether it is marked as a notice."""
    if not _ANY_NAME.search(f"{element_id} {classes} {role}".lower()):
        return None, False
    words = kebab_case(f"{element_id or ''} {classes or ''}"[:_MAX_NAME]).split()
    names = " ".join(word for word in words if not _NOT_AN_AREA.search(word))
    area = next((area for area, pattern in _AREA_BY_NAME.items() if pattern.search(names)), None)
    return area, bool(_NOTICE_NAME.search(" ".join([*words, role or ""])))
