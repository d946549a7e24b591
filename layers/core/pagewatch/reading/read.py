"""Read a document of any kind as the text that is watched."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from pagewatch.diff.text import MAX_LINES, normalise
from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import BadRequest, TooLarge, Unreadable
from pagewatch.formats.shared import no_match
from pagewatch.formats.text_of import text_of
from pagewatch.noise.mask import mask
from pagewatch.noise.patterns import compile_pattern
from pagewatch.noise.rule_names import RULE_NAMES
from pagewatch.noise.watched import watched_markdown
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.page.html.written import Line, Places, Written
from pagewatch.page.parsed import Page
from pagewatch.selectors.syntax import is_json_path
from pagewatch.selectors.validation import validate_selectors
from pagewatch.walls.walls import refuse_walls

RULES_VERSION = 3
"""Raised whenever the same bytes would read or mask differently, so that stored baselines are read again."""

_TEXT_SETTINGS = set(TextSettings.model_fields)
_MAX_PLAIN_WALL = 300  # Characters. A longer plain text is a document, whatever it says.


@dataclass(frozen=True, slots=True)
class PageText:
    text: str
    """Normalised, without noise regions and ignored selectors. Spans are not masked yet."""
    kind: str
    title: str | None
    dropped: list[tuple[str, str]]
    """Each part that was left out: the name of its rule, and all that it would have added to the text."""
    places: Places = field(default_factory=list)
    """Where those parts stood, so that a part that only moves is noticed too."""
    written: Written | None = field(default=None, compare=False, repr=False)
    """For HTML, the markdown with which `text` begins, and the model that it was written from."""

    def line(self, number: int) -> Line | None:
        """Where a line of `text`, counted from 0, came from. A blank line, an offer or a file's line has no place."""
        return self.written.line(number) if self.written else None


def exact_text(page: Page, settings: TextSettings) -> str:
    """The text with nothing left out but what the user ignores. No noise rule runs, and no wall is looked for.

    It may raise what `read` does.
    """
    exact = without_rules(settings)
    if page.kind == "html":
        text = _with_offers(page.html.exact(settings).text, page.html, settings)
    else:
        text = read(page, exact).text
    return mask(text, exact, page.kind)[0]


def read(page: Page, settings: TextSettings) -> PageText:
    """Raises Unreadable if there is nothing to watch or the response is not the page, and TooLarge past a limit.

    A page is read only once under the same settings.
    """
    readings = page.parsed_by(_no_readings)
    if (key := settings.model_dump_json(include=_TEXT_SETTINGS)) not in readings:
        readings[key] = _read(page, settings)
    return readings[key]


def _no_readings(_document: Document) -> dict[str, PageText]:
    return {}


def _read(page: Page, settings: TextSettings) -> PageText:
    document = page.document
    if not document.body or document.body.isspace():
        raise Unreadable("The site answered with an empty body. If that lasts, check the URL.", code="empty_body")
    kind = page.kind
    if kind == "html":
        return read_html(page.html, settings)
    dropped: list[tuple[str, str]] = []
    text = normalise(text_of(page, settings, dropped))
    if not text:
        raise _nothing_to_watch(settings)
    if kind == "text" and len(text) <= _MAX_PLAIN_WALL:  # Proxies report their faults in plain text.
        refuse_walls(document, HtmlPage(Document(document.url, b"")), text, selected=False)
    return PageText(text, kind, None, dropped)


def read_html(page: HtmlPage, settings: TextSettings, without: Sequence[LexborNode] = ()) -> PageText:
    """Like `read`, for a page that is already parsed, and with further elements left out."""
    selector = settings.selector
    written, dropped = watched_markdown(page, settings, without)
    text = _with_offers(written.text, page, settings)
    if selector and not text:  # A wall is the likeliest reason, so the whole page is checked for one.
        whole = watched_markdown(page, settings.but(selector=None, ignore=None, scope="page")).text
        refuse_walls(page.document, page, whole, selected=False)
    else:
        refuse_walls(page.document, page, text, selected=bool(selector))
    if selector and not written.model.roots:
        fault = "matches nothing in the JSON that the page embeds" if is_json_path(selector) else "matches nothing"
        raise _no_match(selector, fault)
    if not text:
        raise _nothing_to_watch(settings)
    if text.count("\n") >= MAX_LINES:  # Its first change could not be diffed, so it is refused now.
        raise TooLarge(f"The page reads as more than {MAX_LINES:,} lines. Watch a part of it, with a selector.")
    return PageText(text, "html", page.title, dropped, written.places, written)


def _with_offers(text: str, page: HtmlPage, settings: TextSettings) -> str:
    return text if settings.selector else "\n\n".join(filter(None, [text, page.offers]))


def without_rules(settings: TextSettings) -> TextSettings:
    """The settings under which nothing is left out but what the user ignores."""
    return settings.but(noise="off", scope="page", rules_off=["hidden"])


def validate_text_settings(settings: TextSettings) -> None:
    """Raises BadRequest, naming the setting, for a selector or pattern that could never work."""
    validate_selectors("selector", [settings.selector] if settings.selector else [])
    if unknown := [name for name in settings.rules_off if name not in RULE_NAMES]:
        raise BadRequest(f"rules_off: there is no rule named {unknown[0]!r}. The rules are {', '.join(RULE_NAMES)}.")
    if settings.ignore:
        validate_selectors("ignore.selectors", settings.ignore.selectors)
        for pattern in settings.ignore.patterns:
            compile_pattern(pattern)


def _nothing_to_watch(settings: TextSettings) -> Unreadable:
    if settings.selector:
        return _no_match(settings.selector, "matches, but nothing with text, a link or an image in it")
    remedy = (
        "Check `ignore.selectors` with a preview."
        if settings.ignore and settings.ignore.selectors
        else "Check the URL."
    )
    return Unreadable(f"The page has no text, link or image to watch. {remedy}", code="empty_body")


def _no_match(selector: str, fault: str) -> Unreadable:
    message = f"selector {selector!r} {fault}. The page may have been redesigned: try another selector in a preview."
    return no_match(message)
