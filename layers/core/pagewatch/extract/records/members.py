"""Decide which of a group's cards are records, and whether the group is a list of records at all."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, islice, pairwise

from pagewatch.extract.field_names import COMMON_ROLES, EXACT_FIT, fit, has_role, role_of
from pagewatch.extract.found import Record, names_in
from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import Box
from pagewatch.extract.prices import price_in
from pagewatch.extract.records.columns import Columns
from pagewatch.extract.records.repeats import MAX_CARD_ELEMENTS
from pagewatch.extract.records.roles import follows_extras
from pagewatch.extract.records.titles import heading_of, is_button
from pagewatch.extract.schema import Field
from pagewatch.values.dates import has_date

_MOST_TIERS = 6
_TIER_LEVELS = 5
_MOST_TIER_WORDS = 3
_MOST_CARDS = 0.75
"""The share of a group's cards that must have names for it to be a list, or marked titles for that to be its rule."""
_MOST_LABELS = 100
"""More parts than this are a list, whatever they are called."""
_RARE = 0.15
_SITE_PART = re.compile(r"(?:(?:https?:)?//[^/]+)?/[^/]+/")


def records_among(region: Card, columns: Columns, rows: list[Record], shape: Field, *, priced: bool) -> list[Card]:
    """The group's cards without look-alikes. Plans gain any tier that is built differently, and end at the add-ons."""
    cards = _belonging(columns, rows, shape, priced=priced)
    if not priced:
        return cards
    cards = sorted([*cards, *_odd_tiers(region, cards, columns)], key=lambda card: card.start)
    for at, (before, card) in enumerate(pairwise(cards), 1):
        if follows_extras(card.layout, card.tops[0], before.tops[-1].after):
            return cards[:at]
    return cards


def without_copies(shape: Field, rows: list[Record]) -> list[int]:
    """The numbers of the records that are not copies, such as a page keeps for narrow screens or for another tab."""
    half, names = len(rows) // 2, names_in(shape, rows)
    if half > 1 and rows[0] != rows[1] and rows[:half] == rows[half:]:
        return list(range(half))
    links = [field.name for field in shape.fields if role_of(field) == "url"]
    first: dict[object, int] = {}
    for at, row in enumerate(rows):
        first.setdefault(repr(row) if names and any(map(row.get, links)) else at, at)
    return list(first.values())


def is_mostly_priced(columns: Columns) -> bool:
    """Whether most cards have a price. A few titled tiers need fewer, as some may say only "Let's talk"."""
    cards = columns.cards
    if 2 * sum(_is_for_sale(columns, at) for at in range(len(cards))) > len(cards):
        return True
    has_a_price = any(price and price.plain for price in columns.prices)
    return has_a_price and len(cards) <= _MOST_TIERS and all(title.marked for title in columns.titles.values())


def has_names(sample: Columns, shape: Field) -> bool:
    """Whether the cards have names of their own. The parts of one record have none, or begin with a field's label."""
    if not has_role(shape.fields, "name") or sample.has_labelled_names:
        return True
    names = list(sample.names.values())
    labels = sum(any(fit(field, name) == EXACT_FIT for field in shape.fields) for name in names[:_MOST_LABELS])
    if has_role(shape.fields, "price") and 2 * sum(map(_is_question, names)) > len(names):
        return False
    return len(set(names)) > 1 and len(names) > _MOST_CARDS * len(sample.cards) and 3 * labels < len(names)


def _is_for_sale(columns: Columns, at: int) -> bool:
    """A price in a sentence counts only under a heading that is short enough for a plan's name."""
    price, title = columns.prices[at], columns.titles.get(at)
    is_named = title is not None and title.box.is_heading and len(title.text.split()) <= _MOST_TIER_WORDS
    return price is not None and (price.plain or (is_named and not _is_question(columns.names[at])))


def _is_question(text: str) -> bool:
    """The answers under a pricing page's questions mention amounts too."""
    return text.endswith(("?", "？"))


def _belonging(columns: Columns, rows: list[Record], shape: Field, *, priced: bool) -> list[Card]:
    """The cards without look-alikes, such as questions and answers, that have no price or other telling field."""
    cards = columns.cards
    telling = [field.name for field in shape.fields if role_of(field) not in COMMON_ROLES]
    told = [_is_for_sale(columns, at) for at in range(len(cards))] if priced else []
    if not any(told):
        told = [any(row.get(name) is not None for name in telling) for row in rows]
    if not any(told):
        return _without_fillers(columns)
    styles = {_style(card) for card, has in zip(cards, told, strict=True) if has}
    kept = []
    for _, members in groupby(zip(cards, told, strict=True), key=lambda pair: pair[0].tops[0].parent):
        siblings = list(members)
        if len(siblings) == 1 or any(has for _, has in siblings):
            kept += [card for card, has in siblings if has or (len(card.tops) == 1 and _style(card) in styles)]
    return kept


def _without_fillers(columns: Columns) -> list[Card]:
    """Among cards with marked titles, one that has none and is built otherwise is a header or a notice."""
    marked = {at for at, title in columns.titles.items() if title.marked}
    if len(marked) < _MOST_CARDS * len(columns.cards):
        return list(columns.cards)
    builds = {_build(columns.cards[at]) for at in marked}
    promotions = _promotions(columns)
    return [card for at, card in enumerate(columns.cards) if _build(card) in builds and at not in promotions]


def _promotions(columns: Columns) -> list[int]:
    """Among dated stories, the rare card that has no date, has a button, and leads to a part of the site of its own.

    A story may differ in any two of these ways, and must not be lost for it.
    """
    cards = columns.cards
    buttons = [at for at, card in enumerate(cards) if any(box.tag == "a" and is_button(box) for box in card.boxes)]
    if not 0 < len(buttons) <= _RARE * len(cards):
        return []
    undated = {at for at, card in enumerate(cards) if not has_date(card.text)}
    parts = {at: _SITE_PART.match(title.link.get("href")) for at, title in columns.titles.items() if title.link}
    usual = {part[0] for at, part in parts.items() if part and at not in undated}
    foreign = [at for at in buttons if at in undated and (part := parts.get(at)) and part[0] not in usual]
    return foreign if max(len(undated), len(usual)) <= _RARE * len(cards) else []


def _build(card: Card) -> frozenset[str]:
    """The tags of its outer elements. Links are left out, as a record that has closed may lose its link."""
    return frozenset(box.tag for box in [card.tops[0], *card.tops[0].children]) - {"a"}


def _style(card: Card) -> tuple[str, ...]:
    first = next((box.tag for box in card.boxes if box.is_heading), "")
    return *card.tops[0].kind, first or ("nested" if card.tops[0].children else "plain")


def _odd_tiers(region: Card, cards: list[Card], columns: Columns) -> list[Card]:
    """The tiers that stand among the others, or right after them, but are built differently."""
    if not cards or len(cards[0].tops) > 1:
        return []
    members = {card.tops[0] for card in cards}
    parents = dict.fromkeys(card.tops[0].parent for card in cards)
    near = [box for parent in parents if parent for box in parent.children if box not in members]
    tags = {title.box.tag for title in columns.titles.values() if title.box.is_heading}
    if tags:
        near += {*_neighbours(cards[0].tops[0], -1), *_neighbours(cards[-1].tops[0], 1)}.difference(
            near, members, parents
        )
    odd = (Card(region.layout, [box]) for box in near if box in region.box_set and 2 < box.size <= MAX_CARD_ELEMENTS)
    return [card for card in odd if _is_tier(card, tags, cards[0])]


def _neighbours(box: Box, step: int) -> Iterator[Box]:
    """What comes before or after the element that holds this one."""
    for outer in islice(box.lineage(_TIER_LEVELS), 1, None):
        siblings = [other for other in outer.parent.children if other.end > other.start] if outer.parent else [outer]
        if 0 <= (at := siblings.index(outer) + step) < len(siblings):
            yield siblings[at]
            return


def _is_tier(card: Card, heading_tags: set[str], like: Card) -> bool:
    heading, price = heading_of(card), price_in(card)
    if price is None or not price.plain or sum(box.tag in heading_tags for box in card.boxes) > 1:
        return False
    if heading is None:
        return not heading_tags and len(like.runs) <= len(card.runs) < 2 * len(like.runs)
    # "Enterprise" is a tier, and "Talk to our team about it" is not.
    is_brief = len(card.layout.text_of(heading).split()) <= _MOST_TIER_WORDS and len(card.text) < 2 * len(like.text)
    return heading.tag in heading_tags and bool(price.amount or is_brief)
