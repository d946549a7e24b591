"""Widgets that point at other products and articles, picked anew for each visit."""

from __future__ import annotations

import re
from itertools import islice

from pagewatch.noise.evidence import is_document
from pagewatch.noise.regions.region_rule import RegionRule
from pagewatch.page.html import flags
from pagewatch.page.html.model import Element
from pagewatch.values.money import has_amount

_MAX_TEASER = 250  # Characters for each link.
_MAX_TITLE = 80
_MAX_LEVELS_UP = 4  # A widget is among the nearest ancestors of its title.
_MAX_WIDGET_ELEMENTS = 3000
_HEADINGS = ("h2", "h3", "h4")
_ITEMS = "(?:product|post|article|stor(?:y|ies)|news|item|video|read|search|entries|carousel|widget|slider|teaser)s?"
_ALIKE = "(?:related|recommend(?:ed|ations?)?|similar|suggested|random)"
_NAMES = "related|recommend|similar|suggested|random|also|up.?sell|cross.?sell|recently"
_WIDGET = re.compile(
    rf"{_ALIKE}-*{_ITEMS}\b|{_ITEMS}-*{_ALIKE}\b|also-?(?:bought|viewed|like)|up-?sells\b|cross-?sells?\b"
    r"|recently-?viewed|\brelated products\b"
)
_TITLE = re.compile(
    r"you (?:may|might)(?: also)? (?:like|enjoy|be interested)|(?:customers|people|others|shoppers) .*\balso\b"
    r"|(?:recommended|picked|suggested) for you|frequently bought|recently viewed|more like this|read next"
    r"|(?:related|similar|recommended) (?:products|items|articles|posts|stories|videos)$"
    r"|.*könnte.* (?:interessieren|gefallen)|kunden .*auch|ähnliche (?:produkte|artikel|beiträge)|zuletzt angesehen"
    r"|verwandte (?:artikel|beiträge)|articles (?:associés|connexes|consultés récemment)|vistos recientemente"
    r"|vous (?:aimerez|pourriez) (?:aussi|également)|(?:produits|articles) similaires|[àa] lire (?:aussi|également)"
    r"|(?:también )?te (?:puede|podría) (?:interesar|gustar)|(?:productos|artículos|noticias) (?:relacionad|similar)"
    r"|(?:ti )?potrebbe(?:ro)? (?:anche )?(?:interess|piac)|(?:prodotti|articoli) (?:correlati|simili)"
    r"|você também pode gostar|(?:produtos|artigos) (?:relacionados|semelhantes)|anderen (?:bekeken|kochten)"
    r"|gerelateerde (?:producten|artikelen)|podobne (?:produkty|artykuły)|może ci się spodobać"
    r"|похожие (?:товары|статьи)|вам (?:также )?может понравиться|читайте также|с этим товаром"
    r"|猜你喜[欢歡]|[为為][你您]推[荐薦]|相[关關](?:推[荐薦]|文章|商品|阅读)|看了又看"
    r"|あなたへのおすすめ|おすすめ(?:の)?(?:商品|記事)|関連(?:記事|商品)"
    r"|この商品を(?:見た|買った)|最近(?:見た|チェックした)"
)
RANKING_TITLE = re.compile(
    r"(?:most (?:read|popular|viewed)|trending|popular (?:posts|articles|stories)|meistgelesen|(?:les )?plus lus"
    r"|lo más (?:leído|visto)|(?:i )?più letti|mais lidas|meest gelezen|najczęściej czytane|самое читаемое)\b"
    r"|(?:アクセス|人気記事)ランキング|人気の?記事|[热熱][门門]文章"
)


def _regions(element: Element) -> list[Element]:
    if element.tag in _HEADINGS:
        return _under_title(element)
    if element.tag in ("a", "span", "img", "p", "li"):
        return []
    if _TITLE.match(element.get("aria-label").lower()):
        return [element] if _is_teasers(element) else []
    if not _WIDGET.search(element.names) or not _is_teasers(element):
        return []
    # In the content, a list of plain links under such a name may be "Also recalled". A title is judged on its own.
    return [element] if _linked_pictures(element) or _is_aside(element) else []


def _under_title(heading: Element) -> list[Element]:
    """The smallest box that opens with a widget's title and has links."""
    title = heading.text.lower()
    if len(title) > _MAX_TITLE or not (_TITLE.match(title) or (RANKING_TITLE.match(title) and _is_aside(heading))):
        return []
    for box in islice(heading.ancestors(), _MAX_LEVELS_UP):
        if box.count > _MAX_WIDGET_ELEMENTS or not box.words.startswith(heading.words):
            break
        if len(box.links) >= 2:
            return [box] if _is_teasers(box) else []
    return []


def _is_teasers(element: Element) -> bool:
    """Whether the element is links with a few words each, and not prose, a table, documents or an offer."""
    links = {link.get("href") for link in element.links}
    if not links or element.holds_content or element.find("th") or any(map(is_document, links)):
        return False
    if has_amount(element.words) and len(element.find("img")) < 2:
        return False  # This is one offer, such as the plan that a price list recommends.
    is_one_link = len(links) == 1 and not _linked_pictures(element)
    if is_one_link and len(element.words) > 2 * len(element.links[0].words):
        return False  # This is a piece of advice.
    return len(element.words) <= _MAX_TEASER * len(links) and not _follows_title(element)


def _linked_pictures(box: Element) -> list[Element]:
    return [picture for picture in box.find("img") if picture.within & flags.LINK]


def _follows_title(element: Element) -> bool:
    """A list of picks straight under the page's own heading is the page's content."""
    before = element.previous
    return before is not None and before.tag == "h1"


def _is_aside(element: Element) -> bool:
    return any(box.flags & flags.SIDE or "sidebar" in box.names.split() for box in (element, *element.ancestors()))


RULE = RegionRule("recommendations", _regions, names=f"{_NAMES}|^(?:{_TITLE.pattern})", tags=" ".join(_HEADINGS))
