"""E-mail addresses as people type and paste them. The command line reads this, so it must not load pydantic."""

from __future__ import annotations

import re
from urllib.parse import unquote

MAILTO = "mailto:"

_MAX_LENGTH = 254
_NAMED = re.compile(r'(?:"[^"]*" *|[^<>@"]*)<([^<>]*)>')
# "%" and "!" are left out, because some mail servers read them as a route to another domain.
_LOCAL_PART = re.compile(r"[\w+'=&#$~^-]+(?:\.[\w+'=&#$~^-]+)*", re.ASCII)
_DOMAIN = re.compile(r"(?:[a-z\d](?:[a-z\d-]*[a-z\d])?\.)*[a-z](?:[a-z\d-]*[a-z\d])?")


def is_meant_as_mail(text: str) -> bool:
    """Whether a target was typed as an e-mail address, with or without "mailto:", however badly."""
    text = text.strip().lower()
    return text.startswith(MAILTO) or ("@" in text and "/" not in text and ":" not in text.partition("@")[0])


def mail_address(text: str) -> str:
    """From "mailto:a@example.org", "a@example.org" or "Name <a@example.org>". Raises ValueError with the remedy."""
    text = text.strip()
    if text.lower().startswith(MAILTO):
        text = unquote(text[len(MAILTO) :])
    text = text.strip(" ,;\xa0\u200b")
    if named := len(text) <= 2 * _MAX_LENGTH and _NAMED.fullmatch(text):
        text = named[1].strip().removeprefix(MAILTO)
    shown, _, linked = text.partition(f"<{MAILTO}")
    if linked == f"{shown.strip()}>":  # Outlook writes an address twice.
        text = shown.strip()
    if text.startswith("//") or "?" in text:
        raise ValueError("give the e-mail address alone, as in mailto:legal@example.org")
    if text.count("@") > 1:
        raise ValueError("give one e-mail address for each target")
    local_part, _, domain = text.partition("@")
    if not local_part.isascii():
        raise ValueError("an e-mail address must be in ASCII before its @")
    if len(text) > _MAX_LENGTH or not _LOCAL_PART.fullmatch(local_part) or not domain:
        raise ValueError("this is not an e-mail address such as legal@example.org")
    return f"{local_part}@{mail_domain(domain)}"


def mail_domain(text: str) -> str:
    """In lower case and ASCII, so that two spellings of one domain compare equal."""
    domain = text.lower().removesuffix(".")
    if not domain.isascii():
        import idna

        try:
            domain = idna.encode(domain, uts46=True).decode()
        except UnicodeError:
            domain = ""
    if len(domain) > _MAX_LENGTH or not _DOMAIN.fullmatch(domain):
        raise ValueError("an e-mail address needs a domain such as example.org after its @")
    return domain
