"""A site's round, done in slices so that no worker runs for long.

A round reads robots.txt and the sitemaps, visits the known pages and then the new ones, and ends in one event. Each
batch of pages commits together with the job, which holds the round's place. So a crash repeats one batch at most, and
of two workers on one round only one gets on.
"""

from __future__ import annotations

from collections.abc import Callable

from pagewatch.check import decide
from pagewatch.check.comparison import as_failure
from pagewatch.check.pipeline import CheckResult, PendingCheck, commit
from pagewatch.crawl.checkpoint import Checkpoint, LostRace
from pagewatch.crawl.frontier import Frontier
from pagewatch.crawl.pace import Pace
from pagewatch.crawl.page_stages import PageStages
from pagewatch.crawl.page_visit import round_prefix
from pagewatch.crawl.round_end import end_round
from pagewatch.crawl.site_access import OpenFetch, SiteAccess, start_address
from pagewatch.crawl.sitemap_stage import SitemapStage
from pagewatch.crawl.start_page import locate_start
from pagewatch.domain.rows import Job
from pagewatch.domain.site import Round
from pagewatch.domain.site_rows import FoundChange, IndexedSitemap, SiteRobots
from pagewatch.engine import Engine
from pagewatch.errors import Postponed, StoreFailed
from pagewatch.notify.outcome import Outcome
from pagewatch.store.protocols import MAX_WRITES


def continue_round(engine: Engine, job: Job, open_fetch: OpenFetch) -> CheckResult | None:
    """Start a round or go on with one. Until it ends, the report is `watch.started`.

    Returns None if another writer came first.
    """
    place, started = Checkpoint(engine.state, job), engine.clock()
    try:
        return commit(engine, _run_slice(engine, place, Pace(engine, open_fetch)))
    except LostRace:
        return None
    except (StoreFailed, Postponed):
        raise
    except Exception as cause:  # noqa: BLE001 - As in a check, even our own fault must count as a failure.
        error = as_failure(cause, job)
        outcome, report = decide.failed(place.job, error, started, engine.clock())
        return commit(engine, PendingCheck(outcome, report, error=error))


def _run_slice(engine: Engine, place: Checkpoint, pace: Pace) -> PendingCheck:
    begins = place.job.progress.round is None
    access = _begin(engine, place, pace) if begins else _resume(engine, place.job)
    pace.keep_delay(access.robots.crawl_delay, has_just_asked=begins)
    frontier = Frontier(engine, place.job, access)
    pages = PageStages(engine, place, access, frontier, pace)
    steps: dict[str, Callable[[], None]] = {
        "tidying": lambda: _tidy(engine, place, access, frontier),
        "sitemaps": SitemapStage(engine, place, access, frontier, pace).read_next,
        "known": pages.visit_known,
        "new": pages.visit_new,
    }
    while place.round.stage != "ending":
        if not pace.has_time:
            outcome = Outcome(place.job.but(due=pace.next_slice_at), engine.clock())
            return PendingCheck(outcome, outcome.report("watch.started"))
        steps[place.round.stage]()
    return end_round(engine, place.job, place.round)


def _begin(engine: Engine, place: Checkpoint, pace: Pace) -> SiteAccess:
    job = place.job
    start, text = locate_start(engine, job, pace.open_fetch)
    stored = engine.state.get(SiteRobots, job.job_id) or SiteRobots(job_id=job.job_id, text="")
    place.save(
        Round(started_at=engine.clock(), queued=job.progress.queued),
        [stored.but(text=text)] if text != stored.text else [],
        progress=job.progress.but(start=start),
        repeats_round=False,
    )
    return SiteAccess.of(job.settings, start, text)


def _resume(engine: Engine, job: Job) -> SiteAccess:
    robots = engine.state.get(SiteRobots, job.job_id)
    return SiteAccess.of(job.settings, job.progress.start or start_address(job.settings), robots.text if robots else "")


def _tidy(engine: Engine, place: Checkpoint, access: SiteAccess, frontier: Frontier) -> None:
    """The changes of earlier rounds are in history by now."""
    job = place.job
    for kind in (FoundChange, IndexedSitemap):
        if old := engine.state.rows(kind, job.job_id, high=round_prefix(job.progress.rounds), limit=MAX_WRITES):
            engine.state.commit(remove=old)
            return
    place.save(frontier.queue(place.round, [access.start], is_news=False).but(stage="sitemaps"))
