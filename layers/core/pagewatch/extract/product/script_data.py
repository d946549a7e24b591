"""The product and its variants as a page's scripts hold them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

from pagewatch.domain.base import Json
from pagewatch.domain.document import Document
from pagewatch.extract.documents.by_name import read_record
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.product.variants import MAX_VARIANTS, stock_words
from pagewatch.extract.schema import Field
from pagewatch.markup.linked_data import DATA_SCRIPTS, Item, dicts, script_values, text_of
from pagewatch.page.offers import Offer, is_in_title, likeness
from pagewatch.values.evidence import FOR_MACHINES
from pagewatch.values.numbers import stated_number

PRODUCT_KEY = r'(?:pric|Pric|PRIC|offers|ariants)\w{0,30}"\s*:'
"""Only scripts that have such a key are read."""

_PRODUCT_KEY = re.compile(PRODUCT_KEY)
_NAME_KEYS = ("name", "title", "productName", "product_name", "displayName")
_VARIANT_LISTS = ("variants", "variations", "skus")
_OPTION_KEYS = ("option1", "option2", "option3", "color", "colour", "colorName", "size", "sizeName")
_OPTION_LISTS = ("options", "selectedOptions", "optionValues", "attributes")
_MIN_NAME_LENGTH = 4
_SHAPE = Field(
    "",
    "object",
    fields=(
        Field("sale price", "number"),
        Field("price", "number"),
        Field("currency", "string", titles=("currency code",)),
        Field("available", "boolean", titles=("in stock", "available for sale")),
        Field("sku", "string"),
    ),
)


class ScriptUse:
    """Notes whether a page's product was looked for in its scripts, which `product_hash` must then cover."""

    def __init__(self, _: Document) -> None:
        self.were_read = False


class ScriptData:
    """`titles` are what the page calls its product."""

    def __init__(self, source: PageSource, titles: list[str]) -> None:
        self._source = source
        self._titles = titles

    @cached_property
    def offer(self) -> Offer | None:
        """From the object that has the page's title as its name, and a price."""
        offers = ((fit, offer) for fit, name, product in self._named if (offer := _product_offer(name, product)))
        return max(offers, key=lambda rated: rated[0], default=(0, None))[1]

    def variant_lists(self, price_names: str) -> Iterator[list[Offer]]:
        """Each list of the product's variants. `price_names` are the ids and classes around the price that is shown."""
        for _, _, product in self._named:
            yield from (_variants(product.get(key)) for key in _VARIANT_LISTS)
        # Shopify also lists variants apart from their product. Each is then named "Product - Variant".
        apart = [item for item in self._objects if "public_title" in item and self._is_own_variant(item)]
        for keys in dict.fromkeys(map(frozenset, apart)):
            yield _variants([item for item in apart if item.keys() == keys])
        # Magento has one table of options for each product on the page, and puts the product's id around its price.
        tables = [item for item in self._objects if "optionPrices" in item and "attributes" in item]
        ids = {text_of(table, "productId") for table in tables}
        own = ids if len(ids) == 1 else ids & set(re.findall(r"\d+", price_names))
        yield from (list(_table_variants(table)) for table in tables if text_of(table, "productId") in own)

    def _is_own_variant(self, variant: Item) -> bool:
        name = (text_of(variant, "name") or "").removesuffix(f" - {variant['public_title']}")
        return any(is_in_title(name, title) for title in self._titles)

    @cached_property
    def _named(self) -> list[tuple[float, str, Item]]:
        """The objects whose name is the page's title, each after how well it fits and that name."""
        named = []
        for item in self._objects:
            if item.keys().isdisjoint(_NAME_KEYS):
                continue
            name = next((item[key] for key in _NAME_KEYS if isinstance(item.get(key), str)), "")
            if len(name) >= _MIN_NAME_LENGTH and any(is_in_title(name, title) for title in self._titles):
                named.append((max(likeness(name, title) for title in self._titles), name, item))
        return named

    @cached_property
    def _objects(self) -> list[Item]:
        """In the order of the page, so that of two that fit equally well the first is taken."""
        self._source.page.parsed_by(ScriptUse).were_read = True
        scripts = (script for script in self._source.select(DATA_SCRIPTS) if _PRODUCT_KEY.search(script.text()))
        pending: list[Json] = [value for script in scripts for value in script_values(script)][::-1]
        objects = []
        while pending:
            members = pending.pop()
            if isinstance(members, dict):
                objects.append(members)
                members = members.values()
            pending += [member for member in reversed(members) if type(member) in (dict, list)]
        return objects


def _product_offer(name: str, product: Item) -> Offer | None:
    variant = next(iter(dicts(product.get("variants"))), {})
    # A key such as "amount" or "fee" may be about anything.
    if not any("pric" in key.lower() or key == "offers" for key in (*product, *variant)):
        return None
    row = read_record(variant, _SHAPE, FOR_MACHINES) | read_record(product, _SHAPE, FOR_MACHINES)
    offer = _offer(product, row)
    return offer._replace(name=name) if offer.price else None


def _offer(item: Item, row: Item) -> Offer:
    price = row.get("sale price") or row.get("price")
    # Shopify's themes hold prices in cents, beside these keys.
    in_cents = isinstance(item.get("price"), int) and ("public_title" in item or {"price_min", "handle"} <= item.keys())
    amount = Decimal(str(price)) / (100 if in_cents else 1) if price else None
    return Offer(None, amount, row.get("currency"), stock_words(row.get("available")), row.get("sku"))


def _variants(listed: Json) -> list[Offer]:
    if isinstance(listed, dict):  # GraphQL wraps a list in `nodes`, or each of its members in `edges`.
        listed = listed.get("nodes") or [edge.get("node") for edge in dicts(listed.get("edges"))]
    return [
        _offer(item, read_record(item, _SHAPE, FOR_MACHINES))._replace(
            options=_options(item), code=(text_of(item, "id", "variantId", "variant_id") or "").rpartition("/")[2]
        )
        for item in dicts(listed)[:MAX_VARIANTS]
    ]


def _options(variant: Item) -> tuple[str, ...]:
    options = [text_of(variant, key) for key in _OPTION_KEYS]
    for key in _OPTION_LISTS:
        listed = variant.get(key)
        for option in listed.values() if isinstance(listed, dict) else listed if isinstance(listed, list) else ():
            options.append(text_of(option if isinstance(option, dict) else {"value": option}, "value", "label"))
    title = text_of(variant, "public_title", "title", "label", "name") or ""
    return tuple(dict.fromkeys(filter(None, options if any(options) else title.split(" / "))))


def _table_variants(table: Item) -> Iterator[Offer]:
    """Each option lists the variants that have it. A combination that no salable variant has is sold out."""
    attributes, prices = table["attributes"], table["optionPrices"]
    if not isinstance(attributes, dict) or not isinstance(prices, dict):
        return
    salable = set(re.findall(r"(?<=')\d+(?='[],])", str(table.get("salable") or "")))
    groups = [dicts(attribute.get("options")) for attribute in dicts(list(attributes.values()))]
    for options in itertools.islice(itertools.product(*groups), MAX_VARIANTS if groups else 0):
        having = (set(re.findall(r"\d+", str(option.get("products")))) for option in options)
        code = min(set.intersection(*having), default="")
        final = next(iter(dicts(prices.get(code))), {}).get("finalPrice")
        price = stated_number(text_of(next(iter(dicts(final)), {}), "amount"))
        labels = tuple(filter(None, (text_of(option, "label") for option in options)))
        in_stock = code in salable if salable else bool(code)
        yield Offer(None, price, None, stock_words(in_stock), None, options=labels, code=code)
