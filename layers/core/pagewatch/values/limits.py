"""Read a limit, such as a price to wait for, as a person types it."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal

from pagewatch.errors import BadRequest
from pagewatch.values import money
from pagewatch.values.evidence import Evidence, money_value
from pagewatch.values.numbers import NUMBER, is_ambiguous, json_number, parse_number

# One number, with a minus and a currency or unit on either side. A dash may stand for the cents, as in "1.300,-".
_LIMIT = re.compile(rf"([-−]?)\s*([^\d\s+−-]*?)\s*([-−+]?)({NUMBER})(?:[.,][-–—]{{0,2}})?\s*(\D*)")
_SCALE = re.compile(r"(?:k|m|mio|mn|bn?|tsd|thousand|million|billion|lakh|crore)\b|[万萬千만]", re.IGNORECASE)


def read_limit(typed: str, page_text: str = "") -> int | float:
    """The number in "1.300 €", "1,299.00" or "12,99". `page_text` is the watched page's text, if there is one.

    Raises BadRequest for anything but one amount, and for one such as "1.300" if the page does not settle its meaning.
    """
    found = _LIMIT.fullmatch(" ".join(unicodedata.normalize("NFKC", typed).split()))
    if found is None or (number := parse_number(found[4])) is None:
        raise BadRequest(f"{typed!r} is not an amount. Write one number, such as 1299.99.")
    if _SCALE.match(found[5]):
        raise BadRequest(f"{typed!r} is abbreviated. Write the whole number, such as 1300.")
    if is_ambiguous(found[4]):
        number = _as_the_page_writes(typed, found[4], page_text)
    return json_number(-number if {found[1], found[3]} & {"-", "−"} else number)


def _as_the_page_writes(typed: str, written: str, page_text: str) -> Decimal:
    mark = "," if "," in written else "."
    thousands, fraction = Decimal(written.replace(mark, "")), Decimal(written.replace(mark, "."))
    evidence = Evidence(page_text)
    # Someone who types "1.300" beside prices such as "1,499.00" has hardly asked for 1.3. So the mark is taken as
    # decimal only where the page itself has amounts with three decimals.
    alike = [amount for amount in money.amounts(page_text) if is_ambiguous(amount.number) and mark in amount.number]
    readings = {money_value(amount, evidence) == parse_number(amount.number) for amount in alike}
    if readings == {False}:
        return fraction
    if readings == {True} or evidence.mark not in (None, mark):
        return thousands
    # A fourth decimal, or a second, leaves no doubt.
    plain = f"{fraction.normalize():f}" if written.endswith("0") else f"{fraction}0"
    raise BadRequest(f"{typed!r} may mean {thousands} or {fraction.normalize():f}. Write {thousands} or {plain}.")
