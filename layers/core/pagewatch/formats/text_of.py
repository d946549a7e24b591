"""Turn any document but HTML into text.

Each kind that `sniff.py` names is the module of that name in this folder, imported when it is first met. It has
`lines(page, settings) -> Iterable[str | LeftOut]`.
"""

from __future__ import annotations

from importlib import import_module

from pagewatch.diff.text import MAX_LINES
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import TooLarge
from pagewatch.formats.parsed import Parsed
from pagewatch.formats.shared import LeftOut
from pagewatch.formats.sniff import kind_of

MAX_CHARACTERS = 32_000_000


def text_of(page: Parsed, settings: TextSettings, dropped: list[tuple[str, str]] | None = None) -> str:
    """Applies `selector` and `ignore.selectors`, or says why it cannot. The caller masks `ignore.patterns`.

    For each noise rule that left something out, its name and all that it left out are added to `dropped`.
    """
    left_out: dict[str, list[str]] = {}
    lines: list[str] = []
    size = 0
    kind = page.parsed_by(kind_of)
    module = "plain_text" if kind == "text" else kind
    for line in import_module(f"pagewatch.formats.{module}").lines(page, settings):
        if isinstance(line, LeftOut):
            left_out.setdefault(line.rule, []).append(line.text)
            continue
        lines.append(line)
        size += len(line)
        if size > MAX_CHARACTERS or len(lines) > MAX_LINES:
            raise TooLarge(
                f"The document reads as more than {MAX_LINES:,} lines or {MAX_CHARACTERS:,} characters. "
                "Watch a smaller one, or a part of it."
            )
    if dropped is not None:
        dropped += [(rule, "\n".join(texts)) for rule, texts in left_out.items()]
    return "\n".join(lines)
