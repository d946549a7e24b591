"""Whether a change holds the words that someone searches for.

There is no index: a search reads the events themselves. So a check does no work for it, and it finds what earlier
releases stored.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from pagewatch.diff.marks import plain
from pagewatch.domain.base import Json
from pagewatch.domain.event import Event
from pagewatch.domain.rows import HistoryEntry
from pagewatch.errors import BadRequest
from pagewatch.store.event_blobs import pages_of_event, whole_event
from pagewatch.store.protocols import Blobs

_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_CHANGED_LINE = re.compile(r"^[-+](.+)", re.MULTILINE)
_ACCENT_OR_INVISIBLE = re.compile("[\u0300-\u036f\xad\u200b-\u200f\u2060\ufeff]")
_SPELLINGS = {re.compile("[‘’ʼ]"): "'", re.compile("[“”„«»]"): '"', re.compile("[\u2010-\u2015\u2212]"): "-"}
_SPACED_SCRIPT = "0-9a-z\xdf-\xf6\xf8-\u052f"
"""Digits, Latin, Greek and Cyrillic. Other scripts may write words with no space, or join an article to its noun."""
_SENTENCE_MARKS = ",;:!?.'()"


class ChangeSearch:
    """Each word, or phrase in quotes, must begin a word of the change. Case and accents do not count."""

    def __init__(self, query: str, blobs: Blobs) -> None:
        found = _TERM.findall(_folded(query))
        terms = [phrase.split() or [word.strip(_SENTENCE_MARKS) or word] for phrase, word in found]
        self._patterns = [_pattern(words) for words in terms if any(words)]
        self._blobs = blobs
        if not self._patterns:
            raise BadRequest("query: give a word to search for.")

    def finds(self, entry: HistoryEntry) -> bool:
        missing = self._patterns
        for texts in self._parts(entry):
            text = _folded("\n".join(texts))
            if not (missing := [pattern for pattern in missing if not pattern.search(text)]):
                return True
        return False

    def _parts(self, entry: HistoryEntry) -> Iterator[list[str]]:
        """What takes a blob to read comes last."""
        yield [*_texts(entry.event), *(note.text for note in (entry.review.notes if entry.review else ()))]
        if entry.whole:
            yield list(_texts(whole_event(self._blobs, entry)))
        if entry.all_pages:
            pages = (page for alike in pages_of_event(self._blobs, entry) for page in alike)
            yield [f"{page.url} {page.diff_summary}" for page in pages]


def _pattern(words: list[str]) -> re.Pattern[str]:
    """The test for a word's start follows its first letter, which lets the engine skip to that letter."""
    first, rest = words[0][0], r"[^\S\n]+".join(map(re.escape, [words[0][1:], *words[1:]]))
    at_start = f"(?<![{_SPACED_SCRIPT}].)" if re.match(f"[{_SPACED_SCRIPT}]", first) else ""
    return re.compile(re.escape(first) + at_start + rest)


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = _ACCENT_OR_INVISIBLE.sub("", unicodedata.normalize("NFKD", text).casefold())
    for spellings, usual in _SPELLINGS.items():
        text = spellings.sub(usual, text)
    return unicodedata.normalize("NFC", text)


def _texts(event: Event) -> Iterator[str]:
    """The lines around a change are left out, and so is the diff of a page whose fields are what is watched."""
    yield from filter(None, (event.diff_summary, event.error))
    for change in event.changes or ():
        yield from _values([change.field, change.record_id, change.old_value, change.new_value, change.record])
    yield from (part.summary for part in event.visual or ())
    for page in event.pages or ():
        yield from (page.url, page.diff_summary, *(page.other_urls or ()))
    for line in _CHANGED_LINE.findall(event.diff.text) if event.diff and not event.changes else ():
        yield plain(line, states=False)
        if "](" in line:  # A link's address may be all that changed.
            yield line


def _values(value: Json) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _values(part)
    elif value is not None:
        yield str(value)
