"""A scheduled check of a page and then a round of its linked documents, in slices as for a site.

A step that finds nothing new stores nothing, so the whole of an unchanged check is one write.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile

from pagewatch.check.next_check import next_slot
from pagewatch.check.pipeline import CheckResult, PendingCheck, commit
from pagewatch.check.shared_fetch import FetchPage
from pagewatch.check.sightings import page_last_seen
from pagewatch.crawl.checkpoint import Checkpoint, LostRace
from pagewatch.crawl.documents import health
from pagewatch.crawl.documents.retiring import retired
from pagewatch.crawl.documents.visit import NOT_A_DOCUMENT, check_document
from pagewatch.crawl.pace import SLICE, Pace
from pagewatch.crawl.paced_writes import PacedWrites
from pagewatch.crawl.page_versions import replaced_versions
from pagewatch.crawl.page_visit import PageVisit, Visitor, failed_again, round_prefix
from pagewatch.crawl.round_report import Tally
from pagewatch.crawl.site_access import is_own_origin, page_id
from pagewatch.domain.documents import DocumentLink
from pagewatch.domain.request import host_label, host_of
from pagewatch.domain.rows import Job, Row
from pagewatch.domain.site import Round
from pagewatch.domain.site_rows import DocumentLinks, FoundChange, SitePage
from pagewatch.domain.time import DAY, SECOND
from pagewatch.engine import Engine
from pagewatch.errors import Postponed
from pagewatch.notify.outcome import Outcome
from pagewatch.store.queries import rows_of

OpenFetchAt = Callable[[str], AbstractContextManager[FetchPage]]
"""Waits for a turn at the host with this label."""

_BATCH = 6
"""As many as are fetched at once, so that a batch takes no longer than its slowest document."""
_ASK_AGAIN_AFTER = 7 * DAY
"""For a link that turned out to lead to no document."""
_WAIT_FOR_MEMORY = 5 * SECOND


def check_with_documents(
    engine: Engine, job: Job, check_page: Callable[[Job], PendingCheck], open_fetch_at: OpenFetchAt
) -> CheckResult | None:
    """The page keeps its own times, even in mid-round. Returns None if another writer came first."""
    slice_end, round = engine.clock() + SLICE, job.progress.round
    page: CheckResult | None = None
    is_stored = False
    if round is None or (not job.paused and (round.page_due or 0) <= engine.clock()):
        pending = replace(check_page(job.but(due=round.page_due) if round else job), seen=None, found=None)
        outcome = pending.outcome
        is_stored = bool(pending.error or outcome.rows or outcome.blobs or outcome.job.site_cookies != job.site_cookies)
        page = commit(engine, pending) if is_stored else CheckResult(outcome.job, pending.report)
        if page is None or page.job.progress.round is None:
            return page
        job = page.job
    documents = None
    with suppress(LostRace):
        documents = _Slice(engine, job, open_fetch_at, slice_end).run()
    if documents is None:
        return page if is_stored else None
    page_leads = page and (page.error or page.report.changed or not documents.report.changed)
    return replace(page, job=documents.job) if page and page_leads else documents


class _Slice:
    def __init__(self, engine: Engine, job: Job, open_fetch_at: OpenFetchAt, end: int) -> None:
        self._engine, self._end, self._place = engine, end, Checkpoint(engine.state, job)
        self._round = self._place.round
        self._linked = engine.state.get(DocumentLinks, job.job_id) or DocumentLinks(job_id=job.job_id)
        self._links = {page_id(link.address): link for link in self._linked.links if not link.acts}
        self._pages = {page.id: page for page in rows_of(engine.state, SitePage, job.job_id)}
        hosts = {host_of(link.address) for link in self._links.values()}
        self._paces = {host: Pace(engine, partial(open_fetch_at, host_label(host)), 0) for host in hosts}

    @property
    def _job(self) -> Job:
        return self._place.job

    def run(self) -> CheckResult | None:
        while waiting := sorted(id for id in self._links if id > self._round.last_page):
            if self._engine.clock() >= self._end:
                return self._go_on_at(self._engine.clock(), len(waiting))
            is_alone = self._has_session or any(pace.delay for pace in self._paces.values())
            if not self._visit(waiting[: 1 if is_alone else _BATCH], len(waiting)):
                return self._go_on_at(self._engine.clock() + _WAIT_FOR_MEMORY, len(waiting))
        while any(rows := retired(self._job, self._unlinked, self._engine.clock())):
            self._save(*rows)
        return self._finish()

    @property
    def _has_session(self) -> bool:
        """Each response may then replace the session, so documents go one by one."""
        settings = self._job.settings
        return bool(settings.cookies) or any(name.lower() == "cookie" for name in settings.headers)

    @property
    def _unlinked(self) -> list[SitePage]:
        return [page for page in self._pages.values() if page.id not in self._links]

    def _visit(self, ids: list[str], waiting: int) -> bool:
        """Returns False if there was no memory for even the first."""
        job, now = self._job, self._engine.clock()
        pages = [self._pages.get(id) or self._new_page(id) for id in ids]
        visits = [each for each in takewhile(bool, self._engine.in_parallel(self._visit_one, pages)) if each]
        if not visits:
            return False
        round, cookies = self._round, job.site_cookies
        put: list[Row] = []
        for old, visited in zip(pages, visits, strict=False):
            assert visited.page
            link = self._links[old.id]
            page = visited.page.but(last_title=link.label or None)
            is_quiet = visited.change is None or visited.change.rules is not None
            put += replaced_versions(job, old, page, now, quietly=is_quiet)
            put += [visited.change] if visited.change else []
            put += [page] if page != old or not old.revision else []
            is_newly_stuck = old.failures < job.settings.failures_to_alert <= page.failures
            round = round.but(
                has_changes=round.has_changes or visited.change is not None,
                has_newly_lost=round.has_newly_lost or (is_newly_stuck and (link.is_sure or bool(page.baseline))),
            )
            if self._has_session and job.settings.method == "GET" and is_own_origin(job.settings, link.address):
                cookies = visited.site_cookies or cookies
        done = len(visits)
        self._round = round.but(last_page=ids[done - 1], visited=round.visited + done, queued=waiting - done)
        if put or cookies != job.site_cookies:
            self._save(put, [], site_cookies=cookies)
        return True

    def _new_page(self, id: str) -> SitePage:
        """A new link is the page's own change. Its document is news too where the page's alert may not come."""
        settings = self._job.settings
        is_news = bool(settings.text_appears or settings.goal or settings.tracks_fields)
        return SitePage(job_id=self._job.job_id, id=id, address=self._links[id].address, is_news=is_news)

    def _visit_one(self, page: SitePage) -> PageVisit | None:
        link, now = self._links[page.id], self._engine.clock()
        if page.state == "elsewhere" and not link.is_sure and now - (page.missing_since or 0) < _ASK_AGAIN_AFTER:
            return PageVisit("passed", page)
        compared = page if page.revision else self._following_on(page, link)
        try:
            pending = check_document(
                self._engine, self._job, compared, link, self._paces[host_of(link.address)].open_fetch
            )
        except Postponed:
            return None
        error = pending.error
        if error is None:
            visited = Visitor(self._engine, self._job, compared, True).present(pending, link.address, None)
            assert visited.page
            visited.page = visited.page.but(failures=0, error=None, last_seen_at=None)
        elif error.code == NOT_A_DOCUMENT and not (link.is_sure or page.baseline):
            visited = PageVisit("passed", page.but(state="elsewhere", missing_since=now, failures=0, error=None))
        else:
            unseen = page.but(is_news=not page.baseline, removed_at=None, last_seen_at=page_last_seen(self._job, page))
            visited = PageVisit("failed", failed_again(unseen, self._job, error))
        visited.site_cookies = pending.outcome.job.site_cookies
        return visited

    def _following_on(self, page: SitePage, link: DocumentLink) -> SitePage:
        """A link that keeps its words and gets a new address leads to the next edition, so the two are compared."""
        known = [each for each in self._pages.values() if each.last_title == link.label and not each.removed_at]
        labels = Counter(each.label for each in self._links.values())
        if labels[link.label] != 1 or len(known) != 1 or known[0].id in self._links or not known[0].baseline:
            return page
        return page.but(baseline=known[0].baseline.but(etag=None, last_modified=None, read_at=0))

    def _save(self, put: list[Row], remove: list[Row], **changes: object) -> None:
        written = self._place.save(self._round, put, remove, **changes)
        self._pages |= {row.id: row for row in written if isinstance(row, SitePage)}
        for row in remove:
            del self._pages[row.id]

    def _go_on_at(self, due: int, waiting: int) -> CheckResult | None:
        job = self._job
        progress = job.progress.but(round=self._round.but(queued=waiting))
        outcome = Outcome(job.but(due=due, progress=progress), self._engine.clock())
        return commit(self._engine, PendingCheck(outcome, outcome.report("watch.started")))

    def _finish(self) -> CheckResult | None:
        job, round, now = self._job, self._round, self._engine.clock()
        pages = [self._pages[id] for id in self._links if id in self._pages]
        # Links that came in mid-round may have been passed over, and the page's check has then asked for another.
        following = Round(started_at=now, stage="known", page_due=round.page_due) if job.repeats_round else None
        progress = job.progress.but(
            rounds=job.progress.rounds + 1,
            round=following,
            last_round_at=job.progress.last_round_at if len(pages) < len(self._links) else round.started_at,
            is_exploring=job.progress.is_exploring and len(pages) < len(self._links),
            pages=sum(page.baseline is not None for page in pages),
            warning=health.warning(self._linked, pages),
        )
        due = now if following else None if job.paused else round.page_due or next_slot(job, now)
        outcome = Outcome(job.but(progress=progress, due=due, repeats_round=False), now)
        self._tell_of_failures(outcome, pages)

        found = partial(rows_of, self._engine.state, FoundChange, job.job_id)
        alerts, quiet, report = Tally("document"), Tally("document"), outcome.report("watch.unchanged")
        for change in found(low=round_prefix(job.progress.rounds)) if round.has_changes else ():
            (quiet if change.withheld else alerts).add(change)
        if quiet.counts:
            report = outcome.record("watch.suppressed", all_pages=quiet.pages_by_edit(), **quiet.describe())
        if alerts.counts:
            outcome.job = outcome.job.but(last_change_at=now)
            report = outcome.record(
                "watch.changed", all_pages=alerts.pages_by_edit(), changed=True, **alerts.describe()
            )
        if (result := commit(self._engine, PendingCheck(outcome, report))) and round.has_changes:
            PacedWrites(self._engine).remove(list(found(high=round_prefix(progress.rounds))))
        return result

    def _tell_of_failures(self, outcome: Outcome, pages: list[SitePage]) -> None:
        """The job's own failures are its page's, so that a failure of the page is still news."""
        progress = outcome.job.progress
        failure = health.lasting_failure(self._linked, pages, outcome.job.settings.failures_to_alert)
        is_capped = self._linked.left_out > 0
        is_worse = self._round.has_newly_lost or (is_capped and not progress.told_of_limit)
        if failure and (is_worse or not progress.told_of_stuck_pages):
            outcome.record("watch.failing", error=failure.message, error_code=failure.code)
        elif progress.told_of_stuck_pages and not failure:
            outcome.record("watch.recovered", note="The linked documents are watched again, or their links are gone.")
        outcome.job = outcome.job.but(
            progress=progress.but(told_of_stuck_pages=failure is not None, told_of_limit=is_capped)
        )
