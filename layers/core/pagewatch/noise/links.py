"""The parts of URLs that differ from visit to visit: tracking, sessions, signatures and cache busters.

They are removed, not replaced, so the link still works and a parameter that comes and goes is no change.
"""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import quote, unquote

LINK_PARAMETERS = "link-parameters"
"""The name of the rule."""

_MAX_URL = 4000

# These three patterns read every URL on a page, and read it far faster with the spaces listed than with `\s`.
_SPACE = r" \t\n\u00a0\u3000"
# A URL that has something to clean. Starting at the literal "://" keeps the scan quick.
_URL = re.compile(rf"://[^{_SPACE})\"<>?;#=|\]%:]*+[?;#=%:](?:[^{_SPACE})\"<>|\]]++|\](?![(\s]))*+")
_IMAGE = re.compile(rf"!\[[^\[\]\n]*+\]\((https?://[^{_SPACE})]++)")
_SLASH_AT_END = re.compile(rf"\]\(https?://[^{_SPACE})?#\]]++(?<=/)")

# The parameters of analytics tools, web frameworks and storage services. Those of one site alone are not listed.
_CAMPAIGN_TAGS = (
    r"(?:utm|mtm|hsa|gad|vero|oly|matomo|piwik|adjust|ajs|_branch|pr_rec|pr_ref)_\w+|wt\.\w+|mc_[ce]id|_?_hs\w+"
    r"|(?:pk|itm|ns|at|ga|wt)_(?:campaign|source|medium|content|term|kwd|mc\w*)|hsctatracking|mkt_tok|adobe_mc\w*"
    r"|(?:int|i|ex)cmp|cmpid|s_kwcid|xtor|ref_|referr?er"
)
_CLICK_IDS = r"\w*clid|[gw]braid|gclsrc|_ga|_gl|srsltid|ef_id|click_?id|_(?:pos|sid|ss|psq|fid)"
_SESSIONS = (
    r"phpsessid|jsessionid|cfid|cftoken|oscsid|zenid|_?[cx]srf\w*|authenticity_token|form_key|(?:\w*_|_?wp)?nonce"
    r"|p_(?:p_)?auth|code_challenge|__cf_\w+"
)
_SIGNATURES = (
    r"x-(?:amz|goog)-(?:algorithm|credential|date|expires|signature|signedheaders|security-token)|awsaccesskeyid"
    r"|key-pair-id|googleaccessid|hdnts|itok|chash"
)
_CACHE_BUSTERS = r"_|_dc|_rsc|cb|cache_?bust(?:er)?|no_?cache|rand(?:om)?|rnd"
_TRACKING = re.compile("|".join([_CAMPAIGN_TAGS, _CLICK_IDS, _SESSIONS, _SIGNATURES, _CACHE_BUSTERS]), re.IGNORECASE)
# These names are noise only if the value looks random, since `sid=42` may be a story and `state=TX` a place.
_OPAQUE_NAME = re.compile(
    r"sid|session|state|h|sig|signature|hmac|mac|auth|policy|_?token|hash|\w*sess(?:ion)?[_-]?(?:id|key|token)"
    r"|(?:query|search|request|impression|correlation|visitor|anonymous|device|distinct|tracking|trace|transaction|visit"
    r"|browser|flow|journey)[_-]?id|\w+[_-](?:token|sig|signature)",
    re.IGNORECASE,
)
# Whatever its name, a random value this long is a token of the visit, unless the name says that it is the target.
_LONG_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])(?=.*[^\W_]{16})(?:[\w.-]|%3[ABD]|%2B){24,}=*")
_NAMES_TARGET = re.compile(
    r"id$|doc|file|name|path|key|code|pwd|pass|invit|list|ur[il]|link|^data|item|product|event|job|page|form|video|title"
    r"|query|search|^to$|^[a-z]$",
    re.IGNORECASE,
)
_SERVES_FILES = re.compile(
    r"download|file|attach|doc|get|\bdl\b|view|share|story|article|news|invit|join|commit|torrent|report|pdf|survey",
    re.IGNORECASE,
)
# These addresses start a sign-in or count a click. They name no document, so each random value is the visit's.
_SERVES_VISIT = re.compile(
    r"(?:log|sign)[_-]?(?:in|on|out|up)(?:\.\w+)?/?$|/(?:authorize|oauth2?/(?:v2/)?auth|related/click|cdn-cgi/content)$",
    re.IGNORECASE,
)
_OFFER = re.compile(r"^\w*(?:coupon|promo|invit|offer|plan)|%2F", re.IGNORECASE)  # %2F starts the next address.
_IMAGE_VERSION = re.compile(
    r"v|ver|\w*version|rev|dpl|\w*modified|lastmod|\w*updated\w*|\d+|[\da-f]{8,}", re.IGNORECASE
)
_SIGNATURE = re.compile(r"sig|(?:x-\w+-)?signature", re.IGNORECASE)
_NAMES_PICTURE = re.compile(r"(?!_|x-|.*key|sk)\w*(?:id$|file|name|date|day|src|url)", re.IGNORECASE)
_STAMP = re.compile(r"[\da-f]{8,}|[\w-]{32,}", re.IGNORECASE)
_MIN_TOKEN = 10  # A shorter value is never taken for a random one.
_TOKEN = re.compile(rf"[\w%+/=.~-]{{{_MIN_TOKEN},}}")
# Letters and digits take turns in a random value. They do not in `spring-2031-keynote`.
_RANDOM = re.compile(
    r"\d[a-z]+\d|[a-z]\d+[a-z]+\d|(?-i:[a-z][A-Z]{2}|[a-z][A-Z][a-z]?[A-Z])|[\da-f]{16}", re.IGNORECASE
)
_MAY_IDENTIFY = re.compile(r"\w*token|hash|h|sid|session|policy", re.IGNORECASE)
_TIME_NAME = re.compile(r"_?t|(?:\w*_)?ts|time|\w*timestamp|exp|expires|expiry|e|st|ct|now", re.IGNORECASE)
_EPOCH = re.compile(r"1\d{9}(?:\d{3}|\d{6}|\.\d+)?")
_RANDOM_FRACTION = re.compile(r"(?:[rt_]?=)?0\.\d{8,}")
# The visitor's browser and clock, as scripts add them to support links.
_CLIENT = re.compile(r"Mozilla(?:/|%2F)5|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(\+|%20)[A-Z][a-z]{2}\1\d\d\1\d{4}")
_WITH_SIGNATURE = frozenset(["se", "st", "sv", "skt", "ske", "skoid", "sktid", "expires", "exp"])
_SESSION_IN_PATH = re.compile(r"(?i);(?:jsessionid|sid|phpsessid)=[^/]*|/%28S%28\w+%29%29")
_TRACKING_FRAGMENT = re.compile(r"(?:utm_\w+|xtor|at_\w+)=")
_IMAGE_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|ico)$", re.IGNORECASE)
_FILE = re.compile(r"/[^/]+/[^/]*\.(?!php|aspx?|jsp|cgi|do\b|ashx)\w{2,5}$")
# A picture's hash changes when the picture does. That is news, except for the site's own logos and icons.
_SITE_GRAPHIC = re.compile(
    r"(?:logo|icon|sprite|flag|arrow|badge|spinner|placeholder)[^/]*$|/(?:icons?|flags)/"
    r"|/(?:static|assets|_next|_nuxt|build|dist|packs)/.*\.svg$",
    re.IGNORECASE,
)
_MAY_HOLD_A_HASH = re.compile(r"[\da-f]{7}[./]")  # This is much quicker than the three patterns that it spares.
_ASSET_HASH = re.compile(r"(?<=[./_-])(?:(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,64}|1\d{9}(?:\d{3})?)(?=\.\w+$|/)")
_DEPLOYMENT = re.compile(r"(?<=/static/version)\d{10}(?=/)|(?<=/resource/)\d{13}(?=/)")


def clean_links(text: str, found: list[tuple[str, str]]) -> str:
    """Clean every URL in the text, and note in `found` each one that changed, as it was but for its scheme."""

    def clean(url: str, *, image: bool) -> str:
        cleaned = url if len(url) > _MAX_URL else _clean(url, image)
        if cleaned != url:
            found.append((LINK_PARAMETERS, url.partition("://")[2]))
        return cleaned

    def without_slash(match: re.Match[str]) -> str:
        found.append((LINK_PARAMETERS, match[0].partition("://")[2]))
        return match[0].rstrip("/")

    def in_text(match: re.Match[str]) -> str:
        url = match[0].rstrip(".,;:!?'`")
        return clean(url, image=False) + match[0][len(url) :]

    text = _IMAGE.sub(lambda match: match[0].removesuffix(match[1]) + clean(match[1], image=True), text)
    text = _URL.sub(in_text, text)
    return _SLASH_AT_END.sub(without_slash, text)


@lru_cache(maxsize=4096)
def _clean(url: str, image: bool) -> str:
    rest, _, fragment = url.partition("#")
    whole_path, _, query = rest.partition("?")
    path = _SESSION_IN_PATH.sub("", whole_path)
    if image and _MAY_HOLD_A_HASH.search(path):
        path = (_ASSET_HASH if _SITE_GRAPHIC.search(path) else _DEPLOYMENT).sub("‹hash›", path)
    pairs = [pair for pair in query.split("&") if pair]
    kept = _kept(path, pairs, image) if pairs else []
    tracks = _TRACKING_FRAGMENT.match(fragment)
    if path == whole_path and kept == pairs and not tracks and not image:
        return url
    return path + ("?" + "&".join(kept) if kept else "") + ("#" + fragment if fragment and not tracks else "")


def _kept(path: str, pairs: list[str], image: bool) -> list[str]:
    """The parameters that say which document is meant."""
    parsed = [(pair, name.removeprefix("amp;"), value) for pair in pairs for name, _, value in [pair.partition("=")]]
    picture = image and _IMAGE_FILE.search(path)
    if picture and any(_SIGNATURE.fullmatch(name) for _, name, _ in parsed):
        return [pair for pair, name, _ in parsed if _NAMES_PICTURE.match(name)]
    parsed = [
        (pair, name, value)
        for pair, name, value in parsed
        if not (
            _is_volatile(name, value, image)
            or _RANDOM_FRACTION.fullmatch(pair)
            or (picture and _is_image_stamp(name, value))
        )
    ]
    if all(len(value) < _MIN_TOKEN for _, _, value in parsed):
        return [pair for pair, _, _ in parsed]
    if _SERVES_VISIT.search(path):
        parsed = [(pair, name, value) for pair, name, value in parsed if _OFFER.search(pair) or not _is_random(value)]
    serves_files = _SERVES_FILES.search(path.split("/", 3)[-1])
    opaque = {name for _, name, value in parsed if _is_opaque(name, value, any_name=not serves_files and not image)}
    if opaque:
        opaque |= _WITH_SIGNATURE
        # In `/download?token=…` the token is all that names the file.
        if all(name in opaque for _, name, _ in parsed) and serves_files and not _FILE.search(path):
            opaque = {name for name in opaque if not _MAY_IDENTIFY.fullmatch(name)}
    return [_nested(pair, name, value) for pair, name, value in parsed if name not in opaque]


def _is_volatile(name: str, value: str, image: bool) -> bool:
    return bool(
        _TRACKING.fullmatch(name)
        or _CLIENT.match(value)
        or (_TIME_NAME.fullmatch(name) and _EPOCH.fullmatch(value))
        or (name == "ref" and re.fullmatch(r"(?!main$|master$|stable$|dev)[a-z_.-]+", value))
        or (image and _IMAGE_VERSION.fullmatch(name))
    )


def _is_image_stamp(name: str, value: str) -> bool:
    """The path names the picture, so a number or a hash after it only says when it was last deployed or signed."""
    return name in ("t", "ts") or bool(_STAMP.fullmatch(value) and not _NAMES_PICTURE.match(name))


def _is_opaque(name: str, value: str, *, any_name: bool) -> bool:
    if _OPAQUE_NAME.fullmatch(name):
        return _is_random(value)
    if _NAMES_TARGET.search(name):
        return False
    # A leading underscore marks a parameter as the framework's own.
    return (
        _is_random(value)
        if name.startswith("_")
        else any_name and bool(_LONG_TOKEN.fullmatch(value)) and _is_random(value)
    )


def _is_random(value: str) -> bool:
    return bool(_TOKEN.fullmatch(value) and _RANDOM.search(value))


def _nested(pair: str, name: str, value: str) -> str:
    """A redirector or a login link carries another URL, with noise of its own."""
    if not value.lower().startswith(("http%3a", "https%3a", "%2f")) or "%3f" not in value.lower():
        return pair
    inner = unquote(value)
    cleaned = _clean(inner, False)
    return pair if cleaned == inner else f"{name}={quote(cleaned, safe='')}"
