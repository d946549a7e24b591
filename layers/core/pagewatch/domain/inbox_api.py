"""The dashboard's requests and answers for its inbox and its list of pages. They are not public."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from pagewatch.domain.base import Struct
from pagewatch.domain.watch_api import HistoryEvent, JobView, ListJobs

Position = Annotated[str, Field(pattern=r"^[0-9]{15}( evt_[0-9a-f]{10,42})?$")]
"""An event's place in the list of all events, or a time in that list."""


class Tagged(Struct):
    tag: str | None = Field(None, max_length=50)


class InboxFilters(Tagged):
    since: datetime | None = None
    until: datetime | None = None


class ReadInbox(InboxFilters):
    show: Literal["alerts", "unread", "quiet"] = "alerts"
    query: str | None = Field(None, max_length=200)
    handled: bool | None = None
    limit: int = Field(30, ge=1, le=200)
    cursor: Position | None = None


class InboxEvent(HistoryEvent):
    """It has the name that its job has now, and its deliveries only if the job has some that were refused."""

    position: str
    title: str | None = None
    unread: bool


class Inbox(Struct):
    events: list[InboxEvent]
    next_cursor: str | None = None
    settled: str = Field(description="No event that is listed later will come before this position.")


class UnreadCount(Struct):
    unread: int
    has_more: bool = Field(description="Counting stopped here.")


class Mark(InboxFilters):
    """Change some marks, or none, and count the unread alerts that pass the filters."""

    read: list[Position] = Field([], max_length=10_000)
    unread: list[Position] = Field([], max_length=100)
    read_before: Position | None = Field(None, description="Also mark all older alerts that pass the filters.")


class Attention(Struct):
    jobs: list[JobView] = Field(description="The first few, worst first.")
    total: int
    failing: int


class ListPages(ListJobs):
    order: Literal["address", "change", "lowest", "highest"] = "address"


class Tags(Struct):
    tags: list[str]
