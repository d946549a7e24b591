"""A round's place, which is stored with the job after each step."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pagewatch.domain.rows import Job, Row
from pagewatch.domain.site import Round
from pagewatch.engine import first_job
from pagewatch.errors import StoreFailed
from pagewatch.store.protocols import State


class LostRace(Exception):
    """Another writer has changed the job, and whoever holds its new due time goes on with the round."""


class Checkpoint:
    """`job` is always the job as it was last committed."""

    def __init__(self, state: State, job: Job) -> None:
        self.job = job
        self._state = state

    @property
    def round(self) -> Round:
        assert self.job.progress.round
        return self.job.progress.round

    def save(self, round: Round, put: Sequence[Row] = (), remove: Sequence[Row] = (), **changes: Any) -> list[Row]:
        """Commit the round's place. A write to the job that has no bearing on the round does not cost it the batch."""
        read = self.job
        job: Job | None = read
        while job and (job.settings, job.due, job.progress) == (read.settings, read.due, read.progress):
            changed = job.but(**changes)
            if written := self._state.commit([changed.but(progress=changed.progress.but(round=round)), *put], remove):
                self.job = first_job(written)
                return written
            lost, job = job, self._state.get(Job, read.job_id)
            if job and job.revision == lost.revision:
                raise StoreFailed("The rows of a site's pages were changed under its round.")
        raise LostRace
