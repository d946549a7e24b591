"""Find the element of a page that a line of its markdown came from."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate, islice

from pagewatch.diff.marks import without_targets
from pagewatch.page.html.model import Element, Model
from pagewatch.service.dashboard.picker.visible_parts import VisibleParts, selectable

_MAX_OCCURRENCES = 50
_NOT_FROM_THE_PAGE = re.compile(r"‹[^›]*›|\{hidden: |\(disabled\)|^[\s>]*\d+\. ")


def element_of_line(model: Model, line: str) -> Element | None:
    """The smallest element that holds the line's words. Of several, it is the one with the least other text."""
    wanted = max(map(_letters, _NOT_FROM_THE_PAGE.split(without_targets(line))), key=len)
    if not wanted:
        return None
    parts = VisibleParts(model).parts
    texts = [_letters(part.text) for part in parts]
    ends = list(accumulate(map(len, texts)))
    found = []
    for match in islice(re.finditer(re.escape(wanted), "".join(texts)), _MAX_OCCURRENCES):
        first, last = (parts[bisect_right(ends, at)].element for at in (match.start(), match.end() - 1))
        found += [selectable(around) for around in [first, *first.ancestors()] if around.holds(last)][:1]
    return min(found, key=lambda element: element.size, default=None)


def _letters(text: str) -> str:
    """Markdown changes a text's spaces and marks, but not its letters and digits."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text)))
