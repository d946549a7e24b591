"""The ways to tell one element from those around it, each with a rank of how easily the page could break it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewatch.markup.nodes import ancestors, is_large, previous_element, texts_of
from pagewatch.selectors.contains import text_before
from pagewatch.selectors.maker.names import children, is_layout, lasting_names, place, tag_name
from pagewatch.values import money

# A selector's risk is the sum of the risks of its steps.
_ID = 1
_NAME = 2
_TAG = 3
_LABEL = _LAYOUT = 4
_NAME_OF_A_CHILD = 5
_COLUMN = 6
_OTHER_WORDS = 7
_POSITION = 11
# These are added to the risk of a step.
_FIGURES_OR_SENTENCE = 2
_ANY_LATER_SIBLING = 2
_COUNTED_SIBLINGS = 3
_ANYWHERE_BY_NAME = 2
_ANYWHERE_BY_TAG = 6
_ANYWHERE_BY_POSITION = 15

_HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6", "th", "dt", "caption", "legend", "summary", "label"])
_IN_A_SENTENCE = frozenset("a abbr b code data em font i ins mark output small span strong time u".split())  # noqa: SIM905
_MAX_NAMES = 4
_MAX_KEYS = 3
_MAX_SEARCHED = 400
_DEEPEST_WORDS = 5
_MAX_ELEMENTS_IN_A_LINE = 30
_MAX_SIBLINGS_BETWEEN = 4
_LONGEST_LABEL = 40
_LONGEST_WHOLE_TEXT = 60
_NUMBERED = re.compile(r"(?:#.*|\..*[_-])\d+$")
"""A name such as `.row-3` or `#part2` is a position by another name."""
_TWO_LETTERS = re.compile(r"[^\W\d_].*[^\W\d_]")
_BEFORE_A_FIGURE = re.compile(r"(\D{4,40}) \S*\d")
_CLAUSE_END = re.compile(r"[.!?;·|] (?=.*\w)|[。、](?=.*\w)")
_UP_TO_A_FIGURE = re.compile(r"^.*\d[^\w\s]* ?")
_OPENING_LABEL = re.compile(r"([^\d:：]{2,40}(?::(?= )|：)) ?\S")


class Step(NamedTuple):
    risk: float
    css: str
    risk_alone: float = _ANYWHERE_BY_NAME
    """What is added if nothing says where on the page to look, as another such element may then appear anywhere."""


def steps_by_name(node: LexborNode) -> Iterator[Step]:
    tag = tag_name(node)
    for name in _telling_names(node):
        yield Step(_ID, tag + name, 0) if name.startswith("#") else Step(_NAME, tag + name)
    yield Step(_TAG, tag, _ANYWHERE_BY_NAME if tag in ("main", "h1") else _ANYWHERE_BY_TAG)
    for name in islice(filter(is_layout, _names(node)), _MAX_NAMES):
        yield Step(_LAYOUT, tag + name, _ANYWHERE_BY_TAG)
    for child in islice(children(node), _MAX_NAMES):
        for name in _telling_names(child)[:1]:
            yield Step(_NAME_OF_A_CHILD, f"{tag}:has(> {name})")


def step_by_position(node: LexborNode) -> Step:
    """The further down an element is, the more likely it is that something is added above it. Columns seldom move."""
    number, css = place(node)
    risk = _COLUMN if node.tag in ("td", "th") else _POSITION + min(number - 1, 10) / 2
    return Step(risk, _kind(node) + css, _ANYWHERE_BY_POSITION)


def steps_by_words(node: LexborNode, part: LexborNode) -> Iterator[Step]:
    """`node` is the part that was picked, or is around it. No step uses the words that the part is watched for."""
    if label := _opening_label(node):
        yield Step(_LABEL, f"{_kind(node)}:contains({_quoted(label)})")
    yield from steps_by_words_before(node)
    yield from _after_a_label(node)
    for path in islice(_keys(node, part), _MAX_KEYS):
        for risk, test in _text_tests(path[-1], _LABEL if _is_label(path[-1]) else _OTHER_WORDS):
            # Whoever picks the first of many headlines most likely wants the latest, and not today's for ever.
            if risk == _LABEL or not _is_first_of_a_list(node):
                yield Step(risk, f"{_kind(node)}:has({test})")
                yield Step(risk + 0.5, f"{_kind(node)}:has(> {' > '.join([*map(tag_name, path[:-1]), test])})")


def steps_by_words_before(node: LexborNode) -> Iterator[Step]:
    """For a value in a sentence, such as the bold fee in "The annual fee is $120". Fewer words are less risk."""
    before = node.prev
    while before is not None and not before.is_element_node and not (before.text_content or "").strip():
        before = before.prev
    if before is None or not before.is_text_node or node.tag not in _IN_A_SENTENCE:
        return
    clause = _CLAUSE_END.split(" ".join(text_before(node).split()))[-1]
    plain = _UP_TO_A_FIGURE.sub("", clause)
    ways = [
        (_last_words(plain, _LONGEST_LABEL), 0),
        (plain, 1),
        (_last_words(clause, _LONGEST_WHOLE_TEXT), _FIGURES_OR_SENTENCE),
    ]
    for words, risk in ways:
        if _TWO_LETTERS.search(words):
            yield Step(_LABEL + risk, f"{_kind(node)}:after-text({_quoted(words)})")


def _last_words(text: str, length: int) -> str:
    return text if len(text) <= length else text[-length:].split(" ", 1)[-1]


def _opening_label(node: LexborNode) -> str | None:
    """The "Fee:" of "Fee: $4", or the words before the amount in "The fee is $4". A title's words are no label."""
    if is_large(node, _MAX_ELEMENTS_IN_A_LINE):
        return None
    words = _words(node)
    if colon := _OPENING_LABEL.match(words):
        label = colon[1]
    else:
        label = next((words[: amount.start].rstrip() for amount in money.amounts(words[: 2 * _LONGEST_LABEL])), "")
        if any(map(str.isdigit, label)) or not _TWO_LETTERS.search(label):
            return None
    if any(label in _words(title) for title in node.css(", ".join(["a", *_HEADINGS]))):
        return None
    return label if len(texts_of(node)[0]) >= len(label) - 1 else None


def _after_a_label(node: LexborNode) -> Iterator[Step]:
    """Such as `dt:text-is("Fee") + dd`, or the second paragraph after a heading."""
    following, before = [_kind(node)], previous_element(node)
    most_between = 0 if node.tag == "td" else _MAX_SIBLINGS_BETWEEN  # A cell further along is known by its column.
    while before is not None and len(following) <= most_between + 1:
        if _is_label(before):
            for risk, test in _text_tests(before, _LABEL):
                if len(following) > 1:
                    yield Step(risk + _ANY_LATER_SIBLING, f"{test} ~ {following[-1]}")
                counting = 0 if len(following) == 1 else _COUNTED_SIBLINGS + len(following)
                yield Step(risk + counting, " + ".join([test, *following]))
            return
        following.insert(0, tag_name(before))
        before = previous_element(before)


def _keys(item: LexborNode, part: LexborNode) -> Iterator[list[LexborNode]]:
    """The paths from the item down to elements whose words could name it, labels first."""
    around_part = {node.mem_id for node in [part, *ancestors(part)]}
    inside = (node for node in islice(item.traverse(), 1, _MAX_SEARCHED) if node.is_element_node)
    worded = [node for node in inside if node.tag in _HEADINGS or _is_first_cell(node) or node.text(deep=False).strip()]
    paths = [_path_down(item, node) for node in worded if node.tag not in ("script", "style")]
    shapes = Counter(map(_shape, paths))
    for path in sorted(paths, key=lambda path: not _is_label(path[-1])):
        key, words = path[-1], _words(path[-1])
        # Of several titles in a list, none names the list.
        if shapes[_shape(path)] > 1 or key.mem_id in around_part or not _TWO_LETTERS.search(words):
            continue
        if key.tag not in _HEADINGS and not _is_near(path):
            continue
        if not _is_label(key) and not _names_an_item(item, path):
            continue
        is_in_part = any(node.mem_id == part.mem_id for node in [item, *path])
        if not is_in_part or ((_is_label(key) or _is_first_cell(path[0])) and words != _words(part)):
            yield path


def _is_near(path: list[LexborNode]) -> bool:
    """Whether the words are the item's own, and not those of a list or a table in it."""
    return len(path) <= _DEEPEST_WORDS and not any(node.tag in ("li", "tr") for node in path)


def _names_an_item(item: LexborNode, path: list[LexborNode]) -> bool:
    """Words that are no label will do where the next item has its own in their place. Figures may be a count."""
    is_title = any(node.tag == "a" for node in [item, *path]) or len(_words(path[-1])) > _LONGEST_LABEL
    if path[-1].tag == "time" or (_has_figures(path[-1]) and not is_title):
        return False
    others = (other for other in children(item.parent) if other.tag == item.tag and other.mem_id != item.mem_id)
    same_place = " > ".join(map(_kind, [item, *path]))
    return any(other.css_first(same_place) for other in islice(others, _MAX_KEYS))


def _has_figures(node: LexborNode) -> bool:
    return any(map(str.isdigit, node.text()))


def _path_down(item: LexborNode, node: LexborNode) -> list[LexborNode]:
    return [node, *takewhile(lambda outer: outer.mem_id != item.mem_id, ancestors(node))][::-1]


def _shape(path: list[LexborNode]) -> tuple[object, ...]:
    """What the same element of each item of a list has in common. The cells of one row are not a list."""
    return path[0].mem_id if path[0].tag == "td" else None, _kind(path[-1]), *(node.tag for node in path)


def _text_tests(node: LexborNode, risk: int) -> Iterator[tuple[int, str]]:
    """Figures are what changes most, so the words before the first one are tried first."""
    words, tag = _words(node), tag_name(node)
    if not _TWO_LETTERS.search(words) or node.css_first("script, style"):
        return
    if (start := _BEFORE_A_FIGURE.match(words)) and _TWO_LETTERS.search(start[1]):
        yield risk + 1, f"{tag}:contains({_quoted(start[1])})"
    if len(words) > _LONGEST_LABEL or _has_figures(node):
        risk += _FIGURES_OR_SENTENCE
    if len(words) > _LONGEST_WHOLE_TEXT:
        yield risk, f"{tag}:contains({_quoted(words[:_LONGEST_WHOLE_TEXT].rstrip())})"
    else:
        yield risk, f"{tag}:text-is({_quoted(words)})"


def _is_label(node: LexborNode) -> bool:
    """A heading, a row's first cell, a few words that end in a colon, or a short paragraph that is all in bold."""
    if node.tag in _HEADINGS or _is_first_cell(node):
        return True
    if len(words := _words(node)) > _LONGEST_WHOLE_TEXT:
        return False
    bold = node.css_first("b, strong") if node.tag == "p" else None
    return words.endswith((":", "：")) or (bold is not None and _words(bold) == words)


def _is_first_cell(node: LexborNode) -> bool:
    return node.tag == "td" and previous_element(node) is None


def _is_first_of_a_list(node: LexborNode) -> bool:
    alike = list(islice((sibling for sibling in children(node.parent) if sibling.tag == node.tag), 2))
    return len(alike) > 1 and alike[0].mem_id == node.mem_id


def _names(node: LexborNode) -> list[str]:
    return [name for name in lasting_names(node) if not _NUMBERED.match(name)]


def _telling_names(node: LexborNode) -> list[str]:
    return [name for name in _names(node) if not is_layout(name)][:_MAX_NAMES]


def _kind(node: LexborNode) -> str:
    """The tag, with the first name that other elements may share."""
    return tag_name(node) + next((name for name in _telling_names(node) if not name.startswith("#")), "")


def _words(node: LexborNode) -> str:
    return " ".join(node.text().split())


def _quoted(words: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", words) + '"'
