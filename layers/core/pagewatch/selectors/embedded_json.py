"""JSONPath into the JSON in a page's scripts.

What a path finds is built as elements, a nested list with a key and a value in each item. The readers of text and of
fields then treat it like any other part of a page.
"""

from __future__ import annotations

import json
from functools import reduce
from operator import getitem

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagewatch.domain.base import Json
from pagewatch.errors import TooLarge
from pagewatch.markup.linked_data import DATA_SCRIPTS, JSON_LD, script_values, top_items
from pagewatch.markup.tree import append_element
from pagewatch.selectors.json_path import compile_path, find
from pagewatch.selectors.match import SelectorBudget

MAX_SELECTED_VALUES = 200_000

_Place = tuple[str | int, ...]
"""The number of a JSON document among those read so far, then the keys and indexes that lead to a value in it."""


class EmbeddedJson:
    def __init__(self, budget: SelectorBudget) -> None:
        self._budget = budget
        self._tree = LexborHTMLParser("")
        self._documents: list[Json] = []
        self._by_script: dict[int, list[int]] = {}
        self._nodes: dict[_Place, LexborNode] = {}
        self._places: dict[int, _Place] = {}
        self._members: dict[_Place, list[_Place]] = {}
        self._from_the_top: dict[tuple[str, _Place], dict[_Place, list[_Place]]] = {}

    def find(self, path: str, scope: LexborHTMLParser | LexborNode) -> list[LexborNode]:
        """`scope` is a part of the page, whose scripts are searched, or an earlier match, for which `$` then stands."""
        compile_path(path)  # An invalid path is an error even where there is no JSON.
        if isinstance(scope, LexborNode) and scope.mem_id in self._places:
            place = self._places[scope.mem_id]
            places = self._places_in(path, place) or self._passing_through(path, place)
        else:
            # The first kind of script with a match answers alone, so that `$..price` is not joined by a tracker's.
            places = self._in_scripts(path, scope.css(JSON_LD)) or self._in_scripts(path, scope.css(DATA_SCRIPTS))
        with self._budget.timed():
            return [self._filled(place) for place in places if not self._is_cut(place)]

    def _in_scripts(self, path: str, scripts: list[LexborNode]) -> list[_Place]:
        places = []
        for script in scripts:
            for number in self._numbers(script):
                found = self._places_in(path, (number,))
                # A path may also start at one of the items that JSON-LD wraps in a list or in `@graph`.
                items = () if found else top_items(self._documents[number])
                places += found or [at for steps, _ in items if steps for at in self._places_in(path, (number, *steps))]
        return places

    def _numbers(self, script: LexborNode) -> list[int]:
        if script.mem_id not in self._by_script:
            first = len(self._documents)
            self._documents += script_values(script)
            self._by_script[script.mem_id] = list(range(first, len(self._documents)))
        return self._by_script[script.mem_id]

    def _places_in(self, path: str, place: _Place) -> list[_Place]:
        with self._budget.timed():
            return [(*place, *steps) for steps in find(path, self._value(place), self._budget.spend)]

    def _passing_through(self, path: str, place: _Place) -> list[_Place]:
        """The matches inside a value of a path that starts above it, as `$.plans[*].price` does for one plan."""
        for length in range(1, min(len(place), 4)):  # The path starts at the document, or at an item in `@graph`.
            start = place[:length]
            if (path, start) not in self._from_the_top:
                inside = self._from_the_top[path, start] = {}
                for found in self._places_in(path, start):
                    for end in range(length, len(found) + 1):
                        inside.setdefault(found[:end], []).append(found)
            if places := self._from_the_top[path, start].get(place):
                return places
        return []

    def _value(self, place: _Place) -> Json:
        documents: Json = self._documents
        return reduce(getitem, place, documents)

    def _is_cut(self, place: _Place) -> bool:
        nodes = (self._nodes.get(place[:length]) for length in range(1, len(place) + 1))
        return any(node is not None and node.parent is not None and node.parent.parent is None for node in nodes)

    def _filled(self, place: _Place) -> LexborNode:
        """Elements are made only for what is selected and for the way to it, as a script may hold megabytes."""
        if place[:1] not in self._nodes:
            assert self._tree.body is not None
            self._add(place[:1], append_element(self._tree.body, "div"))
        for length in range(1, len(place)):
            self._open(place[:length])
        pending = [place]
        while pending:
            pending += self._open(pending.pop())
        return self._nodes[place]

    def _open(self, place: _Place) -> list[_Place]:
        """Write a plain value into its element, or make an empty element for each member of an object or a list."""
        if place not in self._members:
            value, node = self._value(place), self._nodes[place]
            keys = sorted(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
            self._members[place] = [(*place, key) for key in keys]
            if not keys:
                node.insert_child(value if isinstance(value, str) else json.dumps(value))
                return []
            members = append_element(node, "ul")
            for key in keys:
                item = append_element(members, "li")
                if isinstance(key, str):
                    item.insert_child(f"{key}: ")
                self._add((*place, key), item)
        return self._members[place]

    def _add(self, place: _Place, parent: LexborNode) -> None:
        if len(self._nodes) >= MAX_SELECTED_VALUES:
            raise TooLarge(f"The JSONPath selects more than {MAX_SELECTED_VALUES:,} values. Write a narrower one.")
        node = self._nodes[place] = append_element(parent, "span")
        self._places[node.mem_id] = place
