"""A response together with what has been parsed from it, so that a check parses it only once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from pagewatch.domain.document import Document

T = TypeVar("T")


class Parsed:
    """Each part is worked out when it is first asked for. Readers share the results, so they must not change them."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._parsed: dict[Callable[[Document], Any], Any] = {}

    def parsed_by(self, parser: Callable[[Document], T]) -> T:
        """The result of `parser` on this document, which is computed only the first time."""
        if parser not in self._parsed:
            self._parsed[parser] = parser(self.document)
        result: T = self._parsed[parser]
        return result
