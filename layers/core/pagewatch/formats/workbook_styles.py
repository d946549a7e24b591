"""What a workbook's styles and formulas say beside the values of its cells."""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats.office_archive import OfficeArchive
from pagewatch.formats.office_objects import attribute, child, descendants, is_on
from pagewatch.formats.workbook_parts import is_xml, sheet_parts
from pagewatch.formats.xml_tree import local_name
from pagewatch.values.currencies import SIGNS

# A sheet may be too large to parse here, so what is wanted of it is searched for.
_STYLED_CELL = re.compile(rb'c r="(\w++)"(?: t="\w++")? s="(\d++)"( ?/)?')
_FORMULA = re.compile(rb"<f(?: [^<>]*+)?>([^<]++)</f>")
# A number format writes a sign as [$€-407], in quotes or bare. Its other brackets hold colours and conditions.
_FORMAT_PIECE = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\[[^\]]*\]|_.|(.)')
_MAX_LISTED_CELLS = 8


def style_lines(archive: OfficeArchive) -> tuple[list[str], list[str]]:
    """The currencies in which each sheet shows its amounts, and then the rest: formats, colours and formulas."""
    main = archive.main_part()
    parts = (archive.related(main, "styles") if main else []) or archive.names(r"xl/styles\.xml")
    looks: dict[bytes, str] = {}
    signs: dict[bytes, str] = {}
    with suppress(TooLarge, Unreadable):  # Some workbooks have gathered hundreds of thousands of styles.
        if parts and is_xml(parts[0]):
            styles = archive.xml(parts[0])
            looks, signs = _looks(styles), _currency_signs(styles)
    currencies: list[str] = []
    details: list[str] = []
    for name, part in sheet_parts(archive):
        markup = archive.read(part)
        cells: dict[str, list[bytes]] = {}
        amounts: dict[bytes, dict[str, list[bytes]]] = {}
        for found in _STYLED_CELL.finditer(markup) if looks else ():
            place, style, is_empty = found.groups()
            if look := looks.get(style):
                cells.setdefault(look, []).append(place)
            if style in signs and not is_empty:
                amounts.setdefault(place.rstrip(b"0123456789"), {}).setdefault(signs[style], []).append(place)
        currencies += _currency_lines(name, amounts)
        details += (f"Cells of {name} with {look}: {_listed(places)}" for look, places in sorted(cells.items()))
        if formulas := _FORMULA.findall(markup):
            details.append(f"Formulas of {name}: {len(formulas):,}, {_checksum(formulas)}")
    return currencies, details


def _currency_lines(sheet: str, amounts: dict[bytes, dict[str, list[bytes]]]) -> Iterator[str]:
    """Cells are named only where a column mixes currencies, so that a new row does not change the line."""
    for column, by_sign in sorted(amounts.items()):
        usual, *others = sorted(by_sign, key=lambda sign: (-len(by_sign[sign]), sign))
        exceptions = "".join(f", and {sign} in {_listed(by_sign[sign])}" for sign in others)
        yield f"Currency of column {column.decode()} of {sheet}: {usual}{exceptions}"


def _currency_signs(styles: Element) -> dict[bytes, str]:
    """The sign that each style shows with a number, by the style's number."""
    signs = {number: _sign_in(code) for number, code in _number_formats(styles).items()}
    listed = enumerate(next(iter(descendants(styles, "cellxfs")), ()))
    return {b"%d" % number: sign for number, style in listed if (sign := signs.get(style.get("numFmtId")))}


def _sign_in(number_format: str) -> str:
    for bracketed, quoted, bare in _FORMAT_PIECE.findall(number_format):
        if bracketed or quoted.strip() in SIGNS or (bare and unicodedata.category(bare) == "Sc"):
            return str(bracketed or quoted or bare).strip()
    return ""


def _number_formats(styles: Element) -> dict[str | None, str]:
    return {one.get("numFmtId"): one.get("formatCode", "")[:80] for one in descendants(styles, "numfmt")}


def _listed(places: list[bytes]) -> str:
    listed, more = b" ".join(places[:_MAX_LISTED_CELLS]).decode(), len(places) - _MAX_LISTED_CELLS
    return f"{listed} and {more:,} more, {_checksum(places)}" if more > 0 else listed


def _checksum(pieces: list[bytes]) -> str:
    return f"CRC-32 {zlib.crc32(b' '.join(pieces)):08x}"


def _looks(styles: Element) -> dict[bytes, str]:
    """What each style does, by its number, which a program may change at any save."""
    formats = _number_formats(styles)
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
