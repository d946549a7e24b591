"""What a caller can ask of the browser."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pagewatch.domain.base import Struct
from pagewatch.domain.look import LookOptions
from pagewatch.domain.reading import Expression
from pagewatch.domain.request import PageUrl
from pagewatch.errors import Postponed

MAX_WAIT_MS = 15_000
MAX_REPEATS = 50
MAX_PAGE_TEXT = 4000
"""How many characters an error gives of the page that steps reached."""
MOVING_ATTRIBUTE = "data-pagewatch-moving"
"""Marks the text of a rendered page that keeps changing by itself."""

Key = Literal[
    "Enter", "Tab", "Escape", "Space", "Backspace", "End", "Home", "PageDown", "PageUp",
    "ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight",
]  # fmt: skip

# Each action, with the other fields that it may have.
_ACTIONS = {
    "click": {"text", "optional"},
    "click_more": {"text", "times"},
    "hover": {"text", "optional"},
    "fill": {"text", "value", "origin", "optional"},
    "select": {"text", "option", "optional"},
    "press": set(),
    "wait_for": {"text", "optional"},
    "wait": set(),
    "scroll": set(),
    "goto": set(),
}
_REQUIRED = {"fill": "value", "select": "option"}


def _number_as_text(value: object) -> object:
    """A PIN or a size is often written without quotes."""
    return str(value) if type(value) is int else value


_Typed = Annotated[str, BeforeValidator(_number_as_text), Field(max_length=2000)]


class Step(Struct):
    """One thing to do in the browser before the page is read. `value` is a secret."""

    click: Expression | None = Field(None, description="CSS selector or XPath of the element to click.")
    click_more: Expression | None = Field(
        None, description="CSS selector or XPath of a button to keep clicking, until it is gone or adds nothing."
    )
    hover: Expression | None = Field(None, description="CSS selector or XPath of the element to point at.")
    fill: Expression | None = Field(None, description="CSS selector or XPath of the field to type `value` into.")
    select: Expression | None = Field(None, description="CSS selector or XPath of the list to choose `option` in.")
    press: Key | None = Field(None, description="The key to press.")
    wait_for: Expression | None = Field(None, description="CSS selector or XPath of an element that must appear.")
    wait: int | None = Field(None, ge=1, le=MAX_WAIT_MS, description="Milliseconds to wait.")
    scroll: int | None = Field(
        None, ge=1, le=MAX_REPEATS, description="Scroll to the end up to this many times, while the page grows."
    )
    goto: PageUrl | None = Field(None, description="An address to open, for example after signing in.")

    value: _Typed | None = Field(None, repr=False, description="What `fill` types. It is a secret.")
    origin: PageUrl | None = Field(None, description="The site that may receive `value`, if it is not the page's own.")
    option: _Typed | None = Field(None, description="The label or value that `select` chooses.")
    text: Expression | None = Field(None, description="Only an element with this text, or this label, matches.")
    times: int | None = Field(None, ge=1, le=MAX_REPEATS, description="The most clicks that `click_more` makes.")
    optional: bool | None = Field(None, description="Go on if the element is not there, as for a cookie banner.")

    @model_validator(mode="after")
    def _has_one_action(self) -> Self:
        given = {name for name, value in self if value is not None}
        actions = [name for name in _ACTIONS if name in given]
        if not actions:
            raise ValueError(f"a step needs one of {', '.join(_ACTIONS)}")
        if len(actions) > 1:
            raise ValueError(f"a step does one thing, so give {' and '.join(actions)} a step each")
        [action] = actions
        if action in _REQUIRED and _REQUIRED[action] not in given:
            raise ValueError(f"{action} needs {_REQUIRED[action]}")
        if unused := sorted(given - {action} - _ACTIONS[action]):
            raise ValueError(f"{action} does not take {' or '.join(unused)}")
        return self

    @property
    def action(self) -> str:
        return next(name for name in _ACTIONS if getattr(self, name) is not None)

    @property
    def selector(self) -> str | None:
        """What the step acts on, if it has an element: an XPath if it starts with / or (, and else a CSS selector."""
        return self.click or self.click_more or self.hover or self.fill or self.select or self.wait_for


@dataclass(frozen=True, slots=True)
class BrowserOptions:
    steps: tuple[Step, ...] = ()
    wait_ms: int = 0
    """How long to wait at least, after the page has loaded."""
    timezone: str | None = None
    """The time zone that the page's scripts see, such as Europe/Oslo. The machine's own if there is none."""
    tests_clock: bool = field(default=False, compare=False)
    """Find out whether the clock changes the page, which costs a second showing but lets its sources last longer."""
    look: LookOptions | None = None
    """With these, the page's look is captured too."""


class FormAnswer(Struct):
    """What became of a form that the steps filled in and sent."""

    words: str = ""
    """What the page newly says, if that is no more than a remark."""
    asks_again: bool = False
    """The box that the password was typed into is still there."""

    @property
    def quoted(self) -> str:
        """To follow a sentence in a message."""
        return f" The site says: “{self.words}”" if self.words else ""


class PageLoads(Struct):
    """What became of a rendered page's requests. A request goes by a short name that stays from render to render."""

    fed_by: list[str] = []
    """The requests that were answered, and that the page's content may rest on."""
    failures: dict[str, str] = {}
    """Why each of the others failed."""
    outage: str | None = None
    """Why the page's own request for data failed, if one did. A page that shows little may then have more to show."""
    shown_values: list[str] = Field([], repr=False)
    """Some values that came as data, and that the page shows."""
    own_answers: dict[str, str] = Field({}, repr=False)
    """By address, the digests of a few small answers to the page's own requests for data."""
    form_answer: FormAnswer | None = None
    missing_files: list[str] = []
    """Where a look was captured: the pictures, style sheets and fonts that it lacks."""


class BrowserBusy(Postponed):
    """No browser came free in time."""
