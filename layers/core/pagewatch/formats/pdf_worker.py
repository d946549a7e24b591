"""The worker that reads a PDF with PDFium. For each page it answers `[lines, annotations, details]`.

A line is `[text, left, right, baseline, font size]`, in points.
An annotation is a form value, a note or a link, as text. A detail describes a picture, a drawing or a mark.
"""

import ctypes
import math
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from pagewatch.formats.pdf_graphics import Graphics, attachment_lines
from pagewatch.workers import worker

MAX_PDF_PAGES = 1000

SOFT_BREAK = "\ufffe"
"""PDFium puts this in the place of a hyphen at the end of a line."""

_LINE = re.compile(rf"[^\s{SOFT_BREAK}](?:[^\r\n{SOFT_BREAK}]*[^\s{SOFT_BREAK}])?{SOFT_BREAK}?")


def _read(file: bytes) -> list[Any]:
    import pypdfium2  # type: ignore[import-untyped]

    try:
        pdf = pypdfium2.PdfDocument(file)
        if len(pdf) > MAX_PDF_PAGES:
            sys.exit(worker.TOO_LARGE)
        pdf.init_forms()
        api, pages = pypdfium2.raw, []
        graphics = Graphics(api)
        for number, page in enumerate(pdf, 1):
            details = [*graphics.lines(page, number), *_marks(api, page, number)]
            details += attachment_lines(api, pdf) if number == 1 else ()
            pages.append([list(_lines(api, page)), list(_annotations(api, pdf, page)), details])
            page.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            return []
        sys.exit(worker.DAMAGED)
    return pages


def _lines(api: Any, page: Any) -> Iterator[list[str | float]]:
    text_page = page.get_textpage()
    text = text_page.get_text_range(errors="surrogatepass")
    at = units = 0
    for line in _LINE.finditer(text):
        start = units + _utf16_length(text[at : line.start()])
        at, units = line.end(), start + _utf16_length(line[0])
        middle = start + _utf16_length(line[0][: len(line[0]) // 2 + 1].rstrip()) - 1
        characters = (api.FPDFText_GetCharIndexFromTextIndex(text_page.raw, n) for n in (start, middle, units - 1))
        place = _place(api, text_page.raw, *characters)
        yield [line[0], *(round(distance, 1) if math.isfinite(distance) else 0 for distance in place)]


def _place(api: Any, text_page: object, first: int, middle: int, last: int) -> tuple[float, float, float, float]:
    """The baseline and size are those of the middle character, since a bullet or a footnote mark may be at an end."""
    one_end, other_end, matrix = api.FS_RECTF(), api.FS_RECTF(), api.FS_MATRIX()
    x, baseline = ctypes.c_double(), ctypes.c_double()
    api.FPDFText_GetLooseCharBox(text_page, first, one_end)
    api.FPDFText_GetLooseCharBox(text_page, last, other_end)
    api.FPDFText_GetCharOrigin(text_page, middle, x, baseline)
    api.FPDFText_GetMatrix(text_page, middle, matrix)
    size = abs(api.FPDFText_GetFontSize(text_page, middle)) * math.hypot(matrix.c, matrix.d)
    return min(one_end.left, other_end.left), max(one_end.right, other_end.right), baseline.value, size


def _utf16_length(text: str) -> int:
    """PDFium counts in UTF-16, where an emoji takes two places."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _annotations(api: Any, pdf: Any, page: Any) -> Iterator[str]:
    for index in range(api.FPDFPage_GetAnnotCount(page.raw)):
        annotation = api.FPDFPage_GetAnnot(page.raw, index)
        subtype = api.FPDFAnnot_GetSubtype(annotation)
        if subtype == api.FPDF_ANNOT_LINK:
            action = api.FPDFLink_GetAction(api.FPDFAnnot_GetLink(annotation))
            target = _fetched(api.FPDFAction_GetURIPath, pdf.raw, action) or _fetched(
                api.FPDFAction_GetFilePath, action
            )
            if target:
                yield f"Link: {target.decode(errors='replace')}"
        elif subtype == api.FPDF_ANNOT_WIDGET:
            form = pdf.formenv.raw if pdf.formenv else None
            name = _wide(api.FPDFAnnot_GetFormFieldName, form, annotation) or _entry(api, annotation, b"T")
            if value := _field_value(api, form, annotation):
                yield f"Field {name}: {value}"
        elif subtype != api.FPDF_ANNOT_POPUP and (note := _entry(api, annotation, b"Contents")):
            yield f"Note: {note}"
        api.FPDFPage_CloseAnnot(annotation)


def _field_value(api: Any, form: object, widget: object) -> str:
    """A list gives the labels of all that is chosen in it, since its value may be a code, and names only one."""
    options = range(api.FPDFAnnot_GetOptionCount(form, widget))
    chosen = [option for option in options if api.FPDFAnnot_IsOptionSelected(form, widget, option)]
    labels = ", ".join(_wide(api.FPDFAnnot_GetOptionLabel, form, widget, option) for option in chosen)
    value = labels or _wide(api.FPDFAnnot_GetFormFieldValue, form, widget)
    if api.FPDFAnnot_GetFormFieldType(form, widget) == api.FPDF_FORMFIELD_CHECKBOX and value == "Off":
        value = ""  # A program may have set the box's value and not its look.
    return value or _entry(api, widget, b"V") or _entry(api, widget, b"AS")


def _marks(api: Any, page: Any, number: int) -> Iterator[str]:
    """Highlights, stamps, ink and the like, which need not say anything."""
    for index in range(api.FPDFPage_GetAnnotCount(page.raw)):
        annotation, edges = api.FPDFPage_GetAnnot(page.raw, index), api.FS_RECTF()
        kind = _entry(api, annotation, b"Subtype")
        if kind not in ("Link", "Widget", "Popup", "Text") and api.FPDFAnnot_GetRect(annotation, edges):
            name = _entry(api, annotation, b"Name")
            yield f"{kind} {name} on page {number} at {edges.left:.0f}, {edges.top:.0f}"
        api.FPDFPage_CloseAnnot(annotation)


def _entry(api: Any, annotation: object, key: bytes) -> str:
    return _wide(api.FPDFAnnot_GetStringValue, annotation, key)


def _fetched(getter: Callable[..., int], *arguments: object) -> bytes:
    """PDFium's getters are called once for the size of the answer, and again with a buffer of that size."""
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, buffer, len(buffer))
    return buffer.raw.rstrip(b"\0")


def _wide(getter: Callable[..., int], *arguments: object) -> str:
    """Like `_fetched`, for the getters that answer in UTF-16."""
    buffer = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
    getter(*arguments, buffer, ctypes.sizeof(buffer))
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


if __name__ == "__main__":
    worker.serve(_read)
