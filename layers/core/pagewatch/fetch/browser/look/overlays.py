"""The noise that lies over a page, and must be hidden before the page can be seen. Pure."""

from __future__ import annotations

from pagewatch.fetch.browser.look.left_out import Choice
from pagewatch.fetch.browser.look.tree import Node
from pagewatch.look.model import shared_area

_MAX_HIDDEN = 40
_FILLS_THE_WINDOW = 0.8
_WITH_A_BACKDROP = ("consent", "widget", "ignored")


def overlays(nodes: list[Node], choice: Choice, window: tuple[int, int]) -> list[int]:
    """By the browser's numbers: what is left out and floats, and the backdrop that such a dialog brings."""
    hidden, has_dialog = [], False
    for node in nodes:
        if (rule := choice.left_out.get(node.number)) and (floating := _floating(node, nodes)):
            hidden.append(floating.number)
            has_dialog = has_dialog or (rule in _WITH_A_BACKDROP and bool(_texts(node, nodes)))
    backdrops = [node.number for node in nodes if has_dialog and _is_a_backdrop(node, nodes, window)]
    return [*backdrops, *hidden][:_MAX_HIDDEN]


def _floating(node: Node, nodes: list[Node]) -> Node | None:
    """The fixed box that holds it and no other text, or itself if it or something in it floats."""
    texts, outer, found = _texts(node, nodes), node.parent, None
    while outer and outer.tag != "body" and _texts(outer, nodes) == texts:
        found = outer if outer.style.position == "fixed" else found
        outer = outer.parent
    floats = node.style.position in ("absolute", "sticky") or any(
        each.style.position == "fixed" for each in nodes[node.index : node.after]
    )
    return found or (node if floats else None)


def _texts(node: Node, nodes: list[Node]) -> int:
    return sum(not each.tag and each.rect is not None for each in nodes[node.index : node.after])


def _is_a_backdrop(node: Node, nodes: list[Node], window: tuple[int, int]) -> bool:
    """It dims the page, where a defacement would hide it or say something."""
    style = node.style
    if style.position != "fixed" or not node.rect or style.background_image != "none":
        return False
    is_sheer = style.opacity != "1" or style.background_color.startswith("rgba") or "/" in style.background_color
    fills = shared_area(node.rect, (0, 0, *window)) >= _FILLS_THE_WINDOW * window[0] * window[1]
    return is_sheer and fills and not _texts(node, nodes)
