"""What a job asks about a page's look, and what its event says about it."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from pagewatch.domain.base import MayGrow, Struct
from pagewatch.domain.reading import TextSettings

MAX_CHANGES = 30
"""How many parts an event names."""

Width = Literal["desktop", "phone"]
ChangeKind = Literal[
    "colour", "picture", "broken", "restored", "appeared", "gone", "covered", "unreadable", "overlap", "cut-off",
    "font", "size", "layout", "styling",
]  # fmt: skip


class LookOptions(Struct):
    """Which look a render is to capture."""

    width: Width = "desktop"
    settings: TextSettings = TextSettings()
    """Its selector, what it ignores and its noise rules hold for the look too."""

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


class Box(Struct):
    """In the page's pixels, from the top left corner of the screenshot."""

    x: int
    y: int
    width: int
    height: int


class VisualChange(Struct):
    """One part of a page that looks different."""

    near: str = Field(description="The words that name the part.")
    kind: Annotated[ChangeKind, MayGrow]
    summary: str = Field(description="What happened to it, in one line that includes its name.")
    box: Box = Field(description="Where it is in the new screenshot. For a part that has gone, where it would be.")
    before_box: Box | None = Field(None, description="Where it was in the old screenshot, unless it is new.")
    url: str | None = Field(None, description="In a site's event: the page that it is on.")


class Picture(Struct):
    """What a version looked like."""

    version: str
    content_type: str = "image/jpeg"
    width: int = Field(description="In the page's pixels, as boxes are. A large screenshot is scaled down.")
    height: int
    body_base64: str = Field(repr=False)


class ChangeInPictures(Struct):
    before: Picture | None = None
    after: Picture | None = None
    visual: list[VisualChange] = []


def only_restates(diff_text: str, summary: str | None, visual: list[VisualChange] | None) -> bool:
    """Whether no text changed, so that the diff has just the lines that stand for the parts in `visual`."""
    if not (visual and summary and summary.startswith(visual[0].summary)):
        return False
    names = tuple(f"{part.near}: " for part in visual)
    return all(line[1:].startswith(names) for line in diff_text.splitlines() if line.startswith(("+", "-")))


def parts_beyond(summary: str | None, visual: list[VisualChange] | None) -> list[str]:
    """The lines about a single page's parts that its summary does not hold."""
    lines = (part.summary for part in visual or () if not part.url)
    return list(dict.fromkeys(line for line in lines if line not in (summary or "")))
