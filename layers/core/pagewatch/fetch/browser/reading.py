"""One render from start to end: open the page, do its steps, look through it, and read it."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pagewatch.domain.browser import FormAnswer
from pagewatch.domain.echoes import TypedValueMask
from pagewatch.errors import PagewatchError
from pagewatch.fetch.browser import clock
from pagewatch.fetch.browser.chromium import Chromium
from pagewatch.fetch.browser.devtools import BrowserGone, CommandRefused, OutOfTime
from pagewatch.fetch.browser.flatten import Movement
from pagewatch.fetch.browser.form_answer import FormWatch
from pagewatch.fetch.browser.gate import Gate
from pagewatch.fetch.browser.movement import find_movement
from pagewatch.fetch.browser.noting import Noting
from pagewatch.fetch.browser.rendering import ClockUse, Rendering, RenderRequest
from pagewatch.fetch.browser.replay import Replay
from pagewatch.fetch.browser.shown_values import shown_text
from pagewatch.fetch.browser.steps import run_steps
from pagewatch.fetch.browser.tab import NotAWebPage, Tab
from pagewatch.fetch.browser.typed_values import without_typed_values
from pagewatch.fetch.browser.visit import Visit

if TYPE_CHECKING:
    from pagewatch.fetch.browser.look.capture import Capture

DAY_AHEAD_SECONDS = 25 * 3600
"""A page is rendered once a day whatever its sources say, so only what the clock does until then matters."""
_SHORTEST_REPLAY_SECONDS = 10
_LOSSES = (PagewatchError, NotAWebPage, OutOfTime, BrowserGone, CommandRefused)


def read_page(browser: Chromium, gate: Gate, request: RenderRequest) -> Rendering:
    tab = Tab(browser.devtools, gate, request)
    try:
        rendering = _read(browser, gate, tab)
    except PagewatchError as error:
        error.args = (TypedValueMask(tab.typed, tab.url)(error.message),)
        error.message = error.args[0]
        raise
    return without_typed_values(rendering, tab.typed)


def _read(browser: Chromium, gate: Gate, tab: Tab) -> Rendering:
    request, capture = tab.request, _capture(tab)
    with _opened(browser, tab):
        answer = visit_page(tab)
        screenshot = None if capture else tab.screenshot()
        if capture:
            capture.await_files()
        tab.restore_rows()
        snapshot = tab.snapshot()
        html = tab.written(snapshot, {})
        rendering = _rendering(tab, html)
        rendering = rendering.but(screenshot=screenshot, loads=rendering.loads.but(form_answer=answer))
        if capture:
            rendering = rendering.but(screenshot=capture.take(snapshot), sources=capture.sources(rendering.sources))
        reads_clock = bool(rendering.sources) and clock.reads_clock(tab)
        awaited, made = (clock.awaited_times(tab), clock.made_times(tab)) if reads_clock else ([], set())
        gate.shut()
        tab.stop_recording()
        if moving := _movement(browser, tab):
            rendering = rendering.but(html=tab.written(snapshot, moving))
        if capture:
            rendering = _with_look(browser, capture, rendering)
    if not reads_clock:
        return rendering
    differs = None
    if request.tests_clock and (later := _a_day_later(browser, gate, tab)):
        # A date that was made from the time of the visit, such as a cookie's end, is another one the second time.
        differs, made = shown_text(html).split() != shown_text(later[0]).split(), made & later[1]
    next_moment = min((math.ceil(each) for each in (*awaited, *made) if each > tab.opened_at), default=None)
    return rendering.but(clock=ClockUse(next_moment=next_moment, reads_differently=differs))


def _capture(tab: Tab) -> Capture | None:
    if not tab.request.look:
        return None
    from pagewatch.fetch.browser.look.capture import Capture  # It loads the noise rules, which other renders lack.

    return Capture(tab)


def _with_look(browser: Chromium, capture: Capture, rendering: Rendering) -> Rendering:
    try:
        if browser.is_running:
            capture.find_stirring()
    except _LOSSES:
        browser.kill()
    look = capture.look()
    return rendering.but(look=look, loads=rendering.loads.but(missing_files=look.missing_files))


def _rendering(tab: Tab, html: str) -> Rendering:
    request, loads = tab.request, tab.loads(html)
    tab.refuse_unfinished(html)
    noting, jar = Noting(tab.traffic), tab.cookie_jar()
    # The requests of a page that was typed into hold the secret, or a session that will end.
    sources = None if tab.not_found or any(step.fill for step in request.steps) else noting.sources()
    return Rendering(
        url=tab.url,
        html=html,
        redirected=tab.url != request.url.partition("#")[0] and not request.steps,
        cookies=tab.cookies_to_keep(jar) if sources or not request.steps else [],
        sources=sources,
        read_cookies=noting.read_cookies(jar) if sources else [],
        loads=loads,
        original=tab.originals.latest,
    )


def _movement(browser: Chromium, tab: Tab) -> dict[int, Movement]:
    """The page has been read, and what it does with the clock far ahead is no reason to fail its check."""
    try:
        return find_movement(tab)
    except _LOSSES:
        browser.kill()
        return {}


def _a_day_later(browser: Chromium, gate: Gate, first: Tab) -> tuple[str, set[float]] | None:
    """The page as it will be if no source changes, and the dates that it makes then. None if that cannot be seen."""
    if not browser.is_running or browser.devtools.deadline - time.monotonic() < _SHORTEST_REPLAY_SECONDS:
        return None
    # The page has been read, and a test that is slow must not use up the time for handing it in.
    browser.devtools.deadline = time.monotonic() + _SHORTEST_REPLAY_SECONDS - 2
    try:
        replay = Replay(first.traffic, DAY_AHEAD_SECONDS)
        with _opened(browser, Tab(browser.devtools, gate, first.request, replay)) as tab:
            visit_page(tab)
            tab.restore_rows()
            return tab.html(), clock.made_times(tab)
    except _LOSSES:
        browser.kill()
        return None


@contextmanager
def _opened(browser: Chromium, tab: Tab) -> Iterator[Tab]:
    """After an error the tab stays open, since its browser is ended."""
    try:
        tab.open(browser.user_agent)
        yield tab
    except NotAWebPage:
        _close(browser, tab)
        raise
    _close(browser, tab)


def _close(browser: Chromium, tab: Tab) -> None:
    try:
        tab.close()
    except (OutOfTime, BrowserGone, CommandRefused):  # The page has been read, so only the browser is lost.
        browser.kill()


def visit_page(tab: Tab) -> FormAnswer | None:
    visit, steps, form = Visit(tab), tab.request.steps, FormWatch(tab)
    if tab.request.wait_ms:
        visit.wait_after_loading(tab.request.wait_ms / 1000)
    run_steps(visit, form)
    # After a `scroll` step the page has been looked through, and after a `hover` that would move it from the pointer.
    last = next((step for step in reversed(steps) if not (step.wait or step.wait_for)), None)
    finish = visit.stay if last and (last.scroll or last.hover) else visit.look_through
    finish()
    if visit.await_content():
        finish()
    return form.answer()
