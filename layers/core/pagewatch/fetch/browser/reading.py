"""One render from start to end: open the page, do its steps, look through it, and read it."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote, quote_plus

from pagewatch.domain.request import MASK
from pagewatch.errors import PagewatchError
from pagewatch.fetch.browser import clock
from pagewatch.fetch.browser.chromium import Chromium
from pagewatch.fetch.browser.devtools import BrowserGone, CommandRefused, OutOfTime
from pagewatch.fetch.browser.gate import Gate
from pagewatch.fetch.browser.noting import Noting
from pagewatch.fetch.browser.rendering import ClockUse, Rendering, RenderRequest
from pagewatch.fetch.browser.replay import Replay
from pagewatch.fetch.browser.shown_values import shown_text
from pagewatch.fetch.browser.steps import run_steps
from pagewatch.fetch.browser.tab import NotAWebPage, Tab
from pagewatch.fetch.browser.visit import Visit

DAY_AHEAD_SECONDS = 25 * 3600
"""A page is rendered once a day whatever its sources say, so only what the clock does until then matters."""
_SHORTEST_REPLAY_SECONDS = 10


def read_page(browser: Chromium, gate: Gate, request: RenderRequest) -> Rendering:
    with _opened(browser, Tab(browser.devtools, gate, request)) as tab:
        visit_page(tab)
        screenshot = tab.screenshot()
        html = tab.html(whole=True)
        loads = tab.loads(html)
        tab.refuse_unfinished(html)
        typed = [step.value for step in request.steps if step.value is not None]
        url = tab.url
        for value in filter(None, typed):  # A form may put what was typed into the address.
            url = url.replace(f"={quote_plus(value)}", f"={MASK}").replace(f"={quote(value)}", f"={MASK}")
        noting, jar = Noting(tab.traffic), tab.cookie_jar()
        # The requests of a page that was typed into hold the secret, or a session that will end.
        sources = None if typed or tab.not_found else noting.sources()
        rendering = Rendering(
            url=url,
            html=html,
            redirected=tab.url != request.url.partition("#")[0] and not request.steps,
            cookies=tab.cookies_to_keep(jar) if sources or not request.steps else [],
            sources=sources,
            read_cookies=noting.read_cookies(jar) if sources else [],
            loads=loads,
            original=tab.originals.latest,
            screenshot=screenshot,
        )
        if not (sources and clock.reads_clock(tab)):
            return rendering
        awaited, made = clock.awaited_times(tab), clock.made_times(tab)
    differs = None
    if request.tests_clock and (later := _a_day_later(browser, gate, tab)):
        # A date that was made from the time of the visit, such as a cookie's end, is another one the second time.
        differs, made = shown_text(html).split() != shown_text(later[0]).split(), made & later[1]
    next_moment = min((math.ceil(each) for each in (*awaited, *made) if each > tab.opened_at), default=None)
    return rendering.but(clock=ClockUse(next_moment=next_moment, reads_differently=differs))


def _a_day_later(browser: Chromium, gate: Gate, first: Tab) -> tuple[str, set[float]] | None:
    """The page as it will be if no source changes, and the dates that it makes then. None if that cannot be seen."""
    if not browser.is_running or browser.devtools.deadline - time.monotonic() < _SHORTEST_REPLAY_SECONDS:
        return None
    gate.shut()
    # The page has been read, and a test that is slow must not use up the time for handing it in.
    browser.devtools.deadline = time.monotonic() + _SHORTEST_REPLAY_SECONDS - 2
    try:
        replay = Replay(first.traffic, DAY_AHEAD_SECONDS)
        with _opened(browser, Tab(browser.devtools, gate, first.request, replay)) as tab:
            visit_page(tab)
            return tab.html(whole=True), clock.made_times(tab)
    except (PagewatchError, NotAWebPage, OutOfTime, BrowserGone, CommandRefused):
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


def visit_page(tab: Tab) -> None:
    visit, steps = Visit(tab), tab.request.steps
    if tab.request.wait_ms:
        visit.wait_after_loading(tab.request.wait_ms / 1000)
    run_steps(visit)
    # After a `scroll` step the page has been looked through, and after a `hover` that would move it from the pointer.
    last = next((step for step in reversed(steps) if not (step.wait or step.wait_for)), None)
    finish = visit.stay if last and (last.scroll or last.hover) else visit.look_through
    finish()
    if visit.await_content():
        finish()
