"""One line of markdown, or the edit of one, as a short phrase."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise
from operator import add
from urllib.parse import unquote

from pagewatch.diff.likeness import naming_cell
from pagewatch.diff.marks import cells, links, plain, revealed, without_hidden
from pagewatch.diff.words import changed_spans, count_words

# The most characters that a phrase shows before a change, after it, of one side of it, and of a whole line.
_LEAD, _TAIL, _SPAN, _LINE = 48, 24, 70, 100
_COLUMN = 32
# Changes with at most this many bytes between them are shown as one.
_GAP = 12
# The most changes that are shown in one line.
_SPANS = 3
# A line this short is shown whole on both sides of the arrow, unless only its figures changed.
_WHOLE_LINE = 32

_WORD_CHARACTER = re.compile(r"\w")
_LABEL = re.compile(r".*(?:: |：)")
_SHORT_LAST_WORD = re.compile(r"(?<!\S)[^\W\d_]{1,2}\Z")
_NEXT_WORD = re.compile(r" \w+(?![^\s.,;:!?)])")
_TYPOGRAPHY = re.compile(r"[\s\"'“”„‘’«».,;:–—-]+(?!\d)")
_FIGURE = re.compile(r"\S*\d\S*")


@dataclass(slots=True)
class _Span:
    """A changed part of a line, and the unchanged text that leads up to it."""

    lead: str
    old: str = ""
    new: str = ""


def line_phrase(line: str, length: int = _LINE) -> str:
    """A line as a reader sees it. A picture is described only where there are no other words."""
    return clip(plain(line, pictures=False) or _wordless(line), length)


def lines_phrase(lines: list[str], length: int = _LINE) -> str:
    """Several lines in a row. Pictures and bare links are named only if there is nothing else."""
    worded = [words for line in lines[:length] if (words := plain(line, pictures=False))] or map(
        _wordless, lines[:length]
    )
    parts = list(worded)
    ends = (" " if part.endswith((":", ",", ";", ".", "!", "?", "。")) else ", " for part in parts[:-1])
    return clip("".join(map(add, parts, [*ends, ""])), length)


def row_phrase(line: str, columns: list[str]) -> str:
    """Such as `Pro (Price: $39, Seats: 5)`. `columns` are the names of the table's columns, if it has any."""
    row = cells(line)
    if not columns or len(row) < 2:
        return line_phrase(line)
    name = naming_cell(row)
    values = [(column, plain(cell)) for n, (column, cell) in enumerate(zip(columns, row, strict=True)) if n != name]
    details = ", ".join(_named(column, clip(value, _LEAD)) for column, value in values if value)
    return f"{clip(plain(row[name]), _SPAN)} ({clip(details, _LINE)})".removesuffix(" ()").lstrip()


def edit_phrase(old: str, new: str, columns: list[str]) -> str:
    """Such as `Pro plan: $39/mo → $49/mo`, or for a table's row `Pro › Price: $39 → $49`."""
    if phrase := _visibility_edit(old, new):
        return phrase
    before, after = cells(old), cells(new)
    if len(before) != len(after) or len(after) < 2 or before == after:
        return _text_edit(old, new)
    name = naming_cell(after)
    edited = [n for n in range(len(after)) if before[n] != after[n]]
    edited = [n for n in edited if plain(before[n]) != plain(after[n])] or edited
    names = columns or [""] * len(after)
    edits = ", ".join(_named(names[n], _text_edit(before[n], after[n])) for n in edited[:_SPANS])
    row = "" if name in edited[:_SPANS] else clip(plain(after[name]), _LEAD)
    return f"{row}{' ›' if names[edited[0]] else ':'} {edits}" if row else edits


def _named(column: str, value: str) -> str:
    return f"{clip(column.removesuffix(':'), _COLUMN)}: {value}" if column else value


def arrow(old: str, new: str) -> str:
    return " → ".join(_sides(old, new))


def _sides(old: str, new: str) -> tuple[str, str]:
    """Both sides of a change, each cut to a length that still shows where they part."""
    if max(len(old), len(new)) > _SPAN:
        parting = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
        if parting > _SPAN - _TAIL:
            start = old.find(" ", parting - _TAIL, parting) + 1 or parting - _TAIL
            old, new = "…" + old[start:], "…" + new[start:]
    return clip(old, _SPAN) or "(empty)", clip(new, _SPAN).lstrip() or "(empty)"


def clip(text: str, length: int) -> str:
    """The start of a text, cut at a space unless that would lose more than two thirds of it."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length // 3, length)
    return text[: space if space > 0 else length - 1].rstrip() + "…"


def _clip_start(text: str, length: int) -> str:
    return clip(text[::-1], length)[::-1]


def _wordless(line: str) -> str:
    """A link or a picture that stands alone, by its description or else by its address."""
    link = next(reversed(links(line)), None)
    if link is None:
        return "a line with no words"
    return f"{'picture' if link.is_picture else 'link'} {plain(link.text) or _short_address(link.target)}"


def _text_edit(old: str, new: str) -> str:
    """Describe the words if they changed, and otherwise the links."""
    for pictures in (False, True):
        before, after = plain(old, pictures=pictures), plain(new, pictures=pictures)
        if before != after and (pictures or (before and after)):
            return _word_edit(before, after)
    old_links, new_links = links(old), links(new)
    old_targets, new_targets = {link.target for link in old_links}, {link.target for link in new_links}
    went = next((link for link in old_links if link.target not in new_targets), None)
    came = next((link for link in new_links if link.target not in old_targets), None)
    if link := came or went:
        name = f"{clip(plain(link.text), _LEAD)} {'picture' if link.is_picture else 'link'}".lstrip()
        if went and came:
            return f"{name}: {_target_edit(went.target, came.target)}"
        return f"{name} {'added' if came else 'removed'}: {_short_address(link.target)}"
    return f"{clip(after, _LEAD)} ({'spacing' if old.split() == new.split() else 'formatting'})".lstrip()


def _target_edit(old: str, new: str) -> str:
    """Addresses too long to show whole are told apart by their file names, if those differ."""
    names = _file_name(old), _file_name(new)
    return arrow(*names) if max(len(old), len(new)) > _SPAN and names[0] != names[1] else arrow(old, new)


def _short_address(address: str) -> str:
    return address if len(address) <= _SPAN else clip(_file_name(address), _SPAN)


def _file_name(address: str) -> str:
    return "…/" + " ".join(unquote(address.rstrip("/").rpartition("/")[2]).split())


def _visibility_edit(old: str, new: str) -> str | None:
    """The phrase for a whole line that was revealed or hidden."""
    was_hidden, is_hidden = (
        line != revealed(line) and not _WORD_CHARACTER.search(without_hidden(line)) for line in (old, new)
    )
    if was_hidden and not is_hidden:
        return f"Now shown: {line_phrase(revealed(new))}"
    return f"Now hidden: {line_phrase(old)}" if is_hidden and not was_hidden else None


def _word_edit(old: str, new: str) -> str:
    if not old or not new:
        return arrow(old, new)
    label = found[0] if (found := _LABEL.match(old[:_LEAD])) and new.startswith(found[0]) else ""
    if max(len(old), len(new)) - len(label) <= _WHOLE_LINE and _FIGURE.sub("", old) != _FIGURE.sub("", new):
        return label + arrow(old.removeprefix(label), new.removeprefix(label))
    spans, tail = _spans(old, new)
    parts: list[str] = []
    for n, span in enumerate(spans[:_SPANS]):
        if n == 0:
            parts.append(_clip_start(span.lead, _LEAD))
        elif len(span.lead) <= 2 * _TAIL:
            parts.append(span.lead)
        else:
            parts += clip(span.lead, _TAIL), " ", _clip_start(span.lead, _TAIL).removeprefix("…")
        if span.old.startswith(" ") or span.new.startswith(" ") or not (span.old and span.new):
            parts.append("" if parts[-1].endswith(" ") or not parts[-1] else " ")
        parts.append(_span_phrase(span, is_alone=not (span.lead or tail or spans[1:])))
    return "".join(parts) + (clip(tail, _TAIL) if len(spans) <= _SPANS else " …")


def _span_phrase(span: _Span, *, is_alone: bool) -> str:
    old, new = span.old.strip(), span.new.strip()
    if not (old and new):
        return f"({'added' if new else 'removed'}: “{clip(new or old, _LINE)}”)"
    before, after = _sides(old, new)
    # Where a side has several words, quotation marks show how far the change reaches.
    quoted = count_words(before) + count_words(after) > 2 and " " in before + after and not is_alone
    return f"“{before}” → “{after}”" if quoted else f"{before} → {after}"


def _spans(old: str, new: str) -> tuple[list[_Span], str]:
    """The changed spans, and the text after the last one. Spans that are close together are joined.

    A change of typography alone is passed over where the line has other changes.
    """
    changed = changed_spans(old, new)
    worded = [
        span
        for span in changed
        if _TYPOGRAPHY.sub("", old[span.old_start : span.old_end]).casefold()
        != _TYPOGRAPHY.sub("", new[span.new_start : span.new_end]).casefold()
    ]
    spans: list[_Span] = []
    old_at = new_at = 0
    for old_start, old_end, new_start, new_end, _ in worded or changed:
        span = _Span(new[new_at:new_start], old[old_start:old_end], new[new_start:new_end])
        if spans and len(span.lead.encode()) <= _GAP:
            spans[-1].old += old[old_at:old_end]
            spans[-1].new += new[new_at:new_end]
        else:
            spans.append(span)
        old_at, new_at = old_end, new_end
    end = _Span(new[new_at:])
    for span, following in pairwise([*spans, end][: _SPANS + 1]):
        if span.old.strip() and span.new.strip():
            _complete(span, following)
    return spans, end.lead


def _complete(span: _Span, following: _Span) -> None:
    """A change that ends in a short word such as "of" takes in the next word, so that no phrase is cut in two."""
    if _SHORT_LAST_WORD.search(span.old) or _SHORT_LAST_WORD.search(span.new):
        word = found[0] if (found := _NEXT_WORD.match(following.lead)) else ""
        span.old, span.new, following.lead = span.old + word, span.new + word, following.lead.removeprefix(word)
