"""A job's own `ignore.patterns`. RE2 never backtracks, and a budget covers the rest, so none can hang a check."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

import re2  # type: ignore[import-untyped]

from pagewatch.errors import BadRequest
from pagewatch.noise.budget import Budget

MAX_PATTERN_STEPS = 20_000

_PLACEHOLDER = "‹ignored›".encode()
_MASKED = re.compile("‹[a-z ]{1,20}›".encode())
# One search cannot be interrupted, so it is given whole lines up to this many bytes, or a part of a longer line.
_PIECE = re.compile(rb"(?s).{1,16000}\Z|.{0,16000}\n|.{1,16000}[\x80-\xbf]{0,3}")


def compile_pattern(pattern: str) -> Any:
    """Raises BadRequest for a pattern that RE2 refuses, or that could mask nothing."""
    options = re2.Options()
    options.log_errors = False
    options.never_capture = options.never_nl = True
    options.max_mem = 2 << 20
    try:
        compiled = re2.compile(f"(?m){pattern}".encode(errors="replace"), options)
    except re2.error as error:
        fault = error.args[0].decode(errors="replace").replace("(?m)", "")
        raise BadRequest(
            f"ignore.patterns: {pattern!r} is not a valid pattern ({fault}). "
            "Use RE2's syntax, which has no look-around or back-references."
        ) from None
    if compiled.programsize > MAX_PATTERN_STEPS:
        raise BadRequest(
            f"ignore.patterns: {pattern!r} is too complex a pattern. Write + in place of a large count of repeats."
        )
    return compiled


def mask_patterns(text: str, patterns: Sequence[str], found: list[tuple[str, str]]) -> str:
    """Replace each match, line by line, and note it in `found`."""
    budget = Budget("ignore.patterns", "Make the patterns more specific, or narrow the page with a selector.")
    data = text.encode()
    for pattern in patterns:
        compiled = compile_pattern(pattern)
        data = b"".join(part for piece in _PIECE.findall(data) for part in _mask(piece, compiled, found, budget))
    return data.decode(errors="replace")


def _mask(piece: bytes, compiled: Any, found: list[tuple[str, str]], budget: Budget) -> Iterator[bytes]:
    budget.check()
    placeholders = {at for masked in _MASKED.finditer(piece) for at in range(*masked.span())}
    done = 0
    for match in compiled.finditer(piece):
        budget.check()
        start, end = match.span()
        if start < end and not placeholders.issuperset(range(start, end)):
            found.append(("ignore.patterns", piece[start:end].decode(errors="replace")))
            yield piece[done:start] + _PLACEHOLDER
            done = end
    yield piece[done:]
