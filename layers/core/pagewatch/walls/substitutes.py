"""Recognise a response that is not the page by comparing it with the last one that was.

`walls.py` judges one response by its words. These faults have no telling words, and a healthy page could look like
any of them, so the evidence is that the page did not look like this before.
"""

from __future__ import annotations

import re

from pagewatch.diff.marks import plain
from pagewatch.diff.phrase import clip
from pagewatch.errors import Unreadable
from pagewatch.noise.evidence import word_count
from pagewatch.noise.frame.site_frame import site_frame
from pagewatch.page.html import flags
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.page.html.model import Model
from pagewatch.page.offers import OFFER_LABEL
from pagewatch.page.parsed import Page
from pagewatch.values.money import has_amount
from pagewatch.walls.error_pages import (
    BLOCK_PAGE,
    BLOCKED,
    MAX_ERROR_PAGE_LINKS,
    MAX_ERROR_PAGE_TEXT,
    sounds_like_a_server,
)
from pagewatch.walls.gates import MIN_LOST_TEXT, content_lines, gate_in_place_of, may_be_a_gate, size
from pagewatch.walls.sign_in_forms import sign_in_forms
from pagewatch.walls.wall_words import LOGIN_WALL, Wall
from pagewatch.walls.walls import wall_of_status

# Sizes are in bytes.
_MAX_BLOCK_PAGE_MARKUP = 100_000
_TAIL = 2000
_MIN_LONG_TEXT = 10_000
_ALL_BUT_GONE = 0.1
_LITTLE_LOST = 0.3
_MAX_LABEL_WORDS = 5
_MAX_SUBSTITUTE_TEXT = 600
_MAX_SHARED_WITH_BLOCK_PAGE = 0.2
_QUOTED_LENGTH = 200

_CLOSING = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)
_HEAD_CLOSING = re.compile(rb"</head\s*>", re.IGNORECASE)
_CONTAINER = re.compile(rb"<(/?)(?:div|main|section|article|table|ul|ol|script)[\s>]", re.IGNORECASE)
_NAMES_AN_ERROR = re.compile(
    rb"""\s*(?:\{.*"(?:errors?|message)"\s*:|(?:<\?xml[^>]*>\s*)?<error\b)""", re.IGNORECASE | re.DOTALL
)
_TITLE = re.compile(rb"<\0?[hH]\0?1")  # In UTF-16 too.
_PASSWORD = re.compile(rb"""type\s*=\s*["']?password""")
# The number must stand alone, as in "404" or "404 - Sivua ei löytynyt". "500 homes have no water" is news.
_LONE_STATUS = re.compile(r"(?:^|[|:–—] ?| - )(404|50[0234]) ?(?:$|[|:–—!]|- )")

_EMPTIED = "The response has the site's menus, but none of the page's content. Try again later."
_CUT_OFF = "The response was cut off before the end of the page. Try again later."


def refuse_substitute(before: Page, now: Page, *, keeps_its_content: bool = False) -> None:
    """Raises Unreadable if `now` is cut off or emptied, or is a wall or an error in the place of `before`.

    Most responses are cleared without a parse of `before`. One that `keeps_its_content` has replaced nothing.
    """
    if before.kind != "html":
        return
    old, new = before.document.body, now.document.body
    if now.kind != "html":
        if len(new) <= MAX_ERROR_PAGE_TEXT and _NAMES_AN_ERROR.match(new):
            raise _blocked(new.decode(errors="replace"))
        return
    if _is_cut_off(old, new):
        raise Unreadable(_CUT_OFF, code="incomplete_response")
    if not keeps_its_content:
        _refuse_replacement(before, now)
    if len(new) < len(old) and _is_emptied(before, now.html):
        raise Unreadable(_EMPTIED, code="incomplete_response")


def has_lost_little(content: str, exact_before: str, exact_now: str) -> bool:
    """Whether the lines that a page has lost are far less than the half of its content that a wall takes away.

    `content` is the earlier version's markdown without its frame. The exact texts are of the whole page.
    """
    lost = set(exact_before.split("\n")).difference(exact_now.split("\n"))
    shown = sum(len(line) for line in set(content.split("\n")) if not line.startswith(OFFER_LABEL))
    return size(lost) < shown * _LITTLE_LOST


def _refuse_replacement(before: Page, now: Page) -> None:
    old, new = before.document.body, now.document.body
    if (
        (passwords := _password_fields(new))
        and passwords > _password_fields(old)
        and sign_in_forms(now.html.model)
        and _is_replaced(before.html, now.html)
    ):
        raise Unreadable(LOGIN_WALL.message, code=LOGIN_WALL.code)
    if may_be_a_gate(now.html) and (wall := gate_in_place_of(before.html, now.html)):
        raise Unreadable(wall.message, code=wall.code)
    if len(new) <= _MAX_BLOCK_PAGE_MARKUP and _is_block_page(before, now.html):
        raise _blocked(" ".join(now.html.model.texts))
    if (wall := _wall_in_title(now.html)) and not _wall_in_title(before.html) and _is_replaced(before.html, now.html):
        raise Unreadable(wall.message, code=wall.code)


def is_down_to_its_labels(before: str, now: str) -> bool:
    """Whether a long text has all but gone, and no sentence has come in its place. Both are markdown."""
    if len(before) < _MIN_LONG_TEXT or len(now) > len(before) * _ALL_BUT_GONE:
        return False
    return all(word_count(plain(line)) <= _MAX_LABEL_WORDS for line in set(now.split("\n")) - set(before.split("\n")))


def _blocked(text: str) -> Unreadable:
    """It could be the site's own farewell, so the failure shows what it says."""
    return Unreadable(f"{BLOCKED} It said: {clip(' '.join(text.split()), _QUOTED_LENGTH)}", code=BLOCK_PAGE)


def _password_fields(html: bytes) -> int:
    return len(_PASSWORD.findall(html.lower()))  # A search that ignores case takes several times as long.


def _is_cut_off(old: bytes, new: bytes) -> bool:
    """HTML may omit its closing tags. A site that takes to doing so omits `</head>` too, and closes its containers."""
    if len(new) >= len(old) or _CLOSING.search(new[-_TAIL:]):
        return False
    # They are counted, since a site may add scripts after its end, and a script may hold a whole document.
    closings = len(_CLOSING.findall(old))
    if len(_CLOSING.findall(new)) >= closings > 0:
        return False
    new = new.rstrip()
    breaks_off = old.startswith(new) or (not new.endswith(b">") and old.rstrip().endswith(b">"))
    if not closings:  # A fragment never had an end, so it takes both signs.
        return breaks_off and _unclosed(new) > _unclosed(old)
    ends_in_a_tag = new.rfind(b"<") > new.rfind(b">")
    return ends_in_a_tag or old.startswith(new) or bool(_HEAD_CLOSING.search(new)) or _unclosed(new) > _unclosed(old)


def _unclosed(html: bytes) -> int:
    return sum(-1 if slash else 1 for slash in _CONTAINER.findall(html))


def _wall_in_title(page: HtmlPage) -> Wall | None:
    """The error whose status the page's title or main heading gives, in whatever language the rest is."""
    heading = page.model.title
    found = _LONE_STATUS.search(page.title or "") or (heading and _LONE_STATUS.search(heading.words))
    return wall_of_status(int(found[1])) if found else None


def _is_emptied(before: Page, now: HtmlPage) -> bool:
    """Whether most of the text has gone with all of `<main>` or the title, and nothing has come to say why."""
    has_main = bool(now.model.main or now.model.flagged(flags.MAIN))
    if _has_content(now.model, has_main) or not (has_main or _TITLE.search(before.document.body)):
        return False
    if not _has_content(before.html.model, has_main):
        return False
    old, new = set(before.html.model.texts), set(now.model.texts)
    content = old.difference(*(element.texts for element in site_frame(before.html.model)))
    is_lost = new <= old and size(old - new) >= max(MIN_LOST_TEXT, size(content) / 2)
    return is_lost and _pictures(now) <= _pictures(before.html)


def _has_content(model: Model, in_main: bool) -> bool:
    part = model.main if in_main else model.title
    return part is not None and part.has_text


def _pictures(page: HtmlPage) -> set[str | None]:
    return {node.attrs["src"] for node in page.tree.css("img[src], iframe[src]")}


def _is_replaced(before: HtmlPage, now: HtmlPage) -> bool:
    """Whether most of the content has gone, and little has come in its place."""
    old, new = content_lines(before), content_lines(now)
    lost, gained = size(old - new), size(new - old)
    if lost < max(MIN_LOST_TEXT, size(old) / 2) or gained > min(_MAX_SUBSTITUTE_TEXT, lost):
        return False
    return not any(map(has_amount, new - old))


def _is_block_page(before: Page, now: HtmlPage) -> bool:
    """Whether a short page in a server's words has nothing in common with the site: no title, link or line."""
    if len(now.model.links) > MAX_ERROR_PAGE_LINKS:
        return False
    text = " ".join(" ".join(now.model.texts).split())
    if (
        len(text.encode()) > MAX_ERROR_PAGE_TEXT
        or not sounds_like_a_server(f"{now.title or ''} {text}", now.document.url)
        or has_amount(text)
    ):
        return False
    old = before.html
    old_texts = set(old.model.texts)
    if size(old_texts) < MIN_LOST_TEXT or (now.title and now.title == old.title):
        return False
    if size(old_texts) <= MAX_ERROR_PAGE_TEXT and sounds_like_a_server(" ".join(old_texts), now.document.url):
        return False  # The page was of this kind already, as one that shows a checksum or a server's health is.
    if _targets(now) & _targets(old):
        return False
    return size(set(now.model.texts) & old_texts) <= len(text.encode()) * _MAX_SHARED_WITH_BLOCK_PAGE


def _targets(page: HtmlPage) -> set[str | None]:
    """The style sheets, scripts and links that tie a page to its site."""
    nodes = page.tree.css("a[href], link[rel=stylesheet], script[src]")
    any_page_may_have = {None, "", "#", "/", page.document.url}
    return {node.attrs.get("href") or node.attrs.get("src") for node in nodes} - any_page_may_have
