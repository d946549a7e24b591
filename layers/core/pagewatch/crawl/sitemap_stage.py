"""The stage of a round that reads the site's sitemaps, one in each step, and queues the pages in them."""

from __future__ import annotations

from pagewatch.crawl.checkpoint import Checkpoint
from pagewatch.crawl.frontier import Frontier
from pagewatch.crawl.pace import Pace, is_refusal
from pagewatch.crawl.page_visit import round_prefix
from pagewatch.crawl.round_report import with_skipped
from pagewatch.crawl.site_access import MAX_SITEMAPS, SiteAccess
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.site_rows import IndexedSitemap
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, SiteFailed, TooLarge, Unreadable
from pagewatch.store.protocols import MAX_WRITES
from pagewatch.store.queries import rows_of

_ROUNDS_TO_KNOW_SITEMAPS = 3


class SitemapStage:
    def __init__(self, engine: Engine, place: Checkpoint, access: SiteAccess, frontier: Frontier, pace: Pace) -> None:
        self._engine, self._place, self._access, self._frontier, self._pace = engine, place, access, frontier, pace

    def read_next(self) -> None:
        round, job = self._place.round, self._place.job
        if (address := self._next_sitemap()) is None:
            self._place.save(round.but(stage="known"))
            return
        try:
            pages, acting, more = self._access.sitemap(address, self._pace.open_fetch)
        except (SiteFailed, Unreadable, TooLarge, BadRequest) as error:
            is_passing = isinstance(error, SiteFailed) and ((error.site_status or 500) >= 500 or is_refusal(error))
            round = round.but(missed_a_sitemap=round.missed_a_sitemap or is_passing)
            is_guess = address in self._access.guessed_sitemaps and address not in self._access.robots.sitemaps
            if not is_guess or address in (job.progress.sitemap, self._access.start.address):
                round = round.but(
                    sitemap_error=f"The sitemap {mask_secrets(address)} cannot be read. {error.message}"[:400]
                )
        else:
            self._note_sitemaps(more)
            is_news = job.progress.knows_sitemaps or job.progress.rounds >= _ROUNDS_TO_KNOW_SITEMAPS
            round, is_done = self._frontier.queue_sitemap(self._place.round, pages, is_news=is_news)
            if not is_done:
                self._place.save(round)
                return
            missed = [page for page, action in acting.items() if not action.signs_out]
            round = with_skipped(round, list(filter(self._access.bounds.watches, missed)))
            round = round.but(first_sitemap=round.first_sitemap or address)
        self._place.save(round.but(sitemaps_read=round.sitemaps_read + 1))

    def _next_sitemap(self) -> str | None:
        first, read = self._access.first_sitemaps, self._place.round.sitemaps_read
        if read < len(first):
            return first[read]
        row = self._engine.state.get(IndexedSitemap, self._place.job.job_id, self._sitemap_id(read - len(first)))
        return row.address if row else None

    def _note_sitemaps(self, addresses: list[str]) -> None:
        """Each is noted once, so an index that is read again after a crash, or that names itself, adds nothing."""
        if not addresses:
            return
        job_id = self._place.job.job_id
        noted = rows_of(self._engine.state, IndexedSitemap, job_id, low=self._sitemap_id(0))
        known = {*self._access.first_sitemaps, *(row.address for row in noted)}
        new = [address for address in addresses if address not in known][: max(MAX_SITEMAPS - len(known), 0)]
        while new:
            count, some, new = self._place.round.indexed_sitemaps, new[: MAX_WRITES - 1], new[MAX_WRITES - 1 :]
            rows = [
                IndexedSitemap(job_id=job_id, id=self._sitemap_id(count + n), address=each)
                for n, each in enumerate(some)
            ]
            self._place.save(self._place.round.but(indexed_sitemaps=count + len(rows)), rows)

    def _sitemap_id(self, place: int) -> str:
        return f"{round_prefix(self._place.job.progress.rounds)}{place:04d}"
