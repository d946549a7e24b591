"""Which look a job keeps, so that an accident of one load is not what later loads are compared with."""

from __future__ import annotations

from pagewatch.look.findings import Finding
from pagewatch.look.matching import Matching
from pagewatch.look.model import Look, Part

_OF_ITS_PLACE = ("anchor", "under", "path")


def to_keep(old: Look, new: Look, unsteady: list[Finding]) -> Look:
    """`new`, in which a part that was still loading, or that the next load showed otherwise, is as it was."""
    earlier = {id(each.new): each.old for each in unsteady if each.old and each.new}
    if any(part.state == "loading" for part in new.parts):
        pairs = ((old.parts[was], new.parts[now]) for was, now in Matching(old, new).to_new.items())
        earlier |= {id(now): was for was, now in pairs if now.state == "loading"}
    return new.but(parts=[_as_it_was(part, earlier.get(id(part))) for part in new.parts]) if earlier else new


def is_clearer(new: Look, *, than: Look) -> bool:
    """Whether it is worth storing although nothing has changed: it shows more, or more has been learnt."""
    return _loading(new) < _loading(than) or new.variants != than.variants


def _loading(look: Look) -> int:
    return sum(part.state == "loading" for part in look.parts)


def _as_it_was(part: Part, was: Part | None) -> Part:
    if was is None:
        return part
    return was.but(rect=(*part.rect[:2], *was.rect[2:]), **{name: getattr(part, name) for name in _OF_ITS_PLACE})
