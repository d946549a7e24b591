"""What one commit writes for a job: the job itself, its new history entries and their deliveries."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from pagewatch.domain import ids
from pagewatch.domain.echoes import without_echoes
from pagewatch.domain.event import ChangedPage, Event
from pagewatch.domain.event_types import EVENT_TYPES, EventType
from pagewatch.domain.job import Target
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import HistoryEntry, Job, Row
from pagewatch.domain.time import iso
from pagewatch.domain.truncate import ALERT_BYTES, truncate
from pagewatch.notify.retry import new_delivery
from pagewatch.store.event_blobs import event_blob, pages_blob


@dataclass
class Outcome:
    """The job as it will be, the rows that commit with it, and the blobs that must be there first."""

    job: Job
    now: int
    rows: list[Row] = field(default_factory=list)
    blobs: dict[str, bytes] = field(default_factory=dict)

    def report(self, type: EventType, **details: Any) -> Event:
        """An event that is not kept. Its id still marks a place in the job's history."""
        settings = self.job.settings
        event = Event(
            type=type,
            id=ids.event_id(self.job.sequence),
            job_id=self.job.job_id,
            url=mask_secrets(settings.url),
            name=settings.name,
            checked_at=iso(self.now),
            **details,
        )
        return without_echoes(event, settings.url)

    def mark_all_read(self) -> None:
        """Note that the caller has been given every inline change so far, so that no later `check` repeats them."""
        self.job = self.job.but(read_through=self.job.sequence)

    def record(
        self,
        type: EventType,
        before: str | None = None,
        after: str | None = None,
        all_pages: list[list[ChangedPage]] | None = None,
        **details: Any,
    ) -> Event:
        """An event that goes into history. An alert is also owed to each target, and a digest counts the others."""
        job, targets = self.job, self.job.settings.notification
        inline = type == "watch.changed" and not targets
        self.job = job.but(sequence=job.sequence + 1)
        if job.read_through == job.sequence and not inline:  # Nothing waits, so `check` need not read history.
            self.mark_all_read()
        event = self.report(type, **details)
        cut, whole = truncate(event, ALERT_BYTES), None
        if cut.truncated:
            whole = ids.blob_name("event", self.now)
            self.blobs[whole] = event_blob(event)
        pages_name = ids.blob_name("pages", self.now) if all_pages else None
        if pages_name and all_pages:
            self.blobs[pages_name] = pages_blob(all_pages)
        self.rows.append(
            HistoryEntry(
                job_id=job.job_id,
                id=event.id,
                at=self.now,
                event=cut,
                whole=whole,
                all_pages=pages_name,
                before=before,
                after=after,
                inline=inline,
            )
        )
        self.rows += [new_delivery(event, target, self.now) for target in targets if self._is_told(target, type)]
        return event

    def _is_told(self, target: Target, type: EventType) -> bool:
        if type == "watch.undelivered":
            return target.id not in self.job.undelivered
        return bool(target.digest) if type == "watch.suppressed" else EVENT_TYPES[type].is_sent
