"""The one event: a check's report, a webhook's body, a history entry and a Watcher's ChangeEvent."""

from __future__ import annotations

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from pagewatch.domain.base import Json, MayGrow, Struct
from pagewatch.domain.event_types import EventType
from pagewatch.domain.judgment import Judgment
from pagewatch.domain.look import VisualChange
from pagewatch.domain.reading import Ignored


class Change(Struct):
    """One field that changed, or one record that came or went.

    For a record, `field` and `new_value` or `old_value` give its identifying field, and `record` holds all of it.
    """

    field: str
    record_id: str | None = None
    old_value: Json = None
    new_value: Json = None
    change_type: Annotated[Literal["added", "removed", "modified"], MayGrow]
    record: Json = None

    @model_serializer(mode="wrap")
    def _with_both_values(self, serialise: SerializerFunctionWrapHandler) -> Any:
        """In a modification, null is a value, so it is not left out."""
        fields = serialise(self)
        if self.change_type == "modified":
            fields.setdefault("old_value", None)
            fields.setdefault("new_value", None)
        return fields


class PageChange(Struct):
    """One page of a site that was added, removed or changed. `before` and `after` name its versions."""

    url: str
    change_type: Annotated[Literal["added", "removed", "modified"], MayGrow]
    diff_summary: str
    count: int | None = Field(None, description="On how many pages this same edit was made, if on several.")
    other_urls: list[str] | None = Field(None, description="The first few of those other pages.")
    visual: list[VisualChange] | None = None
    before: str | None = None
    after: str | None = None


class ChangedPage(NamedTuple):
    """A page's change in short, for the list of all that an event is about, which may be very long."""

    url: str
    change_type: str
    diff_summary: str
    before: str | None
    after: str | None

    @classmethod
    def of(cls, page: PageChange) -> ChangedPage:
        return cls(page.url, page.change_type, page.diff_summary, page.before, page.after)

    def as_change(self) -> PageChange:
        return PageChange(**self._asdict())


class EventDiff(Struct):
    text: str


class Event(Struct):
    type: Annotated[EventType, MayGrow]
    id: str
    job_id: str
    url: str
    name: str | None = None
    checked_at: str
    changed: bool = False
    previous_hash: str | None = None
    current_hash: str | None = None
    diff_summary: str | None = None
    diff: EventDiff | None = None
    changes: list[Change] | None = None
    visual: list[VisualChange] | None = Field(
        None, description="The parts that look different, the most important first. The action `pictures` shows them."
    )
    pages: list[PageChange] | None = Field(
        None, description="A site's pages or the linked documents, the most important first."
    )
    truncated: bool | None = Field(None, description="The diff or the changes were cut to fit; history has them whole.")
    judgment: Judgment | None = None
    rules: list[str] | None = Field(None, description="The noise rules that kept this difference from alerting.")
    repeats: int | None = Field(
        None, description="How many alerts in a row this one place has raised, if three or more."
    )
    note: str | None = None
    ignored: list[Ignored] | None = Field(None, description="A sample of what the noise rules left out.")
    error: str | None = None
    error_code: str | None = None
    dashboard_url: str | None = Field(None, description="This event in the dashboard, if that has a public address.")
    dismiss_url: str | None = Field(None, description='Opens the dashboard, which asks whether this is "Not a change".')
    share_url: str | None = Field(None, description="Shows this change with no key. Only for a target with share.")
    group: str | None = Field(None, description="In a digest: its job's first tag or, if that has none, its site.")


class Digest(Struct):
    """What a target with a `digest` gets in place of single events."""

    type: Literal["watch.digest"]
    id: str
    events: list[Event] = Field(description="Grouped by page, the most important first.")
    quiet_changes: int = Field(description="How many changes were kept in history without an alert.")
