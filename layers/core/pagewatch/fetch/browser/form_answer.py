"""See what a site makes of a form that the steps have filled in."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from pagewatch.domain.browser import MAX_PAGE_TEXT, FormAnswer
from pagewatch.domain.echoes import TypedValueMask, without_echoes
from pagewatch.fetch.browser import page_scripts
from pagewatch.fetch.browser.devtools import CommandRefused
from pagewatch.fetch.browser.tab import Tab

_MAX_WORDS = 300
"""In characters. More new text than this is another page, and not a remark on the form."""


class _View(NamedTuple):
    lines: list[str]
    alerts: list[str]
    passwords: set[str]
    """The names of the visible boxes that ask for a password."""


class FormWatch:
    """The site's answer is whatever the page shows that it did not show when the last box was filled in."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._when_typed: _View | None = None
        self._is_sent = False
        self._words = ""

    def note_typing(self) -> None:
        self._when_typed, self._is_sent, self._words = self._view(), False, ""

    def note_sending(self) -> None:
        self._is_sent = self._when_typed is not None

    def note_success(self) -> None:
        """Something that the steps wait for has appeared."""
        if self._is_sent:
            self._when_typed, self._is_sent = None, False

    def answer(self) -> FormAnswer | None:
        """None unless a form was sent. Words that were seen once are kept, since a later step may leave their page."""
        if not (self._is_sent and self._when_typed):
            return None
        now, known = self._view(), set(self._when_typed.lines)
        new = [line for line in now.lines if line not in known]
        alerts = " ".join(line for line in now.alerts if line not in known)
        self._words = self._words or alerts[:_MAX_WORDS] or (words if len(words := " ".join(new)) <= _MAX_WORDS else "")
        typed_into = self._when_typed.passwords.intersection(typed.field_name for typed in self._tab.typed)
        return FormAnswer(words=self._words, asks_again=bool(now.passwords & typed_into))

    def page_text(self) -> str:
        return "\n".join(self._view().lines)[:MAX_PAGE_TEXT]

    def _view(self) -> _View:
        view, mask = _View([], [], set()), TypedValueMask(self._tab.typed, self._tab.url)
        for frame in self._tab.frames():
            with suppress(CommandRefused):  # The frame is between two documents.
                shown = without_echoes(self._tab.evaluate(frame, page_scripts.VIEW)["value"], self._tab.request.url)
                text, alerts, *passwords = shown.split("\0")
                view.lines.extend(_lines(mask(text)))
                view.alerts.extend(_lines(mask(alerts)))
                view.passwords.update(passwords)
        return view


def _lines(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.encode(errors="replace").decode().splitlines() if line.strip()]
