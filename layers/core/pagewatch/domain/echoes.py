"""Hide a secret wherever a page repeats it: the key in its address, or a value that a step has typed."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html.entities import codepoint2name
from typing import Any, Literal, TypeVar
from urllib.parse import quote, unquote

from pagewatch.domain.base import Struct
from pagewatch.domain.request import MASK, keys_in

S = TypeVar("S", bound=Struct | str)

_UNMISTAKABLE_LENGTH = 12
"""A shorter key could be an ordinary word or number, so it is hidden only as a parameter's value."""
_SHORTEST_SECRET = 4
_SHORTEST_ENCODED = 6
"""The Base64 or hexadecimal form of a shorter value would turn up by chance."""
_ORDINARY = re.compile(r"[^\W\d_]+(?:[-'][^\W\d_]+)*|\d{1,5}|\d+(?:[-./:,]\d+){1,2}")
_MARKUP_NAMES = r"""</?[a-z][\w-]*|\s(?:class|id|type|rel)="[^"<>]*"|\s[\w-]+=(?=["'])"""
_TAG = r"</?[a-z][^<>]{0,200}>"


def without_echoes(shown: S, url: str) -> S:
    forms = {form for key in keys_in(url) for form in (key, unquote(key), quote(unquote(key), safe=""))}
    if not forms:
        return shown
    patterns = [
        re.escape(form) if len(form) >= _UNMISTAKABLE_LENGTH else rf"(?<==){re.escape(form)}(?!\w)"
        for form in sorted(forms, key=len, reverse=True)
    ]
    hidden: S = _hidden(shown, re.compile("|".join(patterns)))
    return hidden


def _hidden(value: Any, keys: re.Pattern[str]) -> Any:
    if isinstance(value, Struct):
        return value.but(**{name: _hidden(part, keys) for name, part in value if part})
    if isinstance(value, dict):
        return {name: _hidden(part, keys) for name, part in value.items()}
    if isinstance(value, list):
        return [_hidden(part, keys) for part in value]
    return keys.sub(MASK, value) if isinstance(value, str) else value


@dataclass(frozen=True, slots=True)
class TypedValue:
    value: str = field(repr=False)
    field_name: str = ""
    purpose: Literal["credential", "search", "other"] = "other"
    """What the field is for."""
    was_shown: bool = False
    """The page showed it as a word before it was typed."""

    @property
    def is_secret(self) -> bool:
        """Any other value is hidden only as a parameter, since the page may show it for reasons of its own."""
        if len(self.value.strip()) < _SHORTEST_SECRET or self.purpose == "search" or self.was_shown:
            return False
        words = self.value.split()
        is_ordinary = all(_ORDINARY.fullmatch(word) and len(word) < _UNMISTAKABLE_LENGTH for word in words)
        return self.purpose == "credential" or not is_ordinary


class TypedValueMask:
    """Hides typed values in HTML, an address or a message. `url` is the address that the steps led to."""

    def __init__(self, typed: Sequence[TypedValue], url: str) -> None:
        longest_first = sorted((each for each in typed if each.value.strip()), key=lambda each: -len(each.value))
        self._patterns = [re.compile(one, re.IGNORECASE) for each in longest_first for one in _patterns(each, url)]

    def __call__(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(_masked, text)
        return text


def _masked(found: re.Match[str]) -> str:
    if found["secret"] is None:
        return found[0]
    return found[0].removesuffix(found["secret"]) + MASK + "".join(re.findall(_TAG, found["secret"], re.IGNORECASE))


def _patterns(typed: TypedValue, url: str) -> Iterator[str]:
    """In each, the group `secret` ends the match."""
    value = typed.value.strip()
    characters = [_any_form(character) for character in value]
    written = "".join(characters)
    if typed.is_secret:
        # A word or a number that is part of a longer one, or of an amount, is something else.
        is_mistakable = len(value) < _UNMISTAKABLE_LENGTH and (value.isalpha() or value.isdigit())
        start = r"(?:(?<![^\W_])(?<![$€£])(?<!\d[.,])|(?<=%[\da-f]{2})|(?<=%25[\da-f]{2}))" if is_mistakable else ""
        end = r"(?![^\W_]|[.,]\d)" if is_mistakable else ""
        markup = f"{_MARKUP_NAMES}|" if value.isalpha() else ""
        yield f"{markup}{start}(?P<secret>{f'(?:{_TAG}){{0,4}}'.join(characters)}){end}"
        if len(value) >= _SHORTEST_ENCODED:
            yield f"(?P<secret>{'|'.join(_encoded(value))})"
        return
    ending = r"""(?=[&#;/"'<\s\\]|%(?:25)*26|$)"""
    names = {typed.field_name, *re.findall(rf"([\w.-]+)={written}{ending}", url, re.IGNORECASE)} - {""}
    if names:
        name = "|".join("".join(map(_any_form, each)) for each in sorted(names))
        yield rf"(?:[?&;#]|%(?:25)*(?:3f|26))(?:{name}){_any_form('=')}(?P<secret>{written}){ending}"
    if typed.purpose != "search" and not typed.was_shown and value.isdigit() and len(value) >= _SHORTEST_SECRET:
        yield rf"(?:[=/]|%(?:25)*(?:3d|2f))(?P<secret>{written})(?:{ending}|(?=\?))"


def _any_form(character: str) -> str:
    """As it is, or escaped for an address, for HTML or for a script, even several times over."""
    code, utf8 = ord(character), character.encode(errors="replace")
    percent, ampersand = "%(?:25)*", "&(?:amp;)*"
    forms = [
        "".join(f"{percent}{byte:02x}" for byte in utf8),
        rf"{ampersand}#(?:0*{code}|x0*{code:x});",
        "".join(rf"\\+u{unit}" for unit in character.encode("utf-16-be", "replace").hex(" ", -2).split()),
    ]
    if name := "apos" if character == "'" else codepoint2name.get(code):
        forms.append(f"{ampersand}{name};")
    if code < 0x100:
        forms.append(rf"\\+x{code:02x}")
    if 0x80 <= code < 0x100:  # In Latin-1, and as UTF-8 that was taken for it.
        forms += [f"{percent}{code:02x}", chr(0xDC00 + code), re.escape(utf8.decode("latin-1"))]
    if character.isspace():
        forms += [r"\s+", r"\+", f"{percent}2b"]
    else:
        forms.append(re.escape(character) if character.isalnum() else rf"\\{{0,3}}{re.escape(character)}")
    return f"(?:{'|'.join(forms)})"


def _encoded(value: str) -> Iterator[str]:
    """Base64 has three forms, by where the value starts. The characters at its ends depend on its neighbours."""
    yield value.encode(errors="replace").hex()
    signs = {"+": r"(?:[-+]|%2b)", "/": r"(?:[_/]|%2f|\\/)"}
    for form in {value.encode(errors="replace"), quote(value, safe="", errors="replace").encode()}:
        for offset in range(3):
            whole = b64encode(bytes(offset) + form).decode()
            core = whole[(offset * 4 + 2) // 3 : (offset + len(form)) * 4 // 3]
            yield "".join(signs.get(character, character) for character in core) + r"[a-z\d]?"
