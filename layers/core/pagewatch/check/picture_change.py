"""Compare two versions of a picture that is watched at its own address by how they look."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pagewatch.check.difference import Difference
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.job import JobOptions
from pagewatch.domain.look import MAX_CHANGES, Box, ChangeKind, VisualChange
from pagewatch.domain.places import Place
from pagewatch.edits.judge import DISMISSED
from pagewatch.errors import TooLarge
from pagewatch.formats.picture import PixelChange, Rect, Region, Size, compare_pixels, picture_type
from pagewatch.formats.rule_names import RE_ENCODING
from pagewatch.look.colours import name as colour_name

_WHOLE = "The picture"
_LOOKS_THE_SAME = "The file has changed, but the picture looks the same"
_OLD_IS_UNREADABLE = "The previous picture cannot be decoded, so the two files were compared by their hashes."
_TOO_LARGE = "The picture is too large to compare by how it looks, so the two files were compared by their hashes."
_PLACES = ("top left", "top", "top right", "left", "middle", "right", "bottom left", "bottom", "bottom right")
_ALL_OVER = 0.5
_IN_A_SUMMARY = 3
_AREA = re.compile(r"area (-?\d{1,4}) (-?\d{1,4}) (\d{1,4}) (\d{1,4})")
_MOST_DISMISSED = 0.25
_STEPS = 1000
"""A dismissed area is kept in these parts of the picture's sides, so that it outlasts a change of size."""


class _Part(NamedTuple):
    rect: Rect
    near: str
    kind: ChangeKind = "picture"
    states: tuple[str, str] | None = None

    @property
    def summary(self) -> str:
        return f"{self.near}: {' → '.join(self.states)}" if self.states else f"{self.near} looks different"

    def visual(self, change: PixelChange) -> VisualChange:
        old, new = change.sizes
        box, before = _box(self.rect), _box(_scaled(self.rect, new, old))
        return VisualChange(near=self.near, kind=self.kind, summary=self.summary, box=box, before_box=before)


def is_picture(snapshot: PageSnapshot) -> bool:
    return snapshot.data is None and picture_type(snapshot.document.body) is not None


def by_how_it_looks(found: Difference, options: JobOptions) -> Difference:
    """`found` is the difference of the two files' hashes. Raises Unreadable if only the new picture is damaged."""
    try:
        change = compare_pixels(found.before.document.body, found.after.document.body)
    except TooLarge:
        return found.noting(_TOO_LARGE)
    if change is None:
        return found.noting(_OLD_IS_UNREADABLE)
    areas = list(_dismissed_areas(options, change.sizes[1])) if options.applies(DISMISSED) else []
    news = [region for region in change.regions if not any(_holds(area, region.rect) for area in areas)]
    if news or not change.are_comparable:
        return _told(found, change, _parts(change, news))
    if change.regions:
        return replace(_told(found, change, _parts(change, change.regions)), withheld=True, rules=[DISMISSED])
    old, new = map(_size_words, change.sizes)
    summary = _LOOKS_THE_SAME + (f" ({old} → {new})" if old != new else "")
    same = replace(found, describe=lambda *_: summary)
    return replace(same, withheld=True, rules=[RE_ENCODING]) if options.applies(RE_ENCODING) else same


def places_of_picture(was: PageSnapshot, now: PageSnapshot) -> Iterator[tuple[Place, VisualChange]]:
    """Each has a margin, as the next digit of a camera's clock stands beside this one. A large part has no place."""
    change = compare_pixels(was.document.body, now.document.body)
    for part in _parts(change, change.regions) if change else ():
        assert change
        (left, top, right, bottom), size = part.rect, change.sizes[1]
        margin = min(right - left, bottom - top, max(size) // 30)
        area = left - 2 * margin, top - margin // 2, right + 2 * margin, bottom + margin // 2
        if _share(area, size) <= _MOST_DISMISSED:
            known_by = "area " + " ".join(map(str, _scaled(area, size, (_STEPS, _STEPS))))
            description = f"An area at the {_place_of(part.rect, size)} of the picture"
            yield Place(kind="look", description=description, before=known_by), part.visual(change)


def _dismissed_areas(options: JobOptions, size: Size) -> Iterator[Rect]:
    for place in options.dismissed:
        if place.kind == "look" and (edges := _AREA.fullmatch(place.before)):
            left, top, right, bottom = map(int, edges.groups())
            yield _scaled((left, top, right, bottom), (_STEPS, _STEPS), size)


def _parts(change: PixelChange, regions: list[Region]) -> list[_Part]:
    old, new = change.sizes
    if not change.are_comparable:
        return [_Part((0, 0, *new), "The picture's size", "size", (_size_words(old), _size_words(new)))]
    if len(regions) > MAX_CHANGES or (len(regions) > 1 and sum(_share(each.rect, new) for each in regions) > _ALL_OVER):
        return [_Part((0, 0, *new), _WHOLE)]
    parts = []
    for region in regions:
        is_whole = _share(region.rect, new) > _ALL_OVER
        near = _WHOLE if is_whole else f"The {_place_of(region.rect, new)} of the picture"
        was, now = map(colour_name, region.colours) if region.colours else ("", "")
        parts.append(_Part(region.rect, near, "colour", (was, now)) if was != now else _Part(region.rect, near))
    return parts


def _told(found: Difference, change: PixelChange, parts: list[_Part]) -> Difference:
    """Its diff has a line for each part as it was, and one as it is."""
    lines = list(dict.fromkeys(part.summary for part in parts))
    more = f"; and {len(lines) - _IN_A_SUMMARY} more" if len(lines) > _IN_A_SUMMARY else ""
    states = dict.fromkeys((part.near, *(part.states or ("as it was", "different"))) for part in parts)
    texts = (
        "\n".join(f"{near}: {was}" for near, was, _ in states),
        "\n".join(f"{near}: {now}" for near, _, now in states),
    )
    summary = "; ".join(lines[:_IN_A_SUMMARY]) + more
    visual = [part.visual(change) for part in parts]
    return Difference(found.before, found.after, texts, lambda *_: summary, visual=visual)


def _place_of(rect: Rect, size: Size) -> str:
    column, row = (min(3 * (rect[axis] + rect[axis + 2]) // (2 * size[axis]), 2) for axis in (0, 1))
    return _PLACES[3 * row + column]


def _size_words(size: Size) -> str:
    return f"{size[0]:,} × {size[1]:,} pixels"


def _share(rect: Rect, size: Size) -> float:
    return (rect[2] - rect[0]) * (rect[3] - rect[1]) / (size[0] * size[1])


def _holds(outer: Rect, inner: Rect) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and outer[2] >= inner[2] and outer[3] >= inner[3]


def _scaled(rect: Rect, size: Size, to: Size) -> Rect:
    """It is rounded outwards."""
    (left, top, right, bottom), (width, height) = rect, size
    return left * to[0] // width, top * to[1] // height, -(-right * to[0] // width), -(-bottom * to[1] // height)


def _box(rect: Rect) -> Box:
    return Box(x=rect[0], y=rect[1], width=rect[2] - rect[0], height=rect[3] - rect[1])
