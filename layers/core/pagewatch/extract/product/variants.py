"""Choose among a product's variants, by the name that a user gave or by the page's address."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote

from pagewatch.errors import Unreadable
from pagewatch.page.offers import Offer
from pagewatch.values.stock import in_stock

MAX_VARIANTS = 2_000

_LISTED_IN_AN_ERROR = 30
_WORD = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d_]+|[+½⅓⅔]")
_BETWEEN_OPTIONS = re.compile(r"\s[-–—/|]\s|[,;]\s|[()]")
# People and shops write "size M" or "Colour: Blue" for the option "M" or "Blue".
_KIND_OF_OPTION = re.compile(r"size|colou?r|größe|grösse|farbe|taille|couleur|talla|taglia|colore|maat|kleur|rozmiar")
_OPTION_PARAMETER = re.compile(rf"{_KIND_OF_OPTION.pattern}|attribute|option|variant|dwvar", re.IGNORECASE)
_VARIANT_PARAMETER = re.compile(rf"{_OPTION_PARAMETER.pattern}|variation|sku", re.IGNORECASE)
# A shorter value, such as the 2 in `?page=2`, names a variant only under the variant's own parameter.
_MIN_CODE_LENGTH = 4


def stock_words(stocked: object) -> str | None:
    """A flag in the words of `Offer.availability`."""
    return None if stocked is None else "in stock" if stocked else "out of stock"


def with_options(offers: list[Offer], title: str) -> list[Offer]:
    """Where the data states no options, they are what follows the product's `title` in each variant's name."""
    names = [(offer.name or "").split() for offer in offers]
    if not all(names):
        return offers
    shared = next((at for at, words in enumerate(zip(*names, strict=False)) if len(set(words)) > 1), None)
    shared = min(map(len, names), default=0) if shared is None else shared
    # What all the names share may include an option, where a product comes in one colour.
    own = title.split()
    if own and names[0][: len(own)] == own and len(set(map(tuple, names))) > 1:
        shared = min(shared, len(own))
    named = []
    for offer, words in zip(offers, names, strict=True):
        parts = (part.strip(" -–—/|,:") for part in _BETWEEN_OPTIONS.split(" ".join(words[shared:])))
        # Stated options may be only some of those in the name.
        stated = {word for option in offer.options for word in _words(option)}
        more = tuple(part for part in parts if not stated.issuperset(_words(part)))
        named.append(offer._replace(options=offer.options + more))
    return named


def named(variants: list[Offer], wanted: str) -> list[Offer]:
    """The variants whose whole options make up the name, or else whose SKU it is. So "L" is never taken for "X L"."""
    words = Counter(_words(wanted))
    by_options = [variant for variant in variants if words and _covers(variant.options, words)]
    return by_options or [
        variant for variant in variants if (variant.sku or "").casefold() == wanted.strip().casefold()
    ]


def _covers(options: Iterable[str], wanted: Counter[str]) -> bool:
    left = wanted.copy()
    for option in sorted((Counter(_words(option)) for option in options), key=Counter.total, reverse=True):
        if option <= left:
            left -= option
    return not left


def _words(option: str) -> list[str]:
    words = [word.replace(",", ".") for word in _WORD.findall(option.casefold())]
    return [word for word in words if not _KIND_OF_OPTION.fullmatch(word)] or words


def may_name_a_variant(url: str) -> bool:
    return any(_VARIANT_PARAMETER.search(key) for key, _ in _parameters(url))


def addressed(variants: list[Offer], url: str) -> list[Offer]:
    """The variants that share most with the address, or none if it says nothing that tells them apart."""
    asked = _marks_in(url)
    for key, value in _parameters(url):
        if _OPTION_PARAMETER.search(key):
            asked.add(("option", " ".join(_words(value))))
        if _VARIANT_PARAMETER.search(key):
            asked.add(("", value))
    asked |= {("", word) for word in re.split(r"[/_.-]", _path(url)) if len(word) >= _MIN_CODE_LENGTH}
    shared = [len(asked & _marks_of(variant)) for variant in variants]
    if len(set(shared)) < 2:
        return []
    most = max(shared)
    return [variant for variant, count in zip(variants, shared, strict=True) if count == most]


def _marks_of(variant: Offer) -> set[tuple[str, str]]:
    codes = {("", code) for code in (variant.sku, variant.code) if code}
    return _marks_in(variant.url or "") | codes | {("option", " ".join(_words(one))) for one in variant.options}


def _marks_in(url: str) -> set[tuple[str, str]]:
    """What an address may name a variant by: its path, its parameters, and their longer values under any name."""
    parameters = _parameters(url)
    values = {("", value) for _, value in parameters if len(value) >= _MIN_CODE_LENGTH}
    paths = {("path", path)} if (path := _path(url)) else set()
    return {*parameters, *values, *paths}


def _parameters(url: str) -> list[tuple[str, str]]:
    """Those of the query and of the fragment."""
    return parse_qsl("&".join(re.split("[?#]", url[:2000])[1:]))


def _path(url: str) -> str:
    return unquote(re.sub(r"^\w*:?//[^/?#]*|[?#].*", "", url[:2000])).rstrip("/")


def as_one(variants: list[Offer]) -> Offer:
    """Several variants may fit, as size M does in each colour. The cheapest that is in stock then stands for them."""
    stocked = [variant for variant in variants if in_stock(variant.availability or "") is not False] or variants
    cheapest = min(stocked, key=lambda variant: (not variant.price, variant.price or 0))
    # Its name and SKU would change whenever another became the cheapest, so only those that all share are kept.
    name, sku = ({getattr(variant, part) for variant in variants} for part in ("name", "sku"))
    return cheapest._replace(name=name.pop() if len(name) == 1 else None, sku=sku.pop() if len(sku) == 1 else None)


def no_such_variant(wanted: str, lists: list[list[Offer]]) -> Unreadable:
    offered = ([" / ".join(variant.options) or variant.sku for variant in variants] for variants in lists)
    # A list whose variants have options is of more use to a reader than one of SKUs.
    ranked = zip((any(variant.options for variant in variants) for variants in lists), offered, strict=True)
    names = list(dict.fromkeys(filter(None, max(ranked, key=lambda pair: pair[0], default=(False, []))[1])))
    if not names:
        fault = "The page shows no variants. Remove `variant`, or use the address of the variant's own page."
    else:
        more = f" and {len(names) - _LISTED_IN_AN_ERROR:,} more" if len(names) > _LISTED_IN_AN_ERROR else ""
        fault = f"The variants are: {', '.join(repr(name[:60]) for name in names[:_LISTED_IN_AN_ERROR])}{more}."
    return Unreadable(f"The product has no variant {wanted!r}. {fault}", code="variant_not_found")
