"""Match a file's entries with the jobs that exist, and decide what each one needs. There is no I/O here."""

from __future__ import annotations

import json
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pagewatch.domain.imported import ImportedFile, ImportedJob
from pagewatch.domain.job import INLINE, JobSettings, Target
from pagewatch.domain.places import MAX_PLACES, Place
from pagewatch.domain.request import MASK, mask_secrets
from pagewatch.domain.spelling import whole_url
from pagewatch.domain.watch_api import JobView
from pagewatch.errors import BadRequest
from pagewatch.reading.read import validate_text_settings
from pagewatch.service.jobs.masking import masked_settings, refuse_masks
from pagewatch.transfer.changes import Settings, edits, scheduled

Overlay = Callable[[Settings], Settings]

_WHAT_IS_READ = ("selector", "schema", "fields", "records", "prompt", "site")
_ADDED_TO = {"tags", "notification", "headers", "cookies", "ignore", "site"}
"""An entry that does not name its job adds to these, so that nobody stops getting alerts and no login is lost."""


@dataclass
class Step:
    """What one entry needs. "reapply" sends only secrets, which cannot be read back to be compared."""

    label: str
    notes: list[str]
    action: Literal["create", "update", "reapply", "keep", "skip", "delete"] = "create"
    job_id: str | None = None
    send: Settings = field(default_factory=dict)
    paused: bool | None = None
    """None where the job needs neither pausing nor resuming."""
    changed: list[str] = field(default_factory=list)
    has_more: bool = False
    """The job has settings that its entry lacks, and keeps them."""
    webhook_secret: str | None = None
    destination_secrets: dict[str, str] | None = None

    def skip(self, reason: str) -> None:
        self.action = "skip"
        self.notes.append(reason)

    def plain(self) -> dict[str, Any]:
        names = "label", "action", "job_id", "changed", "notes", "webhook_secret", "destination_secrets"
        return {name: getattr(self, name) for name in names if getattr(self, name)}


@dataclass
class _Candidate:
    entry: ImportedJob
    step: Step
    wanted: JobSettings
    masked: Settings
    job: JobView | None = None


def plan(source: ImportedFile, jobs: Sequence[JobView], overlay: Overlay) -> list[Step]:
    """One step for each entry. `overlay` lays the command's own settings over those of each job."""
    steps = [Step(_label(entry), entry.notes, paused=entry.paused or None) for entry in source.entries]
    candidates: dict[str, _Candidate] = {}
    for entry, step in zip(source.entries, steps, strict=True):
        try:
            wanted = _wanted(entry, overlay)
        except BadRequest as error:
            step.skip(error.message)
            continue
        key = f"{wanted.model_dump_json()} {entry.id if (entry.id or '').startswith('job_') else ''}"
        first = candidates.setdefault(key, _Candidate(entry, step, wanted, _masked(wanted)))
        if first.step is not step:
            step.action, step.paused = "keep", None
            step.notes.append(f"the same as {first.entry.place}")
    _match(list(candidates.values()), [job for job in jobs if not job.watcher], source.whole)
    for candidate in candidates.values():
        try:
            _decide(candidate, source.whole, overlay)
        except BadRequest as error:
            candidate.step.skip(error.message)
    return steps


def _label(entry: ImportedJob) -> str:
    try:
        url = mask_secrets(whole_url(entry.settings["url"]))
    except (KeyError, AttributeError, ValueError, BadRequest):
        url = ""
    return " ".join(filter(None, [f"{entry.place}:", str(entry.settings.get("name") or "")[:200], url[:200]]))


def _wanted(entry: ImportedJob, overlay: Overlay) -> JobSettings:
    if entry.fault:
        raise BadRequest(entry.fault)
    if isinstance(url := entry.settings.get("url"), str):
        entry.settings["url"] = whole_url(url)
    JobSettings.from_caller(entry.settings)  # The overlay relies on each setting's type, so they are checked first.
    settings = JobSettings.from_caller(scheduled(overlay(entry.settings)))
    validate_text_settings(settings)
    return settings


def _match(candidates: list[_Candidate], jobs: list[JobView], whole: bool) -> None:
    """Match by id, and then by URL together with all settings, the name or what is read. A job matches only once."""
    free = {job.id: job for job in jobs}
    for candidate in candidates:
        candidate.job = free.pop(candidate.entry.id or "", None)
    comparisons: list[Callable[[Settings], Hashable]] = [
        lambda settings: json.dumps(settings | {"dismissed": None}, sort_keys=True),
        lambda settings: settings.get("name"),
        lambda settings: json.dumps([settings.get(name) for name in _WHAT_IS_READ], sort_keys=True),
    ]
    for key_of in comparisons:
        _match_by(candidates, free, key_of)
    if not whole:  # A bare URL in a list is already watched by a job that has been refined since.
        _match_by([each for each in candidates if not each.masked.keys() & _WHAT_IS_READ], free, lambda _: True)


def _match_by(candidates: list[_Candidate], free: dict[str, JobView], key_of: Callable[[Settings], Hashable]) -> None:
    unmatched = [candidate for candidate in candidates if not candidate.job]
    urls = {candidate.masked["url"] for candidate in unmatched}
    alike: dict[Hashable, deque[str]] = defaultdict(deque)
    for job in free.values():
        if job.url in urls and (key := key_of(_current(job))):
            alike[job.url, key].append(job.id)
    for candidate in unmatched if alike else ():
        if ids := alike.get((candidate.masked["url"], key_of(candidate.masked))):
            candidate.job = free.pop(ids.popleft())


def _decide(candidate: _Candidate, whole: bool, overlay: Overlay) -> None:
    entry, step, wanted, job = candidate.entry, candidate.step, candidate.wanted, candidate.job
    if job is None:
        refuse_masks(wanted)
        step.send = wanted.options() | {"url": wanted.url}
        return
    current, paused = _current(job), entry.paused
    # A file takes settings away only from a job that it names, never from one that merely looks like its entry.
    if whole and (entry.id == job.id or (job.name is not None and job.name == wanted.name)):
        paused = bool(paused)
    else:
        wanted = _laid_over(current, candidate, overlay)
        if whole and (kept := _kept(wanted, candidate, job)):
            # With the entry's name, the job would lose all this at the next import.
            kept += ["its name"] if wanted.name != job.name else []
            wanted, step.has_more = wanted.but(name=job.name), True
            step.notes.append(f"keeps {', '.join(kept)}; give the entry `id: {job.id}` to make the job match it")
    wanted = _with_what_was_learnt(wanted, candidate, current, whole)
    step.changed = sorted(edits(current, _masked(wanted)))
    values = wanted.options() | {"url": wanted.url}
    step.send = {name: values.get(name) for name in (*step.changed, *_secrets_given(wanted))}
    step.job_id, step.paused = job.id, None if paused in (None, job.status == "paused") else paused
    step.changed += [] if step.paused is None else ["paused"]
    step.action = "update" if step.changed else "reapply" if step.send else "keep"


def _with_what_was_learnt(wanted: JobSettings, candidate: _Candidate, current: Settings, whole: bool) -> JobSettings:
    """A file adds places and takes none away: it may be older than a dismissal, which could not be made again."""
    learnt = {place.id: place for place in map(Place.model_validate, current.get("dismissed", []))}
    given = {place.id: place for place in candidate.wanted.dismissed}
    if (lacking := len(learnt.keys() - given.keys())) and whole:
        places = "1 place" if lacking == 1 else f"{lacking} places"
        candidate.step.notes.append(f'keeps {places} marked as "Not a change" that the file lacks')
    if len(learnt | given) > MAX_PLACES:
        raise BadRequest(
            f"dismissed: with the job's own, these are more than the {MAX_PLACES} places that it can learn"
        )
    return wanted.but(dismissed=list((learnt | given).values()))


def _laid_over(current: Settings, candidate: _Candidate, overlay: Overlay) -> JobSettings:
    """The job's own settings, with the entry's and the command's laid over them."""
    given = candidate.entry.settings
    replaced = ["interval_seconds"] if "cron" in given else ["cron", "timezone"] if "interval_seconds" in given else []
    replaced += ["steps"] if candidate.wanted.steps else []  # Otherwise --step would add its step at each import.
    merged = {name: value for name, value in current.items() if name not in replaced} | given
    for name in _ADDED_TO & current.keys() & given.keys():
        merged[name] = _added(current[name], given[name], name)
    return JobSettings.from_caller(overlay(merged))


def _added(old: Any, new: Any, name: str) -> Any:
    if isinstance(old, list):
        return _distinct(old + _listed(new))
    if not isinstance(old, dict):
        return new
    if name == "headers":
        old = {header: value for header, value in old.items() if header.lower() not in map(str.lower, new)}
    parts = {} if new is True else new  # As in `site: true`.
    return parts if parts is False else old | {part: _added(old.get(part), parts[part], "") for part in parts}


def _kept(merged: JobSettings, candidate: _Candidate, job: JobView) -> list[str]:
    """What the job keeps that an entry which named it would take away."""
    kept = sorted(edits(_masked(merged), candidate.masked).keys() - {"name", "dismissed"})
    return kept + (["paused"] if job.status == "paused" and candidate.entry.paused is None else [])


def _current(job: JobView) -> Settings:
    return job.settings() | {"notification": _listed(job.notification)}


def _masked(settings: JobSettings) -> Settings:
    """The settings as the API would show them, to compare with `_current`. A target that is a mask stays as it is."""
    masked = masked_settings(settings)
    targets = [
        (to.plain() if to.has_options else to.url) if _is_mask(to) else label
        for to, label in zip(settings.notification, _listed(masked["notification"]), strict=True)
    ]
    return masked | {"notification": _distinct(targets)}


def _is_mask(target: Target) -> bool:
    return f"/{MASK}" in (target.url or "")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, INLINE) else [value]


def _distinct(items: list[Any]) -> list[Any]:
    return [item for at, item in enumerate(items) if item not in items[:at]]


def _secrets_given(settings: JobSettings) -> list[str]:
    options = settings.options()
    names = [name for name in ("headers", "cookies", "basic_auth") if set(options.get(name, {}).values()) - {MASK}]
    names += ["body"] if settings.body not in (None, MASK) else []
    has_secret_address = any(mask_secrets(step.goto) != step.goto for step in settings.steps if step.goto)
    has_typed_value = any(step.value not in (None, MASK) for step in settings.steps)
    names += ["steps"] if has_secret_address or has_typed_value else []
    names += ["url"] if mask_secrets(settings.url) != settings.url else []
    return names + (["notification"] if any(to.webhook and not _is_mask(to) for to in settings.notification) else [])
