"""Guess whether a page's scripts have yet to fill it in.

Only a render can tell, so a job never chooses the browser by this. It is for the warning where no browser may be used,
and for a scrape, which has nowhere to keep what a trial render would show.
"""

from __future__ import annotations

import re

from selectolax.lexbor import LexborNode

from pagewatch.diff.marks import plain
from pagewatch.page.parsed import Page

# The more a page says without its scripts, the surer the sign must be. Bytes weigh Chinese and Japanese fairly.
_A_FEW_LINES = 400
_AN_INTRODUCTION = 2000
_AN_ARTICLE = 5000
_MAX_PLACEHOLDER_LENGTH = 60
_MAX_CANDIDATES = 100

_FILLED_BY_A_FRAMEWORK = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #svelte, #swagger-ui, app-root, router-outlet, "
    "router-view, [ng-view], [ui-view], main, [role=main], [x-text], [x-html], [v-text], [v-html], [v-for], [ng-bind], "
    "[ng-repeat], [hx-trigger*=load], turbo-frame[src], include-fragment[src], [aria-busy=true]"
)
_NOT_TEXT = "script, style, noscript, svg"
_FRAME = ", body > :is(header, nav, footer)"
_CONTAINERS = ":is(div, section, ul, ol, p, span):is([id], [class]), tbody"
_PLACEHOLDER = re.compile(
    r"\W*(?:loading|fetching|chargement|cargando|caricamento|carregando|ładowanie|загрузка)"
    r"(?:(?: \w+){1,4} ?(?:\.\.|…))?\W*"
    r"|.*\b(?:wird|werden) geladen\W*|(?:正在)?(?:加[载載]|載入|読み込み)中?\W*|[^`]*\{\{[^{}]+\}\}[^`]*",
    re.IGNORECASE,
)


def has_scripts(page: Page) -> bool:
    """Whether this is a web page as the server sent it, with code that a browser would run."""
    return page.kind == "html" and not page.document.rendered and page.html.has_code


def seems_unfinished(page: Page, text: str) -> bool:
    """`text` is the markdown that was read from the page, or from the part of it that is selected."""
    if not has_scripts(page):
        return False
    size, has_placeholder = 0, False
    for line in filter(None, text.split("\n")):
        has_placeholder |= len(line) <= _MAX_PLACEHOLDER_LENGTH and _PLACEHOLDER.fullmatch(line) is not None
        if (size := size + len(plain(line).encode())) > _AN_ARTICLE:
            return False
    if has_placeholder or size > _AN_INTRODUCTION:
        return has_placeholder
    if not size or _any_empty(page, _FILLED_BY_A_FRAMEWORK) or _any_empty(page, "body", besides=_FRAME):
        return True
    # A script that is loaded with `async` is seldom the page's own.
    has_own_script = page.html.tree.css_first("script:not([async], [type*=json i])") is not None
    return size <= _A_FEW_LINES and has_own_script and _any_empty(page, _CONTAINERS)


def _any_empty(page: Page, css: str, *, besides: str = "") -> bool:
    def size(node: LexborNode) -> int:
        return len(node.text(strip=True)) + len(node.css("img, video, input"))

    candidates = page.html.tree.css(css)[:_MAX_CANDIDATES]
    return any(size(node) <= sum(map(size, node.css(_NOT_TEXT + besides))) for node in candidates)
