"""RSS and Atom, one item a line."""

from __future__ import annotations

import base64
import copy
import html
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from xml.etree.ElementTree import Element

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.formats import rule_names
from pagewatch.formats.parsed import Parsed
from pagewatch.formats.shared import LeftOut, label, squeeze
from pagewatch.formats.xml import element_lines, fields, own_text
from pagewatch.formats.xml_tree import chosen_elements, local_name

_CONTAINERS = {"rss", "rdf", "channel", "feed"}
_ITEMS = {"item", "entry"}
_PROSE = {"title", "description", "summary", "subtitle", "content", "encoded"}

# These say when and by what the file was written, and how often to fetch it.
_METADATA = {"lastbuilddate", "pubdate", "updated", "modified", "date", "generator", "ttl", "updatebase", "items"}
_ITEM_DATES = {"pubdate", "published", "updated", "modified", "issued", "created", "edited", "date"}
# A date in another vocabulary, such as `event:date`, is about the item's subject and not about the item.
_DATE_PREFIXES = {"", "atom", "a10", "app", "dc", "dcterms"}
_COUNTERS = {"slash:comments", "thr:total", "media:community", "media:statistics"}
_COUNTER_ATTRIBUTES = ("thr:count", "thr:updated")

# RFC 4287 has content in base64 when its media type is neither text nor XML.
_ENCODED_TYPE = re.compile(r"(?!text/)[^/]+/(?!xml$|.*\+xml$).+", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f]")
_TAG = re.compile(r"<(!--[^<>]*+|/?[a-zA-Z][\w:-]*+(?:\s[^<>]*+)?/?)>")
_TAG_NAME = re.compile(r"/?([\w:-]+)")
_TARGET = re.compile(r"""\s(?:href|src)\s*+=\s*+["']?([^"'\s]+)""", re.IGNORECASE)
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "code", "small", "font", "mark", "abbr"}
_STRUCK = {"s", "del", "strike"}

_ProseOf = Callable[[Element], str]


def lines(page: Parsed, settings: TextSettings) -> Iterator[str | LeftOut]:
    prose_of = page.parsed_by(_remembering_prose)
    for element in chosen_elements(page, settings):
        yield from _lines(element, settings, prose_of)


def _remembering_prose(_: Document) -> _ProseOf:
    """A check reads a feed with the noise rules and without them, and its prose is most of the work."""
    return cache(_prose)


def _lines(element: Element, settings: TextSettings, prose_of: _ProseOf) -> Iterator[str | LeftOut]:
    name = local_name(element)
    if name in _ITEMS:
        yield from _item_lines(element, settings, prose_of)
    elif name in _CONTAINERS:
        if loose := own_text(element):
            yield f"{element.tag}: {loose}"
        for child in element:
            if child.tag == "title":
                yield f"# {prose_of(child)}".rstrip()
            elif local_name(child) in _METADATA and settings.applies(rule_names.FEED_METADATA):
                yield from (LeftOut(rule_names.FEED_METADATA, line) for line in element_lines(child))
            else:
                yield from _lines(child, settings, prose_of)
    elif name in _PROSE and (prose := prose_of(element)):
        yield f"{element.tag}: {prose}"
    else:
        yield from element_lines(element)


def _item_lines(item: Element, settings: TextSettings, prose_of: _ProseOf) -> Iterator[str | LeftOut]:
    """The item's line has its title and link, then its prose, then every field that no rule leaves out."""
    counters: list[str] = []
    if settings.applies(rule_names.COUNTER):
        item, counters = _without_counters(item)
    title = link = ""
    prose: list[str] = []
    others: list[Element] = []
    for child in item:
        name = local_name(child)
        if name == "title" and not title:
            title = prose_of(child)
        elif name == "link" and not link and child.get("rel", "alternate") == "alternate":
            link = squeeze(child.get("href") or child.text or "")
        elif name in _PROSE and (text := prose_of(child)):
            prose.append(text)
        else:
            others.append(child)
    link = link or _permalink(others)
    head = f"[{title}]({link})" if link else title
    owner = label(title)
    yield from (LeftOut(rule_names.COUNTER, f"{owner} {counter}") for counter in counters)
    kept = [f"{item.tag}: {loose}"] if (loose := own_text(item)) else []
    for child in others:
        # An item with no title, link or text has only its other fields to be known by.
        if (head or prose) and (rule := _rule_for(child)) and settings.applies(rule):
            yield from (LeftOut(rule, f"{owner} {field}") for field in fields(child))
        else:
            kept.extend(fields(child))
    yield "- " + " · ".join(filter(None, dict.fromkeys([head, *prose, *sorted(kept)])))


def _permalink(children: list[Element]) -> str:
    """In RSS, a `guid` is the item's address unless it says otherwise."""
    guids = (squeeze(e.text or "") for e in children if e.tag == "guid" and e.get("isPermaLink") != "false")
    return next((guid for guid in guids if guid.startswith(("http://", "https://"))), "")


def _rule_for(field: Element) -> str | None:
    prefix, _, name = field.tag.lower().rpartition(":")
    if name in _ITEM_DATES and prefix in _DATE_PREFIXES:
        return rule_names.ITEM_DATES
    return rule_names.ITEM_IDS if field.tag in ("guid", "id", "atom:id") else None


def _without_counters(item: Element) -> tuple[Element, list[str]]:
    """The item without its counts of comments and views, and those counts."""
    counters: list[str] = []
    if not any(e.tag in _COUNTERS or any(map(e.get, _COUNTER_ATTRIBUTES)) for e in item.iter()):
        return item, counters
    item = copy.deepcopy(item)
    for element in list(item.iter()):
        if element.tag in _COUNTERS:
            counters.extend(fields(element))
            element.clear()
        counters += [f"{name}: {element.attrib.pop(name)}" for name in _COUNTER_ATTRIBUTES if name in element.attrib]
    return item, counters


def _prose(element: Element) -> str:
    """The words and link targets of a field that holds text, escaped HTML, XHTML or base64."""
    declared = element.get("type")
    if len(element):
        is_markup = "html" in declared if declared else element.tag in ("title", "description", "content:encoded")
        return squeeze(_xhtml(element)) if is_markup else " ".join(fields(element))
    text = element.text or ""
    if element.get("mode") == "base64" or _ENCODED_TYPE.fullmatch(declared or ""):
        with suppress(ValueError):  # A picture stays as it is written, and so does text that was never encoded.
            text = _CONTROL.sub(" ", base64.b64decode("".join(text.split()), validate=True).decode())
    is_html = declared not in ("text", "text/plain") and (declared or element.tag != "title" or "</" in text)
    return squeeze(html.unescape(_without_tags(text) if is_html else text))


def _without_tags(markup: str) -> str:
    """Most tags occur many times, so each different one is examined once."""
    parts = _TAG.split(markup)
    tags = parts[1::2]
    marks = {tag: _mark_of_tag(tag) for tag in set(tags)}
    parts[1::2] = map(marks.__getitem__, tags)
    return "".join(parts)


def _mark_of_tag(tag: str) -> str:
    """`tag` is what stands between the angle brackets. A comment has no name."""
    if (name := _TAG_NAME.match(tag)) is None:
        return " "
    target = _TARGET.search(tag)
    return _mark(name[1].lower(), target[1] if target else None)


def _xhtml(element: Element) -> str:
    name = local_name(element)
    inside = "".join(_xhtml(child) + (child.tail or "") for child in element)
    return _mark(name, element.get("href") or element.get("src")) + (element.text or "") + inside + _mark(name, None)


def _mark(tag: str, target: str | None) -> str:
    if target:
        return f" ({target}) "
    return "~~" if tag in _STRUCK else "" if tag in _INLINE else " "
