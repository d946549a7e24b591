"""Plain text, whatever its line ends."""

from __future__ import annotations

import io
from collections.abc import Iterator

from pagewatch.domain.reading import TextSettings
from pagewatch.formats.parsed import Parsed
from pagewatch.formats.shared import decode, refuse_selectors


def lines(page: Parsed, settings: TextSettings) -> Iterator[str]:
    refuse_selectors(settings, "plain text")
    return (line.rstrip() for line in io.StringIO(decode(page.document).rstrip(), newline=None))
