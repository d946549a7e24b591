"""Pick values and records out of JSON by a JSONPath, or by a key."""

from __future__ import annotations

import re
from functools import reduce
from operator import getitem

from pagewatch.domain.base import Json
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import BadRequest
from pagewatch.extract.field_names import words
from pagewatch.extract.schema import Field
from pagewatch.formats import shared
from pagewatch.formats.json import Place
from pagewatch.markup.linked_data import dicts
from pagewatch.selectors.syntax import plain_json_path

Matches = dict[Field, list[Json]]

_INTO_A_LIST = re.compile(r"\$(?:\[[^'\"]|\.[*.])")
_ONE_KEY = re.compile(r"\$\.(\w+)|\$\['([^'\\]*)'\]")


def scoped(value: Json, settings: TextSettings) -> Json:
    """The value that `selector` picks, without the parts that `ignore.selectors` pick."""
    kept = chosen(settings.selector, value) if settings.selector else value
    if kept is None and settings.selector:
        raise shared.no_match(f"selector {settings.selector!r} matches nothing in the JSON. Check it with a preview.")
    ignored = {place for path in shared.ignored_selectors(settings) for place in _places(path, value) if place}
    holders = [(_at(value, place[:-1]), place[-1]) for place in sorted(ignored, reverse=True)]
    gone = {id(holder[step]) for holder, step in holders if isinstance(holder[step], dict)}
    for holder, step in holders:
        del holder[step]
    return [member for member in kept if id(member) not in gone] if isinstance(kept, list) else kept


def chosen(path: str, value: Json) -> Json:
    """What a path picks, or None. A wildcard picks a list, even of one or none."""
    path = plain_json_path(path)
    found = [_at(value, place) for place in _places(path, value)]
    if not found:
        return [] if path.endswith("[*]") and chosen(path[:-3], value) == [] else None
    if all(isinstance(member, list) for member in found):
        return [element for member in found for element in member]
    return found if len(found) > 1 or _is_plural(path) else found[0]


def records(value: Json, paths: dict[Field, str]) -> tuple[list[tuple[Json, Matches]], bool]:
    """Each record with its fields' matches, and whether they are a list. `$.plans[*].price` makes each plan one."""
    paths = {field: plain_json_path(path) for field, path in paths.items()}
    if isinstance(value, list) and not any(_INTO_A_LIST.match(path) for path in paths.values()):
        return [(record, _matches(record, paths)) for record in dicts(value)], True
    places = {field: _places(path, value) for field, path in paths.items()}
    spread = [found for field, found in places.items() if found and field.item is None and _is_plural(paths[field])]
    if not spread:
        return [(value, _matches(value, paths))], False
    depth = min(_record_depth(found[0]) for found in spread)
    parts: dict[Place, Matches] = {
        place[:depth]: {} for found in sorted(spread, key=len, reverse=True) for place in found
    }
    for field, found in places.items():
        for place in found:
            # A value from outside the list, such as a currency, belongs to every record.
            owners = [parts[place[:depth]]] if place[:depth] in parts else parts.values() if len(found) == 1 else []
            for matches in owners:
                matches.setdefault(field, []).append(_at(value, place))
    return [(_at(value, place), matches) for place, matches in parts.items()], True


def _is_plural(path: str) -> bool:
    return "*" in path or "[?" in path or ".." in path


def _record_depth(place: Place) -> int:
    """A record is an element of the innermost list on the way to a value, or else the object that holds it."""
    return 1 + max((at for at, step in enumerate(place) if isinstance(step, int)), default=len(place) - 2)


def _matches(record: Json, paths: dict[Field, str]) -> Matches:
    return {field: [_at(record, place) for place in _places(path, record)] for field, path in paths.items()}


def _places(path: str, value: Json) -> list[Place]:
    if isinstance(value, dict):
        key = next(filter(None, simple.groups()), "") if (simple := _ONE_KEY.fullmatch(path)) else path
        keys = [key] if key in value else [] if "$" in path else [name for name in value if words(name) == words(key)]
        if keys or simple or path.isidentifier():
            return [(name,) for name in keys[:1]]
    from pagewatch.selectors.json_path import find

    try:
        return find(path, value)
    except BadRequest as error:
        raise shared.no_match(f"The response is not HTML, and {error.message}") from None


def _at(value: Json, place: Place) -> Json:
    return reduce(getitem, place, value)
