"""Part of the PDF worker: a line for each thing on a page that is not text, so that a change in it leaves a trace."""

import ctypes
import zlib
from collections.abc import Iterator
from typing import Any

# Past these, less is looked at, so that a PDF full of pictures or maps is still read in time.
_MAX_OBJECTS = 60_000
_MAX_UNPACKED_PIXELS = 20_000_000
_MAX_ATTACHMENT_BYTES = 32 * 2**20
_MAX_DEPTH = 10


class Graphics:
    def __init__(self, api: Any) -> None:
        self._api = api
        self._objects = self._pixels = 0

    def lines(self, page: Any, number: int) -> Iterator[str]:
        api, shapes = self._api, []
        for kind, thing in self._things(page.raw, api.FPDFPage_CountObjects, api.FPDFPage_GetObject, 0):
            if kind == api.FPDF_PAGEOBJ_IMAGE:
                yield f"Picture on page {number}: {self._picture(thing)}"
            elif kind == api.FPDF_PAGEOBJ_PATH:
                shapes.append(self._shape(thing))
        if shapes:
            yield f"Lines and shapes on page {number}: {len(shapes):,}, CRC-32 {zlib.crc32(repr(shapes).encode()):08x}"

    def _things(self, holder: Any, count: Any, get: Any, depth: int) -> Iterator[tuple[int, Any]]:
        api = self._api
        for index in range(count(holder)):
            if self._objects >= _MAX_OBJECTS:
                return
            thing = get(holder, index)
            kind = api.FPDFPageObj_GetType(thing)
            if kind == api.FPDF_PAGEOBJ_TEXT:
                continue
            self._objects += 1
            if kind == api.FPDF_PAGEOBJ_FORM and depth < _MAX_DEPTH:
                yield from self._things(thing, api.FPDFFormObj_CountObjects, api.FPDFFormObj_GetObject, depth + 1)
            else:
                yield kind, thing

    def _picture(self, picture: Any) -> str:
        """Its bytes are unpacked, since saving a file again may pack the same picture differently."""
        api, width, height = self._api, ctypes.c_uint(), ctypes.c_uint()
        api.FPDFImageObj_GetImagePixelSize(picture, width, height)
        self._pixels += width.value * height.value
        is_affordable = self._pixels <= _MAX_UNPACKED_PIXELS
        getter = api.FPDFImageObj_GetImageDataDecoded if is_affordable else api.FPDFImageObj_GetImageDataRaw
        data = ctypes.create_string_buffer(getter(picture, None, 0))
        getter(picture, data, len(data))
        return f"{width.value} by {height.value} pixels, CRC-32 {zlib.crc32(data):08x}"

    def _shape(self, shape: Any) -> list[str]:
        api, edges = self._api, [ctypes.c_float() for _ in range(4)]
        fill, stroke = ([ctypes.c_uint() for _ in range(4)] for _ in range(2))
        api.FPDFPageObj_GetBounds(shape, *edges)
        api.FPDFPageObj_GetFillColor(shape, *fill)
        api.FPDFPageObj_GetStrokeColor(shape, *stroke)
        mode, is_stroked = ctypes.c_int(), ctypes.c_int()
        api.FPDFPath_GetDrawMode(shape, mode, is_stroked)
        numbers = [*edges, *(fill if mode.value else ()), *(stroke if is_stroked.value else ())]
        return [f"{number.value:.0f}" for number in numbers]


def attachment_lines(api: Any, pdf: Any) -> Iterator[str]:
    for index in range(pdf.count_attachments()):
        attachment, size = pdf.get_attachment(index), ctypes.c_ulong()
        api.FPDFAttachment_GetFile(attachment.raw, None, 0, size)
        data = ctypes.create_string_buffer(size.value if size.value <= _MAX_ATTACHMENT_BYTES else 0)
        api.FPDFAttachment_GetFile(attachment.raw, data, len(data), size)
        yield f"Attached file {attachment.get_name()} of {size.value:,} bytes, CRC-32 {zlib.crc32(data):08x}"
