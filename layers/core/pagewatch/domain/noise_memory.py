"""What a job has seen of its page's noise, without being told."""

from __future__ import annotations

from pagewatch.domain.base import Struct
from pagewatch.domain.places import Place
from pagewatch.domain.time import DAY

QUIET_CHANGES_A_DAY = 10
"""How many quiet changes in words history keeps."""


class NoiseMemory(Struct):
    varying: list[Place] = []
    """The places that have differed between two fetches a moment apart."""
    is_unconfirmed: bool = False
    """One of those has differed only once, which may have been its author at work."""
    lone_place: str | None = None
    """Names the one place in which the last alert had all its news."""
    lone_alerts: int = 0
    """How many alerts in a row that place alone has raised."""
    counted_since: int = 0
    quiet_changes: int = 0
    """How many quiet changes in words have been kept in the day from `counted_since`."""

    def is_at_its_limit(self, now: int) -> bool:
        return self.quiet_changes >= QUIET_CHANGES_A_DAY and self._is_same_day(now)

    def with_quiet_change(self, now: int) -> NoiseMemory:
        if self._is_same_day(now):
            return self.but(quiet_changes=self.quiet_changes + 1)
        return self.but(counted_since=now, quiet_changes=1)

    def with_alert(self, lone_place: str | None) -> NoiseMemory:
        earlier = self.lone_alerts if lone_place == self.lone_place else 0
        return self.but(lone_place=lone_place, lone_alerts=earlier + 1 if lone_place else 0)

    def is_known_to_be_steady(self, lone_place: str | None) -> bool:
        """A place that has stood still for a second fetch is fetched again after 1, 2, 4, 8 and so on of its alerts."""
        return lone_place is not None and lone_place == self.lone_place and self.lone_alerts.bit_count() > 1

    def _is_same_day(self, now: int) -> bool:
        return self.counted_since <= now < self.counted_since + DAY
