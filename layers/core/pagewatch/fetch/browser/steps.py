"""Carry out a job's steps in a tab."""

from __future__ import annotations

import contextlib
import time

from pagewatch.domain.base import Json
from pagewatch.domain.browser import Step
from pagewatch.domain.echoes import TypedValue
from pagewatch.domain.request import host_of
from pagewatch.errors import Unreadable
from pagewatch.fetch.browser import page_scripts
from pagewatch.fetch.browser.devtools import CommandRefused, OutOfTime
from pagewatch.fetch.browser.form_answer import FormWatch
from pagewatch.fetch.browser.origins import may_be_typed_on, web_origin
from pagewatch.fetch.browser.tab import NotAWebPage, Tab
from pagewatch.fetch.browser.visit import POLL_SECONDS, READING_SECONDS, StillGrowing, Visit
from pagewatch.fetch.urls import parse_url

DEFAULT_CLICKS = 10
OPTIONAL_SECONDS = 1
"""How long an optional element is looked for, once the page has settled."""

_STILL_GROWING = "the page was still growing when the time ran out, so lower the number of times"
_KEY_CODES = {
    "Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "Space": 32, "PageUp": 33, "PageDown": 34, "End": 35,
    "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40,
}  # fmt: skip
_KEY_TEXT = {"Enter": "\r", "Space": " "}


class _Failure(Exception):
    """Why a step could not be done."""


def run_steps(visit: Visit, form: FormWatch) -> None:
    """The page settles before each step. After the last one, that is left to the caller."""
    steps = visit.tab.request.steps
    if steps:
        visit.settle()
        visit.await_content()
    for number, step in enumerate(steps, 1):
        try:
            if step.scroll:
                visit.look_through(step.scroll)
            elif step.click_more:
                _click_more(visit, step)
            else:
                _act_and_note(visit.tab, step, form)
            # A step that is followed by one that waits for its own element need not wait itself.
            if number < len(steps) and not (step.fill and steps[number].selector):
                visit.settle()
        except StillGrowing:
            raise _step_failed(number, step, _STILL_GROWING) from None
        except _Failure as failure:
            raise _with_the_page(_step_failed(number, step, str(failure)), form) from None
        except OutOfTime:
            raise _step_failed(number, step, "the time allowed for the check ran out") from None
        except CommandRefused:
            raise _step_failed(number, step, "the page replaced the element while it was being used") from None
        except NotAWebPage:
            raise _step_failed(number, step, "it leads to a file, and not to a web page") from None


def _step_failed(number: int, step: Step, reason: str) -> Unreadable:
    subject = host_of(step.goto) if step.goto else f"“{step.text}”" if step.text else getattr(step, step.action)
    return Unreadable(f"Step {number} ({step.action} {subject}) failed: {reason}.", code="step_failed")


def _with_the_page(error: Unreadable, form: FormWatch) -> Unreadable:
    with contextlib.suppress(OutOfTime):
        answer = form.answer()
        error = Unreadable(error.message + (answer.quoted if answer else ""), code=error.code)
        error.page_text = form.page_text()
    return error


def _act_and_note(tab: Tab, step: Step, form: FormWatch) -> None:
    if step.goto:
        form.answer()
    _act(tab, step)
    if step.fill:
        form.note_typing()
    elif step.click or step.press == "Enter":
        form.note_sending()
    elif step.wait_for and not step.optional:
        form.note_success()


def _act(tab: Tab, step: Step) -> None:
    if step.wait:
        tab.devtools.pause(step.wait / 1000)
    elif step.goto:
        tab.navigate(str(parse_url(step.goto)))
    elif step.press:
        _press(tab, step.press)
    elif not (element := _await_element(tab, step)):
        return
    elif step.click or step.hover:
        _point_at(tab, element, click=bool(step.click))
    elif step.fill:
        _fill(tab, element, step)
    elif step.select and not _on(tab, element, page_scripts.CHOOSE, step.option):
        raise _Failure(f"it is not a drop-down list with the option {step.option!r}")


def _click_more(visit: Visit, step: Step) -> None:
    """Running out of time is a failure, since a list that is cut at a different place each time would alert."""
    tab = visit.tab
    html = tab.html()
    for _ in range(step.times or DEFAULT_CLICKS):
        if visit.is_out_of_time:
            raise _Failure(_STILL_GROWING)
        if not (element := _find(tab, step)):
            break
        _point_at(tab, element, click=True)
        visit.settle()
        before, html = html, tab.html()
        if html == before:
            break


def _await_element(tab: Tab, step: Step) -> str | None:
    until = tab.devtools.deadline - READING_SECONDS
    if step.optional:
        until = min(until, time.monotonic() + OPTIONAL_SECONDS)
    while not (element := _find(tab, step)) and time.monotonic() < until:
        tab.devtools.pause(POLL_SECONDS)
    if not element and not step.optional:
        if step.text and (step.fill or step.select):
            raise _Failure("no such box on the page has that label")
        raise _Failure(
            "no such element on the page shows those words" if step.text else "no visible element matches it"
        )
    return element


def _find(tab: Tab, step: Step) -> str | None:
    """The protocol's id of the element that matches best, in any frame or open shadow tree."""
    purpose = "wait" if step.wait_for else "type" if step.fill else "use"
    for frame in tab.frames():
        try:
            found = tab.evaluate(frame, page_scripts.FIND, step.selector, step.text, purpose)
        except CommandRefused as refusal:
            if str(refusal).startswith(("SyntaxError", "TypeError")):
                raise _Failure("that is not a valid CSS selector or XPath") from None
            continue
        if "objectId" in found:
            return str(found["objectId"])
    return None


def _on(tab: Tab, element: str, function: str, *arguments: Json) -> Json:
    return tab.call_function(function, arguments, objectId=element).get("value")


def _point_at(tab: Tab, element: str, *, click: bool) -> None:
    """With the real mouse where it can reach, because many controls ignore a click that a script makes."""
    if not _on(tab, element, page_scripts.BRING_INTO_VIEW):
        if not click:
            raise _Failure("something else on the page covers it")
        _on(tab, element, page_scripts.CLICK)
        return
    corners = tab.devtools.call("DOM.getContentQuads", tab.session, objectId=element)["quads"][0]
    place = {"x": sum(corners[::2]) / 4, "y": sum(corners[1::2]) / 4}
    tab.devtools.call("Input.dispatchMouseEvent", tab.session, type="mouseMoved", **place)
    for kind in ("mousePressed", "mouseReleased") if click else ():
        tab.devtools.call("Input.dispatchMouseEvent", tab.session, type=kind, button="left", clickCount=1, **place)


def _fill(tab: Tab, element: str, step: Step) -> None:
    home = str(parse_url(step.origin or tab.request.url))
    origin = _on(tab, element, page_scripts.ORIGIN)
    if not may_be_typed_on(origin, home):
        raise _Failure(
            f"the field is on {origin}, and the value is only typed on {web_origin(home)}. "
            "If that site may have it, name it as the step's origin"
        )
    if step.value:
        field = tab.call_function(page_scripts.DESCRIBE_FIELD, (step.value,), objectId=element, returnByValue=True)[
            "value"
        ]
        tab.typed.append(TypedValue(step.value, field["name"], field["purpose"], was_shown=field["wasShown"]))
    if not _on(tab, element, page_scripts.FILL, step.value):
        raise _Failure("it is not a field that can be typed into")


def _press(tab: Tab, key: str) -> None:
    named = {"key": " " if key == "Space" else key, "code": key, "windowsVirtualKeyCode": _KEY_CODES[key]}
    tab.devtools.call("Input.dispatchKeyEvent", tab.session, type="keyDown", text=_KEY_TEXT.get(key, ""), **named)
    with contextlib.suppress(CommandRefused):  # The key may have taken the tab to another page.
        tab.devtools.call("Input.dispatchKeyEvent", tab.session, type="keyUp", **named)
