"""Word, PowerPoint and OpenDocument files: which of their parts are read, and in what order."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from pagewatch.domain.reading import TextSettings
from pagewatch.formats import binary
from pagewatch.formats.office_archive import OfficeArchive, damaged_file
from pagewatch.formats.office_objects import attribute, child, descendants
from pagewatch.formats.office_text import PartReader, own_shapes
from pagewatch.formats.parsed import Parsed
from pagewatch.formats.shared import LeftOut, beside_the_text, refuse_selectors
from pagewatch.formats.xml_tree import local_name

_HEADING_STYLE = re.compile(r"heading ([1-6])|title", re.IGNORECASE)


def lines(page: Parsed, settings: TextSettings) -> Iterator[str | LeftOut]:
    """A file with no text, or one that needs a password, is compared by its hash."""
    refuse_selectors(settings, "an Office or OpenDocument file")
    archive = OfficeArchive(page.document.body)
    archive.refuse_too_large()
    formatting: list[str] = []
    text = _open_document(archive) if archive.has("content.xml") else _office(archive, formatting)
    if (first := next(text, None)) is None:
        yield from binary.lines(page, settings)
        return
    yield from chain([first], text)
    yield from beside_the_text([*formatting, *archive.media_lines()], settings)


def _office(archive: OfficeArchive, formatting: list[str]) -> Iterator[str]:
    if (main := archive.main_part()) is None:
        raise damaged_file()
    root = archive.xml(main)
    if local_name(root) == "presentation":
        slides = (archive.relations(main).get(_reference(slide.attrib)) for slide in descendants(root, "sldid"))
        yield from _slides(archive, [slide.part if slide else None for slide in slides], formatting)
    else:
        yield from PartReader(archive, main, _heading_levels(archive, main), formatting=formatting).blocks(root)
        yield from _notes_and_margins(archive, main)


def _reference(attributes: dict[str, str]) -> str:
    """A slide has both an `id` and, with a prefix, the id of its relation."""
    return next((value for name, value in attributes.items() if name.endswith(":id")), "")


def _notes_and_margins(archive: OfficeArchive, main: str) -> Iterator[str]:
    notes = archive.names(r"word/(?:footnotes|endnotes|comments)\.xml")
    for name in dict.fromkeys(notes + archive.related(main, "endnotes", "comments", "footnotes")):
        yield from PartReader(archive, name).lines()
    margins = archive.names(r"word/(?:header|footer)\d*\.xml") + archive.related(main, "footer", "header")
    seen: set[str] = set()  # Each section has its own copy of a header that is the same throughout.
    for name in dict.fromkeys(margins):
        margin = PartReader(archive, name).lines()
        yield from (line for line in margin if line not in seen)
        seen.update(margin)


def _slides(archive: OfficeArchive, slides: list[str | None], formatting: list[str]) -> Iterator[str]:
    layouts: dict[str, None] = {}
    for number, name in enumerate(slides, 1):
        if name is None:
            raise damaged_file()
        slide = archive.xml(name)
        if slide.get("show") in ("0", "false"):
            formatting.append(f"Slide {number} is hidden")
        yield from PartReader(archive, name, formatting=formatting).blocks(slide)
        for note in archive.related(name, "notesSlide", "comments"):
            yield from PartReader(archive, note).lines()
        for layout in archive.related(name, "slideLayout"):
            layouts |= dict.fromkeys([layout, *archive.related(layout, "slideMaster")])
    shapes = ((name, shape) for name in layouts for shape in own_shapes(archive.xml(name)))
    yield from dict.fromkeys(line for name, shape in shapes for line in PartReader(archive, name).blocks(shape))


def _open_document(archive: OfficeArchive) -> Iterator[str]:
    if descendants(archive.xml("META-INF/manifest.xml"), "encryption-data"):
        return
    content = archive.xml("content.xml")
    struck = {
        style.get("style:name", "")
        for style in content.iter("style:style")
        if any(part.get("style:text-line-through-style", "none") != "none" for part in style)
    }
    reader = PartReader(archive, "content.xml", struck_styles=struck, bare_text=True)
    yield from reader.blocks(content)
    if archive.has("styles.xml"):
        margins = (e for e in archive.xml("styles.xml").iter() if e.tag.startswith(("style:header", "style:footer")))
        yield from sorted({line for margin in margins for line in reader.blocks(margin)})


def _heading_levels(archive: OfficeArchive, main: str) -> dict[str, int]:
    """Word translates the ids of its styles, but keeps their names in English."""
    parts = archive.related(main, "styles") or archive.names(r"word/styles\.xml")
    return {
        attribute(style, "styleId"): int(heading[1] or 1)
        for part in parts[:1]
        for style in archive.xml(part)
        if (heading := _HEADING_STYLE.fullmatch(attribute(child(style, "name"), "val")))
    }
