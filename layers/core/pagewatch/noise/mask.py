"""Mask the spans of a text that change without being news. The rest of each line still counts."""

from __future__ import annotations

import re

from pagewatch.diff.text import normalise
from pagewatch.domain.reading import TextSettings
from pagewatch.noise.links import LINK_PARAMETERS, clean_links
from pagewatch.noise.patterns import mask_patterns
from pagewatch.noise.spans import clocks, copyrights, counters, envelopes, relative_times
from pagewatch.noise.spans.span_rule import mask_spans
from pagewatch.values.ages import AGE_PLACEHOLDER

_VALUES = relative_times.RULES
_TIMES = (clocks.RULE, *_VALUES)
_PAGE = (*_TIMES, counters.RULE, copyrights.RULE)
_FILE = (*_TIMES, copyrights.RULE)
_API = (envelopes.RULE, *_VALUES)
RULES = {
    "html": _PAGE,
    "feed": _PAGE,
    "text": _FILE,
    "pdf": _FILE,
    "office": _FILE,
    "json": _API,
    "xml": _API,
    "csv": _VALUES,
    "spreadsheet": _VALUES,
    "field": _VALUES,
}
"""The span rules for each kind of document, and for "field", which is an extracted value.

In data, times and counts are news. A kind that is not listed has no span masked.
"""

# A selection is just one span if it is this short, and has no figure and at most 12 letters besides.
_MAX_LONE_SPAN = 80
_ONLY_IGNORED = re.compile(
    r"^[ >#-]*+(?:(?:\d+|[A-Za-z]|[ivxlc]{2,7}|[IVXLC]{2,7})\. )?(?:‹ignored› ?)++$\n?", re.MULTILINE
)
_ONLY_AN_AGE = re.compile(rf"^ *+{AGE_PLACEHOLDER}$\n?", re.MULTILINE)


def mask(text: str, settings: TextSettings, kind: str = "html") -> tuple[str, list[tuple[str, str]]]:
    """The text that is hashed, diffed and shown, and each masked span with its rule's name.

    Masking the result again changes nothing.
    """
    found: list[tuple[str, str]] = []
    if settings.ignore and settings.ignore.patterns:
        text = mask_patterns(text, settings.ignore.patterns, found)
        if kind != "field":  # A line with nothing else in it may come and go.
            text = normalise(_ONLY_IGNORED.sub("", text))
    if settings.applies(LINK_PARAMETERS):
        text = clean_links(text, found)
    masked, spans = mask_spans(text, [rule for rule in RULES.get(kind, ()) if settings.applies(rule.name)])
    if not spans or (settings.selector and kind != "field" and _is_all_masked(masked)):
        return text, found
    if kind == "html" and AGE_PLACEHOLDER in masked:
        # A feed labels only its newest items with their age, so a line that holds nothing else may come and go.
        masked = normalise(_ONLY_AN_AGE.sub("", masked)) or masked
    return masked, found + spans


def _is_all_masked(masked: str) -> bool:
    """Whether the text was little but one span. Someone who selects just a counter or a time wants to watch it."""
    return len(masked) <= _MAX_LONE_SPAN and not re.search(
        r"\d|(?:\w\W*){13}", re.sub(r"^\S+: ‹varies›|‹[^›]*›", "", masked)
    )
