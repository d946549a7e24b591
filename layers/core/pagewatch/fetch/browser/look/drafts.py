"""Choose a page's parts from its nodes, with all that can be said of them before the screenshot is read. Pure."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pagewatch.fetch.browser.look.left_out import IGNORED, Choice
from pagewatch.fetch.browser.look.paint import Clip, Palette, Surroundings, addresses_in, font_of, shared
from pagewatch.fetch.browser.look.tree import Node
from pagewatch.fetch.browser.origins import are_related
from pagewatch.look.model import MAX_WORDS, OUTSIDE, Colour, Font, Rect, around, file_key, key_of, shared_area
from pagewatch.page.html.media import SOURCES

_DRAWN_WHOLE = {"img", "svg", "canvas", "progress", "meter", "embed", "object"}
_DRAWN_INPUTS = {"checkbox", "radio", "range", "color", "image"}
_NAMES = ("alt", "aria-label", "title")
_SMALL_PIXELS = 48
"""A box up to this size is an icon or a light, whose shape matters too."""
_FAINT = 0.05
_GREY = (128, 128, 128)
_FEW_TEXTS = 8
_MAX_CHILDREN = 40
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class Draft:
    node: Node
    fields: dict[str, Any]
    """Of its `Part`."""
    rects: list[Rect] = field(default_factory=list)
    """Where it can be seen."""
    mode: Literal["text", "grid", "fill", "none"] = "none"
    """What is to be read from the screenshot."""
    hides: bool = False
    """What is painted before it cannot be seen there."""
    files: list[str] = field(default_factory=list)
    unfaded: Colour | None = None
    """Its colour at full opacity, which is what counts for a part that fades in and out."""

    @property
    def order(self) -> tuple[object, ...]:
        """Within one layer, backgrounds are painted first."""
        return self.node.order, self.fields["kind"] == "text" or self.node.tag in _DRAWN_WHOLE, self.node.index


class Drafts:
    def __init__(
        self, nodes: list[Node], choice: Choice, palette: Palette, fonts: Mapping[str, str], url: str, page: Rect
    ) -> None:
        """`fonts` has the shape of each, and `page` is all that a visitor can scroll to."""
        self._nodes, self._choice, self._palette, self._fonts = nodes, choice, palette, fonts
        self._url, self._page = url, page
        self.drafts: list[Draft] = []
        self.hidden = Counter[str]()
        self.unseen_pictures: list[Node] = []
        self._texts: list[Draft] = []
        self._paths: dict[Node | None, str] = {None: ""}
        self._watched: list[Node] = []
        self._walk()
        self._places = [text.node.index for text in self._texts]
        self._add_rows()
        self._add_groups()
        self.drafts.sort(key=lambda draft: draft.node.index)

    def anchor(self, draft: Draft) -> Draft | None:
        """The first text in it. Otherwise that of its row or card, or in a long run of text the nearest."""
        node: Node | None = draft.node
        while node and not (inside := self._texts_in(node)):
            node = node.parent
        if node is None or draft.node.tag == "html":
            return None
        if node is draft.node or len(inside) <= _FEW_TEXTS:
            return self._texts[inside[0]]
        following = bisect_left(self._places, draft.node.index)
        near = [self._texts[n] for n in (following - 1, following) if n in inside]
        _, top, _, height = draft.fields["rect"]
        beside = [each for each in near if shared_area((-(10**6), top, 2 * 10**6, height), each.fields["rect"])]
        return (beside or near)[0]

    def path(self, node: Node) -> str:
        return self._paths[node]

    def holds_text(self, node: Node) -> bool:
        return bool(self._texts_in(node))

    def room(self, node: Node) -> str:
        parent = node.parent
        while parent and not parent.rect:
            parent = parent.parent
        if not (parent and parent.rect):
            return ""
        # A picture makes its own room downwards.
        size = parent.rect[2:3] if node.tag == "img" else parent.rect[2:]
        return key_of(f"{size} {len(parent.children)} {self._words_in(parent)}")[:6]

    def along(self, node: Node) -> int | None:
        """How far along its track a knob or a marker stands. A track is low, and holds nothing else."""
        track = node.parent
        if not (node.rect and track and track.rect) or len(track.children) > 1 or track.rect[3] > _SMALL_PIXELS:
            return None
        return node.rect[0] - track.rect[0] if self._paints(track) else None

    def _texts_in(self, node: Node) -> range:
        return range(bisect_left(self._places, node.index), bisect_left(self._places, node.after))

    def _words_in(self, node: Node) -> int:
        """A sum that is the same for the same words, whatever their figures."""
        inside = self._texts_in(node)
        return self._sums[inside.stop] - self._sums[inside.start]

    def _walk(self) -> None:
        whole, selected = Clip(self._page, self._page), self._choice.selected
        around_of: dict[Node | None, tuple[Surroundings, bool]] = {
            None: (Surroundings(whole, whole, whole, whole), selected is None)
        }
        index, positions = 0, Counter[tuple[Node | None, str]]()
        self._sums = [0]
        while index < len(self._nodes):
            node = self._nodes[index]
            outer, is_watched = around_of[node.parent]
            is_watched = is_watched or node.number in (selected or ())
            surroundings = outer.of(node, self._palette)
            around_of[node] = surroundings, is_watched
            positions[node.parent, node.tag] += 1
            self._paths[node] = key_of(f"{self._paths[node.parent]}{node.tag}{positions[node.parent, node.tag]}")[:8]
            index = index + 1 if self._take(node, surroundings, is_watched=is_watched) else node.after

    def _take(self, node: Node, surroundings: Surroundings, *, is_watched: bool) -> bool:
        """Returns whether what is in it is to be looked at too."""
        rule = self._choice.left_out.get(node.number) or self._foreign_frame(node)
        has_a_place = node.rect is not None if node.tag else any(line[2] and line[3] for line in node.lines)
        if not (has_a_place and node.style.visibility == "visible" and surroundings.opacity > _FAINT):
            if not node.tag and is_watched:
                self.hidden[key_of(" ".join(node.text.split()))] += 1
            elif is_watched and not rule and (node.tag == "img" or node.style.background_image != "none"):
                self.unseen_pictures.append(node)
            return not rule and node.tag not in (*_DRAWN_WHOLE, "select", "textarea", "video", "marquee")
        is_whole = node.tag in _DRAWN_WHOLE and not node.frame_url
        is_whole = is_whole or (node.tag == "input" and node.attributes.get("type", "").lower() in _DRAWN_INPUTS)
        drafts = [self._area(node, surroundings, is_whole=is_whole or bool(rule))] if node.tag else []
        if node.lines and node.text.strip() and not rule:
            drafts.append(self._text(node, surroundings))
        for draft in filter(None, drafts):
            draft.fields |= {"path": self._paths[node], "is_fixed": surroundings.is_fixed}
            if rule or not is_watched:
                draft.fields["rule"] = (rule if is_watched else IGNORED) if rule else OUTSIDE
                draft.mode = draft.mode if is_watched and rule != IGNORED else "none"
            elif not node.tag:
                self._texts.append(draft)
                self._sums.append(self._sums[-1] + int(key_of(_DIGITS.sub("", " ".join(node.text.split()))), 16))
            self.drafts.append(draft)
        if is_watched and node.children and not (rule or is_whole):
            self._watched.append(node)
        return not (rule or is_whole or node.tag in ("select", "textarea"))

    def _foreign_frame(self, node: Node) -> str | None:
        """Another site's player, map or advertisement. One that fills the window, or that was selected, is the page."""
        if not (node.frame_url and node.rect) or node.frame_url.startswith("about:"):
            return None
        is_the_page = node.rect[2] >= 0.9 * self._page[2] and node.rect[3] >= 600
        selected = self._choice.selected or ()
        is_selected = any(each.number in selected for each in (node, *node.children))
        return None if is_the_page or is_selected or are_related(node.frame_url, self._url) else "embed"

    def _text(self, node: Node, surroundings: Surroundings) -> Draft | None:
        style, words = node.style, " ".join(node.text.split())
        if not (lines := [line for line in node.lines if line[2] and line[3]]):
            return None
        # Letters that show a gradient have no colour of their own.
        has_colour = self._palette(style.color)[3] > 0
        fields = {
            "kind": "text",
            "tag": node.tag,
            "rect": around(lines),
            "words": words[:MAX_WORDS],
            "key": key_of(words),
            "is_heading": surroundings.is_heading and not node.tag,
            "is_generated": bool(node.tag),
            "colour": self._palette.over(style.color, surroundings.background, surroundings.opacity)
            if has_colour
            else None,
            "effects": surroundings.effects and key_of(surroundings.effects)[:6],
            "uncut": _uncut(lines, surroundings.clip_for_children if node.tag else surroundings.clip),
            "font": Font(
                shape=self._fonts.get(font_of(style), ""),
                name=style.font_family.partition(",")[0].strip('"')[:40],
                size=round(float(style.font_size.removesuffix("px")), 1),
                is_bold=float(style.font_weight) >= 600,
                is_italic=style.font_style != "normal",
                is_struck=surroundings.is_struck,
                is_in_capitals=style.text_transform == "uppercase" and words != words.upper(),
            ),
        }
        shown = [rect for line in lines if (rect := shared(line, surroundings.clip.shown))[2] and 2 * rect[3] > line[3]]
        unfaded = self._palette.over(style.color, _GREY) if has_colour else None
        return Draft(node, fields, shown, "text", hides=True, unfaded=unfaded)

    def _area(self, node: Node, surroundings: Surroundings, *, is_whole: bool) -> Draft | None:
        assert node.rect
        style, is_root = node.style, node.parent is None
        if node.tag == "body" and node.parent and node.parent.parent is None and not self._paints(node.parent):
            return None  # Its background is the window's.
        if is_root and not self._paints(node):
            style = next((child.style for child in node.children if child.tag == "body"), style)
        rect = self._page if is_root else node.rect
        images = f"{style.background_image} {style.mask_image}" if "text" not in style.background_clip else "none none"
        files = files_of(node, images)
        alpha = self._palette(style.background_color)[3] if "text" not in style.background_clip else 0
        lines = self._palette.lines(style, surroundings.background)
        is_picture = is_whole or images != "none none"
        if not (is_picture or alpha or lines or is_root or style.backdrop_filter != "none"):
            return None
        if not (rect[2] and rect[3]) and node.tag != "img":
            return None
        drawn = (style.background_position, style.background_size, style.object_fit, style.object_position)
        effects = surroundings.effects + (repr(drawn) if files else "")
        fields = {
            "kind": "picture" if is_picture else "box",
            "tag": node.tag,
            "rect": rect,
            "words": name_of(node),
            "file": file_of(node),
            "colour": self._palette.over(style.background_color, surroundings.behind, surroundings.opacity),
            "behind": surroundings.behind,
            "borders": lines,
            "effects": effects and key_of(effects)[:6],
            "source": key_of(images) if is_picture and not is_whole and "gradient(" in images else "",
            "uncut": _uncut([rect], surroundings.clip),
        }
        is_small = max(rect[2:]) <= _SMALL_PIXELS and not node.children and not node.text.strip()
        mode: Any = "grid" if is_picture or is_small else "fill"
        # The box of a run of words that wraps takes in other words too.
        is_solid = (alpha * surroundings.opacity > 0.9 and style.display != "inline") or is_whole or bool(files)
        is_a_bar = surroundings.is_fixed and alpha > 0 and rect[3] < 300
        shown, unfaded = [shared(rect, surroundings.clip.shown)], self._palette.over(style.background_color, _GREY)
        return Draft(node, fields, shown, mode, is_solid or is_a_bar, files, unfaded)

    def _paints(self, node: Node) -> bool:
        return bool(self._palette(node.style.background_color)[3]) or node.style.background_image != "none"

    def _add_rows(self) -> None:
        """A text's row is the smallest element that holds other text too, unless that holds a lot."""
        for place, text in enumerate(self._texts):
            node = text.node.parent
            while node and len(self._texts_in(node)) < 2:
                node = node.parent
            if node and len(inside := self._texts_in(node)) <= _FEW_TEXTS:
                text.fields["row"] = place - inside.start, inside.stop - 1 - place

    def _add_groups(self) -> None:
        """Boxes that lay out other boxes. Words that wrap are no layout."""
        shown = sorted(draft.node.index for draft in self.drafts if not draft.fields.get("rule"))
        left_out = sorted(draft.node.index for draft in self.drafts if draft.fields.get("rule"))

        def holds(places: list[int], node: Node) -> bool:
            return bisect_left(places, node.index) < bisect_left(places, node.after)

        for node in self._watched:
            assert node.rect
            x, y = node.rect[:2]
            boxes = [child for child in node.children if _is_laid_out(child) and holds(shown, child)]
            if not boxes or node.style.display.startswith(("inline", "table")) or any(not c.tag for c in node.children):
                continue
            if len(boxes) == 1 and boxes[0].rect and boxes[0].rect[::2] == node.rect[::2] and node.tag != "body":
                continue
            # What is left out may take more room, or less, from one load to the next.
            noise = sum(holds(left_out, child) and child not in boxes for child in node.children)
            children = [(r[0] - x, r[1] - y, r[2], r[3]) for child in boxes[:_MAX_CHILDREN] if (r := child.rect)]
            fields = {"kind": "group", "tag": node.tag, "rect": node.rect, "children": children}
            fields |= {"key": key_of(f"{self._words_in(node)} {noise}")[:8], "path": self._paths[node]}
            self.drafts.append(Draft(node, fields))


def name_of(node: Node) -> str:
    return " ".join(next(filter(None, map(node.attributes.get, _NAMES)), "").split())[:MAX_WORDS]


def files_of(node: Node, images: str) -> list[str]:
    """`images` are the values of its styles that may name pictures."""
    return list(
        filter(None, [node.picture or node.attributes.get("src")] if node.tag == "img" else addresses_in(images))
    )


def file_of(node: Node) -> str:
    address = next(filter(None, map(node.attributes.get, SOURCES)), node.picture) if node.tag == "img" else ""
    return address and file_key(address)


def _is_laid_out(node: Node) -> bool:
    style = node.style
    return bool(node.tag and node.rect and style.display != "inline" and style.position != "fixed")


def _uncut(rects: list[Rect], clip: Clip) -> int:
    area = sum(width * height for _, _, width, height in rects)
    return round(100 * sum(shared_area(rect, clip.reachable) for rect in rects) / area) if area else 100
