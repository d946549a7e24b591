"""The action `compare` with a `format`: the two versions as a file."""

from __future__ import annotations

import hashlib
from base64 import b64encode
from collections.abc import Callable

from pagewatch.check.snapshot import PageSnapshot
from pagewatch.crawl.site_access import page_id
from pagewatch.domain.echoes import without_echoes
from pagewatch.domain.ids import blob_time
from pagewatch.domain.request import host_of, mask_secrets
from pagewatch.domain.rows import Job
from pagewatch.domain.time import iso
from pagewatch.domain.watch_api import Compare, Comparison
from pagewatch.engine import Engine
from pagewatch.errors import TooLarge
from pagewatch.redline.blocks import marked_blocks
from pagewatch.redline.document import Redline, Side
from pagewatch.service.records.timeline import sighting_of

MAX_FILE_BYTES = 4_000_000
"""In base64 it stays within an answer's 6 MB."""
MAX_CELLS = 60_000
"""Paragraphs and cells of tables. Writing more of them would take too much of a request's time and memory."""
_MAX_WHOLE_BYTES = 1_500_000
_VERBATIM_KINDS = ("json", "xml", "text")
_TYPES = {
    "html": "text/html; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
_SHORTENED = "These versions are too long to show whole, so each change has only the three lines on either side of it."
_EXACT = "The whole text is compared, with all that noise rules and fields leave out."
_WATCHED = "The text that the job watches is compared. Each SHA-256 is of the whole response as it was received."
_TOO_LARGE = "format: too much differs between these versions for one redline. Compare two that are closer together."


def with_redline(
    engine: Engine,
    job: Job,
    request: Compare,
    comparison: Comparison,
    versions: tuple[PageSnapshot, PageSnapshot],
    texts: tuple[str, str],
) -> Comparison:
    """The file takes the place of the diff, since one answer may not hold both."""
    assert request.format and comparison.before and comparison.after
    before, after = versions
    for url in (job.settings.url, before.document.url, after.document.url):
        texts = without_echoes(texts[0], url), without_echoes(texts[1], url)
    is_whole = all(
        len(text.encode()) <= _MAX_WHOLE_BYTES and text.count("\n") + text.count(" | ") <= MAX_CELLS / 2
        for text in texts
    )
    blocks = marked_blocks(*texts, is_markdown=after.kind not in _VERBATIM_KINDS, whole=is_whole)
    if sum(len(pieces) or 1 for block in blocks for pieces in block.cells) > MAX_CELLS:
        raise TooLarge(_TOO_LARGE)
    old, new = _side(engine, job, comparison.before, before), _side(engine, job, comparison.after, after)
    is_own_page = not job.settings.site and after.kind == "html"
    title = (job.settings.name or job.title if is_own_page else None) or new.url.partition("://")[2]
    notes = [_EXACT if request.exact else _WATCHED, comparison.note, None if is_whole else _SHORTENED]
    redline = Redline(without_echoes(title, job.settings.url), old, new, blocks, [*filter(None, notes)], engine.clock())
    if len(file := _writer(request.format)(redline)) > MAX_FILE_BYTES:
        raise TooLarge(_TOO_LARGE)
    days = " to ".join(iso(side.first_seen_at)[:10] for side in (old, new))
    return comparison.but(
        body_base64=b64encode(file).decode(),
        content_type=_TYPES[request.format],
        file_name=f"{host_of(new.url).replace(':', '-')} {days}.{request.format}",
    )


def _writer(format: str) -> Callable[[Redline], bytes]:
    if format == "html":
        from pagewatch.redline.html import as_html

        return as_html
    from pagewatch.redline.word import as_word

    return as_word


def _side(engine: Engine, job: Job, version: str, snapshot: PageSnapshot) -> Side:
    original = snapshot.document.original or snapshot.document
    seen = sighting_of(engine.state, job, version, page_id(original.url))
    return Side(
        version=version,
        url=mask_secrets(original.url),
        first_seen_at=blob_time(version),
        last_seen_at=seen and seen.last_seen_at,
        sha256=hashlib.sha256(original.body).hexdigest(),
    )
