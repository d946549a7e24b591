"""A list of pages in an Excel or OpenDocument spreadsheet."""

from __future__ import annotations

from pagewatch.domain.document import Document
from pagewatch.domain.imported import ImportedFile, check_count
from pagewatch.domain.job_table import SAMPLE_ROWS, from_cells
from pagewatch.errors import BadRequest, Unreadable
from pagewatch.formats.spreadsheet import sheets


def from_workbook(data: bytes, name: str) -> ImportedFile:
    """The first visible sheet that has URLs is read, and the other sheets are named."""
    try:
        filled = [sheet for sheet in sheets(Document("", data)) if sheet.rows]
    except Unreadable:
        raise BadRequest(f"{name} is damaged, or protected by a password. Save it again as .xlsx or CSV.") from None
    for sheet in filled:
        if sheet.hidden:
            continue
        check_count(len(sheet.rows), name)
        # The reader leaves out empty rows, so its numbers can be lower than the spreadsheet's.
        if source := from_cells(sheet.rows, "filled row"):
            if others := ", ".join(f'"{other.name}"' for other in filled if other is not sheet):
                source.notes.append(f'Only the sheet "{sheet.name}" was read, and not {others}.')
            return source
    raise BadRequest(f"{name} has no URL in the first {SAMPLE_ROWS} rows of any visible sheet. Give it a url column.")
