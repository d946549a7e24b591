"""One version of what a job watches, and how it is kept as a blob."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from pydantic_core import from_json, to_json

from pagewatch.check.reading import Reading
from pagewatch.diff.text import content_hash
from pagewatch.domain.base import Json
from pagewatch.domain.document import Document
from pagewatch.domain.rows import Job
from pagewatch.formats.sniff import kind_of
from pagewatch.look.model import Look
from pagewatch.store.format import decode_blob, encode_blob
from pagewatch.store.protocols import Blobs

OUTSIDE_THE_FIELDS = "fields"
"""Stands in for a rule's name where the text changed and the job's fields did not."""


@dataclass(frozen=True)
class PageSnapshot:
    """It keeps the response that it was read from, so that it can be read again under other settings or rules."""

    document: Document
    text: str
    """What is hashed and diffed: the page's text or, where fields are tracked, theirs."""
    data: Json = None
    known_kind: str | None = field(default=None, kw_only=True)
    """The kind of the document, where the reader already knows it."""
    alerted_data: Json = None
    """The fields at the last alert, where changes since then were withheld."""
    exact: str | None = field(default=None, kw_only=True)
    """The text with no noise rule applied, so that a quiet change is described without reading this version again."""
    left_out: dict[str, str] = field(default_factory=dict, kw_only=True)
    """For each noise rule, a hash of what it took out."""
    variant: str | None = field(default=None, kw_only=True)
    """Of a stored version: the job's `variant` at the time, or "" for none. Earlier formats did not note it."""
    headers: dict[str, str] | None = field(default=None, kw_only=True)
    """Of a stored version: its response's, without cookies or secrets. Earlier formats kept none."""

    @classmethod
    def of(cls, reading: Reading, text: str, *, has_fields: bool = False) -> PageSnapshot:
        page = reading.page
        around = {OUTSIDE_THE_FIELDS: content_hash(reading.text)[:8]} if has_fields else {}
        return cls(page.document, text, known_kind=page.kind, exact=reading.exact, left_out=reading.left_out | around)

    @cached_property
    def look(self) -> Look | None:
        return Look.unpacked(self.document.look)

    @cached_property
    def kind(self) -> str:
        """Of its text: the kind of the document, or "fields"."""
        return "fields" if self.data is not None else self.known_kind or kind_of(self.document)


class StoredVersion:
    """The version that a job's baseline names. It is loaded when it is first needed, and once."""

    def __init__(self, blobs: Blobs, job: Job) -> None:
        self._blobs, self._job = blobs, job

    @cached_property
    def snapshot(self) -> PageSnapshot | None:
        baseline = self._job.baseline
        return load_snapshot(self._blobs, self._job.job_id, baseline.version) if baseline else None


def snapshot_blob(snapshot: PageSnapshot) -> bytes:
    """For a rendered page, what the server sent, its look and the screenshot follow the body."""
    document, screenshot, original = snapshot.document, snapshot.document.screenshot or b"", snapshot.document.original
    header = {
        "url": document.url,
        "content_type": document.content_type,
        "redirected": document.redirected,
        "rendered": document.rendered,
        "screenshot_bytes": len(screenshot),
        "look_bytes": len(document.look or b""),
        "original": original
        and {"url": original.url, "content_type": original.content_type, "size": len(original.body)},
        "text": snapshot.text,
        "exact": snapshot.exact,
        "left_out": snapshot.left_out,
        "variant": snapshot.variant,
        "headers": snapshot.headers,
        "data": snapshot.data,
        "alerted_data": snapshot.alerted_data,
    }
    raw = [document.body, original.body if original else b"", document.look or b"", screenshot]
    return encode_blob(to_json(header), b"".join(raw))


def load_snapshot(blobs: Blobs, job_id: str, version: str) -> PageSnapshot | None:
    if (blob := blobs.get(job_id, version)) is None:
        return None
    line, raw = decode_blob(blob)
    header = from_json(line)
    look_end, sent = len(raw) - header.get("screenshot_bytes", 0), header.get("original")
    original_end = look_end - header.get("look_bytes", 0)
    body_end = original_end - (sent["size"] if sent else 0)
    document = Document(
        header["url"],
        raw[:body_end],
        header["content_type"],
        redirected=header["redirected"],
        rendered=header.get("rendered", False),
        screenshot=raw[look_end:] or None,
        look=raw[original_end:look_end] or None,
        original=sent and Document(sent["url"], raw[body_end:original_end], sent["content_type"]),
    )
    return PageSnapshot(
        document,
        header["text"],
        header["data"],
        header["alerted_data"],
        exact=header.get("exact"),
        left_out=header.get("left_out", {}),
        variant=header.get("variant"),
        headers=header.get("headers"),
    )
