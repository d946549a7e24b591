"""Tell a price from the other amounts around it: old prices, savings, shipping and instalments."""

from __future__ import annotations

import re
from typing import NamedTuple

from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import Layout
from pagewatch.values import money

_OTHER_BEFORE = re.compile(
    r"(?:\+|[-−](?=\Z)|\b(?:sav(?:e|ings?)|off|over|under|above|up to|worth|extra|additional|then"
    r"|or \d+.*|\d+ ?x(?: de)?|emi(?: from)?|shipping|delivery|postage|deposit|set-?up(?: fee)?|billed.*"
    r"|spar\w+|ersparnis|versand\w*|économi\w+|livraison"
    r"|dont|ahorr\w+|envío|risparmi\w*|spedizione|poup\w+|economi\w+|frete|bespaar\w*|taniej o|dostawa|ušetr\w+"
    r"|ušetř\w+|prihran\w+|ušteda|скидка|экономия|выгода|доставка)\b|送料|運費|运费|배송비)[^\w]{0,3}\Z",
    re.IGNORECASE,
)
_OTHER_AFTER = re.compile(
    r" ?(?:off\b|credits?\b|cash ?back|discount|saving|shipping|delivery|postage|p&p|set-?up|deposit|versand|rabatt"
    r"|sparen|livraison|de (?:réduction|descuento|desconto|envío)|di sconto|korting|скидк|sem juros|sin inter)",
    re.IGNORECASE,
)
_NAMED_PRICE = re.compile(r"price|pricing|preis|prix|precio|prezzo|preco|prijs|pris|cena|amount|cost", re.IGNORECASE)
_PERIOD = re.compile(
    r"(?:/ ?|\b(?:per|a|par|pro|al|por) )(?:\w+ ?/ ?)?(?:mo|yr|year|mes|mês|an|jahr|user|seat)", re.IGNORECASE
)
_SEPARATOR = re.compile(r"[-:–—|·(.…] ?(?:from )?\Z", re.IGNORECASE)
# Lengths in characters. `_SHORT_LINE` is how much text may stand on either side of an amount that is not in a sentence.
_SHORT_LINE = 12
_MAX_REQUEST_TEXT = 45
_MAX_PRICE_ELEMENT = 60


class Price(NamedTuple):
    """`amount` is None where words stand in its place. A price that is not `plain` was found in a sentence."""

    text: str
    start: int
    amount: money.Amount | None
    plain: bool


def is_other_amount(layout: Layout, amount: money.Amount) -> bool:
    """Whether the words beside an amount say that it is no price to pay for the thing itself."""
    before, after = layout.line_at(amount.start, amount.end)
    return bool(_OTHER_BEFORE.search(before[-30:]) or _OTHER_AFTER.match(after))


def is_named_price(names: str) -> bool:
    return _NAMED_PRICE.search(names) is not None


def price_in(card: Card) -> Price | None:
    """The card's price. An amount that stands by itself is best, then "Free" or "Contact us", then any other amount."""
    prices = [price for amount in card.layout.amounts_in(card.start, card.end) if (price := _rated(card, amount))]
    best = max(prices, key=lambda rated: rated[0], default=None)
    if best is not None and best[1].plain:
        return best[1]
    free = [Price(text, start, None, True) for text, start, *_ in card.pieces if money.FREE.fullmatch(text)]
    if free and (len(free) > 1 or free[0].start > card.runs[0].start):
        return free[-1]
    asking = (piece for piece in card.pieces if _is_on_request(piece.text))
    if not free and (piece := next(asking, None)):
        return Price(piece.text, piece.start, None, True)
    return free[0] if free else best and best[1]


def _is_on_request(text: str) -> bool:
    return (
        len(text) < _MAX_REQUEST_TEXT and money.ON_REQUEST.search(text) is not None and not any(map(str.isdigit, text))
    )


def _rated(card: Card, amount: money.Amount) -> tuple[int, Price] | None:
    """The amount with its rank. Standing by itself counts twice, a price's class once, and a list item once against."""
    layout = card.layout
    if layout.is_former(amount) or is_other_amount(layout, amount):
        return None
    box = layout.box_at(amount.start)
    before, after = layout.line_at(amount.start, amount.end)
    around = [outer for outer in box.lineage(3) if outer.index > card.tops[0].index or len(card.tops) > 1]
    named = any(outer.end - outer.start < _MAX_PRICE_ELEMENT and is_named_price(outer.names) for outer in around)
    listed = any(outer.tag == "li" for outer in around)
    alone = box.end - box.start - (amount.end - amount.start) <= 2
    opens = len(before) <= _SHORT_LINE or (not listed and bool(_SEPARATOR.search(before)))
    short = (opens and len(after) <= _SHORT_LINE) or bool(_PERIOD.search(after[:20]))
    in_item = listed and len(before + after) > _SHORT_LINE
    in_sentence = after.endswith(".") and re.search(r"\w \w+ $", before) and not alone
    plain = named or ((alone or short or box.is_heading) and not in_item and not in_sentence)
    text = " ".join(layout.text[amount.start : amount.end + bool(re.match(r"[kKM]\b", after))].split())
    return 2 * plain + named - listed, Price(text, amount.start, amount, plain)
