"""An event that is too large for its row is kept whole as a blob, and so is the list of all its pages."""

from __future__ import annotations

from pydantic_core import from_json, to_json

from pagewatch.domain.event import ChangedPage, Event
from pagewatch.domain.rows import HistoryEntry
from pagewatch.store.format import decode_blob, encode_blob
from pagewatch.store.protocols import Blobs


def event_blob(event: Event) -> bytes:
    return encode_blob(to_json(event, exclude_none=True))


def whole_event(blobs: Blobs, entry: HistoryEntry) -> Event:
    blob = blobs.get(entry.job_id, entry.whole) if entry.whole else None
    # The row has the address as it may be shown today, whatever release wrote the blob.
    return Event.model_validate_json(decode_blob(blob)[0]).but(url=entry.event.url) if blob else entry.event


def pages_blob(pages_by_edit: list[list[ChangedPage]]) -> bytes:
    return encode_blob(to_json(pages_by_edit))


def pages_of_event(blobs: Blobs, entry: HistoryEntry) -> list[list[ChangedPage]]:
    """The pages that share an edit stand together. An event in an earlier format has only the addresses of some."""
    if blob := entry.all_pages and blobs.get(entry.job_id, entry.all_pages):
        return [list(map(ChangedPage._make, pages)) for pages in from_json(decode_blob(blob)[0])]
    listed = whole_event(blobs, entry).pages if entry.event.pages else None
    return [
        [
            ChangedPage.of(page),
            *(ChangedPage(url, page.change_type, page.diff_summary, None, None) for url in page.other_urls or []),
        ]
        for page in listed or []
    ]
