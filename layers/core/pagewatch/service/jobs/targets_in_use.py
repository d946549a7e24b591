"""Which jobs name which webhooks and channels. It is read from the index of jobs, and so is never out of step."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from pagewatch.domain.deliveries import Receiver
from pagewatch.domain.job import Target
from pagewatch.domain.rows import Job, target_label, target_labels_in
from pagewatch.errors import NotFound
from pagewatch.store.older_rows import labels_with_targets
from pagewatch.store.protocols import State
from pagewatch.store.queries import receiver_of

_JOBS_TRIED = 5
"""The index may lag, so the first job that it gives for a target may no longer name it."""


@dataclass(frozen=True)
class DestinationInUse:
    receiver: Receiver
    targets: dict[Target, list[str]]
    """Each form in which it is named, with the ids of the jobs that do so. The most used is first."""

    @property
    def job_ids(self) -> list[str]:
        return list(dict.fromkeys(job_id for job_ids in self.targets.values() for job_id in job_ids))


class TargetsInUse:
    """One reading of the index. Jobs are read only for the destinations that are asked for: one for each target."""

    def __init__(self, state: State) -> None:
        self._state = state
        jobs: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for job_id, labels in labels_with_targets(state):
            for of_target in target_labels_in(labels):
                jobs[of_target].append(job_id)
        by_mask: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        for (of_mask, of_id), job_ids in sorted(jobs.items(), key=lambda entry: -len(entry[1])):
            by_mask[of_mask][of_id] = job_ids
        self._groups = list(by_mask.values())

    def __len__(self) -> int:
        return len(self._groups)

    def destinations(self, start: int = 0, end: int | None = None) -> Iterator[DestinationInUse]:
        by_address: defaultdict[str, dict[Target, list[str]]] = defaultdict(dict)
        for group in self._groups[start:end]:
            for of_id, job_ids in group.items():
                if target := self._target(of_id, job_ids):
                    by_address[target.address_id].setdefault(target, []).extend(job_ids)
        for targets in by_address.values():
            yield DestinationInUse(receiver_of(self._state, next(iter(targets))), targets)

    def _target(self, of_id: str, job_ids: list[str]) -> Target | None:
        jobs = (self._state.get(Job, job_id) for job_id in islice(job_ids, _JOBS_TRIED))
        targets = (target for job in jobs if job for target in job.settings.notification)
        return next((target for target in targets if target_label(target.id) == of_id), None)


def find_destination(state: State, destination_id: str) -> DestinationInUse:
    for destination in TargetsInUse(state).destinations():
        if destination.receiver.public_id == destination_id:
            return destination
    raise NotFound(
        f'destination_id: there is no destination {destination_id}. The action "destinations" shows them.',
        code="destination_not_found",
    )
