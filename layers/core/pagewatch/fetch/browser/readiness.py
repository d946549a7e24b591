"""Whether a rendered page looks unfinished. What is hidden has already been left out of it.

Looks alone decide only that a page is blank. Otherwise they count while the browser sees a reason for them, such as a
request that is open or has failed.
"""

from __future__ import annotations

import re

from selectolax.lexbor import LexborHTMLParser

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
_LETTER = re.compile(r"[^\W_]")


class Readiness:
    def __init__(self, html: str) -> None:
        tree = LexborHTMLParser(html)
        tree.strip_tags(["head", "script", "svg"])
        is_blank = not _lines(tree) and not tree.css_first(_SHOWN_WITHOUT_TEXT)
        for node in reversed(tree.css(_AROUND_THE_CONTENT)):
            node.decompose()
        lines = _lines(tree)
        content = [line for line in lines if len(line) > _LONGEST_PLACEHOLDER or not _LOADING.fullmatch(line)]
        is_short = sum(len(line.encode()) for line in content) <= _LONG_PAGE_BYTES

        self.says_it_is_loading = is_short and len(content) < len(lines)
        self.shows_nothing = is_blank or (self.says_it_is_loading and not content)
        """It is blank, or has only a word about loading between its menus."""
        self.may_be_loading = (
            self.says_it_is_loading
            or (not content and not tree.css_first(_SHOWN_WITHOUT_TEXT))
            or (is_short and tree.css_first(_BUSY) is not None)
        )


def _lines(tree: LexborHTMLParser) -> list[str]:
    texts = tree.body.text(separator="\0").split("\0") if tree.body else []
    return [" ".join(text.split()) for text in texts if _LETTER.search(text)]
