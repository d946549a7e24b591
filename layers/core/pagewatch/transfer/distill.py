"""Distill's JSON export: under `data`, each monitor, with its config and its schedule as JSON in a string."""

from __future__ import annotations

import json
from typing import Any

from pagewatch.domain.imported import WHOLE_PAGE_ALERTS, ImportedFile, ImportedJob
from pagewatch.domain.job import MAX_INTERVAL_SECONDS
from pagewatch.domain.watch_api import MIN_INTERVAL_SECONDS
from pagewatch.transfer.expressions import as_xpath, ignore_selector, select_parts

_PAUSED_STATE = 45
_NEVER_SECONDS = 30 * 86400  # Distill's longest interval stands for "never".
_KINDS_OF_CONTENT = {6: "a form", 10: "a sitemap"}  # Those that are not one page or file.

# These lists say what needs no mention. So a setting that is in neither, as from a later version, is named.
_MONITOR_KEYS = {
    *("name", "uri", "config", "schedule", "tags", "state", "content_type"),
    *("id", "client_id", "user_id", "ts", "ts_mod", "ts_data", "ts_view", "text", "err", "version"),
}
_CONFIG_KEYS = {"selections", "ignoreEmptyText", "dataAttr", "regexp"}
_CONSEQUENCES = {"rule": "every change alerts", "rules": "every change alerts", "actions": "give --notify"}


def from_monitors(monitors: list[Any]) -> ImportedFile:
    entries = [_entry(f"monitor {number}", monitor) for number, monitor in enumerate(monitors, 1)]
    note = (
        "Distill's actions, conditions and macros are not carried over: give --notify, and options such as --appears."
    )
    return ImportedFile(entries, notes=[note, WHOLE_PAGE_ALERTS])


def _entry(place: str, monitor: dict[str, Any]) -> ImportedJob:
    entry = ImportedJob(place, paused=True if monitor.get("state") == _PAUSED_STATE else None)
    tags = [tag["name"] if isinstance(tag, dict) else tag for tag in monitor.get("tags") or []]
    name = " ".join(str(monitor.get("name") or "").split())
    entry.set(url=monitor.get("uri"), name=name[:200], tags=[str(tag)[:50] for tag in tags], scope="page")
    try:
        _carry_config(entry, _unpacked(monitor.get("config")))
        _carry_schedule(entry, _unpacked(monitor.get("schedule")))
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        entry.fault = "its config or its schedule is not as Distill writes it"
    if kind := _KINDS_OF_CONTENT.get(monitor.get("content_type", 0)):
        entry.lose(f"content_type, which is {kind}", "the one page is watched; --site watches a whole site")
    for key in monitor:
        if monitor[key] and key not in _MONITOR_KEYS:
            entry.lose(key[:50], _CONSEQUENCES.get(key, ""))
    return entry


def _unpacked(value: Any) -> dict[str, Any]:
    return (json.loads(value) if value and isinstance(value, str) else value) or {}


def _carry_config(entry: ImportedJob, config: dict[str, Any]) -> None:
    """`dynamic` needs no counterpart, since pagewatch finds out for itself whether a page needs a browser."""
    selections = config.get("selections") or []
    _carry_frames(entry, [frame for selection in selections for frame in selection.get("frames") or []])
    if any(selection.get("delay") for selection in selections):
        entry.lose("delay", "if the page needs the wait, give --step wait=SECONDS")
    regexp = config.get("regexp")
    if regexp.get("expr") if isinstance(regexp, dict) else regexp:
        entry.lose("regexp", "all of the selected text is watched")
    if config.get("dataAttr") not in (None, "text"):
        entry.lose("dataAttr", "the page's text is watched, not its markup")
    if lost := [key[:50] for key in config if config[key] and key not in _CONFIG_KEYS]:
        entry.lose(", ".join(lost))


def _carry_frames(entry: ImportedJob, frames: list[dict[str, Any]]) -> None:
    """The frame with index 0 is the page itself."""
    included = [part for frame in frames for part in frame.get("includes") or []]
    if any(frame.get("index") and frame.get("includes") for frame in frames):
        entry.lose("a selection inside a frame", "the whole page is watched")
    elif not all(map(_selector, included)):
        entry.lose("a selection by script", "the whole page is watched")
    else:
        select_parts(entry, list(map(_selector, included)), "the selection")
    for part in (part for frame in frames for part in frame.get("excludes") or []):
        ignore_selector(entry, _selector(part), f"the exclusion {str(part.get('expr'))[:100]}")
    fields = [field for part in included for field in part.get("fields") or []]
    if names := [str(field.get("name"))[:50] for field in fields if field.get("name") != "text"]:
        entry.lose(f"the selection's fields {', '.join(names)}", "its text and links are watched; see --field")


def _selector(part: dict[str, Any]) -> str:
    """Empty for a script."""
    expression = str(part.get("expr") or "").strip()
    return {"css": expression, "xpath": as_xpath(expression)}.get(part.get("type", "css"), "")


def _carry_schedule(entry: ImportedJob, schedule: dict[str, Any]) -> None:
    kind, parameters = schedule.get("type"), schedule.get("params") or {}
    if kind == "CRON" and parameters.get("expr"):
        entry.set(cron=parameters["expr"], timezone=parameters.get("tz"))
    elif kind == "INTERVAL" and float(parameters.get("interval") or _NEVER_SECONDS) >= _NEVER_SECONDS:
        entry.paused = True
        entry.notes.append("schedule: Distill never checked it, so the job is paused")
    elif kind == "INTERVAL":
        _carry_interval(entry, float(parameters["interval"]))
    elif kind == "RANDOM":
        _carry_interval(entry, (float(parameters["min"]) + float(parameters["max"])) / 2)
        entry.notes.append("schedule: the random interval is now its mean")
    elif kind == "LIVE":
        _carry_interval(entry, 0)
    elif kind:
        entry.lose(f"schedule {str(kind)[:50]}", "give --every or --cron")


def _carry_interval(entry: ImportedJob, seconds: float) -> None:
    entry.set(interval_seconds=min(max(round(seconds), MIN_INTERVAL_SECONDS), MAX_INTERVAL_SECONDS))
    if seconds < MIN_INTERVAL_SECONDS:
        entry.lose("schedule", f"the shortest interval is {MIN_INTERVAL_SECONDS} seconds")
