"""Compare two pictures by their grids, so that another encoding, or another size in pixels, is no change."""

from __future__ import annotations

import math
from collections.abc import Iterator

from pagewatch.look.model import Colour, Grid

_CELL_PIXELS, _SMALLEST_CELL_PIXELS = 10, 3
_FEWEST_CELLS, _MOST_CELLS = 16, 96
"""Along one side."""
_CELL_DIFFERENCE = 22
"""Of 255, in the channel that differs most. A hard compression stays under it."""
_EDGE_SHARE = 0.3
"""Beside an edge, this much of its contrast is allowed too, since the edge may fall a pixel further on."""
_MEAN_DIFFERENCE = 11
_LONE_CELL_DIFFERENCE = 40
_FEWEST_SHARED = 0.1
_SAME_CELL, _STEADY_EDGES = 6, 0.8


def grid_size(width: int, height: int, coarseness: float = 1) -> tuple[int, int]:
    """Columns and rows for a picture of this size. A page with very many pictures asks for coarser grids."""

    def cells(pixels: int) -> int:
        wanted = min(max(pixels / _CELL_PIXELS, _FEWEST_CELLS), _MOST_CELLS) / coarseness
        return max(1, min(math.ceil(wanted), pixels // _SMALLEST_CELL_PIXELS))

    return cells(width), cells(height)


def differ(old: Grid, new: Grid) -> bool:
    """False too where so much of either is covered that there is no telling."""
    if old == new:
        return False
    is_resampled = _size(old) != _size(new)
    if is_resampled:
        columns, rows = (max(1, min(pair) // 2) for pair in zip(_size(old), _size(new), strict=True))
        old, new = _resampled(old, columns, rows), _resampled(new, columns, rows)
    a, b = old.cells, new.cells
    gaps = _gaps(old, new)
    if len(gaps) < _FEWEST_SHARED * len(a) / 4 or not gaps:
        return False
    beyond = [
        gap - _EDGE_SHARE * min(_contrast(old, at), _contrast(new, at))
        for at, gap in gaps.items()
        if gap > _CELL_DIFFERENCE
    ]
    if sum(gap > _CELL_DIFFERENCE for gap in beyond) > 1 or max(beyond, default=0) > _LONE_CELL_DIFFERENCE:
        return True
    # A tint moves every cell the same way, while noise and a shift cancel out.
    tint = max(abs(sum(a[at + channel] - b[at + channel] for at in gaps)) for channel in range(3))
    return tint / len(gaps) > _MEAN_DIFFERENCE


def retouched(old: Grid, new: Grid) -> bool:
    """Whether a few edges differ while the rest are exactly in place, as when one figure on a banner is another."""
    if _size(old) != _size(new):
        return False
    gaps = _gaps(old, new)
    if sum(gap > _CELL_DIFFERENCE for gap in gaps.values()) < 2:
        return False
    edges = [gap for at, gap in gaps.items() if _contrast(old, at) > _CELL_DIFFERENCE]
    return sum(gap <= _SAME_CELL for gap in edges) > _STEADY_EDGES * len(edges)


def without_shift(old: Grid, new: Grid, shift: list[int]) -> Grid:
    """`new` without what a background explains whose red, green and blue have each gone up by `shift`."""
    if _size(old) != _size(new) or not any(shift):
        return new
    cells = bytearray(new.cells)
    for channel, whole in enumerate(shift):
        least, most = sorted((0, whole))
        for at in range(channel, len(cells), 4):
            cells[at] -= min(max(cells[at] - old.cells[at], least), most)
    return new.but(cells=bytes(cells))


def main_colours(old: Grid, new: Grid) -> tuple[Colour, Colour] | None:
    """The two colours, if all that happened is that one colour took the place of another."""
    if _size(old) != _size(new):
        return None
    a, b = old.cells, new.cells
    if not (gaps := _gaps(old, new)):
        return None
    most = max(gaps, key=gaps.__getitem__)
    changed = [at for at, gap in gaps.items() if gap > 0.7 * gaps[most]]
    if any(_gap(cells, at, cells, most) > 0.35 * gaps[most] for at in changed for cells in (a, b)):
        return None
    return (a[most], a[most + 1], a[most + 2]), (b[most], b[most + 1], b[most + 2])


def _size(grid: Grid) -> tuple[int, int]:
    return grid.columns, len(grid.cells) // (4 * grid.columns)


def _gaps(old: Grid, new: Grid) -> dict[int, int]:
    """By where it starts, how far each cell differs that is covered in neither."""
    a, b = old.cells, new.cells
    return {at: _gap(a, at, b, at) for at in range(0, len(a), 4) if a[at + 3] and b[at + 3]}


def _gap(a: bytes, i: int, b: bytes, j: int) -> int:
    return max(abs(a[i] - b[j]), abs(a[i + 1] - b[j + 1]), abs(a[i + 2] - b[j + 2]))


def _contrast(grid: Grid, at: int) -> int:
    cells, row = grid.cells, 4 * grid.columns
    near = [at - row, at + row, at - 4 if at % row else -1, at + 4 if (at + 4) % row else -1]
    return max((_gap(cells, at, cells, each) for each in near if 0 <= each < len(cells) and cells[each + 3]), default=0)


def _resampled(grid: Grid, columns: int, rows: int) -> Grid:
    cells, (had_columns, had_rows) = bytearray(), _size(grid)
    for row in range(rows):
        for column in range(columns):
            taken = [
                (4 * (y * had_columns + x), across * down)
                for y, down in _overlaps(row, had_rows / rows, had_rows)
                for x, across in _overlaps(column, had_columns / columns, had_columns)
            ]
            weight = sum(share for _, share in taken)
            cells += bytes(round(sum(grid.cells[at + c] * share for at, share in taken) / weight) for c in range(3))
            cells.append(all(grid.cells[at + 3] for at, _ in taken))
    return Grid(columns=columns, cells=bytes(cells))


def _overlaps(place: int, step: float, count: int) -> Iterator[tuple[int, float]]:
    start, end = place * step, (place + 1) * step
    for each in range(int(start), min(math.ceil(end), count)):
        yield each, min(end, each + 1) - max(start, each)
