"""Whether a rendered page looks unfinished. What is hidden has already been left out of it.

Looks alone decide only that a page is blank. Otherwise they count while the browser sees a reason for them, such as a
request that is open or has failed.
"""

from __future__ import annotations

import re

from selectolax.lexbor import LexborHTMLParser

from pagewatch.walls.wall_words import PAGE_NOT_FOUND, search

_LONG_PAGE_BYTES = 1500
"""A page with more text than this has its content, even if a comment box or a widget on it still waits."""

_AROUND_THE_CONTENT = ":is(nav, header, footer, aside, dialog):not(:has(main, article, h1))"
_SHOWN_WITHOUT_TEXT = "img, video, input, button, select"
_BUSY = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), :is([class*=spinner i], [class*=skeleton i]):empty"
_LOADING = re.compile(
    r"\W*(?:(?:loading|fetching|chargement|cargando|caricamento|carregando|laden|загрузка)"
    r"(?:(?: [\w']+){1,4} ?(?:\.{2,}|…))?|(?:\w+ ){0,2}(?:wird|werden) geladen|(?:正在)?加[载載]中?|読み込み中"
    r"|(?:loading\W+)?please wait|\{\{[^{}]+\}\})\W*",
    re.IGNORECASE,
)
_LONGEST_PLACEHOLDER = 60
_FIRST_LINES = 5
_NOT_FOUND = re.compile(r"^\W*(?:\w+ )?404\b|not found|no such|(?:not|n't) exist|nothing here")
_LETTER = re.compile(r"[^\W_]")


class Readiness:
    def __init__(self, html: str) -> None:
        tree = LexborHTMLParser(html)
        has_drawing = tree.css_first("canvas, svg") is not None
        tree.strip_tags(["head", "script", "svg"])
        is_blank = not _lines(tree) and not tree.css_first(_SHOWN_WITHOUT_TEXT)
        for node in reversed(tree.css(_AROUND_THE_CONTENT)):
            node.decompose()
        lines = _lines(tree)
        content = [line for line in lines if len(line) > _LONGEST_PLACEHOLDER or not _LOADING.fullmatch(line)]
        is_short = sum(len(line.encode()) for line in content) <= _LONG_PAGE_BYTES

        self.content = content
        self.says_it_is_loading = is_short and len(content) < len(lines)
        self.shows_nothing = is_blank or (self.says_it_is_loading and not content)
        """It is blank, or has only a word about loading between its menus."""
        self.has_only_drawings = is_blank and has_drawing
        self.may_be_loading = (
            self.says_it_is_loading
            or (not content and not tree.css_first(_SHOWN_WITHOUT_TEXT))
            or (is_short and tree.css_first(_BUSY) is not None)
        )


def shows_a_route(sent: bytes, html: str) -> bool:
    """Whether scripts have drawn most of a page that came with the status 404, and it does not say "not found"."""
    page, plain = Readiness(html), set(Readiness(sent.decode(errors="replace")).content)
    drawn = sum(len(line) for line in page.content if line not in plain)
    if page.shows_nothing or drawn * 2 <= sum(map(len, page.content)):
        return False
    headings = [node.text().lower() for node in LexborHTMLParser(html).css("h1, h2")[:2]]
    lines = [line.lower().strip(" .!") for line in page.content[:_FIRST_LINES]]
    is_short = len(page.content) <= _FIRST_LINES
    return not (
        any(_NOT_FOUND.search(text) for text in headings + (lines if is_short else []))
        or any(search(PAGE_NOT_FOUND.statements, line) for line in lines)
    )


def _lines(tree: LexborHTMLParser) -> list[str]:
    texts = tree.body.text(separator="\0").split("\0") if tree.body else []
    return [" ".join(text.split()) for text in texts if _LETTER.search(text)]
