"""Find the job that a name, a URL or the start of an id names."""

from __future__ import annotations

import re
from itertools import islice
from typing import TYPE_CHECKING

from pagewatch.domain.spelling import unquoted
from pagewatch.errors import BadRequest, NotFound
from pagewatch.lookup.interface import Interface

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import JobView

_ID_PREFIX = re.compile(r"(?:job_)?([0-9a-f]{4,60})")
JOBS_CONSIDERED = 1000  # A completion or a suggestion reads only the first page of the list.
_LEAST_SIMILARITY = 80  # Out of 100, for a name to be suggested.


def find_job(client: Client, reference: str, interface: Interface) -> JobView:
    """The one job with this id, name, URL or id prefix."""
    found = _with_id(client, reference) or _called(client, reference) or _with_id_prefix(client, reference)
    shown = _as_shown(reference)
    shown = _address(shown) if "://" in shown else shown
    if not found:
        advice = _suggestion(client, shown) or f"{interface.command('list')} shows them all."
        raise NotFound(f'No job has the id, name or URL "{shown[:200]}". {advice}')
    if len(found) > 1:
        choices = "".join(f"\n  {interface.outline(job)}" for job in found[:10])
        raise BadRequest(f'"{shown}" fits {len(found)} jobs. Give the id of one:{choices}', code="ambiguous_job")
    return found[0]


def find_deleted_job_id(client: Client, reference: str) -> str | None:
    """The id of the one job in the audit log with this URL or id prefix. The log does not hold jobs' names."""
    prefix, address = _ID_PREFIX.fullmatch(unquoted(reference)), _address(_as_shown(reference))
    found = {
        entry.job_id: None
        for entry in client.audit(limit=1000)
        if entry.job_id
        and ((prefix and entry.job_id.startswith(f"job_{prefix[1]}")) or (entry.url and _address(entry.url) == address))
    }
    if len(found) > 1:
        choices = ", ".join(islice(found, 10))
        raise BadRequest(f"That fits {len(found)} earlier jobs. Give the id of one: {choices}.", code="ambiguous_job")
    return next(iter(found), None)


def require_tag(client: Client, tag: str) -> None:
    """A mistyped tag is an error, so that it is not taken to mean that nothing has happened."""
    if not (tag and next(client.jobs(tag=tag), None)):
        raise NotFound(f'No job has the tag "{tag}".')


def _with_id(client: Client, reference: str) -> list[JobView]:
    job_id = unquoted(reference)
    if not (job_id.startswith("job_") and _ID_PREFIX.fullmatch(job_id)):
        return []
    try:
        return client.watch({"action": "get", "job_id": job_id}).jobs or []
    except NotFound:
        return []


def _called(client: Client, reference: str) -> list[JobView]:
    text = _as_shown(reference)
    names, address = {reference.strip().casefold(), unquoted(reference).casefold()}, _address(text)
    jobs = list(client.jobs(search=address[:200])) if address else []
    return (
        [job for job in jobs if job.name and job.name.casefold() in names]
        or [job for job in jobs if job.url == text]
        or [job for job in jobs if _address(job.url) == address]
    )


def _with_id_prefix(client: Client, reference: str) -> list[JobView]:
    prefix = _ID_PREFIX.fullmatch(unquoted(reference))
    return [job for job in client.jobs() if job.id.startswith(f"job_{prefix[1]}")] if prefix else []


def _as_shown(reference: str) -> str:
    """The reference with any secret masked, as it is in a job's URL."""
    from pagewatch.domain.request import mask_secrets

    try:
        return mask_secrets(unquoted(reference))
    except ValueError:  # It is a name that cannot be read as a URL.
        return unquoted(reference)


def _address(url: str) -> str:
    """A URL without the parts that people leave out when they type it."""
    return re.sub(r"(?i)^(?:https?://(?:[^/?#]*@)?)?(?:www\.)?", "", url).rstrip("/")


def _suggestion(client: Client, typed: str) -> str | None:
    """Suggest a similar name. It is never used unasked, because the command may be `delete`."""
    from rapidfuzz import fuzz, process

    jobs = islice(client.jobs(), JOBS_CONSIDERED)
    names = [name for job in jobs for name in (job.name, _address(job.url)) if name]
    for scorer in (fuzz.ratio, fuzz.partial_ratio):  # Look for a typo first, and then for a part of a name.
        if best := process.extractOne(
            typed, names, scorer=scorer, processor=str.casefold, score_cutoff=_LEAST_SIMILARITY
        ):
            name = " ".join(best[0].split())
            return f'Did you mean "{name}"?'
    return None
