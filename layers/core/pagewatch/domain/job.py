"""A watch job's settings: what to fetch and when, what counts as news, and whom to tell."""

from __future__ import annotations

import base64
import hashlib
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from pagewatch.domain.base import Struct
from pagewatch.domain.browser import Step
from pagewatch.domain.reading import ReadSettings
from pagewatch.domain.request import PageUrl, RequestHeaders, TextOrNumber, host_of, mask_path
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


class Target(Struct):
    """Where alerts go: a webhook, or a channel that the operator configured."""

    url: PageUrl | None = None
    format: Literal["json"] | ChatFormat | None = Field(None, description="By default, from the URL.")
    channel: Name | None = None
    digest: Name | None = Field(None, description="A cron line. At these times one message tells all that changed.")
    timezone: Name | None = Field(None, description="IANA name for digest; UTC by default.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if value.startswith(CHANNEL_PREFIX):
            return {"channel": value.removeprefix(CHANNEL_PREFIX)}
        if "://" not in value:
            raise ValueError('must be a webhook URL or "channel:NAME"; "inline" stands alone')
        return {"url": value}

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.url) == bool(self.channel) or (self.channel and self.format):
            raise ValueError("a target has a url, with an optional format, or a channel")
        if self.timezone and not self.digest:
            raise ValueError("a target's timezone applies to its digest; give digest, or leave timezone out")
        return self

    @property
    def id(self) -> str:
        schedule = f" {self.digest} {self.timezone}" if self.digest else ""
        return hashlib.sha256(f"{self.url} {self.format} {self.channel}{schedule}".encode()).hexdigest()[:12]

    @property
    def label(self) -> str:
        """A name that is safe to show. It ends with part of the id, to tell two webhooks on one host apart."""
        return mask_path(self.url) + self.id[:4] if self.url else f"{CHANNEL_PREFIX}{self.channel}"

    @property
    def host(self) -> str:
        return host_of(self.url) if self.url else self.label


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


class JobOptions(ReadSettings):
    """Every setting but the URL. Stored jobs leave defaults out, so changing a default needs a migration."""

    name: Name | None = None
    tags: list[Annotated[str, Field(pattern=r"^[^\n]+$", max_length=50)]] = Field([], max_length=MAX_TAGS)

    interval_seconds: int | None = Field(None, ge=1, le=MAX_INTERVAL_SECONDS)
    cron: Name | None = Field(None, description="Five fields, as an alternative to interval_seconds.")
    timezone: Name | None = Field(None, description="IANA name for cron; UTC by default.")

    headers: RequestHeaders = {}
    cookies: Annotated[dict[str, TextOrNumber], Field(max_length=100), AfterValidator(_valid_cookies)] = {}
    basic_auth: BasicAuth | None = None
    method: Annotated[Literal["GET", "POST", "PUT", "PATCH", "QUERY"], BeforeValidator(_in_capitals)] = "GET"
    body: str | None = Field(None, max_length=32_000, description="The request's body. It is never shown again.")
    proxy: Name | None = Field(None, description="The name of a proxy that the operator configured.")
    render: Literal["auto", "always", "never"] = Field(
        "auto", description='Whether to use a browser. "auto" does so for a page that needs one.'
    )
    steps: list[Step] = Field([], max_length=30, description="What to do in the browser before the page is read.")

    site: Annotated[SiteOptions | None, BeforeValidator(_as_site)] = Field(
        None, description="Watch each page under url. An empty object takes the defaults."
    )

    confirm: bool = Field(False, description="A change must still be there on a second fetch.")
    alert_on: Literal["any", "additions", "removals"] = "any"
    text_appears: Phrases = []
    text_disappears: Phrases = []
    alert_fields: list[Name] = Field([], max_length=100, description="Only changes to these fields alert.")
    conditions: list[Condition] = Field([], max_length=20)
    conditions_match: Literal["any", "all"] = Field(
        "any", description='With "all", a condition alerts only while every other one holds too.'
    )
    goal: str | None = Field(None, min_length=1, max_length=2000, description="What a model should alert on.")
    judge_enabled: bool = Field(True, alias="judgeEnabled", description="False keeps the goal but does not apply it.")

    notification: Targets = Field([], description='"inline", a webhook URL, "channel:NAME", or a list of targets.')
    failures_to_alert: int = Field(
        3, ge=1, le=100, description="How many failed checks in a row send watch.failing. Use 1 for a health page."
    )
    retention_days: int = Field(30, ge=1, le=3650)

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
        return self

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
