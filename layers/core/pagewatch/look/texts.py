"""The texts of a look, and those that stand together in a row or a card."""

from __future__ import annotations

from collections import Counter

from pagewatch.look.model import Look, Part


class Texts:
    """Words such as "Online" stand in many rows, so only the rest of its row tells one from another."""

    def __init__(self, look: Look) -> None:
        self.numbers = [number for number, part in enumerate(look.parts) if part.is_written]
        self.counts = Counter(look.parts[number].key for number in self.numbers)
        """By key."""
        self._parts = look.parts
        self._watched = [number for number in self.numbers if not look.parts[number].rule]
        self._places = {number: place for place, number in enumerate(self._watched)}

    def row_of(self, number: int) -> list[Part]:
        if (place := self._places.get(number)) is None:
            return []
        before, after = self._parts[number].row
        return [self._parts[each] for each in self._watched[max(place - before, 0) : place + after + 1]]
