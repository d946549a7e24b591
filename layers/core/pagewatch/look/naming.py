"""What a part is called in an alert, and the name under which a job remembers it."""

from __future__ import annotations

from collections import Counter

from pagewatch.diff.phrase import clip
from pagewatch.look.model import OUTSIDE, Look, Part, key_of
from pagewatch.look.texts import Texts

_NAME_LENGTH = 48
_DOT_PIXELS, _ICON_PIXELS = 28, 48
_DRAWINGS = {"canvas": "drawing", "svg": "drawing", "progress": "bar", "meter": "bar", "input": "control"}
_BOXES = {"a": "button", "button": "button", "input": "field", "select": "field", "textarea": "field", "hr": "line"}


class Names:
    """For the parts of one look, by their numbers."""

    def __init__(self, look: Look) -> None:
        self._parts, self._texts = look.parts, Texts(look)
        self._columns = Counter((part.key, part.row) for part in look.parts if part.is_written)
        self._headings: list[str] = []
        self._ranks: list[int] = []
        heading, counts = "", Counter[tuple[object, ...]]()
        for part in look.parts:
            heading = part.words if part.is_heading else heading
            self._headings.append(heading)
            counts[alike := self._signs(part)] += 1
            self._ranks.append(counts[alike])
        self._counts = counts

    def near(self, number: int) -> str:
        part = self._parts[number]
        if part.tag == "html":
            return "The page's background"
        if part.kind == "picture" and part.words:
            return f"Picture '{short(part.words)}'"
        if part.is_written:
            heading = "" if part.is_heading else self._headings[number]
            return _joined(self._owner(number) or heading, f"'{short(part.words)}'")
        anchor = self._parts[part.anchor].words if part.anchor is not None else ""
        noun, count = part.words if part.kind == "box" and part.words else _noun(part), self._counts[self._signs(part)]
        if part.anchor is not None and (owner := self._owner(part.anchor)):
            return _joined(owner, _joined(anchor, noun))
        if count > 1 and not part.holds_text and not part.words:
            noun = f"{noun} {self._ranks[number]} of {count}"
        return _joined(anchor, noun) if anchor else noun.capitalize()

    def heading(self, number: int) -> str:
        part = self._parts[number]
        return self._headings[part.anchor if part.holds_text and part.anchor is not None else number]

    def place(self, number: int, *, by_words: bool) -> str:
        """By the words beside it if those stay. Otherwise, as for the picture of the day, by where it stands."""
        part = self._parts[number]
        signs = (*self._signs(part), self._ranks[number]) if by_words else (part.kind == "text", part.path)
        return key_of(repr(signs))

    def _owner(self, text: int) -> str:
        """For words that stand at the same place in several rows: the words that only their row has."""
        part = self._parts[text]
        row = self._texts.row_of(text) if self._columns[part.key, part.row] > 1 else []
        return next((each.words for each in row if self._texts.counts[each.key] == 1), "")

    def _signs(self, part: Part) -> tuple[object, ...]:
        anchor = self._parts[part.anchor].key if part.anchor is not None else ""
        return part.kind, part.tag, part.holds_text, part.key if part.is_written else anchor


def _noun(part: Part) -> str:
    _, _, width, height = part.rect
    if part.tag == "::marker":
        return "bullet"
    if part.kind in ("group", "text"):
        return "layout" if part.kind == "group" else "label" if part.words.isprintable() else "icon"
    if part.rule and part.rule != OUTSIDE:
        return part.rule
    if part.kind == "picture":
        if part.holds_text:
            return "background"
        return "icon" if max(width, height) <= _ICON_PIXELS else _DRAWINGS.get(part.tag, "picture")
    if part.tag in _BOXES or part.holds_text:
        return _BOXES.get(part.tag, "background")
    if max(width, height) <= _DOT_PIXELS and max(width, height) < 1.5 * min(width, height):
        return "dot"
    return "bar" if max(width, height) > 2.5 * min(width, height) else "box"


def _joined(context: str, name: str) -> str:
    return f"{short(context)} › {name}" if context else name


def short(words: str) -> str:
    return clip(words, _NAME_LENGTH)
