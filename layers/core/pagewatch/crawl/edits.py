"""After an edit, tell the pages that are new to the site from those that the new settings bring into view."""

from __future__ import annotations

from dataclasses import replace

from pagewatch.crawl.site_access import OpenFetch, SiteAccess, fetch_file, max_addresses, page_id
from pagewatch.domain.rows import Job
from pagewatch.domain.site import EarlierView, SiteOptions, SiteProgress
from pagewatch.errors import PagewatchError
from pagewatch.fetch.http.request_chain import has_credentials
from pagewatch.page.parsed import Page


def earlier_view(job: Job, *, request_edited: bool, reading_edited: bool) -> EarlierView | None:
    """What to remember of a job that is about to be edited. None before its first round has ended."""
    progress, settings = job.progress, job.settings
    options = settings.site or SiteOptions()
    if progress.is_exploring:
        view = progress.earlier
    else:
        signed_in = has_credentials(settings)
        # A request with secrets is not kept, and so cannot be repeated. In doubt, a page is reported.
        can_repeat = not signed_in and not settings.always_renders
        view = EarlierView(
            site=options,
            had_documents=settings.documents,
            had_credentials=signed_in,
            headers=settings.headers if can_repeat else None,
            proxy=settings.proxy,
            was_full=progress.pages >= options.max_pages or progress.queued > 0,
            queue_was_full=progress.queued >= max_addresses(options.max_pages) - 2 * options.max_pages,
        )
    return view and view.but(
        request_edited=view.request_edited or request_edited, reading_edited=view.reading_edited or reading_edited
    )


class News:
    """Says which of the addresses that a round finds would be news, if they are not known yet."""

    def __init__(self, progress: SiteProgress, access: SiteAccess, open_fetch: OpenFetch) -> None:
        self._progress, self._access, self._open_fetch = progress, access, open_fetch
        self._earlier = view = progress.earlier
        if view:
            settings = access.settings.but(site=view.site, documents=view.had_documents)
            self._was = replace(SiteAccess.of(settings, access.start, ""), has_credentials=view.had_credentials)

    def among(self, addresses: list[str], found_on: str | None) -> set[str]:
        """`found_on` is the page that links to them, or None for a sitemap."""
        if not self._progress.is_exploring:
            return set(addresses)
        if (view := self._earlier) is None or not addresses or (found_on is None and view.queue_was_full):
            return set()
        news = {
            address
            for address in addresses
            if self._was.may_visit(address)
            and (self._was.bounds.names(address) or not self._access.bounds.names(address))
        }
        if not (news and view.repeats_request):
            return news
        if found_on is None:
            return news if self._progress.sitemap else set()
        linked = self._linked_before(found_on, view)
        return news if linked is None else {address for address in news if page_id(address) in linked}

    def _linked_before(self, address: str, view: EarlierView) -> set[str] | None:
        """The pages that this one links to when it is asked for as it was before the edit. None if that fails."""
        request = {"headers": view.headers, "cookies": {}, "basic_auth": None, "proxy": view.proxy}
        settings = self._access.settings.but(url=self._access.start.address, **request)
        try:
            return set(map(page_id, self._was.links(Page(fetch_file(settings, address, self._open_fetch))).plain))
        except PagewatchError:
            return None
