"""Remember the addresses whose link says that they act, so that no other link or sitemap leads a round to them."""

from __future__ import annotations

from collections.abc import Mapping

from pagewatch.crawl.paced_writes import PacedWrites
from pagewatch.crawl.site_access import SiteAccess, page_id
from pagewatch.domain.site_rows import ActingAddress
from pagewatch.domain.time import DAY
from pagewatch.engine import Engine
from pagewatch.sites.action_guard import is_asked_for
from pagewatch.sites.actions import Action
from pagewatch.store.queries import rows_of

FORGET_AFTER = 30 * DAY
"""When no page has had such a link for this long."""
_NOTE_AGAIN_AFTER = 7 * DAY
_MAX_REMEMBERED = 5_000


class ActingLinks:
    """Lasts for one slice of a round."""

    def __init__(self, engine: Engine, job_id: str, access: SiteAccess, writes: PacedWrites) -> None:
        self._engine, self._job_id, self._access, self._writes = engine, job_id, access, writes
        rows = list(rows_of(engine.state, ActingAddress, job_id)) if access.has_credentials else []
        oldest = engine.clock() - FORGET_AFTER
        self._rows = {row.id: row for row in rows if row.seen_at > oldest}
        writes.remove([row for row in rows if row.id not in self._rows])

    def note(self, links: Mapping[str, Action]) -> None:
        now, changed = self._engine.clock(), []
        for address, action in links.items():
            if not self._access.binds_other_links(action) or not self._access.may_visit(address):
                continue
            row = self._rows.get(id := page_id(address))
            if now - row.seen_at > _NOTE_AGAIN_AFTER if row else len(self._rows) < _MAX_REMEMBERED:
                row = row or ActingAddress(job_id=self._job_id, id=id, seen_at=now)
                self._rows[id] = row.but(seen_at=now, signs_out=action.signs_out)
                changed.append(self._rows[id])
        self._writes.put(changed)

    def action_at(self, address: str) -> Action | None:
        if (row := self._rows.get(page_id(address))) is None:
            return None
        action = Action("A link to it acts.", signs_out=row.signs_out)
        return None if is_asked_for(self._access.guard, address, action) else action
