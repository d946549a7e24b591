"""Try ways of ignoring a line on the two stored versions of a change, and say what else each would hide."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from pagewatch.check.reading import Reading
from pagewatch.check.shortcuts import read_settings
from pagewatch.check.snapshot import load_snapshot
from pagewatch.domain.dashboard_api import IgnoreEffect, IgnoreEffects, TryIgnoring
from pagewatch.domain.reading import Ignore, ReadSettings
from pagewatch.engine import Engine
from pagewatch.errors import NotFound
from pagewatch.page.parsed import Page
from pagewatch.selectors.maker.part import is_by_position, part_selector
from pagewatch.service.dashboard.picker.line_source import element_of_line

_MOST_PARTS = 3
_LINES_SHOWN = 8
_LINE_CHARACTERS = 500


def try_ignoring(engine: Engine, request: TryIgnoring) -> IgnoreEffects:
    settings = read_settings(engine.job(request.job_id).settings)
    old, new = (_stored_page(engine, request.job_id, version) for version in (request.before, request.after))
    trial = _Trial(settings, old, new, request.was, request.now)
    page, other, line = (new, old, request.now) if request.now else (old, new, request.was)
    parts = [trial.effect(selector=selector) for selector in _selectors_around(page, other, line or "")]
    return IgnoreEffects(
        patterns=[trial.effect(patterns=patterns) for patterns in request.patterns],
        parts=[part for part in parts if part.covers_line and part.other_count < trial.other_line_count],
    )


class _Trial:
    """The line was `was` in the old page and is `now` in the new one. A line that came or went lacks one of them."""

    def __init__(self, settings: ReadSettings, old: Page, new: Page, was: str | None, now: str | None) -> None:
        self._settings, self._pages, self._own = settings, (old, new), (was, now)
        self._lines = [_lines(page, settings) for page in self._pages]
        self.other_line_count = (self._lines[1] - Counter([now or ""])).total()

    def effect(self, *, selector: str | None = None, patterns: list[str] | None = None) -> IgnoreEffect:
        saved = self._settings.ignore or Ignore()
        ignore = Ignore.model_construct(
            selectors=saved.selectors + ([selector] if selector else []), patterns=saved.patterns + (patterns or [])
        )
        left = [_lines(page, self._settings.but(ignore=ignore)) for page in self._pages]
        hidden = [before - after for before, after in zip(self._lines, left, strict=True)]
        # What took the place of a line that went is no other line, so then the old page says what else is hidden.
        side = 0 if not self._own[1] and hidden[1].total() <= hidden[0].total() else 1
        others = hidden[side] - Counter([self._own[side] or ""])
        return IgnoreEffect(
            selector=selector,
            by_position=is_by_position(selector or ""),
            covers_line=all(line in lines for line, lines in zip(self._own, hidden, strict=True) if line),
            others=[line[:_LINE_CHARACTERS] for line in list(others)[:_LINES_SHOWN]],
            other_count=others.total(),
        )


def _lines(page: Page, settings: ReadSettings) -> Counter[str]:
    return Counter(line for line in Reading(page, settings).text.split("\n") if line.strip())


def _selectors_around(page: Page, other: Page, line: str) -> Iterator[str]:
    """Each part holds more text than the one before. None is the page's main content."""
    element = element_of_line(page.html.model, line) if page.kind == "html" else None
    by_text: dict[str, str] = {}
    for part in [element, *element.ancestors()] if element else []:
        text = part.words
        if part.holds_content or (text not in by_text and len(by_text) == _MOST_PARTS):
            break
        # Of nested elements with the same text, the first one that has a name serves best.
        if text not in by_text or is_by_position(by_text[text]):
            by_text[text] = _selector_in_both(page, other, part.node)
    yield from by_text.values()


def _selector_in_both(page: Page, other: Page, part: LexborNode) -> str:
    """A heading names the part only if it does so in the other version too, and so is not among what rotates."""
    selector = part_selector(page.html.query, part)
    if other.kind == "html" and len(other.html.query.select(selector)) == 1:
        return selector
    return part_selector(page.html.query, part, by_words=False)


def _stored_page(engine: Engine, job_id: str, version: str) -> Page:
    if snapshot := load_snapshot(engine.blobs, job_id, version):
        return Page(snapshot.document)
    raise NotFound("That version of the page is no longer kept.", code="version_not_found")
