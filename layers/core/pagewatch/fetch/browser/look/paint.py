"""What a node's styles paint, and what it takes over from the nodes around it. Pure."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from pagewatch.fetch.browser.look.tree import Node, Style
from pagewatch.look.colours import blend
from pagewatch.look.model import Colour, Rect

Rgba = tuple[int, int, int, float]

EVERYWHERE: Rect = (-(10**7), -(10**7), 2 * 10**7, 2 * 10**7)
_COLOUR = re.compile(r"\b(?:rgba?|(?:ok)?l(?:ab|ch)|color|hsla?|hwb)\([^()]*\)")
_SHADOW = re.compile(rf"({_COLOUR.pattern}) (\S+) (\S+) (\S+) ([^\s,]+)")
_VIVID = 60
_URL = re.compile(r'url\("((?:[^"\\]|\\.)*)"\)')
_NUMBER = re.compile(r"-?[\d.]+(?:e-?\d+)?")
_CLEAR: Rgba = (0, 0, 0, 0)


class Palette:
    """Colours in any notation, as the browser has worked them out."""

    def __init__(self, others: Mapping[str, list[int]]) -> None:
        self._known: dict[str, Rgba] = {text: (r, g, b, a / 255) for text, (r, g, b, a) in others.items()}

    def __call__(self, text: str) -> Rgba:
        if text not in self._known:
            numbers = [float(each) for each in _NUMBER.findall(text)] if text.startswith("rgb") else []
            red, green, blue, alpha = [*numbers, 1][:4] if len(numbers) >= 3 else _CLEAR
            self._known[text] = round(red), round(green), round(blue), alpha
        return self._known[text]

    def over(self, text: str, below: Colour, opacity: float = 1) -> Colour:
        red, green, blue, alpha = self(text)
        return blend((red, green, blue), alpha * opacity, below)

    def lines(self, style: Style, below: Colour) -> list[Colour]:
        """The colours of its borders, its outline and a shadow that is drawn as a ring or a coloured glow."""
        found = []
        if style.border_width != "0px":
            widths, colours = _four(style.border_width.split()), _four(_COLOUR.findall(style.border_color) or [""])
            found = [colour for width, colour in zip(widths, colours, strict=True) if width != "0px"]
        if "none" not in style.outline and "auto" not in style.outline and not style.outline.endswith(" 0px"):
            found += _COLOUR.findall(style.outline)
        if style.box_shadow != "none":
            for colour, *sizes in _SHADOW.findall(style.box_shadow):
                *channels, alpha = self(colour)
                is_sharp, glows = sizes[2] == "0px", (max(channels) - min(channels)) * alpha > _VIVID
                if set(sizes) != {"0px"} and (is_sharp or glows):
                    found.append(colour)
        return list(dict.fromkeys(self.over(colour, below) for colour in found if self(colour)[3]))


def unusual_colours(styles: Iterable[Style]) -> list[str]:
    """Those that only the browser can turn into red, green and blue."""
    texts = (f"{s.color} {s.background_color} {s.border_color} {s.box_shadow} {s.outline}" for s in styles)
    return sorted({colour for text in texts for colour in _COLOUR.findall(text) if not colour.startswith("rgb")})


def font_of(style: Style) -> str:
    """In a form that a canvas takes. The weight is left out, since it is compared for itself."""
    return f"100px {style.font_family}"


@lru_cache(maxsize=1024)
def addresses_in(value: str) -> list[str]:
    return _URL.findall(value)


def shared(one: Rect, other: Rect) -> Rect:
    left, top = max(one[0], other[0]), max(one[1], other[1])
    right, bottom = min(one[0] + one[2], other[0] + other[2]), min(one[1] + one[3], other[1] + other[3])
    return left, top, max(right - left, 0), max(bottom - top, 0)


@dataclass(frozen=True, slots=True)
class Clip:
    shown: Rect = EVERYWHERE
    """What the boxes around a node let through."""
    reachable: Rect = EVERYWHERE
    """The same for a visitor who scrolls those boxes."""

    def inside(self, node: Node) -> Clip:
        assert node.rect
        style, (x, y, width, height) = node.style, node.rect
        across, down = ("auto", "auto") if node.frame_url else (style.overflow_x, style.overflow_y)

        def edges(*kinds: str) -> Rect:
            left, wide = (x, width) if across in kinds else EVERYWHERE[::2]
            top, high = (y, height) if down in kinds else EVERYWHERE[1::2]
            return left, top, wide, high

        scrolls = {across, down} & {"auto", "scroll"} and shared(self.reachable, node.rect)[2:] > (0, 0)
        reachable = shared(EVERYWHERE if scrolls else self.reachable, edges("hidden", "clip"))
        return Clip(shared(self.shown, edges("hidden", "clip", "auto", "scroll")), reachable)


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What holds for a node because of itself and its ancestors."""

    clip: Clip
    clip_for_children: Clip
    clip_for_absolute: Clip
    page: Clip
    behind: Colour = (255, 255, 255)
    background: Colour = (255, 255, 255)
    """With its own laid over what is behind."""
    opacity: float = 1
    effects: str = ""
    is_fixed: bool = False
    is_heading: bool = False
    is_struck: bool = False

    def of(self, node: Node, palette: Palette) -> Surroundings:
        """For a child."""
        style, clip = node.style, self.clip_for_children
        if not (node.tag and node.rect):
            return replace(self, clip=clip, behind=self.background)
        clip = {"absolute": self.clip_for_absolute, "fixed": self.page}.get(style.position, clip)
        clips = node.frame_url or (style.overflow_x, style.overflow_y) != ("visible", "visible")
        # What the root or the body says about overflow is said of the window.
        inner = clip.inside(node) if clips and node.tag not in ("html", "body") and style.display != "inline" else clip
        inner = clip.inside(node) if node.frame_url else inner
        opacity = self.opacity * float(style.opacity or 1)
        is_painted = style.visibility == "visible" and "text" not in style.background_clip
        holds_absolute = style.position != "static" or style.transform != "none" or node.frame_url
        return Surroundings(
            clip,
            inner,
            inner if holds_absolute else self.clip_for_absolute,
            inner if node.frame_url else self.page,
            self.background,
            palette.over(style.background_color, self.background, opacity) if is_painted else self.background,
            opacity,
            self.effects + _effects(style),
            self.is_fixed or style.position == "fixed",
            self.is_heading or node.tag in ("h1", "h2", "h3", "h4") or node.attributes.get("role") == "heading",
            self.is_struck or "line-through" in style.text_decoration_line,
        )


@lru_cache(maxsize=1024)
def _effects(style: Style) -> str:
    """Of a transform only a turn or a flip counts, since the rest shows in the box."""
    turn = ""
    if style.transform.startswith("matrix("):
        a, b, c, d = map(float, _NUMBER.findall(style.transform)[:4])
        angle = round(math.degrees(math.atan2(b, a)))
        turn = f"{angle} {a * d < b * c}" if angle or a * d < b * c else ""
    turn += style.rotate.replace("none", "") + "flipped" * ("-" in style.scale)
    values = (style.filter, style.backdrop_filter, style.mix_blend_mode, style.clip_path, style.opacity, turn)
    return "".join(value for value in values if value not in ("none", "normal", "1"))


def _four(values: list[str]) -> list[str]:
    """Top, right, bottom and left, from the short form."""
    top, right = values[0], values[1 % len(values)]
    return [top, right, values[2] if len(values) > 2 else top, values[3] if len(values) > 3 else right]
