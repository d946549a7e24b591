"""A row as a DynamoDB item.

Each check rewrites its job's item, and writes are billed by the kilobyte, attribute names included. Hence the short
names and the compression.

    pk, sk    the job's id; the row's kind and id
    rev       the revision
    data      the row, deflated against `_USUAL_TEXT`
    dpk, dsk  the `due` index: kind and shard; due time, job, id and group. Only on rows that are owed work.
    lpk, lsk  the `listing` index: kind; position. Only on rows that are listed.
    labels    what a search of the listing looks in
"""

from __future__ import annotations

import zlib
from typing import Any

from pagewatch.domain.rows import Due, Row
from pagewatch.store.format import decode_row, encode_row
from pagewatch.store.protocols import R, StoredRow

Item = dict[str, Any]

SHARDS = 8
"""Each takes 500 checks a second. It can be raised on a live table, but never lowered."""

_USUAL_TEXT = (
    b'"fields":{"schema":"product","conditions":[{"field":"price","below":"content_hash":"amounts_hash":"plan":{'
    b'"needs_browser":false,"trial_render_at":null,"noise":{"last_quiet_change_at":"has_quiet_change":true,'
    b'{"format":3,"row":{"job_id":"job_","revision":"","due":1,"settings":{"name":"","tags":[""],"interval_seconds":'
    b'3600,"cron":"","selector":"","notification":[{"url":"https://hooks.slack.com/services/"}],"url":"https://www."},'
    b'"secret":"whsec_","created_at":1,"anchor":1,"baseline":{"version":"ver_1","recipe_hash":"","body_hash":"",'
    b'"markup_hash":"","exact_hash":"","text_hash":"","words_hash":"","etag":"W/","last_modified":" GMT","read_at":1,'
    b'"glance":{"title":"","value":{"number":,"text":"","currency":"USD"}}},"last_check_at":1,"last_change_at":1,'
    b'"sequence":,"read_through":'
)
"""A preset dictionary, which keeps an ordinary job under a kilobyte. Stored items need it, so it must never change."""


def key(kind: str, job_id: str, id: str) -> Item:
    return {"pk": {"S": job_id}, "sk": {"S": f"{kind} {id}"}}


def due_partition(kind: str, shard: int) -> str:
    return f"{kind} {shard}"


def due_time(at: int) -> str:
    return f"{at:015d}"


def to_item(row: Row) -> Item:
    texts = {"rev": row.revision}
    if owed := row.owed:
        texts["dpk"] = due_partition(row.kind, zlib.crc32(row.job_id.encode()) % SHARDS)
        texts["dsk"] = f"{due_time(owed.at)} {row.job_id} {row.id} {owed.group}"
    if listing := row.listing:
        texts |= {"lpk": row.kind, "lsk": listing.position, "labels": listing.labels}
    deflater = zlib.compressobj(zdict=_USUAL_TEXT)
    data = {"B": deflater.compress(encode_row(row).encode()) + deflater.flush()}
    return key(row.kind, row.job_id, row.id) | {name: {"S": text} for name, text in texts.items()} | {"data": data}


def to_row(kind: type[R], item: Item) -> R:
    return decode_row(kind, _text(item))


def to_stored_row(item: Item) -> StoredRow:
    kind, _, id = item["sk"]["S"].partition(" ")
    return StoredRow(kind, id, _text(item))


def _text(item: Item) -> str:
    """The items of formats 1 and 2 were deflated with no dictionary, and say so themselves."""
    return zlib.decompressobj(zdict=_USUAL_TEXT).decompress(item["data"]["B"]).decode()


def to_due(kind: str, item: Item) -> Due:
    at, job_id, id, group = item["dsk"]["S"].split(" ", 3)
    return Due(kind, job_id, id, int(at), group)


def size(item: Item) -> int:
    """In bytes, as DynamoDB counts it."""
    return sum(len(name) + len(value.get("B") or value["S"].encode()) for name, value in item.items())
