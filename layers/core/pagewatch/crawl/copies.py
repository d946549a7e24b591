"""Count a page once although several addresses show it.

A copy is still checked in every round, so that it alerts as soon as it says something of its own.
"""

from __future__ import annotations

from dataclasses import replace

from pagewatch.crawl.paced_writes import PacedWrites
from pagewatch.crawl.page_visit import PageVisit, round_prefix
from pagewatch.domain.rows import Job
from pagewatch.domain.site_rows import FoundChange, PageContent, SitePage
from pagewatch.engine import Engine
from pagewatch.sites.sameness import leads_deeper, without_session


class Copies:
    """Lasts for one batch, whose pages it is given in order."""

    def __init__(self, engine: Engine, job: Job) -> None:
        self._state, self._job = engine.state, job
        self._batch: dict[str, SitePage | None] = {}
        self._index: dict[str, PageContent | None] = {}
        self._claims: dict[str, str | None] = {}

    def settle(self, old: SitePage, visited: PageVisit) -> PageVisit:
        """The visit, with what follows if its page is a copy."""
        page = visited.page
        content = page.content if page and page.baseline else None
        if old.content and old.content != content and self._holder(old.content) == old.id:
            self._claims[old.content] = None
        if page and content and visited.result == "watched" and (content != old.content or page.copy_of):
            if original := self._original(content, page):
                visited = self._as_copy(visited, page, original)
            else:
                self._claims[content] = page.id
                visited = replace(visited, page=page.but(copy_of=None, leads_deeper=False))
        self._batch[visited.page.id if visited.page else old.id] = visited.page
        return visited

    def store(self, writes: PacedWrites) -> None:
        """An entry is believed only while its page agrees, so it need not commit with the batch."""
        rows = {
            content: self._index[content] or PageContent(job_id=self._job.job_id, id=content, page="")
            for content in self._claims
        }
        writes.put([row.but(page=page) for id, row in rows.items() if (page := self._claims[id]) and page != row.page])
        writes.remove([row for id, row in rows.items() if row.revision and not self._claims[id]])

    def _holder(self, content: str) -> str | None:
        if content not in self._index:
            self._index[content] = self._state.get(PageContent, self._job.job_id, content)
        entry = self._index[content]
        return self._claims.get(content, entry.page if entry else None)

    def _original(self, content: str, page: SitePage) -> SitePage | None:
        if (id := self._holder(content)) is None or id == page.id:
            return None
        other = self._batch[id] if id in self._batch else self._state.get(SitePage, page.job_id, id)
        if not (other and other.baseline and other.content == content):
            return None
        has_left = other.gone_in_round is not None or other.missing_since is not None
        return None if has_left and not _is_another_session(page, other) else other

    def _as_copy(self, visited: PageVisit, page: SitePage, original: SitePage) -> PageVisit:
        if _is_another_session(page, original):
            return self._in_another_session(page, original)
        # A site that answers every address with its home page makes new ones of that page's relative links.
        is_lost = leads_deeper(page.address, visited.links) if visited.links else page.leads_deeper
        return replace(
            visited,
            result="copy",
            page=page.but(copy_of=original.id, leads_deeper=is_lost),
            links=[] if is_lost else visited.links,
        )

    def _in_another_session(self, page: SitePage, original: SitePage) -> PageVisit:
        """Such addresses have no end, so none is kept, unless the known one has run out with its session."""
        if original.gone_in_round != self._job.progress.rounds:
            return PageVisit("session", None)
        removal = self._state.get(FoundChange, page.job_id, round_prefix(original.gone_in_round) + original.id)
        renewed = original.but(address=page.address, gone_in_round=None, missing_since=None, removed_at=None)
        return PageVisit("renewed", renewed, withdrawn=removal) if removal else PageVisit("session", None)


def _is_another_session(page: SitePage, other: SitePage) -> bool:
    return not page.revision and without_session(page.address) == without_session(other.address)
