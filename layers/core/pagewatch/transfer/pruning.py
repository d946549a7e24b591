"""Find the jobs that a file lacks, and delete them, for a file that is the one record of what is watched."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from pagewatch.client import Client
from pagewatch.domain.imported import ImportedFile
from pagewatch.domain.watch_api import JobView
from pagewatch.errors import NotFound, PagewatchError
from pagewatch.transfer.parallel import in_parallel
from pagewatch.transfer.plan import Step
from pagewatch.transfer.retrying import with_retries


def deletions(source: ImportedFile, steps: Sequence[Step], jobs: Sequence[JobView], tags: Sequence[str]) -> list[Step]:
    """A step for each job that no entry stands for. With `tags`, only jobs that have them all are the file's.

    Where the job may only seem to be missing, its step is a skip, since a deleted history cannot be brought back.
    """
    matched, wanted_tags = {step.job_id for step in steps}, {tag.casefold() for tag in tags}
    has_faults = any(step.action == "skip" for step in steps)
    entries = zip(source.entries, steps, strict=True)
    names = {str(entry.settings.get("name") or ""): entry.place for entry, step in entries if step.action == "create"}
    found = []
    for job in jobs:
        if job.id in matched or job.watcher or not wanted_tags <= {tag.casefold() for tag in job.tags or []}:
            continue
        step = Step(" ".join(filter(None, [job.name, job.url[:200]])), [], "delete", job.id)
        if has_faults:
            step.skip("not deleted, because an entry that was skipped may stand for it")
        elif not steps:
            step.skip("not deleted, because the file has no jobs at all")
        elif job.name and job.name in names:
            step.skip(
                f"not deleted, because {names[job.name]} has its name; give that entry `id: {job.id}` to keep the "
                "job's history, or delete the job"
            )
        found.append(step)
    return found


def delete_all(client: Client, steps: Sequence[Step], progress: Callable[[int, int], None]) -> None:
    def delete(step: Step) -> None:
        with suppress(NotFound):
            with_retries(client, lambda: client.watch({"action": "delete", "job_id": step.job_id}))

    for result in in_parallel(delete, [step for step in steps if step.action == "delete"], progress):
        if isinstance(result, PagewatchError):
            raise PagewatchError(f"{result.message} Import again to finish.", code=result.code)
