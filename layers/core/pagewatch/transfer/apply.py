"""Carry out an import's steps. One that is refused is skipped with the reason, and the rest go on."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Sequence

from pagewatch.client import Client
from pagewatch.domain.watch_api import WatchAnswer
from pagewatch.errors import AddressRefused, BadRequest, NotFound, PagewatchError, TooLarge
from pagewatch.transfer.changes import Settings
from pagewatch.transfer.parallel import in_parallel
from pagewatch.transfer.plan import Step
from pagewatch.transfer.retrying import with_retries

BATCH_SIZE = 250


def carry_out(
    client: Client, steps: Sequence[Step], progress: Callable[[int, int], None], *, dry_run: bool = False
) -> None:
    """Raises the first failure of the service itself. Importing again then finishes the work.

    A dry run sends the same requests, which the service validates as always and then does not carry out.
    """
    alike = defaultdict(list)
    for step in steps:
        if step.action == "create":
            alike[json.dumps(step.send | {"url": None}, sort_keys=True)].append(step)
    batches = [group[at : at + BATCH_SIZE] for group in alike.values() for at in range(0, len(group), BATCH_SIZE)]
    batches += [[step] for step in steps if step.action in ("update", "reapply")]
    failures: list[PagewatchError] = []

    def attempt(batch: list[Step]) -> None:
        try:
            if not failures:
                _save(client, batch, dry_run)
        except PagewatchError as error:
            failures.append(error)

    in_parallel(attempt, batches, progress)
    if failures:
        raise PagewatchError(f"{failures[0].message} Import again to finish.", code=failures[0].code)


def _save(client: Client, batch: list[Step], dry_run: bool) -> None:
    """The API refuses a whole batch for one faulty job, so a refused batch is halved until that job is found."""
    settings = batch[0].send | ({"dry_run": True} if dry_run else {})
    try:
        if batch[0].action == "create":
            _create(client, batch, settings)
        elif batch[0].send:
            answer, _ = _send(client, {"action": "update", "job_id": batch[0].job_id, **settings})
            if "notification" in batch[0].changed:
                batch[0].destination_secrets = answer.destination_secrets
    except (BadRequest, NotFound, TooLarge) as error:
        if len(batch) == 1 and dry_run and isinstance(error, AddressRefused):
            # This is no fault of the file, which may be tried on another machine than the one that will use it.
            batch[0].notes.append(f"an import here would skip it: {error.message}")
        elif len(batch) == 1:
            batch[0].skip(error.message)
        else:
            _save(client, batch[: len(batch) // 2], dry_run)
            _save(client, batch[len(batch) // 2 :], dry_run)
        return
    for step in batch:
        if step.paused is not None and not dry_run:
            _send(client, {"action": "pause" if step.paused else "resume", "job_id": step.job_id})


def _create(client: Client, batch: list[Step], settings: Settings) -> None:
    urls = list(dict.fromkeys(step.send["url"] for step in batch))
    answer, was_repeated = _send(client, {"action": "create", **settings, "url": None, "urls": urls})
    if "dry_run" in settings:
        return
    jobs, created = dict(zip(urls, answer.jobs or [], strict=True)), set(answer.created or [])
    for step in batch:
        step.job_id = jobs[step.send["url"]].id
        # The attempt whose answer was lost may have made the job, and its signing secret has yet to be shown.
        if step.job_id not in created and not was_repeated:
            step.action = "keep"
        elif step.send.get("notification"):
            step.webhook_secret, step.destination_secrets = answer.webhook_secret, answer.destination_secrets


def _send(client: Client, request: Settings) -> tuple[WatchAnswer, bool]:
    """The answer, and whether the request had to be repeated. Each request of an import is safe to send twice."""
    return with_retries(client, lambda: client.watch(request))
