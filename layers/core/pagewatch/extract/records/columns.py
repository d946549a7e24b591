"""Read each field from a group of cards. What one card makes plain helps to read the others."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from pagewatch.domain.base import Json
from pagewatch.extract.coerce import coerce
from pagewatch.extract.documents.by_name import split_list
from pagewatch.extract.field_names import role_of, words
from pagewatch.extract.found import Record
from pagewatch.extract.pages.card import Card, Piece, Place
from pagewatch.extract.pages.layout import Layout
from pagewatch.extract.prices import Price
from pagewatch.extract.records import roles
from pagewatch.extract.records.titles import NAME, Title, choose_titles
from pagewatch.extract.schema import Field
from pagewatch.values import money, stock
from pagewatch.values.evidence import Evidence
from pagewatch.values.numbers import NUMBER

Column = dict[int, Json]
"""A value for each card that has one, by the card's number."""

_LEAST_FITTING = 0.25
"""The share of a slot's texts that must have a field's form for the slot to be that field."""
_QUANTITY = rf"(?:(?:up to )?(?:{NUMBER})[+k]?(?: ?[kmgt]b)?|unlimited)"


class Columns:
    """With `only_named`, a value must have a label or a class that names it."""

    def __init__(self, cards: Sequence[Card], evidence: Evidence, *, only_named: bool = False) -> None:
        self._only_named = only_named
        self.cards = cards
        self.evidence = evidence

    def rows(self, shape: Field) -> list[Record]:
        """Lists of records inside a record are left to the caller, who knows how to search for them."""
        rows: list[Record] = [{} for _ in self.cards]
        for field in shape.fields:
            if field.fields:
                column = {at: inner for at, inner in enumerate(self.rows(field)) if inner}
            else:
                column = {} if field.record else self._values(field)
            for at, value in column.items():
                rows[at][field.name] = value
        return rows

    def _values(self, field: Field) -> Column:
        return {at: coerce(shown, field, self.evidence) for at, shown in self._shown(field).items()}

    def _shown(self, field: Field) -> Column:
        role = None if self._only_named else role_of(field)
        if field.item is not None:
            return self._features if role == "features" else self._each(lambda card: self._items(card, field))
        if role == "name":
            return self._name_column(field)
        if role == "price" and any(price and price.amount for price in self.prices):
            return self._price_column(field)
        if role in ("url", "image"):
            return dict(self.links) if role == "url" else self._each(self._image)
        column = self._each(lambda card: self._named(card, field))
        if field.kind == "boolean":
            column = {at: text for at, text in column.items() if coerce(text, field, self.evidence) is not None}
        if len(column) < len(self.cards) and not self._only_named:
            column = self._unnamed(field, role, column) | column
        return column

    def _each(self, read: Callable[[Card], Json]) -> Column:
        return {at: value for at, card in enumerate(self.cards) if (value := read(card)) is not None}

    def _named(self, card: Card, field: Field) -> str | None:
        if place := card.labelled(field) or _innermost(card, field):
            return place_text(card.layout, place, field)
        return card.stated(field)

    def _unnamed(self, field: Field, role: str | None, known: Column) -> Column:
        if field.kind == "boolean" and role != "availability":
            return self._flags(field, known)
        if role in ("currency", "period"):
            return {at: term for at, card in enumerate(self.cards) if (term := _term(role, card, self.prices[at]))}
        if role == "availability":
            return self._each(_stock)
        if role == "price":
            free = {at: price.text for at, price in enumerate(self.prices) if price}
            return free if known else {}
        if known:
            return {}
        if role == "description":
            return self._each(self._description)
        if role == "date" and (times := self._each(_time)):
            return times
        if field.choices:
            return self._by_form(lambda text: len(text) < 40 and coerce(text, field, self.evidence) is not None)
        return self._by_form(roles.FORMS[role]) if role in roles.FORMS else self._quantities(field)

    def _name_column(self, field: Field) -> Column:
        return self._each(lambda card: self._named(card, field)) if self.has_labelled_names else self.names

    @property
    def has_labelled_names(self) -> bool:
        """Whether each card labels its name, as in "Plan: Pro". A heading outranks such a label."""
        headed = any(title.box.is_heading for title in self.titles.values())
        return not headed and all(card.labelled(NAME) for card in self.cards)

    @cached_property
    def titles(self) -> dict[int, Title]:
        return choose_titles(self.cards)

    @cached_property
    def names(self) -> dict[int, str]:
        return {at: title.text for at, title in self.titles.items()}

    @cached_property
    def prices(self) -> list[Price | None]:
        return [card.read_by(roles.price_of) for card in self.cards]

    def _price_column(self, field: Field) -> Column:
        """A card with no price among cards that have one is a record whose price is not shown."""
        column: Column = {}
        for at, (card, price) in enumerate(zip(self.cards, self.prices, strict=True)):
            several = len(card.layout.amounts_in(card.start, card.end)) > 1 and words(field.name) != ("price",)
            named = self._named(card, field) if several or price is None else None
            column[at] = named or (price and price.text)
        return column

    @cached_property
    def _features(self) -> Column:
        items = [roles.list_items(card) for card in self.cards]
        # A card with one feature has no row of them, so it is read by the style of the others'.
        styles = {(box.tag, box.classes) for boxes in items for box in boxes if box.classes or box.tag in ("dd", "p")}
        column: Column = {}
        for at, card in enumerate(self.cards):
            boxes = items[at] or [box for box in card.boxes if (box.tag, box.classes) in styles]
            taken = self._taken(at)
            boxes = [box for box in boxes if not any(box.start <= start < box.end for start in taken)]
            if not any(box.tag == "li" for box in boxes) and (place := card.labelled(_FEATURES)):
                column[at] = place_items(card.layout, place)
            elif texts := [roles.item_text(card.layout, box) for box in boxes] or _lines(card, taken):
                column[at] = [text for text in texts if text and text != self.names.get(at)]
        return column

    def _taken(self, at: int) -> list[int]:
        """The offsets of the card's name and price, which are not features."""
        price, title = self.prices[at], self.titles.get(at)
        return [*([price.start] if price else []), *([title.box.end - 1] if title and title.marked else [])]

    def _items(self, card: Card, field: Field) -> list[str] | None:
        if role_of(field) in ("url", "image"):
            tag, attribute = ("a", "href") if role_of(field) == "url" else ("img", "src")
            return [self.evidence.absolute(box.get(attribute)) for box in card.boxes if box.tag == tag] or None
        if place := card.labelled(field):
            return place_items(card.layout, place)
        boxes = card.hinted(field)
        boxes = [
            box
            for box, following in zip(boxes, [*boxes[1:], None], strict=False)
            if not (following and box.holds(following))
        ]
        if len(boxes) == 1:
            return place_items(card.layout, Place(card.layout.text_of(boxes[0]), boxes[0]))
        return [card.layout.text_of(box) for box in boxes] or None

    @cached_property
    def links(self) -> dict[int, str]:
        """The title's link; else one that other links of the card repeat, and those of other cards do not."""
        links = [
            [link for box in card.boxes if box.tag == "a" and (link := box.get("href")).strip("#")]
            for card in self.cards
        ]
        cards = Counter(link for own in links for link in set(own))
        column = {}
        for at, own in enumerate(links):
            title, times = self.titles.get(at), Counter(own)
            best = [title.link.get("href")] if title and title.link else []
            best += sorted(times, key=lambda link: (cards[link], -times[link]))
            if link := next((link for link in best if link.strip("#") and "script:" not in link), ""):
                column[at] = self.evidence.absolute(link)
        return column

    def _image(self, card: Card) -> str | None:
        sources = (box.get("data-src") or box.get("src") for box in card.boxes if box.tag == "img")
        return next((self.evidence.absolute(src) for src in sources if src and not src.startswith("data:")), None)

    def _description(self, card: Card) -> str | None:
        boxes = (box for box in card.boxes if box.tag in ("p", "dd") and not card.layout.amounts_in(box.start, box.end))
        texts = (text for box in boxes if len((text := card.layout.text_of(box)).split()) > 2)
        return max(texts, key=len, default=None)

    def _flags(self, field: Field, known: Column) -> Column:
        """A flag such as `popular` is true where a card has the word, if some card does."""
        word = set(words(field.name))
        has = [
            any(len(piece.text) < 30 and word <= set(words(piece.text)) for piece in card.pieces) for card in self.cards
        ]
        return {at: str(flag) for at, flag in enumerate(has)} if any(has) or known else {}

    def _quantities(self, field: Field) -> Column:
        """Numbers that stand before the field's name, as in "10 users" or, for `storage_gb`, "50 GB storage"."""
        unit = next((word for word in words(field.name) if word not in ("max", "total", "count", "limit")), None)
        if unit is None:
            return {}
        pattern = re.compile(
            rf"(?<![\w.,])({_QUANTITY})(?: [^\W\d]+){{0,2}}? ?{re.escape(unit.rstrip('y'))}", re.IGNORECASE
        )
        return self._each(lambda card: (found := pattern.search(card.text[:5000])) and found[1])

    def _by_form(self, fits: Callable[[str], object]) -> Column:
        """Find the slot whose text most often has the right form, and read that slot in the other cards too."""
        others = [
            [piece for piece in card.pieces if piece.text != self.names.get(at)] for at, card in enumerate(self.cards)
        ]
        fitting = [[piece for piece in pieces if fits(piece.text)] for pieces in others]
        slots = Counter(piece.slot for pieces in fitting for piece in pieces)
        if not slots:
            return {}
        slot, votes = slots.most_common(1)[0]
        usual = Counter(
            _count_like(pieces, slot) for pieces, own in zip(others, fitting, strict=True) if own
        ).most_common(1)[0][0]
        column: Column = {}
        for at, pieces in enumerate(others):
            # Where a card has fewer pieces of that style, another value may have moved into the slot.
            placed = [piece for piece in pieces if piece.slot == slot and _count_like(pieces, slot) == usual]
            if chosen := [piece for piece in placed if piece in fitting[at]] or fitting[at] or placed:
                column[at] = chosen[0].text
        holders = sum(any(piece.slot == slot for piece in pieces) for pieces in others)
        return column if votes >= _LEAST_FITTING * holders else {}


def _count_like(pieces: list[Piece], slot: tuple[str, str, int]) -> int:
    return sum(piece.slot[:2] == slot[:2] for piece in pieces)


def _innermost(card: Card, field: Field) -> Place | None:
    boxes = [box for box in card.hinted(field) if box.end > box.start or box.get("content")]
    inner = [box for box in boxes if boxes[0].holds(box)]
    return Place(card.layout.text_of(inner[-1]), inner[-1]) if inner else None


def place_text(layout: Layout, place: Place, field: Field) -> str:
    """A value as the field needs it: a `time` element's exact form for a date, and no struck-out price."""
    box = place.box
    if box is None or (not box.children and not box.attributes):
        return place.text
    inside = layout.boxes[box.index : box.after]
    if field.kind in ("date", "date-time"):
        return next(filter(None, (inner.get("datetime") or inner.get("content") for inner in inside)), place.text)
    if field.kind == "url" or role_of(field) == "url":
        return next(filter(None, (inner.get("href") or inner.get("src") for inner in inside)), place.text)
    if field.is_numeric and len(amounts := layout.amounts_in(box.start, box.end)) > 1:
        current = next((amount for amount in amounts if not layout.is_former(amount)), amounts[0])
        return layout.text[current.start : box.end]
    return place.text or box.get("content") or box.get("value")


def place_items(layout: Layout, place: Place) -> list[str]:
    """A list's items: the `li` elements, the children, or the text between separators."""
    box = place.box
    if box is not None:
        items = [inner for inner in layout.boxes[box.index + 1 : box.after] if inner.tag == "li"]
        if not items and not any(
            run.box is box and run.end - run.start > 2 for run in layout.runs_in(box.start, box.end)
        ):
            items = box.children
        if len(items) > 1 or (items and items[0].tag == "li"):
            return [text for item in items if (text := roles.item_text(layout, item))]
    return split_list(place.text)


def _lines(card: Card, taken: list[int]) -> list[str | None]:
    """Features as lines between `br` elements, or as one element that is named for them."""
    holders = [box.parent for box in card.boxes if box.tag == "br" and box.parent] or card.hinted(_FEATURES)
    holders = holders or [box for box in card.tops if box.tag == "dd"]
    for holder in dict.fromkeys(holders):
        # The name and the price may be the first of those lines.
        own = [card.layout.text.find("\n", start, holder.end) for start in taken if holder.start <= start < holder.end]
        if -1 not in own and (not own or card.layout.text.count("\n", max(own), holder.end) > 1):
            return [*split_list(card.layout.text[max(own, default=holder.start) : holder.end].strip())]
    return []


_FEATURES = Field("features")


def _term(role: str, card: Card, price: Price | None) -> str | None:
    if price is None or price.amount is None:
        return None
    if role == "currency":
        return money.currency_code(price.amount.sign) or price.amount.sign
    found = roles.PERIOD.search(card.layout.text, price.amount.end, min(card.end, price.amount.end + 30))
    return found and (found[1] or found[2])


def _time(card: Card) -> str | None:
    box = next((box for box in card.boxes if box.tag == "time"), None)
    return None if box is None else box.get("datetime") or card.layout.text_of(box)


def _stock(card: Card) -> str | None:
    said = [
        (piece.text, stocked)
        for piece in card.pieces
        if len(piece.text) < 50 and (stocked := stock.in_stock(piece.text)) is not None
    ]
    if said:
        return min(said, key=lambda pair: pair[1])[0]
    buttons = (piece for piece in card.pieces if stock.BUY.search(piece.text.lower()))
    return next((stock.IN_STOCK for piece in buttons if "disabled" not in piece.box.attributes), None)
