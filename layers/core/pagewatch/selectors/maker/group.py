"""A selector for a group of elements, such as the items of a list, from the names that are likely to last."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagewatch.markup.nodes import ancestors
from pagewatch.selectors.maker.names import is_layout, lasting_names, place, tag_name

_MAX_LEVELS = 12
_MAX_QUALIFIERS = 5
_MAX_CLASSES = 6
_SAMPLE = 50


def group_selector(tree: LexborHTMLParser, nodes: Sequence[LexborNode]) -> str:
    """A selector that matches all of the nodes and, as far as the page allows, nothing else.

    Generated class names are never used. A position is used only where no name tells the nodes from others.
    """
    kinds: dict[tuple[str | None, ...], list[LexborNode]] = defaultdict(list)
    for node in nodes:
        kinds[node.tag, *(parent.tag for parent in islice(ancestors(node), _MAX_LEVELS))].append(node)
    wanted = {node.mem_id for node in nodes}
    return ", ".join(dict.fromkeys(_selector(tree, kind, wanted) for kind in kinds.values()))


def _selector(tree: LexborHTMLParser, nodes: list[LexborNode], wanted: set[int]) -> str:
    """Level 0 is the nodes, level 1 their parents, and so on. Each step adds the qualifier that excludes most."""
    levels = [nodes]
    while len(levels) <= _MAX_LEVELS and levels[-1][0].tag not in ("body", "html"):
        levels.append(list({node.parent.mem_id: node.parent for node in levels[-1] if node.parent}.values()))
    names = [(at, name) for at, level in enumerate(levels) for name in _shared_names(level)]
    # The nodes' own name and the nearest name around them are kept even if fewer would do on today's page.
    telling = [(at, name) for at, name in names if not is_layout(name)]
    chosen = [*[pair for pair in telling if pair[0] == 0][:1], *[pair for pair in telling if pair[0] > 0][:1]]

    def written(qualifiers: list[tuple[int, str]]) -> str:
        steps = {0: ""} | dict.fromkeys((at for at, _ in qualifiers), "")
        for at, qualifier in qualifiers:
            steps[at] += qualifier
        return "".join(
            f"{tag_name(levels[at][0])}{steps[at]}{' > ' if at - 1 in steps else ' '}"
            for at in sorted(steps, reverse=True)
        ).rstrip()

    def others(qualifiers: list[tuple[int, str]]) -> list[LexborNode]:
        return [node for node in tree.css(written(qualifiers)) if node.mem_id not in wanted]

    left = others(chosen)
    by_name = [*names, *((at, "") for at in range(1, len(levels)))]
    for source in (by_name, _by_content(nodes, left), _by_position(levels)):
        options = list(source) if left else []
        for _ in range(_MAX_QUALIFIERS):
            tried = [(others([*chosen, option]), option) for option in options]
            tried = [pair for pair in tried if len(pair[0]) < len(left)]
            if not tried:
                break
            left, best = min(tried, key=lambda pair: len(pair[0]))
            chosen.append(best)
            options = [option for _, option in tried if left and option != best]
    return written(chosen)


def _shared_names(nodes: list[LexborNode]) -> list[str]:
    others = [set(lasting_names(node)) for node in nodes[1:]]
    shared = [name for name in dict.fromkeys(lasting_names(nodes[0])) if all(name in names for names in others)]
    return sorted(shared, key=is_layout)[:_MAX_CLASSES]


def _by_content(nodes: list[LexborNode], unwanted: list[LexborNode]) -> Iterator[tuple[int, str]]:
    """Names that only the unwanted have, and then elements that all of the nodes hold."""
    foreign = {name for node in unwanted[:_SAMPLE] for name in lasting_names(node)}.difference(
        *map(lasting_names, nodes)
    )
    yield from ((0, f":not({name})") for name in sorted(foreign)[:_SAMPLE] if not is_layout(name))
    held = set.intersection(*map(_contents, nodes))
    yield from ((0, f":has({name})") for name in sorted(held, key=lambda name: (len(name), name))[:_SAMPLE])


def _contents(node: LexborNode) -> set[str]:
    inside = (inner for inner in islice(node.traverse(), 1, None) if inner.is_element_node)
    return {name for inner in inside for name in [tag_name(inner), *lasting_names(inner)]}


def _by_position(levels: list[list[LexborNode]]) -> Iterator[tuple[int, str]]:
    """The place among its siblings of an element that holds all of the nodes."""
    return ((at, place(node)[1]) for at, (node, *others) in enumerate(levels) if not others)
