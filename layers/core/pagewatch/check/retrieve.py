"""Fetch a job's page and observe it, with a browser if a trial render shows that the page needs one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from http import HTTPStatus

from pagewatch.check import trial
from pagewatch.check.added_text import adds_text, taken_away
from pagewatch.check.idle_data import after_idle_changes, changed_answers
from pagewatch.check.kinds import kind_for
from pagewatch.check.observe import Observation, observe
from pagewatch.check.reading import Reading
from pagewatch.check.shared_fetch import FetchPage
from pagewatch.check.shortcuts import page_request, read_settings
from pagewatch.check.sign_in import after_steps, doubt_about_sign_in, refuse_failed_sign_in
from pagewatch.check.snapshot import StoredVersion
from pagewatch.domain.browser import BrowserBusy
from pagewatch.domain.document import Document
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.reading import TextSettings
from pagewatch.domain.rows import Job
from pagewatch.domain.time import DAY, Deadline
from pagewatch.engine import Engine
from pagewatch.errors import BadRequest, NeedsBrowser, PagewatchError, SiteFailed, TooLarge, Unreadable
from pagewatch.page.parsed import Page
from pagewatch.page.unfinished import has_scripts, seems_unfinished

FETCH_SECONDS = 20
RENDER_SECONDS = 35
SHORTEST_LOAD_SECONDS = 4
BELIEVE_A_PARTIAL_PAGE_AFTER = DAY
_EMPTY_CODES = frozenset([NeedsBrowser.code, "empty_body"])
NOTHING_FOUND_CODES = _EMPTY_CODES | {"selector_no_match", "field_not_found"}
"""The errors of a page that answered, but does not show what the job reads. JavaScript may be the reason."""

_SHARE_FOR_FETCHING = 0.8
"""Of the time that is left. The rest is kept for reading the response."""
_RENDER_FAILURES = (Unreadable, SiteFailed, TooLarge, BadRequest)
_NEVER_RENDERS = 'The page is built by JavaScript, and render is "never". Set it to "auto" to use a browser.'
_PART_IS_MISSING = "Part of this page seems to be filled in by JavaScript, and is not being watched."
_REQUEST_FAILED = "page_request_failed"


class Retrieval:
    """The fetches of one check. `job` takes on what they teach, such as new cookies, even if the check then fails."""

    def __init__(self, engine: Engine, job: Job, deadline: Deadline, fetch: FetchPage) -> None:
        self.job = job
        self.stored = StoredVersion(engine.blobs, job)
        self._looks: list[Document] = []
        """Each response that has a look."""
        self._engine, self._deadline, self._fetch = engine, deadline, fetch
        self._idle_data: dict[str, str] | None = None
        """Once it has changed: what to go on with, if the trial shows that it is still idle."""

    def observe(self, *, again: bool = False) -> Observation:
        """With `again`, the site is asked even if another job that shares the fetch has just asked it."""
        if self.job.idle_data and not again:
            self._look_at_idle_data()
        try:
            document = self._with_its_files(self._document(again=again))
        except SiteFailed as error:
            seen = self._application_behind(error)
        else:
            seen = self._observed(document) if self.job.uses_browser else self._plain_or_rendered(document)
        self.job = self.job.but(plan=seen.plan)
        return seen

    def ask_again(self, seen: Observation) -> Observation:
        """Another response, which has a snapshot if it differs from `seen`."""
        job, self.job = self.job, self.job.but(baseline=seen.baseline.but(sources=None))
        try:
            return self._observed(self._document(again=True))
        finally:
            self.job = self.job.but(baseline=job.baseline)

    def other_loads(self, first: Document) -> Iterator[Document]:
        """Further loads of a page whose look is watched, for as long as they work. Those already made come first."""
        yield from [each for each in self._looks if each.look is not first.look]
        while document := self._loaded_again():
            yield document

    def _loaded_again(self) -> Document | None:
        if self._deadline.left < SHORTEST_LOAD_SECONDS:
            return None
        try:
            document = self._document(again=True, whole=True)
        except PagewatchError:
            return None
        return document if document.look else None

    def _with_its_files(self, document: Document) -> Document:
        """A picture, style sheet or font that fails only once is no change, in the look or in the text."""
        known = self.job.baseline.missing_files if self.job.baseline else []

        def lacks(each: Document) -> int:
            return len(set(each.loads.missing_files) - set(known)) if each.loads else 0

        if lacks(document) and (again := self._loaded_again()) and lacks(again) < lacks(document):
            self._looks.remove(document)
            return again
        return document

    def _look_at_idle_data(self) -> None:
        job = self.job
        if not job.may_try_browser or trial.is_due(job, self._engine.clock()):
            return
        if changed := changed_answers(job, job.idle_data, self._fetch, self._deadline):
            self._idle_data = after_idle_changes(job.idle_data, changed)
            unread = job.baseline and job.baseline.but(read_at=0)  # No shortcut may end this check.
            self.job = job.but(trial_render_at=0, baseline=unread)

    def _document(self, *, again: bool = False, rendered: bool = False, whole: bool = False) -> Document:
        """With `whole`, the answer is never a 304."""
        job = self.job.but(needs_browser=True) if rendered else self.job
        timeout = min(RENDER_SECONDS if job.uses_browser else FETCH_SECONDS, self._deadline.left * _SHARE_FOR_FETCHING)
        request = page_request(job.but(baseline=None) if whole else job, self._engine.clock())
        document = self._fetch(request, timeout, again=again)
        self._looks += [document] if document.look else []
        # Cookies that only a trial's browser was given would make the plain requests differ from those so far.
        if self.job.site_cookies or not rendered:
            self.job = self.job.but(site_cookies=document.site_cookies)
        return document

    def _observed(self, document: Document) -> Observation:
        """A rendered page that reads differently while a request that fed it fails has not changed: it is not whole.

        If it reads the same, it has shown that it does not need that request.
        """
        known, failure = self.job.baseline, self._failed_request(document)
        try:
            refuse_failed_sign_in(document)
            seen = observe(document, self.job, self._engine.model, self._deadline, self._engine.clock())
        except Unreadable as error:
            settings = self.job.settings
            raise failure or (after_steps(error, document, settings.url) if settings.steps else error) from None
        if failure and known and not seen.baseline.has_same_content(known):
            raise failure
        if document.loads:
            doubt = doubt_about_sign_in(document)
            return replace(seen, baseline=seen.baseline.but(fed_by=document.loads.fed_by, browser_warning=doubt))
        return seen

    def _failed_request(self, document: Document) -> SiteFailed | None:
        """A request that has kept failing for a day may be one that the site has given up, so it no longer counts."""
        job, now = self.job, self._engine.clock()
        failing_for = now - (job.failing_since or now) if job.error_code == _REQUEST_FAILED else 0
        if not (job.baseline and document.loads) or failing_for >= BELIEVE_A_PARTIAL_PAGE_AFTER:
            return None
        reason = next(filter(None, map(document.loads.failures.get, job.baseline.fed_by)), None)
        return SiteFailed(reason, code=_REQUEST_FAILED) if reason else None

    def _plain_or_rendered(self, document: Document) -> Observation:
        try:
            seen = self._observed(document)
        except Unreadable as error:
            if error.code not in NOTHING_FOUND_CODES or not has_scripts(page := Page(document)):
                raise
            is_empty = error.code in _EMPTY_CODES or not _whole_text(page)
            return self._whole_page_from_scripts() if is_empty else self._part_from_scripts(page, error)
        if seen.page is None:
            return seen
        if not has_scripts(seen.page):  # Its trial stays due, for the day when it gets a script.
            self.job = self.job.but(needs_browser=False)
            return _warning(seen, None)
        if not self.job.may_try_browser:
            return self._warned(seen, self._why_no_trial) if seen.snapshot else seen
        if self._is_first_check_of_a_batch:
            return seen
        has_collapsed = self._has_collapsed(seen)
        if has_collapsed or trial.is_due(self.job, self._engine.clock()):
            return self._tried(seen, has_collapsed=has_collapsed)
        return seen

    @property
    def _why_no_trial(self) -> str:
        return f'Set render to "{"auto" if self.job.settings.method == "GET" else "always"}" to use a browser.'

    @property
    def _is_first_check_of_a_batch(self) -> bool:
        """A batch gets its baselines without waiting for a browser, and its trials a minute later."""
        job = self.job
        is_first = job.last_check_at is None and not (job.watcher or job.progress.round)
        return is_first and job.due is not None and job.due <= self._engine.clock()

    def _has_collapsed(self, seen: Observation) -> bool:
        """A collapse that lasts fails check after check, and one trial is enough for it."""
        if seen.snapshot is None or self.job.error_code == "incomplete_response" or self.stored.snapshot is None:
            return False
        return kind_for(self.job.settings).has_collapsed(self.stored.snapshot, seen.snapshot)

    def _tried(self, plain: Observation, *, has_collapsed: bool) -> Observation:
        assert plain.page
        try:
            document = self._trial_render()
            rendered = self._observed(replace(document, original=document.original or plain.page.document))
        except BrowserBusy:
            if has_collapsed:
                raise  # Its removal would be a false alert, so the check waits for a browser.
            self.job = self.job.but(trial_render_at=0)
            return plain
        except NeedsBrowser as error:
            plain = self._warned(plain, error.message)
            if plain.baseline.browser_warning:  # The next check finds a browser that has been installed since.
                self.job = self.job.but(trial_render_at=0)
            return plain
        except _RENDER_FAILURES as error:
            return self._warned(plain, error.message)
        shown = rendered.reading or Reading(Page(document), read_settings(self.job.settings))
        assert plain.reading
        lacks = fingerprint(sorted(taken_away(plain.reading.text, shown.text)))[:8]
        data_takes_away = self._idle_data is not None and self.job.trial_lacked not in ("", lacks)
        if data_takes_away or self._adds_content(plain, rendered, shown):
            self._move_to_the_browser(document)
            return replace(rendered, replaces_the_plain_page=has_collapsed)
        plain = replace(plain, rendered_page=shown.page)
        if document.loads and document.loads.outage:
            return self._warned(plain, document.loads.outage)
        self._stay_with_plain_http(document, lacks)
        return _warning(plain, None)

    def _adds_content(self, plain: Observation, rendered: Observation, shown: Reading) -> bool:
        if rendered.baseline.hash == plain.baseline.hash:
            return False
        # An observation that equals the baseline has no snapshot of its own.
        was, now = (seen.snapshot or self.stored.snapshot for seen in (plain, rendered))
        assert plain.reading
        return not (was and now) or kind_for(self.job.settings).browser_adds(plain.reading, shown, was, now)

    def _whole_page_from_scripts(self) -> Observation:
        """There is nothing to read without a browser, so the browser's failure is the check's."""
        if self.job.settings.render == "never":
            raise NeedsBrowser(_NEVER_RENDERS)
        document = self._document(rendered=True)
        try:
            seen = self._observed(document)
        except Unreadable as error:
            if error.code in NOTHING_FOUND_CODES - _EMPTY_CODES:
                self._move_to_the_browser(document)
            raise
        self._move_to_the_browser(document)
        return replace(seen, replaces_the_plain_page=True)

    def _part_from_scripts(self, page: Page, not_found: Unreadable) -> Observation:
        """If the browser does not find it either, but adds other content, that is where the part will appear."""
        job = self.job
        if not job.may_try_browser:
            raise _explained(not_found, page, self._why_no_trial)
        if job.failures and not trial.is_due(job, self._engine.clock()):
            raise not_found
        try:
            document = self._trial_render()
        except _RENDER_FAILURES as error:
            raise _explained(not_found, page, error.message) from None
        try:
            seen = self._observed(document)
        except _RENDER_FAILURES:
            if adds_text(job.settings.but(selector=None), page, Page(document)):
                self._move_to_the_browser(document)
            elif not (document.loads and document.loads.outage):
                self._stay_with_plain_http(document)
            raise not_found from None
        self._move_to_the_browser(document)
        return replace(seen, replaces_the_plain_page=True)

    def _application_behind(self, error: SiteFailed) -> Observation:
        """A static host answers an application's routes with its 404 page, which is the application."""
        job = self.job
        is_new = job.baseline is None and job.may_try_browser and trial.is_due(job, self._engine.clock())
        if error.site_status != HTTPStatus.NOT_FOUND or not (is_new and error.has_scripts):
            raise error
        try:
            document = self._trial_render()
            seen = self._observed(document)
        except _RENDER_FAILURES:
            raise error from None
        self._move_to_the_browser(document)
        return seen

    def _trial_render(self) -> Document:
        """Until its caller says what it has shown, the trial counts as one that settled nothing."""
        self.job = self.job.but(trial_render_at=trial.retry_time(self.job, self._engine.clock()), idle_data={})
        return self._document(rendered=True)

    def _move_to_the_browser(self, rendered: Document) -> None:
        self.job = self.job.but(needs_browser=True, site_cookies=rendered.site_cookies)

    def _stay_with_plain_http(self, rendered: Document, lacks: str = "") -> None:
        idle = self._idle_data
        is_of_a_site = self.job.progress.round and not self.job.settings.has_document_rounds
        if idle is None and rendered.loads and not is_of_a_site:  # A site's pages keep no such thing.
            answers = rendered.loads.own_answers
            idle = after_idle_changes(answers, changed_answers(self.job, answers, self._fetch, self._deadline))
        self.job = self.job.but(
            needs_browser=False,
            trial_render_at=self._engine.clock() + trial.TRIAL_EVERY,
            idle_data=idle or {},
            trial_lacked=lacks if idle else "",
        )

    def _warned(self, plain: Observation, reason: str) -> Observation:
        """No browser has shown whether the page is whole, so that is left to a guess."""
        assert plain.reading
        is_unfinished = seems_unfinished(plain.reading.page, plain.reading.unmasked.text)
        if is_unfinished and (snapshot := plain.snapshot or self.stored.snapshot):
            is_unfinished = kind_for(self.job.settings).may_be_incomplete(snapshot)
        return _warning(plain, f"{_PART_IS_MISSING} {reason}" if is_unfinished else None)


def _warning(seen: Observation, warning: str | None) -> Observation:
    return replace(seen, baseline=seen.baseline.but(browser_warning=warning))


def _whole_text(page: Page) -> str:
    return Reading(page, TextSettings()).text


def _explained(not_found: Unreadable, page: Page, no_browser: str) -> Unreadable:
    if not seems_unfinished(page, _whole_text(page)):
        return not_found
    return Unreadable(f"{not_found.message} {_PART_IS_MISSING} {no_browser}", code=not_found.code)
