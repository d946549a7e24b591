"""Our own YAML: under `jobs`, each job's settings by their API names, and `defaults` that all of them share."""

from __future__ import annotations

from typing import Any

from pagewatch.domain.imported import ImportedFile, ImportedJob, check_count
from pagewatch.domain.spelling import seconds
from pagewatch.domain.watch_api import JobView
from pagewatch.errors import BadRequest
from pagewatch.transfer.changes import Settings

_SCHEDULE = ("interval_seconds", "cron", "timezone")
# These fields of a job are no settings. They are dropped, so that the output of `list --json` can be imported too.
_STATE_FIELDS = JobView.model_fields.keys() - {"url", "name", "tags", "selector", "notification", *_SCHEDULE}


def from_document(document: dict[str, Any] | list[Any], name: str) -> ImportedFile:
    parts = {"jobs": document} if isinstance(document, list) else document
    if unknown := [key for key in parts if key not in ("jobs", "defaults") and not str(key).startswith("x-")]:
        raise BadRequest(f'{name}: "{unknown[0]}" is unknown. The top level has jobs, and may have defaults.')
    jobs, defaults = parts["jobs"] or [], parts.get("defaults") or {}
    if not isinstance(jobs, list) or not isinstance(defaults, dict):
        raise BadRequest(f'{name}: jobs must be a list, with "- " before each job, and defaults a mapping.')
    check_count(len(jobs), name)
    return ImportedFile([_entry(f"job {number}", job, defaults) for number, job in enumerate(jobs, 1)], whole=True)


def _entry(place: str, job: Any, defaults: Settings) -> ImportedJob:
    job = {"url": job} if isinstance(job, str) else job
    if not isinstance(job, dict):
        return ImportedJob(place, fault="a job is a URL, or a mapping with url and its settings")
    try:
        shared, own = _in_api_terms(defaults), _in_api_terms(job)
    except BadRequest as error:
        return ImportedJob(place, {"url": job.get("url")}, fault=error.message)
    if own.get("interval_seconds") or own.get("cron"):
        # The job's own schedule replaces the default one, but its own cron line may still use the default time zone.
        replaced = ("interval_seconds", "cron") if own.get("cron") else _SCHEDULE
        shared = {name: value for name, value in shared.items() if name not in replaced}
    settings = {name: value for name, value in (shared | own).items() if value is not None}
    paused = settings.pop("paused", settings["status"] == "paused" if "status" in settings else None)
    kept = {name: value for name, value in settings.items() if name not in _STATE_FIELDS}
    entry = ImportedJob(place, kept, id=str(settings["id"]) if "id" in settings else None, paused=paused)
    if not isinstance(paused, bool | None):
        entry.fault = "paused: must be true or false"
    return entry


def _in_api_terms(job: Settings) -> Settings:
    settings = dict(job)
    if every := settings.pop("every", None):
        if "interval_seconds" in settings:
            raise BadRequest("give every or interval_seconds, not both")
        settings["interval_seconds"] = seconds(str(every))
    if isinstance(settings.get("tags"), str):
        settings["tags"] = [settings["tags"]]
    return settings
