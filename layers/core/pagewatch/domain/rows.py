"""What is stored. Everything owed is a row with a due time; times are epoch milliseconds."""

from __future__ import annotations

import hashlib
import re
import struct
from typing import ClassVar, Literal, NamedTuple

from pagewatch.domain.base import Struct
from pagewatch.domain.event import Event
from pagewatch.domain.event_types import ALERT_TYPES
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.job import JobSettings
from pagewatch.domain.noise_memory import NoiseMemory
from pagewatch.domain.request import host_label, host_of, mask_secrets
from pagewatch.domain.review import EventReview
from pagewatch.domain.shared_link import SharedLink
from pagewatch.domain.site import SiteProgress
from pagewatch.domain.time import DAY

JobStatus = Literal["active", "paused", "errored"]

Shortcut = Literal["validators", "markup", "sources"]
"""A way to conclude, without reading a page in full, that it has not changed."""

FEED_JOB_ID = "feed"
QUIET_PREFIX = "q"
TROUBLE_LABEL = "\x05"
UNDELIVERED_LABEL = "\x1e"
HANDLED_LABEL = "\x02"
TAG_MARK = "\x01"
VALUE_MARK = "\x08"
TARGET_MARK = "\x06"
CHANGE_MARK = "\x07"
_SITE = " site"
_RENDERS = " browser"
_AS_CONTROL_CHARACTERS = str.maketrans("0123456789abcdef", "".join(map(chr, range(0x0E, 0x1E))))
_TARGET_LABELS = re.compile(f"({TARGET_MARK}.{{8}})\n({TARGET_MARK}.{{8}})")


class Due(NamedTuple):
    """A reference to a row that is owed work. It is stale once the row's due time is no longer `at`."""

    kind: str
    job_id: str
    id: str
    at: int
    group: str
    """The host that the work calls, then a space and a name for what it asks for. A group can share one fetch.

    It ends in " site" for a site's round, and then in " browser" for a check that may render.
    """

    @property
    def host(self) -> str:
        return self.group.partition(" ")[0]

    @property
    def is_site(self) -> bool:
        return self.group.removesuffix(_RENDERS).endswith(_SITE)

    @property
    def renders(self) -> bool:
        """Whether this is a check that may start a browser. Those wait in a line of their own."""
        return self.group.endswith(_RENDERS)


class ListPosition(NamedTuple):
    """A row's place in the list of all rows of its kind, and the text that a search of that list looks in."""

    position: str
    labels: str = ""


class Row(Struct):
    """Keyed by kind, job and id. `revision` changes with each write, and is empty until the first."""

    kind: ClassVar[str]

    job_id: str
    id: str = ""
    revision: str = ""
    due: int | None = None

    @property
    def group(self) -> str:
        return self.kind

    @property
    def reference(self) -> Due | None:
        """What the scheduler is given to do this row's work."""
        return None if self.due is None else Due(self.kind, self.job_id, self.id, self.due, self.group)

    @property
    def owed(self) -> Due | None:
        """This row's entry in the due index."""
        return self.reference

    @property
    def listing(self) -> ListPosition | None:
        return None


class TrackedValue(Struct):
    number: float | None = None
    text: str | None = None
    """As the page wrote it, if it was text."""
    currency: str | None = None
    out_of_stock: bool | None = None


class Glance(Struct):
    """What a list shows of the stored version."""

    title: str | None = None
    value: TrackedValue | None = None


class Baseline(Struct):
    """The stored version that checks compare with, and hashes of the latest response that read the same.

    Each hash lets a check stop one step sooner.
    """

    version: str
    recipe_hash: str
    """Of the settings and rules that the page was read under."""
    body_hash: str
    markup_hash: str
    exact_hash: str
    """Of the text with no noise rule applied."""
    text_hash: str
    """Of the text without its noise."""
    words_hash: str = ""
    """Of the words that the noise rules took out of the stored version."""
    content_hash: str | None = None
    """Of the fields, for a job that tracks them."""
    amounts_hash: str | None = None
    """Of the amounts of money in the text, for a job that tracks a price."""
    links_hash: str | None = None
    """Of the links in the text, for a job that tracks a list with no prices."""
    look_hash: str | None = None
    """Of the page's look, for a job that watches it. It is empty if the next look must be compared whatever it is."""
    missing_files: list[str] = []
    """The files that this look lacked, by their short names."""
    etag: str | None = None
    last_modified: str | None = None
    sources: str | None = None
    """What fed the page, if it was rendered."""
    fed_by: list[str] = []
    """The names of the requests that a rendered page's content may rest on. If one fails, the page is not whole."""
    read_at: int = 0
    """When the page was last read in full, with no shortcut."""
    changes_running: int = 0
    """How many checks in a row have found another exact text. It is counted only as far as it matters."""
    request_edited: bool = False
    """The job's request has been edited since, with no fetch to settle what that changes."""
    has_quiet_change: bool = False
    """The page differs from the stored version in a way that does not alert, and history does not show that yet."""
    browser_warning: str | None = None
    """The page seems to need a browser, and none could be used."""
    warning: str | None = None
    glance: Glance | None = None

    @property
    def hash(self) -> str:
        return self.content_hash or self.text_hash

    def has_same_content(self, other: Baseline) -> bool:
        return (self.hash, self.amounts_hash, self.links_hash) == (other.hash, other.amounts_hash, other.links_hash)


class Job(Row):
    """A watch. It is kept small, because each check writes it and DynamoDB bills writes by the kilobyte."""

    kind = "job"

    settings: JobSettings
    edits: int = 0
    """How often its settings have been edited. Callers know it as the job's revision."""
    secret: str
    old_secret: str | None = None
    old_secret_until: int = 0
    created_at: int
    anchor: int
    """Checks fall a whole number of intervals from this time."""
    paused: bool = False
    watcher: str | None = None
    """The Watcher that last ran it. Nothing but a Watcher checks such a job."""

    baseline: Baseline | None = None
    plan: ExtractionPlan | None = None
    progress: SiteProgress = SiteProgress()
    """Of the rounds of a site, which has no baseline, or of a page's linked documents."""
    last_check_at: int | None = None
    last_seen_at: int | None = None
    """While its checks fail: when the last one worked."""
    last_change_at: int | None = None
    last_quiet_change_at: int | None = None
    noise: NoiseMemory = NoiseMemory()
    distrusted: list[Shortcut] = []
    """The shortcuts that have once hidden a change of this page."""
    needs_browser: bool | None = None
    """What a trial render has shown, where `render` is "auto". It is False too for a page that has no script."""
    tries_browser: bool = False
    """Its next check may find that it needs a browser, and so waits in line with the renders."""
    trial_render_at: int | None = 0
    """From when the next trial render is due. None means never."""
    idle_data: dict[str, str] = {}
    """By address, the digests of the data that added nothing in the last trial render. A change brings another."""
    trial_lacked: str = ""
    """A hash of the lines that scripts took from the page then. If new data has them take others, it is not idle."""
    site_cookies: str = ""
    awaits_page: bool = False
    """There is no baseline because the page, or the selected part, was not there. Its arrival is an alert."""
    deferrals: int = 0
    """How often the next check has been put off because its host asked for quiet."""
    failures: int = 0
    failing_since: int | None = None
    failing: bool = False
    """The targets have been told that the job is failing."""
    has_new_targets: bool = False
    """They were added while the job was failing, and its next failure tells them so."""
    error: str | None = None
    error_code: str | None = None

    sequence: int = 0
    """The number of the newest history entry."""
    read_through: int = 0
    """Inline changes up to this entry have been returned."""
    polled_at: int | None = None
    """When a `check` last asked for its inline changes."""
    repeats_round: bool = False
    """For a site: someone asked for a check in mid-round, so another round follows at once."""
    disabled_targets: list[str] = []
    """The ids of the targets that answered 410."""
    undelivered: dict[str, int] = {}
    """By target id: how many of the job's alerts it has refused and still lacks."""
    reported_targets: list[str] = []
    """Those in `undelivered` that the job's other targets have been told about."""

    @property
    def uses_browser(self) -> bool:
        return self.needs_browser or self.settings.always_renders

    @property
    def may_try_browser(self) -> bool:
        """A request that is not a GET is not sent a second time for the sake of a trial."""
        is_open = self.settings.render == "auto" and self.settings.method == "GET" and not self.uses_browser
        return is_open and self.trial_render_at is not None

    def may_keep_ticking_change(self, now: int) -> bool:
        """The first quiet change is kept at once, and then one a day."""
        last = self.last_quiet_change_at
        return last is None or not last <= now < last + DAY

    def owes_trial_render(self, at: int) -> bool:
        """Whether it is still unknown if the page needs a browser, and a check at this time is to find out."""
        return self.needs_browser is None and self.may_try_browser and (self.trial_render_at or 0) <= at

    @property
    def warning(self) -> str | None:
        warnings = [self.baseline.browser_warning, self.baseline.warning] if self.baseline else []
        return " ".join(filter(None, [*warnings, self.progress.warning])) or None

    @property
    def title(self) -> str | None:
        return self.baseline.glance.title if self.baseline and self.baseline.glance else self.progress.title

    @property
    def value(self) -> TrackedValue | None:
        return self.baseline.glance.value if self.baseline and self.baseline.glance else None

    @property
    def status(self) -> JobStatus:
        return "paused" if self.paused else "errored" if self.failures else "active"

    @property
    def group(self) -> str:
        settings = self.settings
        asked = (settings.url, settings.headers, settings.cookies, settings.basic_auth, settings.body, settings.proxy)
        request = self.job_id + _SITE if settings.site else _short_hash(repr(asked))
        line = _RENDERS if self.uses_browser or self.tries_browser else ""
        return f"{host_label(host_of(self.settings.url))} {request}{line}"

    @property
    def owed(self) -> Due | None:
        return None if self.watcher else self.reference

    @property
    def listing(self) -> ListPosition:
        url, tags = mask_secrets(self.settings.url), self.settings.tags
        labels = [_change_label(self.last_change_at)]
        labels += [url[:500], self.settings.name or self.title or "", status_label(self.status), *map(tag_label, tags)]
        labels += [target_label(name) for target in self.settings.notification for name in (target.label, target.id)]
        if self.failures or self.undelivered or self.warning:
            labels.append(TROUBLE_LABEL + UNDELIVERED_LABEL * bool(self.undelivered))
        if (value := self.value) and value.number is not None:
            labels.append(_value_label(value.number, value.currency))
        return ListPosition(url_position(url) + self.job_id, "\n".join(labels).casefold())


class HistoryEntry(Row):
    """One event in a job's history; `id` is the event's. The names are of blobs."""

    kind = "entry"

    at: int
    event: Event
    whole: str | None = None
    """The uncut event, where `event` was cut to fit."""
    all_pages: str | None = None
    """Every page that a site's event is about, where the event only counts some."""
    before: str | None = None
    after: str | None = None
    inline: bool = False
    """Owed to the next `check`, or to the Watcher's callback."""
    share: SharedLink | None = None
    review: EventReview | None = None

    @property
    def is_handled(self) -> bool:
        return self.review is not None and self.review.handled

    @property
    def position(self) -> str:
        return f"{time_position(self.at)} {self.id}"

    @property
    def listing(self) -> ListPosition | None:
        """Alerts and quiet changes are listed apart, each by time, so that reading the one never scans the other."""
        handled = HANDLED_LABEL * self.is_handled
        if self.event.type == "watch.suppressed":
            return ListPosition(QUIET_PREFIX + self.position, handled)
        position = ListPosition(self.position, type_label(self.event.type) + handled)
        return position if self.event.type in ALERT_TYPES else None


class Sweep(Row):
    """When a job's expired data is next removed. It outlives a deleted job until nothing of that job is left."""

    kind = "sweep"

    purged: bool = False
    targets_changed: bool = False
    """The job's outstanding deliveries are to be looked over, for instance because a target was replaced."""
    restore: str | None = None
    """The run of a restore that brought the job here."""
    is_restoring: bool = False
    """That run has not finished the job. Until the job itself is stored, this row keeps its id from being taken."""

    @property
    def group(self) -> str:
        return f"{self.kind} {self.job_id}"


class FeedToken(Row):
    """The Atom feed's read-only token. There is one, under a job id that no job has."""

    kind = "feed"

    token: str


def url_position(url: str) -> str:
    """How the positions of all jobs for this URL begin."""
    address = mask_secrets(url).partition("://")[2].removeprefix("www.")
    return f"{address[:150]} {_short_hash(address)} "


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def time_position(at: int) -> str:
    return f"{at:015d}"


def target_label(shown: str) -> str:
    """Finds the jobs that name a target, by its id or masked form. No search text matches control characters."""
    return TARGET_MARK + _short_hash(shown).translate(_AS_CONTROL_CHARACTERS)


def target_labels_in(labels: str) -> list[tuple[str, str]]:
    """For each of a job's targets, from the job's labels alone: the label of its masked form, and that of its id."""
    return _TARGET_LABELS.findall(labels)


def _change_label(at: int | None) -> str:
    return CHANGE_MARK + (f"{at:011x}".translate(_AS_CONTROL_CHARACTERS) if at else "")


def change_order(labels: str) -> str:
    """What sorts jobs by their last change, from their labels alone. It is empty if they do not say."""
    return labels.partition("\n")[0] if labels.startswith(CHANGE_MARK) else ""


def _value_label(number: float, currency: str | None) -> str:
    """Sixteen characters that sort as the numbers do, and then the currency."""
    bits = int.from_bytes(struct.pack(">d", abs(number)))
    rank = 2**63 + (bits if number >= 0 else -bits)
    return VALUE_MARK + f"{rank:016x}{(currency or '').encode().hex()}".translate(_AS_CONTROL_CHARACTERS)


def value_order(labels: str) -> tuple[str, str]:
    """What sorts jobs by their currency, if they have one, and by their figure. The labels have a `VALUE_MARK`."""
    label = labels.rpartition(VALUE_MARK)[2]
    return label[16:], label[:16]


def tags_in(labels: str) -> set[str]:
    return set(re.findall(f"{TAG_MARK}(.+){TAG_MARK}", labels))


def type_label(type: str) -> str:
    """It has an end, so that no type's label is part of another's."""
    return f"{type}\n"


def tag_label(tag: str) -> str:
    return f"{TAG_MARK}{tag}{TAG_MARK}".casefold()


def status_label(status: JobStatus) -> str:
    """A control character, so that no text that a user searches for matches it by chance."""
    return {"active": "\x02", "paused": "\x03", "errored": "\x04"}[status]
