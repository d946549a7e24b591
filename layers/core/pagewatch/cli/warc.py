"""Stored versions of pages as a WARC file (ISO 28500), which web archives and their tools read."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable
from typing import BinaryIO

from w3lib.url import safe_url_string
from warcio.warcwriter import WARCWriter  # type: ignore[import-untyped]

from pagewatch import __version__
from pagewatch.domain.watch_api import Content

_DESCRIPTION = (
    "Each resource record is one stored version of a watched page. "
    "Pagewatch-Headers has its response's headers as JSON, without cookies, where they were stored. "
    "A record with Pagewatch-Rendered: true holds the page as a browser rendered it, not as the site sent it."
)


def write_warc(file: BinaryIO, originals: Iterable[tuple[Content, bytes]], *, compressed: bool) -> int:
    """Write each version with its original bytes, and return how many there were.

    They are `resource` records, because a `response` record must hold all that was received, cookies included.
    """
    writer = WARCWriter(file, gzip=compressed, warc_version="1.1")
    about = {"software": f"pagewatch {__version__}", "format": "WARC File Format 1.1", "description": _DESCRIPTION}
    writer.write_record(writer.create_warcinfo_record("", about))
    written = 0
    for content, body in originals:
        fields = {"WARC-Date": content.fetched_at, "Pagewatch-Version": content.id, "Pagewatch-SHA256": content.sha256}
        if content.last_seen_at:
            fields["Pagewatch-Last-Seen"] = content.last_seen_at
        if content.headers:
            fields["Pagewatch-Headers"] = json.dumps(content.headers)
        if content.rendered:
            fields["Pagewatch-Rendered"] = "true"
        record = writer.create_warc_record(
            safe_url_string(content.url or ""),
            "resource",
            payload=io.BytesIO(body),
            length=len(body),
            # The site chose this text, and a line break in it would start a field of the site's own.
            warc_content_type=" ".join((content.content_type or "application/octet-stream").split()),
            warc_headers_dict=fields,
        )
        writer.write_record(record)
        written += 1
    return written
