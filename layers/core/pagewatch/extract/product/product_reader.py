"""Weigh what a shop page states in its data against what it shows."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from pagewatch.extract.found import Record
from pagewatch.extract.pages.layout import Box
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.product import currency, sku, variants
from pagewatch.extract.product.availability import Stock, is_badge, shown_stock
from pagewatch.extract.product.focus import Focus
from pagewatch.extract.product.order_form import OrderForm
from pagewatch.extract.product.price import LIKELY, POSSIBLE, SURE, Shown, shown_price
from pagewatch.extract.product.script_data import ScriptData
from pagewatch.page.offers import HALF_ALIKE, Offer, likeness, offers_by_syntax
from pagewatch.values import money, stock
from pagewatch.values.numbers import json_number

_NOTHING = Offer(None, None, None, None, None)
# With a currency sign, an amount needs this much less than `SURE` to show that a page is about a product.
_SIGN_CREDIT = 2
# A price that differs from the stated one is a sale if it is above half of it, and has tax added if it is below this.
_MOST_WITH_TAX = Decimal("1.3")
_MAX_AMOUNTS_COMPARED = 500


class _Variant(NamedTuple):
    """The variant that the user or the address names, and all the variants among which it was found."""

    offer: Offer
    among: list[Offer]


class Product:
    """The one product that a page is about. Each part is worked out when it is first needed."""

    def __init__(self, source: PageSource) -> None:
        self._source = source

    @cached_property
    def values(self) -> Record:
        """Raises Unreadable, with a list of the variants, if the one that the user named is not among them."""
        price, in_stock = self._price(), self._in_stock()
        if variant := self._variant:
            price, in_stock = self._variant_price(variant, price), self._variant_stock(variant, in_stock)
        return {
            "name": (variant and variant.offer.name) or self._name(),
            "price": None if price is None else json_number(price),
            "currency": self._currency(),
            "availability": stock.availability(in_stock),
            "sku": self._variant_sku(variant) if variant else self._sku(),
        }

    @cached_property
    def exists(self) -> bool:
        """Whether the page is about a product. An article that mentions a price is not."""
        if self.is_stated or (self._focus.buy_buttons and self._shown_sku is not None):
            return True
        if self.is_gone:
            return True
        declared = "product" in self._source.tags.get("type", "") or any(self._syntaxes)
        if self._shown is not None:
            least = POSSIBLE if self.has_details else SURE - _SIGN_CREDIT * bool(self._shown.amount.sign)
            return declared or self._shown.score >= least
        return (declared and self.has_details) or self._embedded is not _NOTHING

    @property
    def is_stated(self) -> bool:
        """Whether structured data gives its price or its stock."""
        return self._stated.price is not None or self._stated.availability is not None

    @property
    def is_gone(self) -> bool:
        """Whether the page plainly shows that it is sold out."""
        return self._stock.in_stock is False and self._stock.sure and self._focus.title is not None

    @property
    def is_identified(self) -> bool:
        """Whether structured data or a SKU shows that the page is about one particular product."""
        return self.is_stated or self._shown_sku is not None

    @property
    def has_details(self) -> bool:
        """Whether the page has a buy button, a stock notice or a SKU, which pricing pages and articles lack."""
        return bool(self._focus.buy_buttons) or self._stock.sure or self._shown_sku is not None

    def suggests(self, box: Box) -> bool:
        """Whether an element shows other products, with their prices and links to their pages."""
        return self._focus.shows_products(box)

    def is_sold_apart(self, is_apart: Callable[[Box], bool], *, titled: bool) -> bool:
        """Whether the page offers its product outside a list, as opposed to introducing the list with a price."""
        button = any(map(is_apart, self._focus.buy_buttons))
        if self._shown is None:
            return button and self.is_stated
        if not is_apart(self._shown.box):
            # The product's prices with and without tax look like a list, but have no titles.
            return button and not titled and (self.is_stated or self._shown.score >= SURE)
        return button or self.is_identified or self._stock.sure or self._shown.score >= SURE

    @cached_property
    def _syntaxes(self) -> list[list[Offer]]:
        return list(offers_by_syntax(self._source.roots[0]))

    @cached_property
    def _stated(self) -> Offer:
        """Each value from the first syntax that has it. A price of 0 counts as none, as templates use it for that."""
        return _merged([self._opening_offer(offers) for offers in self._syntaxes if offers])

    def _opening_offer(self, offers: list[Offer]) -> Offer:
        """Of several, the one whose price is shown. The product is in stock if any of them is."""
        if len(offers) == 1:
            return offers[0]
        first = max(offers, key=lambda offer: (self._has_shown_price(offer), bool(offer.price)))
        stocked = (offer.availability for offer in offers if stock.in_stock(offer.availability or ""))
        return first._replace(availability=next(stocked, first.availability))

    def _has_shown_price(self, offer: Offer) -> bool:
        return self._shown is not None and offer.price == self._shown.value

    @cached_property
    def _variant(self) -> _Variant | None:
        """One list of variants may have the prices and another the stock, so lists are read until both are known."""
        wanted, url = self._source.variant, self._source.url
        found: list[_Variant] = []
        lists = []
        for offers in self._variant_lists(everywhere=bool(wanted) or variants.may_name_a_variant(url)):
            lists.append(offers)
            if fitting := variants.named(offers, wanted) if wanted else variants.addressed(offers, url):
                # The address may settle what the name leaves open, and the shown price what the address does.
                narrowed = variants.addressed(fitting, url) if wanted else list(filter(self._has_shown_price, fitting))
                found.append(_Variant(variants.as_one(narrowed or fitting), offers))
                if (merged := _merged([one.offer for one in found])).price and merged.availability:
                    break
        if wanted and not found:
            raise variants.no_such_variant(wanted, lists)
        among = next((one.among for one in found if one.offer.price), found[0].among) if found else []
        return _Variant(_merged([one.offer for one in found]), among) if found else None

    def _variant_lists(self, *, everywhere: bool) -> Iterator[list[Offer]]:
        """The most exact first. Scripts and the order form cost more to read, and are read only if `everywhere`."""
        several = (offers for offers in self._syntaxes if len(offers) > 1)
        yield from (variants.with_options(offers, self._shown_name() or "") for offers in several)
        if everywhere:
            form = OrderForm(self._focus, self._value_of, self._price())
            yield form.stated_variants()
            names = " ".join(box.names for box in self._shown.box.lineage(6)) if self._shown else ""
            yield from map(self._out_of_cents, self._scripts.variant_lists(names))
            yield form.shown_variants()
            # With one variant left, the data may state just that one.
            yield from (offers for offers in self._syntaxes if len(offers) == 1 and offers[0].options)

    def _out_of_cents(self, offers: list[Offer]) -> list[Offer]:
        """Scripts do not say whether they count in cents. The price that the page gives for one variant does."""
        known, prices = self._price(), {offer.price for offer in offers}
        if not known or known in prices or known * 100 not in prices:
            return offers
        return [offer._replace(price=offer.price and offer.price / 100) for offer in offers]

    def _variant_price(self, variant: _Variant, opening: Decimal | None) -> Decimal | None:
        """`opening` is the price that the page opens with, which is often another variant's."""
        own = variant.offer.price and currency.without_false_decimals(variant.offer.price, self._stated_currency)
        prices = {offer.price for offer in variant.among if offer.price}
        if not own or prices == {self._stated.price}:
            return opening
        # Where the address names the variant, the page may show it on sale or with tax.
        shown = self._shown
        if shown is not None and not self._source.variant and self._is_superseded(own, shown):
            is_ours = min(prices, key=lambda price: abs(price - shown.value)) == variant.offer.price
            return shown.value if is_ours else own
        return own

    def _variant_stock(self, variant: _Variant, opening: bool | None) -> bool | None:
        own = stock.in_stock(variant.offer.availability or "")
        # Data that has every variant in stock may be a template's, and the page then knows better.
        is_uniform = all(stock.in_stock(offer.availability or "") is not False for offer in variant.among)
        return opening if own is None or (own and is_uniform and not self._source.variant) else own

    def _variant_sku(self, variant: _Variant) -> str | None:
        """The SKU that the page shows is that of the variant which it opens with, unless all variants share one."""
        own = variant.offer.sku
        if own and any(offer.sku != own for offer in variant.among):
            return own
        return own if self._source.variant else self._sku()

    @cached_property
    def _focus(self) -> Focus:
        names = (offer.name for offers in self._syntaxes for offer in offers)
        return Focus(self._source, next(filter(None, names), None))

    @cached_property
    def _shown(self) -> Shown | None:
        return shown_price(self._source, self._focus, self._value_of)

    def _value_of(self, amount: money.Amount) -> Decimal | None:
        return currency.shop_value(amount, self._source.evidence, self._stated_currency)

    @cached_property
    def _stated_currency(self) -> str | None:
        """The currency as far as it is known before the price is: from the data, or else what "$" would mean here."""
        stated = next((offer.currency for offers in self._syntaxes for offer in offers if offer.currency), "")
        return currency.known_currency(stated, "") or currency.local_currency(self._source, "$")

    @cached_property
    def _stock(self) -> Stock:
        return shown_stock(self._focus)

    @cached_property
    def _shown_sku(self) -> str | None:
        return sku.shown_sku(self._focus, self._stated.sku)

    @cached_property
    def _scripts(self) -> ScriptData:
        return ScriptData(self._source, [self._shown_name() or "", *self._focus.names])

    @property
    def _embedded(self) -> Offer:
        return self._scripts.offer or _NOTHING

    def _name(self) -> str | None:
        name = self._stated.name or self._shown_name() or self._embedded.name
        return name or next((re.split(r" [|–—] ", title)[0] for title in self._focus.names), None)

    def _shown_name(self) -> str | None:
        """A title's later lines are part of the name only if the page's other titles have them too."""
        focus = self._focus
        if focus.title is None:
            return None
        text = focus.layout.text_of(focus.title)
        for child in (*focus.title.children, *reversed(focus.title.children)):
            if is_badge(child, words := focus.layout.text_of(child)):
                text = text.removesuffix(words).removeprefix(words).strip() or text
        first, *rest = text.split("\n")
        named = (line for line in rest if any(likeness(line, name) > HALF_ALIKE for name in focus.names))
        return " ".join([first, *named])

    def _price(self) -> Decimal | None:
        stated = self._stated.price and currency.without_false_decimals(self._stated.price, self._stated_currency)
        shown = self._shown
        if shown is not None and (self._is_superseded(stated, shown) if stated else shown.score >= SURE):
            return shown.value
        if stated:
            # Sites put cents where the price belongs, or thousands that look like decimals.
            return shown.value if shown is not None and shown.value in (stated * 1000, stated / 100) else stated
        if (shown is None or shown.score < LIKELY) and (embedded := self._embedded.price):
            return embedded / 100 if shown is not None and embedded == shown.value * 100 else embedded
        # A product that is gone may show no price, and the nearest amount is then something else's.
        return None if shown is None or (self.is_gone and shown.score < POSSIBLE) else shown.value

    def _is_superseded(self, stated: Decimal, shown: Shown) -> bool:
        """Whether the shown price should replace the stated one, which may be the price before a sale or before tax."""
        layout = self._focus.layout
        # A page that only rounds the stated price does not contradict it.
        if shown.score < LIKELY or (abs(stated - shown.value) < 1 and shown.value == int(shown.value)):
            return False
        if layout.is_former(shown.amount) and shown.value > stated:
            return False
        same = [amount for amount in layout.amounts[:_MAX_AMOUNTS_COMPARED] if self._value_of(amount) == stated]
        if same:  # The page shows the stated price too, and must mark it as the old one.
            return stated / 10 < shown.value < stated and all(map(layout.is_former, same))
        return shown.score >= SURE and stated / 2 < shown.value < stated * _MOST_WITH_TAX

    def _currency(self) -> str | None:
        stated = self._stated.currency or ""
        sign = self._shown.amount.sign if self._shown else ""
        return (
            currency.known_currency(stated, sign)
            or money.currency_code(self._embedded.currency or "")
            or currency.local_currency(self._source, stated or sign)
        )

    def _in_stock(self) -> bool | None:
        stated = stock.in_stock(self._stated.availability or "")
        # Templates often state "in stock" whatever the truth, but seldom state the opposite by mistake.
        if stated is not None:
            return stated and not (self._stock.in_stock is False and self._stock.outweighs_data)
        shown = self._stock.in_stock
        return stock.in_stock(self._embedded.availability or "") if shown is None else shown

    def _sku(self) -> str | None:
        if self._shown_sku is not None:
            return self._shown_sku
        code = self._stated.sku or self._embedded.sku or sku.addressed_sku(self._source)
        return code and sku.as_printed(self._focus, code)


def _merged(offers: list[Offer]) -> Offer:
    """Each value from the first offer that has it."""
    return Offer._make(next(filter(None, values), values[0]) for values in zip(_NOTHING, *offers, strict=True))
