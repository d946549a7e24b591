"""The requests and answers of POST /v1/dashboard/ACTION. They change with the dashboard, and are not public."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from pydantic import Field

from pagewatch.domain.base import Struct
from pagewatch.domain.reading import Expression
from pagewatch.domain.request import PageUrl
from pagewatch.domain.watch_api import MAX_BATCH, Comparison, EventId, HistoryEvent, JobId, Preview, VersionId


class PagePart(NamedTuple):
    """An element, or a piece of text if `tag` is empty. A part is known by its index in the page's list of parts."""

    parent: int
    tag: str
    text: str


class PageForSteps(Struct):
    page: Preview
    steps_to_do: int | None = Field(None, ge=0, description="Only this many of the steps are done.")


class ClickablePage(Struct):
    parts: list[PagePart]
    frame: list[int] = Field(description="The parts that are the site's menus, masthead and footer.")
    hidden: list[int]
    struck: list[int]
    other_site: str | None = Field(None, description="The origin that steps have led to, if it is not the job's own.")
    packed: str = Field(description="The page itself. It is sent back with each click, so that it is fetched once.")


class PickPart(Struct):
    """Ask for the selectors of a part that was clicked, and for what other selectors match."""

    packed: str
    part: int | None = Field(None, ge=0)
    purpose: Literal["part", "price", "step"] = "part"
    records: Expression | None = None
    selectors: list[Expression] = Field([], max_length=250)


class SelectorChoice(Struct):
    selector: str
    parts: list[int]
    by_position: bool = Field(description="Nothing but its place tells the part from others.")


class PickedStep(Struct):
    action: Literal["click", "fill", "select"]
    selector: str | None = Field(description="Left out if `text` is enough.")
    text: str | None
    options: list[str]
    is_password: bool
    by_position: bool


class PickedPart(Struct):
    step: PickedStep | None = None
    price: str | None = Field(None, description="What `alone` shows, if that can be read as a price.")
    alone: SelectorChoice | None = None
    in_place: SelectorChoice | None = Field(None, description="Whatever stands there, if `alone` follows some words.")
    items: SelectorChoice | None = Field(None, description="Each item of the list that the part is in.")
    field: SelectorChoice | None = Field(None, description="The same part of each of the request's `records`.")
    matches: list[list[int]] = Field(description="The parts that each of the request's `selectors` matches.")


class VersionsOfJob(Struct):
    job_id: JobId
    before: VersionId | None = None
    after: VersionId


class ChangeOfJob(Struct):
    job_id: JobId
    event_id: EventId


class PlaceInDiff(Struct):
    id: str
    description: str
    rows: list[int] = Field(description="The positions of its edits among the rows of the change's diff.")


class PlacesOfChange(Struct):
    places: list[PlaceInDiff] = Field(
        description="Those that an alert can teach or, for a quiet change, the learnt ones that kept it quiet."
    )


class Gap(Struct):
    """The lines of the new text that a diff leaves out."""

    start: int
    end: int
    next: str = Field(description="The line that follows them.")


class DiffRow(Struct):
    kind: Literal["same", "added", "removed", "moved", "renumbered", "edited", "gap", "page"]
    old: int | None = Field(None, description="The line's number in the old text, from 0.")
    new: int | None = None
    was: str | None = Field(None, description="The old line, if it was removed or edited.")
    now: str | None = None
    spans: list[tuple[int, int, int, int]] | None = Field(
        None, description="Where each changed run of words starts and ends in `was`, then in `now`, in UTF-16 units."
    )
    after_blank: bool | None = None
    always_news: bool | None = Field(None, description="It changes an amount, a link to a document or a state.")
    gap: Gap | None = None
    page: str | None = Field(None, description="In a site's diff, the page that the next rows are of.")


class DrawnEvent(HistoryEvent):
    rows: list[DiffRow] | None = None
    can_be_dismissed: bool = False


class DrawnHistory(Struct):
    events: list[DrawnEvent]
    next_cursor: str | None = None


class DrawnComparison(Comparison):
    rows: list[DiffRow] | None = None
    truncated: bool | None = None


class SeriesOfJob(Struct):
    job_id: JobId


class SeriesPoint(NamedTuple):
    at: int
    value: float | None
    text: str | None
    """The value as the page wrote it, if it was text."""


class FieldSeries(Struct):
    record: str | None
    field: str
    currency: str | None = Field(description="Its code or, where that is not known, its sign.")
    variant: str | None
    url: str
    is_earlier: bool = Field(description="The field has since been read in another currency, variant or address.")
    points: list[SeriesPoint]


class AllSeries(Struct):
    series: list[FieldSeries]
    complete: bool = Field(description="False if the history was too long to be read to its start.")


class FindWatched(Struct):
    urls: list[PageUrl] = Field(max_length=MAX_BATCH)


class WatchedAddresses(Struct):
    jobs: dict[str, str] = Field(description="For each address that is watched already, the id of one of its jobs.")


class ReadLimits(Struct):
    """Amounts as they were typed. The page is fetched only if it must settle what one of them means."""

    typed: list[str] = Field(max_length=100)
    page: Preview


class Limits(Struct):
    numbers: list[float]


class ReadRows(Struct):
    text: str


class PastedRow(Struct):
    place: str
    settings: dict[str, Any]
    fault: str | None = Field(None, description="Why no job can be made of this row.")
    repeats: str | None = Field(None, description="The place of an earlier row that watches the same page in this way.")


class PastedRows(Struct):
    rows: list[PastedRow]
    notes: list[str] = Field(description="What was passed over.")


class NamedDestination(Struct):
    id: str
    name: str


class DestinationNames(Struct):
    named: dict[str, NamedDestination] = Field(description="By masked address.")
