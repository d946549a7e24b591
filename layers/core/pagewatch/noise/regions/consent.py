"""Consent banners. A cookie policy uses the same words, so a name alone is never enough."""

from __future__ import annotations

import re
from itertools import islice

from pagewatch.noise.regions.region_rule import RegionRule
from pagewatch.page.html.model import Element
from pagewatch.values.money import has_amount

# Lengths are in characters.
_MAX_BANNER = 1500
_MAX_ANSWER = 40
_TEXT_PER_MENTION = 500  # A dialog of preferences mentions cookies at least this often.
# An unnamed banner is looked for among the nearest ancestors of its button.
_MAX_LEVELS_UP = 5
_MAX_BANNER_ELEMENTS = 150
_MIN_BANNER_BYTES = 60

# The containers of consent platforms, but not the cookie lists that they write into policy pages.
_PLATFORMS = (
    r"onetrust-(?:consent|banner|pc)-sdk|cybot-?cookiebot-?dialog"
    r"|didomi-(?:host|popup|notice)|usercentrics-(?:root|cmp)"
    r"|qc-cmp2?-(?:container|ui)|sp.message.container|truste.(?:consent|overlay|box)|consent.blackbar|cmpbox|cmpwrapper"
    r"|cmplz-(?:cookiebanner|manage-consent)|iubenda-cs-banner|axeptio.overlay|tarteaucitron-?root|tc-privacy-wrapper"
    r"|cky-(?:consent|modal|btn-revisit)|osano-cm-window|borlabs-?cookie-?box|cookie-law-info-(?:bar|again)|cli-modal"
    r"|cookiescript.(?:injected|badge)|moove.gdpr.(?:cookie|save)|fc-consent-root|shopify-pc.+(?:banner|prefs)"
    r"|hs-eu-cookie-confirmation|\bcc[-_](?:window|revoke|banner-wrapper)|\bklaro\b|termly-code-snippet|ketch-consent|\bcc-+main\b"
    r"|coi-?overlay|cookiefirst-root|evidon.banner|transcend-consent|ppms.cm.popup|orejime|\bsd-cmp\b|\bccm-(?:root|widget)"
)
_PLATFORM = re.compile(_PLATFORMS)
_NAMES = "cookie|consent|gdpr|rgpd|dsgvo|privacy.?(?:banner|bar|popup|prompt)"
_NAMED = re.compile(_NAMES)
_OVERLAY = re.compile(
    r"banner|(?<!side)bar\b|bandeau|pop-?(?:up|in)|modal|dialog|overlay|prompt|toast|\blayer|notification"
)
_TOPIC = re.compile(
    r"cookie|traceurs|témoins|ciastecz|eväste|kakor|\bsüti|çerez|куки|クッキー|쿠키|informasjonskaps|tracking technolog"
    r"|(?:we and our|wir und unsere|nous et nos|nosotros y nuestros|noi e i nostri) (?:\d+ )?(?:parte?n|socios)"
)
_PURPOSE = re.compile(
    r"\bus(?:e|es|ing)\b|site|consent|privacy|device|accept|brows|verwend|nutz|utili[sz]|usa|gebruik|używ|wykorzyst|použív"
    r"|använd|bruger|bruker|käyt|haszn|kullan|использ|使用|利用|사용"
)
_ANSWER = re.compile(
    r"\W*(?:(?:i|yes,? i|tout|alle[s]?|ich|j['’]|cookies)\s?)?"
    r"(?:ok(?:ay)?\b|got it|understand|accep|agree|allow|reject|decline|refuse|akzept|zustimm|stimme zu|einverstanden"
    r"|verstanden|ablehn|annehm|ai compris|d['’]accord|autoriser|acept|rechaz|entend|accett|accetto|rifiut|ho capito"
    r"|aceit|concordo|akkoord|toestaan|weiger|akcept|zaakcept|zgadzam|rozumi|souhlas|súhlas|přijm|godkänn|godta|tillad"
    r"|hyväksy|elfogad|kabul|приня|принима|согла|понятно|хорошо|.{0,8}(?:同意|接受|承諾|許可|拒否|拒绝|知道了|동의))"
)
BUTTONS = (
    "button, [role=button], input[type=submit], input[type=button], "
    "a:is(:not([href]), [href='#'], [href^=javascript], [class*=btn], [class*=button], [class*=accept])"
)


def _regions(element: Element) -> list[Element]:
    names = element.names
    if element.tag == "button":
        return _around_answer(element)
    if element.tag in ("a", "h1", "h2", "h3", "h4", "li", "table", "tr", "td"):
        return []
    if _PLATFORM.search(names):
        return [] if element.find("main") and "dialog" not in names else [element]
    dialog = "dialog" in names or element.tag == "dialog"
    if not (dialog or _NAMED.search(names)) or (not dialog and element.holds_content):
        return []
    text = element.words.lower()
    short, overlay = len(text) <= _MAX_BANNER, dialog or bool(_OVERLAY.search(names))
    if not is_about_cookies(text):
        # In a language that the patterns do not know, the evidence is the name and a button.
        is_banner = short and "cookie" in names and overlay and element.select(BUTTONS)
        return [element] if is_banner and not element.in_content and not has_amount(text) else []
    if short and not element.in_content and overlay:
        return [element]
    # A dialog of terms mentions cookies once, while a dialog of preferences mentions them throughout.
    preferences = overlay and len(_TOPIC.findall(text)) * _TEXT_PER_MENTION >= len(text)
    return [element] if (short or preferences) and any(map(is_answer, element.select(BUTTONS))) else []


def _around_answer(button: Element) -> list[Element]:
    """A banner with meaningless class names, found from its "Accept" button."""
    if not is_answer(button) or button.in_content:
        return []
    for parent in islice(button.ancestors(), _MAX_LEVELS_UP):
        if parent.count > _MAX_BANNER_ELEMENTS or parent.holds_content:
            break
        if len(text := parent.words.lower()) > _MAX_BANNER:
            break
        if len(text.encode()) > _MIN_BANNER_BYTES and is_about_cookies(text):
            return [parent]
    return []


def is_about_cookies(text: str) -> bool:
    return bool(_TOPIC.search(text) and _PURPOSE.search(text))


def is_answer(button: Element) -> bool:
    text = button.text or button.get("value")
    return len(text) <= _MAX_ANSWER and bool(_ANSWER.match(text.lower()))


RULE = RegionRule("consent", _regions, names=f"{_NAMES}|dialog|{_PLATFORMS}", tags="button dialog")
