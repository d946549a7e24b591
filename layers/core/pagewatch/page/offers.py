"""The offers that a page states, in structured data, for its own product and not for those it recommends."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from pagewatch.domain.ids import fingerprint
from pagewatch.markup.linked_data import (
    JSON_LD,
    Item,
    dicts,
    json_ld,
    microdata,
    open_graph,
    spaced,
    text_of,
    types_of,
)
from pagewatch.markup.nodes import text_of as element_text
from pagewatch.values.numbers import stated_number

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_OFFER_LINES = 200
OFFER_LABEL = "Offer: "

HALF_ALIKE = 0.5
"""The `likeness` from which a name and a title are taken to be about the same thing."""

_MAX_NAME = 120
_MAX_TITLE = 500
# A title adds the shop's name and slogans to the product's, so its other words count for little against a name.
_NAME_WEIGHT = 0.8
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
_SIGNS = (
    f'{JSON_LD},[itemprop]:is([itemprop$="price" i],[itemprop=availability]),'
    'meta:is([property$="price:amount"],[property$=":availability"])'
)
_PRODUCT_TYPES = frozenset({"product", "productgroup", "individualproduct", "productmodel"})
_OFFER_TYPES = frozenset({"offer", "aggregateoffer"})
_OPTION_PROPERTIES = ("color", "size", "material", "pattern")
_FORMER_PRICES = re.compile("ListPrice|Strikethrough|MSRP|SRP")


class Offer(NamedTuple):
    """`availability` is in schema.org's words, spaced and in lower case: "in stock", "pre order"."""

    name: str | None
    price: Decimal | None
    currency: str | None
    availability: str | None
    sku: str | None
    url: str | None = None
    options: tuple[str, ...] = ()
    """What tells this variant from the others, such as its size and its colour."""
    code: str | None = None
    """The shop's own number for the variant, by which an address may name it."""


def offer_lines(tree: LexborHTMLParser) -> list[str]:
    """A line for each offer, so that a change shows even where only a script would have displayed it."""
    # Each query walks the whole tree, so this one alone rules out the pages that have no offer.
    signs = tree.css(_SIGNS)
    # "ffer" is in both "Offer" and "offers".
    if not any(node.tag != "script" or "ffer" in node.text() for node in signs):
        return []
    lines = {_line(offer) for offer in _own_offers(tree) if offer.price is not None or offer.availability}
    listed = sorted(lines)
    if rest := listed[MAX_OFFER_LINES:]:  # A change among these must still show.
        listed[MAX_OFFER_LINES:] = [f"{OFFER_LABEL}{len(rest):,} more, with the checksum {fingerprint(rest)[:8]}"]
    return listed


def _line(offer: Offer) -> str:
    # Two decimals at least, and no more than the price has, however the page spelled it.
    amount = None if offer.price is None else re.sub(r"(\.\d\d\d*?)0*$", r"\1", f"{offer.price:.9f}")
    price = amount and f"{amount} {offer.currency or ''}".strip()
    # Variants often share one name, and stock that passes from one to another must still show.
    named = (offer.name or "").casefold().split()
    options = [option for option in offer.options if not set(option.casefold().split()) <= set(named)]
    name = " ".join(filter(None, [offer.name, *options]))[:_MAX_NAME]
    return OFFER_LABEL + ", ".join(filter(None, [name, price, offer.availability]))


def _own_offers(tree: LexborHTMLParser | LexborNode) -> list[Offer]:
    """The offers of the first syntax that prices the page's product, in page order."""
    found: list[Offer] = []
    for offers in offers_by_syntax(tree):
        if any(offer.price is not None for offer in offers):
            return offers
        found = found if any(offer.availability for offer in found) else offers
    return found


def offers_by_syntax(tree: LexborHTMLParser | LexborNode) -> Iterator[list[Offer]]:
    """From JSON-LD, then microdata, then Open Graph. Each is read only when asked for."""
    yield _offers_among(json_ld(tree.css(JSON_LD)), tree)
    yield _offers_among(microdata(tree), tree)
    tags = open_graph(tree)
    price = stated_number(text_of(tags, "sale_price:amount", "price:amount", "price"))
    currency = (text_of(tags, "sale_price:currency", "price:currency") or "").upper()[:8] or None
    stock = _availability(text_of(tags, "availability"))
    sku = text_of(tags, "sku", "retailer_item_id", "retailer_part_no")
    yield [Offer(None, price or None, currency, stock, sku)] if price or stock or sku else []


def _offers_among(items: list[Item], tree: LexborHTMLParser | LexborNode) -> list[Offer]:
    by_id = {item["@id"]: item for item in items if isinstance(item.get("@id"), str)}
    items = [inner for item in items for inner in map(_cased, [item, *_subjects(item)])]
    products = [item for item in items if "offers" in item or types_of(item) & _PRODUCT_TYPES]
    if not any(map(_is_offered, products)):
        loose = [item for item in items if types_of(item) & _OFFER_TYPES]
        if len(loose) == 1:
            products = [{**next(iter(dicts(loose[0].get("itemOffered")) or products), {}), "offers": loose}]
    return [offer for product in _own(products, tree) for offer in _offers(product, by_id)]


def _cased(item: Item) -> Item:
    """The item with each key starting in lower case, as some platforms write `Offers` and `Availability`."""
    return {name[:1].lower() + name[1:]: value for name, value in item.items()}


def _subjects(item: Item) -> list[Item]:
    """What a page, or an action, says that it is about."""
    return [inner for name in ("mainEntity", "mainContentOfPage", "object") for inner in dicts(item.get(name))]


def _own(products: list[Item], tree: LexborHTMLParser | LexborNode) -> list[Item]:
    """The products that the page's title names. Recommended ones are marked up just like them."""
    if len(products) < 2:
        return products
    titles = [element_text(node) for node in tree.css("title,h1")[:4]]
    names = [text_of(product, "name") for product in products]
    fits = [max((likeness(name or "", title) for title in titles), default=0) for name in names]
    if len(set(names) - {None}) == 1 and names.count(None) <= 1 and (any(fits) or None not in names):
        return products
    # A review widget states the product again without its offers, so a product that has offers ranks higher.
    ranks = [(fit >= HALF_ALIKE, _is_offered(product), fit) for product, fit in zip(products, fits, strict=True)]
    if (best := max(ranks))[0]:
        groups = {_group_of(product) for product, rank in zip(products, ranks, strict=True) if rank == best} - {None}
        return [one for one, rank in zip(products, ranks, strict=True) if rank == best or _group_of(one) in groups]
    return [products[names.index(None)]] if names.count(None) == 1 else []


def _group_of(product: Item) -> str | None:
    """Variants may be stated side by side, each naming the group that it belongs to."""
    return text_of(product, "inProductGroupWithID", "isVariantOf")


def _is_offered(product: Item) -> bool:
    return "offers" in product or "hasVariant" in product


def likeness(name: str, title: str) -> float:
    """From 0 to 1: mostly how much of a name is in a title, and a little how much of the title it takes up."""
    ours, theirs = _words(name), _words(title)
    shared = len(ours & theirs)
    return shared and _NAME_WEIGHT * shared / len(ours) + (1 - _NAME_WEIGHT) * shared / len(theirs)


def is_in_title(name: str, title: str) -> bool:
    """Whether a title is this name, perhaps with more words, such as the shop's.

    The name may have one word in ten that the title lacks. It must make up a fifth of the title, since a brand or a
    category is in the title too.
    """
    ours, theirs = _words(name), _words(title)
    shared = len(ours & theirs)
    return shared > 0 and 10 * shared >= 9 * len(ours) and 5 * shared >= len(theirs)


def _words(text: str) -> frozenset[str]:
    return _short_words(text[:_MAX_TITLE])


@lru_cache(maxsize=1024)
def _short_words(text: str) -> frozenset[str]:
    """Chinese and Japanese have no spaces, so each of their characters counts as a word."""
    return frozenset(_WORD.findall(text.casefold()))


def _offers(product: Item, by_id: dict[str, Item]) -> Iterator[Offer]:
    variants = [product | by_id.get(text_of(one, "@id") or "", {}) | one for one in dicts(product.get("hasVariant"))]
    is_variant = bool(variants or _group_of(product))
    for variant in variants or [product]:
        stated = [by_id.get(text_of(offer, "@id") or "", {}) | _cased(offer) for offer in dicts(variant.get("offers"))]
        for group in stated or [variant]:
            members = [group | member for member in dicts(group.get("offers"))] if group is not variant else []
            for offer in members or [group]:
                yield _offer(variant, offer)._replace(options=_options(variant if is_variant else {}, offer))


def _options(variant: Item, offer: Item) -> tuple[str, ...]:
    item = variant | next(iter(dicts(offer.get("itemOffered"))), {})
    stated = (
        text_of(item, name) or text_of(next(iter(dicts(item.get(name))), {}), "name") for name in _OPTION_PROPERTIES
    )
    return tuple(dict.fromkeys(option for option in stated if option))


def _offer(product: Item, offer: Item) -> Offer:
    prices = [offer] + [
        price
        for price in dicts(offer.get("priceSpecification"))
        if not _FORMER_PRICES.search(text_of(price, "priceType") or "") and "validForMemberTier" not in price
    ]
    priced = next((price for price in prices if text_of(price, "price", "lowPrice", "minPrice")), offer)
    item = next(iter(dicts(offer.get("itemOffered"))), {})
    currency = text_of(priced, "priceCurrency") or text_of(offer, "priceCurrency")
    return Offer(
        name=_joined(text_of(product, "name") or "", text_of(offer, "name") or text_of(item, "name") or "") or None,
        price=stated_number(text_of(priced, "price", "lowPrice", "minPrice")),
        currency=currency and currency.upper()[:8],
        availability=_availability(text_of(offer, "availability") or text_of(product, "availability")),
        sku=text_of(offer, "sku") or text_of(item, "sku") or text_of(product, "sku") or _product_id(product),
        url=text_of(offer, "url") or text_of(product, "url") or text_of(offer, "@id"),
        code=_product_id(product),
    )


def _joined(product: str, offer: str) -> str:
    """An offer's name may repeat the product's, or be only an option such as "S"."""
    shorter, longer = sorted((product, offer), key=len)
    return longer if _words(shorter) <= _words(longer) else f"{product} {offer}"


def _product_id(product: Item) -> str | None:
    """The `productID`, unless it says that it is no SKU. It may start with its kind, as "sku:123" and "isbn:978" do."""
    kind, _, code = (text_of(product, "productID", "productId") or "").rpartition(":")
    return code if code and kind.lower() in ("", "sku") else None


def _availability(stated: str | None) -> str | None:
    if stated is None:
        return None
    words = spaced(stated)[:40]
    return {"instock": "in stock", "outofstock": "out of stock", "oos": "out of stock"}.get(words, words) or None
