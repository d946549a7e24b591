"""Rows and blobs in one SQLite file, which several processes can share."""

from __future__ import annotations

import json
import sqlite3
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pagewatch.domain.rows import Due, Row
from pagewatch.errors import StoreFailed
from pagewatch.store.format import FORMAT, decode_row, encode_row, require_known, revised
from pagewatch.store.protocols import LAST_ID, R, StoredRow, listing_bounds

FILE_NAME = "pagewatch.db"
_DUE_PAGE = 1000
_WAIT_SECONDS = 10
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS rows (
    job_id TEXT NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL, revision TEXT NOT NULL,
    due INTEGER, due_group TEXT, position TEXT, labels TEXT, data TEXT NOT NULL,
    PRIMARY KEY (job_id, kind, id)
);
CREATE INDEX IF NOT EXISTS due ON rows (kind, due, job_id, id, due_group) WHERE due IS NOT NULL;
DROP INDEX IF EXISTS listing;
CREATE INDEX listing ON rows (kind, position, labels, job_id) WHERE position IS NOT NULL;
CREATE TABLE IF NOT EXISTS blobs (
    job_id TEXT NOT NULL, name TEXT NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (job_id, name)
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_KEY = "job_id = ? AND kind = ? AND id = ?"


class Database:
    """One connection, which the process's threads take in turn."""

    def __init__(self, folder: Path) -> None:
        self._lock = threading.Lock()
        self._path = folder / FILE_NAME
        try:
            # Jobs hold secrets, so only the owner may read the file.
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._path.touch(mode=0o600)
            self._connection = sqlite3.connect(
                self._path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            raise self._failure(error) from error
        with self.connection() as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            require_known(version)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            if version < FORMAT:  # Raising it keeps an older release from opening rows that it cannot read.
                db.executescript(_SCHEMA)

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        if not self._lock.acquire(timeout=_WAIT_SECONDS):
            raise self._failure(TimeoutError("it is busy"))
        try:
            yield self._connection
        except sqlite3.Error as error:
            raise self._failure(error) from error
        finally:
            self._lock.release()

    def query(self, sql: str, *values: object) -> list[Any]:
        with self.connection() as db:
            return db.execute(sql, values).fetchall()

    def close(self) -> None:
        with self.connection() as db:
            db.close()

    def _failure(self, error: Exception) -> StoreFailed:
        return StoreFailed(f"Cannot use {self._path}: {error}. Check the disk, or set PAGEWATCH_DATA_DIR.")


class SqliteState:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, kind: type[R], job_id: str, id: str = "") -> R | None:
        found = self._database.query(f"SELECT data FROM rows WHERE {_KEY}", job_id, kind.kind, id)
        return decode_row(kind, found[0][0]) if found else None

    def rows(
        self, kind: type[R], job_id: str, *, limit: int, low: str = "", high: str = LAST_ID, descending: bool = False
    ) -> list[R]:
        order = "DESC" if descending else "ASC"
        sql = f"SELECT data FROM rows WHERE job_id = ? AND kind = ? AND id BETWEEN ? AND ? ORDER BY id {order} LIMIT ?"
        return [decode_row(kind, data) for (data,) in self._database.query(sql, job_id, kind.kind, low, high, limit)]

    def commit(self, put: Sequence[Row] = (), remove: Sequence[Row] = ()) -> list[Row] | None:
        written = [revised(row) for row in put]
        writes = [*map(_put, put, written), *map(_remove, remove)]
        with self._database.connection() as db:
            if len(writes) == 1:
                return written if db.execute(*writes[0]).rowcount else None
            return written if _transact(db, writes) else None

    def due(self, kind: type[Row], now: int) -> Iterator[Due]:
        sql = (
            "SELECT kind, job_id, id, due, due_group FROM rows"
            " WHERE kind = ? AND due <= ? AND (due, job_id, id) > (?, ?, ?) ORDER BY due, job_id, id LIMIT ?"
        )
        last = Due(kind.kind, "", "", -1, "")
        while page := self._database.query(sql, kind.kind, now, last.at, last.job_id, last.id, _DUE_PAGE):
            yield from map(Due._make, page)
            last = Due._make(page[-1])

    def listing(
        self,
        kind: type[R],
        *,
        limit: int,
        prefix: str = "",
        after: str | None = None,
        until: str | None = None,
        job_ids: Collection[str] | None = None,
        containing: Sequence[str] = (),
        without: Sequence[str] = (),
        descending: bool = False,
    ) -> tuple[list[R], str | None]:
        low, high = listing_bounds(prefix, after, until, descending)
        tests, values = _tests(job_ids, containing, without)
        sql = (
            f"SELECT position, data FROM rows WHERE kind = ? AND position BETWEEN ? AND ? AND position IS NOT ?{tests}"
            f" ORDER BY position {'DESC' if descending else 'ASC'} LIMIT ?"
        )
        found = self._database.query(sql, kind.kind, low, high, after, *values, limit + 1)
        rows = [decode_row(kind, data) for _, data in found[:limit]]
        return rows, found[limit - 1][0] if len(found) > limit else None

    def count(self, kind: type[Row], *, prefix: str, without: Sequence[str] = ()) -> int:
        tests, values = _tests(None, without=without)
        sql = f"SELECT count(*) FROM rows WHERE kind = ? AND position BETWEEN ? AND ?{tests}"
        return int(self._database.query(sql, kind.kind, *listing_bounds(prefix, None, None, False), *values)[0][0])

    def labels(
        self, kind: type[Row], containing: Sequence[str] = (), without: Sequence[str] = ()
    ) -> list[tuple[str, str]]:
        tests, values = _tests(None, containing, without)
        sql = f"SELECT job_id, labels FROM rows WHERE kind = ? AND position IS NOT NULL{tests} ORDER BY position"
        return self._database.query(sql, kind.kind, *values)

    def positions(
        self,
        kind: type[Row],
        start: str,
        end: str,
        *,
        limit: int,
        job_ids: Collection[str] | None = None,
        descending: bool = False,
    ) -> list[tuple[str, str]]:
        tests, values = _tests(job_ids)
        sql = (
            f"SELECT position, job_id FROM rows WHERE kind = ? AND position >= ? AND position < ?{tests}"
            f" ORDER BY position {'DESC' if descending else 'ASC'} LIMIT ?"
        )
        return self._database.query(sql, kind.kind, start, end, *values, limit)

    def owners(self, after: str | None) -> list[str]:
        sql = "SELECT job_id FROM rows WHERE job_id > ? ORDER BY job_id LIMIT 1"
        return [job_id for (job_id,) in self._database.query(sql, after or "")]

    def contents(self, job_id: str, *, limit: int, before: tuple[str, str] | None = None) -> list[StoredRow]:
        sql = (
            "SELECT kind, id, data FROM rows WHERE job_id = ? AND (kind, id) < (?, ?)"
            " ORDER BY kind DESC, id DESC LIMIT ?"
        )
        return list(map(StoredRow._make, self._database.query(sql, job_id, *(before or (LAST_ID, "")), limit)))


def _tests(
    job_ids: Collection[str] | None, containing: Sequence[str] = (), without: Sequence[str] = ()
) -> tuple[str, list[str]]:
    """The conditions that narrow a listing, and their values. The listing index holds all that they test."""
    jobs = [] if job_ids is None else [json.dumps(sorted(job_ids))]  # SQLite indexes them much faster in order.
    sql = (
        f"{' AND +job_id IN (SELECT value FROM json_each(?))' * len(jobs)}"
        f"{' AND instr(labels, ?)' * len(containing)}{' AND NOT instr(labels, ?)' * len(without)}"
    )
    return sql, [*jobs, *containing, *without]


Write = tuple[str, tuple[object, ...]]


def _put(old: Row, new: Row) -> Write:
    owed = new.owed
    index = (owed.at, owed.group) if owed else (None, None)
    values = (new.revision, *index, *(new.listing or (None, None)), encode_row(new))
    key = (new.job_id, new.kind, new.id)
    if not old.revision:
        return "INSERT OR IGNORE INTO rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*key, *values)
    columns = "revision = ?, due = ?, due_group = ?, position = ?, labels = ?, data = ?"
    return f"UPDATE rows SET {columns} WHERE {_KEY} AND revision = ?", (*values, *key, old.revision)


def _remove(row: Row) -> Write:
    return f"DELETE FROM rows WHERE {_KEY} AND revision = ?", (row.job_id, row.kind, row.id, row.revision)


def _transact(db: sqlite3.Connection, writes: Sequence[Write]) -> bool:
    """Several rows mean an alert or a new job, so these wait for the disk, which also settles all earlier writes."""
    db.execute("PRAGMA synchronous = FULL")
    try:
        db.execute("BEGIN IMMEDIATE")
        won = all(db.execute(*write).rowcount for write in writes)
        if won:
            db.commit()
        return won
    finally:
        db.rollback()
        db.execute("PRAGMA synchronous = NORMAL")


class SqliteBlobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, job_id: str, name: str, data: bytes) -> None:
        self._database.query("INSERT OR REPLACE INTO blobs VALUES (?, ?, ?)", job_id, name, data)

    def get(self, job_id: str, name: str) -> bytes | None:
        found = self._database.query("SELECT data FROM blobs WHERE job_id = ? AND name = ?", job_id, name)
        return bytes(found[0][0]) if found else None

    def names(self, job_id: str) -> list[str]:
        return [name for (name,) in self._database.query("SELECT name FROM blobs WHERE job_id = ?", job_id)]

    def sizes_after(self, job_id: str, after: str, *, limit: int) -> dict[str, int]:
        sql = "SELECT name, length(data) FROM blobs WHERE job_id = ? AND name > ? ORDER BY name LIMIT ?"
        return dict(self._database.query(sql, job_id, after, limit))

    def delete(self, job_id: str, names: Sequence[str]) -> None:
        for name in names:
            self._database.query("DELETE FROM blobs WHERE job_id = ? AND name = ?", job_id, name)
