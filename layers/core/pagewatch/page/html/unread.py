"""Cut out of a page's markup the parts that its text never depends on, without parsing it.

These are comments, style sheets, most scripts, and the tags that carry tokens. The scan follows the rules of the HTML
tokenizer, so it is not misled by markup inside an attribute or a text box. Where it cannot be sure how a parser would
go on, it stops and keeps the rest of the page.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

Residue = Callable[[bytes, bytes], bytes]
"""Given the name and the markup of an unread part, it gives what is to be kept of it."""

_SPACE = rb"\t\n\f\r "
SYNTAX = {
    b"space": _SPACE,
    b"name_end": rb"(?=[%b/>])" % _SPACE,
    b"raw": rb"script|style|textarea|title|iframe|noembed|noframes|xmp",
    b"name": rb"[^%b/>][^%b/>=]*+" % (_SPACE, _SPACE),
    b"value": rb""" "[^"]*+" | '[^']*+' | (?!["'])[^%b>]*+ """ % _SPACE,
}
# The first loop is a quicker way through the usual form of an attribute.
SYNTAX[b"attributes"] = (
    rb"""(?: [ ][a-z-]++="[^"]*+" )*+
    (?: (?=>) | (?: [%(space)b/]*+ %(name)b (?: [%(space)b]*+ = [%(space)b]*+ (?:%(value)b) | (?![%(space)b]*+=) ) )*+
        [%(space)b/]*+ )"""
    % SYNTAX
)
_ATTRIBUTE = re.compile(rb"(%(name)b) (?: [%(space)b]*+ = [%(space)b]*+ (%(value)b) )?" % SYNTAX, re.VERBOSE)
# This passes over text and ordinary tags, and then matches the start of one thing that needs a decision. The first two
# kinds of tag are a quicker way through the usual ones.
_NEXT = re.compile(
    rb"""[^<]*+ (?: < (?:
        /(?!svg|math) [a-z1-6]++ >
      | (?: div|span|a|li|p|td|tr|ul|img|path|option|br ) (?: > | (?: [ ][a-z-]++="[^"]*+" )++ > )
      | (?: /(?! (?i:svg|math) %(name_end)b ) [a-zA-Z][^%(space)b/>]*+
          | (?! (?i: %(raw)b|plaintext|link|meta|input|svg|math ) %(name_end)b ) [a-zA-Z][^%(space)b/>]*+
        ) %(attributes)b >
      | (?: \? | /(?![a-zA-Z]) | !(?! -- | \[CDATA\[ ) ) [^>]*+ >
      | !\[CDATA\[ [^>]*+ (?<=\]\]) >
      | (?! [a-zA-Z/!?] )
    ) [^<]*+ )*+
    (?P<start> <!-- | < (?P<tag> /?[a-zA-Z]++ ) %(name_end)b (?P<attributes> %(attributes)b ) > )?"""
    % SYNTAX,
    re.VERBOSE,
)
_COMMENT_REST = re.compile(rb"-?>|(?:[^-]++|-(?!-!?>))*+--!?>")
_RAW_TEXT_END = {tag: re.compile(rb"</(?i:%b)[%b/>]" % (tag, _SPACE)) for tag in SYNTAX[b"raw"].split(b"|")}
_NESTED_SCRIPT = re.compile(rb"<script", re.IGNORECASE)
_SCRIPT = b"<\0script>"
_FOREIGN = {b"svg": 1, b"math": 1, b"/svg": -1, b"/math": -1}

# These attributes can put any element into the text, or into the structured data that is read with it.
_READ_ATTRIBUTES = frozenset(
    b"itemprop itemscope itemtype typeof property aria-label aria-expanded title role onclick data-cfemail".split()
)
_SELECTABLE_ATTRIBUTES = _READ_ATTRIBUTES | {b"id", b"class"}
# A character reference may spell anything.
_READ_SCRIPT_TYPE = re.compile(rb"ld\+|&", re.IGNORECASE)
_READ_META_NAME = re.compile(rb"og:|product|price|availab|&", re.IGNORECASE)


class Scanned(NamedTuple):
    markup: bytes
    """Whole tags and the text between them, with only a name in the place of each unread part."""
    verbatim: list[bytes]
    """What is read, but is no markup: the content of each title, text box and the like, and any uncertain rest."""
    foreign_depth: int | None
    """How many SVG and MathML elements are open at the end. None unless that is certainly outside any tag or script."""


def without_unread(
    body: bytes, *, keep_named: bool = False, residue: Residue | None = None, foreign_depth: int = 0
) -> Scanned:
    """The encoding must be a superset of ASCII.

    With `keep_named`, an element that has an id or a class is kept, since a selector may ask for it. Without it, a run
    of scripts counts as one.
    """
    read_attributes = _SELECTABLE_ATTRIBUTES if keep_named else _READ_ATTRIBUTES
    kept: list[bytes] = []
    verbatim: list[bytes] = []
    copied = at = 0
    while (found := _NEXT.match(body, at)) and found["start"]:
        tag, start, at = (found["tag"] or b"!--").lower(), found.start("start"), found.end()
        if tag in _FOREIGN:
            is_empty = tag[:1] != b"/" and found["attributes"].endswith((b'"/', b" /"))
            foreign_depth = max(foreign_depth + (0 if is_empty else _FOREIGN[tag]), 0)
            continue
        end = _end_of_content(body, tag, at, in_foreign=foreign_depth > 0)
        if end is None:
            break
        if tag == b"!--" or _is_unread(tag, found["attributes"], read_attributes):
            before, name = body[copied:start], b"<\0%b>" % tag
            if keep_named or before != b"</script>" or name != _SCRIPT or kept[-1:] != [_SCRIPT]:
                kept += before, name
            if residue:
                verbatim.append(residue(tag, body[start:end]))
            copied = end
        elif tag in _RAW_TEXT_END:
            kept.append(body[copied:at])
            verbatim.append(body[at:end])
            copied = end
        at = end
    certain = found.end() if found else at
    is_complete = certain == len(body) and not (found and found["start"])
    markup = b"".join([*kept, body[copied:certain]])
    return Scanned(markup, [*verbatim, body[certain:]], foreign_depth if is_complete else None)


def _end_of_content(body: bytes, tag: bytes, start: int, *, in_foreign: bool) -> int | None:
    """Where the comment or the raw text that begins at `start` ends, or None if that is not certain."""
    if tag in (b"link", b"meta", b"input"):
        return start
    if tag == b"!--":
        rest = _COMMENT_REST.match(body, start)
        return rest.end() if rest else None
    if tag not in _RAW_TEXT_END or not (end_tag := _RAW_TEXT_END[tag].search(body, start)):
        return None
    end = end_tag.start()
    # Inside SVG or MathML these are ordinary elements, which may hold others or close themselves.
    if in_foreign and (body.find(b"<", start, end) >= 0 or body.endswith(b"/>", 0, start)):
        return None
    # After `<!--` and `<script`, the next `</script>` may not end the script.
    comment = body.find(b"<!--", start, end) if tag == b"script" else -1
    return None if comment >= 0 and _NESTED_SCRIPT.search(body, comment, end) else end


def _is_unread(tag: bytes, markup: bytes, read_attributes: frozenset[bytes]) -> bool:
    if not markup:
        return tag in (b"script", b"style", b"link")
    # Of two attributes with one name, the first counts.
    attributes = {name.lower(): value for name, value in reversed(_ATTRIBUTE.findall(markup))}
    if not read_attributes.isdisjoint(attributes):
        return False
    if tag == b"script":
        return not _READ_SCRIPT_TYPE.search(attributes.get(b"type", b""))
    if tag == b"meta":
        return b"name" in attributes and not _READ_META_NAME.search(attributes[b"name"])
    if tag == b"input":
        return attributes.get(b"type") in (b"hidden", b'"hidden"', b"'hidden'")
    return tag in (b"style", b"link")
