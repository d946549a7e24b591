"""Pictures and pages for the tests of how a page looks."""

import math
import random
import struct
import zlib
from functools import cache

from PIL import ImageFont

from tests.support.site import Reply

SVG = {"Content-Type": "image/svg+xml"}
STYLE = """body {font: 16px/1.5 sans-serif; margin: 20px} img {vertical-align: top}
.dot {display: inline-block; width: 12px; height: 12px; border-radius: 50%}"""


def _chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _rows(seed, width, height, change):
    """Soft waves with a few hard-edged discs, which are the same at any size."""
    chance = random.Random(seed)
    waves = [(chance.uniform(2, 7), chance.uniform(2, 7), chance.uniform(0, 6)) for _ in "rgb"]
    discs = [(chance.random(), chance.random(), [chance.randrange(256) for _ in "rgb"]) for _ in range(3)]
    for row in range(height):
        pixels = bytearray(b"\0")
        for column in range(width):
            x, y = (column + 0.5) / width, (row + 0.5) / height
            disc = next((colour for a, b, colour in discs if math.hypot(x - a, y - b) < 0.12), None)
            colour = disc or [round(128 + 80 * math.sin(a * x + b * y + c)) for a, b, c in waves]
            pixels += bytes(change(colour, x, y) if change else colour)
        yield pixels


def _png(width, height, *chunks):
    head = _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return Reply(
        b"\x89PNG\r\n\x1a\n" + head + b"".join(chunks) + _chunk(b"IEND", b""), headers={"Content-Type": "image/png"}
    )


@cache
def photo(seed, width=120, height=60, change=None):
    """`change` takes a pixel's colour, and its place from 0 to 1."""
    return _png(width, height, _chunk(b"IDAT", zlib.compress(b"".join(_rows(seed, width, height, change)))))


@cache
def film(*seeds):
    """An animated PNG."""
    chunks, number = [_chunk(b"acTL", struct.pack(">II", len(seeds), 0))], 0
    for seed in seeds:
        packed = zlib.compress(b"".join(_rows(seed, 120, 60, None)))
        chunks.append(_chunk(b"fcTL", struct.pack(">IIIIIHHBB", number, 120, 60, 0, 0, 1, 10, 0, 0)))
        chunks.append(_chunk(b"fdAT", struct.pack(">I", number + 1) + packed) if number else _chunk(b"IDAT", packed))
        number += 2 if number else 1
    return _png(120, 60, *chunks)


def grain(side=700):
    """Random pixels, which no format can compress."""
    chance = random.Random(0)
    return _png(
        side, side, _chunk(b"IDAT", zlib.compress(b"".join(b"\0" + chance.randbytes(3 * side) for _ in range(side))))
    )


def drawing(inside, width, height):
    return Reply(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{inside}</svg>', headers=SVG
    )


def square_code(seed):
    """Like a QR code, with squares of three pixels."""
    chance = random.Random(seed)
    squares = (f"M{x} {y}h3v3h-3z" for x in range(0, 120, 3) for y in range(0, 120, 3) if chance.random() < 0.5)
    return drawing(f'<path d="{"".join(squares)}"/>', 120, 120)


def offer(words):
    return drawing(
        f'<rect width="900" height="300" fill="#fd8"/><text x="40" y="150" font-size="28">{words}</text>', 900, 300
    )


def stamped(colour, x, y):
    return (220, 20, 30) if 0.05 < x < 0.17 and 0.1 < y < 0.2 else colour


def coarser(colour, x, y):
    return [value // 20 * 20 + 10 if value < 240 else value for value in colour]


def warmer(colour, x, y):
    return min(colour[0] + 35, 255), colour[1], max(colour[2] - 35, 0)


def css(text, **headers):
    return Reply(text, headers={"Content-Type": "text/css", **headers})


def font():
    """The one that Pillow brings."""
    return Reply(ImageFont.load_default(10).font_bytes, headers={"Content-Type": "font/ttf"})


def in_turn(*replies):
    """The last one stays."""
    waiting = list(replies)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def page(body, style=""):
    head = '<!doctype html><meta name=viewport content="width=device-width"><title>Harbour</title>'
    return f'{head}<link rel=icon href="data:,"><style>{STYLE}{style}</style><h1>Harbour office</h1>{body}'


def sections(cases, side):
    """One section for each case, which is a pair of pieces of HTML. In them, `:section` selects the section."""
    parts = (
        f"<section id=s{number}><h2>{name}</h2>{pair[side].replace(':section ', f'#s{number} ')}</section>"
        for number, (name, pair) in enumerate(cases.items())
    )
    return page("".join(parts))


def edited(html, old, new, *more):
    assert old in html
    return html, html.replace(old, new), *more


def restyled(html, rule, *more):
    return html, f"{html}<style>:section {rule}</style>", *more
