"""How much a change is likely to matter, so that summaries, messages and digests can lead with the news."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz.distance import OSA, Indel, Postfix, Prefix

from pagewatch.diff.identity import is_link
from pagewatch.diff.marks import cells, entry_name, plain, without_hidden
from pagewatch.diff.pairing import Pairing, pair_unified
from pagewatch.diff.passages import MAX_READ, Passage, passages
from pagewatch.domain.event import Change
from pagewatch.values.dates import without_dates
from pagewatch.values.money import amounts, has_amount


class Importance(IntEnum):
    """A higher value matters more."""

    ORDER = 0
    """Lines only moved."""
    LINK = 1
    """A link's target, a picture, a typo, or text that is not in view."""
    DETAIL = 2
    """A date, a tally, an edit to an entry of a feed, or a few words that were added or removed."""
    REMOVAL = 3
    """A sentence or an item that was removed."""
    WORDING = 4
    """A new or reworded sentence, or a new item."""
    FIGURE = 5
    """A figure, an item with a price that came or went, or a list that is now empty."""
    PRICE = 6


class Ranking(NamedTuple):
    passages: list[tuple[Importance, Passage]]
    """The most important first, and in page order among equals."""
    unread: int
    """How many more changed lines there are, in a change too large to rank whole."""


# A number that is part of a name, as in "v2" or "A320", is not a figure.
_FIGURE = re.compile(r"(?<![A-Za-z\d.,_-])-?\d+(?:[.,]\d+)*+")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*+")
_LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"[^\W\d_]+")
_SIGN = re.compile(r"[^\w\s.,;:!?'\"“”„‘’«»()–—-]|\d+")
_PRICE_FIELD = re.compile("price|cost|amount|fee|availab|stock", re.IGNORECASE)

# A line with this many bytes of words is a sentence. Bytes give scripts that need fewer characters their due.
_MIN_SENTENCE = 30
_MIN_MISSPELT = 4
# From here on in Unicode, one character is a syllable or a word.
_FIRST_SYLLABLE = "\u0900"
# No summary or message shows more edits than this, so after as many figures only a price can still get in.
_ENOUGH_FIGURES = 12
# A list may show its tally both above and below it.
_MAX_TALLIES = 2
# Only this many characters of an edit are looked at, with a few on either side.
_READ = 1_000
_AROUND = 32
# An edit of more characters than this is more than a new date or two.
_MAX_REDATING = 60


def importance(diff_text: str, changes: Sequence[Change] | None = None) -> int:
    """The importance of the most important part of an event's change: from 0 to 6, where higher matters more."""
    if changes:
        return int(max(map(field_importance, changes)))
    ranked = ranking(pair_unified(diff_text, MAX_READ)).passages
    return int(ranked[0][0] if ranked else Importance.ORDER)


def ranked_changes(changes: Sequence[Change]) -> list[Change]:
    """The most important first, and in their own order among equals."""
    return sorted(changes, key=field_importance, reverse=True)


def field_importance(change: Change) -> Importance:
    if change.record is not None:
        return Importance.WORDING if change.change_type == "added" else Importance.REMOVAL
    if _PRICE_FIELD.search(change.field):
        return Importance.PRICE
    value = change.old_value if change.new_value is None else change.new_value
    if is_link(change.field) or str(value).startswith(("http://", "https://")):
        return Importance.LINK
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Importance.FIGURE
    return _of_edit(str(change.old_value), str(change.new_value))


def ranking(pairing: Pairing) -> Ranking:
    """It reads only the changed lines, so a diff's text ranks as the two whole texts do."""
    found, unread = passages(pairing)
    ranks: list[Importance] = []
    figures: list[int] = []
    for passage in found:
        if passage.kind != "edited":
            ranks.append(_of_lines(passage))
            continue
        old, new = passage.rows[0].lines_without_numbers
        rank = _of_edit(old, new, only_prices=len(figures) >= _ENOUGH_FIGURES)
        if rank == Importance.FIGURE and _is_cross_reference(old, new, pairing.new_numbers):
            rank = Importance.DETAIL
        if rank == Importance.FIGURE:
            figures.append(len(ranks))
        ranks.append(rank)
    # Where a list gains or loses entries, a figure that stands nearly alone is likely to be their tally.
    entries = sum(len(passage.lines) for passage in found)
    for n in figures if entries and len(figures) <= _MAX_TALLIES else ():
        if _may_be_tally(*found[n].rows[0].lines_without_numbers, entries):
            ranks[n] = Importance.DETAIL
    ranked = sorted(zip(ranks, found, strict=True), key=lambda each: (-each[0], each[1].kind == "removed"))
    return Ranking(ranked, unread)


def _of_lines(passage: Passage) -> Importance:
    shown = [line for line in passage.lines if line.words and _has_visible_words(line.text)]
    if not shown:
        return Importance.LINK
    is_item = passage.title or len(shown) > 1 or cells(shown[0].text)
    details = [line.words for line in shown[:5] if not line.target and len(line.words) <= 3 * _MIN_SENTENCE]
    has_price = is_item and any(map(has_amount, details))
    if passage.empties_list or has_price:
        return Importance.FIGURE
    if not is_item and _is_slight(shown[0].words):
        return Importance.DETAIL
    return Importance.WORDING if passage.kind == "added" else Importance.REMOVAL


def _has_visible_words(line: str) -> bool:
    return (shown := without_hidden(line)) == line or bool(plain(shown, pictures=False))


def _is_slight(words: str) -> bool:
    """Whether this is less than a sentence, apart from its dates, and holds no price."""
    if len(words) > 3 * _MIN_SENTENCE:  # Looking for dates is slow.
        return False
    return len(without_dates(words).encode()) < _MIN_SENTENCE and not has_amount(words)


def _of_edit(old: str, new: str, *, only_prices: bool = False) -> Importance:
    before, after = _around_edit(plain(old, pictures=False), plain(new, pictures=False))
    if before == after:
        return Importance.LINK
    if not _has_visible_words(old) and not _has_visible_words(new):
        return Importance.DETAIL
    has_digits = bool(_DIGITS.search(before + after))
    if has_digits and _prices(before) != _prices(after):
        return Importance.PRICE
    if only_prices:
        return Importance.DETAIL
    # Looking for dates is slow. A short line may name a day with no number.
    may_be_dated = (has_digits or len(after) <= _MIN_SENTENCE) and Indel.distance(before, after) <= _MAX_REDATING
    if may_be_dated and (undated := without_dates(before)) != before:
        before, after = undated, without_dates(after)
    if before.casefold() == after.casefold() or entry_name(new):
        return Importance.DETAIL
    if _FIGURE.findall(before) != _FIGURE.findall(after) and _keeps_most_words(before, after):
        return Importance.FIGURE
    if _DIGITS.sub("", before) == _DIGITS.sub("", after):
        return Importance.DETAIL
    return Importance.LINK if _is_respelt(before, after) else Importance.WORDING


def _is_respelt(old: str, new: str) -> bool:
    """Whether no word changed by more than a letter. In a short word, such as "now" or "not", that is too much."""
    old_words, new_words = _WORD.findall(old.casefold()), _WORD.findall(new.casefold())
    if _SIGN.findall(old) != _SIGN.findall(new):
        return False
    return "".join(old_words) == "".join(new_words) or (
        len(old_words) == len(new_words)
        and all(
            was == now or (OSA.distance(was, now) == 1 and _may_be_typo(was, now))
            for was, now in zip(old_words, new_words, strict=True)
        )
    )


def _may_be_typo(old: str, new: str) -> bool:
    is_alphabetic = max(old + new) < _FIRST_SYLLABLE
    return is_alphabetic and (max(len(old), len(new)) >= _MIN_MISSPELT or sorted(old) == sorted(new))


def _is_cross_reference(old: str, new: str, new_numbers: set[tuple[str, str]]) -> bool:
    """Whether each figure that changed is the number of a clause that was renumbered in just that way."""
    if not new_numbers or _DIGITS.sub("", old) != _DIGITS.sub("", new) or len(new) < 3 * _MIN_SENTENCE:
        return False
    figures = zip(_DIGITS.findall(old), _DIGITS.findall(new), strict=False)
    return all(was == now or (was, now) in new_numbers for was, now in figures)


def _prices(line: str) -> list[tuple[str, str]]:
    return [(amount.number, amount.sign) for amount in amounts(line)]


def _around_edit(old: str, new: str) -> tuple[str, str]:
    start = max(Prefix.similarity(old, new) - _AROUND, 0)
    old, new = old[start:], new[start:]
    same = max(Postfix.similarity(old, new) - _AROUND, 0)
    return old[: min(len(old) - same, _READ)], new[: min(len(new) - same, _READ)]


def _keeps_most_words(old: str, new: str) -> bool:
    """Whether the figures changed in a line that still says the same, as opposed to a line that was rewritten."""
    old_words, new_words = set(_WORD.findall(old)), _WORD.findall(new)
    return 2 * sum(word in old_words for word in new_words) >= len(new_words)


def _may_be_tally(old_line: str, line: str, most: int) -> bool:
    """Whether this is a short line in which whole numbers moved by `most` at most."""
    old_words, words = plain(old_line), plain(line)
    if cells(line) or max(len(words.encode()), len(old_words)) >= _MIN_SENTENCE or not _LETTER.search(words):
        return False
    figures = zip(_DIGITS.findall(old_words), _DIGITS.findall(words), strict=False)
    return all(
        old == new or (old.isdigit() and new.isdigit() and abs(int(old) - int(new)) <= most) for old, new in figures
    )
