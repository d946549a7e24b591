"""The signs and codes of currencies: those of CLDR, and the other ways in which shops write them."""

from __future__ import annotations

import re
from collections import defaultdict

from pagewatch.values import cldr

LETTER = "[A-Za-zÀ-ԯḀ-ỹ]"
"""Latin, Greek and Cyrillic. Other scripts put no space between a sign and the next word."""

WORDS = frozenset({"PHP", "AMD", "TRY", "GEL", "PEN", "MAD", "COP", "BAM", "SR"})
"""These are also the names of things, as in "PHP 8" and "AMD 7"."""
NAMES = frozenset("ALL ANG AWG BOB BSD BTN CRC CUP CVE DOP KGS MOP NAD NIO SCR SDG SOS SSP SVC TMT TOP WST".split())  # noqa: SIM905
"""These are far more often something else, as in "TOP 1,000", "1.25 CUP" and "CVE 2031"."""
WORDS_IN_LOWER_CASE = frozenset({"ILS", "CAD", "RUB", "RON", "SAR", "ARS", "KES", "SEK", "NOK", "AUD", "TL", "RS"})
"""In lower case these are words or abbreviations too, as in "ils 2", "3 cad" and "30 sek"."""

# These add to CLDR's signs, or say which currency a shop is likely to mean by one. The first row settles none.
_ALSO_WRITTEN = {
    "": "¥ ￥ ＄ 元 Rs Rs. pesos ₨ ريال ,- .- .– :- دينار",
    "USD": "U$S dollars",
    "EUR": "euro euros eura",
    "GBP": "£",
    "JPY": "円",
    "CNY": "RMB",
    "CHF": "Fr. SFr.",
    "CAD": "C$ CDN$",
    "AUD": "AU$",
    "SGD": "S$",
    "TWD": "NT.",
    "PEN": "S/.",
    "PLN": "zł zl",
    "CZK": "Kč",
    "HUF": "Ft",
    "BGN": "лв",
    "HRK": "kn Kn",
    "RSD": "din din. дин дин. рсд",
    "MKD": "ден",
    "RUB": "руб руб. рублей рубля рубль р р. RUR",
    "KZT": "тг тг. тенге",
    "UZS": "сум",
    "TRY": "TL",
    "ILS": 'ש"ח',
    "SAR": "ر.س SR",
    "AED": "د.إ درهم Dhs",
    "EGP": "ج.م جنيه",
    "IRR": "تومان",
    "KES": "KSh",
    "THB": "บาท",
    "VND": "đ VNĐ",
    "IDR": "Rp Rp.",
    "MYR": "RM",
    "KRW": "₩ 원",
    "ZAR": "R",
}
# One or two letters are too often a unit, as in "1.50 L" and "5 KM". "1 den" is a day in Czech.
_TOO_SHORT = re.compile(f"(?!kr){LETTER}{{1,2}}|den")
# A sign in letters may also be in lower case, in capitals or capitalised, unless that would make it another word.
_ONLY_AS_LISTED = NAMES | {"Ft", "Fr.", "SR", "RM", "RMB", "NT.", "Rp", "Rp.", "kn", "Kn", "din", "din.", "đ", "ден"}
_ONLY_AS_LISTED |= {"сум", "R", "Gs.", "Cg.", "USh", "TSh", "YER", "LAK", "MUR", "BIF", "ERN", "GIP", "VES", "PAB"}


def _signs() -> dict[str, str | None]:
    codes_of = defaultdict(list)
    for code, signs in cldr.currencies().items():
        for sign in [code, *(sign for sign in signs if not _TOO_SHORT.fullmatch(sign))]:
            codes_of[sign].append(code)
    found = {sign: codes[0] if len(codes) == 1 else None for sign, codes in codes_of.items()}
    found |= {sign: code or None for code, signs in _ALSO_WRITTEN.items() for sign in signs.split()}
    in_letters = {sign for sign in found if sign.rstrip(".").isalpha()} - _ONLY_AS_LISTED
    respelled = ((sign, (sign.lower(), sign.upper(), sign.capitalize())) for sign in sorted(in_letters))
    return {spelling: found[sign] for sign, spellings in respelled for spelling in spellings} | found


SIGNS = _signs()
"""Each sign with its ISO 4217 code, or with None if several currencies share it."""
