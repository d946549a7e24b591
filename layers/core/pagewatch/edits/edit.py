"""Split the difference between two versions into edits, and say which of them alert wherever they stand."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from pagewatch.diff.marks import HIDDEN_OPENER, links, plain, without_links
from pagewatch.diff.pairing import Pairing, Row
from pagewatch.diff.words import Span, changed_spans
from pagewatch.noise.evidence import is_document
from pagewatch.values.money import amounts
from pagewatch.values.stock import states_stock

_MAX_BUTTON_LENGTH = 30
_STATE = re.compile(rf"[✓✔✅✗✘❌⚠]|~~|\((?:disabled|unavailable)\)|{re.escape(HIDDEN_OPENER)}")


@dataclass(eq=False)
class Edit:
    """A line that came, went, moved or was rewritten. `old` and `new` are its numbers, from 0."""

    old: int | None
    new: int | None
    old_line: str
    new_line: str
    run: int
    """Edits with no unchanged line between them have the same number."""
    rule: str | None = None
    """The rule that has found it to be quiet."""

    @property
    def is_move(self) -> bool:
        return self.old_line == self.new_line

    @property
    def is_rewrite(self) -> bool:
        return self.old is not None and self.new is not None and not self.is_move

    @cached_property
    def spans(self) -> list[Span]:
        return changed_spans(self.old_line, self.new_line) if self.is_rewrite else []

    @cached_property
    def is_always_news(self) -> bool:
        """Whether it changes an amount of money, a link to a document, or a state."""
        if self.is_rewrite and _STATE.findall(self.old_line) != _STATE.findall(self.new_line):
            return True
        return _facts(self.old_line) != _facts(self.new_line)


def split_into_edits(pairing: Pairing) -> list[Edit]:
    """A line whose number only follows from its position is no edit."""
    edits: list[Edit] = []
    runs = (list(rows) for is_same, rows in groupby(pairing.rows(), lambda row: row.kind == "same") if not is_same)
    for number, rows in enumerate(runs):
        for is_unpaired, group in groupby(rows, lambda row: row.kind in ("added", "removed")):
            edits += (_replacements if is_unpaired else _paired)(list(group), number)
    return edits


def _paired(rows: list[Row], run: int) -> list[Edit]:
    return [Edit(row.old, row.new, row.old_line, row.new_line, run) for row in rows if row.kind != "renumbered"]


def _replacements(rows: list[Row], run: int) -> list[Edit]:
    """Where as many lines came as went, each took the place of one, however little they have in common."""
    went, came = [row for row in rows if row.new is None], [row for row in rows if row.old is None]
    pairs = zip(went, came, strict=True) if len(went) == len(came) else zip(rows, rows, strict=True)
    return [Edit(old.old, new.new, old.old_line, new.new_line, run) for old, new in pairs]


def _facts(line: str) -> tuple[list[str], Counter[str], bool | None]:
    words, found = plain(line), links(line)
    documents = Counter(link.target for link in found if not link.is_picture and is_document(link.target))
    is_headline = any(len(link.text) > _MAX_BUTTON_LENGTH for link in found)  # It may well say "available".
    stock = states_stock(plain(without_links(line)[0]) if is_headline else words)
    return [words[amount.start : amount.end].replace(" ", "") for amount in amounts(words)], documents, stock
