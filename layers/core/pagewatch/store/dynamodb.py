"""Rows in one DynamoDB table. store/items.py has the layout."""

from __future__ import annotations

import heapq
import random
import time
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import boto3
from botocore.exceptions import ClientError

from pagewatch.domain.rows import Due, Row
from pagewatch.domain.time import Deadline
from pagewatch.errors import TooLarge
from pagewatch.store import items
from pagewatch.store.boto import CONFIG, calling, failure
from pagewatch.store.format import revised
from pagewatch.store.items import Item
from pagewatch.store.protocols import LAST_ID, R, StoredRow, listing_bounds

MAX_ITEM_BYTES = 400 * 1024
MAX_COMMIT_BYTES = 4 * 1024 * 1024
SEARCH_SECONDS = 5

_MAX_KEY_BYTES = 1024
_KEYS_PER_READ = 100
_MAX_IN_A_LIST = 100
_DUE_PAGE = 1000
_SCAN_PAGE = 100
_TRIES = 6
_LOST = {"ConditionalCheckFailedException", "ConditionalCheckFailed"}
# Refusals that pass, and that botocore does not retry.
_BUSY = {"TransactionConflictException", "TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"}

Write = dict[str, Any]
"""One element of a transaction: {"Put": request} or {"Delete": request}."""


class DynamoState:
    def __init__(self, table_name: str) -> None:
        self._table = table_name
        self._client = boto3.client("dynamodb", config=CONFIG)

    def get(self, kind: type[R], job_id: str, id: str = "") -> R | None:
        with calling("DynamoDB"):
            key = items.key(kind.kind, job_id, id)
            item = self._client.get_item(TableName=self._table, Key=key, ConsistentRead=True).get("Item")
        return items.to_row(kind, item) if item else None

    def rows(
        self, kind: type[R], job_id: str, *, limit: int, low: str = "", high: str = LAST_ID, descending: bool = False
    ) -> list[R]:
        if low > high:
            return []
        query = _between("pk", job_id, "sk", f"{kind.kind} {low}", f"{kind.kind} {high}")
        found = self._items(query, ConsistentRead=True, ScanIndexForward=not descending, Limit=limit)
        return [items.to_row(kind, item) for item in islice(found, limit)]

    def commit(self, put: Sequence[Row] = (), remove: Sequence[Row] = ()) -> list[Row] | None:
        written = [revised(row) for row in put]
        new = [items.to_item(row) for row in written]
        _require_fit(new)
        writes = [*map(self._put, put, new), *map(self._remove, remove)]
        with calling("DynamoDB"):
            return written if not writes or self._write(writes) else None

    def due(self, kind: type[Row], now: int) -> Iterator[Due]:
        def shard(number: int) -> Iterator[Item]:
            query = _between("dpk", items.due_partition(kind.kind, number), "dsk", "0", items.due_time(now + 1))
            return self._items(query, IndexName="due", ProjectionExpression="dsk", Limit=_DUE_PAGE)

        merged = heapq.merge(*map(shard, range(items.SHARDS)), key=lambda item: item["dsk"]["S"])
        return (items.to_due(kind.kind, item) for item in merged)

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
        low = low or "\0"  # A key is never empty.
        if low > high:
            return [], None
        query = _narrowed(_between("lpk", kind.kind, "lsk", low, high), job_ids, containing, without)
        if job_ids is None and not (containing or without):
            # The row at `after` comes again, and one more tells whether the list goes on.
            query["Limit"] = limit + 2

        found: list[Item] = []
        deadline = Deadline(SEARCH_SECONDS)
        for page, last_read in self._pages(query, IndexName="listing", ScanIndexForward=not descending):
            found += (
                item for item in page if item["lsk"]["S"] != after and (job_ids is None or item["pk"]["S"] in job_ids)
            )
            if len(found) > limit:
                return self._whole(kind, found[:limit]), found[limit - 1]["lsk"]["S"]
            if last_read and not deadline.left:
                return self._whole(kind, found), last_read["lsk"]["S"]
        return self._whole(kind, found), None

    def count(self, kind: type[Row], *, prefix: str, without: Sequence[str] = ()) -> int:
        low, high = listing_bounds(prefix, None, None, False)
        query = _narrowed(_between("lpk", kind.kind, "lsk", low or "\0", high), None, without=without)
        return sum(1 for _ in self._items(query, IndexName="listing", ProjectionExpression="pk"))

    def labels(
        self, kind: type[Row], containing: Sequence[str] = (), without: Sequence[str] = ()
    ) -> list[tuple[str, str]]:
        query = _narrowed(_between("lpk", kind.kind, "lsk", "\0", "\U0010ffff"), None, containing, without)
        entries = self._items(query, IndexName="listing", ProjectionExpression="pk, labels")
        return [(entry["pk"]["S"], entry.get("labels", {}).get("S", "")) for entry in entries]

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
        if start >= end or (job_ids is not None and not job_ids):
            return []
        query = _narrowed(_between("lpk", kind.kind, "lsk", start or "\0", end), job_ids)
        if job_ids is None:  # A row at `end` comes too.
            query["Limit"] = limit + 1
        entries = self._items(
            query, IndexName="listing", ProjectionExpression="lsk, pk", ScanIndexForward=not descending
        )
        found = ((entry["lsk"]["S"], entry["pk"]["S"]) for entry in entries)
        return list(islice((one for one in found if one[0] < end and (job_ids is None or one[1] in job_ids)), limit))

    def owners(self, after: str | None) -> list[str]:
        """A scan that starts past the highest sort key of `after`, so that a long history is not read to its end."""
        start: Any = {"ExclusiveStartKey": items.key(LAST_ID, after, "")} if after else {}
        while True:
            with calling("DynamoDB"):
                answer = self._client.scan(
                    TableName=self._table, ProjectionExpression="pk", ConsistentRead=True, Limit=_SCAN_PAGE, **start
                )
            if answer["Items"] or "LastEvaluatedKey" not in answer:
                return list(dict.fromkeys(item["pk"]["S"] for item in answer["Items"]))
            start = {"ExclusiveStartKey": answer["LastEvaluatedKey"]}

    def contents(self, job_id: str, *, limit: int, before: tuple[str, str] | None = None) -> list[StoredRow]:
        found = self._items(
            {"KeyConditionExpression": "pk = :partition AND sk < :high"},
            ExpressionAttributeValues={":partition": {"S": job_id}, ":high": {"S": " ".join(before or [LAST_ID])}},
            ConsistentRead=True,
            ScanIndexForward=False,
            Limit=limit,
        )
        return [items.to_stored_row(item) for item in islice(found, limit)]

    def _pages(self, query: dict[str, Any], **options: Any) -> Iterator[tuple[list[Item], Item | None]]:
        """Each page, with the key that the next starts after. A page can be empty and still have a next."""
        while True:
            with calling("DynamoDB"):
                answer = self._client.query(TableName=self._table, **query, **options)
            last_read = answer.get("LastEvaluatedKey")
            yield answer["Items"], last_read
            if not last_read:
                return
            options["ExclusiveStartKey"] = last_read

    def _items(self, query: dict[str, Any], **options: Any) -> Iterator[Item]:
        return chain.from_iterable(page for page, _ in self._pages(query, **options))

    def _whole(self, kind: type[R], entries: list[Item]) -> list[R]:
        """The rows behind index entries, in the same order, less any that have since been removed."""
        keys = {_identity(entry): {"pk": entry["pk"], "sk": entry["sk"]} for entry in entries}
        wanted = list(keys.values())
        found = {
            _identity(item): item
            for start in range(0, len(wanted), _KEYS_PER_READ)
            for item in self._read(wanted[start : start + _KEYS_PER_READ])
        }
        return [items.to_row(kind, found[identity]) for identity in keys if identity in found]

    def _read(self, keys: list[Item]) -> list[Item]:
        found: list[Item] = []
        request: Any = {self._table: {"Keys": keys, "ConsistentRead": True}}
        for pauses in range(_TRIES):
            with calling("DynamoDB"):
                answer = self._client.batch_get_item(RequestItems=request)
            found += answer["Responses"].get(self._table, [])
            if not (request := answer.get("UnprocessedKeys")):
                return found
            _pause(pauses)
        raise failure("DynamoDB", "reads are throttled")

    def _put(self, old: Row, item: Item) -> Write:
        """The new revision passes too: it is what botocore finds when it repeats a write whose answer was lost."""
        values = {":new": item["rev"]} | ({":old": {"S": old.revision}} if old.revision else {})
        condition = "rev IN (:old, :new)" if old.revision else "attribute_not_exists(rev) OR rev = :new"
        return {"Put": {"Item": item, **self._conditional(condition, values)}}

    def _remove(self, row: Row) -> Write:
        condition = self._conditional("rev = :old", {":old": {"S": row.revision}})
        key = items.key(row.kind, row.job_id, row.id)
        return {"Delete": {"Key": key, "ReturnValuesOnConditionCheckFailure": "ALL_OLD", **condition}}

    def _conditional(self, condition: str, values: Item) -> dict[str, Any]:
        return {"TableName": self._table, "ConditionExpression": condition, "ExpressionAttributeValues": values}

    def _write(self, writes: list[Any]) -> bool:
        repeated = False
        for pauses in range(_TRIES):
            try:
                self._send(writes)
                return True
            except ClientError as error:
                answer: Any = error.response
                codes = {reason.get("Code") for reason in [answer["Error"], *answer.get("CancellationReasons", [])]}
                repeated |= answer.get("ResponseMetadata", {}).get("RetryAttempts", 0) > 0
                if codes & _LOST:
                    # A transaction carries a token by which DynamoDB knows a repeat. A single write has none.
                    return repeated and len(writes) == 1 and _settle_repeat(writes[0], answer.get("Item"))
                if not codes & _BUSY:
                    raise
            _pause(pauses)
        raise failure("DynamoDB", "the rows are busy")

    def _send(self, writes: list[Any]) -> None:
        match writes:
            case [{"Put": request}]:  # Half the price of a transaction.
                self._client.put_item(**request)
            case [{"Delete": request}]:
                self._client.delete_item(**request)
            case _:
                self._client.transact_write_items(TransactItems=writes)


def _settle_repeat(write: Write, found: Item | None) -> bool:
    """A repeated write failed its condition, so its first try may have succeeded."""
    if "Delete" in write:
        return found is None
    # To say "lost" would be a guess, on which the caller might remove blobs that the row now names.
    raise failure("DynamoDB", "an answer was lost, and another write has followed")


def _require_fit(new: list[Item]) -> None:
    sizes = [items.size(item) for item in new]
    if max(sizes, default=0) > MAX_ITEM_BYTES or sum(sizes) > MAX_COMMIT_BYTES:
        raise TooLarge(
            f"This is too much to store: DynamoDB takes {MAX_ITEM_BYTES // 1024} kB a row, compressed, and "
            f"{MAX_COMMIT_BYTES // 1024**2} MB at once. Shorten the job's schema, headers or cookies."
        )


def _between(partition_key: str, partition: str, sort_key: str, low: str, high: str) -> dict[str, Any]:
    """A bound longer than any key can be is cut, which does not change what lies between."""
    low, high = (bound.encode()[:_MAX_KEY_BYTES].decode(errors="ignore") for bound in (low, high))
    return {
        "KeyConditionExpression": f"{partition_key} = :partition AND {sort_key} BETWEEN :low AND :high",
        "ExpressionAttributeValues": {":partition": {"S": partition}, ":low": {"S": low}, ":high": {"S": high}},
    }


def _narrowed(
    query: dict[str, Any], job_ids: Collection[str] | None, containing: Sequence[str] = (), without: Sequence[str] = ()
) -> dict[str, Any]:
    """What DynamoDB leaves out is still billed, but is not sent and parsed. The caller tests `job_ids` too."""
    values = {f":text{number}": {"S": text} for number, text in enumerate([*containing, *without])}
    tests = list(map("{}(labels, {})".format, ["contains"] * len(containing) + ["NOT contains"] * len(without), values))
    if job_ids and len(job_ids) <= _MAX_IN_A_LIST:
        jobs = {f":job{number}": {"S": job_id} for number, job_id in enumerate(job_ids)}
        tests.append(f"pk IN ({', '.join(jobs)})")
        values |= jobs
    if not tests:
        return query
    values |= query["ExpressionAttributeValues"]
    return query | {"FilterExpression": " AND ".join(tests), "ExpressionAttributeValues": values}


def _identity(item: Item) -> tuple[str, str]:
    return item["pk"]["S"], item["sk"]["S"]


def _pause(pauses: int) -> None:
    time.sleep(random.uniform(0, 0.025 * 2**pauses))
