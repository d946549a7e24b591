"""Tell whether a browser shows content that the plain page lacks, or only adds controls and repeats. Pure."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from pagewatch.check.phrases import occurrences
from pagewatch.check.reading import Reading
from pagewatch.check.shortcuts import read_settings
from pagewatch.diff.marks import links, plain, revealed, without_hidden
from pagewatch.domain.job import JobOptions
from pagewatch.domain.reading import Ignore
from pagewatch.page.parsed import Page
from pagewatch.values.money import has_amount
from pagewatch.values.stock import states_stock

_CONTROLS = (
    "button, label, select, nav, dialog, a[href^='#'], a[href^='javascript:'], [role=button], [role=tab], "
    "[role=navigation], [role=dialog], [role=alertdialog], [role=search], [role=toolbar], [role=tooltip], [role=menu], "
    "[aria-hidden=true]"
)
"""Scripts add these to most pages: a search box, a table of contents, a button to copy with."""
_MANY_WORDS = 100
_WORD = re.compile(r"[^\W_]+")
_MASK = re.compile(r"‹[^›]*›")


def adds_text(options: JobOptions, sent: Page, rendered: Page) -> bool:
    """Whether the job's settings read anything in the rendered page that the page as it was sent does not say.

    A needless browser costs processor time, and a missing one leaves the job blind. So one new word is enough, unless
    it is only the label of a control.
    """
    settings = read_settings(options)
    known, shown = Reading(sent, settings).exact, Reading(rendered, settings).text
    if options.selector:  # Its owner chose this part, so a link's target counts too.
        return bool(_new_lines(known, shown, with_targets=True) or _reveals_a_state(known, shown))
    phrases = options.text_appears + options.text_disappears
    if [count > 0 for count in occurrences(phrases, known)] != [count > 0 for count in occurrences(phrases, shown)]:
        return True
    new_lines = _new_lines(known, shown)
    loaded = rendered.document.loads.shown_values if rendered.document.loads else []
    if any(_is_data(line, gained, loaded) for line, gained in new_lines) or _reveals_a_state(known, shown):
        return True
    # Only where the page asks for data, since a page whose style sheet fails to load reveals much that is no news.
    has_data = bool(rendered.document.loads and rendered.document.loads.own_answers)
    may_reveal = has_data and bool(_revealed(known, shown))
    if not (new_lines or has_data) or _shows_far_less(watched := Reading(sent, settings).text, shown):
        return False
    if has_data and any(states_stock(plain(line)) is not None for line in taken_away(watched, shown)):
        return True
    ignore = settings.ignore or Ignore()
    content = Reading(rendered, settings.but(ignore=ignore.but(selectors=[*ignore.selectors, _CONTROLS]))).text
    return bool(_new_lines(known, content) or (may_reveal and _revealed(known, content)))


def taken_away(sent: str, shown: str) -> set[str]:
    """The lines of the page as it was sent that a visitor does not see, or sees struck out or disabled."""
    seen = {_with_state(line) for line in without_hidden(shown).split("\n")}
    return {line for line in without_hidden(sent).split("\n") if _words(line) and _with_state(line) not in seen}


def states_a_value(line: str) -> bool:
    """Whether the line gives a price, or says if something can be had."""
    words = plain(line)
    return has_amount(words) or states_stock(words) is not None


def _new_lines(known: str, shown: str, *, with_targets: bool = False) -> list[tuple[str, set[str]]]:
    """The lines that only `shown` has, each with those of its words that `shown` has more often.

    A line that is repeated, split or cut short brings nothing new.
    """
    old, new = ([(line, _words(line, with_targets)) for line in revealed(text).split("\n")] for text in (known, shown))
    old_lines = {words for _, words in old}
    gained = Counter(word for _, words in new for word in words) - Counter(word for _, words in old for word in words)
    fresh = ((line, gained.keys() & words) for line, words in new if words not in old_lines)
    return [(line, words) for line, words in fresh if words]


def _is_data(line: str, gained: set[str], loaded_values: Iterable[str]) -> bool:
    """Whether the line shows a new price or state of stock, or a value that the page asked its server for."""
    if states_a_value(line) and (not has_amount(line) or any(word.isdigit() for word in gained)):
        return True
    words = f" {' '.join(_words(line))} "
    loaded = {word for value in map(_words, loaded_values) if f" {' '.join(value)} " in words for word in value}
    # A search index holds most of the words that a label is made of, so it takes a figure, or all of them.
    return gained <= loaded or any(word.isdigit() for word in gained & loaded)


def _reveals_a_state(known: str, shown: str) -> bool:
    """A page may hold both "Sold out" and "In stock", and leave it to a script which of them is seen."""
    return any(map(states_a_value, _revealed(known, shown)))


def _revealed(known: str, shown: str) -> list[str]:
    """The lines that a visitor sees, and that are hidden in the page as it was sent."""
    hidden = set(map(_words, revealed(known).split("\n"))) - set(map(_words, without_hidden(known).split("\n")))
    return [line for line in without_hidden(shown).split("\n") if (words := _words(line)) and words in hidden]


def _shows_far_less(known: str, shown: str) -> bool:
    """A script that cuts a long table into pages adds a few labels, and takes away most of what there is to watch."""
    old, new = (sum(len(_words(line)) for line in text.split("\n")) for text in (known, shown))
    return old - new > max(_MANY_WORDS, old / 2)


def _with_state(line: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(plain(line, pictures=False).casefold()))


def _words(line: str, with_targets: bool = False) -> tuple[str, ...]:
    """Pictures are left out, since scripts that load them late change how they read."""
    targets = [link.target for link in links(line) if not link.is_picture] if with_targets else []
    return (*_WORD.findall(_MASK.sub(" ", plain(line, pictures=False, states=False)).casefold()), *targets)
