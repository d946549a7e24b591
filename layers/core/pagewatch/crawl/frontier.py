"""The addresses of a site that have been found and not yet visited."""

from __future__ import annotations

from collections.abc import Iterable

from pagewatch.crawl.edits import News
from pagewatch.crawl.paced_writes import PacedWrites
from pagewatch.crawl.site_access import SiteAccess, page_id
from pagewatch.domain.rows import Job
from pagewatch.domain.site import Round
from pagewatch.domain.site_rows import DoubtedPage, QueuedAddress, SitePage
from pagewatch.engine import Engine
from pagewatch.sites.addresses import key_parts
from pagewatch.sites.crawl_order import Reach, crawl_order, reach_of
from pagewatch.store.queries import rows_of

_MOST_SINGLE_LOOKUPS = 300
"""For more addresses than this, reading all of the site's ids costs less than asking for each."""
_MOST_IN_A_STEP = 5_000
"""Of a sitemap's addresses. Writing that many takes half of a slice."""


class Frontier:
    """Lasts for one slice of a round, while the queue itself outlasts a round that ends at `max_pages`.

    Queueing an address twice does no harm, so it need not commit with the job.
    """

    def __init__(self, engine: Engine, job: Job, access: SiteAccess, writes: PacedWrites, news: News) -> None:
        self._engine, self._job_id, self._access = engine, job.job_id, access
        self._writes, self._news = writes, news
        self._known: set[str] = set()
        self._knows_all = False
        self._doubted: dict[str, DoubtedPage] | None = None

    def queue(self, round: Round, addresses: list[str], *, is_news: bool, found_on: str | None = None) -> Round:
        """Queue as many of the new addresses as there are places for. Returns the round with its count of them."""
        round, taken = self._with_places(round, addresses)
        return self._insert(round, taken, is_news, found_on)

    def queue_sitemap(self, round: Round, addresses: list[str], *, is_news: bool) -> tuple[Round, bool]:
        """Also returns whether it is done. If not, the same addresses are to be given again."""
        self.expect(len(addresses))
        if round.has_doubts:
            self.vouch(addresses)
        round, taken = self._with_places(round, addresses)
        return self._insert(round, taken[:_MOST_IN_A_STEP], is_news, None), len(taken) <= _MOST_IN_A_STEP

    def doubt(self, ids: set[str]) -> bool:
        """Note that acting links lead to these. Returns whether any of them is a known page."""
        state, unmet = self._engine.state, [id for id in ids if not self._knows_all or id in self._known]
        known = [id for id in unmet if state.get(SitePage, self._job_id, id)]
        new = [id for id in known if not state.get(DoubtedPage, self._job_id, id)]
        self._writes.put([DoubtedPage(job_id=self._job_id, id=id) for id in new])
        return bool(known)

    def vouch(self, addresses: Iterable[str]) -> None:
        """A plain link or a sitemap leads to these, so they are pages whatever other links do there."""
        if self._doubted is None:
            self._doubted = {row.id: row for row in rows_of(self._engine.state, DoubtedPage, self._job_id)}
        self._writes.remove([row for address in addresses if (row := self._doubted.pop(page_id(address), None))])

    def _with_places(self, round: Round, addresses: list[str]) -> tuple[Round, list[str]]:
        """The new addresses that there are places for, in order."""
        places = self._access.max_addresses - round.queued
        unmet = (address for address in addresses if page_id(address) not in self._known)
        new = self._unknown({page_id(address): address for address in unmet if self._access.may_visit(address)})
        # A site can have any number of addresses that look endless. They must not take the places of its pages.
        ordered = sorted(crawl_order(new), key=lambda address: not self._access.bounds.watches(address))
        taken = [
            address
            for rank, address in enumerate(ordered[: max(places, 0)])
            if reach_of(address) < Reach.ENDLESS or rank < places - self._access.max_pages
        ]
        return round.but(is_capped=True) if len(taken) < len(new) else round, taken

    def _insert(self, round: Round, addresses: list[str], is_news: bool, found_on: str | None) -> Round:
        if not addresses:
            return round
        news = self._news.among(addresses, found_on) if is_news else set()
        self._writes.put(
            [
                QueuedAddress(job_id=self._job_id, id=self._queue_id(address), address=address, is_news=address in news)
                for address in addresses
            ]
        )
        self._known.update(map(page_id, addresses))
        return round.but(queued=round.queued + len(addresses))

    def expect(self, count: int) -> None:
        """Prepare for this many addresses."""
        if count > _MOST_SINGLE_LOOKUPS and not self._knows_all:
            state = self._engine.state
            self._known.update(page.id for page in rows_of(state, SitePage, self._job_id))
            self._known.update(queued.id.partition(".")[2] for queued in rows_of(state, QueuedAddress, self._job_id))
            self._knows_all = True

    def next(self, count: int) -> list[QueuedAddress]:
        return self._engine.state.rows(QueuedAddress, self._job_id, limit=count)

    def _unknown(self, by_id: dict[str, str]) -> list[str]:
        if not self._knows_all:
            stored = self._engine.in_parallel(lambda pair: self._is_stored(*pair), list(by_id.items()))
            self._known.update(id for id, is_stored in zip(by_id, stored, strict=True) if is_stored)
        return [address for id, address in by_id.items() if id not in self._known]

    def _is_stored(self, id: str, address: str) -> bool:
        state = self._engine.state
        return bool(
            state.get(SitePage, self._job_id, id) or state.get(QueuedAddress, self._job_id, self._queue_id(address))
        )

    def _queue_id(self, address: str) -> str:
        """Pages to watch come before those that are only passed through. Then ordinary ones, then shallow ones."""
        depth = min(key_parts(address)[1].count("/"), 99)
        return f"{int(not self._access.bounds.watches(address))}{reach_of(address):d}{depth:02d}.{page_id(address)}"
