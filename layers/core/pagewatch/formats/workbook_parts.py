"""The parts of a workbook that calamine does not read, or would not find."""

from __future__ import annotations

import html
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element
from xml.sax.saxutils import quoteattr

from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats.office_archive import OfficeArchive, relations_part
from pagewatch.formats.office_objects import attribute, box, child, descendants, is_on
from pagewatch.formats.office_text import PartReader
from pagewatch.formats.shared import squeeze
from pagewatch.formats.xml_tree import local_name

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_COMMENT_PARTS = r"xl/(?:comments/)?comments?\d*\.xml"
# A sheet may be too large to parse here, so what is wanted of it is searched for.
_MARGIN = re.compile(rb"(?:odd|even|first)(?:Header|Footer)(?: [^<>]*+)?>([^<]++)</")
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[\w+-]{6}|\d+|[A-Z])')
_STYLED_CELL = re.compile(rb'c r="(\w++)"(?: t="\w++")? s="(\d++)"')
_FORMULA = re.compile(rb"<f(?: [^<>]*+)?>([^<]++)</f>")
_MAX_LISTED_CELLS = 8


def as_usually_packed(archive: OfficeArchive) -> bytes | None:
    """The workbook with its parts under the names that Excel gives them, or None if they have those already."""
    if (main := archive.main_part()) is None:
        return None
    ending = ".bin" if main.endswith(".bin") else ".xml"
    names, relations, is_usual = {main: f"xl/workbook{ending}"}, [], True
    for key, (kind, target, part) in archive.relations(main).items():
        if part and kind in ("sharedStrings", "styles"):
            names.setdefault(part, f"xl/{kind}{ending}")
        elif part and kind.lower().endswith("sheet"):
            packed = archive.packed_name(part)
            is_in_place = re.fullmatch(r"xl/[a-z]+sheets/[\w-]+\.(?:xml|bin)", packed)
            names.setdefault(part, packed if is_in_place else f"xl/{kind}s/moved{len(names)}{ending}")
        else:
            continue
        place = names[part].removeprefix("xl/")
        is_usual = is_usual and target in (place, f"/xl/{place}")
        relations.append((key, kind, place))
    names |= {
        relations_part(old): relations_part(new) for old, new in names.items() if archive.has(relations_part(old))
    }
    if is_usual and all(archive.packed_name(old) == new for old, new in names.items()):
        return None
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as usual:
        usual.writestr("_rels/.rels", _relations_xml([("book", "officeDocument", names[main])]))
        usual.writestr(relations_part(names[main]), _relations_xml(relations))
        for new, old in {new: old for old, new in names.items() if old != relations_part(main)}.items():
            usual.writestr(new, archive.read(old))
    return file.getvalue()


def _relations_xml(relations: list[tuple[str, str, str]]) -> str:
    entries = (
        f"<Relationship Id={quoteattr(key)} Type={quoteattr(f'{_RELATIONS}/{kind}')} Target={quoteattr(target)}/>"
        for key, kind, target in relations
    )
    return f"<Relationships>{''.join(entries)}</Relationships>"


def text_beside_the_cells(archive: OfficeArchive) -> Iterator[str]:
    """Notes, text boxes, SmartArt, the titles of charts, the states of controls, and headers and footers."""
    if archive.has("content.xml"):
        yield from _open_document_text(archive)
        return
    sheets = [part for _, part in _sheets(archive)]
    parts = archive.names(_COMMENT_PARTS)
    parts += [part for sheet in sheets for part in archive.related(sheet, "comments", "threadedComment", "drawing")]
    for part in filter(_is_xml, dict.fromkeys(parts)):
        yield from PartReader(archive, part, chart_values=False).lines_or_checksum()
    controls = dict.fromkeys(part for sheet in sheets for part in archive.related(sheet, "ctrlProp"))
    for number, control in enumerate(map(archive.xml, controls), 1):
        is_a_box = control.get("objectType") in ("CheckBox", "Radio")
        if state := box(control.get("checked") == "Checked") if is_a_box else control.get("sel"):
            yield f"Control {number}: {state}"
    margins = (text.decode(errors="replace") for sheet in sheets for text in _margins(archive.read(sheet)))
    yield from filter(None, dict.fromkeys(squeeze(_MARGIN_CODE.sub(" ", html.unescape(text))) for text in margins))


def _margins(sheet: bytes) -> list[bytes]:
    return _MARGIN.findall(sheet, max(sheet.rfind(b"sheetData"), 0))


def _open_document_text(archive: OfficeArchive) -> Iterator[str]:
    if not re.search(rb"<office:annotation|<draw:", archive.read("content.xml")):
        return
    with suppress(TooLarge):  # The cells of so large a sheet are still worth watching.
        reader = PartReader(archive, "content.xml", bare_text=True)
        for element in archive.xml("content.xml").iter():
            if element.tag in ("office:annotation", "draw:text-box", "draw:custom-shape", "office:forms"):
                yield from reader.blocks(element)


def formatting_lines(archive: OfficeArchive) -> Iterator[str]:
    """For each sheet: which cells have each number format and colour, and a checksum of its formulas."""
    main = archive.main_part()
    styles = (archive.related(main, "styles") if main else []) or archive.names(r"xl/styles\.xml")
    looks: dict[bytes, str] = {}
    with suppress(TooLarge, Unreadable):  # Some workbooks have gathered hundreds of thousands of styles.
        looks = _looks(archive.xml(styles[0])) if styles and _is_xml(styles[0]) else {}
    for name, part in _sheets(archive):
        markup = archive.read(part)
        cells: dict[str, list[bytes]] = {}
        for found in _STYLED_CELL.finditer(markup) if looks else ():
            if look := looks.get(found[2]):
                cells.setdefault(look, []).append(found[1])
        for look, places in sorted(cells.items()):
            listed = b" ".join(places[:_MAX_LISTED_CELLS]).decode()
            more = f" and {len(places) - _MAX_LISTED_CELLS:,} more, {_checksum(places)}" * (
                len(places) > _MAX_LISTED_CELLS
            )
            yield f"Cells of {name} with {look}: {listed}{more}"
        if formulas := _FORMULA.findall(markup):
            yield f"Formulas of {name}: {len(formulas):,}, {_checksum(formulas)}"


def _checksum(pieces: list[bytes]) -> str:
    return f"CRC-32 {zlib.crc32(b' '.join(pieces)):08x}"


def _looks(styles: Element) -> dict[bytes, str]:
    """What each style does, by its number, which a program may change at any save."""
    formats = {one.get("numFmtId"): one.get("formatCode", "")[:80] for one in descendants(styles, "numfmt")}
    lists = {local_name(part): dict(zip(map(str, range(len(part))), part, strict=True)) for part in styles}
    looks = {}
    for number, style in lists.get("cellxfs", {}).items():
        font = lists.get("fonts", {}).get(style.get("fontId", ""))
        fill = child(lists.get("fills", {}).get(style.get("fillId", "")), "patternfill")
        code = style.get("numFmtId", "0")[:9]
        traits = [
            code != "0" and f"number format {formats.get(code, code)}",
            (colour := _colour(child(fill, "fgcolor"))) and f"fill {colour}",
            (colour := _colour(child(font, "color"))) not in ("", "theme 1", "000000") and f"colour {colour}",
            is_on(child(font, "b")) and "bold text",
            is_on(child(font, "strike")) and "struck text",
        ]
        if look := ", ".join(trait for trait in traits if isinstance(trait, str) and trait):
            looks[number.encode()] = look
    return looks


def _colour(colour: Element | None) -> str:
    named = (f"{kind} {value[:9]}" for kind in ("theme", "indexed") if (value := attribute(colour, kind)))
    return attribute(colour, "rgb")[-6:] or next(named, "")


def _sheets(archive: OfficeArchive) -> list[tuple[str, str]]:
    """The name and the part of each sheet, in the workbook's order."""
    if (main := archive.main_part()) is None or not _is_xml(main):
        return []
    relations = archive.relations(main)
    listed = ((relations.get(attribute(one, "id")), one) for one in descendants(archive.xml(main), "sheet"))
    names = {found.part: squeeze(one.get("name", ""))[:80] for found, one in listed if found and found.part}
    return [(name, part) for part, name in names.items()]


def _is_xml(part: str) -> bool:
    return posixpath.splitext(part)[1] != ".bin"
