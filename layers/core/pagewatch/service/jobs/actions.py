"""The one entry point for an action on jobs."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from pagewatch.domain.roles import ADMIN_CHANGES, CHANGES, LOCAL, WATCH_ACCESS, Access, Caller
from pagewatch.domain.rows import Job
from pagewatch.domain.time import REQUEST_SECONDS, Deadline
from pagewatch.domain.watch_api import Feed, Simple, WatchAnswer, WatchRequest
from pagewatch.engine import Engine
from pagewatch.service.health import with_lateness
from pagewatch.service.jobs import control
from pagewatch.service.jobs.views import job_view
from pagewatch.service.team import audit, keys

Action = Callable[[Engine, Any], WatchAnswer]
ActionOfCaller = Callable[[Engine, Any, Caller], WatchAnswer]


def _fetching(action: Callable[[Engine, Any, Deadline], WatchAnswer]) -> Action:
    return lambda engine, request: action(engine, request, Deadline(REQUEST_SECONDS))


def _showing_job(action: Callable[[Engine, str], Job]) -> Action:
    def answer(engine: Engine, request: Simple) -> WatchAnswer:
        return WatchAnswer(jobs=[job_view(action(engine, request.job_id), engine.clock())])

    return answer


_SMALL_ACTIONS: dict[str, Action] = {
    "list": control.list_jobs,
    "get": _showing_job(Engine.job),
    "pause": _showing_job(control.pause),
    "resume": _showing_job(control.resume),
    "delete": _showing_job(control.delete),
    "rotate_secret": control.rotate_secret,
    "keys": lambda engine, _: keys.list_keys(engine),
    "revoke_key": keys.revoke_key,
    "audit": audit.audit,
}
_ACTIONS_OF_A_CALLER: dict[str, ActionOfCaller] = {
    "create_key": keys.create_key,
}


@cache
def _other_actions() -> dict[str, Action]:
    """Imported at first use, since the code that reads pages takes longer to load than a small action takes to run."""
    from pagewatch.service.jobs import edit, job_history, sending
    from pagewatch.service.jobs.activity import activity
    from pagewatch.service.jobs.check_now import check_now
    from pagewatch.service.jobs.create import create
    from pagewatch.service.jobs.destination_edit import update_destination
    from pagewatch.service.jobs.destination_list import list_destinations
    from pagewatch.service.jobs.dismiss import dismiss
    from pagewatch.service.jobs.pictures import pictures
    from pagewatch.service.jobs.site_pages import changed_pages, site_pages
    from pagewatch.service.public.period_brief import period_brief
    from pagewatch.service.public.share import share
    from pagewatch.service.records import versions
    from pagewatch.service.records.page_versions import page_versions

    return {
        "create": _fetching(create),
        "check": _fetching(check_now),
        "update": _fetching(edit.update),
        "preview": _fetching(edit.preview),
        "history": job_history.history,
        "site_pages": site_pages,
        "changed_pages": changed_pages,
        "page_versions": page_versions,
        "compare": versions.compare,
        "pictures": pictures,
        "test": lambda engine, request: sending.send_test(engine, request.job_id),
        "resend": sending.resend,
        "dismiss": _fetching(dismiss),
        "share": share,
        "brief": period_brief,
        "activity": activity,
        "destinations": list_destinations,
        "update_destination": _fetching(update_destination),
        "test_destination": sending.send_test_to_destination,
    }


@cache
def _other_actions_of_a_caller() -> dict[str, ActionOfCaller]:
    from pagewatch.service.jobs.atom_feed import feed_address
    from pagewatch.service.team.originals import version_for
    from pagewatch.service.team.review import review

    return {"feed": feed_address, "review": review, "version": version_for}


def permit(caller: Caller, action: str) -> Access:
    access = WATCH_ACCESS.get(action, ADMIN_CHANGES)
    caller.require(access.role, f'The action "{action}"')
    return access


def watch(engine: Engine, request: WatchRequest, caller: Caller = LOCAL) -> WatchAnswer:
    access = permit(caller, request.action)
    if isinstance(request, Feed) and request.rotate:
        access = CHANGES
        caller.require(access.role, "Replacing the feed's address")
    if access.is_audited:
        return audit.audited(engine, caller, request, lambda: _answer(engine, request, caller))
    return _answer(engine, request, caller)


def _answer(engine: Engine, request: WatchRequest, caller: Caller) -> WatchAnswer:
    if request.action in _ACTIONS_OF_A_CALLER:
        return _ACTIONS_OF_A_CALLER[request.action](engine, request, caller)
    if request.action not in _SMALL_ACTIONS and request.action in _other_actions_of_a_caller():
        return _other_actions_of_a_caller()[request.action](engine, request, caller)
    action = _SMALL_ACTIONS.get(request.action) or _other_actions()[request.action]
    answer = action(engine, request)
    return answer.but(jobs=with_lateness(engine, answer.jobs)) if answer.jobs else answer
