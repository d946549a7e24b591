"""XML, with each element on a line that starts with its path. A sitemap has one address a line."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from pagewatch.diff.identity import naming_field
from pagewatch.domain.reading import TextSettings
from pagewatch.formats import rule_names
from pagewatch.formats.parsed import Parsed
from pagewatch.formats.shared import label, squeeze
from pagewatch.formats.xml_tree import chosen_elements, local_name


def lines(page: Parsed, settings: TextSettings) -> Iterator[str]:
    for element in chosen_elements(page, settings):
        if local_name(element) in ("urlset", "sitemapindex") and len(element):
            entries = list(map(_sitemap_line, element))
            yield from sorted(entries) if settings.applies(rule_names.ITEM_ORDER) else entries
        else:
            yield from element_lines(element)


def _sitemap_line(entry: Element) -> str:
    """The address comes first wherever the file has it, since `entries.py` knows an entry by the start of its line."""
    address = next((squeeze(child.text or "") for child in entry if local_name(child) == "loc"), "")
    return "- " + " · ".join(filter(None, [address, *(field for field in fields(entry) if field != address)]))


def element_lines(element: Element, above: str = "") -> Iterator[str]:
    path = above + element.tag + _label(element)
    if not len(element) or own_text(element):
        attributes = "".join(map(_attributes, element.iter()))
        yield f"{path}{attributes}: {squeeze(''.join(element.itertext()))}".rstrip()
    else:
        yield path + _attributes(element)
        for child in element:
            yield from element_lines(child, path + "/")


def fields(record: Element) -> Iterator[str]:
    """The text and attributes of each element in a record, as the parts of one line."""
    for element in record.iter():
        text = own_text(element)
        if (attributes := _attributes(element)) or text:
            yield text if element.tag == "loc" else f"{element.tag}{attributes}: {text}".removesuffix(": ")


def _attributes(element: Element) -> str:
    pairs = sorted(element.items())
    return "".join(f' {name}="{squeeze(value)}"' for name, value in pairs if not name.startswith("xmlns"))


def own_text(element: Element) -> str:
    """The text directly inside an element, without that of its children."""
    return squeeze(" ".join([element.text or "", *(child.tail or "" for child in element)]))


def _label(element: Element) -> str:
    if not len(element):
        return ""
    names = {child.tag: child.text for child in reversed(element) if child.text and not len(child)} | element.attrib
    field = naming_field(names)
    return label(names[field]) if field else ""
