"""Know a line or a part of a page again by what is around it: the lines that stay, and its markup."""

from __future__ import annotations

from collections.abc import Container

from pagewatch.diff.marks import HEADING, links
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.places import Surroundings
from pagewatch.edits.version import EDGE, MAX_CONTEXT, Version
from pagewatch.noise.frame.outline import is_named_as_notice
from pagewatch.page.html.model import Element

_COMMON_TAGS = frozenset(["p", "div", "li", "ul", "ol", "section", "table", "h1", "h2", "h3", "h4", "body", "main"])
"""That a page has only one of these is chance."""
_RUNNING_TEXT = ("p", "li")
_CLOSE_LINES = 3
_FEW_ELEMENTS = 20


def surroundings(
    version: Version, lines: list[int], element: Element | None, changed: Container[int | None]
) -> Surroundings:
    above, lines_above = version.landmark(lines[0], -1, changed)
    below, lines_below = version.landmark(lines[-1], 1, changed)
    known = Surroundings(above=above, below=below, lines_above=lines_above, lines_below=lines_below, size=len(lines))
    if element is None:
        return known
    known = known.but(tag=element.tag[:MAX_CONTEXT], path=_path(element), names=version.names(element))
    edited = {number for number in lines if number in changed}
    return known.but(
        is_unique=element in _alone_with_its_markup(known, version),
        is_notice=any(_is_notice(version, number) for number in edited),
        has_only_links=len(lines) > 1 and edited.isdisjoint(_outside_linked_items(version, element)),
    )


class Search:
    """Looks for one known line or part in one version.

    Its markup is enough where no other element has had the same. Otherwise the lines on both sides must agree, or
    those on one side and something else.
    """

    def __init__(self, known: Surroundings, version: Version) -> None:
        self._known, self._version = known, version
        self._firsts = version.lines_beyond(known.above, known.lines_above + 1)
        self._lasts = version.lines_beyond(known.below, -known.lines_below - 1)
        self._unique = _alone_with_its_markup(known, version) if known.is_unique else []

    def lines(self) -> set[int]:
        """Markup tells nothing of which line it is, where one element holds several."""
        version = self._version
        found = {lines[0] for lines in map(version.lines_of, self._unique) if len(lines) == 1}
        return found or {number for number in self._firsts | self._lasts if self._is_the_line(number)}

    def parts(self, *, by_names: bool = False) -> list[Element]:
        """What comes and goes is known `by_names`, since another element has its neighbours while it is away."""
        version, known = self._version, self._known
        beside = (one for line in self._firsts | self._lasts for one in version.elements_ending_at(line, known.tag))
        found = {*self._unique, *(one for one in beside if self._fits(one, version.lines_of(one)))}
        return [one for one in found if not by_names or self._has_its_names(one)]

    def lines_in(self, part: Element) -> set[int]:
        """A sentence that comes to stand among links is not one of them."""
        others = _outside_linked_items(self._version, part) if self._known.has_only_links else ()
        return set(self._version.lines_of(part)).difference(others)

    def is_still_there(self) -> bool:
        """Whether an element with the same markup stands between the same lines."""
        version, known = self._version, self._known
        return any(
            (lines := version.lines_of(one))[0] == first
            and lines[-1] in self._lasts
            and (version.names(one), _path(one)) == (known.names, known.path)
            for first in self._firsts
            for one in version.elements_ending_at(first, known.tag)
        )

    def _is_the_line(self, number: int) -> bool:
        element = self._version.element(number)
        if number in self._firsts and number in self._lasts:
            return element is None or element.tag == self._known.tag
        if element is None or not self._fits(element, [number]):
            return False
        if self._has_its_names(element):
            return not self._has_company(by_names=True)
        if self._is_under_its_heading(number):
            return True
        # A plain paragraph is not known by what follows it, nor told from one that has come to stand next to it.
        is_plain = element.tag in _RUNNING_TEXT and number not in self._firsts
        return not (is_plain or self._has_company())

    def _fits(self, element: Element, lines: list[int]) -> bool:
        known = self._known
        if element.tag != known.tag:
            return False
        if lines[0] in self._firsts and lines[-1] in self._lasts:
            return True
        side = known.above if self._firsts == {lines[0]} else known.below if self._lasts == {lines[-1]} else None
        if side is None:
            return False
        if self._has_its_names(element):
            return True
        if side == EDGE or (known.is_unique and self._version.named(known.tag, known.names)):
            return False
        return _path(element) == known.path or (len(lines) == 1 and self._is_under_its_heading(lines[0]))

    def _has_its_names(self, element: Element) -> bool:
        return bool(self._known.names) and self._version.names(element) == self._known.names

    def _is_under_its_heading(self, number: int) -> bool:
        version = self._version
        above = version.position(number) - self._known.lines_above - 1
        return self._firsts == {number} and above >= 0 and bool(HEADING.match(version.lines[version.written[above]]))

    def _has_company(self, *, by_names: bool = False) -> bool:
        """Whether its like has come to stand next to it, so that either could be the one that was learnt."""
        if not len(self._firsts) == len(self._lasts) == 1:
            return False
        version, ends = self._version, (*self._firsts, *self._lasts)
        is_close = 0 < version.position(ends[1]) - version.position(ends[0]) <= _CLOSE_LINES
        return is_close and all(
            one and one.tag == self._known.tag and (not by_names or self._has_its_names(one))
            for one in map(version.element, ends)
        )


def has_become_a_notice(known: Surroundings, version: Version, number: int | None) -> bool:
    """What the page marks as an alert is news, in a place that was learnt without such a mark."""
    return number is not None and not known.is_notice and _is_notice(version, number)


def _is_notice(version: Version, number: int) -> bool:
    element = version.element(number)
    if element is None:
        return False
    within = element.subtree if element.count <= _FEW_ELEMENTS else [element]
    return any(map(is_named_as_notice, (*within, *element.ancestors())))


def _outside_linked_items(version: Version, part: Element) -> set[int]:
    """The lines of a part that have no link, and lie in no item that has one."""
    lines = version.lines_of(part)
    outside = {number for number in lines if not links(version.lines[number])}
    for item in part.children if outside else ():
        if item.links:
            outside.difference_update(version.lines_of(item))
    return outside


def _alone_with_its_markup(known: Surroundings, version: Version) -> list[Element]:
    if known.names:
        return named if len(named := version.named(known.tag, known.names)) == 1 else []
    alike = version.elements(known.tag)
    return alike if len(alike) == 1 and known.tag not in _COMMON_TAGS and not version.names(alike[0]) else []


def _path(element: Element) -> str:
    return fingerprint([around.tag for around in element.ancestors()])[:8]
