"""The lines of a backup.

What jobs share comes first. Then each job has a `Begin`, its rows, its blobs, the job's own row, its deliveries and an
`End`. Written in that order, a job is not checked before its history is there, and no delivery lacks its job.
"""

from __future__ import annotations

from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from pydantic import Field
from pydantic_core import from_json, to_json

from pagewatch.backup.kinds import CARRIED
from pagewatch.backup.parts import Damaged
from pagewatch.domain.base import Struct
from pagewatch.domain.rows import Row
from pagewatch.domain.watch_api import JobId
from pagewatch.store.format import row_from
from pagewatch.store.protocols import StoredRow


class Begin(Struct):
    job_id: JobId
    name: str | None = None
    url: str
    """Masked."""

    @property
    def title(self) -> str:
        return (self.name or self.url)[:100]


class End(Begin):
    created_at: int
    edits: int
    last_event: str | None = None


class _PieceFields(Struct):
    job_id: Annotated[str, Field(pattern=r"^[\w-][\w.-]*$")]
    name: Annotated[str, Field(pattern=r"^[\w-][\w.-]*$")]
    number: int = Field(ge=0)
    is_last: bool
    base64: str


class Piece(NamedTuple):
    """A blob or, if it is too large for one request, a piece of it."""

    job_id: str
    name: str
    number: int
    is_last: bool
    data: bytes


Record = Begin | End | Piece | Row


def mark_line(mark: Begin) -> bytes:
    return to_json({"end" if isinstance(mark, End) else "begin": mark}, exclude_none=True)


def row_line(row: StoredRow) -> bytes:
    """The row is not parsed, so it travels in the format in which it was stored."""
    return f'{{"kind":"{row.kind}","stored":{row.text}}}'.encode()


def piece_line(piece: Piece) -> bytes:
    fields = {"job_id": piece.job_id, "name": piece.name, "number": piece.number, "is_last": piece.is_last}
    return b'{"blob":%s,"base64":"%s"}}' % (to_json(fields)[:-1], b64encode(piece.data))


def read_records(lines: bytes) -> list[Record]:
    try:
        return [_record(from_json(line)) for line in lines.splitlines()]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Damaged("it holds a line that this release cannot read") from None


def jobs_begun(lines: bytes) -> Iterator[Begin]:
    for record in read_records(b"\n".join(line for line in lines.splitlines() if line.startswith(b'{"begin"'))):
        assert isinstance(record, Begin)
        yield record


def _record(line: dict[str, Any]) -> Record:
    if "kind" in line:
        return row_from(CARRIED[line["kind"]], line["stored"]).but(revision="")
    if "blob" in line:
        blob = _PieceFields.model_validate(line["blob"])
        return Piece(blob.job_id, blob.name, blob.number, blob.is_last, b64decode(blob.base64, validate=True))
    return Begin.model_validate(line["begin"]) if "begin" in line else End.model_validate(line["end"])
