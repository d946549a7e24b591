"""The one walk of a parsed page, which gives its model."""

from __future__ import annotations

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborNode

from pagewatch.markup.nodes import shown_text
from pagewatch.markup.tree import MAX_DEPTH, too_deep
from pagewatch.page.html import flags, states
from pagewatch.page.html.cents import MAX_CENTS_LENGTH, join_cents
from pagewatch.page.html.flags import BLOCK, HIDDEN, ICON, LINK, MARKED, OPAQUE, STRUCK, UNUSABLE, VERBATIM
from pagewatch.page.html.icons import ICON_TAGS, may_be_icon
from pagewatch.page.html.model import BREAK, Element, Model
from pagewatch.page.html.targets import unscramble

# The library gives a comment a tag like this, or none.
_UNSHOWN = frozenset([None, *"-comment head title script style link datalist rt rp noembed noframes".split()])  # noqa: SIM905
_READ_IF_SELECTED = ("title", "meta", "link", "script", "input", "textarea")
_ONLY_TAGS = re.compile(r"\s*+(?:</?[a-z][^<>]*+>\s*+)*+")
_RARE_TAGS = frozenset(["template", "noscript", "textarea", "dialog", "br"])
_RARE_ATTRIBUTES = states.ATTRIBUTES | {"role", "data-cfemail"}
_WRITTEN_STATES = HIDDEN | STRUCK | UNUSABLE
_LINK, _BLOCK_OR_ICON = LINK | MARKED, BLOCK | ICON
_NO_ATTRIBUTES: dict[str, str | None] = {}

_Kind = tuple[str, int, bool, bool]
"""A tag, its flags, whether it always needs a closer look, and whether it may be an icon."""
_UNSHOWN_KIND: _Kind = ("", 0, False, False)


def model_of(roots: Iterable[LexborNode], url: str = "") -> Model:
    """Of these elements, none of which may be inside another. Raises TooLarge if they nest too deeply."""
    walk = _Walk(url)
    for root in roots:
        walk.add_root(root)
    states.settle(walk.model, walk.stated)
    join_cents(walk.model, walk.figures)
    return walk.model


class _Walk:
    def __init__(self, url: str) -> None:
        self.model = Model(url)
        self.stated: list[Element] = []
        """The elements that seem to be in some state."""
        self.figures: list[tuple[int, Element]] = []
        """The places of the texts that could be cents, each with its element."""
        self._around: dict[int, Element] = {}
        self._kinds: dict[int, _Kind] = {}
        """By the parser's number for a tag, which is quicker to read than its name."""
        self._with_only_a_class: dict[str, dict[str, str | None]] = {}
        """Elements share such attributes, which would otherwise be a third of the model's memory."""

    def add_root(self, node: LexborNode) -> None:
        model = self.model
        model.pieces.append(BREAK)
        index, parent = len(model.elements), self._ancestors_of(node)
        if node.tag in _READ_IF_SELECTED or node.tag in _UNSHOWN or node.is_text_node:
            self._add_value(node, parent)
        else:
            self._add(node, parent)
        model.roots += model.elements[index : index + 1]

    def _ancestors_of(self, root: LexborNode) -> Element | None:
        """The root's parent, with all that is around it. Roots share most of their ancestors, so each is made once."""
        path, node = [], root.parent
        while node is not None and node.is_element_node and node.mem_id not in self._around:
            path.append(node)
            node = node.parent
        parent = self._around.get(node.mem_id) if node else None
        for node in reversed(path):
            element = Element(self.model.proxy, node, node.tag or "", node.attributes, parent, -1, 0)
            element.flags = flags.BY_TAG.get(element.tag, 0) | flags.BY_ROLE.get(element.get("role"), 0)
            element.flags &= ~(VERBATIM | STRUCK)
            if states.apparent(element.tag, element.attributes) & HIDDEN:
                element.flags |= HIDDEN
                self.stated.append(element)
            self.model.around.append(element)
            element.within = element.flags | (parent.within if parent else 0)
            parent = self._around[node.mem_id] = element
        return parent

    def _add_value(self, node: LexborNode, parent: Element | None) -> None:
        """An element such as a `<meta>` or a `<script>` is read only when it is selected."""
        elements, pieces = self.model.elements, self.model.pieces
        attributes = node.attributes if node.is_element_node else {}
        element = Element(self.model.proxy, node, node.tag or "", attributes, parent, len(elements), len(pieces))
        elements.append(element)
        if node.tag in _READ_IF_SELECTED or node.is_text_node:
            pieces.append(element.get("content") or element.get("value") or element.get("href") or node.text())
        element.after, element.end = len(elements), len(pieces)

    def _add(self, root: LexborNode, around: Element | None) -> None:  # noqa: C901
        """Add an element and all that is in it.

        This is the hot loop of a check, where a call for each node would be felt. It climbs by each element's parent,
        because pages nest deeper than Python recurses.
        """
        model = self.model.proxy
        elements, pieces, marks = model.elements, model.pieces, model.marks
        kinds, by_class, with_only_a_class = self._kinds, states.may_name_a_state, self._with_only_a_class
        node: LexborNode | None = root
        parent, within, depth = around, around.within if around else 0, 0
        in_line = False  # Until a line has begun, white space means nothing.
        while True:
            if node is None:
                assert parent is not None
                if (own := parent.flags) & BLOCK:
                    pieces.append(BREAK)
                    in_line = False
                if own & MARKED:
                    marks[len(pieces)] = None
                    pieces.append("")
                parent.after, parent.end = len(elements), len(pieces)
                if not (depth := depth - 1):
                    return
                node, parent = parent.node.next, parent.parent
                within = parent.within  # type: ignore[union-attr]
            elif (text := node.text_content) is not None:
                if bare := text.strip():
                    if len(bare) <= MAX_CENTS_LENGTH and bare[:2].strip(".,").isdigit() and parent:
                        self.figures.append((len(pieces), parent))
                    pieces.append(text)
                    in_line = True
                elif in_line or within & VERBATIM:
                    pieces.append(text)
                node = node.next
            elif (kind := kinds.get(node.tag_id) or self._kind_of(node)) is _UNSHOWN_KIND:
                node = node.next
            else:
                tag, own, is_rare, has_icon_tag = kind
                child = node.first_child
                if not (attributes := node.attributes):
                    attributes = _NO_ATTRIBUTES
                else:
                    classes = attributes.get("class")
                    if len(attributes) == 1 and classes:
                        attributes = with_only_a_class.setdefault(classes, attributes)
                    elif not _RARE_ATTRIBUTES.isdisjoint(attributes):
                        is_rare = True
                    if classes and by_class(classes):
                        is_rare = True
                    if tag == "a":
                        own = _LINK if "href" in attributes else own
                    elif (
                        has_icon_tag
                        and (child is None or (child.is_empty_text_node and child.next is None))
                        and may_be_icon(attributes)
                    ):
                        own |= ICON | MARKED
                element, stand_in = Element(model, node, tag, attributes, parent, len(elements), len(pieces)), ""
                elements.append(element)
                if is_rare:
                    own, child, stand_in = self._examine(element, own, within, child)
                if own:
                    element.flags = own
                    if own & ~within:  # Otherwise the element shares its parent's number, which saves memory.
                        within |= own
                    if own & _BLOCK_OR_ICON == BLOCK:  # An icon belongs to the words before it.
                        pieces.append(BREAK)
                        in_line = False
                    elif own & MARKED:
                        in_line = True
                    if own & MARKED:
                        marks[len(pieces)] = element
                        pieces.append("")
                    if own & OPAQUE:
                        child = None
                if stand_in:
                    pieces.append(stand_in)
                    in_line = True
                element.within, node, parent = within, child, element
                if (depth := depth + 1) > MAX_DEPTH:
                    raise too_deep()

    def _kind_of(self, node: LexborNode) -> _Kind:
        tag = node.tag
        if tag is None or tag in _UNSHOWN:
            kind = _UNSHOWN_KIND
        else:
            kind = tag, flags.BY_TAG.get(tag, 0), tag in _RARE_TAGS, tag in ICON_TAGS
        self._kinds[node.tag_id] = kind
        return kind

    def _examine(
        self, element: Element, own: int, within: int, child: LexborNode | None
    ) -> tuple[int, LexborNode | None, str]:
        """For one of the few elements that need a closer look: its flags, its first child, and text to show for it."""
        node, tag, attributes = element.node, element.tag, element.attributes
        if tag == "br" and not attributes and not within & VERBATIM:
            return own, child, ""
        if role := flags.BY_ROLE.get(attributes.get("role"), 0):
            own = own & ~flags.LANDMARK | role
        if state := states.apparent(tag, attributes):
            own |= state | (MARKED if state & _WRITTEN_STATES else 0)
            self.stated.append(element)
        if "data-cfemail" in attributes and (address := unscramble(element.get("data-cfemail"))):
            return own & ~(LINK | MARKED), None, address
        if tag == "br" and within & VERBATIM:
            return 0, None, "\n"
        if tag == "template":  # A browser shows a template only if it is a declarative shadow root.
            content = node.template_fragments() if attributes.keys() & {"shadowrootmode", "shadowroot"} else None
            return (flags.SHADOW, content[0].first_child, "") if content else (OPAQUE, None, "")
        # Some forums put the whole page in a `<noscript>`. One with no text holds a tracker, or a copy of a
        # lazy-loaded image. A page that was saved from a browser may have that markup escaped.
        if tag == "noscript" and _ONLY_TAGS.fullmatch(shown_text(node)):
            own |= OPAQUE
        # Sign-up forms show their terms in a read-only `<textarea>`. One that holds markup is a snippet to copy.
        if tag == "textarea" and "readonly" in attributes and "<" not in node.text():
            own = own & ~OPAQUE | BLOCK | MARKED | VERBATIM
        return own, child, ""
