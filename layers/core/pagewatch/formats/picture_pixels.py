"""Find where two pictures look different. Only the worker imports this, since it needs Pillow.

An encoder's errors are fine, and cancel out under a slight blur, where a new stroke or colour does not. They are also
spread over all of a picture's edges, so the errors there say how much to allow for.
"""

from __future__ import annotations

from math import ceil, sqrt
from typing import NamedTuple

from PIL import Image, ImageChops, ImageFilter

Rect = tuple[int, int, int, int]
"""Left, top, right and bottom."""

MAX_COMPARED_PIXELS = 4_000_000


class _Scale(NamedTuple):
    """A difference counts from `least`, or from several times the usual error, but in any case from `most`."""

    channel: int
    blur: float
    least: int
    most: int


_BRIGHTNESS, _BLUE, _RED = range(3)
_SCALES = (
    _Scale(_BRIGHTNESS, 1, 14, 48),
    _Scale(_BRIGHTNESS, 5, 8, 14),
    # Encoders keep colour at half the resolution, and less exactly.
    _Scale(_BLUE, 2, 14, 40),
    _Scale(_RED, 2, 14, 40),
    _Scale(_BLUE, 7, 8, 16),
    _Scale(_RED, 7, 8, 16),
)
_USUAL_SHARE = 0.9
_TIMES_THE_USUAL = 4
_EDGE = 24
_CELLS_ACROSS = 48
_SMALLEST_CELL = 6


def common_size(one: tuple[int, int], other: tuple[int, int]) -> tuple[int, int]:
    """Resizing moves edges by part of a pixel, so pictures of two sizes are compared below the smaller one."""
    width, height = min(one, other)
    scale = min(1 if one == other else 0.75, sqrt(MAX_COMPARED_PIXELS / (width * height)))
    return ceil(width * scale), ceil(height * scale)


def changed_pixels(old: Image.Image, new: Image.Image) -> Image.Image:
    """A mask, for two RGB pictures of one size."""
    mask = Image.new("L", new.size)
    if ImageChops.difference(old, new).getbbox() is None:
        return mask
    was, now = (picture.convert("YCbCr").split() for picture in (old, new))
    # The difference is halved, and centred on 128, to fit in a byte with its sign.
    signed = [ImageChops.subtract(*pair, scale=2, offset=128) for pair in zip(was, now, strict=True)]
    edges = ImageChops.darker(_edges(was[_BRIGHTNESS]), _edges(now[_BRIGHTNESS]))
    for scale in _SCALES:
        blurred = signed[scale.channel].filter(ImageFilter.GaussianBlur(scale.blur))
        error = blurred.point([min(2 * abs(value - 128), 255) for value in range(256)])
        limit = min(max(scale.least, _TIMES_THE_USUAL * _usual(error.histogram(edges))), scale.most)
        mask = ImageChops.lighter(mask, _above(error, limit))
    return mask


def regions(mask: Image.Image) -> list[Rect]:
    """The boxes around the groups of marked pixels, the largest first."""
    cell = max(ceil(sqrt(mask.width * mask.height) / _CELLS_ACROSS), _SMALLEST_CELL)

    def pixels_of(columns: list[int], rows: list[int]) -> Rect:
        return min(columns) * cell, min(rows) * cell, (max(columns) + 1) * cell, (max(rows) + 1) * cell

    cells = [(x, y) for y in range(ceil(mask.height / cell)) for x in range(ceil(mask.width / cell))]
    marked = {(x, y) for x, y in cells if mask.crop(pixels_of([x], [y])).getbbox()}
    found = []
    while marked:
        group = [marked.pop()]
        for x, y in group:
            near = marked & {(x + across, y + down) for across in range(-2, 3) for down in range(-2, 3)}
            marked -= near
            group += near
        left, top, *_ = around = pixels_of([x for x, _ in group], [y for _, y in group])
        inner = mask.crop(around).getbbox()
        assert inner
        found.append((left + inner[0], top + inner[1], left + inner[2], top + inner[3]))
    return sorted(found, key=lambda rect: (-(rect[2] - rect[0]) * (rect[3] - rect[1]), rect))


def _edges(brightness: Image.Image) -> Image.Image:
    return _above(brightness.filter(ImageFilter.FIND_EDGES), _EDGE)


def _above(band: Image.Image, limit: int) -> Image.Image:
    return band.point([255 * (value > limit) for value in range(256)])


def _usual(histogram: list[int]) -> int:
    left = _USUAL_SHARE * sum(histogram)
    for value, count in enumerate(histogram):
        if (left := left - count) <= 0:
            return value
    return 0
