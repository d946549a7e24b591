"""Write a backup's rows and blobs. Nothing here overwrites a row, and all of it can be done twice."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from pagewatch.backup.records import Piece
from pagewatch.domain.rows import Row
from pagewatch.engine import Engine
from pagewatch.errors import Conflict, TooLarge
from pagewatch.store.protocols import MAX_WRITES, R


def batches(rows: Sequence[R]) -> Iterator[Sequence[R]]:
    """Each leaves room in its commit for one more row."""
    size = MAX_WRITES - 1
    return (rows[start : start + size] for start in range(0, len(rows), size))


def add_rows(engine: Engine, rows: Sequence[Row]) -> None:
    """Store those that are not there yet."""
    for batch in batches(rows):
        try:
            is_written = engine.state.commit(batch) is not None
        except TooLarge:
            is_written = False
        if not is_written:
            engine.in_parallel(lambda row: engine.state.commit([row]), batch)


def add_blobs(engine: Engine, pieces: Sequence[Piece]) -> None:
    """The pieces of a large blob wait as blobs of their own until its last has come."""
    engine.in_parallel(partial(_put, engine), [piece for piece in pieces if not _completes(piece)])
    for piece in filter(_completes, pieces):
        names = [_waiting_name(piece.name, number) for number in range(piece.number)]
        earlier = engine.in_parallel(partial(engine.blobs.get, piece.job_id), names)
        if all(earlier):
            engine.blobs.put(piece.job_id, piece.name, b"".join(filter(None, [*earlier, piece.data])))
        elif engine.blobs.get(piece.job_id, piece.name) is None:
            raise Conflict(f"The start of a version of {piece.job_id} has gone. Delete that job, and restore again.")
        engine.blobs.delete(piece.job_id, names)


def _completes(piece: Piece) -> bool:
    return piece.is_last and piece.number > 0


def _put(engine: Engine, piece: Piece) -> None:
    name = piece.name if piece.is_last else _waiting_name(piece.name, piece.number)
    engine.blobs.put(piece.job_id, name, piece.data)


def _waiting_name(name: str, number: int) -> str:
    """It keeps the time that is in the blob's name, by which a sweep removes any piece that was left behind."""
    return f"piece{number}-{name}"
