"""Collect inline text into markdown lines, one block a line."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import partial
from itertools import chain

from pagewatch.diff.marks import HIDDEN_OPENER

PARAGRAPH = "\n\n"
INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
# A line that holds only one of these is decoration.
_SEPARATORS = frozenset(["", *";,.|·•/›»"])


@dataclass(slots=True)
class Span:
    """An open link, strike, code span or hidden part. `start` is where it begins in the current line's pieces."""

    opener: str
    closer: str
    start: int
    written: bool = False


class Lines:
    """Each line has a text and a lead: the line ends, indent and marker that come before it.

    They are kept apart so that a table row or a heading can join the lines inside it once it has seen them all.
    """

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.texts: list[str] = []
        self.leads: list[str] = []
        self.origins: list[int] = []
        """For each line, the place in the model at which it began."""
        self.origin = 0
        """That of the current line."""
        self.spans: list[Span] = []
        self.lead = PARAGRAPH
        """The lead of the next line."""
        self.usual_lead = PARAGRAPH
        """The lead of the lines after it."""
        self.verbatim = False

    def end_line(self) -> None:
        pieces = self.pieces
        if not pieces:
            return
        if self.verbatim:
            if pieces[-1][-1:] not in ("", "\n"):
                pieces.append("\n")
            return
        if self.spans:
            self._interrupt_spans()
        text = "".join(pieces).strip()
        pieces.clear()
        if "  " in text or not text.isprintable():
            text = " ".join((text if text.isascii() else INVISIBLE.sub("", text)).split())
        if text not in _SEPARATORS:
            self.texts.append("\\" + text if text[0] == "#" and text.lstrip("#")[:1] == " " else text)
            self.leads.append(self.lead)
            self.origins.append(self.origin)
            self.lead = self.usual_lead

    def add(self, lead: str, text: str, origin: int) -> None:
        self.texts.append(text)
        self.origins.append(origin)
        self.leads.append(lead)
        self.lead = self.usual_lead

    def copy(self, other: Lines, start: int, end: int) -> None:
        self.texts += other.texts[start:end]
        self.leads += other.leads[start:end]
        self.origins += other.origins[start:end]

    def take(self, start: int) -> list[str]:
        """Remove the lines from `start` on, and return their texts."""
        texts = self.texts[start:]
        del self.texts[start:], self.leads[start:], self.origins[start:]
        return texts

    def annotate(self, note: str, line: int, piece: int) -> None:
        """Add a note to what was written since there were this many lines and pieces, unless that is nothing.

        An element and its wrapper may have the same note, which is then written once.
        """
        if line < len(self.texts):
            if "\n" in self.texts[line] or self.texts[line].endswith("|"):  # A code block or a row has no room for it.
                self.end_line()
                self.add(PARAGRAPH, note, self.origins[line])
            elif not self.texts[line].endswith(note):
                self.texts[line] += f" {note}"
        elif (text := "".join(self.pieces[piece:]).strip()) and not text.endswith(note):
            self.pieces.append(f" {note} ")

    def open_span(self, opener: str, closer: str) -> bool:
        """Returns False, and opens nothing, inside a span of the same kind."""
        for span in self.spans:
            if span.opener == opener:
                return False
        self.spans.append(Span(opener, closer, len(self.pieces)))
        return True

    def close_span(self) -> bool:
        """Returns whether the span held any text."""
        span = self.spans.pop()
        self._wrap(span)
        return span.written

    def start_code(self) -> None:
        self.end_line()
        self.verbatim = True
        self.pieces.append("")  # The line has begun, so its origin stays.

    def end_code(self) -> None:
        self.verbatim = False
        code = "\n".join(line.rstrip() for line in INVISIBLE.sub("", "".join(self.pieces)).splitlines()).strip("\n")
        self.pieces.clear()
        for span in self.spans:
            span.start = 0
        if code:
            fence = "~~~~" if "```" in code else "```"
            remark = "hidden" if any(span.opener == HIDDEN_OPENER for span in self.spans) else ""
            code = re.sub(r"\n{3,}", PARAGRAPH, code)
            self.add(PARAGRAPH, "\n".join([fence + remark, code, fence]), self.origin)

    def markdown(self) -> str:
        texts = map(partial(unicodedata.normalize, "NFC"), self.texts)
        return "".join(chain.from_iterable(zip(self.leads, texts, strict=True))).lstrip("\n")

    def _interrupt_spans(self) -> None:
        """Markdown's spans cannot cross lines, so each is closed here and goes on in the next."""
        for span in reversed(self.spans):
            self._wrap(span)
            span.start = 0

    def _wrap(self, span: Span) -> None:
        if span.written and span.opener == "[":
            return  # A link around several blocks shows its target once, so that a new target changes one line.
        pieces = self.pieces
        inner = "".join(pieces[span.start :])
        text = inner.strip()
        if text and not (span.opener == HIDDEN_OPENER and text in _SEPARATORS):
            before = " " if inner[0] != text[0] else ""
            after = " " if inner[-1] != text[-1] else ""
            pieces[span.start :] = [f"{before}{span.opener}{text}{span.closer}{after}"]
            span.written = True
