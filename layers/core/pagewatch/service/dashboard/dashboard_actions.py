"""The one entry point for the dashboard's own actions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pagewatch.domain.base import Struct
from pagewatch.domain.dashboard_api import (
    ChangeOfJob,
    FindWatched,
    PageForSteps,
    PickPart,
    ReadLimits,
    ReadRows,
    SeriesOfJob,
    VersionsOfJob,
)
from pagewatch.domain.inbox_api import ListPages, Mark, ReadInbox, Tagged
from pagewatch.domain.roles import DASHBOARD_ROLES, LOCAL, Caller
from pagewatch.domain.watch_api import Compare, History, Preview
from pagewatch.engine import Engine
from pagewatch.errors import NotFound
from pagewatch.service.dashboard.change_places import places_of_change
from pagewatch.service.dashboard.destination_names import destination_names
from pagewatch.service.dashboard.diff_rows import drawn_comparison, drawn_history
from pagewatch.service.dashboard.form_input import (
    page_for_steps,
    preview_with_screenshot,
    read_limits,
    read_rows,
    whole_page,
)
from pagewatch.service.dashboard.inbox import inbox
from pagewatch.service.dashboard.page_list import attention, list_pages, tags
from pagewatch.service.dashboard.picking import clickable, pick
from pagewatch.service.dashboard.read_marks import mark
from pagewatch.service.dashboard.series import series
from pagewatch.service.dashboard.version_pictures import version_pictures
from pagewatch.service.dashboard.watched_addresses import find_watched

_ACTIONS: dict[str, tuple[type[Struct], Callable[[Engine, Any], Struct]]] = {
    "clickable_page": (Preview, lambda engine, request: clickable(whole_page(engine, request).document)),
    "page_for_steps": (PageForSteps, page_for_steps),
    "read_limits": (ReadLimits, read_limits),
    "read_rows": (ReadRows, lambda _, request: read_rows(request)),
    "pick": (PickPart, lambda _, request: pick(request)),
    "places": (ChangeOfJob, places_of_change),
    "history": (History, drawn_history),
    "compare": (Compare, drawn_comparison),
    "version_pictures": (VersionsOfJob, version_pictures),
    "preview": (Preview, preview_with_screenshot),
    "series": (SeriesOfJob, series),
    "destination_names": (Struct, lambda engine, _: destination_names(engine)),
    "find_watched": (FindWatched, find_watched),
    "list_pages": (ListPages, list_pages),
    "attention": (Tagged, attention),
    "tags": (Struct, lambda engine, _: tags(engine)),
}
_ACTIONS_OF_A_KEY: dict[str, tuple[type[Struct], Callable[[Engine, Any, str], Struct]]] = {
    "inbox": (ReadInbox, inbox),
    "mark": (Mark, mark),
}


def dashboard_action(engine: Engine, name: str, body: bytes, caller: Caller = LOCAL) -> Struct:
    if name not in _ACTIONS and name not in _ACTIONS_OF_A_KEY:
        raise NotFound("The dashboard has no such action.")
    caller.require(DASHBOARD_ROLES.get(name, "admin"), "This")
    if name in _ACTIONS_OF_A_KEY:
        request, action_of_key = _ACTIONS_OF_A_KEY[name]
        return action_of_key(engine, request.from_caller(body), caller.key_id)
    request, action = _ACTIONS[name]
    return action(engine, request.from_caller(body))
