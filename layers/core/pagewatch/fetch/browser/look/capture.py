"""Capture a page's look: wait for its files, hold it still, hide its noise, and reduce a screenshot part by part."""

from __future__ import annotations

import contextlib
import json
import math
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator

from pagewatch.domain.base import Json
from pagewatch.domain.ids import fingerprint
from pagewatch.fetch.browser import page_scripts
from pagewatch.fetch.browser.devtools import CommandRefused
from pagewatch.fetch.browser.look import scripts
from pagewatch.fetch.browser.look.drafts import Draft, Drafts
from pagewatch.fetch.browser.look.files import Files
from pagewatch.fetch.browser.look.left_out import IGNORED, Choice, choose
from pagewatch.fetch.browser.look.overlays import overlays
from pagewatch.fetch.browser.look.paint import Palette, font_of, shared, unusual_colours
from pagewatch.fetch.browser.look.stirring import Slide, mark_stirring, slides_among
from pagewatch.fetch.browser.look.tree import STYLES, Node, nodes_of
from pagewatch.fetch.browser.rendering import PageSource, RenderFailed
from pagewatch.fetch.browser.tab import JPEG_QUALITY, Tab
from pagewatch.fetch.browser.visit import POLL_SECONDS
from pagewatch.look.grids import grid_size
from pagewatch.look.model import MAX_HEIGHT, MAX_PARTS, MAX_PIXELS, OUTSIDE, Grid, Look, Part, Rect, around, key_of

MAX_SCREENSHOT_BYTES = 2_000_000
"""With the page and its parts, this stays within the 6 MB in which a Lambda function must answer."""
CAPTURE_SECONDS = 5
"""The time that is kept back from waiting for pictures."""
MAX_CELLS = 150_000
_MAX_WIDTH = 2560
_STRIP_PIXELS = 1280 * 6000
"""How much of the page the browser draws at once."""
_DRAWING_SECONDS = 2
_MARGIN = 8
_SLIDE_CELLS = 24
_LARGEST_SLIDE_BYTES = 4 * 2**20
_SYSTEM_FONTS = [f"100px {family}" for family in ("serif", "sans-serif", "monospace", "system-ui", "Arial", "Georgia")]
_TOO_LONG = (
    "Only the first {:,} of the page's {:,} pixels are watched for how they look. Choose a part with a selector."
)
_TOO_MANY = f"Only the page's first {MAX_PARTS:,} parts are watched for how they look. Choose a part with a selector."


class Capture:
    """It is made before its tab is opened, so that it hears of every file."""

    def __init__(self, tab: Tab) -> None:
        assert tab.request.look
        self._tab, self._options, self._files = tab, tab.request.look, Files()
        tab.on_network = self._files.note
        self._drafts: list[Draft] = []
        self._all: Drafts | None = None
        self._area: Rect = (0, 0, 0, 0)
        self._stirrings: list[str] = []
        self._shown: set[str] = set()
        self._left_out: set[str] = set()
        self._look: Look | None = None

    def await_files(self) -> None:
        tab = self._tab
        for frame in tab.frames():
            with contextlib.suppress(CommandRefused):
                tab.evaluate(frame, page_scripts.PREPARE_TO_READ)
                tab.evaluate(frame, scripts.LOOK)
        if excess := self._ask("look", "paneExcess"):
            tab.resize(min(tab.window[1] + excess, MAX_HEIGHT))
            tab.devtools.pause(4 * POLL_SECONDS)
        while (self._ask("look", "isLoading") or self._files.is_waiting(tab.url)) and self._has_time:
            tab.devtools.pause(POLL_SECONDS)
        until, drawn = time.monotonic() + _DRAWING_SECONDS, ""
        while drawn != (drawn := self._ask("look", "activity")) and time.monotonic() < until and self._has_time:
            tab.devtools.pause(POLL_SECONDS)

    def take(self, snapshot: Json) -> bytes:
        """Returns the screenshot. `snapshot` is the one that the page's text is read from."""
        tab = self._tab
        choice = choose(snapshot, tab.url, tab.window[1], self._options.settings)
        self._watch_for_stirring()
        broken = {url for urls in self._in_each_frame("still") for url in urls}
        # A screenshot of more than the window resizes that for a moment, and scripts would lay the page out anew.
        tab.devtools.call("Emulation.setScriptExecutionDisabled", tab.session, value=True)
        screenshot = self._take(choice, broken)
        tab.devtools.call("Emulation.setScriptExecutionDisabled", tab.session, value=False)
        return screenshot

    def _take(self, choice: Choice, broken: set[str]) -> bytes:
        tab = self._tab
        nodes = self._nodes()
        if hidden := overlays(nodes, choice, tab.window):
            for number in hidden:
                self._hide(number)
            nodes = self._nodes()
        page = self._page(nodes)
        drafts, browser = self._drafted(nodes, choice, page)
        area, warning = _area(drafts.drafts, choice, page)
        self._all, self._area = drafts, area
        self._drafts = [draft for draft in drafts.drafts if _is_wanted(draft, area)]
        if len(self._drafts) > MAX_PARTS:
            self._drafts, warning = self._drafts[:MAX_PARTS], _TOO_MANY
        screenshot = self._read_pixels(area)
        self._complete(drafts, area, broken)
        self._look = Look(
            recipe=fingerprint(self._options.model_dump(exclude_defaults=True))[:8],
            browser=browser,
            size=area[2:],
            window=tab.window,
            hidden=drafts.hidden if len(drafts.hidden) <= MAX_PARTS else {},
            failed=self._files.failed(self._shown),
            warning=warning,
        )
        return screenshot

    def sources(self, others: list[PageSource] | None) -> list[PageSource] | None:
        own = others and self._files.sources(self._tab.devtools, self._tab.url, self._shown, self._left_out)
        return None if others is None or own is None else [*others, *own]

    def find_stirring(self) -> None:
        """This spoils the page, which must be cut off from the network."""
        found = dict(pair for function in self._stirrings for pair in self._stirring(function))
        mark_stirring(self._drafts, found)
        assert self._look and self._all
        slides = slides_among(self._drafts, self._all, found, self._area)
        self._look = self._look.but(slides=list(filter(None, map(self._read_slide, slides))))

    def look(self) -> Look:
        assert self._look
        return self._look.but(parts=[Part(**draft.fields) for draft in self._drafts])

    @property
    def _has_time(self) -> bool:
        return time.monotonic() < self._tab.devtools.deadline - CAPTURE_SECONDS

    def _ask(self, owner: str, name: str, *arguments: Json, frame: str | None = None) -> Json:
        tab = self._tab
        return tab.evaluate(frame or tab.main_frame, scripts.ASK, owner, name, *arguments, returnByValue=True).get(
            "value"
        )

    def _in_each_frame(self, name: str) -> Iterator[Json]:
        for frame in self._tab.frames():
            with contextlib.suppress(CommandRefused):  # The frame has gone, or has only just come.
                yield self._ask("look", name, frame=frame)

    def _nodes(self) -> list[Node]:
        options = {"computedStyles": STYLES, "includePaintOrder": True}
        return nodes_of(self._tab.devtools.call("DOMSnapshot.captureSnapshot", self._tab.session, **options))

    def _hide(self, number: int) -> None:
        tab = self._tab
        with contextlib.suppress(CommandRefused):
            element = tab.devtools.call("DOM.resolveNode", tab.session, backendNodeId=number)["object"]
            tab.call_function(scripts.HIDE, (), objectId=element["objectId"])

    def _page(self, nodes: list[Node]) -> Rect:
        """All that a visitor can scroll to."""
        size = self._tab.devtools.call("Page.getLayoutMetrics", self._tab.session)["cssContentSize"]
        outermost = [nodes[0], *(child for child in nodes[0].children if child.tag == "body")]
        is_held = any(node.style.overflow_x in ("hidden", "clip") for node in outermost)
        width = self._tab.window[0] if is_held else min(math.ceil(size["width"]), _MAX_WIDTH)
        return 0, 0, width, math.ceil(size["height"])

    def _drafted(self, nodes: list[Node], choice: Choice, page: Rect) -> tuple[Drafts, str]:
        """Also returns what tells this browser from one that may draw the same page otherwise."""
        styles = {node.style for node in nodes}
        colours, fonts = unusual_colours(styles), sorted({*map(font_of, styles), *_SYSTEM_FONTS})
        measured = self._ask("look", "measure", colours, fonts)
        shapes = {font: key_of(repr(sizes))[:6] for font, sizes in zip(fonts, measured["fonts"], strict=True)}
        palette = Palette(dict(zip(colours, measured["colours"], strict=True)))
        version = self._tab.devtools.call("Browser.getVersion")["product"].rpartition("/")[2].partition(".")[0]
        own_fonts = key_of(repr([shapes[font] for font in _SYSTEM_FONTS[:4]]))[:6]
        return Drafts(nodes, choice, palette, shapes, self._tab.url, page), f"{version} {own_fonts}"

    def _read_pixels(self, area: Rect) -> bytes:
        tab, (x, y, width, height) = self._tab, area
        tab.evaluate(tab.main_frame, scripts.PIXELS, width, height)
        is_beyond = x + width > tab.window[0] or y + height > tab.window[1]
        for top in range(0, height, step := _STRIP_PIXELS // width):
            clip = {"x": x, "y": y + top, "width": width, "height": min(step, height - top), "scale": 1}
            options = {"clip": clip, "captureBeyondViewport": is_beyond, "optimizeForSpeed": True}
            self._ask("pixels", "add", tab.devtools.call("Page.captureScreenshot", tab.session, **options)["data"], top)
        painted = sorted((draft for draft in self._drafts if draft.rects), key=lambda draft: draft.order)
        cells = sum(math.prod(grid_size(*draft.fields["rect"][2:])) for draft in painted if draft.mode == "grid")
        coarseness = 2 ** max(0, math.ceil(math.log(max(cells, 1) / MAX_CELLS, 4)))
        regions = [_region(draft, area, coarseness) for draft in painted]
        numbers = {draft: number for number, draft in enumerate(self._drafts)}
        for draft, region, seen in zip(
            painted, regions, json.loads(self._ask("pixels", "reduce", regions)), strict=True
        ):
            if cells := seen.pop("cells", None):
                seen["grid"] = Grid(columns=region["columns"], cells=b64decode(cells))
            if seen.get("under") is not None:
                seen["under"] = numbers[painted[seen["under"]]]
            draft.fields |= seen
        return b64decode(self._ask("pixels", "jpeg", JPEG_QUALITY / 100, MAX_SCREENSHOT_BYTES))

    def _complete(self, drafts: Drafts, area: Rect, broken: set[str]) -> None:
        numbers = {draft: number for number, draft in enumerate(self._drafts)}
        for draft in self._drafts:
            fields, node = draft.fields, draft.node
            fields["rect"] = _within(fields["rect"], area)
            if node.tag:
                anchor = drafts.anchor(draft)
                fields |= {"anchor": numbers.get(anchor) if anchor else None, "holds_text": drafts.holds_text(node)}
                if fields["kind"] in ("box", "picture") and not fields["holds_text"] and node.parent:
                    fields |= {"room": drafts.room(node), "along": drafts.along(node)}
            if fields.get("rule"):
                self._left_out.update(draft.files)
            elif draft.files:
                self._shown.update(url.partition("#")[0] for url in draft.files)
                states = {"broken" if url in broken else self._files.state(url) for url in draft.files}
                digests = [self._files.digest(self._tab.devtools, url) for url in draft.files]
                fields["state"] = min(states)  # Broken comes before loading, and that before shown.
                fields["source"] = _source(fields["source"], digests)

    def _read_slide(self, slide: Slide) -> Part | None:
        body = self._files.body(self._tab.devtools, slide.url)
        if not body or len(body) > _LARGEST_SLIDE_BYTES or not self._has_time:
            return None
        if not (cells := self._ask("pixels", "reduceFile", b64encode(body).decode(), _SLIDE_CELLS)):
            return None
        source = _source("", [self._files.digest(self._tab.devtools, slide.url)])
        return slide.part.but(source=source, grid=Grid(columns=_SLIDE_CELLS, cells=b64decode(cells)))

    def _watch_for_stirring(self) -> None:
        tab = self._tab
        for frame in tab.frames() if self._options.settings.applies("moving") else ():
            if (tab.ask_agent(frame, "state") or {}).get("repeats"):
                with contextlib.suppress(CommandRefused):
                    self._stirrings.append(tab.in_page(frame, scripts.STIRRING)["objectId"])

    def _stirring(self, function: str) -> Iterator[tuple[int, str]]:
        tab = self._tab
        with contextlib.suppress(CommandRefused):
            yield from tab.elements_with_values(tab.call_function(scripts.CALL, (), objectId=function))


def _area(drafts: list[Draft], choice: Choice, page: Rect) -> tuple[Rect, str | None]:
    """What the screenshot shows, and a warning if that is not all."""
    x, y, width, height = page
    watched = [rect for draft in drafts if not draft.fields.get("rule") for rect in draft.rects if rect[2] and rect[3]]
    if choice.selected is not None:
        x, y, width, height = around(watched) if watched else (0, 0, 1, 1)
        x, y, width, height = shared((x - _MARGIN, y - _MARGIN, width + 2 * _MARGIN, height + 2 * _MARGIN), page)
    if not (width and height):
        raise RenderFailed("The page has no size in the browser, so its look cannot be watched.")
    most = min(MAX_HEIGHT, MAX_PIXELS // width)
    return (x, y, width, min(height, most)), _TOO_LONG.format(most, height) if height > most else None


def _source(gradients: str, digests: list[str | None]) -> str:
    return key_of(repr([gradients, digests])) if all(digests) else ""


def _is_wanted(draft: Draft, area: Rect) -> bool:
    if draft.fields.get("rule") in (OUTSIDE, IGNORED):
        return draft.hides and any(all(shared(rect, area)[2:]) for rect in draft.rects)
    return bool(draft.fields["rect"][1] < area[1] + area[3]) or draft.fields.get("uncut", 100) < 100


def _within(rect: Rect, area: Rect) -> Rect:
    return rect[0] - area[0], rect[1] - area[1], rect[2], rect[3]


def _region(draft: Draft, area: Rect, coarseness: float) -> Json:
    """What scripts/pixels.js is told about a part."""
    region = {"rects": [_within(rect, area) for rect in draft.rects], "mode": draft.mode, "hides": draft.hides}
    if draft.mode == "text":
        return region | {"colour": draft.fields["colour"] or (0, 0, 0)}
    if draft.mode == "grid":
        _, _, width, height = draft.fields["rect"]
        columns, rows = grid_size(width, height, coarseness)
        return region | {"whole": _within(draft.fields["rect"], area), "columns": columns, "rows": rows}
    return region
