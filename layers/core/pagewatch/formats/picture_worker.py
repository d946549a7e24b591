"""The worker that decodes pictures with Pillow. `picture.py` has its two questions, and the shapes of its answers."""

import contextlib
import io
import json
import sys
import warnings
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from math import ceil

from PIL import AvifImagePlugin, ExifTags, Image, ImageChops, ImageCms, ImageOps, ImageSequence, ImageStat

from pagewatch.formats.picture_pixels import MAX_COMPARED_PIXELS, Rect, changed_pixels, common_size, regions
from pagewatch.workers import worker

_MAX_PIXELS = 40_000_000
_SHOWN_AS_THEY_ARE = ("PNG", "JPEG", "GIF", "WEBP", "AVIF")
_FORMATS = (*_SHOWN_AS_THEY_ARE, "BMP", "TIFF", "ICO")
_MAX_SHOWN_BYTES = 2_000_000
_MAX_FRAMES = 24
_MAX_DECODED_PIXELS = 60_000_000
_MOST_RESIZED = 4
_USUAL_FRAME_MS = 100
_STRONG, _PLAIN = 0.7, 28
"""A region's colours are those of its pixels with this share of its largest change, if they deviate less than this."""


class _Undecodable(Exception):
    pass


@contextlib.contextmanager
def _decoding(which: str) -> Iterator[None]:
    try:
        yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning, MemoryError):
        raise MemoryError from None
    except Exception as error:  # Pillow's readers raise errors of many kinds.
        raise _Undecodable(which) from error


class _Picture:
    def __init__(self, file: bytes, which: str) -> None:
        self._which = which
        with _decoding(which):
            self.image = Image.open(io.BytesIO(file), formats=_FORMATS)
            # A PNG is decoded whole in search of its Exif data, unless that comes first.
            has_exif = self.image.format != "PNG" or "exif" in self.image.info
            is_turned = has_exif and self.image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
            width, height = self.image.size
            self.size = (height, width) if is_turned else (width, height)
            # The further pictures in a camera's JPEG are previews.
            count = 1 if self.image.format == "MPO" else getattr(self.image, "n_frames", 1)
            if count * width * height > _MAX_DECODED_PIXELS:
                raise MemoryError
            frames = ImageSequence.Iterator(self.image) if count > 1 else ()
            self._ends = list(accumulate(map(_duration, frames))) or [1]

    @property
    def frames(self) -> int:
        return len(self._ends)

    def frame_at(self, share: float, size: tuple[int, int]) -> Image.Image:
        """What shows after this share of its time, upright and in sRGB. Encoders merge frames that are alike."""
        with _decoding(self._which):
            image = self.image
            image.seek(bisect_right(self._ends, share * self._ends[-1]))
            if image.width * image.height > 4 * MAX_COMPARED_PIXELS:
                image.draft(None, size if self.size == image.size else size[::-1])
            frame = _in_srgb(image)
            stored_size = size if (self.size[0] > self.size[1]) == (frame.width > frame.height) else size[::-1]
            frame = frame.resize(stored_size, Image.Resampling.LANCZOS)
            frame.info["exif"] = image.getexif().tobytes()
            return ImageOps.exif_transpose(frame).resize(size)


def _duration(frame: Image.Image) -> float:
    frame.load()
    return float(frame.info.get("duration") or _USUAL_FRAME_MS)


def _in_srgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Converting would clip 16 bits, and not scale them.
        image = image.convert("I").point(lambda value: value / 257).convert("L")
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if (profile := image.info.get("icc_profile")) and image.mode in ("RGB", "RGBA", "CMYK"):
        with contextlib.suppress(ImageCms.PyCMSError):  # Browsers disregard a broken profile too.
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode=mode
            )
            image = converted or image
    return image if image.mode == mode else image.convert(mode)


def _on(background: str, frame: Image.Image) -> Image.Image:
    if frame.mode == "RGB":
        return frame
    flat = Image.new("RGB", frame.size, background)
    flat.paste(frame, mask=frame)
    return flat


def _compare(old: _Picture, new: _Picture) -> dict[str, object]:
    sizes = old.size, new.size
    (small_width, small_height), (width, height) = sorted(sizes)
    # Resizing rounds each side to a whole pixel.
    is_same_shape = abs(height * small_width - small_height * width) <= max(width, height)
    size = common_size(*sizes)
    if not is_same_shape or width > _MOST_RESIZED * small_width:
        old.frame_at(0, size), new.frame_at(0, size)  # A damaged file must not become the baseline.
        return {"sizes": sizes, "are_comparable": False, "regions": []}

    count = min(max(old.frames, new.frames), _MAX_FRAMES)
    shrink = max(1, (count * size[0] * size[1] / MAX_COMPARED_PIXELS) ** 0.5)
    size = ceil(size[0] / shrink), ceil(size[1] / shrink)
    mask, first = Image.new("L", size), None
    for index in range(count):
        was, now = (picture.frame_at((index + 0.5) / count, size) for picture in (old, new))
        # White drawn on nothing shows only against a dark page.
        for background in ("white", "black") if was.mode == now.mode == "RGBA" else ("white",):
            pair = _on(background, was), _on(background, now)
            mask = ImageChops.lighter(mask, changed_pixels(*pair))
            first = first or pair
    assert first
    found = [
        {"rect": _scaled(rect, size, new.size), "colours": _colours(*first, rect) if count == 1 else None}
        for rect in regions(mask)
    ]
    return {"sizes": sizes, "are_comparable": True, "regions": found}


def _scaled(rect: Rect, size: tuple[int, int], to: tuple[int, int]) -> list[int]:
    return [(ceil if index > 1 else int)(edge * to[index % 2] / size[index % 2]) for index, edge in enumerate(rect)]


def _colours(old: Image.Image, new: Image.Image, rect: Rect) -> list[list[int]] | None:
    pair = old.crop(rect), new.crop(rect)
    red, green, blue = ImageChops.difference(*pair).split()
    change = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    most = max(value for value, count in enumerate(change.histogram()) if count)
    strong = change.point([255 * (value >= _STRONG * most) for value in range(256)])
    was, now = (ImageStat.Stat(part, strong) for part in pair)
    # A stroke that is added to a letter also turns one colour into another, but fills little of its box.
    is_filled = was.count[0] >= change.width * change.height / 6
    return [was.median, now.median] if most and is_filled and max(*was.stddev, *now.stddev) < _PLAIN else None


def _display(file: bytes) -> dict[str, object]:
    picture = _Picture(file, "new")
    if picture.image.format in _SHOWN_AS_THEY_ARE and len(file) <= _MAX_SHOWN_BYTES:
        return {"size": picture.size, "jpeg_base64": None}
    frame = _on("white", picture.frame_at(0, common_size(picture.size, picture.size)))
    while True:
        frame.save(jpeg := io.BytesIO(), "JPEG", quality=85)
        if jpeg.tell() <= _MAX_SHOWN_BYTES:
            return {"size": picture.size, "jpeg_base64": b64encode(jpeg.getvalue()).decode()}
        frame = frame.reduce(2)


def _answer(request: bytes) -> dict[str, object]:
    line, _, files = request.partition(b"\n")
    task, length = json.loads(line)
    try:
        if task == "display":
            return _display(files)
        return {"change": _compare(_Picture(files[:length], "old"), _Picture(files[length:], "new"))}
    except _Undecodable as error:
        if task == "display":
            sys.exit(worker.DAMAGED)
        return {"unreadable": str(error)}


if __name__ == "__main__":
    Image.MAX_IMAGE_PIXELS = _MAX_PIXELS
    AvifImagePlugin.DEFAULT_MAX_THREADS = 1  # Each thread's stack would count against the limit on memory.
    warnings.simplefilter("error", Image.DecompressionBombWarning)
    worker.serve(_answer)
