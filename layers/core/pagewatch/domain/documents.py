"""The PDF and Office files that a page links to."""

from __future__ import annotations

from pydantic import Field

from pagewatch.domain.base import Struct

MAX_DOCUMENTS = 300
"""For one page. They share one row, which is also why their addresses may have only `MAX_LINK_BYTES` together."""
MAX_LINK_BYTES = 300_000


class DocumentLink(Struct):
    address: str
    """Normal, and so the same whatever signature or session the link carries today."""
    exact: str | None = Field(None, repr=False)
    """What to ask for, if that is not `address`."""
    label: str = ""
    is_sure: bool = True
    """Otherwise the link only hints at a document, and its answer decides."""
    acts: bool = False
    """A request for it might do something, so none is made."""
