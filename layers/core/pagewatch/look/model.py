"""A page's look: its parts, each reduced to the few things about it that a visitor would notice."""

from __future__ import annotations

from typing import Literal
from urllib.parse import unquote

from pydantic import ConfigDict, Field

from pagewatch.domain.base import Struct
from pagewatch.domain.ids import fingerprint

MAX_HEIGHT = 20_000
MAX_PIXELS = 1280 * MAX_HEIGHT
MAX_PARTS = 12_000
MAX_SLIDES = 24
MAX_WORDS = 80
"""How many characters of a part's words are kept."""
OUTSIDE = "outside"
"""Stands for a rule's name on a part that the job does not watch, but that may cover one that it does."""

Rect = tuple[int, int, int, int]
"""Left, top, width and height."""
Colour = tuple[int, int, int]


class Grid(Struct):
    """A picture as the mean colours of its cells, row by row."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    columns: int = Field(ge=1)
    cells: bytes = Field(repr=False)
    """Red, green, blue, and then 0 for a cell that something else covers."""


class Font(Struct):
    shape: str = ""
    """A hash of how wide and high the browser draws some letters, so that a font is not known by its name."""
    name: str = ""
    size: float = 0
    is_bold: bool = False
    is_italic: bool = False
    is_struck: bool = False
    is_in_capitals: bool = False


class Part(Struct):
    """A run of `text`, a `picture`, a `box` that has a colour or a border, or a `group` that lays out its children."""

    kind: Literal["text", "picture", "box", "group"]
    tag: str = ""
    rect: Rect
    words: str = ""
    """Its own text, or what a picture or a box calls itself."""
    key: str = ""
    """A hash of all the text in it."""
    anchor: int | None = None
    """The number of the text that names it: the first in it, or else the one beside it."""
    row: tuple[int, int] = (0, 0)
    """For a text: how many texts before it, and after it, are in the same row or card."""
    holds_text: bool = False
    path: str = ""
    """A hash of the tags around it and their positions, for a part whose words have changed."""
    is_heading: bool = False
    is_generated: bool = False
    """A style sheet wrote this text, so the page's text does not have it."""
    is_fixed: bool = False

    colour: Colour | None = None
    """As the style sheet gives it, over what is behind: of the letters, or of the background."""
    behind: Colour | None = None
    borders: list[Colour] = []
    font: Font | None = None
    effects: str = ""
    """A hash of the styles that alter its pixels, such as a filter."""
    source: str = ""
    """A hash of a picture's file."""
    file: str = ""
    """The `file_key` of the address by which the page's text knows this picture."""
    state: Literal["shown", "broken", "loading"] = "shown"
    room: str = ""
    """For a box with nothing in it: a hash of its parent's size and text, which would explain a new size."""
    along: int | None = None
    """For a switch's knob or a scale's marker: how far it is from the left end of its track."""
    children: list[Rect] = []
    """For a group, from its own corner."""

    grid: Grid | None = None
    seen: Colour | None = None
    """From the screenshot: the colour of the letters, or of most of a box."""
    rim: Colour | None = None
    """From the screenshot: the colour just outside a part with a grid, which shows through where that is clear."""
    contrast: int | None = None
    """How far the letters stand out in the screenshot, up to 255. None if they are not in it."""
    ink: int = 0
    """How many in a thousand of a text's pixels have the colour of its letters."""
    under: int | None = None
    """The number of the part that lies over most of this text."""
    is_overlapped: bool = False
    """Other text runs over it."""
    uncut: int = 100
    """The percentage that no box around it cuts off."""

    moves: bool = False
    """By itself. It still has a colour."""
    flickers: bool = False
    """Its colour changes by itself."""
    rule: str | None = None
    """The noise rule that names it."""

    @property
    def is_written(self) -> bool:
        """Whether the page's text has it."""
        return self.kind == "text" and not self.is_generated


class Variants(Struct):
    """The ways in which one part has looked from load to load."""

    place: str
    parts: list[Part]
    is_confirmed: bool = False
    """Until it is, the part may only have been caught while its site was being updated."""


class Look(Struct):
    recipe: str = ""
    """A hash of the options that it was captured under."""
    browser: str = ""
    """The browser's main version, and a hash of its own fonts."""
    size: tuple[int, int]
    """Of the screenshot, in the page's pixels."""
    window: tuple[int, int]
    parts: list[Part] = Field([], max_length=MAX_PARTS)
    """In document order."""
    slides: list[Part] = Field([], max_length=MAX_SLIDES)
    """The pictures that take turns, or wait to be swiped to. Their grids are of their files."""
    hidden: dict[str, int] = {}
    """By key, how many texts are in the page but not shown."""
    failed: dict[str, Literal["picture", "style sheet", "font"]] = {}
    """The files that the page asked for in vain, by name."""
    warning: str | None = None
    variants: list[Variants] = []
    """What the job has learnt. It is stored with the look, since it would not fit in the job's row."""

    @classmethod
    def unpacked(cls, packed: bytes | None) -> Look | None:
        return cls.model_validate_json(packed) if packed else None

    @property
    def shows_something(self) -> bool:
        return any(part.kind != "group" and part.tag != "html" and not part.rule for part in self.parts)

    @property
    def missing_files(self) -> list[str]:
        """Short names, which fit in a job's row."""
        return sorted(key_of(name)[:4] for name in self.failed)

    def packed(self) -> bytes:
        return self.model_dump_json(exclude_defaults=True).encode()


def key_of(text: str) -> str:
    return fingerprint(text)[:10]


def file_key(address: str) -> str:
    """Of the file's name alone, which is the same however the address is written."""
    return key_of(unquote(address).partition("?")[0].rpartition("/")[2].strip())[:6]


def shared_area(one: Rect, other: Rect) -> int:
    width = min(one[0] + one[2], other[0] + other[2]) - max(one[0], other[0])
    height = min(one[1] + one[3], other[1] + other[3]) - max(one[1], other[1])
    return max(width, 0) * max(height, 0)


def around(rects: list[Rect]) -> Rect:
    left, top = min(rect[0] for rect in rects), min(rect[1] for rect in rects)
    return left, top, max(x + width for x, _, width, _ in rects) - left, max(y + high for _, y, _, high in rects) - top
