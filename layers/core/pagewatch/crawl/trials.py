"""Choose the browser for a site's pages, by a trial render of its start page and of a few pages of each template.

Each page is first checked with no trial, which shows its template. If it is to be tried, that check is dropped and the
page is checked again as a job of its own would be, so that its move to the browser is compared like with like.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from pagewatch.check import trial
from pagewatch.check.retrieve import NOTHING_FOUND_CODES
from pagewatch.check.shortcuts import comparable_baseline, recipe_hash
from pagewatch.crawl.page_check import CheckPage, Fetched
from pagewatch.crawl.site_access import SiteAccess, page_id
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.rows import Job
from pagewatch.domain.site_rows import PageTemplate, SitePage
from pagewatch.domain.time import DAY
from pagewatch.engine import Engine
from pagewatch.errors import NeedsBrowser, Postponed
from pagewatch.page.parsed import Page
from pagewatch.sites.templates import template_of

PAGES_TRIED = 3
"""Of each template, in a month."""
TRIALS_IN_A_ROUND = 30
FORGET_A_TEMPLATE_AFTER = 3 * trial.TRIAL_EVERY


class NeedsOwnTurn(Postponed):
    """The page is to be rendered, which is done for one page at a time."""


@dataclass
class Choice:
    """A page's check, and what the site learns from the way in which it was made."""

    fetched: Fetched
    page: SitePage
    template: PageTemplate | None = None
    """Its row, if that has changed."""
    is_sample: bool = False
    has_rendered: bool = False
    script_links: list[str] = field(default_factory=list)
    """The links that a trial showed and the plain page lacks."""


class Trials:
    """Lasts for one batch. Only a batch of one page renders, so no two threads change a template."""

    def __init__(self, engine: Engine, access: SiteAccess, trials_made: int, *, is_alone: bool) -> None:
        self._engine, self._access, self._is_alone = engine, access, is_alone
        self._has_trials_left = trials_made < TRIALS_IN_A_ROUND
        self._templates: dict[str, PageTemplate] = {}

    def check(self, job: Job, page: SitePage, check_page: CheckPage) -> Choice:
        """`job` is the page's own, and makes no trial unless the page's text collapses."""
        if job.uses_browser:
            self._require_own_turn()
        if job.baseline and not job.needs_browser and not comparable_baseline(job):  # Other parts count now.
            job, page = job.but(needs_browser=None), page.but(trial_render_at=None)
        plain = check_page(job)
        learnt, error = plain.pending.outcome.job, plain.pending.error
        known = page.but(needs_browser=learnt.needs_browser)
        if not learnt.may_try_browser or (error and error.code not in NOTHING_FOUND_CODES):
            return Choice(plain, known, has_rendered=learnt.uses_browser)
        if (parsed := plain.parsed) and not parsed.document.rendered:
            shape = template_of(parsed)
            known = known.but(template=shape and fingerprint([shape, recipe_hash(job.settings)]))
        if known.template is None:
            return Choice(plain, known)

        template = self._template(job.job_id, known.template)
        if not self._is_to_be_tried(page, template):
            is_whole = known.needs_browser is False or (template.needs_browser is False and not _has_room(template))
            return Choice(plain, known.but(needs_browser=False if is_whole else None))
        self._require_own_turn()
        job = job.but(site_cookies=learnt.site_cookies)
        if template.needs_browser and not job.baseline:
            return self._in_the_browser(job, Choice(plain, known, has_rendered=True), check_page)
        return self._tried(job, known, template, check_page)

    def _is_to_be_tried(self, page: SitePage, template: PageTemplate) -> bool:
        now, due = self._engine.clock(), page.trial_render_at or 0
        if page.template != template.id:  # A page whose template never stays the same is tried once a day at most.
            due -= trial.TRIAL_EVERY - DAY
        if due > now or template.needs_browser:
            return due <= now
        is_start = page.id == page_id(self._access.start.address)
        return self._has_trials_left and (is_start or page.id in template.tried or _has_room(template))

    def _tried(self, job: Job, page: SitePage, template: PageTemplate, check_page: CheckPage) -> Choice:
        unread = job.baseline and job.baseline.but(read_at=0)  # No shortcut may end this check.
        fetched = check_page(job.but(trial_render_at=0, baseline=unread, failures=0))
        learnt, now = fetched.pending.outcome.job, self._engine.clock()
        next_trial = learnt.trial_render_at or trial.retry_time(job, now)
        has_settled = learnt.needs_browser or next_trial > now + trial.TRIAL_EVERY / 2
        page = page.but(needs_browser=learnt.needs_browser, trial_render_at=next_trial)
        script_links = self._script_links(fetched)
        shows_links = bool(script_links) and template.shows_links in (None, page.id)
        changed = template.but(
            tried=template.tried | {page.id: now} if len(template.tried) <= PAGES_TRIED else template.tried,
            needs_browser=(template.needs_browser or learnt.needs_browser) if has_settled else template.needs_browser,
            shows_links=page.id if shows_links else template.shows_links,
        )
        choice = Choice(fetched, page, changed, not template.needs_browser, True, script_links)
        if learnt.needs_browser or not (has_settled and (template.needs_browser or shows_links)):
            return choice
        # Scripts add nothing to its text just now. So if that is unchanged, a rendered version can take its place.
        if job.baseline and fetched.pending.report.type != "watch.unchanged":
            choice.page = page.but(trial_render_at=0)
            return choice
        return self._in_the_browser(job.but(baseline=None), choice, check_page)

    def _in_the_browser(self, job: Job, otherwise: Choice, check_page: CheckPage) -> Choice:
        """If the browser fails, the page is read without it for now."""
        fetched = check_page(job.but(needs_browser=True))
        error = fetched.pending.error
        if not error or (otherwise.fetched.pending.error and error.code in NOTHING_FOUND_CODES - {NeedsBrowser.code}):
            otherwise.fetched, otherwise.page = fetched, otherwise.page.but(needs_browser=True)
        return otherwise

    def _script_links(self, fetched: Fetched) -> list[str]:
        if not ((seen := fetched.pending.seen) and seen.page):
            return []
        original = seen.page.document.original
        sent, shown = (Page(original), seen.page) if original else (seen.page, seen.rendered_page)
        if shown is None:
            return []
        in_markup = set(map(page_id, self._access.links(sent).plain))
        links = self._access.links(shown).plain
        return [link for link in links if page_id(link) not in in_markup and self._access.may_visit(link)]

    def _template(self, job_id: str, id: str) -> PageTemplate:
        """With only the trials that still count."""
        if id not in self._templates:
            row = self._engine.state.get(PageTemplate, job_id, id) or PageTemplate(job_id=job_id, id=id)
            since = self._engine.clock() - trial.TRIAL_EVERY
            self._templates[id] = row.but(tried={page: at for page, at in row.tried.items() if at > since})
        return self._templates[id]

    def _require_own_turn(self) -> None:
        if not self._is_alone:
            raise NeedsOwnTurn("The page needs a browser.")


def is_forgotten(template: PageTemplate, now: int) -> bool:
    return not template.needs_browser and max(template.tried.values(), default=0) < now - FORGET_A_TEMPLATE_AFTER


def _has_room(template: PageTemplate) -> bool:
    return len(template.tried) < PAGES_TRIED
