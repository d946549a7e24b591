"""Places on a page whose edits are quiet: those that its owner has dismissed, and those that differ at each request."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, computed_field, model_validator

from pagewatch.domain.base import MayGrow, Struct
from pagewatch.domain.ids import fingerprint

MAX_PLACES = 300

_Words = Annotated[str, Field(max_length=200)]


class Surroundings(Struct):
    """Several signs by which an element is known, so that it is still found when one of them changes."""

    tag: _Words = ""
    path: _Words = Field("", description="A hash of the tags around it.")
    names: _Words = Field("", description="A hash of its id and classes.")
    is_unique: bool = Field(False, description="Whether no other element had its markup.")
    is_notice: bool = Field(False, description="Whether it was marked as an alert or a status.")
    has_only_links: bool = Field(False, description="Whether each of its items that changed had a link.")
    above: _Words = Field("", description="The words of the nearest line above it that stayed and is like no other.")
    below: _Words = Field("", description="The same below it.")
    lines_above: int = Field(0, ge=0, description="How many lines stood between it and `above`.")
    lines_below: int = Field(0, ge=0, description="How many lines stood between it and `below`.")
    size: int = Field(1, ge=1, description="How many lines it had.")


class Place(Struct):
    """A `value` in a line, a table's `cell`, a `line` that is rewritten, a `part` of the page, or one fixed `text`.

    A `look` is how one part looks. `before` then names the part, and `after` any fault of it that is quiet too.
    """

    kind: Annotated[Literal["value", "cell", "line", "part", "text", "look"], MayGrow]
    description: str = Field(max_length=300)
    event_id: _Words | None = Field(None, description="The change that was dismissed.")
    holds: Annotated[Literal["number", "address", "date", "words"], MayGrow] = "words"
    before: _Words = Field("", description="The words before a value, the name of a cell's row, or a fixed text.")
    after: _Words = Field("", description="The words after a value, or the header of a cell's column.")
    heading: _Words | None = Field(None, description="Tells it from others with the same words.")
    is_unique: bool = Field(False, description="Whether it had no such others. It is then found under any heading.")
    around: Surroundings | None = None
    comes_and_goes: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def id(self) -> str:
        known_by = {"kind", "holds", "before", "after", "heading", "is_unique", "around", "comes_and_goes"}
        return fingerprint(self.model_dump(include=known_by))[:8]

    @model_validator(mode="before")
    @classmethod
    def _without_its_id(cls, given: object) -> object:
        return {name: part for name, part in given.items() if name != "id"} if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if not (self.around if self.kind in ("line", "part") else self.before or self.after):
            raise ValueError("a place is known by its words or its surroundings; learn one by dismissing a change")
        return self
