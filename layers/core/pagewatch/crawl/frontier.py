"""The addresses of a site that have been found and not yet visited."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from pagewatch.crawl.site_access import SiteAccess
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.rows import Job
from pagewatch.domain.site import Round
from pagewatch.domain.site_rows import QueuedAddress, SitePage
from pagewatch.engine import Engine
from pagewatch.page.site.addresses import key_parts, page_key
from pagewatch.page.site.crawl_order import Reach, crawl_order, reach_of
from pagewatch.store.protocols import MAX_WRITES
from pagewatch.store.queries import rows_of

_MOST_SINGLE_LOOKUPS = 300
"""For more addresses than this, reading all of the site's ids costs less than asking for each."""


@lru_cache(maxsize=4096)
def page_id(address: str) -> str:
    return fingerprint(page_key(address))


class Frontier:
    """Lasts for one slice of a round, while the queue itself outlasts a round that ends at `max_pages`.

    Queueing an address twice does no harm, so it need not commit with the job.
    """

    def __init__(self, engine: Engine, job: Job, access: SiteAccess) -> None:
        self._engine, self._job_id, self._access = engine, job.job_id, access
        self._is_exploring = job.progress.is_exploring
        self._known: set[str] = set()
        self._knows_all = False

    def queue(self, round: Round, addresses: list[str], *, is_news: bool) -> Round:
        """Returns the round with its count of queued addresses."""
        if not addresses:
            return round
        places = self._access.max_addresses - round.queued
        added, was_all = self._add(addresses, places, is_news=is_news and not self._is_exploring)
        return round.but(queued=round.queued + added, is_capped=round.is_capped or not was_all)

    def _add(self, addresses: Iterable[str], places: int, *, is_news: bool) -> tuple[int, bool]:
        """Queue as many of the new addresses as there are places for. Returns how many, and whether that was all."""
        unmet = (address for address in addresses if page_id(address) not in self._known)
        new = self._unknown({page_id(address): address for address in unmet if self._access.may_visit(address)})
        # A site can have any number of addresses that look endless. They must not take the places of its pages.
        ordered = sorted(crawl_order(new), key=lambda address: not self._access.bounds.watches(address))
        taken = [
            address
            for rank, address in enumerate(ordered[: max(places, 0)])
            if reach_of(address) < Reach.ENDLESS or rank < places - self._access.max_pages
        ]
        rows = [
            QueuedAddress(job_id=self._job_id, id=self._queue_id(address), address=address, is_news=is_news)
            for address in taken
        ]
        self._engine.in_parallel(self._insert, [rows[at : at + MAX_WRITES] for at in range(0, len(rows), MAX_WRITES)])
        self._known.update(map(page_id, taken))
        return len(taken), len(taken) == len(new)

    def expect(self, count: int) -> None:
        """Prepare for a sitemap with this many addresses."""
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

    def _insert(self, rows: Sequence[QueuedAddress]) -> None:
        if not self._engine.state.commit(rows):  # Another worker has queued some of them.
            for row in rows:
                self._engine.state.commit([row])
