"""Keep a job's secrets from a viewer, where a site may repeat them in the parts of a version that are not masked."""

from __future__ import annotations

from pagewatch.domain.request import MASK
from pagewatch.domain.roles import Caller
from pagewatch.domain.watch_api import Version, WatchAnswer
from pagewatch.engine import Engine
from pagewatch.service.jobs.masking import sends_secrets
from pagewatch.service.records import versions


def version_for(engine: Engine, request: Version, caller: Caller) -> WatchAnswer:
    """A signed-in page's markup and headers can hold the job's key, or a token of its session."""
    answer = versions.version(engine, request)
    if caller.has("editor") or not answer.version:
        return answer
    # The job may have had another address then.
    if not (sends_secrets(engine.job(request.job_id).settings) or MASK in (answer.version.url or "")):
        return answer
    if request.raw or request.rendered:
        caller.require("editor", "The original of a page that is fetched with secrets")
    return answer.but(version=answer.version.but(headers=None))
