"""The text of a PDF, followed by its form values, notes and link targets."""

from __future__ import annotations

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import Unreadable
from pagewatch.formats import binary
from pagewatch.formats.parsed import Parsed
from pagewatch.formats.pdf_layout import PrintedLine, unwrapped
from pagewatch.formats.pdf_worker import MAX_PDF_PAGES
from pagewatch.formats.shared import LeftOut, beside_the_text, refuse_selectors, squeeze
from pagewatch.workers.run_worker import run_worker


def lines(page: Parsed, settings: TextSettings) -> list[str | LeftOut]:
    """A scan, or a PDF that needs a password, is compared by its hash."""
    refuse_selectors(settings, "a PDF")
    text, annotations, details = page.parsed_by(_read)
    if not text:
        return [*binary.lines(page, settings), *annotations]
    return [*text, *annotations, *beside_the_text(details, settings)]


def _read(document: Document) -> tuple[list[str], list[str], list[str]]:
    pages = run_worker(
        "pagewatch.formats.pdf_worker",
        document.body,
        damaged=Unreadable("The PDF is damaged or cut short.", code="invalid_pdf"),
        too_much=f"The PDF has more than {MAX_PDF_PAGES:,} pages",
    )
    printed = [[PrintedLine(squeeze(text), *place) for text, *place in page_lines] for page_lines, *_ in pages]
    annotations: list[str] = []
    for annotation in (squeeze(text) for _, texts, _ in pages for text in texts):
        # A link that wraps is one annotation for each of its lines, and a radio group has one for each button.
        if annotation not in annotations[-1:]:
            annotations.append(annotation)
    return unwrapped(printed), annotations, [squeeze(detail) for *_, details in pages for detail in details]
