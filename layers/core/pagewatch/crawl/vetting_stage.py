"""The stages that judge a site's known pages again, after an edit or an upgrade has changed which links are followed.

They read the links in the stored versions, and ask the site for nothing. So a known address that only acting links
lead to is not requested once more, and a link that was there before is no news when it is first followed.
"""

from __future__ import annotations

import contextlib

from pagewatch.check.snapshot import load_snapshot
from pagewatch.crawl.checkpoint import Checkpoint
from pagewatch.crawl.frontier import Frontier
from pagewatch.crawl.site_access import SiteAccess, page_id
from pagewatch.domain.site_rows import DoubtedPage, SitePage
from pagewatch.engine import Engine
from pagewatch.errors import TooLarge
from pagewatch.page.parsed import Page
from pagewatch.sites.page_links import PageLinks
from pagewatch.store.queries import just_after

_PAGES_IN_A_STEP = 30


class VettingStages:
    def __init__(self, engine: Engine, place: Checkpoint, access: SiteAccess, frontier: Frontier) -> None:
        self._engine, self._place, self._access, self._frontier = engine, place, access, frontier

    def doubt_next(self) -> None:
        round, job = self._place.round, self._place.job
        last_page, links = self._next_links()
        self._frontier.expect(job.progress.pages)
        plain = [link for each in links for link in each.plain]
        round = self._frontier.queue(round, plain, is_news=False)
        acting = {page_id(link) for each in links for link in each.acting if self._access.may_visit(link)}
        doubted = self._frontier.doubt(acting - {page_id(self._access.start.address), *map(page_id, plain)})
        round = round.but(last_page=last_page, has_doubts=round.has_doubts or doubted)
        self._place.save(round if last_page else round.but(stage="vouching" if round.has_doubts else "sitemaps"))

    def vouch_next(self) -> None:
        last_page, links = self._next_links()
        self._frontier.vouch(link for each in links for link in each.plain)
        self._place.save(self._place.round.but(last_page=last_page, stage="vouching" if last_page else "sitemaps"))

    def _next_links(self) -> tuple[str, list[PageLinks]]:
        """Of the next few pages, with the id of the last. That is empty when no page is left."""
        low, job_id = just_after(self._place.round.last_page), self._place.job.job_id
        pages = self._engine.state.rows(SitePage, job_id, low=low, limit=_PAGES_IN_A_STEP)
        return pages[-1].id if pages else "", self._engine.in_parallel(self._stored_links, pages)

    def _stored_links(self, page: SitePage) -> PageLinks:
        is_out_of_place = page.copy_of is not None and page.leads_deeper
        if page.baseline and self._access.may_visit(page.address) and not is_out_of_place:
            stored = load_snapshot(self._engine.blobs, page.job_id, page.baseline.version)
            with contextlib.suppress(TooLarge):
                return self._access.links(Page(stored.document)) if stored else PageLinks([], {})
        return PageLinks([], {})


def is_doubted(engine: Engine, place: Checkpoint, page: SitePage) -> bool:
    return place.round.has_doubts and engine.state.get(DoubtedPage, page.job_id, page.id) is not None
