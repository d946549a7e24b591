"""The rule `per-request` for looks: what differs from one load to the next is no news, and its variants are kept."""

from __future__ import annotations

from pagewatch.look.differences import difference
from pagewatch.look.findings import Finding, find
from pagewatch.look.model import Look, Part, Variants

PER_REQUEST = "per-request"
MAX_PLACES, MAX_VARIANTS = 30, 12
_LOADS_FOR_A_PICTURE = 3
"""One of a handful of pictures often comes twice running by chance."""
FAULTS = ("broken", "restored", "covered", "unreadable", "overlap", "cut-off")
"""However often these come and go, they are never learnt."""


class Retrial:
    """Holds back the findings that further loads do not bear out."""

    def __init__(self, old: Look, findings: list[Finding]) -> None:
        self._old, self._findings = old, findings
        self._known = {each.place: each for each in old.variants}
        self._loads = 0
        for finding in self.news:
            known = self._known.get(finding.place)
            if (
                known
                and known.is_confirmed
                and finding.new
                and _can_vary(finding)
                and _is_among(finding.new, known.parts)
            ):
                finding.rule = PER_REQUEST

    @property
    def news(self) -> list[Finding]:
        return [each for each in self._findings if each.rule is None]

    @property
    def variants(self) -> list[Variants]:
        return list(self._known.values())[-MAX_PLACES:]

    def wants_a_load(self) -> bool:
        if not self._loads:
            return bool(self.news)
        doubted = [
            each for each in self.news if _can_vary(each) and (_may_be_random(each) or each.place in self._known)
        ]
        is_known = any(each.place in self._known for each in doubted)
        return bool(doubted) and self._loads < _LOADS_FOR_A_PICTURE + is_known

    def see(self, again: Look) -> bool:
        """Returns whether this load differs from the stored look at all."""
        self._loads += 1
        later: dict[str, list[Finding]] = {}
        for finding in find(self._old, again):
            later.setdefault(finding.place, []).append(finding)
        for finding in self.news:
            repeats = later.get(finding.place, [])
            if not any(_agree(finding, repeat) for repeat in repeats):
                finding.rule = PER_REQUEST
                if _can_vary(finding):
                    self._learn(finding.place, [finding.old, finding.new, *(repeat.new for repeat in repeats)])
        return bool(later)

    def _learn(self, place: str, seen: list[Part | None]) -> None:
        known = self._known.pop(place, None)
        parts = list(known.parts) if known else []
        for part in seen:
            if part and part.state == "shown" and not _is_among(part, parts):
                parts.append(part)
        # A light that goes from green to red and back twice is news both times. A third colour shows decoration.
        is_confirmed = len(parts) > 2 or (known is not None and all(part.kind == "picture" for part in parts))
        is_confirmed = is_confirmed and not all(map(_is_a_sign, parts))
        self._known[place] = Variants(place=place, parts=parts[-MAX_VARIANTS:], is_confirmed=is_confirmed)


def _is_a_sign(part: Part) -> bool:
    """A light or an icon may flap for good reasons, so its variants are put to the test each time."""
    return max(part.rect[2:]) <= 48


def _may_be_random(finding: Finding) -> bool:
    return finding.part.kind == "picture" and not _is_a_sign(finding.part)


def _can_vary(finding: Finding) -> bool:
    return finding.change.kind not in FAULTS


def _agree(one: Finding, other: Finding) -> bool:
    if one.change.kind != other.change.kind:
        return False
    return _look_alike(one.new, other.new) if one.new and other.new else one.new is other.new


def _is_among(part: Part, variants: list[Part]) -> bool:
    return any(_look_alike(part, variant) for variant in variants)


def _look_alike(one: Part, other: Part) -> bool:
    return difference(one, other) is None
