"""The action `review`: mark an event as handled, and add or remove a note."""

from __future__ import annotations

import secrets

from pagewatch.domain.review import MAX_NOTES, NOT_REVIEWED, EventReview, Note
from pagewatch.domain.roles import Caller
from pagewatch.domain.time import iso
from pagewatch.domain.watch_api import Review, WatchAnswer
from pagewatch.engine import MAX_COMMIT_TRIES, Engine, busy
from pagewatch.errors import NotFound, TooLarge
from pagewatch.service.jobs.job_history import history_entry
from pagewatch.service.jobs.views import event_view


def review(engine: Engine, request: Review, caller: Caller) -> WatchAnswer:
    """The review is part of the event's row, and so expires, is deleted and is backed up with it."""
    engine.job(request.job_id)  # A deleted job's events stay for a moment.
    for _ in range(MAX_COMMIT_TRIES):
        stored = history_entry(engine, request.job_id, request.event_id)
        new = _reviewed(stored.review or NOT_REVIEWED, request, caller, iso(engine.clock()))
        entry = stored.but(review=None if new == NOT_REVIEWED else new)
        if entry.review == stored.review or engine.state.commit([entry]):
            return WatchAnswer(events=[event_view(entry).but(review=new)])
    raise busy(request.job_id)


def _reviewed(old: EventReview, request: Review, caller: Caller, now: str) -> EventReview:
    notes = _without(old.notes, request.remove_note, caller) if request.remove_note else old.notes
    is_repeated = bool(notes) and (notes[-1].key, notes[-1].text) == (caller.name, request.note)
    if request.note and not is_repeated:  # So a request whose answer was lost can be sent again.
        if len(notes) >= MAX_NOTES:
            raise TooLarge(f"note: an event holds {MAX_NOTES} notes. Remove one first.")
        notes = [*notes, Note(id=f"note_{secrets.token_hex(4)}", at=now, key=caller.name, text=request.note)]
    if request.handled in (None, old.handled):
        return old.but(notes=notes)
    if request.handled:
        return EventReview(handled=True, handled_by=caller.name, handled_at=now, notes=notes)
    return EventReview(handled=False, notes=notes)


def _without(notes: list[Note], note_id: str, caller: Caller) -> list[Note]:
    note = next((note for note in notes if note.id == note_id), None)
    if note is None:
        raise NotFound("remove_note: the event has no such note.", code="note_not_found")
    if note.key != caller.name:
        caller.require("admin", "Removing a note that another key wrote")
    return [other for other in notes if other is not note]
