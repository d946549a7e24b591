"""Everything that differs between two looks of a page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pagewatch.look import colours
from pagewatch.look.differences import Change, difference, recoloured_text, stands_out
from pagewatch.look.matching import Matching
from pagewatch.look.model import OUTSIDE, Look, Part, Rect, shared_area
from pagewatch.look.naming import Names, short
from pagewatch.look.slides import replaced_slides

MOVING = "moving"
_FEWEST_STRIPES = 2
_WIDER = 1.1


@dataclass(eq=False)
class Finding:
    change: Change
    near: str
    heading: str
    place: str
    """Names the part from check to check."""
    old: Part | None
    new: Part | None
    rect: Rect
    """In the new look."""
    rule: str | None = None
    """The noise rule that keeps it from alerting."""

    @property
    def part(self) -> Part:
        part = self.new or self.old
        assert part
        return part


def are_comparable(old: Look, new: Look) -> bool:
    return (old.recipe, old.browser) == (new.recipe, new.browser)


def find(old: Look, new: Look) -> list[Finding]:
    """In the order of the page. Words that came or went are left to the comparison of texts."""
    if (old.parts, old.slides, old.size) == (new.parts, new.slides, new.size):
        return []
    return sorted(_Finder(old, new).findings(), key=lambda finding: (finding.rect[1], finding.rect[0]))


class _Finder:
    def __init__(self, old: Look, new: Look) -> None:
        self._old, self._new = old, new
        self._matching = Matching(old, new)
        self._old_names, self._new_names = Names(old), Names(new)

    def findings(self) -> Iterator[Finding]:
        matching = self._matching
        yield from self._without_stripes([*self._changed(), *self._come(), *self._gone()])
        yield from self._slides()
        window = self._new.window[0]
        if self._old.size[0] <= window and self._new.size[0] > _WIDER * window and matching.to_new:
            change = Change("layout", "fits the window", "wider than the window", "is wider than the window")
            whole = Part(kind="group", rect=(0, 0, *self._new.size))
            yield Finding(change, "The page", "", "width", None, whole, whole.rect)

    def _changed(self) -> Iterator[Finding]:
        for was, now in self._matching.to_new.items():
            old, new = self._old.parts[was], self._new.parts[now]
            if new.rule == OUTSIDE:
                continue
            if change := self._covering(old, new) or difference(old, new):
                yield self._finding(change, was, now)
            elif (old.moves or new.moves) and new.kind == "picture" and old.uncut != new.uncut and new.uncut > 50:
                yield self._finding(Change("picture", "waiting", "shown", "has its turn"), was, now, MOVING)
        for was, now in self._matching.reworded():
            if change := recoloured_text(self._old.parts[was], self._new.parts[now]):
                yield self._finding(change, was, now)

    def _slides(self) -> Iterator[Finding]:
        pairs = ((self._old.parts[was], self._new.parts[now]) for was, now in self._matching.to_new.items())
        in_view = {new.source for old, new in pairs if old.grid and new.grid and not (old.moves or new.moves)}
        for old, new in replaced_slides(self._old.slides, self._new.slides):
            if new.source in in_view:
                continue
            beside = None if new.anchor is None else self._new.parts[new.anchor].words
            near = f"Slide '{short(new.words)}'" if new.words else f"{short(beside)} › slide" if beside else "A slide"
            yield Finding(
                Change("picture", "as it was", "changed", "has changed"), near, "", new.path, old, new, new.rect
            )

    def _covering(self, old: Part, new: Part) -> Change | None:
        """A bar that is fixed to the window covers other text after any shift, and a clear picture hides nothing."""
        if new.under is None or old.under is not None or old.contrast is None or old.moves or new.moves:
            return None
        cover, was = self._new.parts[new.under], self._matching.to_old.get(new.under)
        is_as_it_was = was is not None and cover.is_fixed and self._old.parts[was].rect[3] * 1.5 >= cover.rect[3]
        if is_as_it_was or cover.moves or cover.rule not in (None, OUTSIDE) or old.ink / 2 <= new.ink <= 2 * old.ink:
            return None
        return Change("covered", "in view", "covered", "is covered")

    def _come(self) -> Iterator[Finding]:
        shown = Counter(self._old.hidden) - Counter(self._new.hidden)
        for number in self._matching.come():
            part = self._new.parts[number]
            if self._covers_the_window(part):
                yield self._finding(Change("covered", "in view", "covered", "is covered"), None, number)
            elif self._counts(part, shown, is_old=False):
                change = Change("appeared", "not there", "shown", "has appeared")
                if part.state == "broken":
                    change = Change("broken", "not there", "broken", "is broken")
                elif part.kind == "box" and part.holds_text:
                    change = difference(_unpainted(part), part) or change
                yield self._finding(change, None, number)

    def _gone(self) -> Iterator[Finding]:
        hidden = Counter(self._new.hidden) - Counter(self._old.hidden)
        for number in self._matching.gone():
            part = self._old.parts[number]
            if self._counts(part, hidden, is_old=True) and part.state == "shown":
                change = Change("gone", "shown", "gone", "is hidden" if part.kind == "text" else "has gone")
                if part.kind == "box" and part.holds_text:
                    change = difference(part, _unpainted(part)) or change
                yield self._finding(change, number, None)

    def _covers_the_window(self, part: Part) -> bool:
        width, height = self._new.window
        if part.kind not in ("box", "picture") or part.moves or part.rule not in (None, OUTSIDE):
            return False
        if part.rule == OUTSIDE or not (part.is_fixed or not part.holds_text):
            return False
        if shared_area(part.rect, (0, 0, width, height)) < width * height / 2:
            return False
        return any(self._is_dimmed(was, now, part) for was, now in self._matching.to_new.items())

    def _is_dimmed(self, was: int, now: int, cover: Part) -> bool:
        old, new = self._old.parts[was], self._new.parts[now]
        if old.contrast is None or new.contrast is None or not shared_area(new.rect, cover.rect):
            return False
        return (new.under is not None and old.under is None) or new.contrast < 0.75 * old.contrast

    def _counts(self, part: Part, toggled: Counter[str], *, is_old: bool) -> bool:
        """Whether a part that only one look has is more than what comes and goes with the words around it."""
        if part.moves or part.flickers or part.rule or part.state == "loading" or not stands_out(part):
            return False
        if part.is_written:
            return part.key in toggled
        if part.kind == "box" and not (part.colour and part.behind and _is_filled(part)):
            return self._matching.has_steady_anchor(part, is_old=is_old) and bool(difference(_unpainted(part), part))
        return self._matching.has_steady_anchor(part, is_old=is_old) and not self._follows_its_text(part, is_old)

    def _follows_its_text(self, part: Part, is_old: bool) -> bool:
        """A line between items, or a sign before each, comes and goes with an item next to it."""
        is_line = part.kind == "box" and min(part.rect[2:]) <= 2
        if not (is_line or (part.kind == "text" and len(part.words) == 1)) or part.anchor is None:
            return False
        parts, matched = (
            (self._old.parts, self._matching.to_new) if is_old else (self._new.parts, self._matching.to_old)
        )
        nearby = range(max(part.anchor - 6, 0), min(part.anchor + 7, len(parts)))
        return any(parts[n].is_written and n not in matched for n in nearby)

    def _without_stripes(self, findings: list[Finding]) -> list[Finding]:
        """One more row makes every later row of a striped table take the other colour."""
        rows = [each for each in findings if each.change.kind == "colour" and each.part.kind == "box"]
        rows = [each for each in rows if each.part.holds_text and each.part.tag in ("tr", "td", "th", "li", "div")]
        counts = Counter((each.change.was, each.change.now) for each in rows)
        are_rows_new = any(self._new.parts[n].kind == "text" for n in self._matching.come()) or any(
            self._old.parts[n].kind == "text" for n in self._matching.gone()
        )
        stripes = {
            each
            for each in rows
            if are_rows_new
            and counts[each.change.now, each.change.was]
            and counts[each.change.now, each.change.was] + counts[each.change.was, each.change.now] > _FEWEST_STRIPES
        }
        return [each for each in findings if each not in stripes]

    def _finding(self, change: Change, was: int | None, now: int | None, rule: str | None = None) -> Finding:
        old, new = None if was is None else self._old.parts[was], None if now is None else self._new.parts[now]
        names, number = (self._old_names, was) if now is None else (self._new_names, now)
        part = new or old
        assert part and number is not None
        place = names.place(number, by_words=self._matching.has_steady_anchor(part, is_old=new is None))
        rect = new.rect if new else self._where_it_would_be(number)
        return Finding(change, names.near(number), names.heading(number), place, old, new, rect, rule or part.rule)

    def _where_it_would_be(self, was: int) -> Rect:
        """It has moved as far as the last text before it."""
        x, y, width, height = self._old.parts[was].rect
        to_new = self._matching.to_new
        earlier = next((n for n in range(was, -1, -1) if n in to_new and self._old.parts[n].kind == "text"), None)
        moved = 0 if earlier is None else self._new.parts[to_new[earlier]].rect[1] - self._old.parts[earlier].rect[1]
        return x, y + moved, width, height


def _unpainted(box: Part) -> Part:
    return box.but(colour=box.behind, borders=[], grid=None, seen=None)


def _is_filled(box: Part) -> bool:
    assert box.colour and box.behind
    return colours.distance(box.colour, box.behind) > colours.NOTICEABLE
