"""The browser's snapshot of a page as a list of nodes, each with its box and styles, and with frames in place."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from math import floor
from typing import NamedTuple

from pagewatch.domain.base import Json
from pagewatch.look.model import Rect

_ELEMENT, _TEXT = 1, 3
_NEVER_SHOWN = {"head", "script", "style", "noscript", "template", "option", "title", "::first-letter"}


class Style(NamedTuple):
    """The computed styles that a look needs."""

    display: str = ""
    position: str = "static"
    visibility: str = "visible"
    opacity: str = "1"
    overflow_x: str = "visible"
    overflow_y: str = "visible"
    color: str = ""
    background_color: str = ""
    background_image: str = "none"
    background_position: str = ""
    background_size: str = ""
    background_clip: str = ""
    mask_image: str = "none"
    border_width: str = "0px"
    border_color: str = ""
    box_shadow: str = "none"
    outline: str = ""
    font_family: str = ""
    font_size: str = "0px"
    font_weight: str = "400"
    font_style: str = "normal"
    text_decoration_line: str = "none"
    text_transform: str = "none"
    filter: str = "none"
    backdrop_filter: str = "none"
    mix_blend_mode: str = "normal"
    clip_path: str = "none"
    transform: str = "none"
    rotate: str = "none"
    scale: str = "none"
    object_fit: str = ""
    object_position: str = ""


STYLES = ["-webkit-text-fill-color" if name == "color" else name.replace("_", "-") for name in Style._fields]
"""Letters are filled with `color` unless a page says otherwise."""
_UNSTYLED = Style()


@dataclass(slots=True, eq=False)
class Node:
    index: int
    parent: Node | None
    number: int
    """The browser's own."""
    tag: str
    """Empty for text."""
    attributes: dict[str, str] = field(default_factory=dict)
    style: Style = _UNSTYLED
    rect: Rect | None = None
    """None if it is not laid out."""
    order: tuple[int, ...] = ()
    """What is greater is painted later."""
    text: str = ""
    lines: list[Rect] = field(default_factory=list)
    picture: str = ""
    """The address that an `img` shows."""
    frame_url: str = ""
    after: int = 0
    """It and its descendants are the nodes from `index` up to this."""
    children: list[Node] = field(default_factory=list)


def nodes_of(snapshot: Json) -> list[Node]:
    """In document order. `snapshot` is the result of DOMSnapshot.captureSnapshot, with STYLES and the paint order."""
    nodes: list[Node] = []
    top = _Document(snapshot, 0, (0, 0), ())
    stack: list[tuple[_Document, int, Node | None]] = [(top, child, None) for child in top.children[0]]
    while stack:
        document, index, parent = stack.pop()
        if (node := document.node(index, len(nodes), parent)) is None:
            continue
        nodes.append(node)
        if parent:
            parent.children.append(node)
        if index in document.frames and node.rect:
            document = _Document(snapshot, document.frames[index], node.rect[:2], node.order)
            node.frame_url, index = document.url, 0
        stack += [(document, child, node) for child in reversed(document.children[index])]
    for node in reversed(nodes):
        node.after = node.children[-1].after if node.children else node.index + 1
    return nodes


class _Document:
    def __init__(self, snapshot: Json, index: int, corner: tuple[int, int], order: tuple[int, ...]) -> None:
        document = snapshot["documents"][index]
        self._strings: list[str] = [*snapshot["strings"], ""]  # No string has the index -1.
        self._nodes, self._layout, self._order = document["nodes"], document["layout"], order
        self._x, self._y = corner
        if index:
            self._x, self._y = self._x - document.get("scrollOffsetX", 0), self._y - document.get("scrollOffsetY", 0)
        self.url = self._strings[document["documentURL"]]
        self.frames: dict[int, int] = _rare(self._nodes["contentDocumentIndex"])
        self._pictures = _rare(self._nodes["currentSourceURL"])
        self._styles: dict[tuple[int, ...], Style] = {}
        self.children: dict[int, list[int]] = defaultdict(list)
        for node, parent in enumerate(self._nodes["parentIndex"]):
            self.children[parent].append(node)
        self._boxes: dict[int, list[int]] = defaultdict(list)
        for box, node in enumerate(self._layout["nodeIndex"]):
            self._boxes[node].append(box)
        self._lines: dict[int, list[Rect]] = defaultdict(list)
        for box, bounds in zip(document["textBoxes"]["layoutIndex"], document["textBoxes"]["bounds"], strict=True):
            self._lines[box].append(self._rect(bounds))

    def node(self, index: int, place: int, parent: Node | None) -> Node | None:
        strings, nodes, kind = self._strings, self._nodes, self._nodes["nodeType"][index]
        tag = strings[nodes["nodeName"][index]].lower() if kind == _ELEMENT else ""
        text = strings[nodes["nodeValue"][index]] if kind == _TEXT else ""
        if not (tag or text.strip()) or tag in _NEVER_SHOWN:
            return None
        node = Node(place, parent, nodes["backendNodeId"][index], tag, text=text)
        if flat := nodes["attributes"][index]:
            node.attributes = {strings[name]: strings[value] for name, value in zip(flat[::2], flat[1::2], strict=True)}
        if index in self._pictures:
            node.picture = strings[self._pictures[index]]
        if boxes := self._boxes.get(index):
            node.style = self._style(tuple(self._layout["styles"][boxes[0]]))
            node.rect = self._rect(self._layout["bounds"][boxes[0]])
            node.order = (*self._order, self._layout["paintOrders"][boxes[0]])
            node.lines = [line for box in boxes for line in self._lines.get(box, ())]
            if tag and node.lines:  # A pseudo-element has its text in boxes of its own.
                node.text = "".join(strings[self._layout["text"][box]] for box in boxes)
        # The numbers of a list change whenever an item comes or goes.
        return None if tag == "::marker" and any(map(str.isalnum, node.text)) else node

    def _style(self, values: tuple[int, ...]) -> Style:
        if values not in self._styles:
            self._styles[values] = Style(*(self._strings[value] for value in values))
        return self._styles[values]

    def _rect(self, bounds: list[float]) -> Rect:
        """Its size does not depend on where it stands."""
        return floor(bounds[0] + self._x + 0.5), floor(bounds[1] + self._y + 0.5), round(bounds[2]), round(bounds[3])


def _rare(data: Json) -> dict[int, int]:
    return dict(zip(data["index"], data["value"], strict=True))
