"""Find amounts of money in text, and the words that stand in for one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pagewatch.values.currencies import LETTER, NAMES, SIGNS, WORDS, WORDS_IN_LOWER_CASE
from pagewatch.values.numbers import NUMBER, decimal_mark


def _any_sign() -> str:
    """A pattern for every sign, longest first. Signs are grouped by their first character, which is far quicker."""
    endings: dict[str, list[str]] = {}
    for sign in sorted(SIGNS, key=len, reverse=True):
        endings.setdefault(sign[0], []).append(re.escape(sign[1:]))
    signs = "|".join(f"{re.escape(first)}(?:{'|'.join(rests)})" for first, rests in endings.items())
    return f"(?:{signs})(?!(?<={LETTER}){LETTER})"


_SIGN = re.compile(_any_sign())
# A sign counts only beside a number, so only the text around digits is searched. No sign is longer than this.
_SIGN_REACH = 10
_DIGITS = re.compile(r"\d(?:\D{0,24}+\d)*+")
_NUMBER_REACH = 24
_ALPHABETIC = re.compile(LETTER)
_BEFORE = re.compile(rf"(?:(?<![\d.,])|(?<=\d ,))({NUMBER})(?:[.,:][-–—]{{1,2}}|[.,])?(\s?)\Z")
_AFTER = re.compile(rf"(\s?)({NUMBER})")
# Templates leave a space beside the decimal mark. In "pack of 3, 25 €" or "$20. 50 people came" it parts two numbers,
# so the whole part must open its line, follow a label or have thousands; or no word may follow the cents.
_SPACED_BEFORE = re.compile(
    r"(?:^|[\n:€]|\b(?:from|ab|od|от|desde|now|nur|price|preis|prix|cena|цена|zł|kč|lei)|(?=\d{1,3}[ .]\d{3}))"
    rf" ?(?<![\d.,])({NUMBER})(?: ?([.,])\s| ([.,]))(\d\d)\s?\Z",
    re.IGNORECASE,
)
_SPACED_CENTS = re.compile(
    r"(?: ?([.,])\s| ([.,]))(\d\d)(?=\n|$| ?[/*(]| [A-Z]{3}\b| ?[$£€] ?\d| (?:each|ea|inc|ex)\b)"
)
_CENTS = re.compile(r" ?(\d\d)(?![\d.,%]| ?[%a-zA-Z€])")
_LEADING = frozenset("$£¥￥₹₩₱₦₪฿")
_TRAILING = frozenset({",-", ".-", ".–", ":-", "р", "р.", "元", "円", "원", "đ", "dollars", "pesos", "din", "ft", "kn"})
_PRICED = re.compile(r"[.,]\d\d")
_WITH_CENTS = re.compile(r"[.,]\d\d(?!\d)")
_RAND = re.compile(r" ?(?:\d+[.,]\d\d(?!\d)|\d*99\b|\d+ ?(?:/ ?[a-z]|pm\b|per\b))")
_WITH_THOUSANDS = re.compile(r"\d[ ,.]\d{3}")

FREE = re.compile(
    r"(?:(?:always|it's|100%) )?(?:free|gratis|grátis|gratuite?|gratuit[oa]|kostenlos|kostenfrei|zdarma|za darmo"
    r"|bezpłatn[ye]|ücretsiz|бесплатно|無料|免费|免費|무료|no cost|no charge)"
    r"(?:[ ,]*(?:forever|for life|for ever|for (?:everyone|individuals|all)|of charge|/.{1,20}"
    r"|(?:per|a|pro|par) (?:mo|y|user|seat|jahr|an).{0,20}))?[.!*]?",
    re.IGNORECASE,
)
ON_REQUEST = re.compile(
    r"\b(?:contact|custom\b(?! [a-oq-z])|let.s (?:talk|chat)|talk (?:to|with)|get in touch|call (?:us|for)|quote"
    r"|(?:up)?on request|ask us|tailored|bespoke|negotiable|poa\b|tb[ad]\b|coming soon|anfrage|individuell|kontakt"
    r"|devis|sur mesure|sur demande|consult[ae]r|a medida|personalizado|sob consulta|su richiesta|contatta|op aanvraag"
    r"|по запросу)|問い?合わ?せ|联系|문의",
    re.IGNORECASE,
)
_FORMER = re.compile(
    r"\b(?:was|rrp|msrp|mrp|m\.r\.p|uvp|pvpr?|list price|reg(?:ular|\.)?(?: price)?|orig(?:inal|inally|\.)?(?: price)?"
    r"|compare at|old price|previously|instead of|statt|vorher|bisher|avant|au lieu de|prix conseillé|antes|anziché"
    r"|listino|adviesprijs|původně|pôvodná cena|(?:redna|redovna|stara) ci?j?ena|старая цена|原價|原价|定価|정가)"
    r"\W{0,4}\Z",
    re.IGNORECASE,
)


class Amount(NamedTuple):
    start: int
    end: int
    number: str
    sign: str


def amounts(text: str) -> list[Amount]:
    """Every number that has a currency beside it, in order."""
    return list(_amounts(text))


def has_amount(text: str) -> bool:
    return next(_amounts(text), None) is not None


def _amounts(text: str) -> Iterator[Amount]:
    taken = 0
    for digits in _DIGITS.finditer(text):
        for sign in _SIGN.finditer(text, max(0, digits.start() - _SIGN_REACH), digits.end() + 2 * _SIGN_REACH):
            start = sign.start()
            if start >= taken and not _is_inside_a_word(text, sign) and (amount := _amount_at(text, sign, taken)):
                taken = amount.end
                yield amount


def _is_inside_a_word(text: str, sign: re.Match[str]) -> bool:
    return sign[0][0].isalpha() and _ALPHABETIC.match(text, sign.start() - 1) is not None and sign.start() > 0


def _amount_at(text: str, sign: re.Match[str], taken: int) -> Amount | None:
    """The amount that a sign belongs to. The text before `taken` belongs to an earlier amount."""
    before = _BEFORE.search(text, max(taken, sign.start() - _NUMBER_REACH), sign.start())
    after = None if sign[0].lower() in _TRAILING else _AFTER.match(text, sign.end())
    if not (before or after) or _is_a_word(sign[0], before, after):
        return None
    if sign[0][0] in ".,:" and (not before or before[2] or not _dash_is_the_sign(text, sign.end())):
        return None
    if before and sign[0] == "€" and not re.search(r"[.,]\d\d?$", before[1]):  # The French write 49€90.
        cents = _CENTS.match(text, sign.end())
        if cents and before[2] != "\n" and (not before[2] or cents[0] == cents[1]):
            return Amount(before.start(), cents.end(), f"{before[1]},{cents[1]}", "€")
    if after and not (before and _belongs_to_the_left(text, sign[0], before, after)):
        return _with_spaced_cents(text, Amount(sign.start(), after.end(), after[2], sign[0]))
    if before and (before[2] != "\n" or text[sign.end() : sign.end() + 1] in "\n/*"):
        return _with_spaced_whole(text, Amount(before.start(), sign.end(), before[1], sign[0]), sign.start(), taken)
    return None


def _dash_is_the_sign(text: str, end: int) -> bool:
    """A dash for the cents stands in for a currency, unless that follows it or it is part of a range."""
    following = _SIGN.match(text, end + text.startswith(" ", end))
    is_followed = following and not text[following.end() : following.end() + 2].removeprefix(" ")[:1].isdecimal()
    return not is_followed and not text[end : end + 1].isdecimal()


def _is_a_word(sign: str, before: re.Match[str] | None, after: re.Match[str] | None) -> bool:
    """A sign that is also a word is a currency only beside a number that looks like a price."""
    if sign in WORDS:
        return not any(side and _PRICED.search(side[0]) for side in (before, after))
    if sign == "R":  # "R 1 299" and "R250/month" are in rand, and "R15" is a tyre.
        return not (after and (_WITH_THOUSANDS.search(after[0]) or _RAND.match(after.string, after.start())))
    if sign in NAMES:
        return not (after and _WITH_CENTS.search(after[0])) and not (before and _WITH_THOUSANDS.search(before[0]))
    if sign.isupper() or sign == "Rs":
        return False
    if sign.upper() in WORDS:
        return not (before and _PRICED.search(before[0]))
    return sign.upper() in WORDS_IN_LOWER_CASE and not (before and re.search(r"[.,]\d\d|\d{3}", before[0]))


def _with_spaced_cents(text: str, amount: Amount) -> Amount:
    """Join the cents in "$68. 50"."""
    cents = _SPACED_CENTS.match(text, amount.end)
    if (
        cents is None
        or (mark := cents[1] or cents[2]) in amount.number
        or decimal_mark(amount.number) not in (None, mark)
    ):
        return amount
    return amount._replace(end=cents.end(), number=f"{amount.number}{mark}{cents[3]}")


def _with_spaced_whole(text: str, amount: Amount, sign_start: int, taken: int) -> Amount:
    """Join the whole part in "1 299, 90 zł"."""
    if len(amount.number.lstrip(".")) != 2:
        return amount
    whole = _SPACED_BEFORE.search(text, max(0, amount.start - 2 * _NUMBER_REACH), sign_start)
    if whole is None or whole.start(1) < taken:
        return amount
    if (mark := whole[2] or whole[3]) in whole[1] or decimal_mark(whole[1]) not in (None, mark):
        return amount
    return amount._replace(start=whole.start(1), number=f"{whole[1]}{mark}{whole[4]}")


def _belongs_to_the_left(text: str, sign: str, before: re.Match[str], after: re.Match[str]) -> bool:
    """Whether a sign between two numbers belongs to the first, as in "49 € 59 €" but not in "Model 3 $49"."""
    # The gap on each side is 0 for none, 1 for a space and 2 for a line break. The sign goes with the smaller gap.
    left, right = (("", " ", "\n").index(gap) if gap in ("", "\n") else 1 for gap in (before[2], after[1]))
    if left != right and 2 in (left, right):
        return left < right
    if sign[-1] in _LEADING:
        return left < right
    return left <= right or text[after.end() : after.end() + 8].lstrip().startswith(sign)


def is_former(text: str, amount: Amount) -> bool:
    """Whether the words before an amount say that it is no longer the price."""
    return _FORMER.search(text, max(0, amount.start - 24), amount.start) is not None


def names_a_currency(label: str) -> bool:
    """Whether a label with no number, such as "Fee (EUR)", has a currency's code or sign. "TOP SPEED" has none."""
    return any(currency_code(sign) and sign not in NAMES for sign in re.findall(r"\b[A-Z]{3}\b|[^\w\s]", label))


def currency_code(sign: str) -> str | None:
    """The ISO 4217 code, where the sign alone settles it."""
    return SIGNS.get(sign) or SIGNS.get(sign.upper())
