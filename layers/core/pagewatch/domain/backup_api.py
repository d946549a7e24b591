"""The requests and answers of POST /v1/backup and POST /v1/restore."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from pagewatch.domain.base import Struct
from pagewatch.domain.watch_api import MAX_BATCH, JobId

BackupId = Annotated[str, Field(pattern=r"^bak_[0-9a-f]{24}$")]


class Totals(Struct):
    jobs: int = 0
    events: int = 0
    versions: int = 0
    owed: int = Field(0, description="Deliveries that have yet to arrive.")


class PartHeader(Struct):
    """The first line of each part of a backup."""

    backup_id: BackupId
    created_at: int
    format: int = Field(description="Of the stored data.")
    number: int = Field(ge=0, description="The first part is 0.")
    expected_jobs: int = Field(description="How many jobs there were when the backup began.")
    totals: Totals = Field(description="Of this part and all before it.")
    kinds: list[str] = Field(max_length=200, description="The kinds of row in this part and all before it.")
    next_cursor: str | None = Field(None, description="Left out of the last part.")


class BackupRequest(Struct):
    """The next part of a backup, which holds every secret. The parts, decoded and joined, are the backup's file."""

    cursor: str | None = Field(None, description="The next_cursor of the previous part's header.")


class BackupAnswer(Struct):
    header: PartHeader
    part_base64: str


class RestoreRequest(Struct):
    """Begin or resume a restore. Then send the same again with the part that next_part names, until there is none."""

    last_header: PartHeader = Field(description="The header of the file's last part.")
    replace: bool = Field(False, description="Delete a job that is here already, and put the backup's in its place.")
    job_ids: list[JobId] | None = Field(None, min_length=1, max_length=MAX_BATCH, description="Only these jobs.")
    part_base64: str | None = None


class RestoreReport(Struct):
    restored: int = 0
    kept: int = Field(0, description="Jobs that were here already, and were left as they are.")
    differing: int = Field(0, description="Jobs of which the backup has history or settings that are still not here.")
    differing_jobs: dict[str, str] = Field({}, description="By id, the names of the first 1,000 of those.")
    notes: list[str] = Field([], description="What needs attention before the restored jobs work as they did.")
    further_notes: int = Field(0, description="How many more there are.")


class RestoreAnswer(Struct):
    next_part: int | None = Field(None, description="Left out once the restore is complete.")
    report: RestoreReport
