"""What a shop page shows about whether its product can be bought.

Themes often include notices that a style sheet hides, and style sheets are not read. So the words "Sold out" prove
nothing alone, and are weighed against the structured data and whether a buy button works.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from pagewatch.extract.field_names import fit
from pagewatch.extract.pages.layout import Box, TextRun
from pagewatch.extract.product.focus import Focus
from pagewatch.extract.schema import Field
from pagewatch.page.html import controls, flags
from pagewatch.values.stock import NAMED_OUT, in_stock, is_reminder, says_buy

# Sentences about the stock of something else: a service, a branch, a variant, or a possibility.
_ABOUT_ELSE = re.compile(
    r"[?؟？]|\(\d+\)$|\b(?:(?:web)?site|service|server|page|chat|collect\w*|pick-?up|deliver\w*"
    r"|shipping|stores?|credit|financ\w+|options?|sizes?|colou?rs?|variant"
    r"|image|video|photo|reviews?|payment|gift|if|should|hide|show|(?:ex|in)clude|check|filiale\w*"
    r"|markt|abholung|magasins?|retrait"
    r"|tiendas?|negozio|sklep\w*|prodejn\w+|predajn\w+|магазин\w*|самовывоз|достав\w+)\b",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"(?:in stock|out of stock|sold out|lieferbar|en stock)\s?(?:$|[-–,.!])", re.IGNORECASE)
_VARIANT = re.compile(
    r"swatch|variant|variation|(?:size|colou?r)s?[-_]*(?:select|option|list|pick|item|button)"
    r"|tooltip|legend|filter|store",
    re.IGNORECASE,
)
# Of a tab or a slide, this says only that another is chosen, so the model does not call it disabled.
_INACTIVE = controls.class_with("inactive")
_BADGE = re.compile(r"badge|sticker|ribbon|flag|(?:product|sold-?out|sale)[-_]+(?:label|tag)", re.IGNORECASE)
_SALE = re.compile(
    r"(?:on )?sale!?|new|promo\w*|soldes?|(?:im )?angebot|(?:en |in )?off?erta|aanbieding", re.IGNORECASE
)
_NAMED_STATUS = re.compile(
    r"(?<!\S)(?:product[-_]*|item[-_]*)?(?:availability|stock)(?:[-_]*(?:value|status|label))?(?!\S)", re.IGNORECASE
)
_STATUS = Field(
    "availability", titles=("stock status", "наличие", "наявність", "dostępność", "dostupnost", "stok durumu")
)
_BUTTONS = ("submit", "button")
_OPTION_PARTS = re.compile(r"\s[-–—]\s|[()\n]")
# The least `fit` at which a label is taken to name the field.
_LABEL_FIT = 2

# Lengths in characters. A longer text that says "available" is prose, unless it opens with a plain statement.
_MAX_NOTICE = 120
_MAX_ASSURANCE = 50
_MAX_OPTION = 30
_MAX_PICTURE_LABEL = 25

# Distances in runs of text. Notices are looked for from a little before the title to well after it.
_BEFORE_TITLE = 25
_AFTER_TITLE = 150
_CLOSE = 40
_TOGETHER = 10


class Stock(NamedTuple):
    """`sure` is set where the page says it plainly, near the title, and nothing contradicts it.

    `outweighs_data` is set where it also cannot be a spare notice, so that it counts for more than structured data.
    """

    in_stock: bool | None
    sure: bool = False
    outweighs_data: bool = False


class _Standing(IntEnum):
    """How unlikely a notice is to be one that a theme always includes, and that its style sheet hides."""

    BADGE = 0
    PLAIN = 1
    STATUS = 2  # Its class says that it holds the product's stock, whatever that is.
    LABELLED = 3  # It follows a label such as "Availability".


class _Notice(NamedTuple):
    distance: float
    in_stock: bool
    standing: _Standing


def shown_stock(focus: Focus) -> Stock:
    """Pages carry spare notices that a style sheet hides, so a working buy button outweighs most of them."""
    usable = [box for box in focus.buy_buttons if _is_usable(focus, box)]
    all_notices = _notices(focus)
    # A badge counts only where nothing else speaks of stock.
    notices = [notice for notice in all_notices if notice.in_stock or notice.standing > _Standing.BADGE]
    if not notices:
        if usable:
            return Stock(True)
        badged = any(notice.distance < _CLOSE for notice in all_notices)
        marked = focus.title and any(NAMED_OUT.search(box.classes) for box in focus.title.lineage(4))
        return Stock(False if badged or marked else None, sure=badged)
    nearest = notices[0]
    together = [notice for notice in notices if notice.distance < nearest.distance + _TOGETHER]
    statuses = {notice.in_stock for notice in together if notice.standing >= _Standing.STATUS}
    if len({notice.in_stock for notice in together}) > 1:
        return Stock(statuses.pop() if len(statuses) == 1 else nearest.in_stock or bool(usable))
    is_close = nearest.distance < _CLOSE
    if nearest.in_stock or not usable or (is_close and statuses):
        labelled = any(notice.standing is _Standing.LABELLED for notice in together)
        return Stock(nearest.in_stock, is_close, outweighs_data=is_close and (labelled or not usable))
    # The product's own button is the nearest one. The notice is meant if that button is off, or is far from it.
    button = focus.distance(usable[0].start)
    return Stock(usable[0] is focus.buy_buttons[0] and button <= nearest.distance + _CLOSE)


def _notices(focus: Focus) -> list[_Notice]:
    """What the page says about its own product's stock, nearest to the title first."""
    notices = []
    for run, text in _short_texts(focus):
        names = " ".join([around.names for around in run.box.lineage(2) if around.end - around.start <= _MAX_NOTICE])
        stocked = in_stock(text)
        if stocked is None and _is_named_as_gone(names):
            stocked = False
        if stocked is None or (stocked and len(text) > _MAX_ASSURANCE and not _PLAIN.match(text)):
            continue
        # Shops offer a reminder beside a button that only waits for a size to be chosen.
        if is_reminder(text) and any(says_buy(focus.layout.text_of(box)) for box in focus.buy_buttons[:1]):
            continue
        if not (stocked and focus.title and focus.title.holds(run.box)) and _is_about_the_product(focus, run):
            standing = _standing(focus, run, text, names)
            if standing >= _Standing.STATUS or not (_is_spare_badge(focus, run) or _is_one_option(focus, run)):
                notices.append(_Notice(focus.distance(run.start), stocked, standing))
    return sorted(notices)


@lru_cache(maxsize=4096)
def _is_named_as_gone(names: str) -> bool:
    return bool(NAMED_OUT.search(names) and _NAMED_STATUS.search(names))


def _standing(focus: Focus, run: TextRun, text: str, names: str) -> _Standing:
    if any(fit(_STATUS, label) >= _LABEL_FIT for label in (focus.layout.label_at(run.start), text.rpartition(":")[0])):
        return _Standing.LABELLED
    if _NAMED_STATUS.search(names):
        return _Standing.STATUS
    is_button = any(around.tag in ("button", "input") for around in run.box.lineage(2))
    return _Standing.BADGE if _BADGE.search(names) and not is_button else _Standing.PLAIN


def _is_spare_badge(focus: Focus, run: TextRun) -> bool:
    """A theme that writes "Sale" and "Sold out" side by side shows one only if a class further out says so."""
    layout, at = focus.layout, focus.layout.run_number(run.start)
    beside = (other for other in layout.runs[max(0, at - 1) : at + 2] if other.box.parent is run.box.parent)
    if not any(_SALE.fullmatch(layout.text, other.start, other.end) for other in beside):
        return False
    return not any(NAMED_OUT.search(around.classes) for around in islice(run.box.lineage(5), 1, None))


def _is_one_option(focus: Focus, run: TextRun) -> bool:
    """Whether the notice is beside one of several short entries, as "XL - sold out" is in a row of sizes."""
    for entry in run.box.lineage(3):
        text = focus.layout.text_of(entry)
        if entry.parent is None or len(text) > _MAX_OPTION:
            return False
        has_name = any(in_stock(part) is None for part in _OPTION_PARTS.split(text) if part)
        has_name = has_name or entry.start + 1 < run.start
        twins = [one for one in entry.parent.children if one.tag == entry.tag and one.end - one.start <= _MAX_OPTION]
        if has_name and entry.tag in ("li", "button", "a") and ":" not in text and len(twins) > 1:
            return any(in_stock(focus.layout.text_of(twin)) is not False for twin in twins)
    return False


def _short_texts(focus: Focus) -> Iterator[tuple[TextRun, str]]:
    """Near the title: each text, a label together with its value, and what pictures and `input` buttons say."""
    layout, runs = focus.layout, focus.runs_near(_BEFORE_TITLE, _AFTER_TITLE)
    for run, following in pairwise([*runs, *runs[-1:]]):
        text = layout.text[run.start : following.end if layout.text[run.end - 1] in ":：" else run.end]
        if len(text) <= _MAX_NOTICE:
            yield run, text
    for box in layout.boxes[focus.title.index :][:_AFTER_TITLE] if focus.title else ():
        text = box.get("alt") if box.tag == "img" else box.get("value") if box.get("type") in _BUTTONS else ""
        if 0 < len(text) < _MAX_PICTURE_LABEL:
            yield TextRun(box.start, box.start, box), text


def _is_about_the_product(focus: Focus, run: TextRun) -> bool:
    before, after = focus.layout.line_at(run.start, run.end)
    sentences = re.split(r"(?<=\w{3}[.!]) ", focus.layout.text[run.start : run.end] + after[:25])
    text = next((sentence for sentence in sentences if in_stock(sentence) is not None), "")
    if _ABOUT_ELSE.search(before[-25:]) or (_ABOUT_ELSE.search(text) and not _PLAIN.match(text)):
        return False
    close = (around for around in run.box.lineage(3) if around.end - around.start < _MAX_NOTICE)
    of_variant = any(around.tag == "label" or _VARIANT.search(around.classes) for around in close)
    return not of_variant and not focus.is_elsewhere(run.box)


def _is_turned_off(box: Box) -> bool:
    return bool(
        box.element.flags & flags.UNUSABLE or controls.ignores_clicks(box.attributes) or _INACTIVE.search(box.classes)
    )


def _is_usable(focus: Focus, button: Box) -> bool:
    label = focus.layout.text_of(button) or button.get("value")
    # A wrapper that holds nothing but the button may be what turns it off.
    wrappers = (box for box in button.lineage(3) if box.end - box.start == button.end - button.start)
    if any(map(_is_turned_off, wrappers)):
        return False
    return in_stock(label) is not False or says_buy(label)


def is_badge(box: Box, text: str) -> bool:
    """Whether an element in the title, with this text, is a badge and no part of the product's name."""
    return bool(_BADGE.search(box.names) or _SALE.fullmatch(text) or _PLAIN.match(text)) and len(text) <= _MAX_OPTION
