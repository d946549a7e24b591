"""Any file, as one line with its size and hash."""

from __future__ import annotations

import hashlib
import re

from pagewatch.domain.reading import TextSettings
from pagewatch.formats.parsed import Parsed
from pagewatch.formats.shared import refuse_selectors

_LINE = re.compile(r"File of [\d,]+ bytes, SHA-256 ")


def is_only_hashed(text: str) -> bool:
    """Whether this text was read from a file whose own text could not be."""
    return bool(_LINE.match(text))


def lines(page: Parsed, settings: TextSettings) -> list[str]:
    refuse_selectors(settings, "a file with no text")
    return [f"File of {len(page.document.body):,} bytes, SHA-256 {hashlib.sha256(page.document.body).hexdigest()}"]
