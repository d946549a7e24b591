"""URLs and headers as callers give them: what is valid, and how their secrets are hidden."""

from __future__ import annotations

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from pagewatch.domain.spelling import web_address

MASK = "***"

_PARAMETER = re.compile(r"(?<=[?&#;])([\w.\[\]%-]{1,60})=([^&#;]+)")
_SECRET_NAME = re.compile(
    r"(?:.*[_.-])?(?:(?:api|app|access|auth|private|client|secret|subscription|license|feed|rss)[_.-]?(?:key|token|secret)"
    r"|secret|password|passwd|passkey|pwd|signature|credential|jwt|appid)",
    re.IGNORECASE,
)
_MAYBE_SECRET_NAME = re.compile(r".*(?:key|token|auth|sig|session(?:_?id)?|sid)|code|hash", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d|.*[a-z][A-Z])[\w%.~+/=-]{8,}|[^\W_]{16,}")

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_HEADER_VALUE = re.compile(r"[\t\x20-\x7e]*")
_SET_BY_TRANSPORT = {"host", "content-length", "transfer-encoding", "connection", "upgrade", "expect", "te"}


def valid_url(url: str) -> str:
    url = web_address(url.strip())
    if not url.lower().startswith(("http://", "https://")):
        raise ValueError("must start with http:// or https://")
    if re.search(r"[\x00-\x1f\x7f]", url):
        raise ValueError("must not hold line breaks or other control characters")
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:  # Its message would repeat part of the URL, which may be a password.
        raise ValueError("has a malformed host or port") from None
    if not host or " " in host:
        raise ValueError("needs a host name, as in https://example.com/pricing")
    return url


def _valid_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError("a header's name holds only letters, digits and hyphens")
        if name.lower() in _SET_BY_TRANSPORT:
            raise ValueError(f"{name} belongs to the connection and cannot be set")
        if not _HEADER_VALUE.fullmatch(value.strip()):
            raise ValueError(f"the value of {name} must be printable ASCII on one line")
    return {name: value.strip() for name, value in headers.items()}


PageUrl = Annotated[str, Field(max_length=4000), AfterValidator(valid_url)]
TextOrNumber = Annotated[str, Field(coerce_numbers_to_str=True)]
RequestHeaders = Annotated[
    dict[Annotated[str, Field(max_length=100)], Annotated[TextOrNumber, Field(max_length=8000)]],
    Field(max_length=30),
    AfterValidator(_valid_headers),
]


def host_label(host: str) -> str:
    """As much of a host's name as the due index holds."""
    return host[-80:]


def host_of(url: str) -> str:
    """The host and any port, without credentials."""
    return urlsplit(url).netloc.rpartition("@")[2].lower()


def mask_credentials(url: str) -> str:
    credentials = urlsplit(url).netloc.rpartition("@")[0]
    return url.replace(f"{credentials}@", f"{MASK}@", 1) if credentials else url


def mask_secrets(url: str) -> str:
    """The address as it may be shown: without its credentials, or a key in its query."""
    return _PARAMETER.sub(
        lambda found: f"{found[1]}={MASK}" if is_secret(*found.groups()) else found[0], mask_credentials(url)
    )


def keys_in(url: str) -> list[str]:
    """The values in the query that `mask_secrets` hides."""
    return [value for name, value in _PARAMETER.findall(url) if is_secret(name, value)]


def has_masks(url: str) -> bool:
    return f"://{MASK}@" in url or any(value == MASK for _, value in _PARAMETER.findall(url))


def unmask_secrets(url: str, original: str) -> str:
    """Put back the secrets of `original` where `url` has their masks."""
    credentials = urlsplit(original).netloc.rpartition("@")[0] or MASK
    values = dict(_PARAMETER.findall(original))
    url = _PARAMETER.sub(
        lambda found: f"{found[1]}={values.get(found[1], MASK)}" if found[2] == MASK else found[0], url
    )
    return url.replace(f"://{MASK}@", f"://{credentials}@", 1)


def is_secret(name: str, value: str) -> bool:
    """Some names are for secrets alone. Under others, such as `key`, only a value that looks random is one."""
    if _SECRET_NAME.fullmatch(name):
        return True
    return bool(_MAYBE_SECRET_NAME.fullmatch(name) and _RANDOM.fullmatch(value))


def mask_path(url: str) -> str:
    """Hide a webhook's path and query, which serve as its password."""
    return f"{urlsplit(url).scheme}://{host_of(url)}/{MASK}"
