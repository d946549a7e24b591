"""The year in a copyright line, and a build number on the same line."""

from __future__ import annotations

import re

from pagewatch.noise.spans.span_rule import Found, SpanRule, matches_of
from pagewatch.values.dates import YEAR, date_spans, is_month

_MAX_NOTICE = 1000
_MAX_FOOTER_LINE = 200
_MAX_OWNER = 70

_YEARS = re.compile(rf"(?<![\d/.=-]){YEAR}(?: ?[-–—~/,] ?(?:{YEAR}|\d\d\b|present))*(?![\d/]|[.-]\d)")
_BUILD = re.compile(
    r"(?<![\w./=-])v?\d{1,4}\.\d+\.\d{1,3}(?:\.\d{3,}|[+-][\da-z]+)?(?![\w/]|\.\d)|(?<=[Bb]uild )[\da-f]{3,}\b"
)
_LETTERS = re.compile(r"[^\W\d]+")
_TARGET = re.compile(r"(\]\([^)]*\)?)")
# Words after which a year or version says something else, as in "Copyright Act 1976".
_OTHER_SENSE = re.compile(
    r"\b(?:act|law|directive|policy|updated?|effective|revised|modified|since|latest|release|stand)\b", re.IGNORECASE
)


def _rewrite(found: Found) -> str:
    if "©" not in found.text and found.before.strip() and found.in_prose:
        return found.text
    other = _OTHER_SENSE.search(found.text, 0, _MAX_NOTICE)
    end = other.start() if other else _MAX_NOTICE
    if any(map(is_month, _LETTERS.findall(found.text, 0, end))):  # The year may be that of a date.
        end = next((start for start, _ in date_spans(found.text[:end])), end)
    parts = _TARGET.split(found.text[:end])
    is_short = len(found.before) + sum(map(len, parts[::2])) <= _MAX_FOOTER_LINE
    seen = ""
    for at in range(0, len(parts), 2):
        year = _YEARS.search(parts[at])
        if year and "‹year›" not in seen + parts[at][: year.start()] and len(seen) + year.start() <= _MAX_OWNER:
            parts[at] = _YEARS.sub("‹year›", parts[at], count=1)
        seen += parts[at]
        parts[at] = _BUILD.sub("‹build›", parts[at]) if is_short else parts[at]
    return "".join(parts) + found.text[end:]


_SPAN_OF_YEARS = rf"{YEAR}(?: ?[-–] ?{YEAR})?"
_NOTICE = (
    rf"(?:{_SPAN_OF_YEARS} ?)?(?:©|ⓒ|\bcopyright:? (?:\(c\) ?)?{YEAR}|\(c\) ?{YEAR}|版[权權]所有)[^\n]*"
    rf"|{_SPAN_OF_YEARS}[^\n\d]{{0,40}}(?:all rights reserved|alle rechte vorbehalten|tous droits réservés)"
)
RULE = SpanRule("copyright", matches_of(_NOTICE), _rewrite)
