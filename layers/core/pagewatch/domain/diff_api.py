"""The request and the answer of /v1/change-tracking/diff."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from pagewatch.domain.base import Json, Struct
from pagewatch.domain.judgment import Judgment

MAX_BATCH = 1_000

Mode = Annotated[Literal["gitDiff", "json"], BeforeValidator(lambda mode: "gitDiff" if mode == "git-diff" else mode)]


class Snapshot(Struct):
    """A page's content. Other fields are passed over, so a whole scrape result or a snapshot from crw will do."""

    model_config = ConfigDict(extra="ignore")

    markdown: str | None = Field(None, description="The page's text.")
    json_value: Json = Field(None, alias="json", description="The page's fields: an object, or a list of records.")
    content_hash: str | None = Field(
        None, alias="contentHash", description="Of an earlier result. Decides the status where content is missing."
    )

    @property
    def has_content(self) -> bool:
        return self.markdown is not None or self.json_value is not None


class Options(Struct):
    """How to compare."""

    modes: list[Mode] | None = Field(
        None, max_length=10, description='"gitDiff" (the default) compares text, "json" compares fields; or both.'
    )
    json_schema: dict[str, Any] | None = Field(None, alias="schema", description="A JSON Schema of the tracked fields.")
    prompt: str | None = Field(None, max_length=4000, description="The fields to extract, where no JSON is given.")
    key: str | None = Field(None, min_length=1, max_length=200, description="The field that identifies a record.")
    content_type: str | None = Field(
        None, alias="contentType", max_length=200, description="Content of a binary type is compared by hash only."
    )
    tag: str | None = Field(None, max_length=2000, description="Any text; it comes back on the result.")
    goal: str | None = Field(None, max_length=4000, description="Which changes matter, in plain words, for the judge.")
    judge_enabled: bool | None = Field(None, alias="judgeEnabled", description="Have a model judge a change by `goal`.")

    @property
    def by_text(self) -> bool:
        return not self.modes or "gitDiff" in self.modes

    @property
    def by_fields(self) -> bool:
        return "json" in (self.modes or ())

    @property
    def names_fields(self) -> bool:
        return self.json_schema is not None or bool(self.prompt)


class Tracking(Options):
    """How to compare, and with what."""

    previous: Snapshot | None = Field(None, description="The last result's `snapshot`. Leave it out the first time.")

    @field_validator("previous", mode="before")
    @classmethod
    def _empty_is_none(cls, previous: object) -> object:
        return None if previous == {} else previous

    @field_validator("previous")
    @classmethod
    def _can_be_compared(cls, previous: Snapshot | None) -> Snapshot | None:
        if previous and not previous.has_content and previous.content_hash is None:
            raise ValueError("needs markdown, json or contentHash; send the last result's snapshot")
        return previous


class DiffItem(Tracking):
    """One page to compare."""

    url: str | None = Field(None, max_length=4000, description="A label that comes back on the result; not fetched.")
    current: Snapshot | None = Field(None, description="The page now. Required, unless there is a `batch`.")


class DiffRequest(DiffItem):
    """One comparison, or a `batch` of them for which the other options are defaults."""

    batch: list[DiffItem] | None = Field(
        None, min_length=1, max_length=MAX_BATCH, description="Pages to compare. One bad item refuses them all."
    )

    @model_validator(mode="after")
    def _single_or_batch(self) -> Self:
        if self.batch and (self.current or self.previous or self.url):
            raise ValueError("with batch, put current, previous and url inside its items")
        items: list[DiffItem] = self.batch or [self]
        for index, item in enumerate(items):
            if not (item.current and item.current.has_content):
                place = f"batch.{index}." if self.batch else ""
                raise ValueError(f'{place}current: give the page as {{"markdown": "…"}} or {{"json": {{…}}}}')
        return self


class Diff(Struct):
    text: str | None = Field(None, description="A unified diff with three lines of context.")
    json_value: dict[str, Any] | None = Field(
        None,
        alias="json",
        description="In gitDiff mode, the diff as a tree. With json mode, `{JSONPath: {previous, current}}`.",
    )


class TrackingResult(Struct):
    status: Literal["same", "changed"]
    first_observation: bool = Field(alias="firstObservation", description="There was no `previous`.")
    content_hash: str = Field(alias="contentHash", description="Hex SHA-256 of the compared content.")
    snapshot: Snapshot = Field(description="Store this, and send it as the next `previous`.")
    diff: Diff | None = Field(None, description="Absent when nothing changed, or only hashes could be compared.")
    judgment: Judgment | None = None
    tag: str | None = None
    url: str | None = None
    warning: str | None = Field(None, description="What was asked for and could not be done, and why.")


class DiffResponse(Struct):
    success: Literal[True]
    data: TrackingResult | list[TrackingResult] = Field(description="One result, or a batch's results in order.")
