"""Read each of a page's tables and groups of cards that could hold the records of a schema, and rank them."""

from __future__ import annotations

from collections.abc import Iterator, Set

from pagewatch.extract.field_names import has_role, role_of
from pagewatch.extract.found import Record, fault, has_price
from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import Box
from pagewatch.extract.prices import Price
from pagewatch.extract.records.columns import Columns
from pagewatch.extract.records.joining import joined
from pagewatch.extract.records.members import has_names, is_mostly_priced, records_among, without_copies
from pagewatch.extract.records.repeats import SECTION_TAGS, Group, groups, holds, priced_siblings, sections
from pagewatch.extract.records.score import RecordList, is_as_good, is_filled, ranked, with_merit
from pagewatch.extract.records.tables import read_tables
from pagewatch.extract.schema import Field
from pagewatch.values.evidence import Evidence

_MOST_LISTS = 24
"""Reading is the costly step, so it stops after this many lists. Groups with more text are read first."""
_MOST_JOINED = 3
"""Only this many of the best lists are searched for records that stand apart from them."""
_SAMPLE = 30
"""A long group is judged by this many members before it is read in full."""
_TABLE_LEVELS = 6
"""A group that lies deeper than this in a table is not one of its rows or cells."""
_NEAR_CHARS = 250
"""A price that stands further into its card than this counts for less."""


def find_lists(region: Card, shape: Field, evidence: Evidence, among: Set[Box] | None = None) -> list[RecordList]:
    """The lists, best first. One that lacks a required field still ranks, so that a lesser list cannot stand in.

    With `among`, only groups that have one of those elements as a member are read.
    """
    near = among and {outer for box in among for outer in box.lineage(_TABLE_LEVELS)}
    boxes = [box for box in region.boxes if box in near] if near else region.boxes
    tables = [with_merit(one, region, shape) for one in read_tables(region.layout, boxes, shape, evidence)]
    read = {table.index for one in tables if _filled(shape, one) > 1 for (table,) in one.parts}
    lists = [one for one in [*tables, *_card_lists(region, shape, evidence, read, among)] if _filled(shape, one)]
    lists = ranked(lists, region, shape)
    whole = [_whole(region, one, shape, evidence) for one in lists[:_MOST_JOINED]]
    return lists if whole == lists[:_MOST_JOINED] else ranked([*whole, *lists[_MOST_JOINED:]], region, shape)


def _whole(region: Card, one: RecordList, shape: Field, evidence: Evidence) -> RecordList:
    """The list with its lead items and its other groups, unless they lack a field that its records must have."""
    if one.is_table:
        return one
    cards = joined(region, _columns(region, one.parts, evidence), priced=has_price(shape, one.rows))
    if len(cards) == len(one.parts):
        return one
    rows = read_cards(columns := Columns(cards, evidence), shape)
    return one if fault(shape, rows) else with_merit(_list_of(columns, rows, shape), region, shape)


def _filled(shape: Field, one: RecordList) -> int:
    return sum(is_filled(field, one.rows) for field in shape.fields)


def _card_lists(
    region: Card, shape: Field, evidence: Evidence, tables: set[int], among: Set[Box] | None
) -> list[RecordList]:
    """Groups inside `tables`, which were read by their headers, are skipped."""
    layout = region.layout
    prices = [field for field in shape.fields if role_of(field) == "price"]
    needs_amount = bool(layout.amounts) and any(field.required for field in prices)

    def priority(group: Group) -> tuple[bool, int]:
        priced = bool(prices) and any(layout.amounts_in(member[0].start, member[-1].end) for member in group)
        return priced, sum(member[-1].end - member[0].start for member in group)

    found = list(groups(region.boxes, among))
    if prices:
        found += [
            group
            for group in priced_siblings(region)
            if group not in found and (among is None or any(box in among for (box,) in group))
        ]
    lists: list[RecordList] = []
    for group in sorted(found, key=priority, reverse=True):
        if len(lists) == _MOST_LISTS or (needs_amount and not priority(group)[0]):
            break
        if any(box.index in tables for box in group[0][0].lineage(_TABLE_LEVELS)):
            continue
        if any(_is_inner_layer(group, one) and _filled(shape, one) == len(shape.fields) for one in lists):
            continue
        is_bare = all(len(layout.runs_in(member[0].start, member[-1].end)) < 2 for member in group[:_SAMPLE])
        is_item = any(box.tag in ("a", "li", "p") for box in Card(layout, group[0]).boxes)
        if is_bare and not is_item and len(shape.fields) > 1:
            continue
        if _is_column(group):
            continue
        # A long group is read in full only if its first members are more than the details of another list's.
        around = [outer for outer in lists if all(outer.holds(member[0]) for member in (group[0], group[-1]))]
        if around and len(group) > _SAMPLE:
            sample = _read_group(region, group[:_SAMPLE], shape, evidence)
            if not (sample and all(is_as_good(sample, outer) for outer in around)):
                continue
        if one := _read_group(region, group, shape, evidence):
            lists.append(one)
    return lists


def _is_column(group: Group) -> bool:
    """Whether the members are one cell of each of a table's rows. The rows are the records."""
    rows = {member[0].parent for member in group}
    return group[0][0].tag == "td" and len(rows) == len(group) and all(row and row.children[1:] for row in rows)


def _is_inner_layer(group: Group, outer: RecordList) -> bool:
    """Whether each of a list's cards has one member of the group, which is then only a part of the same record."""
    return (
        outer.titled
        and len(group) == len(outer.parts)
        and all(holds([part], member[0]) for part, member in zip(outer.parts, group, strict=True))
    )


def _read_group(region: Card, group: Group, shape: Field, evidence: Evidence) -> RecordList | None:
    if len(group) > _SAMPLE and not has_names(_columns(region, group[:_SAMPLE], evidence), shape):
        return None
    if not has_names(columns := _columns(region, group, evidence), shape):
        return None
    rows = read_cards(columns, shape)
    priced = has_role(shape.fields, "price") and any(p and p.amount for p in columns.prices)
    kept = records_among(region, columns, rows, shape, priced=priced)
    if kept != columns.cards:
        rows = read_cards(columns := Columns(kept, evidence), shape)
    if len(kept) < 2 or (priced and not is_mostly_priced(columns)):
        return None
    return with_merit(_list_of(columns, rows, shape), region, shape)


def _columns(region: Card, group: Group, evidence: Evidence) -> Columns:
    return Columns([region.part(member) for member in group], evidence)


def _list_of(columns: Columns, rows: list[Record], shape: Field) -> RecordList:
    originals = without_copies(shape, rows)
    priced = has_role(shape.fields, "price")
    return RecordList(
        [rows[at] for at in originals],
        [list(card.tops) for card in columns.cards],
        [columns.titles[at] for at in originals if at in columns.titles],
        sum(map(_plainness, columns.cards, columns.prices)) if priced else 0,
    )


def _plainness(card: Card, price: Price | None) -> float:
    return min(1, _NEAR_CHARS / max(1, price.start - card.start)) if price and price.plain else 0


def read_selected(region: Card, boxes: list[Box], shape: Field, evidence: Evidence) -> RecordList | None:
    """The list that a selector's matches make: the rows of tables, headings with what follows them, or cards."""
    boxes = [box for box in boxes if box.end > box.start]
    for table in read_tables(region.layout, boxes, shape, evidence):
        if len(table.parts) == len(boxes) and (len(table.rows) > len(boxes) or not table.is_sideways):
            return table
    members = [[box] for box in boxes]
    # A heading that only opens the matches, with the others under another parent, is a lead item.
    if boxes and boxes[0].tag in SECTION_TAGS and (len(boxes) == 1 or boxes[1].parent is boxes[0].parent):
        members = sections(boxes, boxes[0].tag)
    columns = _columns(region, members, evidence)
    return _list_of(columns, read_cards(columns, shape), shape) if members else None


def read_cards(columns: Columns, shape: Field) -> list[Record]:
    """Every field of each card, with the lists of records inside it."""
    rows = columns.rows(shape)
    for field in shape.fields:
        if field.record is not None:
            for row, inner in zip(rows, _inner_records(columns, field.record, columns.evidence), strict=True):
                row |= {field.name: inner} if inner else {}
    return rows


def _inner_records(columns: Columns, shape: Field, evidence: Evidence) -> Iterator[list[Record]]:
    listings = [next(iter(find_lists(card, shape, evidence)), None) for card in columns.cards]
    styles = {(part[0].tag, part[0].classes) for listing in listings if listing for part in listing.parts}
    for card, listing in zip(columns.cards, listings, strict=True):
        # A list of one has nothing to repeat, so it is known by the style of the other cards' lists.
        lone = [Card(card.layout, [box]) for box in card.boxes[1:] if not listing and (box.tag, box.classes) in styles]
        yield listing.rows if listing else read_cards(Columns(lone[:1], evidence), shape)
