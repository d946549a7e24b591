"""Read a deployment that is in use, one part at a time. All that is remembered between parts is in the cursor.

A job's own row is read before the rest of it, so the blobs and events that it names are there to be read. Rows are read
in descending order of kind, which follows a change on a site from its page to what the round found, to its event and
to its deliveries. A change that comes in mid-backup may therefore alert again after a restore, but is never lost.
"""

from __future__ import annotations

import secrets
from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pagewatch.backup.kinds import LEFT_OUT, is_job_id
from pagewatch.backup.parts import pack
from pagewatch.backup.records import Begin, End, Piece, mark_line, piece_line, row_line
from pagewatch.domain.backup_api import BackupAnswer, BackupId, PartHeader, Totals
from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.ids import event_floor, event_sequence
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.time import Deadline
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest
from pagewatch.store.format import FORMAT, decode_row, encode_row
from pagewatch.store.protocols import StoredRow

PART_BYTES = 1_500_000
"""A part ends once it has passed this. With its last line, its header and base64, it is well within a request."""
PIECE_BYTES = 1_000_000
PART_WORK = 2000
"""A part also ends once it takes this much to restore, where a row counts as one. That is some seconds on AWS."""
PART_SECONDS = 10

_WORK_OF_A_BLOB = 8
_WORK_OF_A_JOB = 20
_ROWS_AT_ONCE = 200
_NAMES_AT_ONCE = 250
_BLOBS_AT_ONCE = 50

Line = tuple[bytes, int]
"""A line, and the work that it takes to restore."""
_NOTHING: Line = (b"", 0)
"""Follows a read that gave no line, so that a part can end on time."""


class Cursor(BaseModel):
    model_config = ConfigDict(extra="forbid")

    backup_id: BackupId
    created_at: int
    expected_jobs: int
    audit_id: str = Field("", pattern=r"^[\w-]{0,100}$")
    number: int = Field(0, ge=0)
    totals: Totals = Totals()
    kinds: set[str] = Field(set(), max_length=100)

    reads_jobs: bool = False
    """What jobs share is read first, so that a restored job never alerts without it."""
    owner: str | None = None
    step: Literal["rows", "blobs", "deliveries"] | None = None
    """None once all of `owner` has been read."""
    job: Job | None = None
    last_event: str | None = Field(None, pattern=r"^evt_[0-9]{10}")
    row: tuple[str, str] | None = None
    blob: str = ""
    piece: int = Field(0, ge=0)
    """Of the blob after `blob`."""
    piece_of: str = ""


def first_cursor(engine: Engine) -> Cursor:
    jobs = engine.state.count(Job, prefix="")
    return Cursor(backup_id=f"bak_{secrets.token_hex(12)}", created_at=engine.clock(), expected_jobs=jobs)


def parse_cursor(text: str) -> Cursor:
    try:
        return Cursor.model_validate_json(text)
    except ValidationError:
        raise BadRequest("cursor: pass the next_cursor of the previous part, unchanged.") from None


def read_part(engine: Engine, cursor: Cursor) -> BackupAnswer:
    reader, deadline = _Reader(engine, cursor), Deadline(PART_SECONDS)
    lines: list[bytes] = []
    size = work = 0
    is_last = True
    for line, line_work in reader.lines():
        lines += [line] if line else []
        size, work = size + len(line), work + line_work
        if size >= PART_BYTES or work >= PART_WORK or not deadline.left:
            is_last = False
            break
    totals = Totals(**reader.totals)
    following = cursor.model_copy(update={"number": cursor.number + 1, "totals": totals})
    header = PartHeader(
        backup_id=cursor.backup_id,
        created_at=cursor.created_at,
        format=FORMAT,
        number=cursor.number,
        expected_jobs=cursor.expected_jobs,
        totals=totals,
        kinds=sorted(cursor.kinds),
        next_cursor=None if is_last else following.model_dump_json(exclude_defaults=True),
    )
    return BackupAnswer(header=header, part_base64=b64encode(pack(header, lines)).decode())


class _Reader:
    """Moves the cursor past each line before it yields it, so a part can end after any line."""

    def __init__(self, engine: Engine, cursor: Cursor) -> None:
        self._engine, self._at = engine, cursor
        self.totals = cursor.totals.model_dump()

    def lines(self) -> Iterator[Line]:
        at = self._at
        yield from self._rest_of_owner()
        while True:
            owners = self._engine.state.owners(at.owner)
            if not owners and at.reads_jobs:
                return
            if not owners:
                at.reads_jobs, at.owner = True, None
            for owner in owners:
                at.owner = owner
                yield self._begin(owner)
                yield from self._rest_of_owner()

    def _begin(self, owner: str) -> Line:
        at = self._at
        at.job, at.last_event, at.row, at.blob, at.piece = None, None, None, "", 0
        if not at.reads_jobs:
            at.step = None if is_job_id(owner) else "rows"
        elif is_job_id(owner) and (job := self._engine.state.get(Job, owner)):
            at.job, at.step = job, "rows"
            return mark_line(_mark(job)), _WORK_OF_A_JOB
        return _NOTHING

    def _rest_of_owner(self) -> Iterator[Line]:
        at, owner = self._at, self._at.owner or ""
        if at.step == "rows":
            yield from self._rows(owner)
            at.step = "blobs"
        if at.step == "blobs":
            yield from self._blobs(owner)
            at.step = "deliveries"
            if at.job:
                # Events that came since the job was read keep their numbers.
                at.job = at.job.but(sequence=max(at.job.sequence, event_sequence(at.last_event or event_floor(0))))
                at.row = Delivery.kind, event_floor(at.job.sequence + 1)
                yield self._row(StoredRow(Job.kind, "", encode_row(at.job)))
        if at.step == "deliveries":
            yield from self._deliveries(owner) if at.last_event else ()
            at.step = None
            if job := at.job:
                self.totals["jobs"] += 1
                end = End(**dict(_mark(job)), created_at=job.created_at, edits=job.edits, last_event=at.last_event)
                yield mark_line(end), 0

    def _rows(self, owner: str) -> Iterator[Line]:
        at = self._at
        for row in self._contents(owner):
            at.row = row.kind, row.id
            if row.kind == Delivery.kind:  # These wait for their own step, and what lies beyond them is read now.
                at.row = row.kind, ""
                yield from self._rows(owner)
                return
            if row.kind == HistoryEntry.kind:
                at.last_event = at.last_event or row.id
                self.totals["events"] += 1
            yield _NOTHING if row.kind == Job.kind or row.kind in LEFT_OUT else self._row(row)

    def _deliveries(self, owner: str) -> Iterator[Line]:
        for row in self._contents(owner):
            if row.kind != Delivery.kind:
                return
            self._at.row, delivery = (row.kind, row.id), decode_row(Delivery, row.text)
            self.totals["owed"] += delivery.is_outstanding and not delivery.quiet
            yield self._row(row)

    def _contents(self, owner: str) -> Iterator[StoredRow]:
        while True:
            rows = self._engine.state.contents(owner, limit=_ROWS_AT_ONCE, before=self._at.row)
            yield from rows
            if len(rows) < _ROWS_AT_ONCE:
                return

    def _row(self, row: StoredRow) -> Line:
        self._at.kinds.add(row.kind)
        return row_line(row), 1

    def _blobs(self, owner: str) -> Iterator[Line]:
        at, blobs = self._at, self._engine.blobs
        while sizes := blobs.sizes_after(owner, at.blob, limit=_NAMES_AT_ONCE):
            for some in _read_together(sizes):
                for name, data in zip(some, self._engine.in_parallel(partial(blobs.get, owner), some), strict=True):
                    yield from self._pieces(owner, name, data)

    def _pieces(self, owner: str, name: str, data: bytes | None) -> Iterator[Line]:
        at = self._at
        if data is None:  # It has expired since it was listed.
            at.blob, at.piece = name, 0
            return
        number, is_last = at.piece if at.piece_of == name else 0, False
        while not is_last:
            start, end = number * PIECE_BYTES, (number + 1) * PIECE_BYTES
            if is_last := end >= len(data):
                at.blob, at.piece, at.piece_of = name, 0, ""
                self.totals["versions"] += name.startswith("ver_")
            else:
                at.piece, at.piece_of = number + 1, name
            yield piece_line(Piece(owner, name, number, is_last, data[start:end])), _WORK_OF_A_BLOB
            number += 1


def _read_together(sizes: dict[str, int]) -> Iterator[list[str]]:
    """Small groups, because what has been read when a part ends is read again for the next."""
    group, total = list[str](), 0
    for name, size in sizes.items():
        if group and (total + size > PART_BYTES // 3 or len(group) == _BLOBS_AT_ONCE):
            yield group
            group, total = [], 0
        group.append(name)
        total += size
    yield group


def _mark(job: Job) -> Begin:
    return Begin(job_id=job.job_id, name=job.settings.name, url=mask_secrets(job.settings.url))
