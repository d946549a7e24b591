"""The parts of a workbook that calamine does not read, or would not find."""

from __future__ import annotations

import html
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from xml.sax.saxutils import quoteattr

from pagewatch.errors import TooLarge
from pagewatch.formats.office_archive import OfficeArchive, relations_part
from pagewatch.formats.office_objects import attribute, box, descendants
from pagewatch.formats.office_text import PartReader
from pagewatch.formats.shared import squeeze

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_COMMENT_PARTS = r"xl/(?:comments/)?comments?\d*\.xml"
# A sheet may be too large to parse here, so what is wanted of it is searched for.
_MARGIN = re.compile(rb"(?:odd|even|first)(?:Header|Footer)(?: [^<>]*+)?>([^<]++)</")
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[\w+-]{6}|\d+|[A-Z])')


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
    sheets = [part for _, part in sheet_parts(archive)]
    parts = archive.names(_COMMENT_PARTS)
    parts += [part for sheet in sheets for part in archive.related(sheet, "comments", "threadedComment", "drawing")]
    for part in filter(is_xml, dict.fromkeys(parts)):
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


def sheet_parts(archive: OfficeArchive) -> list[tuple[str, str]]:
    """The name and the part of each sheet, in the workbook's order."""
    if (main := archive.main_part()) is None or not is_xml(main):
        return []
    relations = archive.relations(main)
    listed = ((relations.get(attribute(one, "id")), one) for one in descendants(archive.xml(main), "sheet"))
    names = {found.part: squeeze(one.get("name", ""))[:80] for found, one in listed if found and found.part}
    return [(name, part) for part, name in names.items()]


def is_xml(part: str) -> bool:
    return posixpath.splitext(part)[1] != ".bin"
