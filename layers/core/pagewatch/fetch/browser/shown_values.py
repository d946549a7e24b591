"""Which of a response's values a page shows."""

from __future__ import annotations

import contextlib
import re
from html import escape

from pydantic_core import from_json

_SEARCHED_CHARACTERS, _SEARCHED_VALUES = 200_000, 500
_NUMBER_VALUE = re.compile(r"(?:^|[:,\[])\s*(\d{2,12})")
_SHORT_VALUE = re.compile(r'(?:^|[:,\[>])\s*"?([^\W_]{1,2})"?\s*(?=[,}\]<]|$)')
_STRING_VALUE = re.compile(r'(?:^|[">])([^"<>\\\n]{3,200})(?:"(?!\s*:)|<|$)')
_WORD = re.compile(r"[^\W_]+")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+(?:"|$)(?P<is_key>\s*:)?')
_NOT_SHOWN = re.compile(r"<script.*?</script>|<[^>]*>", re.DOTALL)


def shown_text(html: str) -> str:
    return _NOT_SHOWN.sub(" ", html)


def has_word(shown: str, value: str) -> bool:
    return bool(value.strip() and re.search(rf"(?<![\w.,]){re.escape(escape(value, quote=False))}(?!\w)", shown))


def _json_strings(start: str) -> list[str]:
    """The string values in the start of a JSON text, which need not end where the JSON does."""
    strings = []
    for found in _JSON_STRING.finditer(start):
        if not found["is_key"]:
            with contextlib.suppress(ValueError):
                strings.append(from_json(found[0]))
    return strings


def shown_values(response: str, shown: str, *, code: bool) -> list[str]:
    """The response's values that the page shows. Any script holds common words, so there it takes a phrase."""
    start = response[:_SEARCHED_CHARACTERS]
    is_json = not code and start.lstrip().startswith(("{", "["))
    texts = _json_strings(start) if is_json else [start]
    strings = [value for text in texts for value in _STRING_VALUE.findall(text) if not code or " " in value.strip()]
    values = list(dict.fromkeys(strings if code else strings + _NUMBER_VALUE.findall(start)))
    found = [value for value in values[:_SEARCHED_VALUES] if escape(value, quote=False) in shown]
    # One or two characters are part of almost any text, so the page must show them as a word of their own.
    short = [] if code else list(dict.fromkeys(_SHORT_VALUE.findall(start)))[:_SEARCHED_VALUES]
    words = set(_WORD.findall(shown)) if short else set()
    return list(dict.fromkeys(found + [value for value in short if value in words]))
