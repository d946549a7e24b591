"""One response as a job's settings read it. Each step is taken when it is first needed, and only once."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from pagewatch.diff.marks import without_targets
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import Unreadable
from pagewatch.noise.mask import mask
from pagewatch.page.parsed import Page
from pagewatch.reading.read import PageText, exact_text, read

_TICKING_RULES = frozenset(
    ["advertising", "widget", "moving", "embed", "build-number", "feed-metadata", "calendar-metadata", "item-dates"]
)
"""What these leave out is expected to differ again and again, as all masked spans are."""
_DIGITS = re.compile(r"\d+")


class Reading:
    """A page that the settings cannot read has no text. `error` then says why."""

    def __init__(self, page: Page, settings: TextSettings) -> None:
        self.page, self.settings = page, settings

    @cached_property
    def exact(self) -> str:
        """With nothing left out but what the user ignores. No noise rule runs for this."""
        try:
            return exact_text(self.page, self.settings)
        except Unreadable:
            return ""

    @property
    def error(self) -> Unreadable | None:
        return self._read[1]

    @property
    def unmasked(self) -> PageText:
        return self._read[0]

    @property
    def text(self) -> str:
        """Without its noise."""
        return self._masked[0]

    @property
    def ignored(self) -> list[tuple[str, str]]:
        """Each part that was left out or masked, with the name of its rule."""
        return self.unmasked.dropped + self._masked[1]

    @cached_property
    def left_out(self) -> dict[str, str]:
        """For each noise rule, a hash of all that it took out."""
        parts = defaultdict(list)
        for rule, part in self.ignored:
            if not rule.startswith("ignore."):
                parts[rule].append(part)
        return {rule: fingerprint(texts)[:8] for rule, texts in parts.items()}

    @property
    def left_out_words(self) -> str:
        """What the rules left out, without the figures and addresses that tick along in it."""
        parts = (part for rule, part in self.unmasked.dropped if rule in self.left_out.keys() - _TICKING_RULES)
        return _DIGITS.sub("", without_targets("\n".join(parts)))

    @cached_property
    def _read(self) -> tuple[PageText, Unreadable | None]:
        try:
            return read(self.page, self.settings), None
        except Unreadable as error:
            return PageText("", self.page.kind, None, []), error.without_frames()

    @cached_property
    def _masked(self) -> tuple[str, list[tuple[str, str]]]:
        return mask(self.unmasked.text, self.settings, self.unmasked.kind)
