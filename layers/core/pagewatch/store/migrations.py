"""Bring a row from an earlier format up to the present one, as it is read. It is stored so at its next write."""

from __future__ import annotations

import zlib
from typing import Any

from pagewatch.domain.request import mask_secrets
from pagewatch.domain.time import DAY

_FAILURES_TO_ALERT_IN_FORMAT_1 = 3


def upgraded(kind: str, row: dict[str, Any], format: int) -> dict[str, Any]:
    if format == 1 and kind == "job":
        row["failing"] = row.get("failures", 0) >= _FAILURES_TO_ALERT_IN_FORMAT_1
        # Format 1 did not note who polls, so each job's inline changes are kept as if someone did.
        row["polled_at"] = row.get("last_check_at")
    if format <= 2 and kind == "job":
        _owe_a_trial_render(row)
    if format == 1 and kind == "entry":
        row["event"]["url"] = mask_secrets(row["event"]["url"])
    if format < 3 and kind == "job":
        (row.get("progress", {}).get("round") or {}).pop("canonical_elsewhere", None)
        if progress := row.get("progress"):  # A round that is under way has passed some of the pages.
            progress["listed_from_round"] = progress.get("rounds", 0) + (2 if progress.get("round") else 1)
    return row


def _owe_a_trial_render(job: dict[str, Any]) -> None:
    """Earlier formats guessed which pages to try. The trials are spread over a day, unless a warning stood."""
    is_urgent = job.pop("unwatched", None) or job.get("baseline", {}).get("browser_warning")
    if job.get("trial_render_at", 0) is not None:
        spread = zlib.crc32(job["job_id"].encode()) % DAY
        job["trial_render_at"] = 0 if is_urgent else job.get("last_check_at", 0) + spread
