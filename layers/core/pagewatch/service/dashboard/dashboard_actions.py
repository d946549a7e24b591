"""The one entry point for the dashboard's own actions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pagewatch.domain.base import Struct
from pagewatch.domain.dashboard_api import ChangeOfJob, FindWatched, PickPart, ReadLimits, ReadRows, SeriesOfJob
from pagewatch.domain.watch_api import Compare, History, ListJobs, Preview
from pagewatch.engine import Engine
from pagewatch.errors import NotFound
from pagewatch.service.dashboard.change_places import places_of_change
from pagewatch.service.dashboard.diff_rows import drawn_comparison, drawn_history
from pagewatch.service.dashboard.form_input import read_limits, read_rows, whole_page
from pagewatch.service.dashboard.picking import clickable, pick
from pagewatch.service.dashboard.series import series
from pagewatch.service.dashboard.watched_addresses import find_watched
from pagewatch.service.jobs.control import list_by_last_change

_ACTIONS: dict[str, tuple[type[Struct], Callable[[Engine, Any], Struct]]] = {
    "clickable_page": (Preview, lambda engine, request: clickable(whole_page(engine, request).document)),
    "read_limits": (ReadLimits, read_limits),
    "read_rows": (ReadRows, lambda _, request: read_rows(request)),
    "pick": (PickPart, lambda _, request: pick(request)),
    "places": (ChangeOfJob, places_of_change),
    "history": (History, drawn_history),
    "compare": (Compare, drawn_comparison),
    "series": (SeriesOfJob, series),
    "find_watched": (FindWatched, find_watched),
    "list_by_last_change": (ListJobs, list_by_last_change),
}


def dashboard_action(engine: Engine, name: str, body: bytes) -> Struct:
    if name not in _ACTIONS:
        raise NotFound("The dashboard has no such action.")
    request, action = _ACTIONS[name]
    return action(engine, request.from_caller(body))
