"""JSON, one value a line. A record in a list is labelled by its name, so inserting one changes no other line."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from pagewatch.diff.identity import naming_field
from pagewatch.domain.base import Json
from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import BadRequest, TooLarge, Unreadable
from pagewatch.formats import rule_names, shared
from pagewatch.markup.nesting import MAX_NESTING, too_deep

if TYPE_CHECKING:
    from pagewatch.formats.parsed import Parsed

MAX_CONTAINERS = 1_000_000
MAX_COMMENTS = 100_000

Place = tuple[str | int, ...]
"""The keys and indexes that lead from the root to a value."""

_SPACE = re.compile(r"[\s\ufeff\x1e]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LONE_SURROGATE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
# These two step over whole strings, so that the "//" of an address is no comment. An unclosed comment is no comment.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_UP_TO_COMMENT = re.compile(
    rf'(?P<before>(?:[^"/]++|{_STRING}|/(?![/*]))*+)(?:(?P<comment>//[^\r\n]*+|/\*.*?\*/)|.*)', re.DOTALL
)
_UP_TO_TRAILING_COMMA = re.compile(rf'((?:[^",]++|{_STRING}|,(?!\s*+[\]}}]))*+)(,?)', re.DOTALL)
_PLAIN_KEY = re.compile(r"[\w@$-]+")
_GONE = object()
"""Stands in for an ignored value until it is pruned, so that the indexes of its neighbours stay valid."""


def load(document: Document) -> Json:
    """Several values in a row, as in JSON Lines, are read as a list. 49.0 is read as 49."""
    return _parse(document).value


class _Parsed(NamedTuple):
    value: Json
    comments: list[str]


def _parse(document: Document) -> _Parsed:
    text = shared.decode(document)
    if _SURROGATE.search(text):  # Half an emoji cannot be stored as UTF-8, so its escape is kept as text.
        text = _LONE_SURROGATE.sub(lambda found: "\\" + found[0] if found[1] else found[0], text)
    _check_count(text.count("[") + text.count("{"))
    with suppress(Unreadable):
        return _Parsed(_decode(text), [])
    strict, comments = _made_strict(text)
    return _Parsed(_decode(strict), comments)


def _decode(text: str) -> Json:
    values: list[Json] = []
    at = _skip_space(text, 0)
    try:
        while at < len(text) or not values:
            value, at = _DECODER.raw_decode(text, at)
            values.append(value)
            _check_count(len(values))
            at = _skip_space(text, at)
    except RecursionError:
        raise too_deep() from None
    except ValueError as error:
        fault = error if isinstance(error, json.JSONDecodeError) else "a number has too many digits"
        raise Unreadable(f"The response is not valid JSON: {fault}.", code="invalid_json") from None
    return values[0] if len(values) == 1 else values


def _made_strict(text: str) -> tuple[str, list[str]]:
    """Hand-kept JSON without its comments and trailing commas, and the comments.

    Spaces take their place, so that an error still names the right line and column.
    """
    comments: list[str] = []

    def blank_comment(found: re.Match[str]) -> str:
        if not found["comment"]:
            return found[0]
        if len(comments) >= MAX_COMMENTS:
            raise TooLarge(f"The JSON has more than {MAX_COMMENTS:,} comments. Watch a smaller document.")
        comments.append(shared.squeeze(found["comment"]))
        return found["before"] + "\n".join(" " * len(line) for line in found["comment"].split("\n"))

    text = _UP_TO_COMMENT.sub(blank_comment, text)
    return _UP_TO_TRAILING_COMMA.sub(lambda found: found[1] + " " * len(found[2]), text), comments


def value_to_edit(page: Parsed, settings: TextSettings) -> Json:
    """The page's value, from which the caller may remove what is ignored. Parsing again is the quickest way to copy."""
    return load(page.document) if shared.ignored_selectors(settings) else page.parsed_by(_parse).value


def _check_count(count: int) -> None:
    if count > MAX_CONTAINERS:
        raise TooLarge(f"The JSON has more than {MAX_CONTAINERS:,} objects and lists. Watch a smaller document.")


def lines(page: Parsed, settings: TextSettings) -> Iterator[str | shared.LeftOut]:
    root = [value_to_edit(page, settings)]
    chosen, ignored = _find(settings, root[0])
    if not chosen:
        raise shared.no_match(f"selector {settings.selector!r} matches nothing in the JSON. Check it with a preview.")
    for place in _outermost(ignored):
        _at(root, place[:-1])[place[-1]] = _GONE
    for place in _outermost(chosen):
        if not any(place[:length] in ignored for length in range(1, len(place) + 1)):
            yield from _chosen_lines(_at(root, place), place[1:], prune=bool(ignored))
    if not settings.selector:
        is_noise = settings.applies(rule_names.JSON_COMMENTS)
        for comment in page.parsed_by(_parse).comments:
            yield shared.LeftOut(rule_names.JSON_COMMENTS, comment) if is_noise else comment


def _find(settings: TextSettings, value: Json) -> tuple[set[Place], set[Place]]:
    """The places that are selected, and those that are ignored.

    Each starts with index 0 of a list around the document, so that even the root has a parent to be removed from.
    """
    paths = [settings.selector or "$", *shared.ignored_selectors(settings)]
    if paths == ["$"]:
        return {(0,)}, set()
    from pagewatch.selectors.json_path import find_each

    try:
        chosen, *ignored = find_each(paths, value)
    except BadRequest as error:
        raise shared.no_match(f"The response is JSON, and {error.message}") from None
    return {(0, *place) for place in chosen}, {(0, *place) for places in ignored for place in places}


def _outermost(places: set[Place]) -> Iterator[Place]:
    """The places that are not inside another, in an order that does not depend on the order of keys."""
    last: Place | None = None
    for place in sorted(places):
        if last is None or place[: len(last)] != last:
            yield (last := place)


def _at(value: Json, place: Place) -> Json:
    for step in place:
        value = value[step]
    return value


def _chosen_lines(value: Json, place: Place, *, prune: bool) -> Iterator[str]:
    """The lines of a selected value. Their paths omit the names of enclosing records, which were not selected."""
    in_list = bool(place) and isinstance(place[-1], int)
    steps = place[:-1] if in_list else place
    path = "".join("[]" if isinstance(step, int) else _step(step) for step in steps)
    return (_element_lines if in_list else _lines)(_pruned(value, 0) if prune else value, path, 0)


def _pruned(value: Json, depth: int) -> Json:
    if depth > MAX_NESTING:
        raise too_deep()
    if isinstance(value, dict):
        return {key: _pruned(member, depth + 1) for key, member in value.items() if member is not _GONE}
    if isinstance(value, list):
        return [_pruned(member, depth + 1) for member in value if member is not _GONE]
    return value


def _lines(value: Json, path: str, depth: int) -> Iterator[str]:
    if depth > MAX_NESTING:
        raise too_deep()
    if not _has_members(value):
        yield _line(path, value)
    elif isinstance(value, list):
        for element in value:
            yield from _element_lines(element, path, depth + 1)
    else:
        for key in sorted(value):
            yield from _lines(value[key], path + _step(key), depth + 1)


def _element_lines(element: Json, path: str, depth: int) -> Iterator[str]:
    """Each element starts with a line of its own. Otherwise a value that moved to the next element would not show."""
    is_record = isinstance(element, dict)
    if is_record and (field := naming_field(element)) and type(element[field]) in (str, int):
        path += shared.label(str(element[field]))
        yield _line(path + _step(field), element[field])
        if rest := {key: member for key, member in element.items() if key != field}:
            yield from _lines(rest, path, depth)
    elif _has_members(element) and any(map(_has_members, element.values() if is_record else element)):
        yield f"{path.removeprefix('.')}[]:"
        yield from _lines(element, path + "[]", depth)
    else:
        yield _line(path + "[]", element)


def _has_members(value: Json) -> bool:
    return isinstance(value, (dict, list)) and bool(value)


def _line(path: str, value: Json) -> str:
    written = str(value) if type(value) in (int, float) else _write(value)
    return f"{path.removeprefix('.')}: {written}" if path else written


def _step(key: str) -> str:
    return f".{key}" if _PLAIN_KEY.fullmatch(key) else f".{_write(key)}"


def _skip_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _number(literal: str) -> int | float | str:
    """A whole number becomes an int, up to 2**53, past which a float no longer holds every integer."""
    number = float(literal)
    if not math.isfinite(number):
        return literal
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


_DECODER = json.JSONDecoder(parse_float=_number, parse_constant=str, strict=False)
_write = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode
