"""Slides are compared by their files, as a set, so that it does not matter whose turn it was."""

from __future__ import annotations

from pagewatch.look import grids
from pagewatch.look.model import Part


def replaced_slides(old: list[Part], new: list[Part]) -> list[tuple[Part, Part]]:
    """Each that went with the one that came in its place. One that only comes may just have been loaded this time."""
    went, came = _lacking(old, new), _lacking(new, old)
    return list(zip(went, came, strict=False))


def _lacking(slides: list[Part], others: list[Part]) -> list[Part]:
    files = {other.source for other in others}
    return [
        each for each in slides if each.source not in files and not any(_are_alike(each, other) for other in others)
    ]


def _are_alike(one: Part, other: Part) -> bool:
    return bool(one.grid and other.grid and not grids.differ(one.grid, other.grid))
