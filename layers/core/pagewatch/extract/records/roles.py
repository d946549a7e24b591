"""Recognise the parts of a card that have no label: badges, buttons, prices, features, places and the like."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files

from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import Box, Layout
from pagewatch.extract.prices import Price, price_in
from pagewatch.values import money
from pagewatch.values.dates import has_date
from pagewatch.values.numbers import NUMBER
from pagewatch.values.stock import BUY

_BADGE = re.compile(
    r"\W*(?:(?:our |the )?(?:most|best|top) ?(?:popular|value|seller|deal|choice|pick)|popular|recommended|featured|new"
    r"|sale|hot|beta|sold out|sponsored"
    r"|(?:am )?beliebt\w*|empfohlen|neu|(?:le plus )?populaire|recommandé|nouveau"
    r"|(?:más|mais) popular|recomendado|(?:save )?-?\d+ ?%(?: off)?)\W*",
    re.IGNORECASE,
)
_BADGE_CLASS = re.compile(r"badge|ribbon|pill|chip|sr-only|visually-?hidden|material-(?:icons|symbols)", re.IGNORECASE)
_FIGURE_CLASS = re.compile(r"(?<![a-z])(?:date|time|count(?:er)?|hits|views)(?![a-z])", re.IGNORECASE)
_ACTION = re.compile(
    r"(?:get started|sign ?up|start|try|choose|select|subscribe|apply|view|learn more|read more|see"
    r"|contact (?:us|sales)|upgrade|order|details)\b",
    re.IGNORECASE,
)
_EXCLUDED = re.compile(
    r"(?<![a-z])(?:line-through|strike|disabled|unavailable|excluded|inactive|not[-_]?(?:included|available)|cross|times"
    r"|x-?mark|x-circle|minus|close|(?:lucide|icon|bi|feather)-x|n[oa](?![-_\w])|off(?![-_\w]))(?![a-z])",
    re.IGNORECASE,
)
_TICK = re.compile(r"^(?:[✓✔✅☑•·*+]\ufe0f?|- |(?:check|done)(?:_circle)?(?=\s+[A-Z\d]))\s*|\s*[✓✔✅]\ufe0f?$")
_CROSS = re.compile(r"^(?:[✗✘✕✖×❌—–]|not included\b)|[✗✘✕✖❌]\ufe0f?$", re.IGNORECASE)
_REMOTE = re.compile(
    r"\b(?:remote|hybrid|on-?site|anywhere|worldwide|home ?office|télétravail|remoto)\b", re.IGNORECASE
)
_COMPANY = re.compile(r".{2,40}\b(?:Inc|LLC|Ltd|GmbH|Corp|Corporation|Co|AG|SA|SAS|BV|AB|Oy|plc|Labs|Group)\.?")
_EMPLOYMENT = re.compile(
    r"(?:full|part)[ -]?time|contract(?:or)?|intern(?:ship)?|temporary|permanent|freelance|vollzeit|teilzeit|cd[di]",
    re.IGNORECASE,
)
_DEPARTMENT = re.compile(
    r"engineering|design|marketing|sales|product|finance|legal|operations|people|hr|(?:customer )?(?:support|success)",
    re.IGNORECASE,
)
_EXTRAS = re.compile(r"\b(?:add[- ]?ons?|extras|additional|optional|zusatz\w+|complementos)\b", re.IGNORECASE)
_HEADING_REACH = 30
"""How many elements before a list are searched for its heading."""
PERIOD = re.compile(
    r"(?:/ ?|\bper |\ba )(mo(?:nth)?|y(?:ea)?r|week|day|hour)\b|\b(monthly|yearly|annually)\b", re.IGNORECASE
)
_BARE_NUMBER = re.compile(NUMBER)
_TRAILER = re.compile(r"(?:[ :–—|·(¶-]| #)+$")
_PRICE_OPENING = re.compile(r"\b(?:from|starting at):?\s*$", re.IGNORECASE)
_MAX_NAME = 300
SHORT_PRICE = 25
"""An element with fewer characters than this may hold nothing but a price."""


def is_badge(text: str, box: Box) -> bool:
    return bool(_BADGE.fullmatch(text) or _BADGE_CLASS.search(box.classes))


def name_text(layout: Layout, box: Box) -> str:
    """An element's text, without the badge, date, counter, small print or price that shares it."""
    start, end = box.start, box.end
    runs = layout.runs_in(start, end)
    kept = [run for run in runs if run.box is box or not _is_beside_a_name(layout.text[run.start : run.end], run.box)]
    if kept:
        start, end = kept[0].start, kept[-1].end
    return without_price(layout, start, end)


def _is_beside_a_name(text: str, box: Box) -> bool:
    is_figure = bool(box.tag == "time" or _FIGURE_CLASS.search(box.classes)) and any(map(str.isdigit, text))
    return is_figure or box.tag == "small" or is_badge(text, box)


def without_price(layout: Layout, start: int, end: int) -> str:
    """The name in "Pro – $49/mo" is Pro, but "$50 gift card" keeps its amount."""
    for amount in layout.amounts_in(start - 1, end)[:1]:
        rest = layout.text[amount.end : end]
        if len(rest) < 3 or re.match(r"\s?(?:/|per |a |\)|\n|\W?\d)", rest):
            end = start + len(_PRICE_OPENING.sub("", layout.text[start : amount.start][: _MAX_NAME * 2]))
    text = " ".join(layout.text[start:end].split())
    return _TRAILER.sub("", text) if len(text) <= _MAX_NAME else ""


def price_of(card: Card) -> Price | None:
    """Where no price is plain, a bare number counts by its class or its period. The currency may be an icon."""
    price = price_in(card)
    for start, end, box in () if price and price.plain else card.runs:
        text = card.layout.text[start:end]
        called = (outer for outer in box.lineage(2) if outer.end - outer.start < SHORT_PRICE)
        if not _BARE_NUMBER.fullmatch(text) or box.struck:
            continue
        if any("price" in outer.classes.lower() for outer in called) or (
            box.is_heading and PERIOD.match(card.layout.text[end : end + 20].lstrip())
        ):
            return Price(text, start, money.Amount(start, end, text, ""), True)
    return price


def follows_extras(layout: Layout, box: Box, after: int = 0) -> bool:
    """Whether the last heading between the element numbered `after` and this one announces add-ons."""
    before = reversed(layout.boxes[max(after, box.index - _HEADING_REACH) : box.index])
    heading = next((other for other in before if other.is_heading), None)
    return heading is not None and bool(_EXTRAS.search(layout.text_of(heading)[:60]))


def is_action(text: str) -> bool:
    return len(text) < 40 and bool(_ACTION.match(text) or BUY.search(text.lower()))


def is_only_a_date(text: str) -> bool:
    """The heading of a release has more numbers or words than a date, because it has a version too."""
    return len(re.findall(r"\d+", text)) <= 3 and len(re.findall(r"[^\W\d]{3,}", text)) <= 2 and has_date(text)


def list_items(card: Card) -> list[Box]:
    """The card's `li` elements; else its `dd` elements, or its longest row of elements built alike."""
    if items := [box for box in card.boxes[1:] if box.tag == "li" or box.get("role") == "listitem"]:
        outer = {around.index for box in items if box.parent for around in box.parent.lineage(3)}
        return [box for box in items if box.index not in outer]
    rows: dict[tuple[Box | None, str, str], list[Box]] = {}
    for box in card.boxes:
        if box.end > box.start and not box.is_heading and box.tag not in ("a", "button", "td", "dt"):
            rows.setdefault((box.parent, *box.kind), []).append(box)
    lists = (row for row in rows.values() if all(_is_one_line(card.layout, box) for box in row))
    return max((row for row in lists if len(row) > 1), key=len, default=[])


def _is_one_line(layout: Layout, box: Box) -> bool:
    """Whether an element is one line, and is not a part of a price such as its sign or "/month"."""
    text = layout.text_of(box)
    overlaps = any(amount.end > box.start for amount in layout.amounts_in(box.start - 8, box.end))
    return "\n" not in _TICK.sub("", text) and not (overlaps and len(text) < 10) and not text.startswith(("/", "per "))


def item_text(layout: Layout, box: Box) -> str | None:
    """What a list item offers, or None if it is crossed out or is only a button."""
    text = " ".join(layout.text_of(box).split())
    inside = layout.boxes[box.index : box.after]
    runs = layout.runs_in(box.start, box.end)
    if not runs or all(run.box.struck for run in runs) or _CROSS.search(text) or any(map(is_crossed, inside[:4])):
        return None
    if is_action(text) and any(inner.tag in ("a", "button") for inner in inside):
        return None
    return _TICK.sub("", text) or None


def is_crossed(box: Box) -> bool:
    """Whether an element is styled, or is an icon, to say "not included"."""
    return bool(box.attributes and _EXCLUDED.search(f"{box.classes} {box.get('data-icon')}"))


@cache
def _places() -> frozenset[str]:
    """The countries and large cities that name time zones, and some large cities that do not."""
    tables = files("tzdata")
    cities = [
        zone.rpartition("/")[2].replace("_", " ")
        for zone in (tables / "zones").read_text("utf-8").split()
        if "/" in zone
    ]
    rows = (tables / "zoneinfo" / "iso3166.tab").read_text("utf-8").splitlines()
    others = (
        "USA,US,UK,EU,Europe,EMEA,APAC,United Kingdom,San Francisco,Seattle,Boston,Austin,Munich,München,Hamburg,"
        "Barcelona,Milan,Bangalore,Bengaluru,Mumbai,Beijing"
    )
    return frozenset([*cities, *(row.partition("\t")[2] for row in rows if row[0] != "#"), *others.split(",")])


def _is_place(text: str) -> bool:
    named = not _places().isdisjoint(re.split(r", | ?/ ?| or | ?[()]|; ", text.lstrip("📍 ")))
    return len(text) < 60 and bool(named or _REMOTE.match(text) or re.fullmatch(r"[A-Z][\w .'-]+, [A-Z]{2}", text))


def _is_pay(text: str) -> bool:
    return len(text) < 60 and bool(money.amounts(text))


FORMS: dict[str, Callable[[str], object]] = {
    "location": _is_place,
    "company": _COMPANY.fullmatch,
    "employment": _EMPLOYMENT.fullmatch,
    "department": _DEPARTMENT.fullmatch,
    "salary": _is_pay,
    "date": lambda text: len(text) < 60 and has_date(text),
    "rating": re.compile(r"★ ?\d[.,]\d.{0,12}|\d(?:[.,]\d)? ?(?:★|/ ?(?:5|10)\b|out of \d|stars?).{0,16}").fullmatch,
}
"""For each role, whether a text has the form of one."""
