"""Parse XML and select its elements. A DTD is never processed, so no entity can expand or read another file.

It uses expat, which can leave prefixes unresolved. Feeds use prefixes that they never declare, and lxml accepts those
only in a mode that also accepts a document that is cut short. On a feed, lxml saved a third of parsing and walking.
"""

from __future__ import annotations

import copy
import re
from contextlib import suppress
from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats import shared
from pagewatch.formats.parsed import Parsed
from pagewatch.formats.xml_query import XmlQuery
from pagewatch.formats.xml_repair import repaired
from pagewatch.markup.nesting import MAX_NESTING, too_deep

MAX_ELEMENTS = 500_000
MAX_ENTITIES = 2_000_000

# Feeds are full of HTML's entities, bare ampersands and control characters, none of which XML allows.
_STRAY_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)(\w{1,32};)?", re.DOTALL
)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def chosen_elements(page: Parsed, settings: TextSettings) -> list[Element]:
    """The root, or the outermost matches of `selector`, without the elements that `ignore.selectors` match."""
    root = page.parsed_by(_parse)
    if not settings.selector and not shared.ignored_selectors(settings):
        return [root]
    root = copy.deepcopy(root)  # What is ignored is removed below, and other readers share the parsed tree.
    query = XmlQuery(root)
    chosen = query.select(settings.selector) if settings.selector else [root]
    if not chosen:
        raise shared.no_match(f"selector {settings.selector!r} matches nothing in the XML. Check it with a preview.")
    ignored = query.ignore(shared.ignored_selectors(settings))
    kept = _outermost(root, set(chosen), ignored) + [value for value in chosen if not query.has(value)]
    for parent in [parent for parent in root.iter() if not ignored.isdisjoint(parent)]:
        _remove(parent, ignored)
    return kept


def local_name(element: Element) -> str:
    return element.tag.rpartition(":")[2].lower()


def _parse(document: Document) -> Element:
    return parse_xml(shared.decode(document))


def parse_xml(text: str) -> Element:
    prolog = found[0] if (found := shared.PROLOG.match(text)) else ""
    if text.count("<") - text.count("</") > MAX_ELEMENTS or text.count("&") > MAX_ENTITIES:
        raise TooLarge(
            f"The XML has over {MAX_ELEMENTS:,} elements or {MAX_ENTITIES:,} entities. Watch a smaller file."
        )
    root = _build_leniently(text[len(prolog) :], lines_before=prolog.count("\n"))
    _check_depth(root)
    if "<!ENTITY" in prolog:  # Entities are not expanded, so their definitions are watched as an attribute.
        root.set("DOCTYPE", prolog[prolog.index("<!ENTITY") :])
    return root


def _build(markup: str) -> Element:
    builder = TreeBuilder()
    parser = expat.ParserCreate()  # Namespaces are not resolved, so that an undeclared prefix is no error.
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = _refuse_doctype
    parser.Parse(markup, True)
    return builder.close()


def _build_leniently(markup: str, lines_before: int) -> Element:
    """Looking for faults takes longer than parsing, so only markup that does not parse is mended."""
    with suppress(expat.ExpatError):
        return _build(markup)
    markup = _STRAY_AMPERSAND.sub(_escape, _CONTROL.sub(" ", markup))
    try:
        return _build(markup)
    except expat.ExpatError as error:
        fault = _invalid(f"{expat.ErrorString(error.code)} on line {error.lineno + lines_before}")
    with suppress(expat.ExpatError):
        return _build(repaired(markup) or "")
    raise fault


def _escape(found: re.Match[str]) -> str:
    if found[0].startswith("<"):
        return found[0]
    characters = html5.get(found[1] or "")
    return "".join(f"&#{ord(character)};" for character in characters) if characters else "&amp;" + found[0][1:]


def _refuse_doctype(*_: object) -> None:
    raise _invalid("its DOCTYPE is malformed")


def _invalid(fault: str) -> Unreadable:
    return Unreadable(f"The response is not valid XML: {fault}.", code="invalid_xml")


def _check_depth(root: Element) -> None:
    level = [root]
    for _ in range(MAX_NESTING):
        if not (level := [child for parent in level for child in parent]):
            return
    raise too_deep()


def _outermost(element: Element, chosen: set[Element], ignored: set[Element]) -> list[Element]:
    if element in ignored:
        return []
    if element in chosen:
        return [element]
    return [found for child in element for found in _outermost(child, chosen, ignored)]


def _remove(parent: Element, ignored: set[Element]) -> None:
    """Remove the ignored children, but keep the text that follows each of them."""
    kept: list[Element] = []
    texts = [[parent.text or ""]]
    for child in parent:
        if child not in ignored:
            kept.append(child)
            texts.append([])
        texts[-1].append(child.tail or "")
    parent[:] = kept
    parent.text = "".join(texts[0])
    for child, tail in zip(kept, texts[1:], strict=True):
        child.tail = "".join(tail)
