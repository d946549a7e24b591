"""Make, keep and withdraw the link that shows an event to someone with no key."""

from __future__ import annotations

from collections.abc import Callable

from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.shared_link import USUAL_DAYS, SharedLink, can_be_shared
from pagewatch.engine import MAX_COMMIT_TRIES, Engine, busy


def change_link(
    engine: Engine, entry: HistoryEntry, edit: Callable[[SharedLink | None], SharedLink]
) -> SharedLink | None:
    """Commit `edit(link)`, reading again after a lost race. None if the entry has expired meanwhile."""
    for _ in range(MAX_COMMIT_TRIES):
        if (link := edit(entry.share)) == entry.share or engine.state.commit([entry.but(share=link)]):
            return link
        if (stored := engine.state.get(HistoryEntry, entry.job_id, entry.id)) is None:
            return None
        entry = stored
    raise busy(entry.job_id)


def link_for_alert(engine: Engine, job: Job, entry: HistoryEntry) -> str | None:
    """Every attempt and every target gets the same link. It lasts no longer than the job keeps its history."""
    if not engine.public_url or not can_be_shared(entry.event):
        return None
    now, days = engine.clock(), min(USUAL_DAYS, job.settings.retention_days)

    def kept_or_new(link: SharedLink | None) -> SharedLink:
        return link if link and (link.opens(now) or link.token is None) else SharedLink.new(now, days)

    link = change_link(engine, entry, kept_or_new)
    return engine.public_url.rstrip("/") + link.path(entry.event) if link and link.token else None
