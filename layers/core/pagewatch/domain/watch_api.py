"""The requests and answers of POST /v1/watch."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from pagewatch.domain.base import Json, MayGrow, Struct
from pagewatch.domain.deliveries import Attempt, DeliveryStatus
from pagewatch.domain.event import Change, Event, EventDiff, PageChange
from pagewatch.domain.event_types import LISTED_TYPES, EventType
from pagewatch.domain.extraction import Candidate
from pagewatch.domain.job import SHARE_DESCRIPTION, ChatFormat, JobOptions, Name, TargetUrl, interval_setting
from pagewatch.domain.look import Box, ChangeInPictures, VisualChange
from pagewatch.domain.places import MAX_PLACES
from pagewatch.domain.reading import Ignored
from pagewatch.domain.request import PageUrl
from pagewatch.domain.review import MAX_NOTE_LENGTH, EventReview
from pagewatch.domain.rows import JobStatus, TrackedValue
from pagewatch.domain.shared_link import MAX_DAYS, USUAL_DAYS
from pagewatch.domain.site_rows import PageStatus
from pagewatch.domain.team_api import Audit, AuditEntry, CreateKey, KeyView, ListKeys, RevokeKey
from pagewatch.errors import BadRequest

MIN_INTERVAL_SECONDS = 60
MAX_BATCH = 1000

JOB_ID_PATTERN = r"^[A-Za-z0-9_-]{1,64}$"
JobId = Annotated[str, Field(pattern=JOB_ID_PATTERN)]
EventId = Annotated[str, Field(pattern=r"^evt_[0-9]{10}[0-9a-f]{0,32}$")]
DestinationId = Annotated[str, Field(pattern=r"^dst_[0-9a-f]{12}$")]
VersionId = Annotated[str, Field(pattern=r"^(current|ver_[0-9]{13}[0-9a-f]{12})$")]
PageName = Annotated[str, Field(min_length=1, max_length=4000)]
DryRun = Annotated[bool, Field(description="Only validate: nothing is fetched or stored, and `jobs` is empty.")]


def _end_of_day(value: object) -> object:
    is_date = isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value.strip())
    return f"{str(value).strip()}T23:59:59.999Z" if is_date else value


Moment = Annotated[
    datetime,
    BeforeValidator(_end_of_day),
    AfterValidator(lambda moment: moment if moment.tzinfo else moment.replace(tzinfo=UTC)),
]

if TYPE_CHECKING:
    ListedType = EventType
else:
    ListedType = Literal[LISTED_TYPES]

_OPTION_NAMES = {field.alias or name for name, field in JobOptions.model_fields.items()}
_NO_SETTINGS = {"action", "job_id", "destination_id", "clear", "dry_run", "revision"}


class _Options(JobOptions):
    interval_seconds: int | None = interval_setting(shortest=MIN_INTERVAL_SECONDS)


class Create(_Options):
    """Watch one page, or a batch. The same settings again give the same job and secret, so a retry is safe."""

    action: Literal["create"] = "create"
    url: PageUrl | None = None
    urls: list[PageUrl] | None = Field(None, min_length=1, max_length=MAX_BATCH)
    dry_run: DryRun = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.url) == bool(self.urls):
            raise ValueError("give either url or urls")
        if not (self.interval_seconds or self.cron):
            raise ValueError(f"give interval_seconds (at least {MIN_INTERVAL_SECONDS}) or cron")
        return self


def _nulls_as_clear(value: object) -> object:
    if not isinstance(value, dict) or not isinstance(value.get("clear", []), list):
        return value
    nulls = [name for name in value if value[name] is None and name not in _NO_SETTINGS]
    return {name: value[name] for name in value if name not in nulls} | {"clear": value.get("clear", []) + nulls}


class _Edit(_Options):
    """Settings to lay over a job's own. Null returns a setting to its default."""

    url: PageUrl | None = None
    clear: list[str] = Field([], description="Settings to return to their defaults, as null does.")

    @model_validator(mode="before")
    @classmethod
    def _nulls_clear(cls, value: object) -> object:
        return _nulls_as_clear(value)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        """Replaces the check of settings against each other, which waits until they are merged with the job's."""
        if unknown := sorted(set(self.clear) - _OPTION_NAMES):
            raise ValueError(f"{unknown[0][:100]}: not a setting that can be cleared")
        if both := sorted(set(self.clear) & self.edits().keys()):
            raise ValueError(f"{both[0]}: give it a value or clear it, not both")
        return self

    def edits(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=self.model_fields_set - _NO_SETTINGS)


class Update(_Edit):
    """Change the settings that are given. Null clears one, and a secret that is sent back as *** keeps its value.

    To rename a header or cookie and keep its value, send ***:OLD_NAME. To change a step and keep what it types, send
    ***:2, with the saved step's number. Moving `url` to another origin needs every secret again in full.

    An edit to what is read fetches the page once. Any change is settled under the old settings, and the same response
    becomes the new baseline. If the job is paused or that fails, the next good check is compared with the last stored
    response, which may alert on an older change but misses none.
    """

    action: Literal["update"] = "update"
    job_id: JobId
    revision: int | None = Field(None, ge=0, description="As it was read. The update is refused if it has moved on.")
    dry_run: DryRun = False


class Preview(_Edit):
    """What these settings would watch. With job_id they are laid over that job's. Nothing is stored."""

    action: Literal["preview"] = "preview"
    job_id: JobId | None = None


class ListJobs(Struct):
    """Jobs in the order of their URLs."""

    action: Literal["list"] = "list"
    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = Field(None, max_length=2000)
    search: str | None = Field(
        None, max_length=200, description="Words in the name, URL or tags, or an unnamed page's title."
    )
    tag: str | None = Field(None, max_length=50)
    status: JobStatus | None = None
    trouble: bool = Field(False, description="Only jobs that fail, have a warning or have undelivered alerts.")


class Simple(Struct):
    """Show, pause, resume or delete a job, or send a watch.test event to each of its targets."""

    action: Literal["get", "pause", "resume", "delete", "test"]
    job_id: JobId


class Check(Struct):
    """Fetch now. The report, which is a watch.error if the page fails, is last in `changes_since_last`."""

    action: Literal["check"] = "check"
    job_id: JobId
    since: EventId | Literal["start", "now"] | None = Field(
        None, description="Return the changes after this event, and use none up."
    )


class History(Struct):
    """A job's events, newest first, with their deliveries."""

    action: Literal["history"] = "history"
    job_id: JobId
    limit: int = Field(20, ge=1, le=100)
    cursor: EventId | None = None
    types: list[EventType] | None = Field(None, min_length=1, max_length=20, description="Only events of these types.")


class Activity(Struct):
    """The events of all jobs, newest first. A time with no zone is in UTC."""

    action: Literal["activity"] = "activity"
    since: datetime | None = Field(None, description="ISO 8601. Only events at or after this time.")
    until: datetime | None = Field(None, description="ISO 8601. Only events before this time.")
    tag: str | None = Field(None, max_length=50)
    types: list[ListedType] | None = Field(
        None, min_length=1, max_length=20, description="By default, all but watch.suppressed."
    )
    job_id: JobId | None = Field(None, description="Only this job's events.")
    query: str | None = Field(
        None, max_length=200, description='Words, or a "phrase", that the changed lines, fields or notes must all have.'
    )
    handled: bool | None = Field(None, description="False hides the events that are handled; true shows only those.")
    limit: int = Field(50, ge=1, le=500)
    cursor: str | None = Field(None, pattern=r"^[0-9]{15} evt_[0-9a-f]{10,42}$")


class Destinations(Struct):
    """The webhooks, e-mail addresses and channels that jobs name, the most used first."""

    action: Literal["destinations"] = "destinations"
    destination_id: DestinationId | None = Field(None, description="Only this one, with its first jobs and alerts.")
    limit: int = Field(1000, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,9}$")


class UpdateDestination(Struct):
    """Name a destination, or change it in all the jobs that name it.

    Null returns a part to its default. A new `url` keeps the signing secret, unless that address has one already, and
    is sent what the old one missed. A Watcher's job keeps the targets that its program gives.
    """

    action: Literal["update_destination"] = "update_destination"
    destination_id: DestinationId
    name: Name | None = None
    url: TargetUrl | None = None
    format: Literal["json"] | ChatFormat | None = None
    digest: Name | None = Field(None, description="A cron line. Clear it to have each alert sent at once.")
    timezone: Name | None = Field(None, description="IANA name for digest; UTC by default.")
    share: bool | None = Field(None, description=SHARE_DESCRIPTION)
    resubscribe: bool = Field(False, description="Send e-mail again to an address that has unsubscribed.")
    clear: list[Literal["name", "format", "digest", "timezone", "share"]] = []

    @model_validator(mode="before")
    @classmethod
    def _nulls_clear(cls, value: object) -> object:
        return _nulls_as_clear(value)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if both := [name for name in self.clear if getattr(self, name)]:
            raise ValueError(f"{both[0]}: give it a value or clear it, not both")
        if self.timezone and not self.digest:
            raise ValueError("timezone: it applies to a digest; give digest too")
        return self


class TryDestination(Struct):
    """Send a destination a watch.test event of one of its jobs."""

    action: Literal["test_destination"] = "test_destination"
    destination_id: DestinationId


class Version(Struct):
    """What the job watched at one time. History entries name versions as `before` and `after`."""

    action: Literal["version"] = "version"
    job_id: JobId
    version: VersionId = "current"
    at: Moment | None = Field(
        None, description="ISO 8601, in UTC by default. The version that stood then or, for a date, at its end."
    )
    page: PageName | None = Field(None, description="A site's page or a linked document: its address or path.")
    raw: bool = Field(False, description="Also give the response's original bytes, with their address and SHA-256.")
    rendered: bool = Field(
        False, description="As raw, but the page as the browser showed it, in place of the original."
    )
    screenshot: bool = Field(False, description="Also give the screenshot of a version that was rendered.")
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,9}$")

    @model_validator(mode="after")
    def _one_way_to_choose(self) -> Self:
        if self.version != "current" and (self.at or self.page):
            raise ValueError("give either version, or at and page")
        return self


class SitePages(Struct):
    """A site's pages, or a page's linked documents, by address, with those that fail or were removed lately."""

    action: Literal["site_pages"] = "site_pages"
    job_id: JobId
    search: str | None = Field(None, max_length=200, description="Words in the path or title.")
    status: PageStatus | None = None
    page: PageName | None = Field(None, description="Only this page: its address or path.")
    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = Field(None, max_length=2000)

    @model_validator(mode="after")
    def _one_way_to_narrow(self) -> Self:
        if self.page and (self.search or self.status):
            raise ValueError("give either page, or search and status")
        return self


class ChangedPages(Struct):
    """Every page that a site's event is about, each with its own versions."""

    action: Literal["changed_pages"] = "changed_pages"
    job_id: JobId
    event_id: EventId
    page: PageName | None = Field(None, description="Only the pages that share this page's edit.")
    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,9}$")


class PageVersions(Struct):
    """The kept versions of a job's page and documents, or of a site's pages, each with the time for which it stood."""

    action: Literal["page_versions"] = "page_versions"
    job_id: JobId
    page: PageName | None = Field(None, description="Only this page: its address or path.")
    cursor: str | None = Field(None, pattern=r"^[0-9a-f]{16}(\.ver_[0-9a-f]{25})?$")


class Compare(Struct):
    """The difference between any two versions."""

    action: Literal["compare"] = "compare"
    job_id: JobId
    before: VersionId
    after: VersionId = "current"
    exact: bool = Field(False, description="Compare the whole text, with all that noise rules and fields leave out.")
    format: Literal["html", "docx"] | None = Field(
        None, description="Give a redline in place of the diff: one HTML file, or Word with tracked changes."
    )


class Pictures(Struct):
    """How the page looked before and after a change, with a box for each part that looks different."""

    action: Literal["pictures"] = "pictures"
    job_id: JobId
    event_id: EventId
    page: PageName | None = Field(None, description="For a site: the page's address or path.")


class Resend(Struct):
    """Send an event again: to the job's targets that have not had it or, if all have, to all."""

    action: Literal["resend"] = "resend"
    job_id: JobId
    event_id: EventId


class Dismiss(Struct):
    """Say that a change was none: edits in its places are quiet from now on, but for amounts and states."""

    action: Literal["dismiss"] = "dismiss"
    job_id: JobId
    event_id: EventId | None = None
    places: list[Annotated[str, Field(max_length=50)]] = Field(
        [], max_length=MAX_PLACES, description="Only these places, by the ids that a dry run or the job gives."
    )
    undo: bool = Field(False, description="Take back what was learnt from the change, or these places.")
    dry_run: bool = Field(False, description="Only list the places.")

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.event_id or (self.undo and self.places)):
            raise ValueError("give event_id or, with undo, places")
        return self


class Share(Struct):
    """Make a link that shows one change to someone with no key. While it lasts, asking again gives the same link."""

    action: Literal["share"] = "share"
    job_id: JobId
    event_id: EventId
    days: int | None = Field(
        None, ge=1, le=MAX_DAYS, description=f"How long the link lasts from now. A new one lasts {USUAL_DAYS} days."
    )
    undo: bool = Field(False, description="Withdraw the link, also one that an alert has carried.")

    @model_validator(mode="after")
    def _one_purpose(self) -> Self:
        if self.undo and self.days:
            raise ValueError("give days or undo, not both")
        return self


class Brief(Struct):
    """A period's alerts as one document to pass on, laid out as an e-mailed digest. A time with no zone is in UTC."""

    action: Literal["brief"] = "brief"
    since: datetime | None = Field(None, description="ISO 8601. By default, seven days before the end.")
    until: datetime | None = Field(None, description="ISO 8601. By default, now.")
    tag: str | None = Field(None, max_length=50)
    timezone: Name | None = Field(None, description="IANA name for the times that it shows; UTC by default.")


class Review(Struct):
    """Mark an event as handled or not, or add a note to it. Every key sees the same marks and notes."""

    action: Literal["review"] = "review"
    job_id: JobId
    event_id: EventId
    handled: bool | None = Field(None, description="Left out, it stays as it is.")
    note: str | None = Field(None, max_length=MAX_NOTE_LENGTH, description="It is added to the event's notes.")
    remove_note: str | None = Field(None, max_length=50, description="A note's id. Another key's needs an admin.")

    @field_validator("note")
    @classmethod
    def _tidy_note(cls, note: str | None) -> str | None:
        return "\n".join((note or "").strip().splitlines()) or None

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if self.handled is None and not (self.note or self.remove_note):
            raise ValueError("give handled, note or remove_note")
        return self


class RotateSecret(Struct):
    """Make a new webhook secret. Webhooks carry both signatures during the overlap.

    With `destination_id` it replaces the address's secret for all its jobs. With `job_id` it replaces the job's, and an
    address's that is the same, while other jobs go on signing with theirs.
    """

    action: Literal["rotate_secret"] = "rotate_secret"
    job_id: JobId | None = None
    destination_id: DestinationId | None = None
    overlap_seconds: int = Field(86400, ge=0, le=30 * 86400)

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if bool(self.job_id) == bool(self.destination_id):
            raise ValueError("give either job_id or destination_id")
        return self


class Feed(Struct):
    """The Atom feed's address. Each named key has its own, which ends with it. `rotate` replaces the address."""

    action: Literal["feed"] = "feed"
    rotate: bool = False


WatchRequest = (
    Create
    | ListJobs
    | Check
    | Simple
    | Update
    | History
    | Preview
    | Version
    | SitePages
    | ChangedPages
    | PageVersions
    | Compare
    | Pictures
    | Resend
    | Dismiss
    | Share
    | Brief
    | Review
    | RotateSecret
    | Feed
    | CreateKey
    | ListKeys
    | RevokeKey
    | Audit
    | Activity
    | Destinations
    | UpdateDestination
    | TryDestination
)

ACTIONS: dict[str, type[WatchRequest]] = {
    "create": Create,
    "list": ListJobs,
    "check": Check,
    **dict.fromkeys(("get", "pause", "resume", "delete", "test"), Simple),
    "update": Update,
    "history": History,
    "preview": Preview,
    "version": Version,
    "site_pages": SitePages,
    "changed_pages": ChangedPages,
    "page_versions": PageVersions,
    "compare": Compare,
    "pictures": Pictures,
    "resend": Resend,
    "dismiss": Dismiss,
    "share": Share,
    "brief": Brief,
    "review": Review,
    "rotate_secret": RotateSecret,
    "feed": Feed,
    "create_key": CreateKey,
    "keys": ListKeys,
    "revoke_key": RevokeKey,
    "audit": Audit,
    "activity": Activity,
    "destinations": Destinations,
    "update_destination": UpdateDestination,
    "test_destination": TryDestination,
}


def parse_request(data: Json) -> WatchRequest:
    action = data.get("action") if isinstance(data, dict) else None
    if not isinstance(action, str) or action not in ACTIONS:
        raise BadRequest(f"action: must be one of {', '.join(ACTIONS)}")
    model = ACTIONS[action]
    if not issubclass(model, _Edit | UpdateDestination):  # Some clients write null for what they leave out.
        data = {name: value for name, value in data.items() if value is not None}
    return model.from_caller(data)


class JobView(Struct):
    """A job as callers see it, with each further setting that is not at its default. Secrets are masked."""

    model_config = ConfigDict(extra="allow")

    id: str
    url: str
    name: str | None = None
    tags: list[str] | None = None
    interval_seconds: int | None = None
    cron: str | None = None
    selector: str | None = None
    notification: str | list[str | dict[str, str | bool]]
    status: Annotated[JobStatus, MayGrow]
    revision: int = Field(0, description="Rises with each edit of the settings.")
    created_at: int = Field(description="In epoch milliseconds, as the job's other times are.")
    last_check_at: int | None = None
    last_change_at: int | None = None
    last_content_hash: str | None = Field(None, description="Of the baseline.")
    title: str | None = Field(None, description="The page's own title, as it was at the last change.")
    value: TrackedValue | None = Field(None, description="The price or other single value that the job tracks.")
    staleness_seconds: int | None = Field(None, description="Negative until the next check is due.")
    failures: int | None = None
    error: str | None = None
    error_code: str | None = None
    warning: str | None = Field(None, description="Why a job that works may not see what its owner wants.")
    fetched_by: Annotated[Literal["http", "browser"], MayGrow] = "http"
    varying: list[str] | None = Field(None, description="The places that differ at each request, and so are quiet.")
    site_pages: int | None = Field(None, description="For a site: how many pages its last round watched.")
    linked_documents: int | None = Field(None, description="For a page with `documents`: how many are watched.")
    round_checked: int | None = Field(None, description="In mid-round: how many addresses it has visited.")
    round_expected: int | None = Field(None, description="How many that round will visit, as far as is known yet.")
    undelivered: int | None = Field(None, description="How many alerts a target has refused and still lacks.")
    disabled_targets: list[str] | None = Field(None, description="Those that answered 410 Gone.")
    watcher: bool | None = Field(None, description="Only the Watcher that added this job checks it.")

    def settings(self) -> dict[str, Any]:
        """Only what `create` and `update` take."""
        return {name: value for name, value in self.plain().items() if name == "url" or name in _OPTION_NAMES}


class DeliveryView(Struct):
    target: str
    status: Annotated[DeliveryStatus, MayGrow]
    attempts: list[Attempt]
    tries: int = Field(0, description="How many of the attempts were made since it was last sent or resent.")
    next_attempt_at: int | None = None
    in_digest: bool | None = Field(None, description="It waits for a digest, which is sent at next_attempt_at.")


class HistoryEvent(Event):
    before: str | None = None
    after: str | None = None
    deliveries: list[DeliveryView] = []
    shared_until: int | None = Field(None, description="When its link for people with no key expires, if it has one.")
    review: EventReview | None = None


class SkippedAddress(Struct):
    url: str
    reason: str


class SitePreview(Struct):
    pages: list[str] = Field(description="The first of the pages that would be watched.")
    count: int
    is_complete: bool = Field(description="False if following more links may find more pages.")
    round_seconds: int = Field(description="How long a round of that many pages takes at least.")
    skipped: list[SkippedAddress] = Field(
        [], description="The first of the addresses that would not be requested, because they look as if they act."
    )
    skipped_count: int = 0


class Content(Struct):
    markdown: str
    data: Json = Field(None, alias="json")
    title: str | None = None
    ignored: list[Ignored] | None = None
    warning: str | None = None
    fetched_by: Annotated[Literal["http", "browser"], MayGrow] | None = None
    candidates: list[Candidate] | None = Field(None, description="The lists on the page that could be its records.")
    site: SitePreview | None = None
    documents: list[str] | None = Field(None, description="The links that are, or may be, to documents to watch.")
    id: str | None = Field(None, description="Of a stored version.")
    fetched_at: str | None = Field(None, description="When this version was first seen.")
    last_seen_at: str | None = Field(None, description="When a check last found the page like this.")
    replaced_at: str | None = Field(None, description="When a check found it changed or gone.")
    headers: dict[str, str] | None = Field(None, description="Of the response, without cookies or credentials.")
    note: str | None = Field(None, description="With `at`: why this may not be what the page said at that very time.")
    url: str | None = Field(None, description="Where the original came from, after redirects.")
    content_type: str | None = Field(None, description="Of the original. A picture always has it.")
    sha256: str | None = Field(None, description="Of the whole original.")
    body_base64: str | None = Field(None, description="The original, or a part of it if there is a next_cursor.")
    rendered: bool | None = Field(None, description="The bytes are what the browser showed, not what the server sent.")
    screenshot_base64: str | None = Field(None, description="A JPEG.")


class SitePageView(Struct):
    url: str
    title: str | None = None
    status: Annotated[PageStatus, MayGrow]
    version: str | None = Field(None, description="Its current version.")
    last_change_at: int | None = None
    removed_at: int | None = None
    error: str | None = None


class VersionView(Struct):
    id: str
    url: str
    fetched_at: str = Field(description="When it was first seen.")
    last_seen_at: str | None = None
    replaced_at: str | None = Field(None, description="Left out for the page's current version.")


class TargetView(Struct):
    """One format and schedule in which jobs name a destination."""

    target: str | dict[str, str | bool]
    jobs: int
    waiting: int = Field(description="How many alerts it has yet to get: those of its next digest, or refused ones.")
    next_at: int | None = Field(None, description="When the first of those is sent.")


class WaitingAlert(Struct):
    job_id: str
    id: str
    url: str
    name: str | None = None
    summary: str
    checked_at: str


class DestinationView(Struct):
    id: str
    name: str = Field(description="Its masked address, until it is given a name.")
    target: str | dict[str, str | bool] = Field(
        description="As most of its jobs name it. Another job can be given this."
    )
    targets: list[TargetView]
    jobs: int
    signed: bool = Field(description="It gets signed JSON, and not a chat message.")
    error: str | None = Field(None, description="Why its last message failed, until it works again.")
    unsubscribed_at: int | None = Field(None, description="When this e-mail address asked to get no more.")
    delivered_at: int | None = Field(None, description="When it last took a message.")
    waiting_alerts: list[WaitingAlert] | None = Field(None, description="The first of them, with destination_id.")


class Comparison(Struct):
    changed: bool
    before: str | None = Field(None, description="The id of the version, also where it was asked for as current.")
    after: str | None = None
    diff_summary: str | None = None
    diff: EventDiff | None = None
    changes: list[Change] | None = None
    visual: list[VisualChange] | None = None
    note: str | None = None
    body_base64: str | None = Field(None, description="With `format`: the redline.")
    content_type: str | None = None
    file_name: str | None = Field(None, description="A name to save the redline under.")


class PlaceView(Struct):
    id: str
    description: str
    sample: str | None = Field(None, description="What changed there.")
    old_lines: list[int] | None = Field(None, description="The numbers, from 1, of its lines in the change's diff.")
    new_lines: list[int] | None = None
    box: Box | None = Field(None, description="For a part that looks different: where it is in the new screenshot.")


class Dismissal(Struct):
    places: list[PlaceView] = Field(description="Those that were learnt or undone, or in a dry run would be.")
    note: str | None = Field(None, description="What of the change would alert again, and why.")


class BriefView(Struct):
    alerts: int
    is_complete: bool = Field(description="False if the period has older alerts than these. The brief says so too.")
    text: str
    html: str = Field(description="One document that loads nothing and runs no script.")


class WatchAnswer(Struct):
    """Each action fills the fields that concern it."""

    job: JobView | None = None
    jobs: list[JobView] | None = None
    created: list[str] | None = Field(None, description="The ids of the jobs that did not exist before.")
    webhook_secret: str | None = None
    webhook_secrets: dict[str, str] | None = Field(
        None, description="By job id, for jobs in a batch that already existed with another secret."
    )
    destination_secrets: dict[str, str] | None = Field(
        None, description="By masked address: the signing secret of each webhook that was given in full, or is new."
    )
    changes_since_last: list[Event] | None = None
    events: list[HistoryEvent] | None = None
    next_cursor: str | None = Field(None, description="There is more. Pass it as `cursor`, or to `check` as `since`.")
    searched_back_to: str | None = Field(None, description="How far a `query` has come, if it has a next_cursor.")
    preview: Content | None = None
    version: Content | None = None
    versions: list[VersionView] | None = None
    pages: list[SitePageView] | None = None
    changed_pages: list[PageChange] | None = None
    comparison: Comparison | None = None
    key: str | None = Field(None, description="A new key. It is given only this once.")
    keys: list[KeyView] | None = None
    entries: list[AuditEntry] | None = None
    pictures: ChangeInPictures | None = None
    dismissal: Dismissal | None = None
    destinations: list[DestinationView] | None = None
    jobs_left: int | None = Field(None, description="Time ran out before these were edited. Send the request again.")
    brief: BriefView | None = Field(None, description="Left out if the period has no alert.")
    share_path: str | None = Field(None, description="Follows the API's address. It needs no key.")
    share_url: str | None = Field(None, description="The whole link, if the public address is set.")
    shared_until: int | None = Field(None, description="When that link expires.")
    feed_path: str | None = Field(None, description="Relative to the API's address; takes &job_id= too.")
