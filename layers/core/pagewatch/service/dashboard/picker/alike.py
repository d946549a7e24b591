"""From one element that was clicked to the others of its kind."""

from __future__ import annotations

from itertools import takewhile

from pagewatch.extract.pages.layout import Layout
from pagewatch.extract.records.repeats import groups
from pagewatch.page.html.model import Element


def items_around(layout: Layout, element: Element) -> list[Element]:
    """The items of the nearest list that holds the element, or none if it is in no list."""
    path = {box for box in layout.boxes if box.element.holds(element) and box.tag != "td"}
    found = (group for group in groups(layout.boxes, among=path) if all(len(member) == 1 for member in group))
    by_own = {box: [member[0].element for member in group] for group in found for (box,) in group if box in path}
    lists = [(box.element, by_own[box]) for box in sorted(by_own, key=lambda box: -box.index)]
    if not lists:
        return []
    # Two paragraphs in a card are alike too, but an item has a link or several pieces of text.
    whole_items = (group for own, group in lists if own.links or len(own.texts) > 1)
    size = len(next(whole_items, lists[0][1]))
    # A title and the card around it are equally many, and the card is the item.
    return [group for _, group in lists if len(group) == size][-1]


def path_within(element: Element, items: list[Element]) -> list[Element]:
    """From below the item that holds the element down to the element. It is empty if no item holds it."""
    holders = {item for item in items if item.holds(element)}
    path = [*takewhile(lambda step: step not in holders, [element, *element.ancestors()])]
    return path[::-1] if holders else []


def counterparts(path: list[Element], items: list[Element]) -> list[Element]:
    """In each item that has one, the element that stands where the end of `path` stands in its own item."""
    found = items
    for step in path:
        assert step.parent is not None
        place = _alike_children(step.parent, step).index(step)
        found = [child for parent in found for child in _alike_children(parent, step)[place : place + 1]]
    return found


def _alike_children(parent: Element, example: Element) -> list[Element]:
    """Parts often add classes for their state or category, so a third of their classes in common is enough."""
    classes = set(example.get("class").split())
    same_tag = ((child, set(child.get("class").split())) for child in parent.children if child.tag == example.tag)
    return [child for child, own in same_tag if 3 * len(own & classes) >= len(own | classes)]
