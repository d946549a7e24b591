"""Choose the text that names each card of a list, by adding up the evidence for each text that could."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pagewatch.extract.field_names import EXACT_FIT, SYNONYM_FIT, fit, hint_fit
from pagewatch.extract.pages.card import Card, Piece
from pagewatch.extract.pages.layout import HEADINGS, Box
from pagewatch.extract.records import roles
from pagewatch.extract.schema import Field
from pagewatch.values import money

NAME = Field("name", titles=("title",))

WEIGHTS = {
    # How the page marks the text.
    "heading": 3.0,
    "largest heading": 1.0,  # So that a small heading above the name, such as a brand, does not take its place.
    "called a title": 2.5,
    "emphasised": 0.8,
    "link": 2.5,  # In full for a link of a headline's length.
    "echoed": 1.0,  # The card's picture leads to the same page.
    # Where it stands.
    "opens a record": 3.0,  # It is the first link of an element that is called a job, say, and has more to it.
    "late": -0.9,  # For each doubling of the texts that come before it.
    "in a sentence": -2.5,
    # What it says.
    "button": -4.0,
    "value": -3.5,  # A rank, a date or a price in words.
    "prose": -2.5,
    # What the other cards show.
    "same in other cards": -4.0,
    "usual style": 2.0,
}

# A card's title is near its top, so only this many of its elements and plain texts are considered.
_MOST_ELEMENTS = 120
_MOST_TEXTS = 8
_HEADLINE_CHARS = 40
_PROSE_CHARS = 120
_EMPHASIS = re.compile(r"bold|\b(?:h[1-6]|text-(?:lg|\d?xl))\b")
_WORD = re.compile(r"\w")
_SENTENCE = re.compile(r"[^\W\d]+ [a-z]+ \S?\Z")
_BUTTON = re.compile(r"btn|button|(?<![a-z])cta(?![a-z])", re.IGNORECASE)


class Title(NamedTuple):
    """`marked` says that it is a heading or a link, or that its class calls it a title.

    `score` is from the evidence in its own card.
    """

    text: str
    box: Box
    link: Box | None
    marked: bool
    score: float


def choose_titles(cards: Sequence[Card]) -> dict[int, Title]:
    """The title of each card that has one, by the card's number."""
    options = [card.read_by(_options) for card in cards]
    slots = [_slots(titles) for titles in options]
    texts: dict[tuple[str, str, int], list[str]] = defaultdict(list)
    for titles, places in zip(options, slots, strict=True):
        for title, slot in zip(titles, places, strict=True):
            texts[slot].append(title.text)
    sameness = {slot: _sameness(said) for slot, said in texts.items()}
    weight = WEIGHTS["same in other cards"]
    scores = {
        at: {title: title.score + weight * sameness[slot] for title, slot in zip(titles, slots[at], strict=True)}
        for at, titles in enumerate(options)
        if titles
    }
    styles = Counter(_style(max(own, key=own.__getitem__)) for own in scores.values())
    usual = max(styles, key=styles.__getitem__, default=frozenset())
    return {
        at: max(own, key=lambda title: own[title] + WEIGHTS["usual style"] * likeness(_style(title), usual))
        for at, own in scores.items()
    }


def heading_of(card: Card) -> Box | None:
    """The card's title, if that is a heading."""
    title = choose_titles([card]).get(0)
    return title.box if title and title.box.is_heading else None


def is_button(box: Box) -> bool:
    return box.tag == "button" or _BUTTON.search(box.classes) is not None


def likeness(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return len(ours & theirs) / max(1, len(ours | theirs))


def _sameness(texts: list[str]) -> float:
    """What every card says names none of them. Some repeats count for less, as a page may show its list twice."""
    distinct = len(set(texts))
    return 1 if distinct == 1 < len(texts) else 0.6 * (1 - distinct / len(texts))


def _style(title: Title) -> frozenset[str]:
    """In a table, only the column matters."""
    cell = next((outer for outer in title.box.lineage(4) if outer.tag in ("td", "th")), None)
    if cell is not None and cell.parent is not None and len(cell.parent.children) > 2:
        return frozenset([f"column {cell.parent.children.index(cell)}"])
    return frozenset([f"<{title.box.tag}", *title.box.classes.split()])


def _slots(titles: list[Title]) -> list[tuple[str, str, int]]:
    """The place of each option, which is the same in cards that are built alike."""
    kinds = [title.box.kind for title in titles]
    return [(*kind, kinds[:at].count(kind)) for at, kind in enumerate(kinds)]


def _options(card: Card) -> list[Title]:
    """The card's headings, links and elements called a title, and the first of its other texts."""
    layout, boxes = card.layout, card.boxes[:_MOST_ELEMENTS]
    wholes: list[Box] = []
    for box in boxes:
        if box.end > box.start and _is_whole_text(card, box, wholes[-1] if wholes and wholes[-1].holds(box) else None):
            wholes.append(box)
    texts = [(box, box.start, roles.name_text(layout, box)) for box in wholes]
    texts += [
        (piece.box, piece.start, roles.without_price(layout, piece.start, _end_of_sentence(card, piece)))
        for piece in card.first_pieces(_MOST_TEXTS)
        if not any(box.holds(piece.box) for box in wholes)
    ]
    largest = min((box.tag for box, _, text in texts if box.tag in HEADINGS and not _is_value(text)), default="")
    pictures = (_link_around(box) for box in boxes if box.tag == "img")
    echoes = {link.get("href") for link in pictures if link and link.end == link.start}
    options = []
    for box, start, text in sorted(texts, key=lambda option: option[1]):
        if len(wholes) > _MOST_TEXTS and start > wholes[_MOST_TEXTS].start and not box.is_heading:
            continue
        label, _, rest = text.partition(": ")
        text = rest if rest and fit(NAME, label) == EXACT_FIT else text
        if _WORD.search(text) and not roles.is_badge(text, box):
            options.append(_weigh(card, box, start, text, echoes, largest))
    return options


def _end_of_sentence(card: Card, piece: Piece) -> int:
    """A text that goes on after a link or an emphasis in its middle is taken to the end of its line."""
    layout, end = card.layout, piece.start + len(piece.text)
    if not piece.box.children or layout.text[end : end + 1] == "\n":
        return end
    line_end = min(piece.box.end, end + len(layout.text[end : end + _PROSE_CHARS * 2].partition("\n")[0]))
    rest = layout.runs_in(end, line_end)
    goes_on = any(run.box is piece.box and layout.text[run.end - 1] == "." for run in rest[1:])
    return line_end if goes_on else end


def _is_whole_text(card: Card, box: Box, within: Box | None) -> bool:
    """Whether an element's whole text could be the title. `within` is such an element around it."""
    if box.is_heading:
        return within is None
    if within is not None:
        return within.is_heading and box.start <= within.start + 1 and box.end < within.end and _naming(box) == 1
    if box.tag != "a" and (box is card.tops[0] or not _naming(box)):
        return False
    if "\n" in card.layout.text_of(box):
        return False
    inside = card.layout.boxes[box.index + 1 : box.after]
    if any(inner.is_heading or (inner.end > inner.start and _naming(inner) == 1) for inner in inside):
        return False
    if box.tag == "a":  # A link of several texts with none of its own is a card.
        runs = card.layout.runs_in(box.start, box.end)
        return len(runs) == 1 or any(run.box is box for run in runs)
    return not any(inner.tag == "a" and 3 * (inner.end - inner.start) > box.end - box.start for inner in inside)


def _naming(box: Box) -> float:
    return _naming_of(box.names) if box.attributes else 0


@lru_cache(maxsize=4096)
def _naming_of(names: str) -> float:
    """1 for an element that is called a title or a name, and less for one called after the record, as `plan` is."""
    named = hint_fit(NAME, names)
    if named == EXACT_FIT:
        return 1
    return 0.8 if named and re.search("title|name|head", names.lower()) else named / (2 * EXACT_FIT)


def _link_around(box: Box) -> Box | None:
    return next((outer for outer in box.lineage(8) if outer.tag == "a" and outer.get("href")), None)


def _weigh(card: Card, box: Box, start: int, text: str, echoes: set[str], largest: str) -> Title:
    layout = card.layout
    around = [outer for outer in box.lineage(4) if outer is box or outer.index > card.tops[0].index]
    inside = layout.boxes[box.index + 1 : box.after]
    # Only an element that holds most of this text, or opens this heading, says anything about it.
    inside = [
        inner
        for inner in inside
        if (box.is_heading and (inner.start <= start + 1 or 2 * (inner.end - inner.start) > len(text)))
        or (inner.start <= start + 1 and 2 * (inner.end - start) > len(text))
    ]
    link = _link_around(box) or next((inner for inner in inside if inner.leads_away), None)
    # A link or an emphasis that a sentence runs into is a part of that sentence.
    in_sentence = bool(_SENTENCE.search(layout.text, max(card.start, start - 40), start + 1))
    heading = 1 - int(box.tag[1]) / 20 if box.tag in HEADINGS else 0.7 * (box.tag == "dt")
    close = [outer for outer in around if outer.end - outer.start < 2 * (box.end - box.start)]
    naming = max([*map(_naming, close), *(0.8 * _naming(inner) for inner in inside[:4])])
    before = layout.run_number(start) - layout.run_number(card.start)
    is_value = _is_value(text) and (before > 0 or not money.FREE.fullmatch(text))
    is_bold = any(outer.tag in ("b", "strong") or _EMPHASIS.search(outer.classes) for outer in close)
    evidence = {
        "heading": heading,
        "called a title": naming,
        "emphasised": is_bold and not heading and not is_value,
        "link": bool(link and link.leads_away) * (0.3 + 0.7 * min(1, len(text) / _HEADLINE_CHARS)),
        "echoed": bool(link and link.get("href") in echoes),
        "opens a record": _opens_a_record(card, box),
        "largest heading": box.tag == largest,
        "late": math.log2(1 + before),
        "in a sentence": in_sentence,
        "button": not heading and (any(map(is_button, close)) or bool(link and roles.is_action(text))),
        "value": is_value / (1 + heading),
        "prose": (not link) * min(1, len(text) / _PROSE_CHARS + 0.4 * text.endswith(".")) / (1 + 2 * heading),
    }
    score = sum(WEIGHTS[name] * amount for name, amount in evidence.items())
    marked = bool(heading or naming > 0.5 or link) and not evidence["button"] and not in_sentence
    return Title(text, box, link, marked, score)


def _opens_a_record(card: Card, box: Box) -> bool:
    record = box.parent
    if box.tag != "a" or record is None or record.index <= card.tops[0].index or record.children[0] is not box:
        return False
    named = record.end > box.end and fit(NAME, record.kind[1]) >= SYNONYM_FIT
    return named and sum(other.kind == record.kind for other in card.boxes) == 1


@lru_cache(maxsize=4096)
def _is_value(text: str) -> bool:
    if len(text) > _HEADLINE_CHARS:
        return False
    worded_price = money.FREE.fullmatch(text) or money.ON_REQUEST.match(text)
    return bool(worded_price or re.fullmatch(r"\W*\d*\W*", text) or money.amounts(text) or roles.is_only_a_date(text))
