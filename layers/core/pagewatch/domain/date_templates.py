"""Other programs' placeholders for today's date. pagewatch fills in none, so the site would get them as typed."""

from __future__ import annotations

import re
from urllib.parse import unquote_plus

from pagewatch.domain.job import JobSettings

_DATE_WORD = (
    r"(?:(?:utc|iso|current|local|get)_?)?"
    r"(?:now|today|tomorrow|yesterday|date(?:time)?|time(?:stamp)?|strftime|year|month|day|yyyy(?:mm(?:dd)?)?)(?![a-z])"
)
_JINJA_NOW = re.compile(r"\{%[-+]?\s*now\b", re.IGNORECASE)
_FORMS = (
    r"\{%[-+]?\s+[a-z][^{}]{0,200}%\}",  # Any statement of Jinja or Liquid.
    rf"(?:\{{\{{|\$\{{)[^{{}}]{{0,100}}?(?<![a-z]){_DATE_WORD}[^{{}}]{{0,200}}\}}",  # {{ now() }} and ${DATE}
    r"(?:\$\(|`)date(?: [-+]|[)`])",  # A shell's command.
    # {date:%Y}, but not a field that a GraphQL query asks for, as in events{date}.
    rf"""(?:^|(?<=[=/"'_-]))\{{{_DATE_WORD}(?:[:+./-][^{{}}]{{0,40}})?\}}""",
)
_TEMPLATE = re.compile("|".join(_FORMS), re.IGNORECASE)
# In an address these are not even valid escapes. In a body they may be a format that the site is asked to use.
_STRFTIME = re.compile(r"%Y[-/._]?%m|%[dm][-/._]?%Y")


def date_template_fault(settings: JobSettings) -> str | None:
    """Names the setting that holds one. The text is left out, as it may be a secret."""
    addresses = {"url": [settings.url], "steps": [step.goto for step in settings.steps if step.goto]}
    texts = {
        "url": addresses["url"],
        "body": [settings.body or ""],
        "headers": list(settings.headers.values()),
        "cookies": list(settings.cookies.values()),
        "steps": addresses["steps"] + [step.value or step.option or "" for step in settings.steps],
    }
    for setting, values in texts.items():
        if any(map(_holds_template, values)) or any(map(_STRFTIME.search, addresses.get(setting, []))):
            return (
                f"{setting}: pagewatch does not fill in templates, so the site would not get a date. Give a fixed "
                "date, or leave the date out. If the site expects these very characters, escape the first of them, "
                "as %7B in an address or a form and \\u007b in JSON."
            )
    return None


def _holds_template(text: str) -> bool:
    """A browser escapes the braces of an address that is copied from it."""
    return bool(_TEMPLATE.search(text) or _JINJA_NOW.search(text) or _JINJA_NOW.search(unquote_plus(text)))
