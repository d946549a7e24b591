"""The stages of a round that visit pages, one batch in each step: first the known pages, then the new ones."""

from __future__ import annotations

from itertools import takewhile

from pagewatch.check.sightings import page_last_seen
from pagewatch.crawl.acting_links import ActingLinks
from pagewatch.crawl.checkpoint import Checkpoint
from pagewatch.crawl.copies import Copies
from pagewatch.crawl.frontier import Frontier
from pagewatch.crawl.pace import Pace, eased, is_refusal
from pagewatch.crawl.paced_writes import PacedWrites
from pagewatch.crawl.page_versions import replaced_versions
from pagewatch.crawl.page_visit import PageVisit, visit
from pagewatch.crawl.round_report import with_skipped
from pagewatch.crawl.site_access import SiteAccess, page_id
from pagewatch.crawl.start_page import require_healthy_start
from pagewatch.crawl.trials import NeedsOwnTurn, Trials
from pagewatch.crawl.vetting_stage import is_doubted
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import Row
from pagewatch.domain.site import Round
from pagewatch.domain.site_rows import QueuedAddress, SitePage
from pagewatch.engine import Engine
from pagewatch.errors import Postponed, SiteFailed
from pagewatch.sites.crawl_order import Reach, reach_of
from pagewatch.store.queries import just_after

_MAX_SPARE_PAGES = 30
_TRIES_AT_A_429 = 3
_ALONE_AFTER_A_RENDER = 20
"""After a render, this many pages are visited one at a time, as they may well need one too."""


class PageStages:
    def __init__(
        self, engine: Engine, place: Checkpoint, access: SiteAccess, frontier: Frontier, pace: Pace, writes: PacedWrites
    ) -> None:
        self._engine, self._place, self._access, self._frontier, self._pace = engine, place, access, frontier, pace
        self._writes, self._acting = writes, ActingLinks(engine, place.job.job_id, access, writes)
        self._has_progressed = False
        self._alone_for = (place.round.alone_for or _ALONE_AFTER_A_RENDER) if place.job.tries_browser else 0

    @property
    def _batch_size(self) -> int:
        # The start page has the site's menus, which show what acts before a sitemap leads there.
        job = self._place.job
        is_first_look = self._access.has_credentials and not (job.progress.pages or self._place.round.visited)
        return 1 if self._alone_for or is_first_look else self._pace.batch_size(job)

    def visit_known(self) -> None:
        low = just_after(self._place.round.last_page)
        job = self._place.job
        if pages := self._engine.state.rows(SitePage, job.job_id, low=low, limit=self._batch_size):
            self._visit(pages, [])
        else:
            self._place.save(self._place.round.but(stage="new"))

    def visit_new(self) -> None:
        round, job = self._place.round, self._place.job
        places = min(self._access.max_pages - round.places, self._access.max_addresses - round.visited)
        queued = self._frontier.next(max(min(self._batch_size, places), 1))
        if not queued:
            self._place.save(round.but(stage="ending", queued=0))
            return
        if places <= 0:
            self._make_place_or_end(queued[0].address)
            return
        ids = [page_id(each.address) for each in queued]
        # Two forms of one address can both have been queued, by workers that did not know of each other.
        if twins := [each for at, each in enumerate(queued) if ids[at] in ids[:at] or self._is_known(ids[at])]:
            self._place.save(round.but(queued=round.queued - len(twins)), remove=twins)
            return
        pages = [
            SitePage(job_id=job.job_id, id=id, address=each.address, is_news=each.is_news)
            for id, each in zip(ids, queued, strict=True)
        ]
        self._visit(pages, queued)

    def _make_place_or_end(self, address: str) -> None:
        round = self._place.round.but(is_capped=True)
        deserves_a_place = reach_of(address) < Reach.ENDLESS and self._access.bounds.watches(address)
        if deserves_a_place and round.spare_pages and round.visited < self._access.max_addresses:
            spare = self._engine.state.get(SitePage, self._place.job.job_id, round.spare_pages[0])
            self._place.save(
                round.but(spare_pages=round.spare_pages[1:], watched=round.watched - 1, places=round.places - 1),
                put=replaced_versions(self._place.job, spare, None, self._engine.clock()) if spare else [],
                remove=[spare] if spare else [],
            )
        else:
            self._place.save(round.but(stage="ending"))

    def _is_known(self, id: str) -> bool:
        return self._engine.state.get(SitePage, self._place.job.job_id, id) is not None

    def _visit(self, pages: list[SitePage], queued: list[QueuedAddress]) -> None:
        """`queued` are the rows that new pages come from, in the same order."""
        round = self._place.round
        if not (visits := self._visit_in_time(pages)):
            return
        if any(each.result in ("gone", "failed") for each in visits):
            # That may be the first sign of an outage. If so this raises, and the batch counts for nothing.
            require_healthy_start(self._engine, self._place.job, self._access, self._pace.open_fetch)

        job, copies = self._place.job, Copies(self._engine, self._place.job)
        put: list[Row] = []
        remove: list[Row] = list(queued[: len(visits)])
        cookies = visits[-1].site_cookies or job.site_cookies
        for old, visited in zip(pages, visits, strict=False):
            new = copies.settle(old, visited)
            self._acting.note(visited.acting)
            round = _counted(round, old, new, job.settings.failures_to_alert)
            # Where an old page is read for the first time, what it links to is as old as it is.
            fresh = [link for link in new.links if link not in visited.old_links]
            round = self._frontier.queue(round, fresh, is_news=bool(old.baseline or old.is_news), found_on=old.address)
            round = self._frontier.queue(
                round, [link for link in new.links if link in visited.old_links], is_news=False
            )
            round = round.but(trials=round.trials + visited.is_sample, renders=round.renders + visited.has_rendered)
            self._alone_for = _ALONE_AFTER_A_RENDER if visited.has_rendered else max(self._alone_for - 1, 0)
            put += [visited.template] if visited.template else []
            page = new.page.but(links_hash=None) if new.page and new.links and round.is_capped else new.page
            is_quiet = bool(page and page.baseline) and (new.change is None or new.change.rules is not None)
            is_unseen = page is not None and bool(page.failures or page.removed_at)
            page = page and page.but(last_seen_at=page_last_seen(job, old) if is_unseen else None)
            put += replaced_versions(job, old, page, self._engine.clock(), quietly=is_quiet)
            put += [new.change.but(is_copy=new.result == "copy")] if new.change else []
            remove += [new.withdrawn] if new.withdrawn else []
            if page and (page != old or not old.revision or job.progress.has_unlisted_pages):
                put.append(page)
            elif page is None and old.revision:
                remove.append(old)
        copies.store(self._writes)
        place = {"queued": round.queued - len(visits)} if queued else {"last_page": pages[len(visits) - 1].id}
        round = round.but(was_slowed=round.was_slowed or self._pace.was_slowed, alone_for=self._alone_for, **place)
        self._place.save(
            round,
            put,
            remove,
            site_cookies=cookies,
            tries_browser=job.tries_browser and bool(self._alone_for),
            progress=job.progress.but(delay=self._pace.delay),
        )
        self._has_progressed = True

    def _visit_in_time(self, pages: list[SitePage]) -> list[PageVisit]:
        """The visits of the first pages, as far as the slice's time and the site's patience last."""
        places, refusals = self._access.max_pages - self._place.round.places, list[SiteFailed]()

        pages = pages[:places] if places > 0 else pages
        trials = Trials(self._engine, self._access, self._place.round.trials, is_alone=len(pages) == 1)

        def visit_one(page: SitePage) -> PageVisit | None:
            is_first = page is pages[0]
            if not is_first and (refusals or self._alone_for or not self._pace.has_time):
                return None
            if (action := self._acting.action_at(page.address)) or is_doubted(self._engine, self._place, page):
                return PageVisit("skipped", None, may_be_a_page=action is not None and not action.signs_out)
            if places <= 0 and page.baseline and not page.copy_of:  # The limit has been lowered.
                return PageVisit("capped", None)
            try:
                visited = visit(self._engine, self._place.job, self._access, page, self._pace.open_fetch, trials)
            except NeedsOwnTurn:
                self._alone_for = _ALONE_AFTER_A_RENDER
                return None
            except Postponed:
                if is_first:
                    raise
                return None  # The pages before it are kept, and it is the first of the next batch.
            error = visited.error
            if isinstance(error, SiteFailed) and is_refusal(error):
                if not (is_first and self._place.job.failures >= _TRIES_AT_A_429):
                    refusals.append(error)
                    return None
                self._pace.delay = eased(self._place.job.progress.delay // 2)  # It is this page that is refused.
            return visited

        attempted = self._engine.in_parallel(visit_one, pages)
        visits = [each for each in takewhile(bool, attempted) if each]
        if refusals and not (visits or self._has_progressed):
            raise refusals[0]
        if refusals:
            self._pace.back_off(refusals[0])
        return visits


def _counted(round: Round, page: SitePage, visited: PageVisit, stuck_after: int) -> Round:
    result = visited.result
    if result == "skipped":
        return with_skipped(round, [page.address] if page.baseline or visited.may_be_a_page else [])
    if result == "renewed":
        round = round.but(gone=round.gone - 1, watched=round.watched + 1)
    warning = visited.page and visited.page.baseline and visited.page.baseline.browser_warning
    is_stuck = result == "failed" and page.failures + 1 >= stuck_after
    is_lost = is_stuck and page.baseline is not None
    is_newly_lost = is_lost and page.failures < stuck_after
    error = f"{mask_secrets(page.address)}: {visited.error.message}"[:400] if visited.error else None
    is_spare = (
        result == "watched"
        and not visited.change
        and len(round.spare_pages) < _MAX_SPARE_PAGES
        and reach_of(page.address) >= Reach.ENDLESS
    )
    return round.but(
        spare_pages=[*round.spare_pages, page.id] if is_spare else round.spare_pages,
        visited=round.visited + 1,
        watched=round.watched + (result == "watched"),
        places=round.places + (result in ("watched", "gone") or (result == "failed" and page.baseline is not None)),
        gone=round.gone + (result == "gone"),
        failed=round.failed + (result == "failed"),
        stuck=round.stuck + is_stuck,
        lost=round.lost + is_lost,
        has_newly_lost=round.has_newly_lost or is_newly_lost,
        stuck_error=error if is_newly_lost or (is_stuck and not round.stuck) else round.stuck_error,
        has_session_ids=round.has_session_ids or result in ("session", "renewed"),
        is_capped=round.is_capped or result == "capped",
        page_error=round.page_error or error,
        browser_warning=round.browser_warning or (warning and f"{mask_secrets(page.address)}: {warning}"[:400]),
    )
