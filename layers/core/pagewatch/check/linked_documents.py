"""What a page's check does for its linked documents: it notes their links, and owes them a round."""

from __future__ import annotations

from itertools import accumulate

from pagewatch.check.reading import Reading
from pagewatch.domain.documents import MAX_DOCUMENTS, MAX_LINK_BYTES, DocumentLink
from pagewatch.domain.job import JobSettings
from pagewatch.domain.rows import Job
from pagewatch.domain.site import Round
from pagewatch.domain.site_rows import DocumentLinks
from pagewatch.domain.truncate import json_size
from pagewatch.fetch.http.request_chain import has_credentials
from pagewatch.sites.document_links import document_links
from pagewatch.store.protocols import State


def links_in(reading: Reading, settings: JobSettings) -> list[DocumentLink]:
    """Those that are sure to be documents come first."""
    found = document_links(reading.page, reading.unmasked.text, has_credentials=has_credentials(settings))
    return sorted(found, key=lambda link: (link.acts, not link.is_sure))


def within_limits(links: list[DocumentLink], row: DocumentLinks) -> DocumentLinks:
    """The row with as many of the links as it can hold."""
    kept = sum(size <= MAX_LINK_BYTES for size in accumulate(map(json_size, links[:MAX_DOCUMENTS])))
    return row.but(links=links[:kept], left_out=sum(not link.acts for link in links[kept:]))


def changed_links(state: State, job: Job, reading: Reading) -> list[DocumentLinks]:
    """The row to commit, if the page's links are not as they are stored."""
    stored = state.get(DocumentLinks, job.job_id) or DocumentLinks(job_id=job.job_id)
    row = within_limits(links_in(reading, job.settings), stored)
    return [row] if row != stored else []


def owing_a_round(job: Job, now: int, *, has_failed: bool) -> Job:
    """The job is due at once, and its round remembers when the page is. A failed check starts no round."""
    round = job.progress.round
    if has_failed and round is None:
        return job
    repeats = job.repeats_round or (round is not None and round.visited > 0 and not has_failed)
    round = (round or Round(started_at=now, stage="known")).but(page_due=job.due)
    return job.but(due=now, progress=job.progress.but(round=round), repeats_round=repeats)
