"""Which kinds of row a backup carries. A test fails for a stored kind that is not named here."""

from __future__ import annotations

from pagewatch.domain.deliveries import Delivery, Destination, Receiver
from pagewatch.domain.read_marks import ReadMarks
from pagewatch.domain.recipients import Recipient
from pagewatch.domain.rows import FeedToken, HistoryEntry, Job, Row
from pagewatch.domain.site_rows import SITE_KINDS
from pagewatch.domain.team_rows import AuditRecord, KeyRing

OF_A_JOB: tuple[type[Row], ...] = (Job, HistoryEntry, Delivery, *SITE_KINDS)

OF_DESTINATIONS: tuple[type[Row], ...] = (Destination, Receiver, Recipient)
"""What jobs need in order to alert as they did, so these are restored even with only some of the jobs."""

OF_THE_DEPLOYMENT: tuple[type[Row], ...] = (FeedToken, ReadMarks, KeyRing, AuditRecord)

CARRIED = {kind.kind: kind for kind in (*OF_A_JOB, *OF_DESTINATIONS, *OF_THE_DEPLOYMENT)}

LEFT_OUT = {
    "sweep": "A restore makes one for each job.",
    "status": "It is about this deployment's scheduler and clock.",
    "sent": "It is about this deployment's queues.",
    "host": "It paces this deployment's requests to a host.",
    "restore": "It is the progress of a restore into this deployment.",
}


def is_job_id(owner: str) -> bool:
    """What jobs share is stored under ids that no job has."""
    return owner.startswith("job_")
