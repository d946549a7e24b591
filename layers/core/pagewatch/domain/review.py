"""What people have said about an event: whether it is handled, and their notes. All keys see the same."""

from __future__ import annotations

from pydantic import Field

from pagewatch.domain.base import Struct

MAX_NOTES = 30
MAX_NOTE_LENGTH = 2000
"""With the event beside them, that many notes of this length fit DynamoDB's 400 kB for a row."""


class Note(Struct):
    id: str
    at: str = Field(description="ISO 8601.")
    key: str = Field(description="The name of the key that wrote it.")
    text: str


class EventReview(Struct):
    handled: bool
    handled_by: str | None = Field(None, description="The name of the key that marked it.")
    handled_at: str | None = None
    notes: list[Note] = Field(description="Oldest first.")


NOT_REVIEWED = EventReview(handled=False, notes=[])
