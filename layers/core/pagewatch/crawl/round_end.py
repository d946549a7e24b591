"""End a round: turn what its pages showed into events, and set the job up for the next round."""

from __future__ import annotations

from collections.abc import Iterator

from pagewatch.check import decide
from pagewatch.check.comparison import REQUEST_EDITED
from pagewatch.check.next_check import next_slot
from pagewatch.check.pipeline import PendingCheck
from pagewatch.crawl import round_report
from pagewatch.crawl.pace import eased
from pagewatch.crawl.page_visit import round_prefix
from pagewatch.crawl.side_effects import side_effects
from pagewatch.crawl.site_access import page_id
from pagewatch.domain.rows import Job
from pagewatch.domain.site import Round
from pagewatch.domain.site_rows import FoundChange, SitePage
from pagewatch.engine import Engine
from pagewatch.notify.outcome import Outcome
from pagewatch.store.queries import rows_of


def end_round(engine: Engine, job: Job, round: Round) -> PendingCheck:
    now, progress = engine.clock(), job.progress
    error, doubts_removals = round_report.site_failure(job, round, now), round_report.doubts_removals(job, round, now)
    alerts, quiet = _tallies(engine, job, round, doubts_removals=doubts_removals)

    is_exploring = progress.is_exploring and (not round.watched or round.is_outdated)
    sitemap_works = round.first_sitemap and not round.sitemap_error
    start_page = engine.state.get(SitePage, job.job_id, page_id(progress.start)) if progress.start else None
    progress = progress.but(
        title=start_page.title if start_page else None,
        rounds=progress.rounds + 1,
        round=None,
        last_round_at=progress.last_round_at if round.is_outdated else round.started_at,
        knows_sitemaps=progress.knows_sitemaps or not (round.missed_a_sitemap or round.sitemap_error),
        is_exploring=is_exploring,
        earlier=progress.earlier if is_exploring else None,
        delay=progress.delay if round.was_slowed else eased(progress.delay),
        pages=round.watched,
        queued=round.queued,
        removals_told=progress.removals_told if doubts_removals else progress.rounds,
        many_gone_since=(progress.many_gone_since or now) if doubts_removals else None,
        sitemap=round.first_sitemap if sitemap_works else progress.sitemap if error else None,
        sitemap_read_at=now if sitemap_works else progress.sitemap_read_at,
        warning=None if error else round_report.site_warning(job, round),
    )
    ended = job.but(
        progress=progress,
        tries_browser=job.tries_browser and bool(round.renders),
        last_change_at=now if alerts.counts else job.last_change_at,
    )
    outcome, report = decide.failed(ended, error, now, now) if error else (decide.recovered(ended, now), None)
    if not error:
        _tell_of_stuck_pages(outcome, round, has_recovered=job.failing)
    repeats = job.repeats_round or round.is_outdated
    # A failed round is not tried again early, as a failed check is, because it asks for every page.
    outcome.job = outcome.job.but(due=now if repeats else None if job.paused else next_slot(job, now))
    if quiet.counts:
        suppressed = outcome.record("watch.suppressed", all_pages=quiet.pages_by_edit(), **quiet.describe())
        report = report or suppressed
    if alerts.counts:
        details = alerts.describe() | ({"note": REQUEST_EDITED} if job.progress.is_exploring else {})
        report = outcome.record("watch.changed", all_pages=alerts.pages_by_edit(), changed=True, **details)
    return PendingCheck(outcome, report or outcome.report("watch.unchanged"), error=error)


def _tallies(
    engine: Engine, job: Job, round: Round, *, doubts_removals: bool
) -> tuple[round_report.Tally, round_report.Tally]:
    """The changes that alert, and those that do not. They are read twice, as their diffs may not fit in memory."""
    prefix = round_prefix(job.progress.rounds)

    def changes() -> Iterator[FoundChange]:
        found = rows_of(engine.state, FoundChange, job.job_id, low=prefix, high=f"{prefix}~")
        return (each for each in found if not (doubts_removals and each.page.change_type == "removed"))

    alerts, quiet = round_report.Tally(), round_report.Tally()
    effects = side_effects(engine, job.job_id, round, changes())
    for change in changes():
        if change.id not in effects.repeated:
            (quiet if change.withheld or change.id in effects.quiet else alerts).add(change)
    return alerts, quiet


def _tell_of_stuck_pages(outcome: Outcome, round: Round, *, has_recovered: bool) -> None:
    """The job itself stays healthy, so that a failure of the whole site is still news."""
    progress, failure = outcome.job.progress, round_report.lasting_failure(round)
    was_told = progress.told_of_stuck_pages and not has_recovered
    if failure and (round.has_newly_lost or not was_told):
        outcome.record("watch.failing", error=failure.message, error_code=failure.code)
    elif was_told and not failure:
        outcome.record("watch.recovered", note="The pages that kept failing can be read again, or are gone.")
    outcome.job = outcome.job.but(progress=progress.but(told_of_stuck_pages=failure is not None))
