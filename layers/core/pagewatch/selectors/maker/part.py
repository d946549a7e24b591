"""Selectors for one part that a user pointed at, which should find the same part after the page has changed."""

from __future__ import annotations

import re
from functools import cache
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewatch.markup.nodes import ancestors
from pagewatch.selectors.maker.group import group_selector
from pagewatch.selectors.maker.names import place, tag_name
from pagewatch.selectors.maker.steps import Step, step_by_position, steps_by_name, steps_by_words, steps_by_words_before
from pagewatch.selectors.syntax import QUOTED
from pagewatch.selectors.tree_query import TreeQuery

_MAX_LEVELS = 30
_RISK_OF_A_SKIPPED_LEVEL = 0.1
_COUNTING = re.compile(r":nth-|\+ \S+ \+")


def is_by_position(selector: str) -> bool:
    """Whether the selector counts elements, from their parent or from a heading before them."""
    return bool(_COUNTING.search(re.sub(QUOTED, "", selector)))


def part_selector(query: TreeQuery, part: LexborNode, *, by_words: bool = True) -> str:
    """The selector with the least risk that matches only this part. `by_words` lets it name headings and labels.

    It works from the top of the page down. Each element around the part is found either by one step alone, or by a
    step from an element further out, whose best selector is known by then.
    """
    if part.tag == "body":
        return "body"
    path = [part, *islice(ancestors(part), _MAX_LEVELS)][::-1]
    if (body := path[0].parent) is not None and body.tag == "body":
        path.insert(0, body)
    rivals = _Rivals(query, path)
    best = [Step(1, "body" if path[0].tag == "body" else group_selector(part.parser, path[:1]))]
    for level, node in enumerate(path[1:], 1):
        found = Step(float("inf"), "")
        steps = [*steps_by_name(node), *(steps_by_words(node, part) if by_words else []), step_by_position(node)]
        for step in sorted(steps, key=lambda step: step.risk):
            if step.risk < found.risk:
                found = min([found, *_placed(step, best, *rivals.of(step.css, level))], key=lambda way: way.risk)
        best.append(found)
    return best[-1].css


def _placed(step: Step, outer: list[Step], shared_level: int, has_twin: bool) -> list[Step]:
    """The whole selectors that end in this step and match nothing else. `outer` has one for each level above it."""
    if has_twin:
        return []
    ways = [Step(outer[-1].risk + step.risk, f"{outer[-1].css} > {step.css}")]
    for level in range(max(shared_level + 1, 1), len(outer) - 1):
        risk = outer[level].risk + step.risk + (len(outer) - level) * step.risk_alone * _RISK_OF_A_SKIPPED_LEVEL
        ways.append(Step(risk, f"{outer[level].css} {step.css}"))
    return [*ways, Step(step.risk + step.risk_alone, step.css)] if shared_level < 0 else ways


class _Rivals:
    """The other elements that a step matches, by how near they are to a path down the page."""

    def __init__(self, query: TreeQuery, path: list[LexborNode]) -> None:
        self._select = cache(query.select)
        self._path = path
        self._levels = {node.mem_id: level for level, node in enumerate(path)}

    def of(self, css: str, level: int) -> tuple[int, bool]:
        """The deepest level that holds a rival, or -1, and whether one is a sibling of the element at `level`."""
        matches, own = self._select(css), self._path[level].mem_id
        parents = [match.parent for match in matches if match.mem_id != own and match.parent is not None]
        has_twin = len(parents) == len(matches) or self._path[level - 1].mem_id in {node.mem_id for node in parents}
        return max(map(self._level_around, parents), default=-1), has_twin

    def _level_around(self, node: LexborNode) -> int:
        passed = []
        while node.mem_id not in self._levels and node.parent is not None:
            passed.append(node.mem_id)
            node = node.parent
        level = self._levels.get(node.mem_id, 0)
        self._levels.update(dict.fromkeys(passed, level))
        return level


def field_selector(
    query: TreeQuery, path: list[LexborNode], records: list[LexborNode], wanted: list[LexborNode]
) -> tuple[str, list[LexborNode]]:
    """A selector for a part of each record, and what it reads, which is its first match in each.

    `path` leads down from one record to its part, and `wanted` are the parts that stand there in all the records.
    """

    def read(css: str) -> list[LexborNode]:
        return [match for record in records for match in query.select(css, record)[:1]]

    for step in steps_by_words_before(path[-1]):
        found = read(step.css)
        if path[-1].mem_id in {match.mem_id for match in found} and len(found) >= max(len(wanted), 2):
            return step.css, found
    css = group_selector(path[-1].parser, wanted)
    if [match.mem_id for match in read(css)] != [match.mem_id for match in wanted]:
        # The columns of a table have no names.
        css = " > ".join(tag_name(node) + place(node, of_type=False)[1] for node in path)
    return css, read(css)
