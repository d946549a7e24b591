"""From a click on some part of a price to the element that holds all of it."""

from __future__ import annotations

from itertools import islice

from pagewatch.extract.pages.layout import Layout
from pagewatch.page.html.model import Element
from pagewatch.values import money

_LEVELS = 4
_MAX_ELEMENTS = 40
_MAX_BARE_PRICE = 20  # Characters.


def whole_amount(clicked: Element) -> Element:
    """Shops set the currency, the whole units and the cents in elements of their own."""
    around = [one for one in islice(clicked.ancestors(), _LEVELS) if one.count <= _MAX_ELEMENTS]
    if not around:
        return clicked
    layout = Layout(around[-1:])
    box = next((box for box in layout.boxes if box.element is clicked), None)
    touched = [amount for amount in layout.amounts if box and amount.start < box.end and box.start < amount.end]
    if not (box and touched):
        return clicked
    holders = (outer for outer in box.lineage() if outer.start <= touched[0].start and touched[0].end <= outer.end)
    return next(holders, box).element


def price_shown(element: Element) -> str | None:
    """The price that a job would read there. A style sheet may draw the currency, so a bare figure will do."""
    if element.count > _MAX_ELEMENTS:
        return None
    layout = Layout([element])
    if amounts := sorted(layout.amounts, key=layout.is_former):
        return layout.text[amounts[0].start : amounts[0].end]
    is_figure = len(layout.text) <= _MAX_BARE_PRICE and any(map(str.isdigit, layout.text))
    return layout.text if is_figure or money.FREE.fullmatch(layout.text) else None
