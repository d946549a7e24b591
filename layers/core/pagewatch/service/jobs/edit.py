"""The actions `update` and `preview`: settings laid over a job's own."""

from __future__ import annotations

from base64 import b64encode
from typing import Any

from pagewatch.check.linked_documents import links_in
from pagewatch.check.next_check import next_slot
from pagewatch.check.observe import Observation
from pagewatch.check.pipeline import commit, evaluate, evaluate_as_baseline
from pagewatch.check.retrieve import FETCH_SECONDS, Retrieval
from pagewatch.check.shared_fetch import asked_fetch
from pagewatch.check.sightings import ended_version
from pagewatch.crawl.documents.health import expected_documents
from pagewatch.crawl.edits import earlier_view
from pagewatch.crawl.page_visit import why_gone
from pagewatch.crawl.survey import survey
from pagewatch.domain.echoes import without_echoes
from pagewatch.domain.job import JobSettings
from pagewatch.domain.noise_memory import NoiseMemory
from pagewatch.domain.reading import Ignore
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import Job, Sweep
from pagewatch.domain.site import EarlierView, SiteProgress
from pagewatch.domain.time import DAY, Deadline
from pagewatch.domain.truncate import sample_ignored
from pagewatch.domain.watch_api import Content, Preview, Update, WatchAnswer
from pagewatch.engine import Engine, busy, first_job
from pagewatch.errors import BadRequest, Conflict, SiteFailed, Unreadable
from pagewatch.extract.fields import list_candidates
from pagewatch.formats.picture import picture_type
from pagewatch.service.jobs.check_now import refuse_watcher
from pagewatch.service.jobs.destinations import register, with_known_targets
from pagewatch.service.jobs.masking import refuse_secrets_on_new_origin, unmasked
from pagewatch.service.jobs.recent_trials import recent_trials
from pagewatch.service.jobs.validate import validate
from pagewatch.service.jobs.views import job_view

_NO_BEARING_ON_CHANGES = {"name", "tags", "interval_seconds", "cron", "timezone", "notification", "retention_days"}
_NO_BEARING_ON_CHANGES |= {"failures_to_alert", "dismissed"}
_REQUEST = {"url", "headers", "cookies", "basic_auth", "method", "body", "proxy", "render", "steps"}
_REQUEST |= {"visual", "visual_width"}
_EXTRACTION = {"json_schema", "prompt", "fields", "records", "selector", "ignore", "variant"}
_WHAT_A_TRIAL_COMPARES = _EXTRACTION - {"ignore"} | {"scope", "text_appears", "text_disappears"}
_RACES = 5
_STALE = "revision: the job has been edited since it was read. Nothing was saved; get it again, and repeat the edit."


def update(engine: Engine, request: Update, deadline: Deadline) -> WatchAnswer:
    secrets: dict[str, str] = {}
    for _ in range(_RACES):
        job = refuse_watcher(engine.job(request.job_id))
        if request.revision not in (None, job.edits):
            raise Conflict(_STALE, code="stale_revision")
        settings = _validated(engine, _merged(job.settings, request))
        if not (settings.interval_seconds or settings.cron):
            raise BadRequest("A job needs interval_seconds or cron.")
        if bool(settings.site) != bool(job.settings.site):
            raise BadRequest("site: a job watches either one page or a site. Add a new job for the other.")
        if request.dry_run:
            return WatchAnswer(jobs=[])
        has_targets = "notification" in request.edits()
        if has_targets:
            secrets |= register(engine, settings.notification, given=request.notification) or {}
        if updated := apply_settings(engine, job, settings, deadline, new_targets=has_targets):
            return WatchAnswer(jobs=[job_view(updated, engine.clock())], destination_secrets=secrets or None)
        if deadline.left < FETCH_SECONDS / 2:
            break
    raise busy(request.job_id)


def preview(engine: Engine, request: Preview, deadline: Deadline, *, with_screenshot: bool = False) -> WatchAnswer:
    job = previewed_job(engine, request)
    try:
        seen = _observe(engine, job, deadline)
    except (SiteFailed, Unreadable) as error:
        # A site may have pages although its own address has none.
        site, doubt = survey(engine, job, None, deadline) if job.settings.site and why_gone(error) else (None, None)
        if not (site and site.count):
            raise
        return WatchAnswer(preview=Content(markdown="", site=site, warning=doubt))
    assert seen.snapshot and seen.page  # With no baseline, everything is new.
    site, warning = None, job.but(baseline=seen.baseline).warning
    if job.settings.site:
        site, doubt = survey(engine, job, seen.page, deadline, seen.rendered_page)
        warning = doubt or warning
    documents = None
    if job.settings.has_document_rounds and seen.reading:
        documents, doubt = expected_documents(links_in(seen.reading, job.settings))
        warning = " ".join(filter(None, [warning, doubt])) or None
    content = Content(
        markdown=seen.snapshot.text,
        data=seen.snapshot.data,
        title=seen.title,
        ignored=sample_ignored(seen.ignored),
        warning=warning,
        site=site,
        documents=documents,
        fetched_by="browser" if seen.snapshot.document.rendered else "http",
        content_type=picture_type(seen.snapshot.document.body),
        candidates=list_candidates(seen.page, job.settings, seen.plan) or None,
    )
    content = without_echoes(content, job.settings.url)
    if with_screenshot and (screenshot := seen.snapshot.document.screenshot):
        content = content.but(screenshot_base64=b64encode(screenshot).decode())
    return WatchAnswer(preview=content)


def observe_preview(engine: Engine, request: Preview, deadline: Deadline) -> tuple[Job, Observation]:
    """The job as the request would make it, and what that job sees."""
    job = previewed_job(engine, request)
    return job, _observe(engine, job, deadline)


def previewed_job(engine: Engine, request: Preview) -> Job:
    now = engine.clock()
    if request.job_id:
        stored = engine.job(request.job_id)
        job = with_settings(stored, _validated(engine, _merged(stored.settings, request)), now).but(baseline=None)
    else:
        settings = _validated(engine, request.edits())
        job = Job(job_id="", settings=settings, secret="", created_at=now, anchor=now)
    return job.but(failures=0, due=None)


def _observe(engine: Engine, job: Job, deadline: Deadline) -> Observation:
    now, trials = engine.clock(), recent_trials(engine.fetcher)
    if trials.has_shown_whole(job.settings, now):
        job = job.but(needs_browser=job.needs_browser or False, trial_render_at=now + DAY)
    retrieval = Retrieval(engine, job, deadline, asked_fetch(engine))
    seen = retrieval.observe()
    if seen.rendered_page and retrieval.job.needs_browser is False:
        trials.note_whole(job.settings, now)
    if job.job_id and job.site_cookies and retrieval.job.site_cookies != job.site_cookies:
        # The site has replaced the job's session, and the job's next check would be signed out without the new one.
        engine.change(job.job_id, lambda stored: [stored.but(site_cookies=retrieval.job.site_cookies)])
    return seen


def with_settings(job: Job, settings: JobSettings, now: int) -> Job:
    """The job under new settings, without what was learnt under the old ones and no longer holds."""
    changed = _changed(job.settings, settings)
    other_page = mask_secrets(job.settings.url) != mask_secrets(settings.url)
    widening = changed - {"ignore"} - ({"site"} if _shows_no_more_pages(job, settings) else set())
    earlier = earlier_view(job, request_edited=bool(changed & _REQUEST), reading_edited=bool(changed & _EXTRACTION))
    job = job.but(settings=settings, edits=job.edits + bool(changed), plan=None if changed & _EXTRACTION else job.plan)
    if other_page:
        job = job.but(baseline=None, plan=None, distrusted=[], noise=NoiseMemory())
    if settings.site and widening & (_REQUEST | _EXTRACTION | {"site", "documents"}):
        job = _exploring_again(job, now, earlier, other_page=other_page)
    if not settings.site and ("documents" in changed or (other_page and settings.documents)):
        job = _with_other_documents(job, now)
    if other_page or "render" in changed:
        job = job.but(needs_browser=None, tries_browser=False)
    if changed & _REQUEST:
        baseline = job.baseline and job.baseline.but(etag=None, last_modified=None, sources=None, request_edited=True)
        job = job.but(baseline=baseline, site_cookies="")
    if changed & (_REQUEST | _EXTRACTION):  # A page that the edit itself brings into view has not just arrived.
        job = job.but(awaits_page=False)
    if changed & (_REQUEST | _WHAT_A_TRIAL_COMPARES):
        job = job.but(needs_browser=job.needs_browser or None, trial_render_at=0)
    if changed & {"interval_seconds", "cron", "timezone"}:
        job = job.but(anchor=now)
        if (round := job.progress.round) and settings.has_document_rounds:
            job = job.but(progress=job.progress.but(round=round.but(page_due=next_slot(job, now))))
        if job.due is not None:  # A first check or an early retry that is owed stays owed.
            slot = next_slot(job, now)
            job = job.but(
                due=min(job.due, slot) if job.failures or not job.last_check_at or job.progress.round else slot
            )
    return job


def _with_other_documents(job: Job, now: int) -> Job:
    """The page's links are found afresh, and their documents are no news."""
    baseline, progress = job.baseline and job.baseline.but(read_at=0), job.progress
    if job.settings.documents:
        return job.but(baseline=baseline, progress=progress.but(is_exploring=True))
    due = (progress.round.page_due or now) if progress.round and not job.paused else job.due
    ended = SiteProgress(rounds=progress.rounds + 1, last_round_at=progress.last_round_at)
    return job.but(progress=ended, due=None if job.paused else due, repeats_round=False)


def _shows_no_more_pages(job: Job, settings: JobSettings) -> bool:
    """Whether a page that is found under a site's new bounds must be new, since the old bounds held it too."""
    old, new, progress = job.settings.site, settings.site, job.progress
    if not (old and new and progress.rounds) or progress.pages >= old.max_pages or progress.queued:
        return False
    return new.include == old.include and set(new.exclude) >= set(old.exclude) and new.max_pages >= old.max_pages


def _exploring_again(job: Job, now: int, earlier: EarlierView | None, *, other_page: bool) -> Job:
    """A round under the new settings follows at once. The pages that they bring in are not reported as added."""
    progress = job.progress.but(
        is_exploring=True, earlier=earlier, round=job.progress.round and job.progress.round.but(is_outdated=True)
    )
    if other_page:  # The round under way ends with what it has found so far, and the next starts from the new address.
        ending = progress.round and progress.round.but(stage="ending")
        progress = progress.but(start=None, earlier=None, round=ending, sitemap=None, sitemap_read_at=None)
    return job.but(progress=progress, due=None if job.paused else now)


def apply_settings(
    engine: Engine, job: Job, settings: JobSettings, deadline: Deadline, *, new_targets: bool
) -> Job | None:
    """Store settings that are valid. None where another writer came first."""
    changed = _changed(job.settings, settings)
    targets_changed = "notification" in changed or (new_targets and bool(job.disabled_targets))
    if new_targets:
        job = job.but(disabled_targets=[])
    if "notification" in changed:  # If the job is still failing, its new targets are told so.
        job = job.but(has_new_targets=job.failing)
    shows_other_times = job.uses_browser and "timezone" in changed
    # A paused job or a site keeps its baselines, and its next check reads them again under the new settings.
    if (changed <= _NO_BEARING_ON_CHANGES and not shows_other_times) or job.paused or settings.site:
        edited = with_settings(job, settings, engine.clock())
        written = engine.commit([edited, *ended_version(job, edited, engine.clock())])
        updated = first_job(written) if written else None
    else:
        updated = _settle_and_rebase(engine, job, settings, deadline)
    if updated and updated.settings.has_document_rounds:
        engine.dispatch_due([updated] if updated.progress.round else [])
    if updated and (targets_changed or "retention_days" in changed):
        _sweep_now(engine, job.job_id, targets_changed=targets_changed)
    return updated


def _settle_and_rebase(engine: Engine, job: Job, settings: JobSettings, deadline: Deadline) -> Job | None:
    """One response serves twice: any change is settled under the old settings, and it becomes the new baseline.

    Where the old settings fail on it, the old baseline stays, and the check reads that under the new ones.
    """
    fetch = asked_fetch(engine)
    changed = _changed(job.settings, settings)
    same_request = not changed & _REQUEST
    settled = False
    if job.baseline:
        # The new targets hear of it, as the old ones may be the very thing that is being mended.
        old = job.but(
            settings=job.settings.but(notification=settings.notification, ignore=_either(job.settings, settings))
        )
        if changed & (_REQUEST | _WHAT_A_TRIAL_COMPARES) and job.needs_browser is False:
            old = old.but(trial_render_at=0)  # Or the new baseline's own trial could take in a change unseen.
        pending = evaluate(engine, old, deadline if same_request else Deadline(deadline.left / 2), fetch)
        if pending.error is None:
            if (checked := commit(engine, pending)) is None:
                return None
            job, settled = checked.job.but(settings=job.settings), True
    edited = with_settings(job, settings, engine.clock())
    pending = (evaluate_as_baseline if settled else evaluate)(engine, edited, deadline, fetch)
    pending.outcome.rows += ended_version(job, edited, engine.clock())
    checked = commit(engine, pending)
    return checked.job if checked else None


def _either(old: JobSettings, new: JobSettings) -> Ignore | None:
    """All that is ignored before or after an edit. Its owner does not want a last alert about it."""
    if not (old.ignore and new.ignore):
        return old.ignore or new.ignore
    selectors, patterns = old.ignore.selectors + new.ignore.selectors, old.ignore.patterns + new.ignore.patterns
    return old.ignore.but(selectors=list(dict.fromkeys(selectors)), patterns=list(dict.fromkeys(patterns)))


def _sweep_now(engine: Engine, job_id: str, *, targets_changed: bool) -> None:
    while sweep := engine.state.get(Sweep, job_id):
        if engine.commit([sweep.but(due=engine.clock(), targets_changed=sweep.targets_changed or targets_changed)]):
            return


def _merged(current: JobSettings, request: Update | Preview) -> dict[str, Any]:
    edits, cleared = request.edits(), list(request.clear)
    refuse_secrets_on_new_origin(edits, cleared, current)
    # The two kinds of schedule replace each other.
    if "cron" in edits:
        cleared += ["interval_seconds"]
    elif "interval_seconds" in edits:
        cleared += ["cron", "timezone"]
    kept = {name: value for name, value in current.options().items() if name not in cleared}
    return kept | {"url": current.url} | unmasked(edits, current)


def _validated(engine: Engine, values: dict[str, Any]) -> JobSettings:
    settings = JobSettings.from_caller(with_known_targets(engine, values))
    validate(engine, settings, [settings.url])
    return settings


def _changed(old: JobSettings, new: JobSettings) -> set[str]:
    return {name for name in JobSettings.model_fields if getattr(old, name) != getattr(new, name)}
