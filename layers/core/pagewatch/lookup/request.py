"""Turn an action that is written as it would be on the command line into one that the API takes."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime
from itertools import islice
from typing import Any

from pagewatch.client import Client
from pagewatch.domain.mail_address import is_meant_as_mail
from pagewatch.domain.spelling import days, seconds, target, whole_url
from pagewatch.domain.watch_api import ACTIONS, History, WatchAnswer
from pagewatch.errors import BadRequest
from pagewatch.lookup.destinations import destination_id
from pagewatch.lookup.digest_times import digest_line, local_zone
from pagewatch.lookup.events import event_type, events_between, find_event, read_span
from pagewatch.lookup.interface import Interface
from pagewatch.lookup.jobs import find_job, require_tag
from pagewatch.lookup.versions import find_version

Request = dict[str, Any]

_WHOLE_JOB_ID = re.compile(r"job_[0-9a-f]{16}")
_PERIOD = ("since", "until")
_VERSIONS = ("version", "before", "after")


def act(client: Client, typed: Request, interface: Interface) -> WatchAnswer:
    """Do the action. A value of the wrong type is passed on, for the API to refuse."""
    action = typed.get("action")
    if not isinstance(action, str) or action not in ACTIONS:
        return client.watch(typed)
    request = typed | {name: _spelt(name, typed[name], interface) for name in typed.keys() & _SPELLINGS}
    if action == "update_destination":
        request = _with_digest(request, interface)
    request |= _ids(client, request, interface)
    if action in ("version", "compare"):
        request = _with_versions(client, request, interface)
    if action == "history":
        return _history(client, request, interface)
    if action != "check":  # A check's `since` is an event.
        moments = zip(_PERIOD, _span(request, interface), strict=True)
        request |= {name: moment.isoformat() for name, moment in moments if moment}
    return client.watch(request)


def _ids(client: Client, request: Request, interface: Interface) -> Request:
    ids, job, destination = {}, request.get("job_id"), request.get("destination_id")
    if isinstance(job, str) and not _WHOLE_JOB_ID.fullmatch(job):
        ids["job_id"] = find_job(client, job, interface).id
    if isinstance(destination, str):
        ids["destination_id"] = destination_id(client, destination, interface)
    if isinstance(tag := request.get("tag"), str) and request["action"] in ("activity", "brief"):
        require_tag(client, tag)
    means_newest = request["action"] in ("resend", "dismiss", "share") and not (
        request.get("event_id") or request.get("undo")
    )
    if means_newest and isinstance(job, str):
        ids["event_id"] = find_event(client, find_job(client, ids.get("job_id", job), interface), None, interface).id
    return ids


def _with_versions(client: Client, request: Request, interface: Interface) -> Request:
    named = ({"before": "first"} if request["action"] == "compare" else {}) | {
        name: value for name in _VERSIONS if isinstance(value := request.get(name), str)
    }
    page = None if request.get("page") is None else str(request["page"])
    if page is not None:
        named.setdefault("after" if request["action"] == "compare" else "version", "current")
    if not (named and isinstance(request.get("job_id"), str)):
        return request
    job = find_job(client, request["job_id"], interface)
    return {name: value for name, value in request.items() if name != "page"} | {
        name: find_version(client, job, word, page, interface, or_first=name == "before")
        for name, word in named.items()
    }


def _span(request: Request, interface: Interface) -> tuple[datetime | None, datetime | None]:
    since, until = (None if request.get(name) is None else str(request[name]) for name in _PERIOD)
    return read_span(since, until, interface)


def _history(client: Client, typed: Request, interface: Interface) -> WatchAnswer:
    """The API's history takes no period, so one is applied here."""
    start, end = _span(typed, interface)
    request = {name: value for name, value in typed.items() if name not in _PERIOD}
    if not (start or end):
        return client.watch(request)
    asked = History.from_caller({name: value for name, value in request.items() if value is not None})
    found = events_between(client, asked.job_id, start, end, asked.types, asked.cursor)
    events = list(islice(found, asked.limit))
    return WatchAnswer(events=events, next_cursor=events[-1].id if next(found, None) else None)


def _spelt(name: str, value: Any, interface: Interface) -> Any:
    """The value, or each of its items, as the API spells it."""
    if isinstance(value, list):
        return [item if isinstance(item, list) else _spelt(name, item, interface) for item in value]
    if name == "notification" and isinstance(value, dict):
        return _with_digest(value, interface)
    try:
        return _SPELLINGS[name](value) if isinstance(value, str) else value
    except BadRequest as error:
        raise BadRequest(f"{name}: {error.message}") from None


def _with_digest(fields: Request, interface: Interface) -> Request:
    """Words such as "daily" mean this machine's time. A cron line is in UTC, as it is in the API."""
    if (
        not isinstance(typed := fields.get("digest"), str)
        or (line := digest_line(typed, interface.option("digest"))) == typed
    ):
        return fields
    return fields | {"digest": line, "timezone": fields.get("timezone") or local_zone()}


def _url(text: str) -> str:
    try:
        return whole_url(text)
    except BadRequest:
        raise BadRequest("this is not a web address. A host name with no dot needs http:// or https://.") from None


_SPELLINGS: dict[str, Callable[[str], Any]] = {
    "url": lambda text: text if is_meant_as_mail(text) else _url(text),
    "urls": _url,
    "interval_seconds": seconds,
    "overlap_seconds": seconds,
    "retention_days": days,
    "notification": lambda text: text if text == "inline" else target(text),
    "types": lambda text: event_type(text) or text,
}
