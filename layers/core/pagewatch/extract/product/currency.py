"""The currency of a shop page, and what it says about an amount such as 3.499."""

from __future__ import annotations

import re
from decimal import Decimal

from pagewatch.extract.pages.source import PageSource
from pagewatch.values.evidence import Evidence, money_value
from pagewatch.values.money import Amount, currency_code
from pagewatch.values.numbers import is_ambiguous, parse_number

_PESOS = {"mx": "MXN", "ar": "ARS", "cl": "CLP", "co": "COP", "uy": "UYU"}
# The currency of a shared sign, by the page's domain, region or language.
_LOCAL = {
    "$": {"us": "USD", "ca": "CAD", "au": "AUD", "nz": "NZD", "sg": "SGD", "hk": "HKD", "tw": "TWD", **_PESOS},
    "pesos": _PESOS,
    "kr": {"sv": "SEK", "se": "SEK", "da": "DKK", "dk": "DKK", "no": "NOK", "nb": "NOK", "is": "ISK"},
    "¥": {"ja": "JPY", "jp": "JPY", "cn": "CNY"},
    "元": {"cn": "CNY", "tw": "TWD"},
    "rs": {"in": "INR", "pk": "PKR"},
}
# Prices in these have no cents, and a point in them groups thousands.
_WITHOUT_CENTS = frozenset({"CLP", "COP", "IDR", "VND", "PYG", "ISK", "KRW", "UZS"})
_POINT_GROUPS_THOUSANDS = _WITHOUT_CENTS | {"ARS", "UYU", "BRL"}


def known_currency(stated: str, sign: str) -> str | None:
    """The code that the page's data states, or that the sign beside its price settles."""
    return currency_code(stated) or (stated if re.fullmatch("[A-Z]{3}", stated) else currency_code(sign))


def local_currency(source: PageSource, sign: str) -> str | None:
    """What a sign that several currencies share means in the page's country."""
    host = source.url.partition("://")[2].partition("/")[0]
    domain = host.rpartition(".")[2]
    # Shops everywhere use .co, and those in Colombia use .com.co.
    domains = [] if domain == "co" and not host.endswith(".com.co") else [domain]
    language, *regions = re.split("[-_]", source.language.lower())
    # As languages, "ar" and "ca" are Arabic and Catalan.
    places = [*domains, *reversed(regions), *([] if sign == "$" else [language])]
    local = _LOCAL.get(sign.lower().rstrip(".").replace("￥", "¥"), {})
    return next((local[place] for place in places if place in local), None)


def shop_value(amount: Amount, evidence: Evidence, currency: str | None) -> Decimal | None:
    """Fuel may cost $3.499, but in a shop that is 3,499 pesos unless the page shows that its point is decimal."""
    if is_ambiguous(amount.number) and "." in amount.number:
        is_unsettled = amount.sign == "$" and currency != "USD" and evidence.money_mark is None
        if is_unsettled or (currency_code(amount.sign) or currency) in _POINT_GROUPS_THOUSANDS:
            return parse_number(amount.number)
    return money_value(amount, evidence)


def without_false_decimals(stated: Decimal, currency: str | None) -> Decimal:
    """Sites copy "3.499" from the page into its data, where the point would be decimal."""
    is_grouped = currency in _WITHOUT_CENTS and stated < 1000 and stated % 1 != 0 and stated * 1000 % 1 == 0
    return stated * 1000 if is_grouped else stated
