"""The text of one part of an Office or OpenDocument file, as markdown with one paragraph a line.

The formats name their elements differently but nest them alike, so one walk reads them all. It descends into every
element that it does not know, which finds the text in text boxes, content controls and tracked insertions.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from xml.etree.ElementTree import Element

from selectolax.lexbor import LexborHTMLParser

from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats import office_objects as objects
from pagewatch.formats.office_archive import MAX_PARSED, OfficeArchive
from pagewatch.formats.office_objects import child, descendants, is_on
from pagewatch.formats.shared import squeeze, table_lines
from pagewatch.formats.symbol_fonts import in_font, with_private_symbols
from pagewatch.formats.xml_tree import local_name

_PARAGRAPHS = {"p", "h"}
_TABLES = {"tbl", "table"}
_ROWS = {"tr", "table-row"}
_CELLS = {"tc", "table-cell"}
_NOTES = {"comment", "footnote", "endnote", "annotation", "note-body", "cm", "threadedcomment"}
_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "s": " ", "line-break": " ", "nobreakhyphen": "-"}
_REFERENCES = {"relids", "chart", "altchunk", "object"}
# These hold formatting, text that a tracked change removed, or a second copy of a drawing for older programs.
_SKIPPED = {"ppr", "del", "movefrom", "tracked-changes", "fallback", "binary-data", "note-citation", "creator"}
_SKIPPED_TAGS = {"dc:date", "meta:creator-initials"}
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')
_QUOTED_OF_A_CELL = 100
_MAX_PARTS_DEEP = 3  # A drawing holds a chart, which holds its title. Parts may also refer to one another in a ring.


@dataclass
class PartReader:
    archive: OfficeArchive
    part: str
    headings: dict[str, int] = field(default_factory=dict)
    struck_styles: set[str] = field(default_factory=set)
    bare_text: bool = False
    """Whether text may stand in any element, as in OpenDocument. Office has it only in `t` elements."""
    chart_values: bool = True
    """A workbook's charts only repeat its cells."""
    formatting: list[str] = field(default_factory=list)
    """It collects a line for each stretch of text that stands out, such as by its colour."""
    depth: int = 0
    _link_characters: int = 0
    _runs: list[tuple[str, str]] = field(default_factory=list)

    def lines(self) -> list[str]:
        return self.blocks(self.archive.xml(self.part))

    def lines_or_checksum(self) -> list[str]:
        """For a part, such as a chart, whose size or damage is no reason to stop watching the rest of the file."""
        try:
            return self.lines()
        except (Unreadable, TooLarge):
            return [self.archive.checksum_line("Unreadable part", self.part)]

    def blocks(self, element: Element) -> list[str]:
        name = local_name(element)
        if _is_skipped(element, name):
            return []
        if name in _PARAGRAPHS or name == "omath":
            return self._paragraph(element)
        if name in _TABLES:
            rows = [[self._cell(cell) for cell in _nearest(row, _CELLS)] for row in _nearest(element, _ROWS)]
            return list(table_lines(rows))
        if name in _NOTES:
            plain = ("".join(part.itertext()) for part in element if local_name(part) == "text")
            return [f"Note: {text}"] if (text := self._joined(element) or squeeze(" ".join(plain))) else []
        if name == "datamodel":
            return [line for point in objects.points_in_order(element) for line in self.blocks(point)]
        if name == "chartspace":
            titles = [f"Chart: {line}" for part in element for line in self.blocks(part)]
            return titles + (objects.chart_lines(element) if self.chart_values else [])
        if name == "math":
            return [squeeze(" ".join(element.itertext()))]
        if name in _REFERENCES and (lines := self._referred(element)):
            return lines
        if element.tag.startswith("form:") and (choice := objects.open_document_choice(element)):
            return [choice]
        return [line for part in element for line in self.blocks(part)]

    def _referred(self, element: Element) -> list[str]:
        """The text of the SmartArt, the chart or the inserted document that has a part of its own."""
        if folder := element.get("xlink:href"):
            part: str | None = posixpath.join(folder, "content.xml")
        else:
            reference = objects.attribute(element, "dm") or objects.attribute(element, "id")
            part = found.part if (found := self.archive.relations(self.part).get(reference)) else None
        if part is None or not self.archive.has(part) or self.depth >= _MAX_PARTS_DEEP:
            return []
        if part.endswith((".htm", ".html", ".xhtml", ".txt")):
            tree = LexborHTMLParser(self.archive.text(part))
            tree.strip_tags(["head", "script", "style"])
            return [line for text in tree.text(separator="\n").split("\n") if (line := squeeze(text))]
        if not part.endswith(".xml"):
            return []
        return replace(self, part=part, depth=self.depth + 1).lines_or_checksum()

    def _cell(self, cell: Element) -> str:
        """A table may give a state by a cell's colour alone."""
        text = self._joined(cell)
        if (properties := child(cell, "tcpr")) is not None and (look := objects.look_of(properties)):
            self.formatting.append(f"{look}, in a cell: {text[:_QUOTED_OF_A_CELL]}")
        return text

    def _joined(self, element: Element) -> str:
        # A table inside a cell loses its bars, or each level of nesting would escape them once more.
        return " ".join(
            [line.replace("|", " ") if line[:1] == "|" else line for e in element for line in self.blocks(e)]
        )

    def _paragraph(self, paragraph: Element) -> list[str]:
        inner: list[str] = []
        outer_runs, self._runs = self._runs, []
        text = squeeze(self._marked(paragraph, "p", self._inline(paragraph, inner))).replace("~~~~", "")
        # Word cuts a stretch of text into other runs at each save.
        for look, runs in groupby(self._runs, key=lambda run: run[0]):
            if look and (words := squeeze("".join(words for _, words in runs))):
                self.formatting.append(f"{look}: {words}")
        self._runs = outer_runs
        return [self._heading_mark(paragraph) + text, *inner] if text else inner

    def _heading_mark(self, paragraph: Element) -> str:
        if paragraph.tag == "text:h":
            level = paragraph.get("text:outline-level", "1")
            return "#" * (int(level) if level in ("1", "2", "3", "4", "5") else 6) + " "
        style = child(child(paragraph, "ppr"), "pstyle")
        depth = self.headings.get(objects.attribute(style, "val"))
        return "#" * depth + " " if depth else ""

    def _inline(self, element: Element, inner: list[str]) -> str:
        """The text inside an element. Notes and text boxes inside it are added to `inner`, as lines of their own."""
        pieces = [element.text or ""] if self.bare_text else []
        for part in element:
            name = local_name(part)
            if name == "t":
                pieces.append(part.text or "")
            elif name in _CHARACTERS:
                pieces.append(_CHARACTERS[name])
            elif name in _PARAGRAPHS or name in _TABLES or name in _NOTES or name == "math":
                inner += self.blocks(part)
            elif name in _REFERENCES and (lines := self._referred(part)):
                inner += lines
            elif name == "instrtext" and (link := _LINK_FIELD.match(part.text or "")):
                inner.append(f"Link: {link[1]}")
            elif name == "textpath":  # WordArt and watermarks.
                inner += filter(None, [squeeze(part.get("string", ""))])
            elif name in objects.CONTROLS and (shown := objects.shown_by(part, name)) is not None:
                pieces.append(shown)
            elif name not in ("rpr", "sdtpr") and not _is_skipped(part, name):
                text = self._inline(part, inner)
                is_math = part.tag.startswith("m:")
                pieces.append(objects.in_equation(part, name, text) if is_math else self._marked(part, name, text))
            if self.bare_text:
                pieces.append(part.tail or "")
        return "".join(pieces)

    def _marked(self, element: Element, name: str, text: str) -> str:
        """The text of a link with its target, and struck text between tildes."""
        properties = child(element, "rpr") if name == "r" else None
        if name == "r" and text:
            text = text if properties is None else _in_its_font(text, properties)
            self._runs.append(("" if properties is None else objects.look_of(properties), text))
        if not text.strip():
            return text
        if element.get("text:style-name") in self.struck_styles:
            return f"~~{text}~~"
        if properties is not None and (
            is_on(child(properties, "strike", "dstrike")) or properties.get("strike", "noStrike") != "noStrike"
        ):
            return f"~~{text}~~"
        link = child(properties, "hlinkclick") if name == "r" else element
        if link is None or not link.attrib:
            return text
        relation = self.archive.relations(self.part).get(link.get("r:id", "-"))
        target = link.get("xlink:href") or (relation.target if relation else "")
        self._link_characters += len(target)  # A small file can use one long target many times.
        if self._link_characters > MAX_PARSED:
            raise TooLarge(f"The file's links have more than {MAX_PARSED >> 20} MB of text. Watch a smaller file.")
        return f"[{text}]({target.replace(' ', '%20')})" if target and not target.startswith("#") else text


def own_shapes(layout: Element) -> Iterator[Element]:
    """The shapes of a slide's layout that show on the slide, unlike its placeholders."""
    return (shape for shape in descendants(layout, "sp") if not descendants(shape, "ph"))


def _in_its_font(text: str, properties: Element) -> str:
    if (font := child(properties, "sym")) is not None:
        text = with_private_symbols(text, font.get("typeface", ""))
    font = child(properties, "rfonts", "latin")
    return in_font(text, objects.attribute(font, "ascii") or objects.attribute(font, "typeface"))


def _is_skipped(element: Element, name: str) -> bool:
    return name in _SKIPPED or element.tag in _SKIPPED_TAGS


def _nearest(element: Element, names: set[str]) -> Iterator[Element]:
    """The descendants with one of these names that are not inside another."""
    for part in element:
        if local_name(part) in names:
            yield part
        else:
            yield from _nearest(part, names)
