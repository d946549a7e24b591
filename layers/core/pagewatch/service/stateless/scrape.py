"""The operation behind /v1/scrape: fetch a page, read it, and compare it with the caller's snapshot."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pagewatch.diff.projection import projection
from pagewatch.diff.text import normalise, normalised_lines
from pagewatch.domain.base import Json
from pagewatch.domain.browser import BrowserOptions
from pagewatch.domain.document import PageRequest
from pagewatch.domain.reading import Ignore, ReadSettings, TextSettings
from pagewatch.domain.request import mask_secrets
from pagewatch.domain.scrape_api import ScrapeRequest, ScrapeTracking
from pagewatch.domain.time import Deadline
from pagewatch.errors import ModelFailed, NeedsBrowser, Postponed, SiteFailed, Unreadable
from pagewatch.fetch.fetcher import Fetcher
from pagewatch.llm.provider import ModelSource
from pagewatch.noise.mask import mask
from pagewatch.page.parsed import Page
from pagewatch.page.unfinished import has_scripts, seems_unfinished
from pagewatch.reading.read import read
from pagewatch.reading.scrape_formats import Views, views
from pagewatch.selectors.syntax import any_of
from pagewatch.service.stateless.assistant import Assistant
from pagewatch.service.stateless.track import Side, present, track

_VIEWS = {"markdown": "markdown", "html": "html", "rawHtml": "raw_html", "links": "links"}
_NO_FIELDS = "No fields were extracted, so the status comes from the markdown."


def scrape(request: ScrapeRequest, fetcher: Fetcher, model: ModelSource, timeout: float) -> dict[str, Any]:
    """A `ScrapeResponse` as JSON-ready data."""
    assistant = Assistant(model, timeout)
    settings = _read_settings(request)
    parsed, warning = _fetch(request, fetcher, Deadline(timeout))
    document = parsed.document
    page = views(
        parsed,
        include_tags=request.include_tags,
        exclude_tags=request.exclude_tags,
        only_main_content=request.only_main_content,
        noise=settings.noise == "on",
    )
    data = {name: getattr(page, view) for name, view in _VIEWS.items() if name in request.formats}

    def extract() -> Json:
        return data["json"] if "json" in data else assistant.extract_from_page(parsed, page.markdown, settings)

    if request.json_schema is not None or "json" in request.formats:
        data["json"] = extract()
    if tracking := request.tracking:
        tracking = tracking.but(**present(goal=request.goal, judge_enabled=request.judge_enabled))
        data["changeTracking"] = _track(tracking, settings, page, extract, assistant)
    metadata = present(
        title=page.title,
        description=page.description,
        sourceURL=mask_secrets(request.url),
        url=mask_secrets(document.url),
        statusCode=document.status,
        renderedWith="browser" if document.rendered else "http",
    )
    return {"success": True, "data": present(**data, warning=warning, metadata=metadata)}


def _fetch(request: ScrapeRequest, fetcher: Fetcher, deadline: Deadline) -> tuple[Page, str | None]:
    """The page, and a warning if it needs a browser and none could be used."""
    plain = PageRequest(request.url, tuple(request.headers.items()))
    rendered = replace(plain, browser=BrowserOptions(wait_ms=request.wait_for or 0))
    if request.render_js or request.wait_for:
        return Page(fetcher.fetch(rendered, deadline.left)), None
    page = Page(fetcher.fetch(plain, deadline.left))
    if request.render_js is False or request.formats == ["rawHtml"] or not has_scripts(page):
        return page, None
    if not seems_unfinished(page, text := _text(page)):
        return page, None
    try:
        return Page(fetcher.fetch(rendered, deadline.left)), None
    except (Unreadable, SiteFailed, Postponed) as error:
        if request.json_schema is None and not text:
            raise
        return page, f"Part of this page seems to be filled in by JavaScript, and is missing. {error.message}"


def _text(page: Page) -> str:
    try:
        return read(page, TextSettings()).text
    except Unreadable as error:
        if error.code not in (NeedsBrowser.code, "empty_body"):
            raise
        return ""


def _read_settings(request: ScrapeRequest) -> ReadSettings:
    """The request as a watch would put it. It was validated by its own limits, so a watch's do not apply."""
    tracking = request.tracking or ScrapeTracking(noise="off")
    return ReadSettings.model_construct(
        selector=any_of(request.include_tags),
        ignore=Ignore(selectors=request.exclude_tags),
        noise=tracking.noise,
        json_schema=tracking.json_schema if request.json_schema is None else request.json_schema,
        prompt=tracking.prompt or None,
        key=tracking.key,
    )


def _track(
    options: ScrapeTracking, settings: ReadSettings, page: Views, extract: Callable[[], Json], assistant: Assistant
) -> dict[str, Any]:
    project = projection(options.json_schema)
    fields, notes = None, []
    if options.by_fields and not settings.tracks_fields:
        notes.append(f"{_NO_FIELDS} Name them with jsonSchema, or with schema or prompt in changeTracking.")
    elif options.by_fields:
        try:
            fields = project(extract(), options.key)
        except (Unreadable, ModelFailed) as error:
            notes.append(f"{_NO_FIELDS} {error.message}")
    old = None
    if previous := options.previous:
        # The caller's markdown may come from a plain scrape or another tool, so it is masked as the page was.
        text = previous.markdown
        lines = None if text is None else normalised_lines(mask(normalise(text), settings, page.kind)[0])
        old = Side(lines, project(previous.json_value, options.key), previous.content_hash)
    return track(old, Side(normalised_lines(page.markdown), fields), options, assistant, notes)
