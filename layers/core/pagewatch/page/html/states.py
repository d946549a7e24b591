"""What it is for an element to be hidden, struck out or disabled. Every reader goes by these definitions.

Style sheets are not read, so they go by attributes, inline styles and the class names that most sites share.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from pagewatch.markup.nodes import holds_content, is_large, names_in
from pagewatch.page.html import controls, flags
from pagewatch.page.html.controls import Attributes
from pagewatch.page.html.model import Element, Model

_STATING = frozenset(["hidden", "disabled", "aria-disabled", "data-disabled", "data-available"])
ATTRIBUTES = _STATING | {"style"}
"""An element is in no state unless it has one of these, a class that `may_name_a_state`, or the tag `dialog`."""

HIDING_STYLE = r"display\s*:\s*none|visibility\s*:\s*hidden"
HIDING_CLASS = (
    r"(?:^|\s)(?:(?:is-|u-|uk-|tw-|js-|\S+--)?hidden|(?:ng-|w3-|slds-)?hide|(?:d-|display-?)none"
    r"|(?:is-|w-condition-)?invisible|unvisible|(?:\S*_)?hidden_+[\w-]{5})(?:\s|$)"
)

_STATE_WORDS = re.compile(r"hid|none|visible|disabled|allowed|available|sold|stock|booked|through|cloned|duplicate")
_STYLE_WORDS = re.compile(r"display|visibility|cursor|pointer|through")
TELLING_WORDS = rf"{_STATE_WORDS.pattern}|display|animation|no-drop|s:|pane|slide|carousel"
"""An id, a class or a style that has none of these in it, in any letter case, has no bearing on a state."""
_HIDING_STYLE = re.compile(rf"(?<![\w-])(?:{HIDING_STYLE})", re.IGNORECASE)
_HIDING_CLASS = re.compile(HIDING_CLASS)
_SHOWN_WHEN_WIDE = re.compile(r":(?:block|flex|inline|grid|table|visible)|\bd-\w\w\w?-(?!none)|\bvisible-(?:md|lg)")
_SHOWN_IN_TURN = re.compile(r"tab-?pane|slide|carousel")
_COPY_OF_A_SLIDE = re.compile(r"(?:^|\s)(?:slick-cloned|swiper-slide-duplicate)(?:\s|$)")
# React streams finished content into hidden elements with ids such as "S:1", and a script moves it into place.
_STREAMED = re.compile(r"\bs:\w+")
# A class such as `hover:line-through` applies only at times, and `has-strikethrough` is about a part of the element.
_STRIKING_CLASS = re.compile(r"(?:^|\s)(?!has-|with-|no-)[\w-]*(?:line|strike)-?through(?:\s|$)")
# A class marks a choice or a card only on an element with at most this many others inside it.
_MAX_CHOICE_ELEMENTS = 40
# Testing a large hidden element may cost a count of the whole page, so only the first few are tested.
_MAX_WRAPPERS = 8
# A label may hold its input this many elements down.
_LABEL_DEPTH = 3


@lru_cache(maxsize=16_384)
def may_name_a_state(classes: str | None) -> bool:
    """A quick test that most classes fail."""
    return bool(classes and _STATE_WORDS.search(classes.lower()))


@lru_cache(maxsize=4096)
def _may_style_a_state(style: str | None) -> bool:
    return bool(style and _STYLE_WORDS.search(style.lower()))


def apparent(tag: str, attributes: Attributes) -> int:
    """The states that an element's own markup gives it. `settle` takes back those that its content belies."""
    classes, style = attributes.get("class"), attributes.get("style")
    is_plain = not (may_name_a_state(classes) or _may_style_a_state(style)) and _STATING.isdisjoint(attributes)
    if is_plain and tag != "dialog" and attributes.get("role") != "tooltip":
        return 0
    state = _of_styling(tag in ("a", "button"), classes, style, attributes.get("data-available"))
    if controls.is_disabled_outright(attributes):
        state = state & ~flags.UNAVAILABLE | flags.DISABLED
    if attributes.get("role") == "tooltip":
        state |= flags.OFFSTAGE
    if not is_hidden(tag, attributes) or tag in ("html", "body"):
        return state
    names = names_in(attributes)
    if _STREAMED.search(names) or "animation" in (attributes.get("style") or ""):  # It fades in when scrolled to.
        return state
    return state | (flags.OFFSTAGE if _SHOWN_IN_TURN.search(names) else flags.HIDDEN)


def settle(model: Model, stated: list[Element]) -> None:
    """Once the walk has ended, correct the states of these elements, and pass those of inputs on to their labels."""
    large = [element for element in stated if element.count > _MAX_CHOICE_ELEMENTS or element.index < 0]
    changed = [one for one in large if one.flags & flags.UNUSABLE and not controls.is_disabled_outright(one.attributes)]
    for element in changed:
        element.flags &= ~flags.UNUSABLE
    for element in filter(_wraps_the_page, [one for one in large if one.flags & flags.HIDDEN][:_MAX_WRAPPERS]):
        element.flags &= ~flags.HIDDEN
        changed.append(element)
    changed += _mark_labels(model, [one for one in stated if one.tag == "input" and one.flags & flags.UNUSABLE])
    if changed:
        for element in [*model.around, *model.elements]:
            element.within = element.flags | (element.parent.within if element.parent else 0)


def is_hidden(tag: str, attributes: Attributes) -> bool:
    """Whether the markup hides an element for now. Of these, the flag `HIDDEN` spares those that show by themselves."""
    return (
        is_hidden_outright(attributes)
        or (_hides(attributes.get("class")) and "display" not in (attributes.get("style") or ""))
        or (tag == "dialog" and "open" not in attributes)
    )


def is_hidden_outright(attributes: Attributes) -> bool:
    """Whether an attribute or an inline style hides the element, which is surer than a class."""
    return "hidden" in attributes or ("style" in attributes and bool(_HIDING_STYLE.search(attributes["style"] or "")))


def _wraps_the_page(element: Element) -> bool:
    """Some sites hide most of the page, with its main heading, until their scripts have run."""
    node = element.node
    if not is_large(node, _MAX_CHOICE_ELEMENTS) or not holds_content(node):
        return False
    return is_large(node, sum(1 for _ in (node.parser.body or node).traverse()) // 2)


def _mark_labels(model: Model, inputs: list[Element]) -> list[Element]:
    """Give each label the state of its input, and return those labels."""
    root = model.roots[0] if model.roots else None
    is_selection = root is not None and root.tag != "body"
    inputs = [one for one in inputs if one.get("type").lower() != "hidden"]
    if not inputs and not is_selection:
        return []
    labels = [element for element in model.elements if element.tag == "label"]
    by_id = {one.get("id"): one.flags for one in inputs}
    if root and is_selection and labels:  # A selected label's input may be anywhere in the page.
        by_id |= {node.id or "": apparent("input", node.attributes) for node in root.node.parser.css("input[id]")}
    marked = [(label, by_id.get(label.get("for"), 0)) for label in labels if label.get("for")]
    labelled = {label.get("for") for label, _ in marked}
    for one in inputs:
        around = [parent for parent in islice(one.ancestors(), _LABEL_DEPTH) if parent.tag == "label"]
        marked += [(label, one.flags) for label in around if label.index >= 0]
        if around or one.get("id") in labelled:
            one.flags |= flags.LABELLED
    for label, state in marked:
        if state & flags.UNUSABLE:
            label.flags = label.flags & ~flags.UNUSABLE | state & flags.UNUSABLE
    return [label for label, _ in marked]


@lru_cache(maxsize=4096)
def _hides(classes: str | None) -> bool:
    return bool(classes and _HIDING_CLASS.search(classes) and not _SHOWN_WHEN_WIDE.search(classes))


@lru_cache(maxsize=4096)
def _of_styling(is_clicked: bool, classes: str | None, style: str | None, available: str | None) -> int:
    attributes = {"class": classes, "style": style, "data-available": available}
    state = flags.OFFSTAGE if _COPY_OF_A_SLIDE.search(classes or "") else 0
    if "line-through" in (style or "") or _STRIKING_CLASS.search(classes or ""):
        state |= flags.STRUCK
    if controls.looks_disabled(attributes) or (is_clicked and controls.ignores_clicks(attributes)):
        return state | flags.DISABLED
    return state | flags.UNAVAILABLE if controls.is_unavailable(attributes) else state
