"""The request and the answer of /v1/scrape."""

from __future__ import annotations

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from pagewatch.domain.base import Json, Struct
from pagewatch.domain.browser import MAX_WAIT_MS
from pagewatch.domain.diff_api import Tracking, TrackingResult
from pagewatch.domain.reading import Expression
from pagewatch.domain.request import PageUrl, RequestHeaders

Format = Literal["markdown", "html", "rawHtml", "links", "json", "changeTracking"]


class ScrapeTracking(Tracking):
    noise: Literal["on", "off"] = Field("on", description='"off" compares exactly, without the noise rules.')


class ScrapeRequest(Struct):
    url: PageUrl = Field(description="The page to fetch.")
    formats: list[Format] = Field(
        ["markdown"],
        min_length=1,
        max_length=20,
        description="Of markdown, html, rawHtml, links, json and changeTracking.",
    )
    include_tags: list[Expression] = Field(
        [], alias="includeTags", max_length=100, description="CSS selectors of the only parts to read."
    )
    exclude_tags: list[Expression] = Field(
        [], alias="excludeTags", max_length=100, description="CSS selectors of parts to leave out."
    )
    only_main_content: bool = Field(True, alias="onlyMainContent", description="Leave out navigation and footers.")
    headers: RequestHeaders = Field({}, description="Sent to the page's own origin only.")
    json_schema: dict[str, Any] | Literal["product"] | None = Field(
        None, alias="jsonSchema", description='A JSON Schema of the fields to extract as `json`, or "product".'
    )
    change_tracking: ScrapeTracking | None = Field(
        None, alias="changeTracking", description="Compare the page with an earlier snapshot."
    )
    goal: str | None = Field(None, max_length=4000, description="Which changes matter, in plain words, for the judge.")
    judge_enabled: bool | None = Field(None, alias="judgeEnabled", description="Have a model judge a change by `goal`.")
    render_js: bool | None = Field(
        None, alias="renderJs", description="Use a browser, or not. By default one is used if the page needs it."
    )
    wait_for: int | None = Field(
        None,
        alias="waitFor",
        ge=0,
        le=MAX_WAIT_MS,
        description="Render the page, and wait at least this many milliseconds.",
    )

    @model_validator(mode="after")
    def _can_be_honoured(self) -> Self:
        tracking = self.tracking
        if self.wait_for and self.render_js is False:
            raise ValueError("waitFor waits in a browser, so renderJs cannot be false")
        if "json" in self.formats and self.json_schema is None and not (tracking and tracking.names_fields):
            raise ValueError('the json format needs jsonSchema: a JSON Schema of the fields, or "product"')
        if not tracking and (self.goal or self.judge_enabled):
            raise ValueError("goal and judgeEnabled judge a change, so they need changeTracking")
        if tracking and tracking.content_type:
            raise ValueError("changeTracking.contentType: leave it out, as the page's own type is used")
        return self

    @property
    def tracking(self) -> ScrapeTracking | None:
        """Either the format or its options ask for tracking."""
        return self.change_tracking or (ScrapeTracking() if "changeTracking" in self.formats else None)


class Metadata(Struct):
    title: str | None = None
    description: str | None = None
    source_url: str = Field(alias="sourceURL", description="The requested URL, with any credentials masked.")
    url: str = Field(description="Where the page came from, after redirects.")
    rendered_with: Literal["http", "browser"] = Field("http", alias="renderedWith")
    status_code: int = Field(alias="statusCode")


class ScrapeData(Struct):
    markdown: str | None = None
    html: str | None = Field(None, description="The parts of the page that were read.")
    raw_html: str | None = Field(None, alias="rawHtml", description="The page as it was served.")
    links: list[str] | None = None
    json_value: Json = Field(None, alias="json", description="The extracted fields.")
    change_tracking: TrackingResult | None = Field(None, alias="changeTracking")
    warning: str | None = Field(None, description="Why this may not be all of the page.")
    metadata: Metadata


class ScrapeResponse(Struct):
    success: Literal[True]
    data: ScrapeData
