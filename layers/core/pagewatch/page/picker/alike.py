"""From one element that was clicked to the others of its kind."""

from __future__ import annotations

from selectolax.lexbor import LexborNode

from pagewatch.markup.nodes import ancestors, texts_of

_ALWAYS_ALIKE = ("li", "tr", "article")
_LEAST_SHARED_CLASSES = 1 / 3
"""Of all the classes that two elements have between them. Items often add classes for their state or category."""


def items_around(node: LexborNode) -> list[LexborNode]:
    """The items of the nearest list that holds the element, or none if it is in no list."""
    path = [node, *ancestors(node)]
    if path[-1].parent is None:
        return []
    groups = _alike_along(path[::-1], [path[-1].parent])[::-1]
    lists = [(own, group) for own, group in zip(path, groups, strict=True) if len(group) > 1 and own.tag != "td"]
    if not lists:
        return []
    # Two paragraphs in a card are alike too, but an item has a link or several pieces of text.
    whole_items = (group for own, group in lists if own.css_first("a[href]") or len(texts_of(own)) > 1)
    size = len(next(whole_items, lists[0][1]))
    # A title and the card around it are equally many, and the card is the item.
    return [group for _, group in lists if len(group) == size][-1]


def path_within(node: LexborNode, items: list[LexborNode]) -> list[LexborNode]:
    """From the item that holds the element down to the element. It is empty if no item holds it."""
    item_ids, path = {item.mem_id for item in items}, []
    for step in [node, *ancestors(node)]:
        path.append(step)
        if step.mem_id in item_ids:
            return path[::-1]
    return []


def counterparts(path: list[LexborNode], items: list[LexborNode]) -> list[LexborNode]:
    """In each item that has one, the element that stands where the end of `path` stands in its own item."""
    found = items
    for step in path[1:]:
        assert step.parent is not None
        place = [child.mem_id for child in _alike_children(step.parent, step)].index(step.mem_id)
        found = [child for parent in found for child in _alike_children(parent, step)[place : place + 1]]
    return found


def _alike_along(path: list[LexborNode], parents: list[LexborNode]) -> list[list[LexborNode]]:
    """For each step down a path, all the elements that are reached by steps like it."""
    groups = []
    for step in path:
        parents = [child for parent in parents for child in _alike_children(parent, step)]
        groups.append(parents)
    return groups


def _alike_children(parent: LexborNode, model: LexborNode) -> list[LexborNode]:
    return [child for child in parent.iter() if child.tag == model.tag and _are_alike(child, model)]


def _are_alike(one: LexborNode, other: LexborNode) -> bool:
    first, second = (set((node.attributes.get("class") or "").split()) for node in (one, other))
    if first and second:
        return len(first & second) >= _LEAST_SHARED_CLASSES * len(first | second)
    return one.tag in _ALWAYS_ALIKE or (first == second and _id_stem(one) == _id_stem(other))


def _id_stem(node: LexborNode) -> str:
    """Items are often numbered, as in `post-17`."""
    return (node.attributes.get("id") or "").rstrip("0123456789")
