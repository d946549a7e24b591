"""Excel and OpenDocument workbooks, as a heading and a markdown table for each sheet."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.formats import binary
from pagewatch.formats.office_archive import ZIP_SIGNATURE, OfficeArchive, damaged_file
from pagewatch.formats.parsed import Parsed
from pagewatch.formats.shared import LeftOut, beside_the_text, refuse_selectors, squeeze, table_lines
from pagewatch.formats.workbook_parts import as_usually_packed, text_beside_the_cells
from pagewatch.formats.workbook_styles import style_lines
from pagewatch.workers.run_worker import run_worker


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    hidden: bool
    rows: list[list[str]]
    """Values as text, with dates in ISO 8601. Empty rows, and empty cells at the end of a row, are left out."""


def sheets(document: Document) -> list[Sheet]:
    """The sheets of an .xlsx, .xlsb, .xls or .ods file, or none if it needs a password.

    Raises Unreadable if the file is damaged, and TooLarge past a limit.
    """
    file = document.body
    if file.startswith(ZIP_SIGNATURE):
        archive = OfficeArchive(file)
        archive.refuse_too_large()
        file = as_usually_packed(archive) or file
    too_much = "The spreadsheet has too many cells"
    found = run_worker("pagewatch.formats.spreadsheet_worker", file, damaged=damaged_file(), too_much=too_much)
    return [Sheet(*sheet) for sheet in found]


def lines(page: Parsed, settings: TextSettings) -> Iterator[str | LeftOut]:
    """A workbook with no values, or one that needs a password, is compared by its hash."""
    refuse_selectors(settings, "a spreadsheet")
    filled = [sheet for sheet in page.parsed_by(sheets) if sheet.rows]
    if not filled:
        yield from binary.lines(page, settings)
        return
    for sheet in filled:
        yield f"# {squeeze(sheet.name)}{' (hidden)' if sheet.hidden else ''}"
        yield from table_lines(sheet.rows)
        yield ""
    if page.document.body.startswith(ZIP_SIGNATURE):
        archive = OfficeArchive(page.document.body)
        currencies, details = style_lines(archive)
        yield from currencies
        yield from text_beside_the_cells(archive)
        yield from beside_the_text([*details, *archive.media_lines()], settings)


def tables(page: Parsed, settings: TextSettings) -> list[list[list[str]]]:
    """The rows of each visible sheet that has any, from which fields are read."""
    refuse_selectors(settings, "a spreadsheet")
    return [sheet.rows for sheet in page.parsed_by(sheets) if sheet.rows and not sheet.hidden]
