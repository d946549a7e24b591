"""Find the lists of teasers for other pages that stand around the content, such as a newspaper's latest headlines.

The same list may be what a page is for, as vacancies under an introduction are. So it counts as frame only in a side
column or a menu, or outside the text of a page that says that it is one article.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import pairwise

from pagewatch.markup.linked_data import JSON_LD, json_ld, types_of
from pagewatch.noise.evidence import is_document
from pagewatch.noise.frame.outline import MUCH_CONTENT, SENTENCE, Box, Outline
from pagewatch.page.html.model import Element
from pagewatch.values.money import has_amount

_MIN_HEADLINES = 3
_MAX_SUMMARY = 300  # So many bytes of a teaser may stand outside its links.
_MAX_CARD_LINKS = 6  # A teaser links its picture, its headline, its section and the like. More make a menu.
_STORY_SHARE = 2 / 3  # An article holds more than this share of its page's sentences.

# Only a publisher calls a page a "NewsArticle", so all around its text is the site's. Content management systems call
# any page an "Article", so there all of `<main>` is the text, and teasers must have pictures, as vacancies seldom do.
_NEWS_TYPE = "newsarticle"
_ARTICLE_TYPE = re.compile(r"article|blogposting")


def teasers(outline: Outline, areas: Collection[Box]) -> Iterator[Element]:
    """`areas` are the boxes that are known to be side columns or menus."""
    return _Teasers(outline, areas).within(outline.boxes[0], [])


class _Teasers:
    def __init__(self, outline: Outline, areas: Collection[Box]) -> None:
        self._outline, self._areas = outline, areas

    def within(self, box: Box, around: list[Box]) -> Iterator[Element]:
        if box.is_notice:
            return
        path = [*around, box]
        for child in box.children:
            if child.headline_count >= _MIN_HEADLINES:
                yield from self.within(child, path)
        if (entries := _entries(box)) and self._is_beside_the_content(path):
            yield from (entry for entry in entries if not _is_news(entry))

    def _is_beside_the_content(self, path: list[Box]) -> bool:
        """`path` leads from the body to the list."""
        box = path[-1]
        if any(outer in self._areas for outer in path):
            return True
        title, story = self._title, self._story
        if title is None or story is None or box.holds(title):
            return False
        if story.holds(box) and not any(outer.area == "side" and not outer.holds(title) for outer in path):
            return False
        return _NEWS_TYPE in self._types or bool(box.element.find("img"))

    @cached_property
    def _title(self) -> Box | None:
        return next((box for level, box in self._outline.headings if level == 1 and box.plain_size), None)

    @cached_property
    def _story(self) -> Box | None:
        """The box that holds the article, on a page that says that it is one."""
        outline, title = self._outline, self._title
        if title is None or not _ARTICLE_TYPE.search(self._types):
            return None
        holders = [box for box in outline.boxes[: title.start] if box.holds(title)]
        least = MUCH_CONTENT
        if _NEWS_TYPE in self._types:
            least = max(least, int(_prose_in(outline, outline.boxes[0]) * _STORY_SHARE))
        else:
            holders = [box for box in holders if box is outline.main]
        return next((box for box in reversed(holders) if _prose_in(outline, box) >= least), None)

    @cached_property
    def _types(self) -> str:
        """What Open Graph, JSON-LD and microdata say that the page itself is, in lower case."""
        body = self._outline.boxes[0].element
        types = [kind for item in json_ld(body.node.parser.css(JSON_LD)) for kind in types_of(item)]
        types += [node.attrs.sget("content") for node in body.node.parser.css('meta[property="og:type"]')]
        if self._title:
            types += [around.get("itemtype") for around in (body, *self._title.element.ancestors())]
        return " ".join(types).lower()


def _prose_in(outline: Outline, holder: Box) -> int:
    sizes = (box.plain_size for box in outline.boxes[holder.start : holder.end] if not box.children)
    return sum(size for size in sizes if size >= SENTENCE)


def _entries(box: Box) -> list[Element]:
    """If the box is a list of teasers, its links and cards. What comes before and after them may be a notice."""
    children = box.children
    with_headline = [child for child in children if child.headline_count and _is_card(child)]
    own_headlines = box.headline_count - sum(child.headline_count for child in children)
    if own_headlines + len(with_headline) < _MIN_HEADLINES or len(box.text.encode()) > _MAX_SUMMARY:
        return []
    tags = {card.element.tag for card in with_headline}
    places = [at for at, child in enumerate(children) if child.link_count and child.element.tag in tags]
    cards: list[Box] = []
    if places:
        # Where each headline is followed by a summary, so is the last.
        has_summaries = len(places) > 1 and all(after - before > 1 for before, after in pairwise(places))
        cards = children[places[0] : places[-1] + 1 + has_summaries]
    return [link for link, _ in box.links] + [card.element for card in cards if _is_card(card)]


def _is_card(box: Box) -> bool:
    """Whether the box is small enough for a teaser or its summary, and is no sentence that happens to have a link."""
    if box.is_notice or (box.element.tag == "p" and box.links and len(box.text.encode()) >= SENTENCE):
        return False
    return box.plain_size <= _MAX_SUMMARY and box.link_count <= _MAX_CARD_LINKS


def _is_news(entry: Element) -> bool:
    return has_amount(entry.words) or any(is_document(link.get("href")) for link in entry.links)
