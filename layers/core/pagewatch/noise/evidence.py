"""Signs in a piece of text that it is news. Several rules look for them before they hide anything."""

from __future__ import annotations

import re

_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|csv|zip|gz|xz|bz2|exe|msi|dmg)(?:$|[?#])", re.IGNORECASE)
# Chinese, Japanese and Thai put no spaces between words, so a few characters stand for one.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[\u0e00-\u0e7f]{1,5}|[^\W\d_\u0e00-\u0e7f\u3040-\u9fff]{2,}")


def is_document(url: str) -> bool:
    """Whether the address names a file to download."""
    return bool(_DOCUMENT.search(url))


def word_count(text: str) -> int:
    """Figures and single letters are not words."""
    return len(_WORD.findall(text))
