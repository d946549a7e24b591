"""Other programs' selectors and regular expressions, as ours."""

from __future__ import annotations

import re
from functools import lru_cache

from pagewatch.domain.imported import ImportedJob
from pagewatch.errors import BadRequest, TooLarge
from pagewatch.noise.patterns import compile_pattern
from pagewatch.selectors.syntax import any_of, is_xpath, split_attribute
from pagewatch.selectors.validation import validate_selectors

# Other programs match plain text. Our lines are markdown, so these marks may stand around a line's words.
_LINE_START = r"^(?:#+ |\d+\. |[-*] |[ >|*~`\[])*"
_LINE_END = r"(?:[ |*~`]|\]\(\S*\))*$"
_BETWEEN_WORDS = r"(?:[ |*\[]|\]\(\S*\))+"
# The anchors of a pattern, and the escapes and character classes in which the same signs mean something else.
# changedetection.io writes a list item as "  * item", so a pattern may expect that bullet after the anchor.
_PATTERN_TOKEN = re.compile(
    r"(?P<start>(?:\^|\\A)(?:(?:\\s| )[*+]?\\\*(?: |\\s)(?![*+?{]))?)"
    r"|(?P<end>\$|\\[Zz])|\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]?"
)


@lru_cache(maxsize=1024)  # Groups and global settings give many watches the same selectors.
def is_valid_selector(selector: str) -> bool:
    try:
        validate_selectors("selector", [selector])
    except (BadRequest, TooLarge):
        return False
    return not selector.startswith(("jq:", "jqraw:"))


def as_xpath(path: str) -> str:
    """A relative path such as `div/p` needs a prefix, or it would be read as CSS."""
    return path.strip() if is_xpath(path) else f"xpath:{path.strip()}"


def select_parts(entry: ImportedJob, selectors: list[str], origin: str) -> None:
    """If one part cannot be selected, the whole page is watched, so that the changes in that part are not missed."""
    selector = any_of(selectors)
    if selector and not (all(map(is_valid_selector, selectors)) and is_valid_selector(selector)):
        entry.lose(f"{origin} {' '.join(selectors)}", "the whole page is watched")
    else:
        entry.set(selector=selector)


def ignore_selector(entry: ImportedJob, selector: str, origin: str) -> None:
    """Only elements can be left out of a page, so a selector of attributes is named as lost."""
    if selector and is_valid_selector(selector) and not split_attribute(selector)[1]:
        entry.ignore("selectors", selector)
    else:
        entry.lose(origin)


def step_selector(selector: str) -> str | None:
    """One of Playwright's selectors as a step's, or None if it is neither CSS nor XPath."""
    selector = selector.strip().removeprefix("css=").removeprefix("xpath=").removeprefix("xpath:")
    return selector if selector and is_valid_selector(selector) else None


def ignore_pattern(entry: ImportedJob, pattern: str, origin: str, *, whole_line: bool = False) -> None:
    """With `whole_line`, each line in which the pattern matches is ignored, and not only the match."""
    pattern = _PATTERN_TOKEN.sub(_allowing_markdown, pattern)
    pattern = f"^.*(?:{pattern}).*$" if whole_line else pattern
    try:
        compile_pattern(pattern)
    except BadRequest:
        entry.lose(origin, "RE2 has no lookarounds or backreferences")
    else:
        entry.ignore("patterns", pattern)


def phrase_pattern(phrase: str) -> str:
    """A pattern for these words in any case, even where some of them are bold or a link."""
    return f"(?i:{_BETWEEN_WORDS.join(map(re.escape, phrase.split()))})"


def _allowing_markdown(token: re.Match[str]) -> str:
    return _LINE_START if token["start"] else _LINE_END if token["end"] else token[0]
