"""The price that a shop page shows for its own product.

Each amount near the title gets a score, which is the sum of the weights of what speaks for it and against it. The
weights were set by hand, on one scale: about 1 for a hint, 2 for good evidence, and 4 to 6 for what nearly rules an
amount out.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from pagewatch.extract.pages.layout import Box
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.prices import is_named_price, is_other_amount
from pagewatch.extract.product.focus import Focus
from pagewatch.values.money import Amount
from pagewatch.values.numbers import NUMBER

SURE = 6.0
"""The score of an amount that stands alone, near the title, in an element named as a price."""
LIKELY = SURE / 2
"""From this score, an amount may correct the page's data, and is preferred to a price in its scripts."""
POSSIBLE = SURE / 3
"""Below this score, an amount is taken only if nothing suggests that the product has no price."""

_LEAST = 0.0
_CANDIDATES = 60

# Where an amount stands. Distances are in runs of text. The weight for being at the title falls with the square root
# of the distance, and more slowly on a page with no title, where the distance is counted from the top.
_AT_THE_TITLE = 3.0
_FALL_WITH_TITLE = 0.5
_FALL_WITHOUT_TITLE = 0.15
_FARTHEST = 400
_AT_A_BUY_BUTTON = 1.5
_BUTTON_REACH = 15
_AMONG_OTHER_PRODUCTS = -6.0
_IN_THE_TITLE = -4.0

# How it is marked up.
_NAMED_AS_PRICE = 2.0
_NAMED_AS_CURRENT = 1.0
_ALONE_IN_ITS_ELEMENT = 1.5
_EMPHASISED = 0.5
_REPEATED_IN_SCRIPTS = 1.0
_NAMED_AS_OTHER = -2.5
_WITHOUT_CURRENCY = -1.0

# What the words around it say.
_LABELLED_AS_PRICE = 1.5
_SAID_TO_BE_OTHER = -5.0
_PER_UNIT_OR_MONTH = -2.5
_SAID_TO_BE_UNTAXED = -1.5
_IN_A_SENTENCE = -1.5
_IN_A_LONG_LINE = -1.0

# Whether it is the price before a sale. Amounts are beside each other within `_NEIGHBOURS` runs of text.
_STRUCK_OUT = -6.0
_FORMER_BESIDE_A_LOWER = -4.0
_JUST_BEFORE_A_LOWER = -1.0
_NEIGHBOURS = 6

# Lengths in characters. An element's classes describe an amount only if it holds little else.
_MAX_PRICE_ELEMENT = 80
_MAX_BARE_PRICE_ELEMENT = 20
_MAX_SHORT_LINE = 50

_CURRENT = re.compile(
    r"(?<![a-z])(?:sale|special|final|current|now|new|actual|reduced|main|our|promo|large|big)|sale|special|current"
)
_OTHER = re.compile(
    r"shipping|delivery|courier|install?ment|monthly|financ|credit|leasing|saving|save|unit|per[-_]|base-?price|deposit"
    r"|warranty|insurance|coupon|voucher|bonus|points|cart-?total|subtotal|swatch|list-?price|eco[-_]?(?:tax|part)"
)
_UNTAXED = re.compile(
    r"\b(?:ex(?:[ck]l)?\.? (?:vat|tax|gst|btw|moms|mwst)|bez (?:dph|pdv)|brez ddv|netto|ht\b"
    r"|sin iva|iva esclusa|без ндс)|\+ ?(?:vat|tax|gst|iva|tva|kdv|áfa|btw|mwst)\b",
    re.IGNORECASE,
)
_PART = re.compile(
    r" ?(?:/|per |pro |par |por |za )? ?"
    r"(?:\d* ?(?:kg|g|ml|l|oz|lb|litre|liter)\b|mo\b|month|mtl|monat|mois|mes\b|mês|мес|mies)",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?:(?:our|your|sale|special|offer|unser|ihr|notre|ваша) )?(?:price|now|preis|prix|precio|prezzo|preço|por|prijs"
    r"|pris|cena|hinta|fiyat|цена|ціна|(?:販売)?価格|[售特][价價]|판매가) ?[:：]?",
    re.IGNORECASE,
)
_BARE = re.compile(rf"(?<!\d[.,]){NUMBER}")
# A key that ends in "price" or "Price", and its number, in a script or in an attribute.
_ECHO = re.compile(rb"rice\w{0,8}(?:\\?[\"']|&quot;)?\s?[:=]\s?(?:\\?[\"']|&quot;)?(\d{1,9}(?:\.\d{1,4})?)(?![\d,]\d)")


class Shown(NamedTuple):
    """An amount on the page. `steps` is how many runs of text it stands after the title."""

    value: Decimal
    amount: Amount
    box: Box
    steps: int
    score: float = 0


def shown_price(source: PageSource, focus: Focus, value_of: Callable[[Amount], Decimal | None]) -> Shown | None:
    """The likeliest amount, if any is likely."""
    layout = focus.layout
    amounts = sorted([*layout.amounts, *_bare_amounts(focus)], key=lambda amount: focus.distance(amount.start))
    near = [
        Shown(value, amount, layout.box_of(amount), focus.steps(amount.start))
        for amount in amounts[:_CANDIDATES]
        if (value := value_of(amount))
    ]
    echoed = {Decimal(number.decode()) for number in echoed_prices(source.markup)} if near else set()
    rated = [
        shown._replace(score=_score(focus, shown, near) + _REPEATED_IN_SCRIPTS * (shown.value in echoed))
        for shown in near
    ]
    # Whether an amount is another product's is the slowest question, so it is asked only of those that could win.
    best = None
    for shown in sorted(rated, key=lambda shown: -shown.score):
        if shown.score < (_LEAST if best is None else best.score):
            break
        score = shown.score + _AMONG_OTHER_PRODUCTS * focus.is_elsewhere(shown.box)
        if score >= _LEAST and (best is None or score > best.score):
            best = shown._replace(score=score)
    return best


def echoed_prices(markup: bytes) -> set[bytes]:
    """Analytics calls and data attributes repeat the product's price, and seldom the other amounts on the page."""
    return set(_ECHO.findall(markup))


def _bare_amounts(focus: Focus) -> list[Amount]:
    """Numbers with no currency, in an element that is named as a price. Some shops draw the sign as an icon."""
    layout = focus.layout
    return [
        Amount(start, number.end(), number[0], "")
        for start, end, box in focus.runs_near(before=30, after=80)
        if (number := _BARE.match(layout.text, start))
        and number.end() >= end
        and any(
            "price" in around.names.lower() and around.end - around.start < _MAX_BARE_PRICE_ELEMENT
            for around in box.lineage(2)
        )
        and not any(amount.end > start for amount in layout.amounts_in(start - 16, end))
    ]


def _score(focus: Focus, shown: Shown, others: list[Shown]) -> float:
    return (
        _for_place(focus, shown)
        + _for_markup(focus, shown)
        + _for_words(focus, shown)
        + _for_sale(focus, shown, others)
    )


def _for_place(focus: Focus, shown: Shown) -> float:
    distances = (abs(focus.steps(button.start) - shown.steps) for button in focus.buy_buttons[:3])
    fall = _FALL_WITH_TITLE if focus.title else _FALL_WITHOUT_TITLE
    return (
        _AT_THE_TITLE
        - fall * math.sqrt(min(focus.distance(shown.amount.start), _FARTHEST))
        + _AT_A_BUY_BUTTON * max(0, 1 - min(distances, default=_BUTTON_REACH) / _BUTTON_REACH)
        + _IN_THE_TITLE * (focus.title is not None and focus.title.holds(shown.box))
    )


def _for_markup(focus: Focus, shown: Shown) -> float:
    amount, box = shown.amount, shown.box
    close = [around for around in box.lineage(4) if around.end - around.start < _MAX_PRICE_ELEMENT]
    # An element that holds several amounts does not say which of them is the current one.
    own = " ".join(
        around.names for around in close if len(focus.layout.amounts_in(around.start, around.end)) < 2
    ).lower()
    return (
        _NAMED_AS_PRICE * any(is_named_price(around.names) for around in close)
        + _NAMED_AS_CURRENT * (is_named_price(own) and bool(_CURRENT.search(own)))
        + _ALONE_IN_ITS_ELEMENT * (box.end - box.start <= amount.end - amount.start + 3)
        + _EMPHASISED * (box.is_heading or box.tag in ("ins", "strong", "b"))
        + _NAMED_AS_OTHER * bool(_OTHER.search(own))
        + _WITHOUT_CURRENCY * (not amount.sign)
    )


def _for_words(focus: Focus, shown: Shown) -> float:
    before, after = focus.layout.line_at(shown.amount.start, shown.amount.end)
    return (
        _LABELLED_AS_PRICE * bool(_LABEL.fullmatch(focus.layout.label_at(shown.amount.start)))
        + _SAID_TO_BE_OTHER * is_other_amount(focus.layout, shown.amount)
        + _PER_UNIT_OR_MONTH * bool(_PART.match(after))
        + _SAID_TO_BE_UNTAXED * _is_untaxed(focus, shown)
        + _IN_A_SENTENCE * (len(before.split()) > 3 and not re.search(r"\d", before))
        + _IN_A_LONG_LINE * (len(before + after) > _MAX_SHORT_LINE)
    )


def _is_untaxed(focus: Focus, shown: Shown) -> bool:
    before, after = focus.layout.line_at(shown.amount.start, shown.amount.end)
    label = focus.layout.label_at(shown.amount.start)
    # Words that follow an amount on the line above are about that one.
    is_own = before or not re.search(r"\d", label)
    return bool((is_own and _UNTAXED.search(label[-14:])) or _UNTAXED.match(after.lstrip(" (")))


def _for_sale(focus: Focus, shown: Shown, others: list[Shown]) -> float:
    """An old price has a lower one beside it. Without one, the class of an old price may be on the only price."""
    if shown.box.struck:
        return _STRUCK_OUT
    beside = [other for other in others if abs(other.steps - shown.steps) <= _NEIGHBOURS]
    # An amount of under a tenth is a fee or an instalment, and not the same product on sale.
    lower = any(
        shown.value / 10 < other.value < shown.value
        and not (_is_untaxed(focus, other) or is_other_amount(focus.layout, other.amount))
        for other in beside
    )
    if focus.layout.is_former(shown.amount):
        return _FORMER_BESIDE_A_LOWER * lower
    # Two bare prices side by side are the old and the new, even where only a style sheet strikes one out.
    adjacent = (other for other in beside if 0 <= other.amount.start - shown.amount.end <= 1 and not other.box.struck)
    return _JUST_BEFORE_A_LOWER * any(shown.value / 4 < other.value < shown.value for other in adjacent if lower)
