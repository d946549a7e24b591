"""The parts whose look a job's owner has dismissed."""

from __future__ import annotations

from collections.abc import Sequence

from pagewatch.domain.places import Place
from pagewatch.look.findings import Finding
from pagewatch.look.variants import FAULTS


def place_of(finding: Finding) -> Place:
    """That a picture is often replaced does not make it less of a fault if it breaks."""
    fault = _fault(finding)
    description = f"Whether {finding.near} {finding.change.phrase}" if fault else f"The look of {finding.near}"
    return Place(kind="look", description=description, before=finding.place, after=fault)


def is_dismissed(finding: Finding, places: Sequence[Place]) -> bool:
    known_by = ("look", finding.place, _fault(finding))
    return any((place.kind, place.before, place.after) == known_by for place in places)


def _fault(finding: Finding) -> str:
    return "fault" if finding.change.kind in FAULTS else ""
