"""What an API says about its answer, beside the data: when it was made, how long that took, and its id."""

from __future__ import annotations

import re

from pagewatch.noise.spans.span_rule import Found, SpanRule, matches_of

_NAMES = (
    "(?:generated|rendered|served)(?:_?(?:at|on))?|server_?time|(?:request|trace|correlation)[_-]?id|took(?:_?ms)?"
    "|generation_?time(?:_?ms)?"
)
# Further in, such a field belongs to a record, and is data.
_OUTERMOST = re.compile(r"(?:_?meta(?:data)?\.|\w+ (?:\S+=\S+ )*)?", re.IGNORECASE)
# Without "at" or "on", such a field may count what was generated or served, so its value must look like a time.
_BARE_VERB = re.compile(r"(?:generated|rendered|served)[:=]", re.IGNORECASE)
_TIME = re.compile(r"\d:\d\d|\d{4}-\d\d-\d\d|\b1\d{9}(?:\d{3})?\b")
_VALUE = re.compile(r"(?<=[:=]).*")


def _rewrite(found: Found) -> str:
    if not _OUTERMOST.fullmatch(found.before) or (_BARE_VERB.match(found.text) and not _TIME.search(found.text)):
        return found.text
    return _VALUE.sub(" ‹varies›" if found.text.partition(" ")[0].endswith(":") else "‹varies›", found.text)


RULE = SpanRule("clock", matches_of(rf'\b(?:{_NAMES})(?:(?:: |=)"[^"\n]*\d[^"\n]*"|: [\d.]+)'), _rewrite)
