"""Recognise a response that came with a success status but is not the page.

A wall is a robot check, a sign-in page or the like. It shows signs of being one in its title, its heading and its
sentences, and it has little other text. The more signs there are, the more other text it may have.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urlsplit

from pagewatch.diff.marks import unlinked, without_links
from pagewatch.domain.document import Document
from pagewatch.errors import NeedsBrowser, Unreadable
from pagewatch.page.html import flags
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.page.html.model import Model
from pagewatch.values.money import has_amount
from pagewatch.walls import consent_requests as consent
from pagewatch.walls import wall_words as words
from pagewatch.walls.error_pages import BLOCK_PAGE, BLOCKED, shown_status
from pagewatch.walls.reloads import endless_reload, may_navigate, script_reload, soonest_refresh
from pagewatch.walls.sign_in_forms import sign_in_forms, ways_to_sign_in
from pagewatch.walls.wall_words import (
    BOT_CHALLENGE,
    CONSENT_WALL,
    LOGIN_WALL,
    OUTAGE_NOTICE,
    PAGE_NOT_FOUND,
    WALLS,
    Wall,
    compiled,
    search,
)

# A page with more characters than this, with and without its links, is never a wall.
MAX_WALL_MARKDOWN = 12_000
MAX_WALL_PROSE = 2_000

# Bytes of other text that a wall may have, with one, two and more signs. Bytes weigh Chinese and Japanese fairly.
_MAX_OTHER_TEXT = (160, 450, 1200)
_LINK_WEIGHT = 4  # Each link counts as this many bytes of other text.
_LONGEST_HEADING = 60
_MAX_PRICES_OF_A_WALL = 3
_LONGEST_LABEL = 15  # A bare password form may have this many bytes of other text.
_SHORTEST_STATEMENT = 20  # Under another heading, "Back soon" is a label on a product.
_NO, _POSSIBLE, _CERTAIN = range(3)
_WALL_BY_STATUS = {401: LOGIN_WALL, 404: PAGE_NOT_FOUND, 410: PAGE_NOT_FOUND}

_LETTER = re.compile(r"[^\W_]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_TITLE_PARTS = re.compile(r" [-–—·•:»«‹›/]+ |[|｜]|: ")
_QUOTED = re.compile(r'"[^"]{8,200}"|“[^”]{8,200}”|„[^“]{8,200}“|«[^»]{8,200}»|「[^」]{4,200}」')
_SCRIPT = re.compile(rb"<script", re.IGNORECASE)
_EDGES = " #*_->|.!?…:¡¿。！？"

_FIELDS_OF_A_REAL_FORM = "form :is(textarea:not([name*=captcha]), select, [type=email i], [type=password i])"
_FORM_WITH_A_CAPTCHA = (
    "form:has([class*=captcha], .cf-turnstile)"
    ":has(input:is(:not([type]), [type=text i], [type=tel i]):not([name*=captcha]))"
)
_LINK_AWAY = "a[href]:not([href^='#'], [href='?'])"
_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #svelte, app-root, [ng-view], [data-reactroot]"
_SHELL = (
    "The page is an empty shell that JavaScript fills in, and pagewatch runs no JavaScript. "
    "Watch the JSON address that the page calls (see a browser's network tab), or the site's feed."
)


@dataclass(frozen=True, slots=True)
class _ShortPage:
    """A short page, in lower case."""

    document: Document
    html: HtmlPage
    selected: bool
    titles: list[str]
    heading: str
    sentences: list[str]
    links: int

    @property
    def model(self) -> Model:
        """Of the whole page. For a selection it is made only if a sign of a wall calls for it."""
        return self.html.model


def refuse_walls(document: Document, html: HtmlPage, text: str, *, selected: bool) -> None:
    """`text` is the page's markdown, or the selection's when `selected`."""
    whole = _short_page(document, html, text, selected)
    core_text = None if selected else _core_of_page(document, html)
    core = _short_page(document, html, core_text, selected) if core_text else None
    for page in filter(None, (whole, core)):
        for wall in WALLS:
            if _is_wall(page, wall):
                raise Unreadable(wall.message, code=wall.code)
    if whole and not selected:
        _refuse_error_page(whole)
        if _is_a_request_for_consent(whole):
            raise Unreadable(CONSENT_WALL.message, code=CONSENT_WALL.code)
        if _only_reloads(whole):
            raise endless_reload()
    if whole and _is_shell(whole):
        raise NeedsBrowser(_SHELL)


def wall_of_status(status: int) -> Wall | None:
    return OUTAGE_NOTICE if status >= HTTPStatus.INTERNAL_SERVER_ERROR else _WALL_BY_STATUS.get(status)


def _refuse_error_page(page: _ShortPage) -> None:
    status = shown_status([*page.titles, page.heading], "\n".join(page.sentences), page.links)
    if status is None or _has_news(page.sentences):
        return
    wall = wall_of_status(status)
    if _is_the_subject(page, wall or OUTAGE_NOTICE, stated=True) or _is_about(page.document, status):
        return  # A health page reports a status as its news, and a reference page explains one.
    raise Unreadable(wall.message, code=wall.code) if wall else Unreadable(BLOCKED, code=BLOCK_PAGE)


def _is_a_request_for_consent(page: _ShortPage) -> bool:
    """Whether a request to be tracked, or to pay instead, is the page's content and not a banner beside it."""
    sentences, document = page.sentences, page.document
    request = [one for one in sentences if consent.speaks_of_consent(one)]
    is_sent_here = document.redirected and consent.is_consent_address(document.url)
    if is_sent_here and consent.has_a_choice(page.model):
        return True
    if not request or _any(words.STOCK, sentences) or _is_the_subject(page, CONSENT_WALL, stated=True):
        return False
    prices = [index for index, one in enumerate(sentences) if has_amount(one)]
    if not (0 < len(prices) <= _MAX_PRICES_OF_A_WALL and consent.has_an_answer(page.model)):
        return False
    # A banner comes before the page's heading, or after its prices.
    heading = sentences.index(page.heading) if page.heading else 0
    is_the_content = heading <= sentences.index(request[0]) <= prices[0] or document.redirected
    other_choice = "\n".join(sentences[max(prices[0] - 2, 0) : prices[0] + 2])
    return is_the_content and consent.offers_no_ads(other_choice) and _size(request) * 5 >= _size(sentences)


def _only_reloads(page: _ShortPage) -> bool:
    """Whether the page is a stub that loads itself again. The fetch has tried that by now, with the stub's cookies."""
    document, sentences = page.document, page.sentences
    if document.rendered or page.links > 1 or _size(sentences) > _MAX_OTHER_TEXT[0] or _has_news(sentences):
        return False
    waits = all(search(words.WAITING, one) or one in page.titles for one in sentences)
    waits = waits and (not sentences or _any(words.WAITING, sentences))
    if refresh := soonest_refresh(page.html.tree):
        is_same_page = document.url.partition("?")[0].endswith(refresh.reference.partition("?")[0])
        return is_same_page and (waits or refresh.seconds == 0)
    if not may_navigate(document.body) or (script := script_reload(page.html.tree)) is None:
        return False
    if script.sets_cookies:
        return waits or not script.is_conditional
    return waits and script.reference == "" and page.html.tree.css_first("script[src]") is None


def _is_about(document: Document, status: int) -> bool:
    return not document.redirected and str(status) in re.findall(r"\d+", urlsplit(document.url).path)


def _core_of_page(document: Document, html: HtmlPage) -> str | None:
    """The text of the main content alone, if its heading suggests a wall, since one may stand in the site's frame."""
    if (title := html.model.title) is None:
        return None
    heading = "".join(_sentences(_fold(title.text[:200]))[-1:])
    if len(heading) > _LONGEST_HEADING or not any(_naming_strength(heading, wall) for wall in WALLS):
        return None
    if _was_sent_to_sign_in(document):
        return f"# {heading}"
    main = html.model.main
    return None if main is None else "\n".join([f"# {heading}", *main.texts])


def _short_page(document: Document, html: HtmlPage, text: str, selected: bool) -> _ShortPage | None:
    if len(text) > MAX_WALL_MARKDOWN:
        return None
    sentences: list[str] = []
    headings: list[tuple[int, str]] = []
    links = size = 0
    for line in _fold(text).split("\n"):
        bare, count = without_links(line)
        links += count
        if _LETTER.search(bare):
            prose = unlinked(line)
            if (size := size + len(prose)) > MAX_WALL_PROSE:
                return None
            sentences += _sentences(prose)
            if line.startswith("#") and sentences:
                headings.append((len(line) - len(line.lstrip("#")), sentences[-1]))
    title = node.text()[:300] if (node := html.tree.css_first("title")) else ""
    titles = [sentence for part in _TITLE_PARTS.split(_fold(title)) for sentence in _sentences(part)]
    return _ShortPage(document, html, selected, titles, _main_heading(headings, sentences), sentences, links)


def _main_heading(headings: list[tuple[int, str]], sentences: list[str]) -> str:
    """The first `h1`, else the only heading, else the opening words. With several lesser headings there is none."""
    if first := next((heading for level, heading in headings if level == 1), None):
        return first
    if headings:
        return headings[0][1] if len(headings) == 1 else ""
    return sentences[0] if sentences else ""


def _fold(text: str) -> str:
    return text.lower().replace("’", "'").replace("\\", "")


def _sentences(prose: str) -> list[str]:
    return [bare for part in _SENTENCE_END.split(prose) if (bare := " ".join(part.split()).strip(_EDGES))]


def _is_wall(page: _ShortPage, wall: Wall) -> bool:
    in_title = max((_naming_strength(title, wall) for title in page.titles), default=_NO)
    in_heading = _naming_strength(page.heading, wall)
    named = bool(in_title or in_heading)
    body = [sentence for sentence in page.sentences if not (in_heading and sentence == page.heading)]
    said = _sentences_saying(wall.statements, body)
    hinted = named and wall is not LOGIN_WALL and _sentences_saying(wall.hints, body)
    stated = bool(said or hinted) or _CERTAIN in (in_title, in_heading)
    challenged = wall is BOT_CHALLENGE and _has_challenge_markup(page, suspect=named or stated)
    asked = wall is LOGIN_WALL and _asks_to_sign_in(page, named=named)
    if not (stated or challenged or asked) or _is_the_subject(page, wall, stated=stated):
        return False
    if page.selected and not in_title and not (in_heading == _CERTAIN and _heads_a_bare_page(page)):
        return False
    if _has_news(page.sentences) and not (in_title and (challenged or asked)):
        return False
    other = _size(_other_sentences(page, wall)) + _LINK_WEIGHT * page.links
    if not (named or challenged or asked):
        return _size(said) >= _SHORTEST_STATEMENT and other <= min(_size(said), _MAX_OTHER_TEXT[0])
    signs = sum(map(bool, (in_title, in_heading, said, challenged)))
    return other <= _MAX_OTHER_TEXT[min(max(signs, 1), len(_MAX_OTHER_TEXT)) - 1]


def _naming_strength(heading: str, wall: Wall) -> int:
    """How surely a title or heading names the wall, rather than an article about it."""
    found = search(wall.statements, heading)
    if found and len(found[0]) * 2 >= len(heading.encode()) and not search(words.EXPLAINING, heading):
        return _CERTAIN
    return _POSSIBLE if compiled(wall.titles).fullmatch(heading.encode()) else _NO


def _sentences_saying(patterns: str, sentences: list[str]) -> list[str]:
    """The sentences that say such words themselves, rather than quote or explain them."""
    if not _any(patterns, sentences):
        return []
    return [one for one in sentences if not search(words.EXPLAINING, one) and search(patterns, _QUOTED.sub("", one))]


def _has_challenge_markup(page: _ShortPage, *, suspect: bool) -> bool:
    worth_a_look = suspect or (not page.selected and _size(page.sentences) <= _MAX_OTHER_TEXT[0])
    return worth_a_look and bool(compiled(words.CHALLENGE_MARKUP).search(page.document.body))


def _asks_to_sign_in(page: _ShortPage, *, named: bool) -> bool:
    sent_here = _was_sent_to_sign_in(page.document)
    if named and sent_here:
        return True
    # A form for an e-mail address alone may as well be for a newsletter or a course.
    plainly = named and _any(LOGIN_WALL.subject, [*page.titles, page.heading])
    fields = "input[type=password i]" + (", input[type=email i], input[autocomplete*=username]" if plainly else "")
    if named or sent_here:
        return page.html.tree.css_first(fields) is not None or bool(ways_to_sign_in(page.model))
    if page.selected or page.html.tree.css_first(fields) is None:
        return False
    return _has_only_labels(page) or _has_only_a_request_to_sign_in(page)


def _was_sent_to_sign_in(document: Document) -> bool:
    return document.redirected and _is_at(document, LOGIN_WALL)


def _is_at(document: Document, wall: Wall) -> bool:
    return bool(search(wall.subject, document.url.partition("?")[0].lower()))


def _has_only_labels(page: _ShortPage) -> bool:
    """Whether a password form, the site's name and a word about signing in are all there is."""
    forms = page.model.select("form:has(input[type=password i])")
    labels = _fold(forms[0].text) if forms else ""
    other = [
        sentence
        for sentence in _other_sentences(page, LOGIN_WALL)
        if sentence not in page.titles and not all(word in labels for word in sentence.split())
    ]
    return _size(other) + _LINK_WEIGHT * page.links <= _LONGEST_LABEL and _any(LOGIN_WALL.hints, page.sentences)


def _has_only_a_request_to_sign_in(page: _ShortPage) -> bool:
    """Whether a sign-in form follows the page's title with nothing between them but one paragraph that asks for it."""
    for form in sign_in_forms(page.model):
        request = form.previous
        title = request and request.previous
        if request and title and request.tag == "p" and title.tag == "h1":
            return _any(LOGIN_WALL.hints, _sentences(_fold(request.words)))
    return False


def _heads_a_bare_page(page: _ShortPage) -> bool:
    """Whether the selection holds the page's main heading, and the page has little beside it."""
    heading = page.model.title
    size = sum(len(element.text) for element in page.model.select("h2, h3, p, td")[:100])
    return heading is not None and page.heading in _sentences(_fold(heading.text)) and size <= _MAX_OTHER_TEXT[1]


def _is_the_subject(page: _ShortPage, wall: Wall, *, stated: bool) -> bool:
    """Whether this is a page that someone would watch for these very words."""
    asked_for = not page.document.redirected
    if _any(words.EXPLAINING, [page.heading]):
        return True
    if wall is LOGIN_WALL and page.selected and asked_for and not stated:
        return True
    if wall is BOT_CHALLENGE and page.html.tree.css_first(_FIELDS_OF_A_REAL_FORM):
        return True
    if wall is BOT_CHALLENGE and not stated and page.html.tree.css_first(_FORM_WITH_A_CAPTCHA):
        return True
    if wall is OUTAGE_NOTICE and _any(words.STATUS_HEADING, [*page.titles, page.heading]):
        return True
    return asked_for and _is_at(page.document, wall)


def _other_sentences(page: _ShortPage, wall: Wall) -> list[str]:
    usual = {
        one
        for talk in (wall.statements, wall.hints, words.SMALL_TALK)
        for one in _sentences_saying(talk, page.sentences)
    }
    return [sentence for sentence in page.sentences if sentence not in usual and not _naming_strength(sentence, wall)]


def _is_shell(page: _ShortPage) -> bool:
    """Nothing to read but a site's name, its menus, and a word about loading."""
    unexplained = [
        sentence
        for sentence in page.sentences
        if sentence not in page.titles and not search(words.BOILERPLATE, sentence)
    ]
    if not all(search(words.NEEDS_SCRIPTS, sentence) for sentence in unexplained):
        return False
    waits = bool(unexplained)
    if page.selected:
        empty = waits and unexplained == page.sentences and not page.links
    elif not page.links and not set(page.sentences) & set(page.titles):
        empty = True
    else:
        vacant = waits or any(not element.size for element in page.model.select(_MOUNT_POINTS))
        content = _LINK_AWAY if waits else f"{_LINK_AWAY}, img"  # While a page loads, its one image is a spinner.
        empty = vacant and all(element.within & flags.LANDMARK for element in page.model.select(content))
    return empty and bool(_SCRIPT.search(page.document.body))


def _size(sentences: list[str]) -> int:
    return sum(len(sentence.encode()) for sentence in sentences)


def _has_news(sentences: list[str]) -> bool:
    return _any(words.NEWS, sentences) or any(map(has_amount, sentences))


def _any(patterns: str, sentences: list[str]) -> bool:
    return bool(search(patterns, "\n".join(sentences)))
