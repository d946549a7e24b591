"""What people are told about a job's setting. It stands on the setting's field, and every interface reads it there."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, Field

Kind = Literal["text", "number", "flag", "choice", "lines"]

_KINDS: dict[object, Kind] = {str: "text", int: "number", bool: "flag"}


@dataclass(frozen=True, eq=False)
class Setting:
    section: Section
    label: str
    help: str
    option: str | None
    """As the command line's help shows it, such as "--tag TAG...". None if it has no option of its own."""
    is_column: bool
    """Whether a spreadsheet may have a column for it."""
    choices: dict[str, str]
    """The words for each of its values."""
    default: Any
    limits: dict[str, int]
    kind: Kind | None = None
    """None unless it is a plain value, for which an interface needs no code of its own."""


class Section(Enum):
    """The settings are shown in these groups."""

    JOB = "Job"
    READ = "What to read"
    SITE = "A whole site"
    ALERT = "When to alert"
    REQUEST = "Request"

    def setting(
        self, default: Any, label: str, help: str, option: str | None = "", *, is_column: bool = True, **more: Any
    ) -> Any:
        """A pydantic field. `more` has its constraints, and any `choices`. By default its option has its name."""
        choices = more.pop("choices", {})
        info = Field(default, title=label, description=help, **more)
        limits: dict[str, int] = {name: more[name] for name in ("ge", "le", "max_length") if name in more}
        info.metadata.append(Setting(self, label, help, option, is_column, choices, default, limits))
        return info


JOB, READ, SITE, ALERT, REQUEST = Section


@cache
def settings_of(model: type[BaseModel]) -> dict[str, Setting]:
    """By API name. A part of a group, such as "ignore.patterns", follows its group."""
    settings = {}
    for name, info in model.model_fields.items():
        if described := next((each for each in info.metadata if isinstance(each, Setting)), None):
            name, annotation = info.alias or name, _bare(info.annotation)
            settings[name] = _completed(described, name, annotation)
            if isinstance(annotation, type) and issubclass(annotation, BaseModel):
                for part, each in settings_of(annotation).items():
                    settings[f"{name}.{part}"] = replace(each, is_column=False)
    return settings


def _completed(described: Setting, name: str, annotation: Any) -> Setting:
    """With what follows from the field's name and type."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    is_lines = origin is list and _bare(arguments[0]) is str
    kind = "choice" if origin is Literal else "lines" if is_lines else _KINDS.get(annotation)
    choices = {value: described.choices.get(value, value) for value in arguments} if kind == "choice" else {}
    word = name.replace("_", "-")
    takes = {"flag": f"/--no-{word}", "number": " N", "choice": f" {'|'.join(choices)}", "lines": " TEXT..."}
    option = f"--{word}{takes.get(kind or '', ' TEXT')}" if described.option == "" else described.option
    return replace(described, kind=kind, choices=choices, option=option, is_column=described.is_column and bool(kind))


def _bare(annotation: Any) -> Any:
    """The type without its constraints, and without `| None`."""
    origin, arguments = get_origin(annotation), [each for each in get_args(annotation) if each is not NoneType]
    is_wrapped = origin is Annotated or (origin in (Union, UnionType) and len(arguments) == 1)
    return _bare(arguments[0]) if is_wrapped else annotation
