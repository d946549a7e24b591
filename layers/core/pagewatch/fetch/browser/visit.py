"""Do in a tab what a visitor does: wait for the page, move the pointer, scroll through it, and stay a while."""

from __future__ import annotations

import contextlib
import time

from pagewatch.domain.base import Json
from pagewatch.errors import SiteTimedOut
from pagewatch.fetch.browser import page_scripts
from pagewatch.fetch.browser.clock import times_ahead
from pagewatch.fetch.browser.devtools import CommandRefused
from pagewatch.fetch.browser.readiness import Readiness
from pagewatch.fetch.browser.tab import Tab
from pagewatch.fetch.browser.traffic import OTHERS_SECONDS, OWN_SECONDS

STAY_SECONDS = 30
"""How far a page's timers are run forward before it is read."""
STEP_SECONDS = 3
"""How far they are run before a step, and on a page that is streamed to, which would take silence for a fault."""
MAX_HURRYING_SECONDS = 4
"""The real time that running timers forward may take."""

GROWTHS = 3
"""An endless page is scrolled until it has grown this many times."""
MAX_STOPS = 150
"""The screens that are scrolled through, in the page and in each scrolling box."""
MORE_STOPS_OF_A_STEP = 10
"""For each time that a `scroll` step asks for."""

POLL_SECONDS = 0.05
NETWORK_QUIET_SECONDS = 0.25
WORKER_QUIET_SECONDS = 1
"""What a worker computes shows neither as a timer nor as a request, so a page that has one must be quiet for longer."""
RESTLESS_SECONDS = 5
"""A page that has not stood still in this long never will."""
READING_SECONDS = 2.5
"""The time that is kept back for reading the page."""

_CATCH_UPS = 4


class Visit:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self._woken_page = 0
        self._restlessness_left = self._patience_for_others = float(RESTLESS_SECONDS)
        self._hurrying_left = float(MAX_HURRYING_SECONDS)

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self.tab.devtools.deadline - READING_SECONDS

    def wait_after_loading(self, seconds: float) -> None:
        self._states()
        self.tab.devtools.pause(seconds)

    def settle(self) -> None:
        """Wait until the page has answered what was last done to it."""
        self._stay(STEP_SECONDS, holds=False)
        self.release()

    def release(self) -> None:
        """Let the page's timers run in real time again."""
        self._ask_all("release")

    def look_through(self, growths: int | None = None) -> None:
        """Stay, and scroll through the page. `growths` is what a `scroll` step asks for. The timers are left held."""
        page = None
        while page != self.tab.navigations:
            self.stay()
            page = self.tab.navigations
            frames = [frame for frame, state in self._states().items() if growths or state["awaitsScrolling"]]
            if sum(self._scroll_through(frame, growths) for frame in frames):
                self.stay(is_quiet=True)

    def stay(self, *, is_quiet: bool = False) -> None:
        self._stay(STAY_SECONDS, holds=True, is_quiet=is_quiet)

    def await_content(self) -> bool:
        """Wait in real time while the page looks unfinished and more may come. Returns whether it had to."""
        tab, started, had_to = self.tab, time.monotonic(), False
        while True:
            page, waited = Readiness(tab.html()), time.monotonic() - started
            if not page.may_be_loading or (
                tab.request.look and page.has_only_drawings and not tab.traffic.is_unanswered()
            ):
                return had_to
            more_may_come = tab.traffic.has_stream or tab.has_worker or tab.traffic.is_polling
            awaits_site = tab.traffic.is_unanswered()
            # A blank page may be at work on something that cannot be seen from here, such as its database.
            goes_on = (more_may_come and waited < OWN_SECONDS) or (page.shows_nothing and waited < RESTLESS_SECONDS)
            if not (tab.ask_agent(tab.main_frame, "leave") or awaits_site or goes_on):
                return had_to
            if self.is_out_of_time:
                if awaits_site or more_may_come:
                    raise SiteTimedOut("The page was still loading its content when the time allowed ran out.")
                return had_to
            had_to = True
            self.release()
            tab.devtools.pause(2 * NETWORK_QUIET_SECONDS)
            self._states()

    def _stay(self, seconds: float, *, holds: bool, is_quiet: bool = False) -> None:
        """Timers are run only while no request is open, or they would end requests that have a time limit."""
        tab, allowed = self.tab, set[tuple[str, int]]()
        started = time.monotonic()
        if not is_quiet:
            tab.traffic.last_activity = started  # What a step has set off may not have begun yet.
        while not self.is_out_of_time:
            states = self._await_requests(POLL_SECONDS if allowed or is_quiet else self._quiet_seconds)
            if self._woken_page != tab.navigations and states[tab.main_frame]["awaitsVisitor"]:
                self._wake()
                continue
            age = STEP_SECONDS if tab.traffic.has_own_stream else seconds
            if new := [frame for frame in states if (frame, tab.navigations) not in allowed]:
                may_lead_clock = self._may_lead_clock()
                for frame in new:
                    allowed.add((frame, tab.navigations))
                    tab.ask_agent(frame, "allow", age * 1000, holds, may_lead_clock)
            if self._hurry([frame for frame, state in states.items() if state["hasTimers"]]):
                continue
            is_changing = any(state["isChanging"] for state in self._states().values())
            if not (is_changing or tab.traffic.silence < self._quiet_seconds) or self._restlessness_left <= 0:
                return
            self._restlessness_left -= self._pause()
        self._states()

    @property
    def _quiet_seconds(self) -> float:
        return WORKER_QUIET_SECONDS if self.tab.has_worker else NETWORK_QUIET_SECONDS

    def _may_lead_clock(self) -> bool:
        """A page that waits for a moment that is about to come must not be told that it has."""
        return all(moment > time.time() + 2 * STAY_SECONDS for moment in times_ahead(self.tab))

    def _hurry(self, frames: list[str]) -> bool:
        if self._hurrying_left <= 0:
            return False
        started = time.monotonic()
        ran = [self.tab.ask_agent(frame, "forward") for frame in frames]
        self._hurrying_left -= time.monotonic() - started
        return any(ran)

    def _await_requests(self, quiet_seconds: float) -> dict[str, Json]:
        """Other sites' requests get a few seconds in all, since advertising never ends."""
        traffic, started = self.tab.traffic, time.monotonic()
        while True:
            if traffic.is_waiting(for_own=True):
                is_done = time.monotonic() - started > OWN_SECONDS
                self._pause()
            elif self._patience_for_others > 0 and (traffic.is_waiting() or traffic.silence < quiet_seconds):
                is_done = time.monotonic() - started > OTHERS_SECONDS
                is_for_others = traffic.is_waiting() or traffic.own_silence >= quiet_seconds
                self._patience_for_others -= self._pause() * is_for_others
            else:
                # The page has dealt with the last answer once it answers this, and may have asked for more.
                states = self._states()
                if not traffic.is_waiting(for_own=True):
                    return states
                is_done = False
            if is_done or self.is_out_of_time:
                return self._states()

    def _pause(self) -> float:
        started = time.monotonic()
        self.tab.devtools.pause(POLL_SECONDS)
        return time.monotonic() - started

    def _states(self) -> dict[str, Json]:
        """Each frame's state, once the main one has been parsed."""
        tab = self.tab
        while True:
            states = {frame: state for frame in tab.frames() if (state := tab.ask_agent(frame, "state"))}
            if tab.main_frame in states and not states[tab.main_frame]["isLoading"]:
                return states
            self._pause()

    def _ask_all(self, name: str) -> None:
        for frame in self.tab.frames():
            self.tab.ask_agent(frame, name)

    def _wake(self) -> None:
        """Some sites hold their scripts back until a visitor shows. The pointer keeps to the edge, over no menu."""
        tab = self.tab
        self._woken_page = tab.navigations
        with contextlib.suppress(CommandRefused):
            width, height = tab.window
            for x in (width - 3, width - 2):
                tab.devtools.call("Input.dispatchMouseEvent", tab.session, type="mouseMoved", x=x, y=height / 2)
            for kind in ("rawKeyDown", "keyUp"):
                shift = {"key": "Shift", "code": "ShiftLeft", "windowsVirtualKeyCode": 16}
                tab.devtools.call("Input.dispatchKeyEvent", tab.session, type=kind, **shift)
        self._ask_all("wake")

    def _scroll_through(self, frame: str, growths: int | None) -> int:
        """Returns the number of stops."""
        tab, stops, own_requests = self.tab, 0, self.tab.traffic.own_requests
        with contextlib.suppress(CommandRefused):  # The frame has gone, or shows another page.
            most = MAX_STOPS + MORE_STOPS_OF_A_STEP * (growths or 0)
            tab.evaluate(frame, page_scripts.SCROLLER, growths or GROWTHS, most)
            while True:
                if self.is_out_of_time:
                    # A page that is cut at a different place each time would alert.
                    if growths or tab.traffic.own_requests > own_requests:
                        raise StillGrowing("The page was still loading more as it was scrolled when the time ran out.")
                    break
                tab.ask_agent(frame, "beforeScrolling")
                if not tab.ask_scroller(frame, "next"):
                    break
                stops += 1
                self._catch_up(frame)
        return stops

    def _catch_up(self, frame: str) -> None:
        tab = self.tab
        for turn in range(_CATCH_UPS):
            had_to_wait = tab.traffic.is_waiting() or tab.traffic.silence < POLL_SECONDS
            if had_to_wait:
                self._await_requests(POLL_SECONDS)
            if not (tab.ask_agent(frame, "catchUp", turn == 0 or had_to_wait) or had_to_wait):
                return
            tab.ask_scroller(frame, "drawn")


class StillGrowing(SiteTimedOut):
    """The time ran out while scrolling still brought more content."""
