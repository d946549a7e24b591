"""End a round: turn what its pages showed into events, and set the job up for the next round."""

from __future__ import annotations

from pagewatch.check import decide
from pagewatch.check.comparison import REQUEST_EDITED
from pagewatch.check.next_check import next_slot
from pagewatch.check.pipeline import PendingCheck
from pagewatch.crawl import round_report
from pagewatch.crawl.page_visit import round_prefix
from pagewatch.domain.rows import Job
from pagewatch.domain.site import Round
from pagewatch.domain.site_rows import FoundChange
from pagewatch.engine import Engine
from pagewatch.store.queries import rows_of


def end_round(engine: Engine, job: Job, round: Round) -> PendingCheck:
    now, progress = engine.clock(), job.progress
    error, doubts_removals = round_report.site_failure(job, round, now), round_report.doubts_removals(job, round, now)
    alerts, quiet = round_report.Tally(), round_report.Tally()
    prefix = round_prefix(progress.rounds)
    for change in rows_of(engine.state, FoundChange, job.job_id, low=prefix, high=f"{prefix}~"):
        if not (doubts_removals and change.page.change_type == "removed"):
            (quiet if change.withheld else alerts).add(change)

    sitemap_works = round.first_sitemap and not round.sitemap_error
    progress = progress.but(
        rounds=progress.rounds + 1,
        round=None,
        knows_sitemaps=progress.knows_sitemaps or not (round.missed_a_sitemap or round.sitemap_error),
        is_exploring=progress.is_exploring and (not round.watched or round.is_outdated),
        pages=round.watched,
        queued=round.queued,
        removals_told=progress.removals_told if doubts_removals else progress.rounds,
        many_gone_since=(progress.many_gone_since or now) if doubts_removals else None,
        sitemap=round.first_sitemap if sitemap_works else progress.sitemap if error else None,
        sitemap_read_at=now if sitemap_works else progress.sitemap_read_at,
        warning=None if error else round_report.site_warning(job, round),
    )
    ended = job.but(progress=progress, last_change_at=now if alerts.counts else job.last_change_at)
    outcome, report = decide.failed(ended, error, now, now) if error else (decide.recovered(ended, now), None)
    repeats = job.repeats_round or round.is_outdated
    # A failed round is not tried again early, as a failed check is, because it asks for every page.
    outcome.job = outcome.job.but(due=now if repeats else None if job.paused else next_slot(job, now))
    if quiet.counts:
        suppressed = outcome.record("watch.suppressed", **quiet.describe())
        report = report or suppressed
    if alerts.counts:
        details = alerts.describe() | ({"note": REQUEST_EDITED} if job.progress.is_exploring else {})
        report = outcome.record("watch.changed", changed=True, **details)
    return PendingCheck(outcome, report or outcome.report("watch.unchanged"), error=error)
