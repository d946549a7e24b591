"""Write many of a site's rows no faster than DynamoDB takes them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

from pagewatch.domain.rows import Row
from pagewatch.domain.time import SECOND
from pagewatch.engine import Engine
from pagewatch.store.protocols import MAX_WRITES

R = TypeVar("R", bound=Row)

_UNITS_A_SECOND = 500
"""A site's rows share one partition, which takes 1,000 write units a second. The rest is left for its other writes."""
_UNITS_AT_ONCE = 200
_KEY_BYTES = 150


class PacedWrites:
    """For rows that need not commit with the job. One thread uses it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._free_at = 0

    def put(self, rows: Sequence[Row]) -> None:
        for some in self._paced(rows):
            if not self._engine.state.commit(some):  # Another worker has written some of them.
                for row in some:
                    self._wait(_units(row))
                    self._engine.state.commit([row])

    def remove(self, rows: Sequence[Row]) -> None:
        for some in self._paced(rows):
            self._engine.state.commit(remove=some)

    def _paced(self, rows: Sequence[R]) -> Iterator[list[R]]:
        some: list[R] = []
        units = 0
        for at, row in enumerate(rows, 1):
            some.append(row)
            units += _units(row)
            if units >= _UNITS_AT_ONCE or len(some) == MAX_WRITES or at == len(rows):
                self._wait(units)
                yield some
                some, units = [], 0

    def _wait(self, units: int) -> None:
        cost, now = units * SECOND // _UNITS_A_SECOND, self._engine.clock()
        self._free_at = max(self._free_at, now) + cost
        if (wait := self._free_at - now - _UNITS_AT_ONCE * SECOND // _UNITS_A_SECOND) > 0:
            self._engine.sleep(wait / SECOND)


def _units(row: Row) -> int:
    """A transaction costs two for each kilobyte that a row has begun."""
    return 2 * (1 + (len(row.model_dump_json(exclude_defaults=True)) + _KEY_BYTES) // 1024)
