"""How a page writes its numbers and dates, which settles the values that have two readings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from urllib.parse import urljoin

from pagewatch.values import dates, money
from pagewatch.values.numbers import NUMBER, decimal_mark, is_ambiguous, parse_number

_NUMBER = re.compile(NUMBER)
_COMMA_LANGUAGES = frozenset(
    "bg ca cs da de el es et fi fr hr hu id is it lt lv nb nl nn no pl pt ro ru sk sl sr sv tr uk vi".split()  # noqa: SIM905
)
# These regions write a decimal point, although their languages have a comma elsewhere.
_POINT_REGIONS = frozenset({"ch", "li", "mx", "us", "pe"})
# Prices in these currencies have three decimals.
_THOUSANDTHS = frozenset({"KWD", "BHD", "OMR", "JOD", "TND"})


@dataclass(frozen=True)
class Evidence:
    """The page around a value, which settles whether 1.249 has a fraction and whether 01/02/2027 is in January.

    Few values are ambiguous, so the text and the language may be functions that are called only for those.
    """

    text: str | Callable[[], str] = ""
    language: str | Callable[[], str] = ""
    url: str = ""

    def absolute(self, link: str) -> str:
        try:
            return urljoin(self.url, link.strip())
        except ValueError:
            return link

    @cached_property
    def _text(self) -> str:
        return self.text() if callable(self.text) else self.text

    @cached_property
    def money_mark(self) -> str | None:
        """The decimal mark that the page's amounts of money prove it to use."""
        return _proven_mark(amount.number for amount in money.amounts(self._text))

    @cached_property
    def mark(self) -> str | None:
        """The page's decimal mark, by its amounts of money, else by its language, else by its other numbers."""
        return self.money_mark or self.language_mark or _proven_mark(_NUMBER.findall(self._text))

    @property
    def language_mark(self) -> str | None:
        language, region = self._locale
        return (language and ("," if language in _COMMA_LANGUAGES and region not in _POINT_REGIONS else ".")) or None

    @cached_property
    def day_first(self) -> bool | None:
        language, region = self._locale
        # Plain "en" is the default of most templates, and says nothing about dates.
        stated = None if not language or (language == "en" and not region) else region != "us"
        proven = dates.day_comes_first(self._text)
        return stated if proven is None else proven

    def language_code(self) -> str:
        return self._locale[0]

    @property
    def _locale(self) -> tuple[str, str]:
        tag = self.language() if callable(self.language) else self.language
        language, _, region = tag.lower().replace("_", "-").partition("-")
        return language, region


FOR_MACHINES = Evidence(language="en")
"""Data meant for machines has a decimal point in every language."""


def _proven_mark(numbers: Iterable[str]) -> str | None:
    """The decimal mark that over two thirds of the telling numbers have. A page may quote a few foreign ones."""
    votes = Counter(decimal_mark(number) for number in numbers if parse_number(number) is not None)
    return "." if votes["."] > 2 * votes[","] else "," if votes[","] > 2 * votes["."] else None


def money_value(amount: money.Amount, evidence: Evidence) -> Decimal | None:
    """Prices seldom have three decimals, so "1.249 €" is in the thousands unless the page shows otherwise."""
    if not is_ambiguous(amount.number):
        return parse_number(amount.number)
    if money.currency_code(amount.sign) in _THOUSANDTHS:
        return parse_number(amount.number, evidence.language_mark or ".")
    pointed = amount.sign in ("$", "US$", "USD", "£") and evidence.language_mark != ","
    return parse_number(amount.number, evidence.money_mark or ("." if pointed else None))
