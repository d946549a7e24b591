"""Turn findings into the few lines that an alert gives: causes in place of their effects, and the like as one."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from pagewatch.domain.look import MAX_CHANGES, Box, VisualChange
from pagewatch.look.differences import Change
from pagewatch.look.findings import Finding
from pagewatch.look.model import Look, Rect, around, shared_area

_IN_A_SUMMARY = 3
_TOLD_SINGLY = 3
"""More parts than this that changed in the same way are told as one."""
_FEWEST_FOR_A_PAGE = 4
_WHOLE_PAGE = "The whole page"
_FIRST = ("styling", "covered", "broken", "unreadable", "overlap", "cut-off", "gone", "layout", "picture", "colour")


@dataclass
class Told:
    """One line of an alert."""

    near: str
    change: Change
    findings: list[Finding]
    summary: str = ""
    is_of_the_page: bool = False

    def __post_init__(self) -> None:
        change = self.change
        self.summary = self.summary or (
            f"{self.near} {change.phrase}" if change.phrase else f"{self.near}: {change.was} → {change.now}"
        )

    def visual(self, old: Look, new: Look) -> VisualChange:
        rects, before = [each.rect for each in self.findings], [each.old.rect for each in self.findings if each.old]
        if self.is_of_the_page:
            rects, before = [(0, 0, *new.size)], [(0, 0, *old.size)]
        return VisualChange(
            near=self.near,
            kind=self.change.kind,
            summary=self.summary,
            box=_box(around(rects), new),
            before_box=_box(around(before), old) if before else None,
        )


def tell(findings: list[Finding], old: Look, new: Look) -> list[Told]:
    """The most important first."""
    if whole := _of_the_whole_page(findings, old, new):
        return [whole]
    told, findings = _covers(findings, new)
    alike: dict[tuple[object, ...], list[Finding]] = defaultdict(list)
    for finding in _without_effects(findings):
        is_text = finding.part.kind == "text"
        states = finding.change.phrase or (finding.change.was, finding.change.now)
        alike[finding.change.kind, states, is_text].append(finding)
    for group in alike.values():
        told += _as_one(group, old, new)
    return sorted(told, key=lambda one: _FIRST.index(one.change.kind) if one.change.kind in _FIRST else len(_FIRST))


def summary_of(told: list[Told]) -> str:
    more = f"; and {len(told) - _IN_A_SUMMARY} more" if len(told) > _IN_A_SUMMARY else ""
    return "; ".join(one.summary for one in told[:_IN_A_SUMMARY]) + more


def as_texts(told: list[Told]) -> tuple[str, str]:
    """A line for each part as it was, and as it is, so that the alert has a diff."""
    told = told[:MAX_CHANGES]
    was = "\n".join(f"{one.near}: {one.change.was}" for one in told)
    return was, "\n".join(f"{one.near}: {one.change.now}" for one in told)


def _of_the_whole_page(findings: list[Finding], old: Look, new: Look) -> Told | None:
    if findings and old.shows_something and not new.shows_something and new.size[0] >= new.window[0]:
        return Told(_WHOLE_PAGE, Change("styling", "shown", "blank"), findings, "The page is blank", True)
    lost, found = _failed("style sheet", new, old), _failed("style sheet", old, new)
    texts = sum(part.kind == "text" for part in new.parts)
    restyled = sum(each.part.kind == "text" and each.change.kind in ("font", "colour") for each in findings)
    rebuilt = sum(each.part.kind != "text" and each.change.kind != "picture" for each in findings)
    is_restyled = restyled > texts / 2 and len(findings) >= _FEWEST_FOR_A_PAGE
    if findings and (lost or found) and (is_restyled or len(findings) >= _FEWEST_FOR_A_PAGE):
        if lost:
            summary = f"The page has lost {'its' if is_restyled else 'some of its'} styling: {lost} does not load"
            return Told(_WHOLE_PAGE, Change("styling", "styled", "unstyled"), findings, summary, True)
        return Told(
            _WHOLE_PAGE, Change("restored", "unstyled", "styled"), findings, "The page has its styling back", True
        )
    if not (is_restyled and rebuilt):
        return None
    boxes, had = (sum(part.kind == "box" for part in look.parts) for look in (new, old))
    if had >= _FEWEST_FOR_A_PAGE and boxes <= had / 4:
        return Told(
            _WHOLE_PAGE, Change("styling", "styled", "unstyled"), findings, "The page has lost its styling", True
        )
    background = next((each.change for each in findings if each.part.tag == "html"), None)
    if background is None and rebuilt < max(had, _FEWEST_FOR_A_PAGE) / 2:
        return None
    how = (
        f": its background went from {background.was} to {background.now}"
        if background and not background.phrase
        else ""
    )
    return Told(_WHOLE_PAGE, Change("styling", "as it was", "restyled"), findings, f"The page is restyled{how}", True)


def _failed(kind: str, look: Look, other: Look) -> str | None:
    """The name of a file that only `look` lacks."""
    return next((name for name, each in look.failed.items() if each == kind and name not in other.failed), None)


def _covers(findings: list[Finding], new: Look) -> tuple[list[Told], list[Finding]]:
    """What lies over the page, and the findings that it does not explain."""
    covers = [each for each in findings if each.change.kind == "covered" and each.old is None]
    if not covers:
        return [], findings
    rect = around([each.rect for each in covers])
    under = {each for each in findings if shared_area(each.rect, rect)}
    is_all = rect[2] * rect[3] >= 0.9 * new.window[0] * new.window[1]
    near = _WHOLE_PAGE if is_all else "Most of the page"
    return [Told(near, covers[0].change, covers)], [each for each in findings if each not in under]


def _without_effects(findings: list[Finding]) -> list[Finding]:
    """What has been laid out anew, or has come or gone, takes the parts in it along."""
    layouts = [each.rect for each in findings if each.change.kind == "layout" and each.old][:MAX_CHANGES]
    causes = [each for each in findings if each.change.kind == "appeared" and each.part.kind != "text"][:MAX_CHANGES]

    def is_effect(finding: Finding) -> bool:
        area = finding.rect[2] * finding.rect[3]
        if finding.change.kind in ("picture", "size"):
            return any(shared_area(finding.rect, rect) >= area for rect in layouts)
        if finding.change.kind == "appeared":
            larger = (cause.rect for cause in causes if cause.rect[2] * cause.rect[3] > area)
            return any(shared_area(finding.rect, rect) >= area for rect in larger)
        return False

    return [each for each in findings if not is_effect(each)]


def _as_one(group: list[Finding], old: Look, new: Look) -> list[Told]:
    change, is_text = group[0].change, group[0].part.kind == "text"
    sections: dict[str, list[Finding]] = defaultdict(list)
    for finding in group:
        sections[finding.heading].append(finding)
    if is_text and len(sections) > _TOLD_SINGLY:
        lost = _failed("font", new, old) if change.kind == "font" else None
        if lost:
            return [Told("The page's text", change, group, f"The page has lost its font: {lost} does not load")]
        return [Told(f"Text in {len(group)} places, from {group[0].near}", change, group)]
    told = []
    for heading, found in sections.items():
        if len(found) <= (1 if is_text else _TOLD_SINGLY):
            told += [Told(each.near, each.change, [each]) for each in found]
        elif is_text and heading:
            told.append(Told(f"{heading} › text", change, found))
        else:
            told.append(Told(f"{found[0].near} (and {len(found) - 1} more like it)", change, found))
    return told


def _box(rect: Rect, look: Look) -> Box:
    """It is kept inside the screenshot."""
    (x, y, width, height), (most_x, most_y) = rect, look.size
    left, top = min(max(x, 0), most_x - 1), min(max(y, 0), most_y - 1)
    right, bottom = min(max(x + width, left + 1), most_x), min(max(y + height, top + 1), most_y)
    return Box(x=left, y=top, width=right - left, height=bottom - top)
