"""How one part differs from what it was, if a visitor would notice."""

from __future__ import annotations

from typing import NamedTuple

from pagewatch.domain.look import ChangeKind
from pagewatch.look import colours, grids
from pagewatch.look.model import Colour, Font, Grid, Part, Rect

_TEXT_NOTICEABLE = 14
"""Thin letters need more of a difference in colour than an area does."""
_FAINT, _TRACE = 45, 8
_OTHER_FONT_SIZE = 1.2
_WHOLE, _CUT = 90, 65
_OTHER_SIZE, _FEWEST_PIXELS = 1.15, 6
_OTHER_PICTURE_SIZE = 1.5
_MOVED_PIXELS = 120
_OTHER_WIDTH = 1.5


class Change(NamedTuple):
    kind: ChangeKind
    was: str
    now: str
    phrase: str = ""
    """What follows the part's name, such as "is broken". Without one, the two states are set side by side."""


def difference(old: Part, new: Part) -> Change | None:
    """The most telling one."""
    if "loading" in (old.state, new.state):
        return None
    if old.state != new.state:
        if new.state == "broken":
            return Change("broken", "shown", "broken", "is broken")
        return Change("restored", "broken", "shown", "is shown again")
    if old.flickers or new.flickers or new.state == "broken":
        return None
    if new.kind == "group":
        return None if old.moves or new.moves else _layout(old, new)
    if old.moves or new.moves:
        return _recoloured(old.colour, new.colour, _TEXT_NOTICEABLE) if new.kind != "picture" else None
    return _text(old, new) if new.kind == "text" else _area(old, new)


def stands_out(part: Part) -> bool:
    """Whether a visitor would notice if this part came or went."""
    if part.kind != "box":
        return part.kind != "group" and min(part.rect[2:]) >= _FEWEST_PIXELS and part.uncut > 0
    return part.uncut > 0 and bool(part.behind) and any(_differs(each, part.behind) for each in _paints(part))


def recoloured_text(old: Part, new: Part) -> Change | None:
    if old.flickers or new.flickers or old.moves or new.moves or new.rule:
        return None
    return _recoloured(old.colour, new.colour, _TEXT_NOTICEABLE)


def _paints(box: Part) -> list[Colour]:
    return [box.colour, *box.borders] if box.colour else box.borders


def _text(old: Part, new: Part) -> Change | None:
    if old.uncut >= _WHOLE and new.uncut < _CUT:
        return Change("cut-off", "whole", "cut off", "is cut off")
    if new.is_overlapped and not old.is_overlapped and old.contrast is not None:
        return Change("overlap", "clear", "overlapped", "overlaps other text")
    if old.contrast is not None and new.contrast is not None and old.under is None and new.under is None:
        if new.contrast < min(_FAINT, old.contrast / 2.5 - _TRACE):
            return Change("unreadable", "readable", "hard to read", "is hard to read")
        if old.contrast < min(_FAINT, new.contrast / 2.5 - _TRACE):
            return Change("restored", "hard to read", "readable", "can be read again")
    if new.is_generated and old.key != new.key:
        return Change("picture", old.words, new.words, "" if (old.words + new.words).isprintable() else "has changed")
    return (
        _recoloured(old.colour, new.colour, _TEXT_NOTICEABLE)
        or (old.font and new.font and _font(old.font, new.font))
        or (_recoloured(old.seen, new.seen, _TEXT_NOTICEABLE) if old.effects != new.effects else None)
    )


def _font(old: Font, new: Font) -> Change | None:
    if old.is_struck != new.is_struck:
        return Change("font", *_either(new.is_struck, "struck out", "not struck out"))
    if max(old.size, new.size) >= _OTHER_FONT_SIZE * min(old.size, new.size):
        return Change("font", f"{old.size:g} px", f"{new.size:g} px")
    if old.is_bold != new.is_bold:
        return Change("font", *_either(new.is_bold, "bold", "regular"))
    if old.is_italic != new.is_italic:
        return Change("font", *_either(new.is_italic, "italic", "upright"))
    if old.is_in_capitals != new.is_in_capitals:
        return Change("font", *_either(new.is_in_capitals, "capitals", "small letters"))
    if old.shape != new.shape:
        return Change("font", old.name, new.name if new.name != old.name else "another font", "is in another font")
    return None


def _either(is_so_now: bool, so: str, not_so: str) -> tuple[str, str]:
    return (not_so, so) if is_so_now else (so, not_so)


def _area(old: Part, new: Part) -> Change | None:
    if old.uncut == new.uncut == 0:
        return None
    if old.kind == new.kind == "box" and (change := _recoloured(old.colour, new.colour) or _border(old, new)):
        return change
    if old.uncut >= _WHOLE and new.uncut < _CUT and not new.holds_text and old.rect[2:] == new.rect[2:]:
        return Change("cut-off", "whole", "cut off", "is cut off")
    if change := _resized(old, new) or _slid(old, new):
        return change
    if old.kind != new.kind:
        return Change("picture", *_either(new.kind == "picture", "a picture", "plain")) if _unlike(old, new) else None
    is_same_file = bool(old.source) and old.source == new.source
    if old.effects == new.effects and (is_same_file or (new.kind == "box" and old.rect[2:] != new.rect[2:])):
        return _border(old, new)
    if old.grid and new.grid:
        return _redrawn(old, new) or _border(old, new)
    return _recoloured(old.seen, new.seen) if old.effects != new.effects else None


def _unlike(old: Part, new: Part) -> bool:
    """For a box and a picture. A faint pattern or gradient is neither here nor there."""
    box, picture = (old, new) if old.kind == "box" else (new, old)
    if not picture.grid or not (colour := box.seen or box.colour):
        return False
    cells = len(picture.grid.cells) // 4
    return grids.differ(picture.grid, picture.grid.but(cells=bytes([*colour, 1]) * cells))


def _redrawn(old: Part, new: Part) -> Change | None:
    assert old.grid and new.grid
    if old.source and new.source:
        is_retouched = old.source != new.source and old.rect[2:] == new.rect[2:] and grids.retouched(old.grid, new.grid)
        if not (is_retouched or grids.differ(old.grid, new.grid)):
            return None
    # A shape that is the same, but on another background, is the background's change.
    elif _differs(old.behind, new.behind) or not grids.differ(old.grid, _as_if_on(old, new)):
        return None
    pair = grids.main_colours(old.grid, new.grid)
    if pair and all(_differs(colour, new.behind) for colour in pair) and (change := _recoloured(*pair)):
        return change
    return Change("picture", "as it was", "changed", "has changed")


def _as_if_on(old: Part, new: Part) -> Grid:
    """The new grid on the old background. After a shift, a drawing stands on another stretch of a gradient."""
    assert old.grid and new.grid
    if not (old.rim and new.rim):
        return new.grid
    return grids.without_shift(old.grid, new.grid, [now - was for was, now in zip(old.rim, new.rim, strict=True)])


def _border(old: Part, new: Part) -> Change | None:
    """A faint line that comes or goes is no change, as the last row of a list often has none."""
    for these, others, part in ((new.borders, old.borders, old), (old.borders, new.borders, new)):
        known = [*others, *filter(None, (part.colour, part.behind))]
        for colour in these:
            if all(colours.distance(colour, each) > 2.5 * colours.NOTICEABLE for each in known):
                other = colours.name(others[0]) if others else "no"
                was, now = (other, colours.name(colour))[:: 1 if part is old else -1]
                return Change("colour", f"{was} border", f"{now} border")
    return None


def _resized(old: Part, new: Part) -> Change | None:
    """A bar that shows a value, or a picture. What only fills the room that it has been given does not count."""
    if not old.room or old.room != new.room:
        return None
    factor = _OTHER_PICTURE_SIZE if new.kind == "picture" and new.source else _OTHER_SIZE
    for word, was, now in (("wide", old.rect[2], new.rect[2]), ("high", old.rect[3], new.rect[3])):
        if abs(was - now) >= _FEWEST_PIXELS and max(was, now) >= factor * min(was, now):
            return Change("size", f"{was} px {word}", f"{now} px {word}")
    return None


def _slid(old: Part, new: Part) -> Change | None:
    if old.along is None or new.along is None or (old.room, old.rect[2:]) != (new.room, new.rect[2:]):
        return None
    if abs(new.along - old.along) < max(_FEWEST_PIXELS, new.rect[2] / 2):
        return None
    was, now = _either(new.along > old.along, "right", "left")
    return Change("layout", f"further {was}", f"further {now}", f"has moved to the {now}")


def _layout(old: Part, new: Part) -> Change | None:
    """Only the outermost group that has changed is told, since those in it have another width."""
    if len(old.children) != len(new.children) or abs(old.rect[2] - new.rect[2]) > _FEWEST_PIXELS:
        return None
    was, now = _columns(old.children), _columns(new.children)
    # Other words may wrap otherwise, but do not turn a row into a column.
    if was != now and (old.key == new.key or (1 in (was, now) and max(was, now) > 2)):
        return Change("layout", *(f"{count} column{'s' * (count > 1)}" for count in (was, now)))
    if old.key != new.key:
        return None
    for (x, _, width, _), (new_x, _, new_width, _) in zip(old.children, new.children, strict=True):
        if abs(width - new_width) > _MOVED_PIXELS and max(width, new_width) > _OTHER_WIDTH * min(width, new_width):
            return Change("layout", f"{width} px wide", f"{new_width} px wide")
        edges = (new_x - x, new_x + new_width - x - width)
        if min(map(abs, edges)) > _MOVED_PIXELS and edges[0] * edges[1] > 0:
            return Change("layout", "in its place", "moved sideways", "is laid out differently")
    return None


def _columns(children: list[Rect]) -> int:
    """The most that stand side by side."""
    most, row = 1, children[:1]
    for child in children[1:]:
        x, y, width, height = child
        last = row[-1]
        is_beside = y < last[1] + last[3] - 2 and last[1] < y + height - 2
        is_beside = is_beside and (x >= last[0] + last[2] - 2 or x + width <= last[0] + 2)
        row = [*row, child] if is_beside else [child]
        most = max(most, len(row))
    return most


def _differs(old: Colour | None, new: Colour | None, limit: float = colours.NOTICEABLE) -> bool:
    return old is not None and new is not None and colours.distance(old, new) > limit


def _recoloured(old: Colour | None, new: Colour | None, limit: float = colours.NOTICEABLE) -> Change | None:
    return Change("colour", *colours.names(old, new)) if old and new and _differs(old, new, limit) else None
