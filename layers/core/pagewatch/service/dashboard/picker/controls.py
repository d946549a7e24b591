"""A page's boxes, lists, buttons and links, and the step that uses the one that was clicked."""

from __future__ import annotations

import re
from typing import Literal

from pagewatch.domain.dashboard_api import PickedStep
from pagewatch.page.html import flags
from pagewatch.page.html.media import label as given_name
from pagewatch.page.html.model import Element, Model
from pagewatch.selectors.maker.names import tag_name
from pagewatch.selectors.maker.part import is_by_position, part_selector
from pagewatch.selectors.tree_query import TreeQuery

Action = Literal["click", "fill", "select"]

_BUTTON_TYPES = frozenset(["submit", "button", "reset", "image"])
_CLICKED_TYPES = _BUTTON_TYPES | {"checkbox", "radio"}
_CLICKED_TAGS = frozenset(["a", "button", "summary"])
_CLICKED_ROLES = frozenset(["button", "tab", "link", "menuitem"])
_PLAIN_NAME = re.compile(r"[\w\[\].:$-]{1,80}")
_MAX_WORDS = 60  # Characters.


def action_on(element: Element) -> Action | None:
    """What a visitor does with the element, if it is a control."""
    if element.tag == "input":
        kind = element.get("type").lower()
        return None if kind in ("hidden", "file") else "click" if kind in _CLICKED_TYPES else "fill"
    if element.tag in ("textarea", "select"):
        return "fill" if element.tag == "textarea" else "select"
    return "click" if element.tag in _CLICKED_TAGS or element.get("role") in _CLICKED_ROLES else None


def words_of(control: Element) -> str:
    """A box's label or a button's words, as a step's `text` finds them in the browser."""
    if _is_box(control):
        label = control.model.derived(_labels).get(control)
        words = label and label.model.text_between(label.start, label.end, label.find("select"))
        return (words or control.get("aria-label") or control.get("placeholder") or control.get("title")).strip(" :*")
    pictured = (picture.get("alt") for picture in control.subtree if picture.tag in ("img", "input"))
    return control.text or control.get("value") or given_name(control) or next(filter(None, pictured), "")


def step_for(query: TreeQuery, clicked: Element) -> PickedStep:
    """Words outlast a redesign, so a selector is added only where they do not tell the control from others."""
    control = _control_at(clicked)
    action, words = action_on(control) or "click", words_of(control)
    # The browser may space or hide the pieces of a text differently.
    text = words if len(words) <= _MAX_WORDS and (_is_box(control) or len(control.texts) < 2) else ""
    shown = (one for one in control.model.elements if action_on(one) == action and not one.within & flags.HIDDEN)
    rivals = [one for one in shown if one is not control and words_of(one).casefold() == words.casefold()]
    is_known_by_words = bool(text and action_on(control) and not rivals)
    selector = None if is_known_by_words else _selector(query, control, rivals if text and action_on(control) else None)
    return PickedStep(
        action=action,
        selector=selector,
        text=text or None,
        options=[option.text for option in control.find("option") if option.text],
        is_password=control.get("type").lower() == "password",
        by_position=bool(selector and is_by_position(selector)),
    )


def _control_at(clicked: Element) -> Element:
    """A click on a label is one on its box. What is in no control may still answer to a script."""
    boxes = {label: box for box, label in clicked.model.derived(_labels).items()}
    around = (boxes.get(element, element) for element in (clicked, *clicked.ancestors()))
    return next(filter(action_on, around), clicked)


def _selector(query: TreeQuery, control: Element, rivals: list[Element] | None) -> str:
    """Plain CSS, which the browser runs. With words, it need only leave out the `rivals`, which have the same ones."""
    tag, named = tag_name(control.node), (name for name in ("name", "type") if _PLAIN_NAME.fullmatch(control.get(name)))
    for css in [*(f'{tag}[{name}="{control.get(name)}"]' for name in named), *([tag] if rivals else [])]:
        found = control.model.elements_of(query.select(css))
        if found == [control] or (rivals and set(found).isdisjoint(rivals)):
            return css
    return part_selector(query, control.node, by_words=False)


def _is_box(control: Element) -> bool:
    return control.tag in ("input", "textarea", "select") and control.get("type").lower() not in _BUTTON_TYPES


def _labels(model: Model) -> dict[Element, Element]:
    """Each box that has a label, with it."""
    boxes = {one.get("id"): one for one in reversed(model.elements) if _is_box(one)}
    found: dict[Element, Element] = {}
    for label in (one for one in model.elements if one.tag == "label"):
        inside = (one for one in label.subtree if _is_box(one) and action_on(one))
        if box := boxes.get(label.get("for")) if label.get("for") else next(inside, None):
            found.setdefault(box, label)
    return found
