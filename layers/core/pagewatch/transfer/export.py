"""Jobs as YAML that can be imported, and as CSV for a spreadsheet."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import yaml

from pagewatch.domain.job import INLINE
from pagewatch.domain.job_table import COLUMNS, as_text
from pagewatch.domain.spelling import duration
from pagewatch.domain.watch_api import JobView

_USUAL_COLUMNS = ("id", "url", "name", "tags", "every", "cron", "selector", "status", "error")


def as_yaml(jobs: Iterable[JobView]) -> str:
    """Only settings are written, and no state, so that the file changes only when someone changes a job."""
    document = {"jobs": [_described(job) for job in jobs]}
    return yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=1_000_000)


def _described(job: JobView) -> dict[str, Any]:
    settings = job.settings()
    interval = settings.pop("interval_seconds", None)
    if settings["notification"] == INLINE:
        del settings["notification"]
    first = {"id": job.id, "name": job.name, "url": job.url, "every": interval and duration(interval)}
    paused = {"paused": True} if job.status == "paused" else {}
    return {name: value for name, value in first.items() if value} | settings | paused


def as_csv(jobs: Sequence[JobView]) -> str:
    """After the usual columns comes one for each further plain setting that some job has."""
    settings = [job.settings() for job in jobs]
    further = [name for name in COLUMNS if name not in _USUAL_COLUMNS and any(name in each for each in settings)]
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow([*_USUAL_COLUMNS, *further])
    for job in jobs:
        cells = job.plain() | {"every": duration(job.interval_seconds or 0), "tags": ", ".join(job.tags or [])}
        values = (cells.get(name, "") for name in (*_USUAL_COLUMNS, *further))
        writer.writerow([as_text("\n".join(value) if isinstance(value, list) else str(value)) for value in values])
    return file.getvalue()
