"""What a span rule is, how rules are run, and how they tell a label from a part of a sentence."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from pagewatch.diff.marks import without_targets
from pagewatch.noise.budget import rules_budget
from pagewatch.values.vocabulary import find_all

Finder = Callable[[str], Iterable[tuple[int, int]]]
"""Gives the start and end of each span in a text that a rule should look at, in order."""

_CONTEXT = 160  # A rule sees so many characters of the line on each side of a match.
_LONG_CLAUSE = 40  # If so many characters follow with no break, the line is taken for a sentence.
_MAX_BYLINE_WORDS = 6
_CLAUSE_BREAK = re.compile(r"[|·•\[\]()‹›]| [-–—/] |[.!?](?: |$)|[。！？]")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_\u3040-\u9fff]+")
_IN_URL = re.compile(r"(?:://|\]\()[^\s)]*$")


@dataclass(frozen=True, slots=True)
class Found:
    """A match, with some of its line on either side."""

    before: str
    text: str
    after: str
    page: str
    start: int
    """Where the match starts in `page`."""

    def around(self, size: int) -> str:
        """The text within so many characters of the match, without the addresses of its links."""
        return without_targets(self.page[max(self.start - size, 0) : self.start + size])

    @property
    def in_sentence(self) -> bool:
        """Whether the match is a part of a sentence, as in "We opened 12 years ago in a shed"."""
        ending = _CLAUSE_BREAK.search(self.after)
        ends_as_one = ending[0][0] in ".!?。！？" if ending else len(self.after) > _LONG_CLAUSE
        return ends_as_one and sum(self.words_around()) > 1

    @property
    def in_prose(self) -> bool:
        """Whether the match is in a sentence, or among more words than a byline has."""
        before, after = self.words_around()
        return before + after > _MAX_BYLINE_WORDS or (before > 1 and after > 2) or self.in_sentence

    @property
    def in_table(self) -> bool:
        return self.before.startswith("|") or (" | " in self.before and self.after.endswith("|"))

    @property
    def clause(self) -> tuple[str, str]:
        """The text on each side, as far as the nearest full stop, bracket or divider."""
        return _CLAUSE_BREAK.split(self.before)[-1], _CLAUSE_BREAK.split(self.after)[0]

    def words_around(self) -> tuple[int, int]:
        """How many words the clause has before the match, and how many after it."""
        before, after = self.clause
        return len(_WORD.findall(before)), len(_WORD.findall(after))


@dataclass(frozen=True, slots=True)
class SpanRule:
    name: str
    find: Finder
    rewrite: Callable[[Found], str]
    """What stands in for the match: `found.text` itself to leave it."""


def matches_of(pattern: str) -> Finder:
    """The pattern is RE2, in any letter case. Its `\\b`, `\\d` and `\\w` know only ASCII."""
    return partial(find_all, pattern)


def mask_spans(text: str, rules: Sequence[SpanRule]) -> tuple[str, list[tuple[str, str]]]:
    """The masked text, and each rule's name with what it masked."""
    masked, budget = [], rules_budget()
    for rule in rules:
        parts, done = [], 0
        for start, end in rule.find(text):
            budget.check()
            found = _found(text, start, end)
            if not _IN_URL.search(found.before) and (replacement := rule.rewrite(found)) != found.text:
                masked.append((rule.name, found.text))
                parts += [text[done:start], replacement]
                done = end
        text = "".join([*parts, text[done:]])
    return text, masked


def _found(text: str, start: int, end: int) -> Found:
    before = text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2]
    after = text[end : end + _CONTEXT].partition("\n")[0]
    return Found(before, text[start:end], after, text, start)
