"""The base class of the data that is validated, stored or sent."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, ValidatorFunctionWrapHandler, WrapValidator

from pagewatch.errors import BadRequest

Json = Any
"""A value that `json.loads` can return."""


FROM_A_SERVER = "from a server"
"""The validation context in which a client reads an answer."""

_MADE_BY_PAGEWATCH = ("_id", "cursor")
"""How the names of fields end whose values a caller only copies, so that their pattern would be of no help."""


def _keep_unknown_word(value: object, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> object:
    return value if info.context == FROM_A_SERVER and isinstance(value, str) else validate(value)


MayGrow = WrapValidator(_keep_unknown_word)
"""Marks a choice of words, such as an event's type, to which a newer server may have added."""


class Struct(BaseModel):
    """Immutable, and refuses unknown fields, so that a typo is never a silently ignored setting."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        validate_by_name=True,
        serialize_by_alias=True,
        hide_input_in_errors=True,
        allow_inf_nan=False,
    )

    @classmethod
    def from_caller(cls, given: Mapping[str, Any] | bytes) -> Self:
        """From a caller's values, or their JSON. Raises BadRequest, naming each wrong field."""
        try:
            return cls.model_validate_json(given) if isinstance(given, bytes) else cls.model_validate(given)
        except ValidationError as error:
            raise BadRequest(explain(error)) from None

    def but(self, **changes: Any) -> Self:
        """A copy with these fields changed."""
        return self.model_copy(update=changes)

    def plain(self) -> dict[str, Any]:
        """As JSON-ready data, without the optional fields that have no value."""
        return self.model_dump(mode="json", exclude_none=True)


def explain(error: ValidationError) -> str:
    """Name each wrong field and what is wrong with it. Values are left out, as they may be secrets."""
    problems = []
    for problem in error.errors(include_url=False, include_input=False)[:5]:
        # Pydantic names a union's branches by their types, which means nothing to a caller.
        field = ".".join(str(part) for part in problem["loc"] if "[" not in str(part))
        message = "unknown field" if problem["type"] == "extra_forbidden" else problem["msg"]
        if problem["type"] == "string_pattern_mismatch" and field.endswith(_MADE_BY_PAGEWATCH):
            message = "give it whole, as pagewatch gave it"
        message = message.removeprefix("Value error, ")
        problems.append(f"{field}: {message}" if field else message)
    return "; ".join(dict.fromkeys(problems))
