"""Widgets that come and go: chat launchers and their sample questions, captchas, spinners, clocks and counters."""

from __future__ import annotations

import re

from pagewatch.noise.regions.region_rule import RegionRule
from pagewatch.noise.spans import counters
from pagewatch.page.html.model import Element
from pagewatch.values.dates import YEAR, is_month
from pagewatch.values.money import has_amount

# Lengths are in characters.
_MAX_WIDGET = 300
_MAX_CLOCK = 60
_MAX_CAPTION = 60
_TEXT_TAGS = ("h4", "li", "tr", "td", "section", "p", "h5", "h6", "dt", "dd")
_NAMES = (
    r"intercom-(?:container|lightweight|launcher)|\b.?hj.feedback|drift-(?:widget|frame)|crisp-client"
    r"|hubspot-messages|tidio-chat|\btawk-|usabilla|qsi-?(?:feedback|pop|slider)"
    r"|kampyle|beacon-container|zsiq|userway|acsb-trigger"
    r"|(?:chat|chatbot|messenger|feedback).?(?:widget|launcher)|captcha|route-announcer"
    r"|(?:exit.?intent|newsletter|geo.?location|geo.?ip|survey).?(?:popup|modal|overlay)"
    r"|feedback.?tab\b|nebula.div|survicate|onesignal-(?:slide|bell)"
    r"|goog-gt-|smart-?banner|browser.?(?:warning|upgrade|update)|(?:outdated|unsupported).?browser"
)
_WIDGET = re.compile(_NAMES)
_SKIP_LINKS = "skip-?(?:link|to-|nav)"
_SKIP_LINK = re.compile(_SKIP_LINKS)
# A bare figure beside an icon, which only its class explains.
_COUNTERS = r"(?:\b|_)(?:views?|shares?|likes?|comments?|visitors?|hits?).?(?:count(?:er)?|num)\b|post.views"
_COUNTER = re.compile(_COUNTERS)
_FIGURE = re.compile(r"\(?\d[\d,. ]*[kKmM万]?\)?")
_NOUN = re.compile(rf"\s*(?:{counters.THINGS})\b", re.IGNORECASE)
_SPINNERS = "spinner|loader|loading|progressbar"
_SPINNER = re.compile(_SPINNERS)
_LOADING = re.compile(
    r"(?:loading|lädt|wird geladen|chargement(?: en cours)?|cargando"
    r"|caricamento|carregando|laden|загрузка|加载中|読み込み中)"
    r"[ .…]*",
    re.IGNORECASE,
)
_CLOCKS = r"countdown|(?:current|todays?).?(?:date|time)\b|live.?clock"
_CLOCK = re.compile(_CLOCKS)
_DATED = re.compile(rf"\b{YEAR}\b|\d[/.]\d|\d ?[ap]m\b|月|\b(?:at|on|um|am|le|el|until|bis)\b", re.IGNORECASE)
_TICKING = re.compile(r"\d ?: ?\d\d|\d ?(?:m|min\w*|s|se[ckg]\w*)\b|\d ?[分秒]|\d ?(?:мин|сек)", re.IGNORECASE)
_OFFER = re.compile(r"%|\d[.,]\d\d\b(?![.,])")  # A discount, or a price whose sign is elsewhere.
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:(?!00|30)")  # On the hour, `19h` is French for when the doors open.
_AGE = re.compile(r"\d\d? ?(?:[smhdwy]|min|mo)")
_AGES = r"(?:^|\s)age\b|time-?ago|relative-?(?:time|date)"
_NAMED_AS_AGE = re.compile(_AGES)
_TIMESTAMP = re.compile(r"\d{4}\b.*\d:\d\d")
_AMOUNT_OF_TIME = re.compile(r"\D{0,12}\d{1,3}\D{1,20}")
_SAMPLES = re.compile(
    r"example|sample|suggest|try asking|beispiel|vorschl|exemple|sugg?e[rs]|ejemplo|esemp|例|推荐", re.I
)


def _regions(element: Element) -> list[Element]:
    if element.tag == "button" and _is_sample_question(element):
        return [element]
    if element.tag == "time":
        return [element] if _is_bare_age(element) else []
    names = element.names
    if _NAMED_AS_AGE.search(names):
        return [element] if _is_age_of_a_moment(element) else []
    if _WIDGET.search(names):
        # A privacy policy has sections named after these vendors, and a whole form may be named after its captcha.
        is_popup = "popup" in names or "modal" in names
        is_content = element.holds_content if is_popup else element.find("h1", "h2", "h3", "form")
        return [] if is_content or element.tag in _TEXT_TAGS or len(element.words) > _MAX_WIDGET else [element]
    if _SKIP_LINK.search(names):
        return [element] if element.tag == "a" and element.get("href").startswith("#") else []
    if _COUNTER.search(names):
        return [element] if _FIGURE.fullmatch(element.words) and not _is_followed_by_noun(element) else []
    if _SPINNER.search(names):
        return [element] if _LOADING.fullmatch(element.words) else []
    if _CLOCK.search(names):
        text = element.words
        ticks = _TICKING.search(text) and not _is_dated(text) if "countdown" in names else re.search(r"\d", text)
        return [element] if ticks and len(text) <= _MAX_CLOCK and not (has_amount(text) or _OFFER.search(text)) else []
    return []


def _is_dated(text: str) -> bool:
    return bool(_DATED.search(text)) or any(map(is_month, text.split()))


def _is_followed_by_noun(figure: Element) -> bool:
    """If a noun follows, the `counter` rule masks both, since the noun changes with the number."""
    return bool(_NOUN.match(figure.text_after))


def _is_bare_age(time: Element) -> bool:
    """Feeds show a moment as `3h`. A recipe's `3h` is marked up as a duration."""
    return bool(_MOMENT.match(time.get("datetime")) and _AGE.fullmatch(time.text))


def _is_age_of_a_moment(element: Element) -> bool:
    """In any language, a timestamp in the tooltip tells the age of a post from that of a puppy."""
    text = element.words
    if not _AMOUNT_OF_TIME.fullmatch(text):
        return False
    if text.endswith(" ago"):  # The `relative-time` rule masks this, unless it runs into the words that follow it.
        return element.text_after[:1].isalpha()
    return bool(_TIMESTAMP.search(element.get("title")[:_MAX_CLOCK]))


def _is_sample_question(button: Element) -> bool:
    """A question to click, in a box that calls it an example. A question in an FAQ has `aria-expanded`."""
    if not button.text.endswith(("?", "？")) or "aria-expanded" in button.attributes or button.parent is None:
        return False
    first = button.model.elements[button.parent.index + 1]
    return bool(_SAMPLES.search(button.parent.names + (first.words[:_MAX_CAPTION] if first.tag != "button" else "")))


RULE = RegionRule(
    "widget", _regions, names=f"{_NAMES}|{_SKIP_LINKS}|{_COUNTERS}|{_SPINNERS}|{_CLOCKS}|{_AGES}", tags="button time"
)
