"""Read the number in a field's value, in one way for conditions, warnings and the chart."""

from __future__ import annotations

import re

from pagewatch.domain.base import Json
from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import Unreadable
from pagewatch.extract.coerce import coerce
from pagewatch.extract.schema import Field
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read
from pagewatch.values.evidence import FOR_MACHINES, Evidence
from pagewatch.values.numbers import NUMBER, is_ambiguous

NO_PAGE = Evidence()

_FIGURE = Field("", "number")
_NUMBER = re.compile(NUMBER)
_SAME_SCALE = 10
"""An amount within this many times its limit is on the same scale."""
# One figure with a few words around it, such as "from $39 a month". A code such as "SKU-12" is no figure.
_LONE_FIGURE = re.compile(
    rf"(?:[-−+]?|\D{{0,12}}[^\w-][-−]?)(?:{NUMBER})(?!\s?(?:k|m|bn?|[mb]illion)\b)\D{{0,20}}", re.IGNORECASE
)
NAMES_OF_THINGS = ("sku", "id", "name", "title")
"""Fields that are no figures, even if they are written in digits."""


def evidence_in(document: Document) -> Evidence:
    """The document is read only if a value turns out to be ambiguous."""
    page = Page(document)

    def text() -> str:
        try:
            return read(page, TextSettings()).text
        except Unreadable:
            return ""

    def language() -> str:
        root = page.html.tree.root if page.kind == "html" else None
        return (root and root.attributes.get("lang")) or ""

    return Evidence(text, language)


def figure_in(value: Json, evidence: Evidence, limit: float | None = None) -> float | None:
    """The number in a value that is plainly one figure, as the job's conditions read it."""
    return None if isinstance(value, str) and not _LONE_FIGURE.fullmatch(value) else as_number(value, limit, evidence)


def as_number(value: Json, limit: float | None = None, evidence: Evidence = NO_PAGE) -> float | None:
    """Text is read as a field of type number would be.

    "€1.829" may be a price of fuel or of a sofa. The page's other amounts say which, or else the size of its limit.
    """
    if not isinstance(value, str):
        return value if isinstance(value, int | float) and not isinstance(value, bool) else None
    written = _NUMBER.search(value)
    if limit and written and is_ambiguous(written[0]) and evidence.money_mark is None:
        fraction = f"{written[0].replace(',', '.')}0"
        if 1 / _SAME_SCALE < float(fraction) / abs(limit) < _SAME_SCALE:
            value = value.replace(written[0], fraction, 1)
    try:
        number: float | None = coerce(value, _FIGURE, evidence)
    except Unreadable:  # Nothing settles a number such as 1.829, so its point is decimal, as in data.
        number = coerce(value, _FIGURE, FOR_MACHINES)
    return number
