"""What a round says about the documents that it could not watch. Pure."""

from __future__ import annotations

from collections.abc import Iterable

from pagewatch.check.linked_documents import within_limits
from pagewatch.crawl.site_access import page_id
from pagewatch.domain.documents import MAX_DOCUMENTS, DocumentLink
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.site_rows import DocumentLinks, SitePage
from pagewatch.errors import SiteFailed

NO_DOCUMENTS = "The watched part of the page links to no PDF or Office file."
_MAX_EXAMPLE = 400


def expected_documents(links: list[DocumentLink]) -> tuple[list[str], str | None]:
    """For a preview, which fetches none of them: their addresses, and any warning."""
    linked = within_limits(links, DocumentLinks(job_id=""))
    addresses = [mask_secrets(link.address) for link in linked.links if not link.acts]
    doubt = warning(linked, [])
    return addresses, None if addresses and doubt == NO_DOCUMENTS else doubt


def warning(linked: DocumentLinks, pages: Iterable[SitePage]) -> str | None:
    """`pages` are those of the links."""
    pages = list(pages)
    failing = [page for page in pages if page.failures]
    doubts = [(page, page.baseline.warning) for page in pages if page.baseline and page.baseline.warning]
    acting = [link.address for link in linked.links if link.acts]
    warnings = [
        _past_the_limit(linked),
        failing and _unread(failing),
        acting
        and f"{_documents(len(acting))} not requested, since that might do something, "
        f"such as {mask_secrets(acting[0])[:_MAX_EXAMPLE]}",
        doubts and f"{mask_secrets(doubts[0][0].address)}: {doubts[0][1]}"[:_MAX_EXAMPLE],
    ]
    is_empty = not any(page.baseline for page in pages)
    return " ".join(each for each in warnings if isinstance(each, str)) or (NO_DOCUMENTS if is_empty else None)


def lasting_failure(linked: DocumentLinks, pages: Iterable[SitePage], failures_to_alert: int) -> SiteFailed | None:
    """A link that only hints at a document, and has never given one, is left to the warning."""
    sure = {page_id(link.address) for link in linked.links if link.is_sure}
    stuck = [page for page in pages if page.failures >= failures_to_alert and (page.baseline or page.id in sure)]
    if not (stuck or linked.left_out):
        return None
    reasons = [_past_the_limit(linked), _unread(stuck) if stuck else None]
    return SiteFailed(" ".join(filter(None, reasons)), code="documents_unreadable" if stuck else "too_many_documents")


def _past_the_limit(linked: DocumentLinks) -> str | None:
    if not linked.left_out:
        return None
    return (
        f"{_documents(linked.left_out)} not watched, since a page can have {MAX_DOCUMENTS} at most, or fewer with very "
        "long addresses. Split the page among several jobs, each with a selector."
    )


def _unread(pages: list[SitePage]) -> str:
    """Names up to three, first those that could be read before."""
    named = sorted(pages, key=lambda page: (page.baseline is None, page.address))[:3]
    examples = " ".join(f"{mask_secrets(page.address)}: {page.error}"[:_MAX_EXAMPLE] for page in named)
    return f"{_documents(len(pages))} not being read. {examples}"


def _documents(count: int) -> str:
    return "1 linked document is" if count == 1 else f"{count:,} linked documents are"
