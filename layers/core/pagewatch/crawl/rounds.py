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
from pagewatch.crawl.edits import News
from pagewatch.crawl.frontier import Frontier
from pagewatch.crawl.pace import Pace
from pagewatch.crawl.paced_writes import PacedWrites
from pagewatch.crawl.page_stages import PageStages
from pagewatch.crawl.page_visit import round_prefix
from pagewatch.crawl.round_end import end_round
from pagewatch.crawl.site_access import OpenFetch, SiteAccess, SiteStart
from pagewatch.crawl.sitemap_stage import SitemapStage
from pagewatch.crawl.start_page import locate_start
from pagewatch.crawl.trials import is_forgotten
from pagewatch.crawl.vetting_stage import VettingStages
from pagewatch.domain.rows import Job
from pagewatch.domain.site import Round
from pagewatch.domain.site_rows import DoubtedPage, FoundChange, IndexedSitemap, PageTemplate, SiteRobots
from pagewatch.engine import Engine
from pagewatch.errors import Postponed, StoreFailed
from pagewatch.notify.outcome import Outcome
from pagewatch.store.protocols import LAST_ID, MAX_WRITES
from pagewatch.store.queries import rows_of


def continue_round(engine: Engine, job: Job, open_fetch: OpenFetch) -> CheckResult | None:
    """Start a round or go on with one. Until it ends, the report is `watch.started`.

    Returns None if another writer came first.
    """
    place, started = Checkpoint(engine.state, job), engine.clock()
    pace = Pace(engine, open_fetch, job.progress.delay)
    try:
        return commit(engine, _run_slice(engine, place, pace))
    except LostRace:
        return None
    except (StoreFailed, Postponed):
        raise
    except Exception as cause:  # noqa: BLE001 - As in a check, even our own fault must count as a failure.
        error = as_failure(cause, job)
        # A site that refuses every request has said nothing about its rate.
        learnt = place.job.but(progress=place.job.progress.but(delay=pace.delay)) if pace.was_answered else place.job
        outcome, report = decide.failed(learnt, error, started, engine.clock())
        return commit(engine, PendingCheck(outcome, report, error=error))


def _run_slice(engine: Engine, place: Checkpoint, pace: Pace) -> PendingCheck:
    begins = place.job.progress.round is None
    access = _begin(engine, place, pace) if begins else _resume(engine, place.job)
    pace.keep_crawl_delay(access.robots.crawl_delay, has_just_asked=begins)
    writes = PacedWrites(engine)
    frontier = Frontier(engine, place.job, access, writes, News(place.job.progress, access, pace.open_fetch))
    vetting = VettingStages(engine, place, access, frontier)
    pages = PageStages(engine, place, access, frontier, pace, writes)
    steps: dict[str, Callable[[], None]] = {
        "tidying": lambda: _tidy(engine, place, access, frontier, writes),
        "doubting": vetting.doubt_next,
        "vouching": vetting.vouch_next,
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
        progress=job.progress.but(
            start=start.address,
            root=start.root if start.root != start.address else None,
            starts_at_sitemap=start.is_sitemap,
            delay=pace.delay,
        ),
        repeats_round=False,
    )
    return SiteAccess.of(job.settings, start, text)


def _resume(engine: Engine, job: Job) -> SiteAccess:
    robots = engine.state.get(SiteRobots, job.job_id)
    return SiteAccess.of(job.settings, SiteStart.of(job), robots.text if robots else "")


def _tidy(engine: Engine, place: Checkpoint, access: SiteAccess, frontier: Frontier, writes: PacedWrites) -> None:
    """The changes of earlier rounds are in history by now."""
    progress = place.job.progress
    earlier = round_prefix(progress.rounds)
    for kind, high in ((FoundChange, earlier), (IndexedSitemap, earlier), (DoubtedPage, LAST_ID)):
        if old := engine.state.rows(kind, place.job.job_id, high=high, limit=MAX_WRITES):
            writes.remove(old)
            return
    templates = rows_of(engine.state, PageTemplate, place.job.job_id)
    writes.remove([template for template in templates if is_forgotten(template, engine.clock())])
    round = frontier.queue(place.round, [] if access.start.is_sitemap else [access.start.address], is_news=False)
    knows_its_links = progress.link_rules == access.link_rules and not (progress.earlier and progress.earlier.was_full)
    place.save(
        round.but(stage="sitemaps" if knows_its_links else "doubting"),
        progress=progress.but(link_rules=access.link_rules),
    )
