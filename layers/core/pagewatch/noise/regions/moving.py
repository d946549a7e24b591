"""Text that a browser saw changing by itself, with no new data: a heading that types itself, a slide show, a clock."""

from __future__ import annotations

from pagewatch.domain.browser import MOVING_ATTRIBUTE
from pagewatch.noise.regions.region_rule import RegionRule
from pagewatch.page.html.model import Element
from pagewatch.values.money import amounts
from pagewatch.values.stock import in_stock

_MAX_LINE_LENGTH = 500


def _regions(element: Element) -> list[Element]:
    text = element.node.text()
    if amounts(text) or any(in_stock(slide) is not None for slide in text.split(" / ")):
        return []
    # An amount's sign, or the rest of a word about stock, may stand beside it.
    line = next((whole for one in element.ancestors() if (whole := one.node.text()).strip() != text), "")
    rest = line.replace(text, " x ", 1)
    if len(line) <= _MAX_LINE_LENGTH and (len(amounts(line)) > len(amounts(rest)) or in_stock(line) != in_stock(rest)):
        return []
    return [element]


RULE = RegionRule("moving", _regions, names=r"\Apagewatch-moving\z", attributes=MOVING_ATTRIBUTE, is_inline=True)
