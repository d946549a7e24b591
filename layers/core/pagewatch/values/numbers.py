"""Numbers as people write them, in any country."""

from __future__ import annotations

import re
from decimal import Decimal

# Each alternative needs a whole group after a separator, so "3 49" is two numbers and "3 490" is one.
NUMBER = (
    r"(?:\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3}(?!\d)){1,5}(?:[.,]\d{1,9})?"
    r"|\d{1,18}(?:[.,٫٬]\d{1,18}){0,6}"
    r"|(?<![\w.,])\.\d{1,9})"
)
_SPACED_MARK = re.compile(r"(?<=\d)\s?([.,])\s?(?=\d\d(?!\d))")
_ONE_MARK = re.compile(r"\d+[.,]\d+")
_MARKS = str.maketrans("٫٬", ".,", " \u00a0\u202f\u2009'’")


def decimal_mark(written: str) -> str | None:
    """The decimal mark that a number proves its page to use, if it proves one. "1,249" proves nothing."""
    marks = re.findall(r"[.,]", written := written.translate(_MARKS))
    if not marks:
        return None
    last: str = marks[-1]
    if marks.count(last) > 1:
        return "," if last == "." else "."
    whole, _, fraction = written.rpartition(last)
    could_group = len(marks) == 1 and len(fraction) == 3 and 1 <= len(whole) <= 3 and int(whole) > 0
    return None if could_group else last


def is_ambiguous(written: str) -> bool:
    """Whether a match of NUMBER has a mark that may either group thousands or start the fraction."""
    return bool(_ONE_MARK.fullmatch(written)) and decimal_mark(written) is None


def parse_number(written: str, mark: str | None = None) -> Decimal | None:
    """Read a match of NUMBER. `mark` is the page's decimal mark; without it, "1,249" and "1.249" are thousands.

    Dates and version numbers, such as 1.2.3, give None.
    """
    if written.isdecimal():
        return Decimal(f"{written}.0")
    if is_ambiguous(written):
        mark = mark or ""
    else:
        mark = decimal_mark(written) or ("," if "," in written else "" if "٬" in written else ".")
    digits = written.translate(_MARKS)
    whole, _, fraction = digits.partition(mark) if mark else (digits, "", "")
    if not re.fullmatch(r"\d*|\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}", whole) or not re.fullmatch(r"\d*", fraction):
        return None
    return Decimal(f"0{re.sub('[.,]', '', whole)}.{fraction}0")


def stated_number(value: object) -> Decimal | None:
    """Read a number in structured data. A point in a bare number is decimal, but many sites put "1.249 €" there."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    found = re.search(NUMBER, text := _SPACED_MARK.sub(r"\1", str(value)))
    if found is None:
        return None
    return parse_number(found[0], "." if found[0] == text.strip() else None)


def json_number(number: Decimal) -> int | float:
    """The number as JSON holds it. A whole number becomes an integer, and so stays exact however long it is."""
    return int(number) if number == number.to_integral_value() else float(number)
