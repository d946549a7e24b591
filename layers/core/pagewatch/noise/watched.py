"""An HTML page's markdown without its noise."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewatch.domain.reading import TextSettings
from pagewatch.markup import nodes
from pagewatch.noise.budget import rules_budget
from pagewatch.noise.frame.site_frame import FRAME, site_frame
from pagewatch.noise.regions import hidden, recommendations
from pagewatch.noise.regions.find import RULES, find_regions
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.page.html.markdown import part_of
from pagewatch.page.html.model import Element, Model, outermost
from pagewatch.page.html.written import Written

Noise = list[tuple[str, Element]]
"""Elements to leave out, each with the name of its rule."""


class Watched(NamedTuple):
    written: Written
    dropped: list[tuple[str, str]]
    """Each part that was left out, with the name of its rule."""

    @property
    def text(self) -> str:
        return self.written.text


def watched_markdown(page: HtmlPage, settings: TextSettings, without: Sequence[LexborNode] = ()) -> Watched:
    """Without the noise, without what the user ignores, and without the nodes that are given."""
    exact = page.exact(settings, without)
    noise = _noise(exact.model, settings)
    written = _without(exact, noise)
    # Where the supposed noise is all there is, or recommendations outweigh the rest, it is what the page is for.
    recommended = sum(len(element.words) for rule, element in noise if rule == recommendations.RULE.name)
    if noise and (not written.text or len(written.text) < recommended):
        noise = [(rule, one) for rule, one in noise if rule != recommendations.RULE.name] if written.text else []
        written = _without(exact, noise)
    ignored = [("ignore.selectors", nodes.text_of(one)) for one in nodes.outermost([*page.ignored(settings), *without])]
    return Watched(written, ignored + _dropped(exact, noise))


def _noise(model: Model, settings: TextSettings) -> Noise:
    # What no visitor sees stays out with `noise` off too, as showing it would otherwise be no change.
    candidates = RULES if settings.noise == "on" else [hidden.RULE]
    rules = [rule for rule in candidates if rule.name not in settings.rules_off]
    is_framed = settings.scope == "content" and not settings.selector and settings.applies(FRAME)
    frame = site_frame(model) if is_framed else []
    budget = rules_budget()
    roots = model.roots if rules else []
    regions = [(rule.name, found) for root in roots for rule, found in find_regions(root, rules, budget, frame)]
    return [*((FRAME, element) for element in frame), *regions]


def _without(exact: Written, noise: Noise) -> Written:
    return part_of(exact, exact.model.roots, [(one.start, one.end) for _, one in noise]) if noise else exact


def _dropped(exact: Written, noise: Noise) -> list[tuple[str, str]]:
    """The frame is one entry, and each region is another. A part inside another part belongs to the outer one."""
    is_ignored = bytearray(len(exact.model.pieces) + 1)
    for start, end in exact.cuts:
        is_ignored[start:end] = b"\1" * (end - start)
    outer = {one for one in outermost(element for _, element in noise) if not is_ignored[one.start]}
    frame = [element for rule, element in noise if rule == FRAME and element in outer]
    parts = [(FRAME, frame), *((rule, [one]) for rule, one in noise if rule != FRAME and one in outer)]
    return [(rule, text) for rule, elements in parts if (text := part_of(exact, elements).text)]
