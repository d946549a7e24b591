"""Visit one address of a site: check it as a job of its own would, and say what that means for the site."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from typing import Literal

from pagewatch.check.phrases import any_more_often
from pagewatch.check.pipeline import PendingCheck
from pagewatch.check.retrieve import NOTHING_FOUND_CODES
from pagewatch.check.shortcuts import comparable_baseline
from pagewatch.check.snapshot import load_snapshot
from pagewatch.crawl.documents.visit import check_document
from pagewatch.crawl.page_check import LEARNT, Fetched, page_checks, page_job
from pagewatch.crawl.site_access import OpenFetch, SiteAccess, page_id, settings_for
from pagewatch.crawl.trials import Trials
from pagewatch.diff.importance import importance
from pagewatch.domain.documents import DocumentLink
from pagewatch.domain.event import Event, PageChange
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.site_rows import FoundChange, PageTemplate, SitePage
from pagewatch.domain.time import DAY
from pagewatch.domain.truncate import truncate
from pagewatch.engine import Engine
from pagewatch.errors import NeedsBrowser, PagewatchError, SiteFailed, TooLarge
from pagewatch.sites.action_guard import LEADS_TO_ACTION
from pagewatch.sites.actions import Action
from pagewatch.sites.addresses import normal_address, page_key, route_of
from pagewatch.sites.page_links import canonical_address
from pagewatch.sites.sameness import content_key, differs_only_in_sessions, without_session
from pagewatch.sites.series import Place, place_in_series

BELIEVE_A_REDIRECT_AFTER = DAY
FORGET_MISSING_AFTER = 30 * DAY
_LINKS_AGAIN_AFTER = 7 * DAY
"""A page's links are looked up again this often, even if they are the same, to find what has been forgotten."""
_MAX_VISUAL_CHANGES = 10
_MAX_CHANGE_BYTES = 6_000
_NEW_PAGE_IMPORTANCE = 5
"""On the scale of `importance`, a page that comes or goes ranks with the most important edits."""
_KEPT_OF_A_REMOVED_PAGE = ("job_id", "id", "revision", "address", "last_title", "removed_at")
_WORD = re.compile(r"\w+")


@dataclass
class PageVisit:
    """`page` is the row as it should now be stored, or None if the site no longer needs it."""

    result: Literal["watched", "passed", "gone", "failed", "capped", "skipped", "copy", "session", "renewed"]
    """A "session" is a known page under another session's id. It is "renewed" if the known address had run out."""
    page: SitePage | None
    change: FoundChange | None = None
    links: list[str] = field(default_factory=list)
    old_links: set[str] = field(default_factory=set)
    """Those of the links that are no news, although they may be new to the job."""
    acting: dict[str, Action] = field(default_factory=dict)
    """The links on the page that act."""
    may_be_a_page: bool = False
    """It was skipped although a plain link or a sitemap leads to it, so the job's owner should know."""
    template: PageTemplate | None = None
    is_sample: bool = False
    has_rendered: bool = False
    withdrawn: FoundChange | None = None
    """A change that was found earlier in the round, and has turned out to be none."""
    error: PagewatchError | None = None
    site_cookies: str | None = None


def visit(
    engine: Engine, site: Job, access: SiteAccess, page: SitePage, open_fetch: OpenFetch, trials: Trials
) -> PageVisit:
    """Any new version is stored at once. The rows that refer to it are left for the caller to commit."""
    if access.action_at(page.address):
        return PageVisit("skipped", None)
    if not access.is_open(page.address):
        if page.baseline and access.bounds.watches(page.address):  # It keeps its baseline, in case the rule is lifted.
            error = SiteFailed("The site's robots.txt no longer allows it.")
            return PageVisit("failed", failed_again(page, site, error), error=error)
        return PageVisit("passed", None)
    if page.gone_in_round is not None and page.gone_in_round <= site.progress.removals_told:
        page = SitePage(is_news=True, **{name: getattr(page, name) for name in _KEPT_OF_A_REMOVED_PAGE})
    page = page.but(gone_in_round=None)  # If it is still gone, this visit finds that out again.
    if access.bounds.is_document(page.address):
        pending = check_document(engine, site, page, DocumentLink(address=page.address), open_fetch)
        return _with_failures(Visitor(engine, site, page, True).document(pending), site)
    is_watched = access.bounds.watches(page.address)
    settings = settings_for(site.settings, page.address)
    job = page_job(site, settings if is_watched else settings.but(goal=None), page)
    with page_checks(engine, access, open_fetch) as check_page:
        choice = trials.check(job, page, check_page)
    fetched = choice.fetched
    result = Visitor(engine, site, choice.page, is_watched).interpret(fetched, access)
    if result.result in ("watched", "passed") and choice.script_links:
        # What scripts link to on a page that is rendered for the first time may have been there all along.
        is_first_render = page.needs_browser is None or bool(page.template and page.trial_render_at is None)
        result.links = list(dict.fromkeys(result.links + choice.script_links))
        result.old_links |= set(choice.script_links) if is_first_render and page.baseline else set()
    result.template, result.is_sample, result.has_rendered = choice.template, choice.is_sample, choice.has_rendered
    result.site_cookies = fetched.pending.outcome.job.site_cookies
    return _with_failures(result, site)


def _with_failures(result: PageVisit, site: Job) -> PageVisit:
    if result.page:
        has_failed = result.result == "failed"
        result.page = (
            failed_again(result.page, site, result.error) if has_failed else result.page.but(failures=0, error=None)
        )
    return result


def failed_again(page: SitePage, site: Job, error: PagewatchError | None) -> SitePage:
    """The count stops where it is told, so that a page that stays down costs no more writes."""
    return page.but(
        failures=min(page.failures + 1, site.settings.failures_to_alert), error=error and error.message[:300]
    )


@dataclass(frozen=True)
class Visitor:
    engine: Engine
    site: Job
    page: SitePage
    is_watched: bool

    def interpret(self, fetched: Fetched, access: SiteAccess) -> PageVisit:
        error, document = fetched.pending.error, fetched.document
        if reason := why_gone(error):
            return self._gone(reason)
        if error and error.code == LEADS_TO_ACTION and not self.page.baseline:
            return PageVisit("passed", self.page.but(state="elsewhere"))
        route = route_of(self.page.address)  # A browser keeps it through a redirect.
        address = (document and document.redirected and normal_address(document.url + route)) or self.page.address
        is_wall = error is not None and error.code not in NOTHING_FOUND_CODES - {NeedsBrowser.code}
        if page_id(address) != page_id(self.page.address) and not is_wall:
            is_another_session = without_session(address) == without_session(self.page.address)
            if not (self.page.baseline and is_another_session):
                return self._redirected(fetched.pending, address)
            address = self.page.address
        if error and (is_wall or comparable_baseline(fetched.pending.outcome.job)):
            return PageVisit("failed", self.page, error=error)
        try:
            # An application has one head for all of its routes.
            canonical = canonical_address(fetched.parsed) if fetched.parsed and not route else None
            links, acting = access.links(fetched.parsed) if fetched.parsed else (None, {})
        except TooLarge as too_large:
            return PageVisit("failed", self.page, error=too_large)
        canonical = canonical if canonical and page_id(canonical) != page_id(address) else None
        if canonical and links is not None and not access.start.is_sitemap:
            links.append(canonical)
        # Format 2 kept no version of a page that named another as canonical, so its first version is no news.
        is_old = bool(canonical) and self.page.state == "elsewhere" and self.page.links_hash is None
        visited = self.present(fetched.pending, address, links)
        change = None if is_old else visited.change
        change = change and change.but(names_another=bool(canonical))
        return replace(visited, change=change, acting=acting, old_links=set(visited.links if is_old else ()))

    def document(self, pending: PendingCheck) -> PageVisit:
        """A document is the same one wherever its address redirects to, and has no links to follow."""
        if reason := why_gone(pending.error):
            return self._gone(reason)
        if pending.error:
            return PageVisit("failed", self.page, error=pending.error)
        return self.present(pending, self.page.address, None)

    def _redirected(self, pending: PendingCheck, address: str) -> PageVisit:
        """A page that leads to its own content has moved. One that leads to other content may be down for a while."""
        since, now = self.page.missing_since or self.engine.clock(), self.engine.clock()
        is_other_content = pending.report.changed or pending.error is not None
        if self.page.baseline and is_other_content and now - since < BELIEVE_A_REDIRECT_AFTER:
            error = SiteFailed(f"It redirects to {mask_secrets(address)}.")
            return PageVisit("failed", self.page.but(missing_since=since), links=[address], error=error)
        return self._gone(f"It has moved to {mask_secrets(address)}", moved_to=address)

    def present(self, pending: PendingCheck, address: str, links: list[str] | None) -> PageVisit:
        page = self.page.but(address=address, state="present", missing_since=None, removed_at=None, last_title=None)
        links_hash = page.links_hash
        if links is not None:
            week = self.engine.clock() // _LINKS_AGAIN_AFTER
            links_hash = fingerprint([links, week, repr(self.site.settings.site)])
        new_links = links or [] if links_hash != page.links_hash else []
        page = page.but(links_hash=links_hash)
        if pending.error:  # It has nothing that the job's settings read, but it may link to pages that do.
            return PageVisit("passed", page.but(is_news=True, baseline=None), links=new_links)

        checked = pending.outcome
        page = page.but(
            is_news=False,
            is_passed_through=not self.is_watched,
            **{name: getattr(checked.job, name) for name in LEARNT},
        )
        if page.baseline and page.baseline.version in checked.blobs:
            self.engine.blobs.put(page.job_id, page.baseline.version, checked.blobs[page.baseline.version])
        if (seen := pending.seen) and seen.page and seen.snapshot:
            is_whole = not (checked.job.settings.selector or checked.job.settings.tracks_fields)
            page = page.but(content=content_key(seen.page, seen.snapshot.text, seen.title, is_whole=is_whole))
        entry = next((row for row in checked.rows if isinstance(row, HistoryEntry) and row.after), None)
        change = self._change(pending, entry) if entry and self.is_watched else None
        change = change and change.but(content=page.content, has_next_page=_has_next_page(address, links or []))
        page = page.but(last_change_at=self.engine.clock()) if change and not change.withheld else page
        return PageVisit("watched" if self.is_watched else "passed", page, change, new_links)

    def _change(self, pending: PendingCheck, entry: HistoryEntry) -> FoundChange:
        event, is_added = truncate(pending.report.but(ignored=None), _MAX_CHANGE_BYTES), entry.before is None
        title = pending.seen.title if pending.seen and is_added else None
        page = PageChange(
            url=mask_secrets(self.page.address),
            change_type="added" if is_added else "modified",
            diff_summary=(title or event.diff_summary or "")[:300],
            visual=event.visual and event.visual[:_MAX_VISUAL_CHANGES],
            before=entry.before,
            after=entry.after,
        )
        diff = event.diff.text if event.diff else ""
        return FoundChange(
            job_id=self.page.job_id,
            id=self._change_id,
            page=page,
            diff=diff,
            edit_hash=self.page.id if is_added else _edit_hash(pending.report),
            importance=_NEW_PAGE_IMPORTANCE if is_added else importance(diff, event.changes),
            withheld=not event.changed,
            rules=event.rules,
            may_be_session=_may_be_session(pending.report),
        )

    def _gone(self, reason: str, moved_to: str | None = None) -> PageVisit:
        """A page keeps its baseline until its removal is reported, as the round may yet find the site at fault."""
        page, now, links = self.page, self.engine.clock(), [moved_to] if moved_to else []
        if page.baseline and self.is_watched:
            removal = FoundChange(
                job_id=page.job_id,
                id=self._change_id,
                page=PageChange(
                    url=mask_secrets(page.address),
                    change_type="removed",
                    diff_summary=reason,
                    before=page.baseline.version,
                ),
                diff=f"@@ -1 +0,0 @@\n-{mask_secrets(page.address)}",
                edit_hash=page.id,
                importance=_NEW_PAGE_IMPORTANCE,
                withheld=page.leads_deeper or not self._removal_alerts(page.baseline.version),
            )
            page = page.but(
                gone_in_round=self.site.progress.rounds, removed_at=None if page.copy_of else page.removed_at or now
            )
            return PageVisit("gone", page.but(last_title=page.title), removal, links)
        if moved_to:
            return PageVisit("passed", page.but(state="elsewhere", baseline=None, is_news=True), links=links)
        since = page.missing_since or now
        is_forgotten = now - since > FORGET_MISSING_AFTER
        return PageVisit(
            "passed",
            None if is_forgotten else page.but(state="missing", missing_since=since, baseline=None, is_news=True),
        )

    def _removal_alerts(self, last_version: str) -> bool:
        """A job that waits for words to disappear hears only of the pages that took such words with them."""
        settings = self.site.settings
        if settings.alert_on == "additions" or settings.conditions:
            return False
        if not settings.text_disappears:
            return not settings.text_appears
        last = load_snapshot(self.engine.blobs, self.page.job_id, last_version)
        return last is None or any_more_often(settings.text_disappears, last.text, than="")

    @property
    def _change_id(self) -> str:
        return f"{round_prefix(self.site.progress.rounds)}{self.page.id}"


def why_gone(error: PagewatchError | None) -> str | None:
    """In words, if the error is the site's own statement that there is no such page."""
    if isinstance(error, SiteFailed) and error.site_status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return f"The site answers HTTP {error.site_status}."
    return 'The site answers with a "not found" page.' if error and error.code == "page_not_found" else None


def round_prefix(number: int) -> str:
    return f"{number:09d}."


def _may_be_session(event: Event) -> bool:
    return event.diff is not None and differs_only_in_sessions(event.diff.text)


def _has_next_page(address: str, links: list[str]) -> bool:
    own = place_in_series(address) or Place(page_key(address), -1, False)
    places = filter(None, map(place_in_series, links))
    return any(other.series == own.series and other.number > own.number for other in places)


def _edit_hash(event: Event) -> str:
    """Of the words that came and went, so that the same edit in otherwise different lines is recognised."""
    lines = event.diff.text.split("\n") if event.diff else []
    came, went = (Counter(_WORD.findall(" ".join(line for line in lines if line[:1] == sign))) for sign in "+-")
    changed = [sorted(came - went), sorted(went - came)]
    return fingerprint(changed if any(changed) else [line for line in lines if line[:1] in "+-"])
