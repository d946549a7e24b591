"""Say which edits of a change are news. The change alerts if any is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pagewatch.diff.marks import links, without_targets
from pagewatch.diff.pairing import pair_lines
from pagewatch.diff.text import normalise
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.places import Place
from pagewatch.domain.reading import TextSettings
from pagewatch.edits import body, wording
from pagewatch.edits.edit import Edit, split_into_edits
from pagewatch.edits.places import in_places
from pagewatch.edits.version import Version
from pagewatch.values.time_passing import is_time_passing

DISMISSED = "dismissed"
PER_REQUEST = "per-request"
PASSING_TIME = "passing-time"
TICKING_RULES = frozenset([DISMISSED, PER_REQUEST, PASSING_TIME])
"""What these hold back is expected to differ again and again."""

_RULES_FOR_TIMES = ("relative-time", "clock")
"""Whoever switches one of these off wants to hear of times."""
MAX_EDITS = 2000
"""A change with more edits than this is news without being judged."""
_FEW_EDITS = 3


@dataclass(frozen=True)
class Verdict:
    edits: list[Edit]
    old: Version
    new: Version

    @classmethod
    def between(cls, old: Version, new: Version) -> Verdict:
        """Before any rule has run, every edit is news."""
        return cls(split_into_edits(pair_lines(old.text, new.text)), old, new)

    @property
    def news(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.rule is None]

    @property
    def rules(self) -> list[str]:
        return sorted({edit.rule for edit in self.edits if edit.rule})

    @property
    def is_quiet(self) -> bool:
        return bool(self.edits) and not self.news

    @property
    def in_doubt(self) -> list[Edit]:
        """The edits that a rule may still find to be quiet."""
        return [edit for edit in self.news if not edit.is_always_news] if len(self.edits) <= MAX_EDITS else []

    def hold_back(self, rule: str, edits: Iterable[Edit]) -> None:
        for edit in edits:
            if edit.rule is None and not edit.is_always_news:
                edit.rule = rule

    def hold_back_places(self, rule: str, places: Sequence[Place]) -> None:
        if places and (edits := self.in_doubt):
            self.hold_back(rule, in_places(edits, places, self.old, self.new))

    def touches(self, place: Place, edits: list[Edit]) -> bool:
        return any(in_places(edits, [place], self.old, self.new))

    def apply_rules(self, settings: TextSettings, elapsed: float, now: float) -> None:
        """The rules for a whole web page, which need nothing to have been learnt. Times are in seconds."""
        if len(self.edits) > MAX_EDITS:
            return
        if settings.applies(wording.RULE):
            self.hold_back(wording.RULE, wording.with_no_word_changed(self.edits, self.old, self.new))
        if all(map(settings.applies, (PASSING_TIME, *_RULES_FOR_TIMES))):
            self.hold_back(PASSING_TIME, (edit for edit in self.news if _is_time_passing(edit, elapsed, now)))
        if settings.applies(body.RULE) and settings.scope == "content" and (edits := self.news):
            self.hold_back(body.RULE, body.outside_the_body(edits, self.old, self.new))

    def texts_of_the_news(self) -> tuple[str, str]:
        """The two versions without the quiet edits, so that a summary or a filter sees only the others."""
        old, new = dict(enumerate(self.old.lines)), dict(enumerate(self.new.lines))
        for edit in self.edits:
            if edit.rule and edit.is_rewrite:
                old[edit.old or 0] = edit.new_line
            elif edit.rule:
                old.pop(-1 if edit.old is None else edit.old, None)
                new.pop(-1 if edit.new is None else edit.new, None)
        return normalise("\n".join(old.values())), normalise("\n".join(new.values()))

    @property
    def lone_place(self) -> str | None:
        """A name for where the news is, if it is a few rewritten lines that a dismissal could quieten."""
        news = self.news
        if not 0 < len(news) <= _FEW_EDITS or not all(edit.is_rewrite and not edit.is_always_news for edit in news):
            return None
        places = [(self.new.words_above(edit.new or 0), {span.cell or 0 for span in edit.spans}) for edit in news]
        return fingerprint([(above, sorted(cells)) for above, cells in places])[:8]


def _is_time_passing(edit: Edit, elapsed: float, now: float) -> bool:
    if not edit.is_rewrite:
        return False
    old, new = edit.old_line, edit.new_line
    if not is_time_passing(without_targets(old, "]"), without_targets(new, "]"), elapsed, now):
        return False
    return bool(edit.spans) and [link.target for link in links(old)] == [link.target for link in links(new)]
