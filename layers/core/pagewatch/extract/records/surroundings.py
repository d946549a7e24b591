"""Find the parts of a page that stand around its content, and whose lists are not its records."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import Box, Layout
from pagewatch.noise.regions.recommendations import RANKING_TITLE

_CHROME_TAGS = frozenset({"nav", "footer", "aside"})
_CHROME_NAMES = re.compile(
    r"related|recommend|similar|up-?sell|cross-?sell|recently|also[-_]?(?:like|bought|viewed)|mini[-_]?cart"
    r"|(?:^|[ ])(?:(?:site|page|main)[-_]?)?(?:footer|sidebar|navbar|breadcrumbs?)(?:$|[ ])",
    re.IGNORECASE,
)
_OTHER_THINGS = re.compile(
    r"related|similar|you (?:may|might) (?:also )?like|recommended for|also (?:bought|viewed)|recently viewed"
    r"|ähnliche|kauften auch|similaires|aimerez aussi|relacionad|correlati|podobn|похожие|関連",
    re.IGNORECASE,
)
_DIALOG_CLASSES = frozenset({"modal", "modal-dialog", "modal-content", "dialog", "popup"})
_DIALOG_ID = re.compile(r"modal|dialog|popup", re.IGNORECASE)
_SIDE_NAMES = re.compile(
    r"side[-_]?(?:bar|col)|(?<![a-z])(?:aside|side|rail|secondary|widget-area)(?![a-z])", re.IGNORECASE
)
# Grid systems give a column's width in twelfths, as in `col-md-4`, or as a fraction, as in `w-1/3`.
_WIDTH = re.compile(r"\b(?:col(?:-[a-z]+)?-|span|medium-|large-|is-)(\d\d?)\b|\bw-(\d)/([1-9]\d?)\b")
_FULL_WIDTH = 12
_CARD_LINKS = 2
_MAIN_SHARE = 0.4
"""A main column holds at least this share of the content's text."""
_LEAST_DIALOG_ELEMENTS = 5


def asides(layout: Layout, within: Sequence[Box]) -> list[Box]:
    """The outermost parts that are navigation, or that recommend other things."""
    found = []
    pending = [child for box in reversed(within) for child in reversed(box.children)]
    while pending:
        box = pending.pop()
        if not box.children:
            continue
        if _is_aside(layout, box):
            found.append(box)
        else:
            pending += reversed(box.children)
    return found


def _is_aside(layout: Layout, box: Box) -> bool:
    if box.tag in _CHROME_TAGS or box.attributes.get("role") in ("navigation", "contentinfo"):
        # A card may have a footer of its own, but then the page has several cards.
        return box.tag == "nav" or not any(_has_twin(around) for around in box.lineage(3))
    named = box.attributes and _is_chrome(box.names) and not _is_card_itself(layout, box)
    first = box.children[0]
    # A record's own title, which leads to its page, may have the word "related" in it.
    titled = (
        first.is_heading
        and first.tag != "h1"
        and _OTHER_THINGS.search(layout.text_of(first)[:60])
        and not any(near.leads_away for near in [*first.lineage(4), *first.children])
    )
    return bool(named or (titled and not _is_card_itself(layout, box))) and not any(
        inner.tag == "h1" for inner in layout.boxes[box.index : box.after]
    )


def _has_twin(box: Box) -> bool:
    near = box.parent.children[:4] if box.parent else []
    return any(other is not box and other.tag == box.tag and _ends_alike(other, box) for other in near)


def _ends_alike(one: Box, other: Box) -> bool:
    return [child.tag for child in one.children[-2:]] == [child.tag for child in other.children[-2:]] != []


def _is_card_itself(layout: Layout, box: Box) -> bool:
    """The tier that a page recommends has `recommended` among its classes, and leads to no other things."""
    inside = layout.boxes[box.index : box.after]
    return (
        "recommended" in box.names.lower() and len({one.get("href") for one in inside if one.leads_away}) <= _CARD_LINKS
    )


@lru_cache(maxsize=4096)
def _is_chrome(names: str) -> bool:
    return _CHROME_NAMES.search(names[:300]) is not None


def listed_part(layout: Layout, skip: Sequence[Box]) -> Card:
    """Where lists are looked for: the page without `skip`, its dialogs and its side columns."""
    content = Card(layout, layout.roots, skip)
    title = next((box for box in content.boxes if box.tag == "h1"), None)
    if dialogs := [box for box in content.boxes[1:] if box.size >= _LEAST_DIALOG_ELEMENTS and _is_dialog(box, title)]:
        content = Card(layout, layout.roots, skip := [*skip, *dialogs])
    sides = list(_side_columns(content, title))
    return Card(layout, layout.roots, [*skip, *sides]) if sides else content


def _is_dialog(box: Box, title: Box | None) -> bool:
    """Whether it opens over the page. One that holds the page's title is the page, as it is shown now."""
    if not box.attributes or (title and box.holds(title)):
        return False
    if box.get("role") in ("dialog", "alertdialog") or _DIALOG_ID.search(box.get("id")):
        return box.tag not in ("a", "li", "tr", "article")
    return not _DIALOG_CLASSES.isdisjoint(box.classes.split())


def _side_columns(content: Card, title: Box | None) -> Iterator[Box]:
    """Follow the most text downwards. A side column stands beside that path, and is marked as a lesser matter."""
    layout, starts = content.layout, [run.start for run in content.runs]
    before = [0, *accumulate(run.end - run.start for run in content.runs)]

    def length(box: Box) -> int:
        return before[bisect_left(starts, box.end)] - before[bisect_left(starts, box.start)]

    columns: Sequence[Box] = content.tops
    while columns and length(main := max(columns, key=length)) > _MAIN_SHARE * before[-1]:
        has_prices = bool(layout.amounts_in(main.start, main.end))
        for box in columns:
            is_vital = (title and box.holds(title)) or (not has_prices and layout.amounts_in(box.start, box.end))
            if box is not main and length(box) and not is_vital and _is_lesser(layout, box, main):
                yield box
        columns = main.children


def is_called_a_side(box: Box) -> bool:
    """That alone does not make it one, as the wrapper of a page that has a side column may be named after it."""
    return box.get("role") == "complementary" or _SIDE_NAMES.search(box.names) is not None


def _is_lesser(layout: Layout, box: Box, main: Box) -> bool:
    if is_called_a_side(box) and not is_called_a_side(main):
        return True
    # A plan has a price, whether it stands in a narrow column or is called the most popular.
    if layout.amounts_in(box.start, box.end):
        return False
    opening = layout.runs_in(box.start, box.end)[0]
    is_link = any(outer.leads_away for outer in opening.box.lineage(3))
    is_ranking = not is_link and RANKING_TITLE.match(layout.text[opening.start : opening.end].lower())
    return bool(is_ranking) or 0 < 3 * _width(box) <= 2 * _width(main) < 2 * _FULL_WIDTH


def _width(box: Box) -> float:
    """On a wide screen, in twelfths of its row, or 0 if its classes do not say."""
    widths = (
        int(span) if span else _FULL_WIDTH * int(part) / int(whole) for span, part, whole in _WIDTH.findall(box.classes)
    )
    return min(widths, default=0)
