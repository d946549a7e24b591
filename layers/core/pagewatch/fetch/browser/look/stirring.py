"""What follows from the elements that scripts/stirring.js has seen change by themselves. Pure."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pagewatch.fetch.browser.look.drafts import Draft, Drafts, file_of, files_of, name_of
from pagewatch.fetch.browser.look.tree import Node
from pagewatch.look.model import MAX_SLIDES, Part, Rect, key_of

Ways = Mapping[int, str]
"""By the browser's number for an element: whether it "moves", "flickers" or "swaps" its picture."""

_SMALLEST_SLIDE = 100
_MOSTLY_CUT_OFF = 50


class Slide(NamedTuple):
    url: str
    part: Part


def mark_stirring(drafts: list[Draft], ways: Ways) -> None:
    for draft in drafts if ways else []:
        node, fields = draft.node, draft.fields
        # A drawing is one part, whatever moves in it.
        inside = {ways.get(each.number, "") for each in _descendants(node)} if node.tag == "svg" else set()
        own = node if node.tag and not node.tag.startswith("::") else node.parent
        fields["flickers"] = any("flickers" in way for way in (*inside, ways.get(own.number if own else 0, "")))
        has_moving_child = fields["kind"] == "group" and any("moves" in ways.get(c.number, "") for c in node.children)
        fields["moves"] = _mover(node, ways) is not None or any(inside) or has_moving_child
        if fields["moves"] and fields["kind"] != "group":
            fields["colour"] = draft.unfaded


def slides_among(kept: list[Draft], drafts: Drafts, ways: Ways, area: Rect) -> list[Slide]:
    """A picture whose address a script keeps changing is left out, since its other files are not known."""
    pictures = [each for each in kept if each.files and not each.fields.get("rule")]
    nodes = [each.node for each in pictures if each.fields.get("moves") or each.fields["uncut"] < _MOSTLY_CUT_OFF]
    nodes += [node for node in drafts.unseen_pictures if _mover(node, ways)]
    numbers, slides = {draft: number for number, draft in enumerate(kept)}, dict[str, Slide]()
    for node in sorted(nodes, key=lambda node: node.index):
        stage, files = _stage(node, ways), files_of(node, node.style.background_image)
        if not (files and stage and stage.rect) or "swaps" in ways.get(node.number, "") or files[0] in slides:
            continue
        if max((node.rect or stage.rect)[2:]) < _SMALLEST_SLIDE:
            continue
        x, y, width, height = stage.rect
        anchor = drafts.anchor(Draft(stage, {"rect": stage.rect}))
        part = Part(
            kind="picture",
            rect=(x - area[0], y - area[1], width, height),
            words=name_of(node),
            file=file_of(node),
            anchor=numbers.get(anchor) if anchor else None,
            path=key_of(f"slides {drafts.path(stage)}"),
        )
        slides[files[0]] = Slide(files[0], part)
    return list(slides.values())[:MAX_SLIDES]


def _mover(node: Node | None, ways: Ways) -> Node | None:
    while node and "moves" not in ways.get(node.number, ""):
        node = node.parent
    return node


def _stage(slide: Node, ways: Ways) -> Node | None:
    """The box in which it is shown when its turn comes."""
    mover = _mover(slide, ways)
    node = (mover or slide).parent
    while node and not (node.rect and (mover or node.style.overflow_x != "visible")):
        node = node.parent
    return node


def _descendants(node: Node) -> Iterator[Node]:
    waiting = list(node.children)
    while waiting:
        yield (node := waiting.pop())
        waiting += node.children
