"""Advertising slots. On a site of classified ads the "ads" are the content, so a bare `ad` class is not enough."""

from __future__ import annotations

import re

from pagewatch.noise.evidence import is_document
from pagewatch.noise.regions.region_rule import RegionRule
from pagewatch.page.html import flags
from pagewatch.page.html.model import Element

# The most characters in an ad, and the most that stand outside its links.
_MAX_AD = 2000
_MAX_UNLINKED = 120
_NETWORKS = r"adsbygoogle|adsense|gpt-ad|google.ads.iframe|\bdfp\b|taboola|outbrain|carbonads|ethical-?ad|yandex.rtb"
_SLOT = re.compile(
    rf"{_NETWORKS}|\bad(?:s|vert)?-?(?:slot|unit|banner|space|zone|placement)|\b(?:banner|native)-ads?\b"
)
_AD = r"(?:\b|_)ads?(?:\b|_|slot|unit|box|cont|wrap|banner)"
_WORDS = r"advert|sponsor|promo|werbung|anzeige|publici|pubblici|reklam|реклама|広告|广告|廣告"
_POLICY = re.compile(r"cookie|\bdata\b|daten|données|\bdatos\b|\bdati\b|\bdados\b|gegevens", re.IGNORECASE)
# These words say that someone paid.
_PAID_LABEL = re.compile(
    r"\W*(?:(?:sponsored(?: (?:content|links?|post))?|promoted|paid (?:content|post)|gesponsert|sponsorisé|patrocinado"
    r"|sponsorizzato|gesponsord)\b\W*|(?:pr|スポンサー|赞助)\W*$)",
    re.IGNORECASE,
)
# An office calls its own vacancies, tenders and legal notices by these words too.
_LABEL = re.compile(
    r"\W*(?:(?:advertisements?|werbung|publicité|publicidade?|pubblicità|advertentie|reklama?|реклама)\b\W*"
    r"|(?:ads?|anzeige|annons|広告|广告|廣告|광고)\W*$)",
    re.IGNORECASE,
)
_NAMED_AD = re.compile(_AD)
_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#:]*)", re.IGNORECASE)


def _regions(element: Element) -> list[Element]:
    if element.tag in ("h1", "h2", "h3", "h4", "span", "a", "tr", "td"):
        return []  # This is only a label, or an anchor in a policy's section on advertising.
    # A list of a site's partners names its items after ad networks.
    is_slot = element.tag not in ("p", "li") and (_SLOT.search(element.names) or "data-ad-slot" in element.attributes)
    if not (is_slot or _is_labelled(element)) or any(is_document(link.get("href")) for link in element.links):
        return []
    # A privacy policy's section on advertising has sentences. An ad's words are in its links.
    return [] if len(element.words) > _MAX_AD or element.holds_content or _has_prose(element) else [element]


def _has_prose(element: Element) -> bool:
    if element.find("h2", "h3") and not element.links:
        return True
    text = element.words
    linked = sum(len(link.words) for link in element.links)
    return len(text) - linked > _MAX_UNLINKED or (len(text) > 2 * linked and bool(_POLICY.search(text)))


def _is_labelled(element: Element) -> bool:
    """Whether the element is called an advertisement, or opens or ends with such a word on its own, and is one."""
    texts = element.texts or [""]
    labels = (element.get("aria-label"), texts[0], texts[-1])
    if any(map(_PAID_LABEL.fullmatch, labels)):
        return True
    has_the_class = "advertisement" in element.get("class").split()
    if any("sponsored" in link.get("rel").split() for link in element.links):
        return has_the_class or any(map(_LABEL.match, labels)) or bool(_PAID_LABEL.match(texts[0]))
    # A job advertisement has that class too, but it has words of its own.
    is_called_one = (has_the_class and not texts[0]) or any(map(_LABEL.fullmatch, labels))
    return is_called_one and _is_built_as_an_ad(element, texts)


def _is_built_as_an_ad(element: Element, texts: list[str]) -> bool:
    """An ad leads to another site, or is a space that a script fills. A notice leads to the site's pages or nowhere."""
    pictures = element.find("img")
    links = [link for link in element.links if not _LABEL.fullmatch(link.words)]  # The label may link to a rate card.
    if not links:
        return not pictures and all(not text or _LABEL.fullmatch(text) for text in texts)
    if not all(map(_leads_to_another_site, links)):
        return False
    return bool(pictures or element.within & flags.SIDE or _NAMED_AD.search(element.names))


def _leads_to_another_site(link: Element) -> bool:
    own, other = (_HOST.match(url.strip()) for url in (link.model.url, link.get("href")))
    return other is not None and not (own and f".{other[1]}".lower().endswith(f".{own[1]}".lower()))


RULE = RegionRule("advertising", _regions, names=rf"{_AD}|{_WORDS}|{_NETWORKS}", attributes="data-ad-slot")
