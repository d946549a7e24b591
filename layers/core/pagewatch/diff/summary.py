"""A change in one line that a person can act on, with the most important part first."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice

from pagewatch.diff.equality import canonical
from pagewatch.diff.importance import ranked_changes, ranking
from pagewatch.diff.likeness import Line
from pagewatch.diff.marks import cells, entry_name
from pagewatch.diff.pairing import Pairing, Row, pair_lines
from pagewatch.diff.passages import MAX_READ, Passage
from pagewatch.diff.phrase import arrow, clip, edit_phrase, line_phrase, lines_phrase, row_phrase
from pagewatch.diff.places import Places
from pagewatch.diff.record_names import SEPARATOR
from pagewatch.domain.base import Json
from pagewatch.domain.event import Change
from pagewatch.values.money import amounts

MAX_CHANGES = 4
MAX_LENGTH = 400

# The most characters that are shown of a heading, a name or a value.
_PLACE = 60
# A page may show the same change in several places, so up to this many are described to find those that differ.
_DESCRIBED = 3 * MAX_CHANGES
# A heading that is shorter than this, in bytes, says too little without the line that follows it.
_TELLING_TITLE = 30
# The most characters that are shown of what a new item holds, and the most lines that are read for that.
_CONTENTS, _CONTENT_LINES = 160, 12
_EMPTY = "The list is now empty"
_LETTER = re.compile(r"[^\W\d_]")
_SENTENCE_END = re.compile(r"[.!?。]\Z")
_VERSION = re.compile(r"\d\.\d")
_STOCK_WORDS = {"InStock": "In stock", "OutOfStock": "Out of stock"}


def summarise(old: str, new: str, pairing: Pairing | None = None) -> str:
    """The main changes between two normalised markdown texts, each under its heading. Empty if they are equal.

    `pairing` is that of these texts, if the caller has made it already.
    """
    if old == new:
        return ""
    if pairing is None or pairing.load >= MAX_READ:
        pairing = pair_lines(old, new, MAX_READ)
    ranked, unread = ranking(pairing)
    old_places, new_places = Places(pairing.old), Places(pairing.new)
    if not ranked:
        return _joined([_rearrangement(pairing, old_places, new_places)], 1)
    described: dict[str, tuple[str, str]] = {}
    left = len(ranked) + unread
    for _, passage in ranked[:_DESCRIBED]:
        place, phrase = _describe(passage, old_places, new_places)
        # The same edit under two headings is two changes. The same new item in two lists is one.
        described.setdefault(place + phrase if passage.kind == "edited" else phrase, (place, phrase))
        left -= 1
        if len(described) == MAX_CHANGES:
            break
    return _joined(described.values(), len(described) + left)


def summarise_changes(changes: list[Change], before: Json = None, after: Json = None) -> str:
    """Such as `Pro › price: 39 → 49`.

    `before` and `after` are the data that changed. If they are one thing with a `name` or a `currency`, as a product
    is, the summary gives both: `Rain Boot › price: 59 USD → 39 USD`.
    """
    old, new = (data if isinstance(data, dict) else {} for data in (before, after))
    described = (_describe_change(change, old, new) for change in ranked_changes(changes))
    if changes and after == []:
        names = ", ".join(_shown(change.record_id or change.old_value) for change in changes[:_CONTENTS])
        return f"{_EMPTY}. Removed: {clip(names, _CONTENTS)}"
    return _joined(described, len(changes))


def _joined(described: Iterable[tuple[str, str]], total: int) -> str:
    """Join as many `(place, phrase)` pairs as fit. A place is named once for several changes in a row."""
    parts: list[str] = []
    last_place = ""
    room = MAX_LENGTH - len(f" (+{total:,} more changes)")
    for place, phrase in islice(described, MAX_CHANGES):
        part = clip(place, _PLACE) + SEPARATOR + phrase if place and place != last_place else phrase
        if parts and len(part) > room:
            break
        parts.append(clip(part, room))
        room -= len(part) + len("; ")
        last_place = place
    more = total - len(parts)
    parts[:-1] = [part.removesuffix(".") for part in parts[:-1]]
    return "; ".join(parts) + (f" (+{more:,} more change{'s' if more > 1 else ''})" if more else "")


def _describe(passage: Passage, old: Places, new: Places) -> tuple[str, str]:
    """The passage's place in the page, and what happened there."""
    if passage.kind == "edited":
        return _describe_edit(passage.rows[0], old, new)
    verb, places = ("Added", new) if passage.kind == "added" else ("Removed", old)
    first, texts = passage.lines[0], [line.text for line in passage.lines]
    if passage.empties_list:
        names = lines_phrase([entry_name(text) or text for text in texts], _CONTENTS)
        return places.heading(first.at, of_item=True), f"{_EMPTY}. Removed: {names}"
    if title := passage.title:
        details = [line for line in passage.lines if line.at > title.at][:_CONTENT_LINES]
        return places.heading(title.at, of_item=True), f"{verb}: {_item_phrase(title, details)}"
    if not cells(first.text):
        card = places.card(first.at) if len(texts) == 1 and first.is_detail else ""
        return card or places.heading(
            first.at
        ), f"{verb}: {lines_phrase([places.lines[line.at] for line in passage.lines])}"
    if len(texts) == 1:
        return places.heading(first.at), f"{verb}: {row_phrase(places.lines[first.at], places.columns(first.at))}"
    return places.heading(first.at), f"{verb}: a table ({line_phrase(first.text)})"


def _describe_edit(row: Row, old: Places, places: Places) -> tuple[str, str]:
    at = row.new or 0
    before, after = cells(row.old_line), cells(row.new_line)
    if before and after and len(before) != len(after):
        if len(after) > len(before) and (names := _extra_columns(after, before, places.columns(at))):
            return places.heading(at), f"Added column: {names}"
        if names := _extra_columns(before, after, old.columns(row.old or 0)):
            return places.heading(at), f"Removed column: {names}"
    phrase = edit_phrase(*row.lines_without_numbers, places.columns(at) if after else [])
    card = places.card(at) if not after else ""
    if not card and not _LETTER.search(phrase) and (label := places.label(at)):
        phrase = f"{label}: {phrase}"
    return card or places.heading(at), phrase


def _extra_columns(wider: list[str], narrower: list[str], columns: list[str]) -> str:
    """The names of the cells that one row has more, if all others are the same. So each row of a table reads alike."""
    kept, extra = 0, []
    for cell, name in zip(wider, columns or wider, strict=True):
        if narrower[kept : kept + 1] == [cell]:
            kept += 1
        else:
            extra.append(name)
    return lines_phrase(extra) if kept == len(narrower) else ""


def _item_phrase(title: Line, details: list[Line]) -> str:
    """An item's title, with its price, its points or its first sentence. A linked headline speaks for itself."""
    entry = entry_name(title.text)
    name = line_phrase(entry or title.text)
    is_short = len(name.encode()) < _TELLING_TITLE
    prices = [line.text for line in details if len(line.words) <= _PLACE and amounts(line.words)]
    points = [line.text for line in details if line.text.startswith(("- ", "* ")) and line.words]
    prose = [line.text for line in details if _SENTENCE_END.search(line.words) or len(line.words) > _PLACE]
    if entry and entry.startswith("["):
        prose = title.text.partition(entry)[2].split(" · ")[1:2]
    if prices and prices[0] not in points:
        contents = lines_phrase(prices[:1])
    elif points:
        contents = lines_phrase(points, _CONTENTS)
    elif is_short or not title.target or _VERSION.search(name):
        contents = lines_phrase(prose[:1] or [line.text for line in details if line.level])
    else:
        contents = ""
    return f"{name} ({contents.removesuffix('.')})" if contents else name


def _rearrangement(pairing: Pairing, old: Places, new: Places) -> tuple[str, str]:
    """What to say where no line came, went or was reworded."""
    if not pairing.changes:
        is_blank = list(filter(None, pairing.old)) == list(filter(None, pairing.new))
        return "", "Only blank lines changed" if is_blank else "Only the formatting changed"
    row = pairing.changes[0]
    was, now = old.heading(row.old or 0, of_item=True), new.heading(row.new or 0, of_item=True)
    if row.kind == "moved" and was and now and was != now:
        return now, f"Moved from {clip(was, _PLACE)}: {line_phrase(row.new_line)}"
    return now, f"Order changed: {line_phrase(row.new_line)}"


def _describe_change(change: Change, before: dict[str, Json], after: dict[str, Json]) -> tuple[str, str]:
    place, field = clip(_shown(change.record_id or ""), _PLACE), clip(_shown(change.field), _PLACE)
    old, new = change.old_value, change.new_value
    if change.record is not None:
        return "", f"{change.change_type.capitalize()}: {_record_phrase(change, place)}"
    if change.record_id is None:
        if change.field != "name" and isinstance(name := after.get("name"), str):
            place = clip(_shown(name), _PLACE)
        if after and change.change_type == "modified" and change.field in ("price", "availability"):
            return place, f"{field}: {arrow(_product_value(old, before), _product_value(new, after))}"
    if change.change_type != "modified":
        value = new if change.change_type == "added" else old
        return place, f"{field} {change.change_type}: {clip(_shown(value), _PLACE)}"
    if isinstance(old, list) and isinstance(new, list):
        return place, f"{field}: {_list_phrase(old, new)}"
    show = canonical if _shown(old) == _shown(new) else _shown
    return place, f"{field}: {arrow(show(old), show(new))}"


def _product_value(value: Json, product: dict[str, Json]) -> str:
    """A price with its currency, or an availability in ordinary words."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        amount = f"{value:.2f}" if value != int(value) and round(value, 2) == value else _shown(value)
        return f"{amount} {_shown(product.get('currency') or '')}".strip()
    return "not shown" if value is None else _STOCK_WORDS.get(_shown(value), _shown(value))


def _record_phrase(change: Change, name: str) -> str:
    others = [(field, value) for field, value in change.record.items() if field != change.field and value is not None]
    details = ", ".join(_shown(f"{field}: {_shown(value)}") for field, value in others[:3])
    return f"{name} ({clip(details, _PLACE)})" if details else name


def _list_phrase(old: list[Json], new: list[Json]) -> str:
    before, after = {canonical(item): item for item in old}, {canonical(item): item for item in new}
    parts = [
        f"{verb} {clip(', '.join(items), _PLACE)}"
        for verb, these, those in (("added", after, before), ("removed", before, after))
        if (items := [_shown(item) for text, item in these.items() if text not in those])
    ]
    return ", ".join(parts if new else ["now empty", *parts]) or arrow(_shown(old), _shown(new))


def _shown(value: Json) -> str:
    return " ".join(value.split()) if isinstance(value, str) else canonical(value)
