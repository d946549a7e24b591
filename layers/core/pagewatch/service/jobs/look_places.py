"""The places that can be learnt from a change in how a page looks."""

from __future__ import annotations

from collections.abc import Iterator

from pagewatch.check.picture_change import is_picture, places_of_picture
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.places import Place
from pagewatch.domain.watch_api import PlaceView
from pagewatch.look.findings import are_comparable, find
from pagewatch.look.places import place_of
from pagewatch.look.telling import Told, tell


def places_of_look(was: PageSnapshot, now: PageSnapshot) -> Iterator[tuple[Place, PlaceView]]:
    """What happened to the whole page has no place, since the job would be blind with that one quiet."""
    if is_picture(was) and is_picture(now):
        for place, part in places_of_picture(was, now):
            yield place, PlaceView(id=place.id, description=place.description, sample=part.summary, box=part.box)
    old, new = was.look, now.look
    if not (old and new and are_comparable(old, new)):
        return
    for told in tell([each for each in find(old, new) if not each.rule], old, new):
        for finding in [] if told.is_of_the_page else told.findings:
            place, alone = place_of(finding), Told(finding.near, finding.change, [finding]).visual(old, new)
            yield place, PlaceView(id=place.id, description=place.description, sample=alone.summary, box=alone.box)
