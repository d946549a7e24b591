"""The end of a round: what its pages showed, as one event, and whether the site is healthy. Pure."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pagewatch.domain.event import ChangedPage, EventDiff, PageChange
from pagewatch.domain.look import MAX_CHANGES
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.rows import Job
from pagewatch.domain.site import Round, SiteOptions
from pagewatch.domain.site_rows import FoundChange
from pagewatch.domain.time import DAY
from pagewatch.errors import SiteFailed

SAME_EDIT_FROM = 3
"""An edit that was made on this many pages is told once."""
MAX_LISTED = 5_000
MANY_GONE_FROM = 5
MANY_STUCK_FROM = 3
BELIEVE_MANY_GONE_AFTER = DAY
EXPECT_A_SITEMAP_FOR = 7 * DAY
NO_PAGES = "No page was found to watch. Check the address, and any include, exclude or selector, with a preview."
ONLY_ONE_PAGE = (
    "Only one page was found. A site's pages must be under its address, and be linked to or be in a sitemap. "
    "If this address is itself one of the pages, give the folder above it."
)
_MAX_OTHER_URLS = 20
_MAX_DIFF_CHARACTERS = 1_000_000
_WORDS = {"added": "added", "removed": "removed", "modified": "changed"}


@dataclass
class _SameEdit:
    first_few: list[FoundChange]
    urls: list[str] = field(default_factory=list)
    count: int = 0


class Tally:
    """The changes of one round, with the diffs of at most `MAX_LISTED` of them."""

    def __init__(self, noun: str = "page") -> None:
        self._noun = noun
        self.counts: Counter[str] = Counter()
        self._rules: set[str] | None = set()
        self._edits: dict[str, _SameEdit] = {}
        self._pages = defaultdict[str, list[ChangedPage]](list)
        self._diff_characters = 0

    def add(self, change: FoundChange) -> None:
        self.counts[change.page.change_type] += 1
        self._pages[change.edit_hash].append(ChangedPage.of(change.page))
        self._rules = None if self._rules is None or change.rules is None else self._rules | set(change.rules)
        if change.edit_hash not in self._edits and len(self._edits) >= MAX_LISTED:
            return
        edit = self._edits.setdefault(change.edit_hash, _SameEdit([]))
        edit.count += 1
        edit.urls += [change.page.url] * (len(edit.urls) <= _MAX_OTHER_URLS)
        if edit.count < SAME_EDIT_FROM:
            self._diff_characters += len(change.diff)
            edit.first_few.append(change if self._diff_characters <= _MAX_DIFF_CHARACTERS else change.but(diff=""))

    def describe(self) -> dict[str, Any]:
        """The fields of the event."""
        listed = sorted(self._listed(), key=lambda change: (-change.importance, change.page.url))
        diff = "\n".join(f"@@ {change.page.url} @@\n{change.diff}" for change in listed if change.diff)
        unlisted = self.counts.total() - sum(change.page.count or 1 for change in listed)
        visual = [part.but(url=change.page.url) for change in listed for part in change.page.visual or ()]
        return {
            "pages": [change.page for change in listed],
            "visual": visual[:MAX_CHANGES] or None,
            "diff_summary": self._summary(listed[0].page),
            "diff": EventDiff(text=diff),
            "rules": sorted(self._rules) if self._rules is not None else None,
            "note": f"A further {unlisted:,} pages are counted and not listed." if unlisted else None,
        }

    def pages_by_edit(self) -> list[list[ChangedPage]] | None:
        """Every page, where the event does not give each an entry of its own."""
        if len(self._pages) <= MAX_LISTED and all(edit.count < SAME_EDIT_FROM for edit in self._edits.values()):
            return None
        return sorted(sorted(pages) for pages in self._pages.values())

    def _listed(self) -> Iterable[FoundChange]:
        for edit in self._edits.values():
            if edit.count < SAME_EDIT_FROM:
                yield from edit.first_few
            else:
                first = edit.first_few[0]
                yield first.but(page=first.page.but(count=edit.count, other_urls=edit.urls[1:]))

    def _summary(self, lead: PageChange) -> str:
        counts = [f"{self.counts[kind]:,} {word}" for kind, word in _WORDS.items() if self.counts[kind]]
        number, _, rest = ", ".join(counts).partition(" ")
        where = f"On {lead.count:,} {self._noun}s" if lead.count else "/" + lead.url.split("/", 3)[-1]
        return f"{number} {self._noun}{'' if number == '1' else 's'} {rest}. {where}: {lead.diff_summary}"


def with_skipped(round: Round, addresses: list[str]) -> Round:
    if not addresses:
        return round
    first = round.first_skipped or mask_secrets(addresses[0])[:200]
    return round.but(skipped=round.skipped + len(addresses), first_skipped=first)


def lasting_failure(round: Round) -> SiteFailed | None:
    """Most sites link to a few pages that never could be read, so those count only where they are many."""
    if not round.lost and (round.stuck < MANY_STUCK_FROM or round.stuck < round.watched / 4):
        return None
    return SiteFailed(
        f"{round.stuck:,} of the site's pages cannot be read, round after round, such as {round.stuck_error} "
        "The others are still watched.",
        code="pages_unreadable",
    )


def most_are_gone(round: Round) -> bool:
    return round.gone >= MANY_GONE_FROM and round.gone > round.watched


def doubts_removals(job: Job, round: Round, now: int) -> bool:
    """A site that has lost most of its pages is taken to be broken, until it has stayed that way for a day."""
    return most_are_gone(round) and now - (job.progress.many_gone_since or now) < BELIEVE_MANY_GONE_AFTER


def site_failure(job: Job, round: Round, now: int) -> SiteFailed | None:
    if doubts_removals(job, round, now):
        return SiteFailed(
            f"{round.gone:,} of the site's {round.gone + round.watched:,} pages are missing, which looks like an "
            "outage. They are reported as removed if that lasts a day.",
            code="pages_missing",
        )
    if round.failed > round.watched:
        return SiteFailed(_unread(round), code="pages_failed")
    if round.sitemap_error and job.progress.starts_at_sitemap:
        return SiteFailed(round.sitemap_error, code="sitemap_failed")
    if not round.watched:
        return SiteFailed(NO_PAGES, code="no_pages")
    if round.sitemap_error and _had_a_sitemap(job, now):
        return SiteFailed(round.sitemap_error, code="sitemap_failed")
    return None


def site_warning(job: Job, round: Round) -> str | None:
    limit = (job.settings.site or SiteOptions()).max_pages
    capped = (
        f"The site has more pages than max_pages ({limit:,}), and the rest are not watched. Raise it, or exclude some."
    )
    skipped = (
        f"{round.skipped:,} of the site's addresses are not watched, since a request to them might do something, such "
        f"as {round.first_skipped}. Name each page among them in include, and exclude the rest."
    )
    warnings = [
        capped if round.is_capped else None,
        _unread(round) if round.failed else None,
        ONLY_ONE_PAGE if round.visited == 1 and not (round.is_capped or job.progress.starts_at_sitemap) else None,
        round.sitemap_error,
        round.browser_warning,
        skipped if round.skipped else None,
    ]
    return " ".join(filter(None, warnings)) or None


def _had_a_sitemap(job: Job, now: int) -> bool:
    return job.progress.sitemap_read_at is not None and now - job.progress.sitemap_read_at < EXPECT_A_SITEMAP_FOR


def _unread(round: Round) -> str:
    return f"{round.failed:,} of the site's pages could not be read, such as {round.page_error}"
