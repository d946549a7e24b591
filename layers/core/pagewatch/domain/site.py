"""A whole site as one job: its settings, and how far its present round has come."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from pagewatch.domain.base import Struct
from pagewatch.domain.setting import SITE

MAX_SITE_PAGES = 50_000

_Patterns = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=500)]],
    Field(max_length=50),
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]


class SiteOptions(Struct):
    include: _Patterns = SITE.setting(
        [], "Only these paths", "Watch only the pages whose path matches, as in /api/*.", "--include PATH..."
    )
    exclude: _Patterns = SITE.setting(
        [], "Not these paths", "Neither watch nor visit the pages whose path matches.", "--exclude PATH..."
    )
    max_pages: int = SITE.setting(1000, "Most pages", "The most pages to watch.", ge=1, le=MAX_SITE_PAGES)


class Round(Struct):
    """One pass over a site. It is stored after each batch of pages, so any worker can go on from there."""

    started_at: int
    stage: Literal["tidying", "doubting", "vouching", "sitemaps", "known", "new", "ending"] = "tidying"
    indexed_sitemaps: int = 0
    """How many sitemaps the indexes have named. They are read after those of robots.txt and the guessed ones."""
    sitemaps_read: int = 0
    first_sitemap: str | None = None
    last_page: str = ""
    """The id of the last known page that has been visited."""
    queued: int = 0
    """How many new addresses wait to be visited."""
    visited: int = 0
    watched: int = 0
    places: int = 0
    """How many of `max_pages` are taken: by watched pages, and by those that fail or are missing just now."""
    gone: int = 0
    spare_pages: list[str] = []
    """The ids of a few watched pages of a calendar or the like, which give way to ordinary pages at `max_pages`."""
    failed: int = 0
    page_error: str | None = None
    stuck: int = 0
    """How many pages have failed for `failures_to_alert` rounds in a row."""
    stuck_error: str | None = None
    lost: int = 0
    """How many of those could be read before."""
    has_newly_lost: bool = False
    skipped: int = 0
    """How many known pages, or pages of a sitemap, are left out because they look as if they act."""
    first_skipped: str | None = None
    has_doubts: bool = False
    """There may be rows of doubted pages."""
    has_session_ids: bool = False
    """A page was found again at an address that differs only in a session's id."""
    was_slowed: bool = False
    trials: int = 0
    """How many pages have been rendered to find out about their templates."""
    renders: int = 0
    """How many pages were tried or read in a browser."""
    alone_for: int = 0
    """How many further pages are visited one at a time, in line with the renders."""
    browser_warning: str | None = None
    sitemap_error: str | None = None
    missed_a_sitemap: bool = False
    is_capped: bool = False
    is_outdated: bool = False
    """The job's settings were edited in mid-round, so another round explores the site at once."""
    page_due: int | None = None
    """In a round of a page's linked documents: when the page itself is next checked."""
    has_changes: bool = False
    """Such a round has found changes, which are in rows of their own."""


class EarlierView(Struct):
    """What a site's job could see before an edit. It holds no secret."""

    site: SiteOptions
    had_documents: bool = False
    had_credentials: bool = False
    headers: dict[str, str] | None = None
    """None if the earlier request cannot be repeated."""
    proxy: str | None = None
    was_full: bool = False
    """It had reached `max_pages`, so the stored versions may link to pages that are neither known nor news."""
    queue_was_full: bool = False
    """Its sitemaps may have listed such pages too."""
    request_edited: bool = False
    reading_edited: bool = False

    @property
    def repeats_request(self) -> bool:
        return self.request_edited and self.headers is not None


class SiteProgress(Struct):
    start: str | None = None
    """Where a round starts: at the job's own address, or where that led in the first round."""
    root: str | None = None
    """The address that the site's pages are under, if that is not `start`."""
    title: str | None = None
    """Of the start page, as the last round left it."""
    starts_at_sitemap: bool = False
    rounds: int = 0
    """How many have ended. It is also the number of the present one."""
    round: Round | None = None
    last_round_at: int | None = None
    """When the last round began that went through all the known pages."""
    is_exploring: bool = True
    """The pages that this round finds are not news, because it is the first, or the first with new bounds."""
    earlier: EarlierView | None = None
    """While it explores after an edit, the pages that it would have found anyway are news after all."""
    link_rules: str | None = None
    """A hash of what decided which links the last round followed."""
    delay: int = 0
    """The milliseconds to leave between two requests, learnt from the site's 429s."""
    told_of_stuck_pages: bool = False
    told_of_limit: bool = False
    """The targets know that the page links to too many documents."""
    pages: int = 0
    queued: int = 0
    removals_told: int = -1
    """The last round whose removals were reported."""
    many_gone_since: int | None = None
    sitemap: str | None = None
    """The first one that could be read. Its failure counts even if robots.txt does not name it."""
    knows_sitemaps: bool = False
    """Until they have all been read once, an address that is new to us may be old to the site."""
    sitemap_read_at: int | None = None
    warning: str | None = None
    listed_from_round: int = 0
    """Earlier formats kept no list of a site's pages. The rounds before this one write every page, which lists it."""

    @property
    def has_unlisted_pages(self) -> bool:
        return self.rounds < self.listed_from_round

    @property
    def expected_visits(self) -> int | None:
        """How many addresses the round under way will visit, as far as is known yet."""
        return max(self.pages, self.round.visited) + max(self.round.queued, 0) if self.round else None
