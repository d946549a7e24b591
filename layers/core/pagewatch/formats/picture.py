"""A picture at its own address. Its text is that of any file, a size and a hash. Its pixels are read in a worker."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Literal, TypeVar

from pagewatch.domain.base import Struct
from pagewatch.errors import Unreadable
from pagewatch.workers.run_worker import run_worker

T = TypeVar("T", bound=Struct)
Size = tuple[int, int]
Rect = tuple[int, int, int, int]
"""Left, top, right and bottom."""
Colour = tuple[int, int, int]

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/avif": rb"\0\0..ftyp(?:.{4}){0,8}?avi[fs]",
    "image/bmp": rb"BM.{4}\0{4}",
    "image/tiff": rb"II\*\0|MM\0\*",
    "image/x-icon": rb"\0\0\x01\0[^\0]\0",
}
_KNOWN = {name: re.compile(signature, re.DOTALL) for name, signature in _SIGNATURES.items()}
_DAMAGED = "The picture is damaged or cut short."


class Region(Struct):
    rect: Rect
    """In the new picture's pixels."""
    colours: tuple[Colour, Colour] | None = None
    """Where one plain colour became another."""


class PixelChange(Struct):
    sizes: tuple[Size, Size]
    are_comparable: bool
    """Otherwise their shapes or sizes are too unlike to lay one over the other, and there are no regions."""
    regions: list[Region]


class Displayed(Struct):
    size: Size
    jpeg_base64: str | None
    """Unless the file itself can be shown."""


class _Comparison(Struct):
    change: PixelChange | None = None
    unreadable: Literal["old", "new"] | None = None


def picture_type(body: bytes) -> str | None:
    """The content type that a picture's first bytes show."""
    return next((name for name, signature in _KNOWN.items() if signature.match(body)), None)


def compare_pixels(old: bytes, new: bytes) -> PixelChange | None:
    """None if the old picture cannot be decoded. Raises Unreadable if only the new one cannot, or TooLarge."""
    answer = _ask(_Comparison, "compare", [old, new])
    if answer.unreadable == "new":
        raise Unreadable(_DAMAGED, code="invalid_document")
    return answer.change


def displayed(body: bytes) -> Displayed:
    """Raises Unreadable or TooLarge."""
    return _ask(Displayed, "display", [body])


def _ask(answer: type[T], task: str, files: Sequence[bytes]) -> T:
    request = b"".join([json.dumps([task, len(files[0])]).encode(), b"\n", *files])
    damaged, too_much = Unreadable(_DAMAGED, code="invalid_document"), "The picture has more than 40 million pixels"
    found = run_worker("pagewatch.formats.picture_worker", request, damaged=damaged, too_much=too_much)
    return answer.model_validate_json(json.dumps(found))
