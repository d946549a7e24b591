"""Documents that a job no longer links to. Their versions are kept for as long as any others."""

from __future__ import annotations

from collections.abc import Iterable

from pagewatch.check.sightings import page_last_seen
from pagewatch.crawl.page_versions import replaced_versions
from pagewatch.crawl.page_visit import FORGET_MISSING_AFTER
from pagewatch.domain.documents import MAX_DOCUMENTS
from pagewatch.domain.rows import Job, Row
from pagewatch.domain.site_rows import DocumentLinks, FoundChange, SitePage
from pagewatch.store.protocols import MAX_WRITES, State

AT_ONCE = MAX_WRITES // 2 - 1
"""A document takes two of a commit's rows: its own, and that of its last version."""


def retired(job: Job, unlinked: Iterable[SitePage], now: int) -> tuple[list[Row], list[Row]]:
    """The rows to put and to remove in the next step, or none.

    The latest documents to lose their links keep their baselines for a while, in case a link comes back.
    """
    latest_first = sorted(unlinked, key=lambda page: -(page.removed_at or now))
    put: list[Row] = []
    remove: list[Row] = []
    for rank, page in enumerate(latest_first):
        if len(put) + len(remove) >= 2 * AT_ONCE:
            break
        if not page.baseline or rank >= MAX_DOCUMENTS or now - (page.removed_at or now) > FORGET_MISSING_AFTER:
            put += replaced_versions(job, page, None, now)
            remove.append(page)
        elif not page.removed_at:
            put.append(page.but(removed_at=now, last_seen_at=page_last_seen(job, page), failures=0, error=None))
    return put, remove


def forget_documents(state: State, job: Job, now: int) -> None:
    """For a job that has stopped watching its documents. Writing the job too makes sure that this is still so."""
    while pages := state.rows(SitePage, job.job_id, limit=AT_ONCE):
        ended = [past for page in pages for past in replaced_versions(job, page, None, now)]
        if not (written := state.commit([job, *ended], pages)):
            return
        job = job.but(revision=written[0].revision)
    for kind in (FoundChange, DocumentLinks):
        while (rows := state.rows(kind, job.job_id, limit=AT_ONCE)) and (written := state.commit([job], rows)):
            job = job.but(revision=written[0].revision)
