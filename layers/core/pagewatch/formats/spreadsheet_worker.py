"""The worker that reads a workbook with calamine. It answers `[name, is hidden, rows of text]` for each sheet."""

import datetime
import io
import sys

import python_calamine as calamine

from pagewatch.workers import worker

_EXCEL_DIGITS = 15  # Excel shows no more significant digits than this, so 0.1 + 0.2 is 0.3.


def _read(file: bytes) -> list[tuple[str, bool, list[list[str]]]]:
    try:
        book = calamine.load_workbook(io.BytesIO(file))
        return [
            (about.name, about.visible != calamine.SheetVisibleEnum.Visible, _rows(book, about.name))
            for about in book.sheets_metadata
            if about.typ == calamine.SheetTypeEnum.WorkSheet
        ]
    except calamine.PasswordError:
        return []
    except MemoryError:
        raise
    except BaseException as error:  # noqa: BLE001 - A panic in calamine is not an `Exception`.
        sys.exit(worker.TOO_LARGE if "limit exceeded" in str(error) else worker.DAMAGED)


def _rows(book: calamine.CalamineWorkbook, name: str) -> list[list[str]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False, load_hyperlinks=True)
        links = {link.range[0]: link.target for link in sheet.hyperlinks if link.target}
    except calamine.HyperlinksNotSupported:  # calamine reads links only from .xlsx.
        sheet, links = book.get_sheet_by_name(name, load_merged_cells=False), {}
    if sheet.start is None:
        return []
    top, left = sheet.start
    rows = [[_text(cell) for cell in row] for row in sheet.to_python(preserve_errors=True)]
    for (row, column), target in links.items():
        if 0 <= row - top < sheet.height and 0 <= column - left < sheet.width:
            text = rows[row - top][column - left]
            if target.removeprefix("mailto:").rstrip("/") != text.rstrip("/"):
                rows[row - top][column - left] = f"[{text}]({target.replace(' ', '%20')})"
    for cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    return [cells for cells in rows if cells]


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.{_EXCEL_DIGITS}g}"
    if isinstance(cell, datetime.datetime | datetime.time):
        return str(cell).removesuffix(":00")
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)


if __name__ == "__main__":
    worker.serve(_read)
