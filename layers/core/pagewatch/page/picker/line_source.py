"""Find the element of a page that a line of its markdown came from."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate, islice

from selectolax.lexbor import LexborNode

from pagewatch.diff.marks import without_targets
from pagewatch.markup.nodes import ancestors
from pagewatch.page.picker.visible_parts import VisibleParts, own_text

_MOST_OCCURRENCES = 50
_NOT_FROM_THE_PAGE = re.compile(r"‹[^›]*›|\{hidden: |\(disabled\)|^[\s>]*\d+\. ")


def element_of_line(parts: VisibleParts, line: str) -> LexborNode | None:
    """The smallest element that holds the line's words. Of several, it is the one with the least other text."""
    wanted = max(map(_letters, _NOT_FROM_THE_PAGE.split(without_targets(line))), key=len)
    if not wanted:
        return None
    texts = [_letters(own_text(node)) for node in parts.nodes]
    ends = list(accumulate(map(len, texts)))
    found = []
    for match in islice(re.finditer(re.escape(wanted), "".join(texts)), _MOST_OCCURRENCES):
        first, last = (parts.nodes[bisect_right(ends, at)] for at in (match.start(), match.end() - 1))
        around_last = {node.mem_id for node in [last, *ancestors(last)] if node.is_element_node}
        found += [node for node in [first, *ancestors(first)] if node.mem_id in around_last][:1]
    return min(found, key=lambda node: len(_letters(node.text())), default=None)


def _letters(text: str) -> str:
    """Markdown changes a text's spaces and marks, but not its letters and digits."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text)))
