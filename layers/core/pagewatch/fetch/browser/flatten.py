"""Write the browser's snapshot of a page as one HTML document that holds what a visitor sees.

The snapshot already has shadow trees in place. Frames are put in place here, and what CSS hides is left out, except
for collapsed tabs and accordions, which are one click from being seen, and data that fields are extracted from.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import urljoin

from pagewatch.domain.base import Json
from pagewatch.domain.browser import MOVING_ATTRIBUTE

STYLES = ["visibility", "text-decoration-line", "position"]
"""The computed styles that the snapshot must hold, in this order."""

SMALLEST_FRAME_PIXELS = 10

_ELEMENT, _TEXT, _DOCUMENT = 1, 3, 9
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_NEVER_SHOWN = {"style", "noscript", "template", "noframes", "noembed"}
_FRAMES = {"iframe", "frame", "object"}
_NOT_DRAWN = {"head", "meta", "link", "base", "script"}
# The browser draws the inside of these itself, so their children have no boxes.
_DRAWN_WHOLE = {"select", "textarea", "video", "audio", "picture", "svg", "canvas", "map"}
# A parser would read the inside of these as raw text, or drop it.
_RENAMED = {"frameset": "div", "xmp": "pre", "plaintext": "pre"}
_NAME = re.compile(r"[^\s\"'<>/=]+")
_PANEL_NAME = re.compile(r"(?<![a-z])(?:tabs?|pane)(?![a-z])|tab-?(?:panel|content|pane)|accordion|collaps|faq|answer")
_OVERLAY_NAME = re.compile(r"modal|dialog|menu|navbar|dropdown|popup|tooltip|drawer")
_REFERENCES = ("aria-controls", "href", "data-target", "data-bs-target", "data-tab")

_Pending = tuple["_Frame", int, bool]
"""A node that is still to be written, and whether what is hidden inside it is kept."""
_Written = tuple[str, list[_Pending], str]
"""What stands before a node's children, those children, and what stands after them."""


@dataclass(frozen=True, slots=True)
class Movement:
    """How an element's own text keeps changing."""

    is_noise: bool
    slides: Sequence[str] = ()
    """The few texts that it shows in turn. All are written, so that it does not matter whose turn it was."""
    steady_words: tuple[int, int] = (0, 0)
    """How many words at its start and at its end stay as they are."""

    def written(self, text: str, *, is_first: bool, is_last: bool) -> str:
        """One of the element's text nodes as HTML."""
        if self.slides and not is_first:
            return " "
        words = [" / ".join(self.slides)] if self.slides else text.split()
        start = self.steady_words[0] if is_first else 0
        end = max(start, len(words) - (self.steady_words[1] if is_last else 0))
        before, middle, after = (
            escape(" ".join(part), quote=False) for part in (words[:start], words[start:end], words[end:])
        )
        if middle and self.is_noise:
            middle = f'<span {MOVING_ATTRIBUTE}="">{middle}</span>'
        return " " * text[0].isspace() + " ".join(filter(None, (before, middle, after))) + " " * text[-1].isspace()


def flatten(snapshot: Json, window_height: int, secrets: Collection[str], moving: Mapping[int, Movement]) -> str:
    """`snapshot` is the result of DOMSnapshot.captureSnapshot. No field keeps a value that is among `secrets`."""
    parts = ["<!doctype html>"]
    # A stack in place of recursion, as pages nest deeper than Python may call. It holds nodes and closing tags.
    stack: list[str | _Pending] = [(_Frame(snapshot, 0, window_height, secrets, moving), 0, False)]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            parts.append(item)
            continue
        frame, node, keep_all = item
        start, children, end = frame.write(node, keep_all=keep_all)
        parts.append(start)
        stack.append(end)
        stack += reversed(children)
    return "".join(parts).encode(errors="replace").decode()  # Scripts can make text with half a surrogate pair.


class _Frame:
    """One document of the snapshot. Its nodes are numbered in document order, and its strings are indexes."""

    def __init__(
        self, snapshot: Json, index: int, window_height: int, secrets: Collection[str], moving: Mapping[int, Movement]
    ) -> None:
        document = snapshot["documents"][index]
        nodes, layout = document["nodes"], document["layout"]
        self._snapshot, self._secrets, self._is_top = snapshot, secrets, index == 0
        self._window_height, self._moving = window_height, moving
        self._strings: list[str] = snapshot["strings"]
        self._base = self._string(document["baseURL"])
        self.url = self._string(document["documentURL"])
        self._nodes = nodes
        self._parents: list[int] = nodes["parentIndex"]
        self._documents = dict(zip(*(nodes["contentDocumentIndex"][key] for key in ("index", "value")), strict=True))
        self._children: list[list[int]] = [[] for _ in self._parents]
        self._previous: dict[int, int] = {}
        last_element: dict[int, int] = {}
        for node, parent in enumerate(self._parents[1:], 1):
            self._children[parent].append(node)
            if nodes["nodeType"][node] == _ELEMENT:
                if parent in last_element:
                    self._previous[node] = last_element[parent]
                last_element[parent] = node

        self._visible: set[int] = set()
        self._struck: set[int] = set()
        self._sizes: dict[int, float] = {}
        self._controlled: set[str] | None = None
        self._read_layout(layout)

    def _read_layout(self, layout: Json) -> None:
        invisible: set[int] = set()
        for node, styles, bounds in zip(layout["nodeIndex"], layout["styles"], layout["bounds"], strict=True):
            visibility, decoration, position = map(self._string, styles) if styles else ("visible", "", "")
            if visibility != "visible":
                # What keeps its place in the flow below the first screen is waiting to fade in as the visitor scrolls.
                fades_in = bounds[1] >= self._window_height and position in ("static", "relative")
                if self._parents[node] in invisible or not fades_in:
                    invisible.add(node)
                    continue
            if "line-through" in decoration:
                self._struck.add(node)
            if node in self._documents:
                self._sizes[node] = min(bounds[2:])
            while node >= 0 and node not in self._visible:  # A parent with `display: contents` has no box of its own.
                self._visible.add(node)
                node = self._parents[node]

    def write(self, node: int, *, keep_all: bool) -> _Written:
        kind = self._nodes["nodeType"][node]
        if kind == _TEXT:
            text = self._string(self._nodes["nodeValue"][node])
            if self._moving and text.strip() and (moved := self._moving_text(node, text)):
                return moved, [], ""
            return escape(text, quote=False) if keep_all or node in self._visible or text.isspace() else "", [], ""
        if kind == _DOCUMENT:
            return "", [(self, child, False) for child in self._children[node]], ""
        tag = self._tag(node)
        if kind != _ELEMENT or tag in _NEVER_SHOWN or tag.startswith("::") or not _NAME.fullmatch(tag):
            return "", [], ""
        attributes = self._attributes(node)
        if tag == "script":
            return self._script(node, attributes), [], ""
        if tag == "head" and not self._is_top:
            return "", [(self, child, True) for child in self._children[node] if self._tag(child) == "script"], ""
        if node in self._documents and tag in _FRAMES:
            return self._frame(node, attributes, keep_all=keep_all)
        if not (keep_all or node in self._visible or tag in _NOT_DRAWN):
            if "itemprop" in attributes:
                attributes["hidden"] = ""
            elif not self._is_collapsed_panel(node, tag, attributes):
                # Data for extraction may still lie inside.
                return "", [(self, child, False) for child in self._children[node] if self._is_element(child)], ""
            keep_all = True
        return self._element(node, tag, attributes, keep_all=keep_all)

    def _moving_text(self, node: int, text: str) -> str | None:
        parent = self._parents[node]
        if (movement := self._moving.get(self._nodes["backendNodeId"][parent])) is None:
            return None
        texts = self._own_texts(parent)
        return movement.written(text, is_first=node == texts[0], is_last=node == texts[-1])

    def _own_texts(self, node: int) -> list[int]:
        texts = (each for each in self._children[node] if self._nodes["nodeType"][each] == _TEXT)
        return [each for each in texts if self._string(self._nodes["nodeValue"][each]).strip()]

    def _element(self, node: int, tag: str, attributes: dict[str, str], *, keep_all: bool) -> _Written:
        if tag == "meta" and ("charset" in attributes or "http-equiv" in attributes):
            return "", [], ""  # They describe the response as it was sent, and this document is UTF-8.
        if not self._is_top:
            tag = "div" if tag in ("html", "body", "main") else tag
            for name in attributes.keys() & {"href", "src"}:
                attributes[name] = _absolute(self._base, attributes[name])
        if node in self._struck and tag not in ("s", "del", "strike"):
            attributes["style"] = "text-decoration:line-through"
        keep_all = keep_all or tag in _DRAWN_WHOLE or tag == "head" or (tag == "details" and "open" not in attributes)
        children = [(self, child, keep_all) for child in self._children[node]]
        tag = _RENAMED.get(tag, tag)
        start = _start_tag(tag, attributes)
        movement = self._moving.get(self._nodes["backendNodeId"][node]) if self._moving else None
        if movement and movement.slides and not self._own_texts(node):  # It was read between two slides.
            start += movement.written("-", is_first=True, is_last=True)
        return start, children, "" if tag in _VOID else f"</{tag}>"

    def _frame(self, node: int, attributes: dict[str, str], *, keep_all: bool) -> _Written:
        if not keep_all and self._sizes.get(node, 0) < SMALLEST_FRAME_PIXELS:
            return "", [], ""
        inner = _Frame(self._snapshot, self._documents[node], self._window_height, self._secrets, self._moving)
        if inner.url.startswith("chrome-error:"):  # The browser's own error page is no part of the site.
            return _start_tag("iframe", attributes), [], "</iframe>"
        kept = {name: value for name, value in attributes.items() if name in ("id", "class", "name", "title")}
        return _start_tag("div", kept | {"data-frame": attributes.get("src", "")}), [(inner, 0, False)], "</div>"

    def _script(self, node: int, attributes: dict[str, str]) -> str:
        code = "".join(self._string(self._nodes["nodeValue"][child]) for child in self._children[node])
        if not code:
            return ""
        code = re.sub(r"<(?=/script|!--)", r"\\u003c", code, flags=re.IGNORECASE)
        return f"{_start_tag('script', attributes)}{code}</script>"

    def _is_collapsed_panel(self, node: int, tag: str, attributes: dict[str, str]) -> bool:
        """Only the outermost hidden element is asked, so that the tabs of a closed dialog stay out."""
        parent, role = self._parents[node], attributes.get("role", "")
        names = f"{attributes.get('id', '')} {attributes.get('class', '')} {role}".lower()
        if parent not in self._visible or tag in ("dialog", "nav") or _OVERLAY_NAME.search(names):
            return False
        if role in ("tabpanel", "region") or attributes.get("hidden") == "until-found" or _PANEL_NAME.search(names):
            return True
        if attributes.get("id") in self._controlled_ids():
            return True
        before = self._previous.get(node)
        if before not in self._visible or before is None:
            return False
        opener = self._attributes(before)
        is_control = "aria-expanded" in opener and "aria-haspopup" not in opener
        return is_control or bool(_PANEL_NAME.search(opener.get("class", "").lower())) or self._tag(before) == "dt"

    def _controlled_ids(self) -> set[str]:
        """The ids that a visible tab, link or button points at."""
        if self._controlled is None:
            shown = (self._attributes(node) for node in self._visible)
            self._controlled = {
                target.removeprefix("#")
                for attributes in shown
                for name in _REFERENCES
                if name in attributes and "aria-haspopup" not in attributes
                for target in attributes[name].split()
            } - {""}
        return self._controlled

    def _is_element(self, node: int) -> bool:
        return bool(self._nodes["nodeType"][node] == _ELEMENT)

    def _tag(self, node: int) -> str:
        return self._string(self._nodes["nodeName"][node]).lower()

    def _attributes(self, node: int) -> dict[str, str]:
        flat = [self._string(index) for index in self._nodes["attributes"][node]]
        pairs = zip(flat[::2], flat[1::2], strict=True)
        return {
            name: value
            for name, value in pairs
            if name != "nonce" and not (name == "value" and value in self._secrets) and _NAME.fullmatch(name)
        }

    def _string(self, index: int) -> str:
        return self._strings[index] if index >= 0 else ""


def _start_tag(tag: str, attributes: dict[str, str]) -> str:
    return f"<{tag}{''.join(f' {name}={_quoted(value)}' for name, value in attributes.items())}>"


def _quoted(value: str) -> str:
    return f'"{escape(value)}"'


def _absolute(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference)
    except ValueError:
        return reference
