"""Check one of a site's pages as a job of its own, and store nothing."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from pagewatch.check.pipeline import PendingCheck, evaluate
from pagewatch.crawl.site_access import OpenFetch, SiteAccess
from pagewatch.domain.document import Document, PageRequest
from pagewatch.domain.job import JobSettings
from pagewatch.domain.rows import Job
from pagewatch.domain.site import SiteProgress
from pagewatch.domain.site_rows import SitePage
from pagewatch.domain.time import DAY, Deadline
from pagewatch.engine import Engine
from pagewatch.page.parsed import Page

PAGE_SECONDS = 45
LEARNT = ("baseline", "plan", "distrusted", "last_quiet_change_at", "noise")
_NO_TRIAL_FOR = 365 * DAY


@dataclass(frozen=True)
class Fetched:
    """A page's check, not yet stored, with the response that it read, or else the last that it got."""

    pending: PendingCheck
    document: Document | None

    @property
    def parsed(self) -> Page | None:
        """None where a shortcut showed that the page is as it was, and so are its links."""
        if self.pending.seen:
            return self.pending.seen.page
        return Page(self.document) if self.document and self.document.body else None


CheckPage = Callable[[Job], Fetched]


@contextlib.contextmanager
def page_checks(
    engine: Engine, access: SiteAccess, open_fetch: OpenFetch, seconds: float = PAGE_SECONDS
) -> Iterator[CheckPage]:
    """The checks in the block share one turn at the host, one deadline, and the responses to equal requests."""
    with open_fetch() as fetch:
        deadline = Deadline(seconds)

        def check(job: Job) -> Fetched:
            documents: list[Document] = []

            def recording(request: PageRequest, timeout: float, *, again: bool = False) -> Document:
                documents.append(fetch(replace(request, guard=access.guard), timeout, again=again))
                return documents[-1]

            pending = evaluate(engine, job, deadline, recording)
            read = pending.seen and pending.seen.page and pending.seen.page.document
            return Fetched(pending, read or (documents[-1] if documents else None))

        yield check


def page_job(site: Job, settings: JobSettings, page: SitePage) -> Job:
    """A job for one page. It has the site's id, so that the page's versions are stored with the site."""
    assert site.progress.round
    job = site.but(
        settings=settings.but(notification=[]),
        awaits_page=page.is_news and not page.baseline and _would_be_news(site.progress, page),
        needs_browser=page.needs_browser,
        trial_render_at=site.progress.round.started_at + _NO_TRIAL_FOR,
        # At its first failure a job looks for a missing part in a browser. Many of a site's pages never had that part.
        failures=page.failures if page.baseline else 1,
        failing=False,
        **{name: getattr(page, name) for name in LEARNT},
    )
    if page.needs_browser and settings.render == "never":
        return job.but(needs_browser=None, baseline=job.baseline and job.baseline.but(request_edited=True))
    return job


def _would_be_news(progress: SiteProgress, page: SitePage) -> bool:
    """Whether a page that can be read for the first time has arrived, and has not just come into view by an edit."""
    if not progress.is_exploring or (earlier := progress.earlier) is None:
        return not progress.is_exploring
    if not page.revision:  # That was settled when its address was found.
        return True
    return not earlier.repeats_request and (page.state != "present" or not earlier.reading_edited)
