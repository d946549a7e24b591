"""How far apart two colours look, and what people call them."""

from __future__ import annotations

import colorsys
import math
from functools import lru_cache

from pagewatch.look.model import Colour

NOTICEABLE = 10
"""A distance in CIELAB. White and the grey of a table's stripes are 5 apart, and a pale green and a pale red 24."""

_HUES = {14: "red", 42: "orange", 68: "yellow", 165: "green", 192: "teal", 255: "blue", 295: "purple", 342: "pink"}
"""Each by the angle at which it ends. After the last comes red again."""


def distance(one: Colour, other: Colour) -> float:
    return 0 if one == other else math.dist(_lab(one), _lab(other))


def blend(top: Colour, alpha: float, below: Colour) -> Colour:
    red, green, blue = (round(over * alpha + under * (1 - alpha)) for over, under in zip(top, below, strict=True))
    return red, green, blue


def names(old: Colour, new: Colour) -> tuple[str, str]:
    """Two names that differ."""
    was, now = name(old), name(new)
    return (was, now) if was != now else (f"{was} #{bytes(old).hex()}", f"{now} #{bytes(new).hex()}")


def name(colour: Colour) -> str:
    hue, light, _ = colorsys.rgb_to_hls(*(channel / 255 for channel in colour))
    lightness, a, b = _lab(colour)
    if math.hypot(a, b) < 9:
        greys = ((14, "black"), (38, "dark grey"), (72, "grey"), (95, "light grey"), (math.inf, "white"))
        return next(word for below, word in greys if lightness < below)
    word = next((word for up_to, word in _HUES.items() if hue * 360 <= up_to), "red")
    if word == "orange" and light < 0.33:
        return "brown"
    return f"dark {word}" if light < 0.22 else f"pale {word}" if light > 0.8 else word


@lru_cache(maxsize=4096)
def _lab(colour: Colour) -> tuple[float, float, float]:
    """From sRGB, under the white of D65."""
    red, green, blue = (each / 3294.6 if each <= 10 else ((each / 255 + 0.055) / 1.055) ** 2.4 for each in colour)
    x = (0.4124 * red + 0.3576 * green + 0.1805 * blue) / 0.9505
    y = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    z = (0.0193 * red + 0.1192 * green + 0.9505 * blue) / 1.089
    x, y, z = (each ** (1 / 3) if each > 0.008856 else 7.787 * each + 16 / 116 for each in (x, y, z))
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)
