"""A watch job's settings: what to fetch and when, what counts as news, and whom to tell."""

from __future__ import annotations

import base64
import hashlib
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from pagewatch.domain.base import Struct
from pagewatch.domain.browser import Step
from pagewatch.domain.look import Width
from pagewatch.domain.mail_address import MAILTO, is_meant_as_mail, mail_address
from pagewatch.domain.places import MAX_PLACES, Place
from pagewatch.domain.reading import ReadSettings
from pagewatch.domain.request import PageUrl, RequestHeaders, TextOrNumber, host_of, mask_path, valid_url
from pagewatch.domain.setting import ALERT, JOB, READ, REQUEST, SITE
from pagewatch.domain.site import SiteOptions

INLINE = "inline"
CHANNEL_PREFIX = "channel:"
MAX_TAGS = 20
MAX_TARGETS = 10
MAX_INTERVAL_SECONDS = 366 * 86400

ChatFormat = Literal["slack", "discord", "teams"]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Phrases = Annotated[
    list[Annotated[str, Field(pattern=r"\S", max_length=500)]],
    Field(max_length=50),
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]


def _valid_target_url(url: str) -> str:
    return MAILTO + mail_address(url) if is_meant_as_mail(url) else valid_url(url)


TargetUrl = Annotated[str, Field(max_length=4000), AfterValidator(_valid_target_url)]
SHARE_DESCRIPTION = "Each change comes with a link that shows it to anyone who has the link, with no key."


class Target(Struct):
    """Where alerts go: a webhook, an e-mail address, or a channel that the operator configured."""

    url: TargetUrl | None = Field(None, description="A webhook's URL, or mailto:ADDRESS.")
    format: Literal["json"] | ChatFormat | None = Field(None, description="By default, from the URL.")
    channel: Name | None = None
    digest: Name | None = Field(None, description="A cron line. At these times one message tells all that changed.")
    timezone: Name | None = Field(None, description="IANA name for digest; UTC by default.")
    share: Annotated[bool | None, AfterValidator(lambda on: on or None)] = Field(None, description=SHARE_DESCRIPTION)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if value.startswith(CHANNEL_PREFIX):
            return {"channel": value.removeprefix(CHANNEL_PREFIX)}
        if "://" not in value and not is_meant_as_mail(value):
            raise ValueError('must be a webhook URL or "mailto:ADDRESS" or "channel:NAME"; "inline" stands alone')
        return {"url": value}

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.url) == bool(self.channel) or (self.channel and self.format):
            raise ValueError("a target has a url, with an optional format, or a channel")
        if self.mail and self.format:
            raise ValueError("an e-mail address takes no format")
        if self.timezone and not self.digest:
            raise ValueError("a target's timezone applies to its digest; give digest, or leave timezone out")
        return self

    @property
    def mail(self) -> str | None:
        """The address, if this is e-mail."""
        return self.url.removeprefix(MAILTO) if self.url and self.url.startswith(MAILTO) else None

    @property
    def webhook(self) -> str | None:
        return None if self.mail else self.url

    @property
    def has_options(self) -> bool:
        """Whether it takes more than its address to name it."""
        return bool(self.format or self.digest or self.share)

    @property
    def id(self) -> str:
        schedule = f" {self.digest} {self.timezone}" if self.digest else ""
        share = " share" if self.share else ""
        return hashlib.sha256(f"{self.url} {self.format} {self.channel}{schedule}{share}".encode()).hexdigest()[:12]

    @property
    def address_id(self) -> str:
        """The same for every format and schedule in which one webhook or channel is named."""
        return hashlib.sha256(f"{self.url} None {self.channel}".encode()).hexdigest()[:12]

    @property
    def label(self) -> str:
        """A name that is safe to show. It ends with part of a hash, to tell two webhooks on one host apart."""
        if self.webhook:
            return mask_path(self.webhook) + self.address_id[:4]
        return self.url or f"{CHANNEL_PREFIX}{self.channel}"

    @property
    def host(self) -> str:
        """All e-mail goes through one server, and so counts as one host."""
        return MAILTO if self.mail else host_of(self.url) if self.url else self.label


def _as_targets(value: object) -> object:
    if value == INLINE or value == [INLINE]:
        return []
    return [value] if isinstance(value, str | dict) else value


Targets = Annotated[
    list[Target],
    Field(max_length=MAX_TARGETS),
    BeforeValidator(_as_targets, json_schema_input_type=str | list[str | Target]),
    AfterValidator(lambda targets: list(dict.fromkeys(targets))),
]


class Condition(Struct):
    """Alert when a field passes a limit or takes a value. Each test that is given is a condition of its own."""

    field: Name
    record: Name | None = Field(None, description="Only this record, by its record_id.")
    below: float | None = None
    above: float | None = None
    percent_change: float | None = Field(None, gt=0, description="Either way, since the value last alerted on.")
    equals: StrictBool | float | str | None = None

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if not self.is_numeric and self.equals is None:
            raise ValueError("a condition needs below, above, percent_change or equals")
        return self

    def tests(self) -> list[Self]:
        """One condition for each test."""
        unset = dict.fromkeys(("below", "above", "percent_change", "equals"))
        return [self.but(**unset | {test: value}) for test in unset if (value := getattr(self, test)) is not None]

    @property
    def limit(self) -> float | None:
        return self.below or self.above

    @property
    def is_numeric(self) -> bool:
        return (self.below, self.above, self.percent_change) != (None, None, None)


class BasicAuth(Struct):
    username: str = Field(max_length=500, pattern=r"^[^:]*$")
    password: str = Field("", max_length=2000)


def _valid_cookies(cookies: dict[str, str]) -> dict[str, str]:
    for name, value in cookies.items():
        if not re.fullmatch(r"[!-:<>-~]+", name) or not re.fullmatch(r"[ -:<-~]*", value):
            raise ValueError('give each cookie as "name": "value", in printable ASCII without ";"')
    return cookies


def _as_site(value: object) -> object:
    """In a YAML file, people write `site: true`."""
    return {} if value is True else None if value is False else value


def _in_capitals(value: object) -> object:
    return value.strip().upper() if isinstance(value, str) else value


def interval_setting(shortest: int) -> Any:
    """A Watcher allows shorter intervals than the API does."""
    limits = {"ge": shortest, "le": MAX_INTERVAL_SECONDS}
    return JOB.setting(None, "Check", "How often to check.", "--every --interval TIME", is_column=False, **limits)


Tag = Annotated[str, Field(pattern=r"^[^\n]+$", max_length=50)]
Cookies = Annotated[dict[str, TextOrNumber], Field(max_length=100), AfterValidator(_valid_cookies)]
Method = Annotated[Literal["GET", "POST", "PUT", "PATCH", "QUERY"], BeforeValidator(_in_capitals)]


class JobOptions(ReadSettings):
    """Every setting but the URL. Stored jobs leave defaults out, so changing a default needs a migration."""

    name: Name | None = JOB.setting(None, "Name", "What to call it.")
    tags: list[Tag] = JOB.setting([], "Tags", "Labels to find it by.", "--tag TAG...", max_length=MAX_TAGS)

    interval_seconds: int | None = interval_setting(shortest=1)
    cron: Name | None = JOB.setting(
        None, "Cron expression", "Check at set times instead, such as 0 9 * * 1-5.", "--cron EXPRESSION"
    )
    timezone: Name | None = JOB.setting(
        None, "Time zone", "For cron, such as Europe/Paris. UTC by default.", "--timezone ZONE"
    )

    documents: bool = READ.setting(
        False, "Linked documents", "Also watch the PDF and Office files that the page's content links to, on any host."
    )
    visual: bool = READ.setting(
        False, "How it looks", "Also alert when the page looks different, and show where. This needs a browser."
    )
    visual_width: Width = READ.setting(
        "desktop",
        "Screen",
        "See how it looks on a desktop, 1,280 pixels wide, or on a phone, 390 wide.",
        choices={"desktop": "Desktop", "phone": "Phone"},
    )

    headers: RequestHeaders = REQUEST.setting({}, "Headers", "Send these headers.", "--header NAME:VALUE...")
    cookies: Cookies = REQUEST.setting({}, "Cookies", "Send these cookies.", "--cookie NAME=VALUE...")
    basic_auth: BasicAuth | None = REQUEST.setting(
        None, "Login", "Log in with basic authentication.", "--user NAME:PASSWORD"
    )
    method: Method = REQUEST.setting("GET", "Method", "The request's method.", "--method METHOD", is_column=False)
    body: str | None = REQUEST.setting(
        None, "Body", "Such as a GraphQL query or a form. It is never shown again.", is_column=False, max_length=32_000
    )
    proxy: Name | None = REQUEST.setting(None, "Proxy", "A proxy that the operator has named.", "--proxy NAME")
    render: Literal["auto", "always", "never"] = REQUEST.setting(
        "auto",
        "Use a browser",
        "Whether to use a browser, or to find out if the page needs one.",
        choices={"auto": "When the page needs one", "always": "Always", "never": "Never"},
    )
    steps: list[Step] = REQUEST.setting(
        [], "Steps", "What to do in the browser before the page is read.", "--step STEP...", max_length=30
    )

    site: Annotated[SiteOptions | None, BeforeValidator(_as_site)] = SITE.setting(
        None, "The whole site", "Watch every page under the address, with one alert for each round.", "--site"
    )

    dismissed: list[Place] = ALERT.setting(
        [],
        "Not a change",
        "The places whose edits are quiet. Dismissing a change adds to them.",
        None,
        max_length=MAX_PLACES,
    )
    confirm: bool = ALERT.setting(False, "Confirm each change", "Only if a second fetch still shows the change.")
    alert_on: Literal["any", "additions", "removals"] = ALERT.setting(
        "any",
        "Alert on",
        "Only when something comes, or only when something goes.",
        "--only any|additions|removals",
        choices={"any": "Any change", "additions": "Additions only", "removals": "Removals only"},
    )
    text_appears: Phrases = ALERT.setting([], "Text appears", "When this text appears.", "--appears TEXT...")
    text_disappears: Phrases = ALERT.setting([], "Text disappears", "When this text goes.", "--disappears TEXT...")
    alert_fields: list[Name] = ALERT.setting(
        [],
        "Only these fields",
        "Only when one of these fields changes.",
        "--alert-field FIELD...",
        is_column=False,
        max_length=100,
    )
    conditions: list[Condition] = ALERT.setting(
        [], "Alert only when", "When a field passes a limit or takes a value.", None, max_length=20
    )
    conditions_match: Literal["any", "all"] = ALERT.setting(
        "any",
        "With several conditions",
        "Whether any one condition alerts, or all must hold.",
        "--match any|all",
        is_column=False,
        choices={"any": "Any one of them alerts", "all": "All of them must hold"},
    )
    goal: str | None = ALERT.setting(
        None,
        "Goal",
        "A language model passes only the changes that serve this goal.",
        is_column=False,
        min_length=1,
        max_length=2000,
    )
    judge_enabled: bool = ALERT.setting(
        True,
        "Apply the goal",
        "Apply the goal, or keep it unapplied.",
        "--judge/--no-judge",
        is_column=False,
        alias="judgeEnabled",
    )

    notification: Targets = JOB.setting(
        [],
        "Send alerts to",
        "An e-mail address, a webhook URL (Slack, Discord, Teams or your own) or channel:NAME.",
        "--notify TARGET...",
    )
    failures_to_alert: int = ALERT.setting(
        3,
        "Failed checks before an alert",
        "After this many failed checks in a row. Use 1 for a health page.",
        "--failures N",
        ge=1,
        le=100,
    )
    retention_days: int = JOB.setting(
        30, "Days of history to keep", "For how many days history is kept.", "--keep DAYS", ge=1, le=3650
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.interval_seconds and self.cron:
            raise ValueError("give interval_seconds or cron, not both")
        if self.timezone and not self.cron:
            raise ValueError("timezone applies to cron; give cron, or leave timezone out")
        if (self.conditions or self.alert_fields or self.key or self.records) and not self.tracks_fields:
            raise ValueError("conditions, alert_fields, records and key need schema, fields or prompt")
        if self.json_schema == "product" and self.alert_on != "any":
            raise ValueError("alert_on: a product's fields change but are never added; use conditions or alert_fields")
        if self.basic_auth and any(name.lower() == "authorization" for name in self.headers):
            raise ValueError("give basic_auth or an Authorization header, not both")
        self._check_request()
        self._check_visual()
        return self

    def _check_visual(self) -> None:
        if self.visual_width != "desktop" and not self.visual:
            raise ValueError("visual_width applies to visual; give visual, or leave visual_width out")
        if self.visual and self.render == "never":
            raise ValueError('visual: a page is looked at in a browser, so render cannot be "never"')
        if self.visual and self.tracks_fields:
            raise ValueError("visual goes with a page's text, and not with fields. Add a second job for the fields")

    @property
    def has_document_rounds(self) -> bool:
        """A site visits its documents in its own rounds."""
        return self.documents and not self.site

    @property
    def always_renders(self) -> bool:
        return self.render == "always" or bool(self.steps) or self.visual

    def _check_request(self) -> None:
        if self.body is not None and self.method == "GET":
            raise ValueError('body: a GET request has none. Set method to "POST"')
        if self.site and (self.steps or self.method != "GET"):
            raise ValueError(
                "site: each of its pages is fetched with a plain GET, so it takes no method, body or steps"
            )
        if self.steps and self.render == "never":
            raise ValueError('steps are done in a browser, so render cannot be "never"')

    def request_headers(self) -> tuple[tuple[str, str], ...]:
        """`headers`, `cookies` and `basic_auth` as they are sent."""
        headers = {name.lower(): value for name, value in self.headers.items()}
        if self.cookies:
            pairs = [f"{name}={value}" for name, value in self.cookies.items()]
            headers["cookie"] = "; ".join(filter(None, [headers.get("cookie"), *pairs]))
        if self.basic_auth:
            credentials = f"{self.basic_auth.username}:{self.basic_auth.password}"
            headers["authorization"] = f"Basic {base64.b64encode(credentials.encode()).decode()}"
        return tuple(sorted(headers.items()))

    def options(self) -> dict[str, Any]:
        """The settings that differ from their defaults, as JSON-ready data, secrets included."""
        return self.model_dump(mode="json", include=set(JobOptions.model_fields), exclude_defaults=True)


class JobSettings(JobOptions):
    url: PageUrl
