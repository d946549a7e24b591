"""What the jobs layer needs from storage. Every method raises StoreFailed when the back end does not answer."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from pagewatch.domain.rows import Due, Row

R = TypeVar("R", bound=Row)

LAST_ID = "~"
MAX_WRITES = 100
"""Rows in one commit: DynamoDB's limit for a transaction."""


class StoredRow(NamedTuple):
    """A row of any kind, as `store/format.py` wrote it down."""

    kind: str
    id: str
    text: str


class State(Protocol):
    def get(self, kind: type[R], job_id: str, id: str = "") -> R | None:
        """The row as last committed."""

    def rows(
        self, kind: type[R], job_id: str, *, limit: int, low: str = "", high: str = LAST_ID, descending: bool = False
    ) -> list[R]:
        """A job's rows with `low <= id <= high`, by id, as last committed. Fewer than `limit` means no more."""

    def commit(self, put: Sequence[Row] = (), remove: Sequence[Row] = ()) -> list[Row] | None:
        """Write all of it, or nothing.

        Each row must still have the revision that it carries; one with none must not exist. Returns the `put` rows
        with their new revisions, or None where another writer came first. After StoreFailed it may have been written.
        """

    def due(self, kind: type[Row], now: int) -> Iterator[Due]:
        """What is owed by `now`, oldest first, read as it is consumed. It may lag behind commits."""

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
        """Rows of every job by `Row.listing`: position starting with `prefix`, labels holding all of `containing`
        and none of `without`.

        The list runs from just past `after` to `until`, in the direction of reading, and may be narrowed to some
        jobs. Also returns the position to go on `after`, or None at the end. It may lag behind commits,
        and a search that takes long may return a short page with a position.
        """

    def count(self, kind: type[Row], *, prefix: str, without: Sequence[str] = ()) -> int:
        """How many rows `listing` would give, without reading them."""

    def labels(
        self, kind: type[Row], containing: Sequence[str] = (), without: Sequence[str] = ()
    ) -> list[tuple[str, str]]:
        """The job id and labels of every row that `listing` would give, in its order, without reading the rows."""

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
        """The position and job id of the listed rows with `start <= position < end`, without reading the rows.

        Fewer than `limit` means no more. It may lag behind commits.
        """

    def owners(self, after: str | None) -> list[str]:
        """Some of the job ids under which rows are stored, in an order that never changes. Empty at the end."""

    def contents(self, job_id: str, *, limit: int, before: tuple[str, str] | None = None) -> list[StoredRow]:
        """A job's rows of every kind, by kind and id in descending order. Fewer than `limit` means no more."""


def listing_bounds(prefix: str, after: str | None, until: str | None, descending: bool) -> tuple[str, str]:
    """The lowest and highest position that a listing covers. The caller leaves out the row at `after` itself."""
    low, high = (until, after) if descending else (after, until)
    end = prefix + "\U0010ffff"
    return max(prefix, low or ""), end if high is None else min(end, high)


class Blobs(Protocol):
    """Each is written once, under a name that is never used again."""

    def put(self, job_id: str, name: str, data: bytes) -> None: ...

    def get(self, job_id: str, name: str) -> bytes | None: ...

    def names(self, job_id: str) -> list[str]: ...

    def sizes_after(self, job_id: str, after: str, *, limit: int) -> dict[str, int]:
        """Some of the next names, in order, with their sizes in bytes. Empty at the end."""

    def delete(self, job_id: str, names: Sequence[str]) -> None: ...
