"""Where on a shop page its own product stands: the title, the buy button, and what lies near them."""

from __future__ import annotations

import re
from functools import cached_property

from pagewatch.extract.pages.layout import Box, TextRun
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.records.roles import is_action
from pagewatch.extract.records.surroundings import is_called_a_side
from pagewatch.page.html import flags
from pagewatch.page.offers import likeness
from pagewatch.values.stock import says_buy

_PRODUCT_ROWS = re.compile(
    r"carousel|slider|swiper|slick|owl-|recomm|reco\b|related|similar|up-?sell|cross-?sell|accessor|bundle|sponsor"
    r"|product[-_]?(?:tile|card|list|grid|thumb)",
    re.IGNORECASE,
)
_OVERLAYS = re.compile(r"mini[-_]?(?:cart|basket)|modal|popup|dropdown-menu|reviews\b", re.IGNORECASE)
_BUY_NAMES = re.compile(
    r"add[-_]?(?:to|2)[-_]?(?:cart|bag|basket)|buy[-_]?(?:now|button|btn)|(?:cart|basket)[-_]?add|(?:button|btn)[-_](?:cart|buy)\b",
    re.IGNORECASE,
)
_CONTROLS = ("button", "input", "a")
# How many ancestors of an element are asked whether they are about other products.
_LEVELS = 14
_MAX_TILE_ELEMENTS = 150

# Distances in runs of text. Details follow a title more often than they precede it, so a step back counts for more.
_COLUMN_REACH = 40
_BUTTON_REACH = 250
_REACH_WITHOUT_TITLE = 2000
_STEP_BACK = 2.5

# A title's score is its likeness to the product's known names, from 0 to 1, plus these. An `h1` is enough by itself.
_ENOUGH_FOR_A_TITLE = 0.6
_H1 = 0.6
_OTHER_HEADING = 0.15
_LINK = -0.3

# Lengths in characters, and limits on the candidates that are weighed.
_MAX_TITLE = 300
_MAX_BUTTON_TEXT = 40
_MAX_CONTROL_TEXT = 60
_MAX_TITLE_CANDIDATES = 2000
_MAX_BUTTONS = 40


class Focus:
    """The part of a page that is about its own product. `names` are what its data and its `title` call the product."""

    def __init__(self, source: PageSource, stated_name: str | None) -> None:
        self.layout = source.layout
        self.content = source.content
        names = (stated_name, source.tags.get("title"), source.title)
        self.names = list(dict.fromkeys(" ".join(name.split()) for name in names if name))
        self._elsewhere: dict[Box, bool] = {}

    @cached_property
    def title(self) -> Box | None:
        """The element that shows the product's name. Some shops give `h1` to their logo, or to every product."""
        known = " ".join(self.names).lower()
        text = self.layout.text
        candidates = [
            box
            for box in self.content.boxes
            if 2 < box.end - box.start < _MAX_TITLE
            and (box.is_heading or (not box.children and text[box.start : box.end].lstrip()[:12].lower() in known))
        ]
        best = max(candidates[:_MAX_TITLE_CANDIDATES], key=self._title_score, default=None)
        return best if best is not None and self._title_score(best) >= _ENOUGH_FOR_A_TITLE else None

    def _title_score(self, box: Box) -> float:
        text = self.layout.text_of(box)
        fit = max(((likeness(text, name) + likeness(name, text)) / 2 for name in self.names), default=0)
        whole_links = (child for child in box.children if child.tag == "a" and child.end - child.start >= len(text))
        links = [*whole_links, *(around for around in box.lineage(2) if around.tag in ("a", "li"))]
        if "logo" in box.names.lower() or any(link.get("href") == "/" for link in links):
            return 0
        if any(2 * (amount.end - amount.start) > len(text) for amount in self.layout.amounts_in(box.start, box.end)):
            return 0  # Some shops put the price in a heading, to make it large.
        prominence = _H1 if box.tag == "h1" else _OTHER_HEADING * box.is_heading
        return fit + prominence + _LINK * bool(links)

    @cached_property
    def _origin(self) -> int:
        return self.layout.run_number(self.title.start if self.title else 0)

    def steps(self, offset: int) -> int:
        """How many runs of text lie between the title and a place in the text; negative before the title."""
        return self.layout.run_number(offset) - self._origin

    def distance(self, offset: int) -> float:
        """How far a place in the text is from the title. It is never negative."""
        steps = self.steps(offset)
        return steps if steps >= 0 else -_STEP_BACK * steps

    def runs_near(self, before: int, after: int) -> list[TextRun]:
        return self.layout.runs[
            max(0, self._origin - before) : self._origin + (after if self.title else _REACH_WITHOUT_TITLE)
        ]

    def is_elsewhere(self, box: Box) -> bool:
        """Whether an element is in a part about other products, or in the site's menus, header or footer."""
        if box not in self.content.box_set and not self._in_side_column(box):
            return True
        for around in box.lineage(_LEVELS):
            if around.parent is None or (self.title is not None and around.holds(self.title)):
                return False
            if around not in self._elsewhere:
                self._elsewhere[around] = self._is_about_others(around)
            if self._elsewhere[around]:
                return True
        return False

    def _in_side_column(self, box: Box) -> bool:
        """Some shops put the price and the button in an `aside`."""
        column = next((around for around in box.lineage(_LEVELS) if around.parent in self.content.box_set), None)
        if column is None or self.title is None or not 0 <= self.steps(box.start) <= _COLUMN_REACH:
            return False
        return (column.tag == "aside" or is_called_a_side(column)) and not self.shows_products(column)

    def _is_about_others(self, box: Box) -> bool:
        if _OVERLAYS.search(box.names) or (box.element.flags & flags.MASTHEAD and self.steps(box.end) <= 0):
            return True
        if _PRODUCT_ROWS.search(box.names):
            return self.shows_products(box) or any(map(self.shows_products, box.children[:3]))
        if box.parent is None or box.size > _MAX_TILE_ELEMENTS:
            return False
        tiles = [other for other in box.parent.children[:6] if other.kind == box.kind]
        # It is enough that its neighbours have prices, as a product that has sold out may have lost its own.
        if self._links_out(box) and sum(map(self.shows_products, tiles)) > 1:
            return True
        return self._is_tier(box) and sum(map(self._is_tier, tiles)) > 1

    def _is_tier(self, box: Box) -> bool:
        """Whether it has a name, a price and a list of its own, as each plan on a pricing page does."""
        inside = self.layout.boxes[box.index : box.after]
        named = any(inner.is_heading for inner in inside[:4]) and any(inner.tag == "li" for inner in inside)
        return named and bool(self.layout.amounts_in(box.start, box.start + 80))

    def shows_products(self, box: Box) -> bool:
        return bool(self.layout.amounts_in(box.start, box.end)) and self._links_out(box)

    def _links_out(self, box: Box) -> bool:
        """Whether a picture in it, or the name with which it opens, links to another page."""
        inside = self.layout.boxes[box.index : box.after]
        pictures = (inner for inner in inside if inner.tag == "img")
        if any(around.leads_away for img in pictures for around in img.lineage(6)):
            return True
        opening = next(iter(self.layout.runs_in(box.start, box.end)), None)
        if opening is None:
            return False
        name = self.layout.text[opening.start : opening.end]
        is_name = not (is_action(name) or self.layout.amounts_in(opening.start, opening.end))
        return is_name and any(around.leads_away for around in opening.box.lineage(4))

    @cached_property
    def buy_buttons(self) -> list[Box]:
        """The product's own buy buttons, whether or not they work, nearest to the title first."""
        near = self.runs_near(_BUTTON_REACH // 2, _BUTTON_REACH)
        text = self.layout.text
        labels = [box for start, end, box in near if end - start < _MAX_BUTTON_TEXT and says_buy(text[start:end])]
        controls = [next((around for around in box.lineage(4) if around.tag in ("button", "a")), box) for box in labels]
        boxes = self.layout.boxes[near[0].box.index :] if near else []
        controls += [
            box for box in boxes if box.tag in _CONTROLS and box.start <= near[-1].end and _is_buy_control(box)
        ]
        buttons = sorted(dict.fromkeys(controls), key=lambda box: self.distance(box.start))
        return [box for box in buttons[:_MAX_BUTTONS] if box is not self.title and not self.is_elsewhere(box)]


def _is_buy_control(box: Box) -> bool:
    """Whether its attributes name it as a buy button. This finds icons, and labels in languages that are not known."""
    if box.end - box.start > _MAX_CONTROL_TEXT:
        return False
    if box.tag == "input" and box.get("type") not in ("submit", "button", "image"):
        return False
    label = box.get("value") or box.get("aria-label") or box.get("alt") or box.get("title")
    return bool(says_buy(label[:_MAX_CONTROL_TEXT]) or _BUY_NAMES.search(f"{box.names} {box.get('name')}"))
