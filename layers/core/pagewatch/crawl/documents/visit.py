"""Check one linked document as a job of its own would be checked."""

from __future__ import annotations

from dataclasses import replace
from http import HTTPStatus

from pagewatch.check.pipeline import PendingCheck, evaluate
from pagewatch.check.reading import Reading
from pagewatch.check.retrieve import NOTHING_FOUND_CODES
from pagewatch.crawl.page_check import PAGE_SECONDS, page_job
from pagewatch.crawl.site_access import OpenFetch, settings_for, start_address
from pagewatch.domain.document import ActionGuard, Document, PageRequest
from pagewatch.domain.documents import DocumentLink
from pagewatch.domain.job import JobSettings
from pagewatch.domain.reading import TextSettings
from pagewatch.domain.rows import Job
from pagewatch.domain.site_rows import SitePage
from pagewatch.domain.time import Deadline
from pagewatch.engine import Engine
from pagewatch.errors import Unreadable
from pagewatch.fetch.http.request_chain import has_credentials
from pagewatch.formats.sniff import BINARY_KINDS, kind_of
from pagewatch.page.parsed import Page
from pagewatch.sites.document_links import is_document_type

NOT_A_DOCUMENT = "not_a_document"

_SHARED_SETTINGS = (
    *("url", "interval_seconds", "cron", "timezone", "headers", "cookies", "basic_auth", "proxy", "noise", "rules_off"),
    *("dismissed", "confirm", "alert_on", "text_appears", "text_disappears", "goal", "judge_enabled"),
)


def document_settings(settings: JobSettings) -> JobSettings:
    """A document is read whole, with a plain GET. The job's filters and its patterns to ignore apply to it."""
    ignore = settings.ignore.but(selectors=[]) if settings.ignore and settings.ignore.patterns else None
    shared = {name: getattr(settings, name) for name in _SHARED_SETTINGS}
    return JobSettings.model_construct(**shared, ignore=ignore, render="never")


def settings_of_version(settings: JobSettings, document: Document) -> JobSettings:
    """Those under which a stored version is read again."""
    is_linked = settings.documents and kind_of(document) in BINARY_KINDS
    return document_settings(settings) if is_linked else settings


def check_document(engine: Engine, job: Job, page: SitePage, link: DocumentLink, open_fetch: OpenFetch) -> PendingCheck:
    """Nothing is stored. Redirects are followed, since files are often served from elsewhere."""
    settings = settings_for(document_settings(job.settings), link.exact or link.address)
    start = start_address(job.settings)
    guard = ActionGuard(start, start, (), True) if has_credentials(job.settings) else None
    with open_fetch() as fetch:

        def fetch_document(request: PageRequest, timeout: float, *, again: bool = False) -> Document:
            document = fetch(replace(request, guard=guard), timeout, again=again)
            if document.status != HTTPStatus.NOT_MODIFIED:
                _require_document(document, is_expected=link.is_sure or page.baseline is not None)
            return document

        return evaluate(engine, page_job(job, settings, page), Deadline(PAGE_SECONDS), fetch_document)


def _require_document(document: Document, *, is_expected: bool) -> None:
    """A wall in its place is named as such, and does not show that the link leads to no document."""
    page = Page(document)
    if page.kind in BINARY_KINDS and (page.kind != "binary" or is_expected or is_document_type(document.content_type)):
        return
    error = Reading(page, TextSettings()).error if page.kind in ("html", "text") else None
    if error and (error.code not in NOTHING_FOUND_CODES or not document.body):
        raise error
    what = "a web page" if page.kind == "html" else "something else"
    raise Unreadable(f"It gives {what} in place of a PDF or an Office file.", code=NOT_A_DOCUMENT)
