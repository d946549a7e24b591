"""The rows of a job's pages, past versions and documents. They are stored under its id, and in no list of jobs."""

from __future__ import annotations

from typing import Literal
from urllib.parse import unquote

from pagewatch.domain.documents import DocumentLink
from pagewatch.domain.event import PageChange
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.noise_memory import NoiseMemory
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import Baseline, ListPosition, Row, Shortcut

PageStatus = Literal["watched", "failing", "removed"]

OWN_PAGE = "0" * 16
"""Stands for a page's id in the past versions of a job that is not a site."""


class SitePage(Row):
    """An address that each round visits. `id` is a hash of the page's identity.

    It is written only when it changes, so a page that sends the same bytes costs no write but its daily audit's.
    """

    kind = "page"

    address: str
    state: Literal["present", "elsewhere", "missing"] = "present"
    """It is "elsewhere" if it redirects to another page."""
    missing_since: int | None = None
    gone_in_round: int | None = None
    """It had been there, and was gone in this round."""
    is_news: bool = False
    """When it can first be read, it is reported as added."""
    links_hash: str | None = None
    failures: int = 0
    """In how many rounds in a row it has failed, up to the job's `failures_to_alert`."""
    content: str | None = None
    """A hash that the copies of a page share."""
    template: str | None = None
    """None if it has no script."""
    trial_render_at: int | None = None
    """From when it may have another trial render. None if it has had none."""
    copy_of: str | None = None
    leads_deeper: bool = False
    """It is a copy whose relative links only make more copies."""
    is_passed_through: bool = False
    """It is visited only for its links."""
    last_change_at: int | None = None
    removed_at: int | None = None
    """Since when a page that was watched has been gone."""
    last_seen_at: int | None = None
    """While it fails or is gone: when it was last read."""
    last_title: str | None = None
    """Of a removed page, which has no baseline to hold it. Of a linked document, it is the words of its link."""
    error: str | None = None
    """Why its last visit failed."""

    # These mean the same as in a job.
    baseline: Baseline | None = None
    plan: ExtractionPlan | None = None
    distrusted: list[Shortcut] = []
    needs_browser: bool | None = None
    last_quiet_change_at: int | None = None
    noise: NoiseMemory = NoiseMemory()

    @property
    def title(self) -> str | None:
        own = self.baseline.glance.title if self.baseline and self.baseline.glance else None
        return own or self.last_title

    @property
    def status(self) -> PageStatus | None:
        """None for an address that is not one of the site's pages, such as a copy or a dead link."""
        if self.failures:
            return "failing"
        if self.copy_of:
            return None
        if self.removed_at or self.gone_in_round is not None:
            return "removed"
        return "watched" if self.baseline and not self.is_passed_through else None

    @property
    def listing(self) -> ListPosition | None:
        if self.status is None:
            return None
        url = mask_secrets(self.address)
        labels = ["/" + unquote(url.split("/", 3)[-1])[:500], self.title or "", page_status_label(self.status)]
        return ListPosition(page_position(self.job_id, url) + self.id, "\n".join(labels).casefold())


class PageContent(Row):
    """The page that was first found to have some content. `id` is that page's `content`."""

    kind = "content"

    page: str


class PageTemplate(Row):
    """What trial renders have shown about the pages of one template. `id` is their `template`."""

    kind = "template"

    tried: dict[str, int] = {}
    """When each of a few of its pages was last tried, by the page's id."""
    needs_browser: bool | None = None
    shows_links: str | None = None
    """The page that is read in a browser for the links that scripts add, such as a menu's."""


class DoubtedPage(Row):
    """A known page that only acting links have been found to lead to. `id` is the page's. It lasts for one round."""

    kind = "doubted"


class ActingAddress(Row):
    """An address whose link signs out or asks for confirmation. `id` is what its page's would be."""

    kind = "acting"

    seen_at: int
    signs_out: bool = False


class PastVersion(Row):
    """A version that a page had earlier. `id` is the page's, a dot and the version's name."""

    kind = "past"

    address: str
    replaced_at: int
    quietly: bool = False
    """It was replaced by a change that did not alert."""
    last_seen_at: int | None = None

    @property
    def version(self) -> str:
        return self.id.partition(".")[2]


class IndexedSitemap(Row):
    """A sitemap that an index has named. `id` is the round's number and the sitemap's place in that round."""

    kind = "sitemap"

    address: str


class QueuedAddress(Row):
    """An address that has been found and not yet visited. Ids sort in the order in which to visit them."""

    kind = "queued"

    address: str
    is_news: bool = False


class FoundChange(Row):
    """What one page showed in a round, kept until the round's event is made. `id` starts with the round's number."""

    kind = "found"

    page: PageChange
    diff: str
    edit_hash: str
    """The same on each page where the same words came and went."""
    importance: int
    withheld: bool = False
    rules: list[str] | None = None
    content: str | None = None
    """The page's `content` after the change."""
    is_copy: bool = False
    names_another: bool = False
    """The page gives another address as its canonical one."""
    has_next_page: bool = False
    may_be_session: bool = False
    """Nothing changed but parts of links that may be a session's id."""


class SiteRobots(Row):
    """The site's robots.txt, as it was at the start of the present round."""

    kind = "robots"

    text: str


class DocumentLinks(Row):
    """The documents that a job's page linked to when it was last read."""

    kind = "links"

    links: list[DocumentLink] = []
    left_out: int = 0
    """How many more there were than a job can watch."""


def page_position(job_id: str, masked_url: str) -> str:
    """How the position of a site's page at this address begins."""
    return f"{job_id} {masked_url.partition('://')[2][:200]} "


def page_status_label(status: PageStatus) -> str:
    """A control character, so that no text that a user searches for matches it by chance."""
    return {"watched": "\x02", "failing": "\x03", "removed": "\x04"}[status]


SITE_KINDS: tuple[type[Row], ...] = (
    SitePage,
    PageContent,
    PageTemplate,
    DoubtedPage,
    ActingAddress,
    PastVersion,
    IndexedSitemap,
    QueuedAddress,
    FoundChange,
    SiteRobots,
    DocumentLinks,
)
