"""Cut out of a page's tags the attributes that its exact text does not depend on, without parsing it.

An id, a class or a script's data differs in each response of many sites. One pattern finds them all, at a fraction of
what the parse and the walk would cost. Whatever the walk or the markdown comes to read must be kept here.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable
from functools import cache
from itertools import accumulate, repeat
from typing import Any

import re2  # type: ignore[import-untyped]

from pagewatch.page.html import cents, icons, list_numbers, media, states
from pagewatch.page.html.targets import SCRAMBLED, unscramble
from pagewatch.page.html.unread import SYNTAX

_READ_DATA = [*states.ATTRIBUTES, *icons.NAMING_ATTRIBUTES, *media.SOURCES, "aria-label", "data-cfemail"]
# A character reference may spell anything, and so may a letter whose other case is in ASCII.
_TELLING_WORDS = "|".join(
    [*(one.TELLING_WORDS for one in (states, icons, cents, list_numbers, media)), r"[&\x80-\xff]"]
)

_PATTERNS = SYNTAX | {
    # These count only by some words in them, by what they are equal to, or by the address that they encode.
    b"weighed": rb"""(?: (?i: class|id|style|for|data-testid|data-cfemail ) [%b]*+ = | href=(?="%b[#]) )"""
    % (SYNTAX[b"space"], SCRAMBLED.encode()),
    b"inert": rb"""(?! (?i:%b) [%b/>=] ) (?: data-|aria-|js|_|nonce|action|sizes|slot )"""
    % ("|".join(sorted(name for name in _READ_DATA if "-" in name)).encode(), SYNTAX[b"space"]),
}
_PATTERNS[b"attribute"] = rb"%(name)b (?: [%(space)b]*+ = [%(space)b]*+ (?:%(value)b) )?" % SYNTAX
# Each match begins and ends inside a tag, so text that only looks like an attribute is never taken for one.
_UP_TO_AN_ATTRIBUTE = re.compile(
    rb"""( (?:
        > [^<]*+ </?[a-zA-Z][^%(space)b/>]*+
      | [ ]href="(?!/cdn-cgi/) [^"]*+"
      | [%(space)b/] (?! class=" )
      | > [^<]*+ (?: <(?![a-zA-Z/!?]) [^<]*+ )*+ (?: </?[a-zA-Z][^%(space)b/>]*+ | <[^>]*+ )?
      | (?! [%(space)b/] | %(weighed)b | %(inert)b ) %(attribute)b
    )*+ )
    (?: [%(space)b/]? ( class="[^"]*+" | %(weighed)b [%(space)b]*+ (?:%(value)b) )
      | %(attribute)b (?: [ ] (?! %(weighed)b ) (?= %(inert)b ) %(attribute)b )*+
      | \Z )"""
    % _PATTERNS,
    re.VERBOSE,
)
_REFERRING = frozenset(b"iIfF")
_LABEL_OR_INPUT = re.compile(rb"<(?i:label|input)")
_PLAIN = re.compile(rb"[^&\0\r\x80-\xff]*")
UNKNOWN_REFERENCE = b"\0"
"""With this among them, references count by their whole values."""
_CODE = re.compile(rb"""(data-cfemail="|href="[^#]*#)([0-9a-f]+)\"""")


def without_inert(markup: bytes, selected: Collection[bytes] = ()) -> tuple[bytes, tuple[bytes, ...]]:
    """What counts of the markup, and the attributes that may tie a label to an input, which go to `equalities`.

    `markup` is as `without_unread` leaves it. An id or a class with one of the `selected` names in it is kept.
    """
    parts = _UP_TO_AN_ATTRIBUTE.split(b">" + markup)
    weighed = parts[2::3]
    parts[2::3] = map(_residues(weighed, selected).get, weighed, repeat(b"\0"))
    kept = b"".join(parts)
    may_refer = filter(None, weighed) if _LABEL_OR_INPUT.search(kept) else ()
    return kept, tuple(attribute for attribute in may_refer if attribute[0] in _REFERRING)


def equalities(references: list[bytes]) -> bytes:
    """A label takes the state of the input whose id it gives, so it counts which of these have the same value."""
    if not _PLAIN.fullmatch(joined := b" ".join(references)):
        return joined
    numbers = {b"": 0}
    values = (attribute.partition(b"=")[2].lstrip() for attribute in references)
    bare = (value[1:-1] if value[:1] in b"\"'" else value for value in values)
    return repr([numbers.setdefault(value, len(numbers)) for value in bare]).encode()


def _residues(attributes: Iterable[bytes | None], selected: Collection[bytes]) -> dict[bytes, bytes]:
    """For each attribute, what counts of it. That is at least its initial, as an `<i>` with a class may be an icon."""
    distinct = list(filter(None, dict.fromkeys(attributes)))
    residues = {attribute: b"\0" + attribute[:1] for attribute in distinct}
    for attribute in _telling(distinct):
        code = _CODE.fullmatch(attribute)
        residues[attribute] += code[1] + unscramble(code[2].decode()).encode().hex().encode() if code else attribute
    for name in selected:
        residues |= {attribute: residues[attribute] + attribute for attribute in distinct if name in attribute.lower()}
    return residues


def _telling(attributes: list[bytes]) -> list[bytes]:
    """One search of them all is several times quicker than one of each."""
    ends = list(accumulate(len(attribute) + 1 for attribute in attributes))
    joined, search, found, at = b"\0".join(attributes).lower(), _telling_words().search, [], 0
    while at < len(joined) and (word := search(joined, at)):
        index = bisect_right(ends, word.start())
        found.append(attributes[index])
        at = ends[index]
    return found


@cache
def _telling_words() -> Any:
    options = re2.Options()
    options.encoding, options.never_capture = re2.Options.Encoding.LATIN1, True
    return re2.compile(f"{_TELLING_WORDS}|cfemail|href=".encode(), options)
