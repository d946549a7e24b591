"""Restore what one part of a backup holds of one job.

The job's sweep is written first. It holds the id, says which run is restoring, and removes what an abandoned restore
has left. A job that is here already is left as it is, unless the caller asked to replace it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pagewatch.backup.records import Begin, End, Piece, Record
from pagewatch.backup.writing import add_blobs, add_rows, batches
from pagewatch.domain.deliveries import Delivery, Destination
from pagewatch.domain.job import JobSettings
from pagewatch.domain.rows import HistoryEntry, Job, Row, Sweep
from pagewatch.domain.time import DAY, MINUTE, Deadline
from pagewatch.engine import MAX_COMMIT_TRIES, Engine, busy
from pagewatch.scheduler.sweep import purge
from pagewatch.store.queries import destination_of

HOLD = 7 * DAY
"""What has been written of an unfinished job is removed after this long."""


class StillClearing(Exception):
    """Time ran out while what was stored under the job's id was being removed."""


@dataclass
class Outcome:
    result: Literal["restored", "kept"] | None = None
    """None until the job's last line."""
    differing: End | None = None
    """Set if the backup has something of the job that is not here."""
    settings: JobSettings | None = None
    """Of a job that was restored."""
    notes: list[str] = field(default_factory=list)


class JobRestore:
    def __init__(self, engine: Engine, job_id: str, run: str, *, replace: bool) -> None:
        self._engine, self._job_id, self._run, self._replace = engine, job_id, run, replace
        self._job, self._sweep = engine.state.get(Job, job_id), engine.state.get(Sweep, job_id)

    def apply(self, records: Sequence[Record], deadline: Deadline) -> Outcome:
        if type(records[0]) is Begin and not self._is_ours and (self._replace or not self._job):
            self._take_id(deadline)
        rows = [record for record in records if isinstance(record, Row)]
        if self._is_unfinished and self._is_ours and not self._job:
            add_blobs(self._engine, [record for record in records if isinstance(record, Piece)])
            add_rows(self._engine, [row for row in rows if not isinstance(row, Job | Delivery)])
            if job := next((row for row in rows if isinstance(row, Job)), None):
                self._add_job(job)
        if self._is_unfinished and self._job:  # Also where an earlier run stopped between a job and its deliveries.
            self._add_deliveries([row for row in rows if isinstance(row, Delivery)])
        return self._finish(records[-1]) if isinstance(records[-1], End) else Outcome()

    @property
    def _is_ours(self) -> bool:
        """Deleting a job makes its sweep due, and so ends the hold."""
        if self._sweep is None or self._sweep.restore != self._run:
            return False
        return bool(self._job) or (not self._sweep.purged and (self._sweep.due or 0) > self._engine.clock())

    @property
    def _is_unfinished(self) -> bool:
        return self._sweep is not None and self._sweep.is_restoring

    def _take_id(self, deadline: Deadline) -> None:
        hold = Sweep(job_id=self._job_id, due=self._engine.clock() + HOLD)
        if self._job or self._sweep:
            revision = self._sweep.revision if self._sweep else ""
            # If the restore stops here, the sweep soon removes the rest, as it does for any deleted job.
            clearing = hold.but(revision=revision, due=self._engine.clock() + MINUTE)
            clearing = self._commit_sweep(clearing, remove=[self._job] if self._job else [])
            self._job, hold = None, hold.but(revision=clearing.revision)
            if not purge(self._engine, clearing, deadline):
                raise StillClearing
        self._commit_sweep(hold.but(restore=self._run, is_restoring=True))

    def _add_job(self, job: Job) -> None:
        """Its refused deliveries are counted afresh as they are added, since they were not read at the same moment."""
        assert self._sweep
        self._job = job.but(undelivered={})
        self._commit_sweep(self._sweep, self._job)

    def _add_deliveries(self, deliveries: list[Delivery]) -> None:
        add_rows(self._engine, [delivery for delivery in deliveries if not delivery.refused])
        refused = [delivery for delivery in deliveries if delivery.refused]
        for target in {delivery.target for delivery in refused}:
            # What a target has refused is sent again when its destination goes from failing to working.
            destination = destination_of(self._engine.state, target) or Destination.new(target)
            if not (destination.error or self._engine.state.commit([destination.but(error="It has refused alerts.")])):
                raise busy(self._job_id)
        for batch in batches(refused):
            self._add_refused(batch)

    def _add_refused(self, deliveries: Sequence[Delivery]) -> None:
        state = self._engine.state
        for _ in range(MAX_COMMIT_TRIES):
            if not deliveries or (job := state.get(Job, self._job_id)) is None:
                return
            counts = Counter(job.undelivered) + Counter(delivery.target.id for delivery in deliveries)
            if state.commit([job.but(undelivered=dict(counts)), *deliveries]):
                return
            deliveries = [each for each in deliveries if state.get(Delivery, self._job_id, each.id) is None]
        raise busy(self._job_id)

    def _finish(self, end: End) -> Outcome:
        if (job := self._job) is None:
            return Outcome(differing=end, notes=[f"{end.title} was deleted during the restore."])
        if self._sweep and self._is_unfinished:
            due = self._engine.clock() + MINUTE
            self._commit_sweep(self._sweep.but(is_restoring=False, due=due, targets_changed=True))
        if self._is_ours:
            notes = ["Some jobs belong to a Watcher, and are checked only while it runs."] if job.watcher else []
            return Outcome("restored", settings=job.settings, notes=notes)
        return Outcome("kept", differing=None if self._has_all_of(job, end) else end)

    def _has_all_of(self, job: Job, end: End) -> bool:
        if job.created_at != end.created_at or job.edits < end.edits:
            return False
        return not end.last_event or self._engine.state.get(HistoryEntry, self._job_id, end.last_event) is not None

    def _commit_sweep(self, sweep: Sweep, *put: Row, remove: Sequence[Row] = ()) -> Sweep:
        if (written := self._engine.state.commit([sweep, *put], remove)) is None:
            raise busy(self._job_id)
        self._sweep = sweep.but(revision=written[0].revision)
        return self._sweep
