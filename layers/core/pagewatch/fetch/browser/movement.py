"""Find the text that keeps changing by itself, such as a heading that types itself, a slide show or a clock."""

from __future__ import annotations

import contextlib
import json
from collections import Counter
from itertools import takewhile

from pagewatch.fetch.browser import page_scripts
from pagewatch.fetch.browser.devtools import CommandRefused
from pagewatch.fetch.browser.flatten import Movement
from pagewatch.fetch.browser.tab import Tab

MAX_SLIDES = 12


def find_movement(tab: Tab) -> dict[int, Movement]:
    """By the browser's number for each element. This spoils the page, which must be cut off from the network."""
    found = {}
    for frame in tab.frames():
        if not (tab.ask_agent(frame, "state") or {}).get("repeats"):
            continue
        with contextlib.suppress(CommandRefused):
            for number, seen in tab.elements_with_values(tab.in_page(frame, page_scripts.MOVEMENT)):
                texts = json.loads(seen)
                found[number] = movement_of(texts, is_fed=tab.traffic.has_fed(texts))
    return found


def movement_of(texts: list[str], *, is_fed: bool) -> Movement:
    """`texts` are what one place showed in turn."""
    times_shown = Counter(filter(None, texts))
    is_typed = {text: any(other.startswith(text) for other in times_shown if other != text) for text in times_shown}
    slides = sorted(text for text in times_shown if not is_typed[text])
    is_typewriter = sum(is_typed.values()) > len(slides)
    if not is_typewriter:
        slides = sorted(times_shown)
    if len(slides) <= MAX_SLIDES and (is_typewriter or min(times_shown.values()) > 1):
        return Movement(slides=slides, is_noise=not is_fed)
    words = [text.split() for text in times_shown]
    before = _shared_start(words)
    after = _shared_start([each[before:][::-1] for each in words])
    return Movement(steady_words=(before, after), is_noise=not is_fed)


def _shared_start(texts: list[list[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))))
