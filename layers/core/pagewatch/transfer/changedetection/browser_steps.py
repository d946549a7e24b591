"""Carry over a watch's Browser Steps."""

from __future__ import annotations

from typing import Any

from pagewatch.domain.browser import MAX_WAIT_MS, Step
from pagewatch.domain.imported import ImportedJob
from pagewatch.errors import BadRequest
from pagewatch.selectors.syntax import is_xpath
from pagewatch.transfer.changedetection.watch import Holder, Watch, is_template
from pagewatch.transfer.expressions import ignore_selector, step_selector

# changedetection.io finds text in any element, while a step of ours needs a selector as well.
_CLICKABLE = "a, button, label, summary, input, [role], [onclick], li, span"


def steps_of(watch: Watch) -> list[Holder]:
    """Without the form's empty rows, and without the first visit to the page, which every render makes."""
    steps = [
        step for step in watch.own.get("browser_steps") or [] if step.get("operation") not in (None, "", "Choose one")
    ]
    return steps[1:] if steps and steps[0]["operation"] == "Goto site" else steps


def carry_steps(entry: ImportedJob, watch: Watch) -> None:
    """A step that is left behind is named by its operation alone, since its value may be a password."""
    carried = []
    for step in steps_of(watch):
        operation, selector, value = step["operation"], step.get("selector") or "", step.get("optional_value") or ""
        if is_template(selector) or is_template(value):
            entry.lose(f'browser step "{operation}"', "pagewatch does not fill in templates")
        elif operation == "Remove elements":
            ignore_selector(entry, selector, f'browser step "{operation}"')
        elif ours := _translated(operation, step_selector(selector), value, entry.settings["url"]):
            carried.append(ours)
        else:
            entry.lose(f'browser step "{operation}"', "check the job with `pagewatch preview`")
    if delay := watch.own.get("webdriver_delay") or watch.application.get("webdriver_delay"):
        carried.append(_wait(str(delay)))
    entry.set(steps=[step for step in carried if step])


def _translated(operation: str, selector: str | None, value: str, url: str) -> dict[str, Any] | None:
    steps: dict[str, dict[str, Any]] = {
        "Click element": {"click": selector},
        "Click element if exists": {"click": selector, "optional": True},
        "Click element containing text": {"click": _CLICKABLE, "text": value, "optional": True},
        "Click element containing text if exists": {"click": _CLICKABLE, "text": value, "optional": True},
        "Check checkbox": {"click": _checkbox(selector, ":not(:checked)"), "optional": True},
        "Uncheck checkbox": {"click": _checkbox(selector, ":checked"), "optional": True},
        "Enter text in field": {"fill": selector, "value": value},
        "Select by label": {"select": selector, "option": value},
        "<select> by option text": {"select": selector, "option": value},
        "Press Enter": {"press": "Enter"},
        "Press Page Up": {"press": "PageUp"},
        "Press Page Down": {"press": "PageDown"},
        "Scroll down": {"scroll": 1},
        "Goto site": {"goto": url},
        "Goto URL": {"goto": value},
        "Wait for seconds": _wait(value or "1"),
        "Wait for text": {"wait_for": "body", "text": value},
        "Wait for text in element": {"wait_for": selector, "text": value},
    }
    try:
        Step.from_caller(steps.get(operation, {}))
    except BadRequest:
        return None
    return steps[operation]


def _checkbox(selector: str | None, state: str) -> str | None:
    """The box only while it is in this state, since a click toggles it. XPath cannot see a box's present state."""
    return f":is({selector}){state}" if selector and not is_xpath(selector) else None


def _wait(seconds: str) -> dict[str, Any]:
    try:
        return {"wait": min(max(round(float(seconds) * 1000), 1), MAX_WAIT_MS)}
    except (ValueError, OverflowError):
        return {}
