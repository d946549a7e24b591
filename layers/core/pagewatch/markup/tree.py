"""Parse a document as HTML, within limits, and query it with CSS."""

from __future__ import annotations

import re
import secrets
from codecs import BOM_UTF8
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError
from w3lib.encoding import html_encoding, html_to_unicode

from pagewatch.domain.document import Document
from pagewatch.errors import BadRequest, TooLarge
from pagewatch.markup.nodes import ancestors

MAX_TAGS = 500_000
MAX_DEPTH = 4_000
MAX_TAGS_TIMES_DEPTH = 400_000_000
MAX_REOPENED = 2_000_000
MAX_ATTRIBUTES = 1_000

# Lexbor's time grows with the number of tags times their depth. This many parse quickly however they nest.
_HARMLESS_TAGS = 25_000
_PIECE_TAGS = 10_000
_PIECE = re.compile(rb"(?:<[^<]*+){1,%d}" % _PIECE_TAGS)
_TEMPLATE = re.compile(rb"<(/?)template\b", re.IGNORECASE)
# A piece may end inside an attribute, or inside an element that holds only text. Anywhere else this does nothing.
_END_OF_TEXT = b"\"'></style></textarea></title></xmp></iframe></noembed></noframes>"
_FORMATTING = re.compile(rb"<((?:\\?/)?+(?:[bius]|em|strong|font|small|big|tt|code|strike)\b[^<>]*+)", re.IGNORECASE)
_NOT_MARKUP = re.compile(rb"<(?:script\b.*?(?:</script|\Z)|!--.*?(?:-->|\Z))", re.DOTALL | re.IGNORECASE)
_CROWDED_TAG = re.compile(
    rb"""<[a-zA-Z][^\s/<>]*+(?:[\s/]*+[^\s/<>=]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+){%d}""" % (MAX_ATTRIBUTES + 1)
)
# A tag with too many different attributes is at least twice this long, so a search in steps of this size finds it.
_STRIDE = 2 * MAX_ATTRIBUTES


def parse(document: Document) -> LexborHTMLParser:
    """The document's tree. Raises TooLarge, quickly, for markup that would take long to parse."""
    html = document.body
    encoding = html_encoding(document.content_type, html, url=document.url)
    # Lexbor reads UTF-8 itself.
    html = html.removeprefix(BOM_UTF8) if encoding == "utf-8" else source(document).encode()
    tags = html.count(b"<")
    if tags > _HARMLESS_TAGS:
        _refuse_excess(_NOT_MARKUP.sub(b"", html))
    # The most copies arise when half of the tags are left open and the other half are blocks.
    if tags * tags > 4 * MAX_REOPENED:
        _refuse_reopening(html, tags)
    _refuse_crowded_tags(html)
    return _tree(html)


def source(document: Document) -> str:
    """The markup as text, decoded as a browser would."""
    return html_to_unicode(document.content_type, document.body, url=document.url)[1]


def select(node: LexborHTMLParser | LexborNode, css: str) -> list[LexborNode]:
    """Every match of plain CSS, once, in document order. A selector that a user wrote goes through `TreeQuery`."""
    try:
        matches = node.css(css)
    except (SelectolaxError, UnicodeEncodeError):
        raise invalid_css(css) from None
    return list({match.mem_id: match for match in matches}.values())


def invalid_css(css: str) -> BadRequest:
    return BadRequest(f"{css!r} is not a valid CSS selector. Write one such as '#price' or 'main .item'.")


def append_element(parent: LexborNode, tag: str) -> LexborNode:
    """Add an empty element as the last child. The library inserts a copy, so the element is looked up afterwards."""
    parent.insert_child(parent.parser.create_node(tag))
    assert parent.last_child is not None
    return parent.last_child


def tag_ids(tags: str) -> list[int]:
    """Lexbor's numbers for these standard tags, which are quicker to read from a node than names."""
    tree = LexborHTMLParser("")
    return [tree.create_node(tag).tag_id for tag in tags.split()]


def too_deep() -> TooLarge:
    return TooLarge(f"The page nests elements more than {MAX_DEPTH:,} deep. Watch a simpler page, or its feed or API.")


def _tree(html: bytes) -> LexborHTMLParser:
    # Lexbor's DOM events are turned off, because with them each `<option>` costs a pass over all those before it.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def _refuse_crowded_tags(html: bytes) -> None:
    """Refuse a tag with very many attributes, as the parser compares each with all those before it.

    Only long stretches with no `<` can hold such a tag, so only those are examined.
    """
    at = 0
    while at < len(html):
        following = html.find(b"<", at)
        end = len(html) if following < 0 else following
        if end - at >= _STRIDE and _CROWDED_TAG.match(html, max(html.rfind(b"<", 0, at + 1), 0)):
            if _CROWDED_TAG.search(_NOT_MARKUP.sub(b"", html)):
                raise TooLarge(
                    f"A tag has more than {MAX_ATTRIBUTES:,} attributes. Watch a simpler page, or its feed or API."
                )
            return
        at = end + 1 if end - at >= _STRIDE else at + _STRIDE


def _refuse_reopening(html: bytes, tags: int) -> None:
    """Refuse a page that leaves many tags such as `<b>` open. The parser copies up to three alike into each block."""
    found = Counter(_FORMATTING.findall(html))
    opened = [count for tag, count in found.items() if tag[:1].isalpha()]
    unclosed = min(2 * sum(opened) - found.total(), 3 * len(opened))
    if unclosed * tags > MAX_REOPENED:
        raise TooLarge("The page leaves too many formatting tags unclosed. Watch a simpler page, or its feed or API.")


def _refuse_excess(markup: bytes) -> None:
    """Refuse too many tags, or too deep a tree. The markup is parsed a piece at a time, so that this can stop early."""
    if markup.count(b"<") > MAX_TAGS:
        raise TooLarge(f"The page has more than {MAX_TAGS:,} tags. Watch a smaller page, or its feed or API.")
    open_tags: list[str] = []
    work = 0
    # What a template holds cannot be searched, so it is parsed as an element that encloses its content alike.
    for piece in _PIECE.finditer(_TEMPLATE.sub(rb"<\1object", markup)):
        open_tags = _left_open(open_tags, piece[0])
        if len(open_tags) > MAX_DEPTH:
            raise too_deep()
        work += len(open_tags) * piece[0].count(b"<")
        if work > MAX_TAGS_TIMES_DEPTH:
            raise TooLarge(
                "The page has too many tags for how deeply it nests. Watch a simpler page, or its feed or API."
            )


def _left_open(open_tags: list[str], piece: bytes) -> list[str]:
    """The tags that are open after a piece of markup, outermost first, given those that were open before it.

    They are the ancestors of a script that is added at the end, since a script may stand in any element.
    """
    name = f"end-{secrets.token_hex(8)}"
    before = "".join(f"<{tag}>" for tag in open_tags).encode()
    end = _tree(b"%s%s%s<script id=%s></script>" % (before, piece, _END_OF_TEXT, name.encode())).css_first(f"#{name}")
    if end is None:
        return open_tags
    tags = []
    for node in ancestors(end):
        tags.append(node.tag or "")
        # An element that is misplaced in a table is put before the table, which stays open around it.
        if (following := node.next) is not None and following.tag == "table":
            tags.append("table")
    return tags[::-1]
