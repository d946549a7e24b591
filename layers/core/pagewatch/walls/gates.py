"""Recognise a request to sign in or to consent by how it has taken the place of a page, in any language."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from pagewatch.domain.reading import TextSettings
from pagewatch.noise.frame.site_frame import site_frame
from pagewatch.noise.watched import watched_markdown
from pagewatch.page.html import flags
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.page.html.model import Element
from pagewatch.values.money import has_amount
from pagewatch.walls import consent_requests as consent
from pagewatch.walls import wall_words as words
from pagewatch.walls.sign_in_forms import is_sign_in_address, ways_to_sign_in
from pagewatch.walls.wall_words import CONSENT_WALL, LOGIN_WALL, Wall, compiled, search

MIN_LOST_TEXT = 200
"""In bytes. A page that said less, such as "Booking opens soon", may turn into a form as its news."""

# Sizes are in bytes.
_MAX_SIGN_IN_TEXT = 600
_MAX_CONSENT_TEXT = 6000  # The purposes of tracking are often listed in full.
_MAX_TEXT_WITH_MENUS = 12_000
_MAX_GREETING = 200
_MAX_LINKS = 40
_AS_SHOWN = TextSettings(noise="off")
_WITHOUT_BANNERS = TextSettings(scope="page")
_CONTROLS = "a[href], button, label, [role=button]"


@dataclass(frozen=True, slots=True)
class _Replacement:
    before: HtmlPage
    now: HtmlPage
    lost: set[str]
    gained: set[str]
    """Lines of markdown."""
    was_sent_away: bool
    """The address now redirects to another page than it did."""


def gate_in_place_of(before: HtmlPage, now: HtmlPage) -> Wall | None:
    """It reads both pages, so callers first ask `may_be_a_gate`."""
    old, new = content_lines(before), content_lines(now)
    was_sent_away = now.document.redirected and _place(now) != _place(before)
    least_lost = max(1 if was_sent_away else MIN_LOST_TEXT, size(old) / 2)
    if size(old - new) < least_lost or size(new - old) > _MAX_CONSENT_TEXT:
        return None
    change = _Replacement(before, now, old - new, new - old, was_sent_away)
    return LOGIN_WALL if _asks_to_sign_in(change) else CONSENT_WALL if _asks_for_consent(change) else None


def may_be_a_gate(page: HtmlPage) -> bool:
    """Whether the page is short, and has something for the visitor to answer."""
    model = page.model
    if sum(not link.within & flags.LANDMARK for link in model.links) > _MAX_LINKS:
        return False
    if sum(root.size for root in model.roots) > _MAX_TEXT_WITH_MENUS:
        return False
    if page.document.redirected or consent.has_a_choice(model) or ways_to_sign_in(model):
        return True
    return model.title is not None and _only_says_sign_in(model.title.words.lower())


def content_lines(page: HtmlPage, settings: TextSettings = _AS_SHOWN) -> set[str]:
    frame = [element.node for element in site_frame(page.model)]
    return set(watched_markdown(page, settings, frame).text.split("\n"))


def size(lines: Iterable[str]) -> int:
    return sum(len(line.encode()) for line in lines)


def _asks_to_sign_in(change: _Replacement) -> bool:
    now, said = change.now, _new_words(change)
    if size(said) > _MAX_SIGN_IN_TEXT or any(map(has_amount, change.gained)):
        return False
    if change.was_sent_away and is_sign_in_address(now.document.url):
        return True
    ways = ways_to_sign_in(now.model)
    known = {way.words for way in ways_to_sign_in(change.before.model)}
    ways = [way for way in ways if way.words not in known]
    heading, old_heading = _heading(now), _heading(change.before)
    # The way in may be a telephone number, or a code to scan. The heading then has to say it all.
    if not ways and not (heading != old_heading and _only_says_sign_in(heading) and size(said) <= _MAX_GREETING):
        return False
    # A notice may well end with a link for members, so the page must have nothing else to say.
    other = [one for one in said if not search(words.SIGNING_IN, one) and not search(words.SMALL_TALK, one)]
    if any(map(has_amount, said)) or search(words.NEWS, "\n".join(said)) or search(words.NOTICE, "\n".join(other)):
        return False
    is_named = heading != old_heading and search(words.SIGNING_IN, heading)
    if not any(other) or is_named or search(LOGIN_WALL.statements, "\n".join(said)):
        return True
    is_another_page = change.was_sent_away or heading != old_heading
    return is_another_page and size(other) <= _MAX_GREETING and not all(map(_could_be_on_any_page, ways))


def _only_says_sign_in(heading: str) -> bool:
    """As "Sign in" does, and "Sign-in is changing" does not."""
    found = search(words.SIGNING_IN, heading)
    return bool(found and len(found[0]) * 2 >= len(heading.encode()))


def _could_be_on_any_page(way: Element) -> bool:
    """Whether it is only the usual "Log in", which leads to a sign-in page and does not make one."""
    label = way.words.lower()
    if way.tag == "a":
        return not search(words.SIGN_IN_SERVICES, label) and "redirect_uri=" not in way.get("href")
    return way.tag == "button" and bool(compiled(LOGIN_WALL.titles).fullmatch(label.encode()))


def _asks_for_consent(change: _Replacement) -> bool:
    now, model = change.now, change.now.model
    offers_to_pay = any(map(has_amount, change.gained))
    if change.was_sent_away and consent.is_consent_address(now.document.url):
        return True
    if not consent.has_a_choice(model):
        return False
    if change.was_sent_away and offers_to_pay and _leads_back(change) and consent.has_an_answer(model):
        return True
    request = {line for line in change.gained if consent.speaks_of_consent(line.lower())}
    is_named = consent.has_consent_markup(model) and not consent.has_consent_markup(change.before.model)
    pays_for_no_cookies = offers_to_pay and any(map(consent.speaks_of_cookies, map(str.lower, request)))
    if not (is_named or pays_for_no_cookies or (request and consent.has_an_answer(model))):
        return False
    keeps_its_heading = _heading(now) == _heading(change.before)
    if keeps_its_heading and not offers_to_pay and consent.speaks_of_consent("\n".join(change.lost).lower()):
        return False  # It is a cookie policy that was rewritten.
    # A banner may come at the same time as a short notice. The page is then what is left without the banner.
    beside = change.gained & content_lines(now, _WITHOUT_BANNERS)
    if beside != change.gained and not beside & request:
        pays_in_the_banner = any(map(has_amount, change.gained - beside))
        return pays_in_the_banner or not any(beside) or consent.offers_no_ads("\n".join(beside).lower())
    if search(words.STOCK, "\n".join(change.gained - request).lower()):
        return False
    # Beside an offer, the request is the lesser part of a wall. It is a still smaller part of a list of prices.
    share = 1 / 5 if offers_to_pay or change.was_sent_away else 1 / 2
    has_no_ads = consent.offers_no_ads("\n".join(change.gained - request).lower())
    return not request or has_no_ads or size(request) >= size(change.gained) * share


def _new_words(change: _Replacement) -> list[str]:
    """The pieces of text that are new, apart from the labels of links and controls, in lower case."""
    now = change.now.model
    known = {*change.before.model.texts}.union(*(one.texts for one in [*now.select(_CONTROLS), *site_frame(now)]))
    return [" ".join(text.lower().split()) for text in now.texts if text not in known]


def _heading(page: HtmlPage) -> str:
    found = page.model.select("h1:not(body > header *, nav *)") or page.model.select("h2")
    return found[0].words.lower() if found else ""


def _leads_back(change: _Replacement) -> bool:
    """Whether the new address carries the old one, to return to."""
    path = urlsplit(change.before.document.url).path
    values = [value for _, value in parse_qsl(urlsplit(change.now.document.url).query)]
    return any(value.partition("?")[0] in (path, change.before.document.url.partition("?")[0]) for value in values)


def _place(page: HtmlPage) -> tuple[str, str]:
    parts = urlsplit(page.document.url)
    return parts.netloc, parts.path.rstrip("/")
