"""A page's model as a numbered list of the elements and pieces of text that can be clicked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewatch.errors import TooLarge
from pagewatch.page.html import flags
from pagewatch.page.html.model import Element, Model
from pagewatch.service.dashboard.picker.controls import action_on, words_of

MAX_PARTS = 80_000

_SPACES = re.compile(r"\s+")


class Part(NamedTuple):
    """An element, or a piece of text that stands directly in it. A picture's text is its description."""

    element: Element
    text: str
    is_text: bool

    @property
    def tag(self) -> str:
        """It is empty for text. An `<input>` goes by what it looks like."""
        if self.is_text:
            return ""
        if self.element.tag != "input":
            return self.element.tag
        is_tick = self.element.get("type").lower() in ("checkbox", "radio")
        return "tick" if is_tick else "submit" if action_on(self.element) == "click" else "input"


class VisibleParts:
    """The same markup always gives the same numbers. An element that shows nothing has none."""

    def __init__(self, model: Model, *, with_controls: bool = False) -> None:
        self._model = model
        parts = list(_in_page_order(model))
        if with_controls:
            parts = [_as_control(part) for part in parts if not _is_in_a_list_box(part)]
        showing: set[Element | None] = {part.element for part in parts if part.text.strip()}
        for element in reversed(model.elements):
            if element in showing:
                showing.add(element.parent)
        # Line breaks and empty cells keep their neighbours in place, though they show nothing themselves.
        showing.update([one for one in model.elements if one.tag in ("br", "td", "th") and one.parent in showing])
        self.parts = [part for part in parts if part.element in showing]
        if len(self.parts) > MAX_PARTS:
            raise TooLarge(f"The page has more than {MAX_PARTS:,} parts, too many to click on. Type a selector.")
        self._numbers: dict[Element | None, int] = {
            part.element: number for number, part in enumerate(self.parts) if not part.is_text
        }

    def numbers(self, nodes: Iterable[LexborNode]) -> list[int]:
        return [self._numbers[element] for element in self._model.elements_of(nodes) if element in self._numbers]

    def parent_number(self, part: Part) -> int:
        """It is -1 for the body."""
        return self._numbers.get(part.element if part.is_text else part.element.parent, -1)


def selectable(element: Element) -> Element:
    """The element itself or, as no selector reaches into a shadow tree, the host of the one that it is in."""
    while element.within & flags.SHADOW and element.parent is not None:
        element = element.parent
    return element


def _as_control(part: Part) -> Part:
    """A box, a list and a button that has only an icon show no text of their own, so they are given their names."""
    element = part.element
    action = None if part.is_text else action_on(element)
    if action is None or (action == "click" and element.size):
        return part
    is_pictured = any(picture.get("alt").strip() for picture in element.find("img"))
    unnamed = "" if element.tag == "a" else element.get("name") or element.get("type") or element.tag
    return part if is_pictured else part._replace(text=words_of(element) or unnamed)


def _is_in_a_list_box(part: Part) -> bool:
    return part.element.tag in ("option", "optgroup")


def _in_page_order(model: Model) -> Iterator[Part]:
    at = 0
    for element in [*model.elements, None]:
        stop = element.start if element else len(model.pieces)
        for place in range(at, stop):
            if (text := model.pieces[place]).strip():
                around = model.element_at(place)
                yield Part(around, text if around.within & flags.VERBATIM else _SPACES.sub(" ", text), True)
        if element:
            yield Part(element, element.get("alt") if element.tag == "img" else "", False)
        at = stop
