"""The zip archive that holds the parts of an Office or OpenDocument file.

Programs pack these carelessly and Office opens them all the same. So a part's name is compared without its case, with
either kind of slash, and the parts are found by following the file's own references.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from pagewatch.errors import TooLarge, Unreadable

ZIP_SIGNATURE = b"PK\x03\x04"

MAX_UNPACKED = 100 * 2**20
"""For all the parts together."""
MAX_PARSED = 32 * 2**20
"""For the parts that are parsed in this process. A workbook's cells are parsed in a worker, and do not count."""

_USUAL_MAIN_PARTS = r"word/document\d*\.xml|ppt/presentation\.xml|xl/workbook\.(?:xml|bin)"
_MAIN_ROOT = re.compile(rb"<(?:\w+:)?(workbook|document|presentation)[\s>]")
_PICTURES = r"(?:(?:.*/)?media|pictures)/.*\.(?:png|jpe?g|gif|webp|tiff?|bmp|svg)"
# Programs write a chart's own workbook and an object's preview anew at each save, so those are not among them.
_OTHER_CONTENT = r"(?:(?:.*/)?(?:media|embeddings|activex|ink)|pictures)/[^/]+|.*/(?:vbaproject\.bin|afchunk[^/]*)"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OverflowError)


class Relation(NamedTuple):
    kind: str
    """The last word of its type, such as "hyperlink" or "chart"."""
    target: str
    """As the file gives it."""
    part: str | None
    """The name of the part that it leads to, if the archive has that."""


class OfficeArchive:
    def __init__(self, file: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(file))
        except _ZIP_ERRORS:
            raise damaged_file() from None
        self._parts = {_plain_name(part.filename): part for part in self._zip.infolist()}
        self._relations: dict[str, dict[str, Relation]] = {}
        self._parsed = 0

    def refuse_too_large(self) -> None:
        if sum(part.file_size for part in self._zip.infolist()) > MAX_UNPACKED:
            raise _too_large(f"unpacks to more than {MAX_UNPACKED >> 20} MB")

    def names(self, pattern: str) -> list[str]:
        """The parts whose names, in lower case, match, in an order that puts `slide2` before `slide10`."""
        return _in_order(filter(re.compile(pattern).fullmatch, self._parts))

    def has(self, name: str) -> bool:
        return _plain_name(name) in self._parts

    def packed_name(self, name: str) -> str:
        return self._parts[_plain_name(name)].orig_filename

    def read(self, name: str, most: int = MAX_UNPACKED) -> bytes:
        try:
            part = self._parts[_plain_name(name)]
            # The formats allow no other compression, and `zipfile` would unpack another without any bound.
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise damaged_file()
            with self._zip.open(part) as stream:
                # The size bounds the work even where the archive understates it.
                return stream.read(min(part.file_size, most))
        except _ZIP_ERRORS:
            raise damaged_file() from None

    def text(self, name: str) -> str:
        """A part that is to be parsed. It counts towards the limit each time that it is asked for."""
        size = self._parts[_plain_name(name)].file_size if self.has(name) else 0
        if self._parsed + size > MAX_PARSED:
            raise _too_large(f"has more than {MAX_PARSED >> 20} MB of markup")
        self._parsed += size
        markup = self.read(name)
        return markup.decode("utf-16" if markup.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8", "replace")

    def xml(self, name: str) -> Element:
        from pagewatch.formats.xml_tree import parse_xml  # That module imports `sniff.py`, which imports this.

        try:
            return parse_xml(self.text(name))
        except Unreadable:
            raise damaged_file() from None

    def relations(self, part: str) -> dict[str, Relation]:
        """The links and other parts that a part refers to, by their ids. Those of the whole file belong to ""."""
        if part not in self._relations:
            folder = posixpath.dirname(part)
            entries = self.xml(name) if self.has(name := relations_part(part)) else ()
            self._relations[part] = {entry.get("Id", ""): self._relation(folder, entry) for entry in entries}
        return self._relations[part]

    def related(self, part: str, *kinds: str) -> list[str]:
        """The parts of these kinds that a part refers to, kind by kind."""
        relations = self.relations(part).values()
        found = (_in_order({one.part for one in relations if one.part and one.kind == kind}) for kind in kinds)
        return [name for names in found for name in names]

    def main_part(self) -> str | None:
        """The document, the workbook or the presentation of an Office file."""
        return next(iter(self.related("", "officeDocument") or self.names(_USUAL_MAIN_PARTS)), None)

    def media_lines(self) -> list[str]:
        """One line for each picture, recording, drawing, embedded file or macro.

        A line has no name in it, since programs renumber these parts when they save.
        """
        pictures = set(self.names(_PICTURES))
        of_charts = {part for chart in self.names(r".*/charts/[^/]+\.xml") for part in self.related(chart, "package")}
        others = set(self.names(_OTHER_CONTENT)) - pictures - of_charts
        return [
            *sorted({self.checksum_line("Picture", name) for name in pictures}),
            *sorted({self.checksum_line(f"Embedded {posixpath.splitext(name)[1]} file", name) for name in others}),
        ]

    def checksum_line(self, what: str, name: str) -> str:
        part = self._parts[_plain_name(name)]
        return f"{what} of {part.file_size:,} bytes, CRC-32 {part.CRC:08x}"

    def _relation(self, folder: str, entry: Element) -> Relation:
        target = entry.get("Target", "")
        name = _plain_name(posixpath.join("/", folder, target.replace("\\", "/")))
        is_a_part = entry.get("TargetMode") != "External" and name in self._parts
        return Relation(entry.get("Type", "").rpartition("/")[2], target, name if is_a_part else None)


def relations_part(part: str) -> str:
    folder, file = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{file}.rels")


def kind_of_archive(file: bytes) -> str:
    """Whether a zip archive is a "spreadsheet", another "office" file, or just "binary"."""
    try:
        archive = OfficeArchive(file)
    except Unreadable:  # The list of parts is at the end, so a file that is cut short is known by its first parts.
        is_office = re.search(rb"\[Content_Types\]\.xml|opendocument\.|(?:word|xl)[/\\]", file[:2000])
        return "office" if is_office else "binary"
    if usual := archive.names(_USUAL_MAIN_PARTS):
        return "spreadsheet" if any(name.startswith("xl/") for name in usual) else "office"
    with suppress(Unreadable, TooLarge):
        if archive.has("content.xml") and archive.has("mimetype"):
            return "spreadsheet" if b"opendocument.spreadsheet" in archive.read("mimetype", 100) else "office"
        if (main := archive.main_part()) and (root := _MAIN_ROOT.search(archive.read(main, 1000))):
            return "spreadsheet" if root[1] == b"workbook" else "office"
    return "binary"


def damaged_file() -> Unreadable:
    return Unreadable("The Office or OpenDocument file is damaged or cut short.", code="invalid_document")


def _plain_name(name: str) -> str:
    return posixpath.normpath(unquote(name).replace("\\", "/")).lstrip("/").lower()


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (len(name), name))


def _too_large(fault: str) -> TooLarge:
    return TooLarge(f"The file {fault}. Watch a smaller file, or the page that links to it.")
