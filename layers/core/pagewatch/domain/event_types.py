"""The types of event, and what holds for each. The command line's help reads this, so it must not load pydantic."""

from __future__ import annotations

from typing import Literal, NamedTuple

EventType = Literal[
    "watch.changed",
    "watch.unchanged",
    "watch.suppressed",
    "watch.error",
    "watch.cleared",
    "watch.failing",
    "watch.recovered",
    "watch.undelivered",
    "watch.test",
    "watch.started",
]


class About(NamedTuple):
    word: str
    """What the command line calls it."""
    label: str
    """What the dashboard calls it, and the first words of a message's title."""
    tone: Literal["news", "good", "warn", "bad", "idle"] = "idle"
    sentence: str = ""
    """What a message says if the event has no summary or error."""
    is_kept: bool = False
    """In its job's history."""
    is_listed: bool = False
    """In the activity of all jobs."""
    is_sent: bool = False
    """To the job's targets."""

    @property
    def alerts(self) -> bool:
        return self.is_listed and self.is_sent


_ALERT = {"is_kept": True, "is_listed": True, "is_sent": True}

EVENT_TYPES: dict[EventType, About] = {
    "watch.changed": About("changed", "Changed", "news", "The page changed.", **_ALERT),
    "watch.failing": About("failing", "Failing", "bad", "Checks of this page keep failing.", **_ALERT),
    "watch.recovered": About("recovered", "Recovered", "good", "The page can be checked again.", **_ALERT),
    "watch.undelivered": About(
        "undelivered", "Not delivered", "bad", "Another target is not getting this page's alerts.", **_ALERT
    ),
    "watch.suppressed": About(
        "quiet",
        "No alert",
        "idle",
        "The page changed in a way that this job does not alert on.",
        is_kept=True,
        is_listed=True,
    ),
    "watch.error": About("error", "Check failed", "warn", "The page could not be checked.", is_kept=True),
    "watch.cleared": About("cleared", "Working again", "good", "A short failure has ended.", is_kept=True),
    "watch.test": About("test", "Test", "idle", "Alerts for this page will arrive here.", is_kept=True, is_sent=True),
    "watch.unchanged": About("unchanged", "No change", "idle", "The page is as it was."),
    "watch.started": About("started", "Started", "idle", "A round of the site's pages has started."),
}
ALERT_TYPES = tuple(type for type, about in EVENT_TYPES.items() if about.alerts)
LISTED_TYPES = tuple(type for type, about in EVENT_TYPES.items() if about.is_listed)
