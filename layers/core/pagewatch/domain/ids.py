"""The ids of jobs, events and blobs, and what can be read back from them."""

from __future__ import annotations

import hashlib
import json
import secrets

from pagewatch.domain.base import Json


def fingerprint(value: Json) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def job_id(identity: Json, attempt: int) -> str:
    """Two racing creates of the same thing aim at the same id, so only one makes a job."""
    return f"job_{fingerprint([identity, attempt])}"


def event_floor(sequence: int) -> str:
    """Sorts just below the id of a job's event with this number."""
    return f"evt_{sequence:010d}"


def event_id(sequence: int) -> str:
    return event_floor(sequence) + secrets.token_hex(8)


def event_sequence(event_id: str) -> int:
    return int(event_id[4:14])


def blob_name(prefix: str, now: int) -> str:
    return f"{prefix}_{now:013d}{secrets.token_hex(6)}"


def version_floor(at: int) -> str:
    """Sorts just below the names of the versions that were found at this time."""
    return f"ver_{max(at, 0):013d}"


def blob_time(name: str) -> int:
    return int(name.partition("_")[2][:13])
