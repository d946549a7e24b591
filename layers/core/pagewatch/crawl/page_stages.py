"""The stages of a round that visit pages, one batch in each step: first the known pages, then the new ones."""

from __future__ import annotations

from http import HTTPStatus
from itertools import takewhile

from pagewatch.crawl.checkpoint import Checkpoint
from pagewatch.crawl.frontier import Frontier, page_id
from pagewatch.crawl.pace import Pace
from pagewatch.crawl.page_versions import replaced_versions
from pagewatch.crawl.page_visit import PageVisit, visit
from pagewatch.crawl.site_access import SiteAccess
from pagewatch.crawl.start_page import require_healthy_start
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import Row
from pagewatch.domain.site import Round
from pagewatch.domain.site_rows import QueuedAddress, SitePage
from pagewatch.engine import Engine
from pagewatch.errors import Postponed, SiteFailed
from pagewatch.page.site.crawl_order import Reach, reach_of
from pagewatch.store.queries import just_after

_MAX_SPARE_PAGES = 30
_TRIES_AT_A_429 = 3


class PageStages:
    def __init__(self, engine: Engine, place: Checkpoint, access: SiteAccess, frontier: Frontier, pace: Pace) -> None:
        self._engine, self._place, self._access, self._frontier, self._pace = engine, place, access, frontier, pace
        self._has_progressed = False

    def visit_known(self) -> None:
        low = just_after(self._place.round.last_page)
        if pages := self._engine.state.rows(
            SitePage, self._place.job.job_id, low=low, limit=self._pace.batch_size(self._place.job)
        ):
            self._visit(pages, [])
        else:
            self._place.save(self._place.round.but(stage="new"))

    def visit_new(self) -> None:
        round, job = self._place.round, self._place.job
        places = min(self._access.max_pages - round.places, self._access.max_addresses - round.visited)
        queued = self._frontier.next(max(min(self._pace.batch_size(self._place.job), places), 1))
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
                put=replaced_versions(spare, None, self._engine.clock()) if spare else [],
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

        put: list[Row] = [each.change for each in visits if each.change]
        remove: list[Row] = list(queued[: len(visits)])
        for old, new in zip(pages, visits, strict=False):
            round = _counted(round, old, new)
            # Where an old page is read for the first time, what it links to is as old as it is.
            round = self._frontier.queue(round, new.links, is_news=bool(old.baseline or old.is_news))
            page = new.page.but(links_hash=None) if new.page and new.links and round.is_capped else new.page
            is_quiet = bool(page and page.baseline) and (new.change is None or new.change.rules is not None)
            put += replaced_versions(old, page, self._engine.clock(), quietly=is_quiet)
            if page and (page != old or not old.revision):
                put.append(page)
            elif page is None and old.revision:
                remove.append(old)
        place = {"queued": round.queued - len(visits)} if queued else {"last_page": pages[len(visits) - 1].id}
        self._place.save(
            round.but(**place), put, remove, site_cookies=visits[-1].site_cookies or self._place.job.site_cookies
        )
        self._has_progressed = True

    def _visit_in_time(self, pages: list[SitePage]) -> list[PageVisit]:
        """The visits of the first pages, as far as the slice's time and the site's patience last."""
        places, refusals = self._access.max_pages - self._place.round.places, list[SiteFailed]()

        def visit_one(page: SitePage) -> PageVisit | None:
            is_first = page is pages[0]
            if not is_first and (refusals or not self._pace.has_time):
                return None
            if places <= 0 and page.baseline:  # The limit has been lowered.
                return PageVisit("capped", None)
            try:
                visited = visit(self._engine, self._place.job, self._access, page, self._pace.open_fetch)
            except Postponed:
                if is_first:
                    raise
                return None  # The pages before it are kept, and it is the first of the next batch.
            error = visited.error
            gives_up = is_first and self._place.job.failures >= _TRIES_AT_A_429
            if isinstance(error, SiteFailed) and error.site_status == HTTPStatus.TOO_MANY_REQUESTS and not gives_up:
                refusals.append(error)
                return None
            return visited

        attempted = self._engine.in_parallel(visit_one, pages[:places] if places > 0 else pages)
        visits = [each for each in takewhile(bool, attempted) if each]
        if refusals and not (visits or self._has_progressed):
            raise refusals[0]
        if refusals:
            self._pace.back_off(refusals[0])
        return visits


def _counted(round: Round, page: SitePage, visited: PageVisit) -> Round:
    result = visited.result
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
        canonical_elsewhere=round.canonical_elsewhere + (result == "canonical"),
        is_capped=round.is_capped or result == "capped",
        page_error=round.page_error or error,
    )
