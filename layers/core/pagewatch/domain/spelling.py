"""URLs, durations and targets as people type them."""

from __future__ import annotations

import math
import re

from pagewatch.domain.mail_address import MAILTO, is_meant_as_mail, mail_address
from pagewatch.errors import BadRequest

_UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
_AMOUNT = re.compile(
    r"(\d{1,9}(?:[.,]\d{1,2})?|\.\d{1,2})? ?"
    r"(weeks?|wks?|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|(?<=[\d ])[wdhms])(?![a-z]) ?"
)
_ADVERBS = {"hourly": "1h", "daily": "1d", "weekly": "1w"}
_LOCAL_HOST = re.compile(r"(?:localhost|[\d.]+|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)", re.IGNORECASE)
_SUBSCRIPTION = re.compile(r"(?:webcal|feed)(s?):(?://|(?=https?://))(.*)", re.IGNORECASE | re.DOTALL)
_WEB_SCHEME = re.compile(r"^(?:(https?)(?::[/\\]*|;?//))+", re.IGNORECASE)
"""As it is often mistyped: "http:/", "http//", "https:" or twice over."""
_FORMATTED_TARGET = re.compile(r"(json|slack|discord|teams):(https?://.*)", re.IGNORECASE)
_QUOTED = re.compile(r"""["'`<“”„‘’«](.*)["'`>“”‘’»]""", re.DOTALL)
_PADDING = " \t\r\n\xa0\u200b\ufeff"


def unquoted(text: str) -> str:
    """The text without the spaces, quotes or angle brackets that come along when text is copied."""
    text = text.strip(_PADDING)
    return quoted[1].strip(_PADDING) if (quoted := _QUOTED.fullmatch(text)) else text


def web_address(url: str) -> str:
    """A calendar's webcal:// address, or a feed's feed://, as the address that is fetched. Any other stays as it is."""
    if not (subscription := _SUBSCRIPTION.fullmatch(url)):
        return url
    is_secure, rest = subscription.groups()
    if re.match(r"(?i)https?://", rest):
        return rest
    host = re.split("[/?#]", rest)[0].rpartition("@")[2]
    has_no_certificate = _LOCAL_HOST.match(host) or host.endswith(":80")
    return f"{'http' if has_no_certificate and not is_secure else 'https'}://{rest}"


def whole_url(text: str) -> str:
    """Add a missing scheme: https://, or http:// for localhost and IP addresses, which have no certificate."""
    text = _WEB_SCHEME.sub(r"\1://", web_address(unquoted(text)))
    if re.match(r"(?i)[a-z][a-z0-9+.-]*:/|mailto:", text):
        return text
    text = text.removeprefix("//")
    if re.fullmatch(r"[\w -]*", text) and text.lower() != "localhost":
        raise BadRequest(
            f'"{text[:40]}" is not a web address. A setting needs its option, such as --name or --every, '
            "and a host name with no dot needs http:// or https://."
        )
    return f"{'http' if _LOCAL_HOST.match(text) else 'https'}://{text}"


def ungrouped(number: str) -> str:
    """A whole number without the mark between its thousands. Left in, 1.000 would be read as 1."""
    return re.sub(r"^([0-9]{1,3})[,.'_\s]([0-9]{3})$", r"\1\2", number.strip())


def seconds(text: str) -> int:
    """The seconds in "15m", "1h30m", "2 days" or "daily". A bare number is seconds."""
    rest = " ".join(text.casefold().split()).removeprefix("every ")
    rest = _ADVERBS.get(rest, rest)
    if re.fullmatch(r"\d{1,12}(?:[.,]0{1,2})?", rest):
        rest = f"{rest}s"
    if not rest or len(rest) > 100 or _AMOUNT.sub("", rest):
        raise BadRequest(f'"{text[:40]}" is not a length of time. Write it like 15m, 6h, 1d or 1h30m.')
    return round(sum(float(number.replace(",", ".") or 1) * _UNITS[unit[0]] for number, unit in _AMOUNT.findall(rest)))


def days(text: str) -> int:
    """The days in "90", "6 months" or "1y". Months and years count as their longest, so that no less is kept."""
    text = text.strip().casefold()
    if long := re.fullmatch(r"(\d{1,4}) ?(?:(y|yrs?|years?)|mo|months?)", text):
        return int(long[1]) * (366 if long[2] else 31)
    total = seconds(f"{text}d" if text.isdecimal() else text) / 86400
    if total < 1:
        raise BadRequest("History is kept for at least one day.")
    return math.ceil(total)


def duration(total: int) -> str:
    """The shortest spelling that `seconds` reads back, such as "1h30m"."""
    parts = []
    for unit, size in _UNITS.items():
        number, total = divmod(total, size)
        if number:
            parts.append(f"{number}{unit}")
    return "".join(parts)


def target(text: str) -> str | dict[str, str]:
    """An e-mail address, a webhook URL, "channel:NAME", or "slack:URL" where the URL does not show the service."""
    typed, text = text, unquoted(text)
    if is_meant_as_mail(text):
        try:
            # In '"Legal" <legal@example.org>', the first and the last character only look like quotes.
            return MAILTO + mail_address(typed if "<" in text and ">" not in text else text)
        except ValueError as error:
            raise BadRequest(f"Alerts cannot go to that address: {error}.") from None
    if formatted := _FORMATTED_TARGET.fullmatch(text):
        return {"url": formatted[2], "format": formatted[1].lower()}
    if re.match(r"[\w.-]+\.\w+(?::\d+)?/", text):
        return whole_url(text)
    if not text.lower().startswith(("http://", "https://", "channel:")):
        raise BadRequest(
            "Alerts go to a webhook URL, an e-mail address or channel:NAME. "
            "Other services are channels, which PAGEWATCH_CHANNELS_FILE names."
        )
    return text
