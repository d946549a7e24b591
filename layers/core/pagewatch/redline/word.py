"""A redline as a Word file with tracked changes. Accepting them all leaves the new text, and rejecting them the old.

python-docx makes the file, its styles and its head. It has no call for a revision, so the body is added to its tree.
"""

from __future__ import annotations

import io
import unicodedata
from datetime import UTC, datetime
from functools import cache
from itertools import count, pairwise
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml.ns import qn
from docx.shared import Cm, Pt
from lxml.etree import SubElement  # type: ignore[import-untyped]

from pagewatch.redline.blocks import Block, Fate, Piece, grouped, writable
from pagewatch.redline.document import SIDES, Redline

_AUTHOR = "pagewatch"
_REVISIONS = {"removed": "w:del", "added": "w:ins"}
_BULLETS = ("ListBullet", "ListBullet2", "ListBullet3")
_STYLES = {"code": "Verbatim", "gap": "Quote", "row": "Cell"}
_MARGIN, _LABEL_WIDTH = Cm(2.2), Cm(2.2)
_MAX_PROPERTY = 255
_name = cache(qn)


def as_word(redline: Redline) -> bytes:
    document = docx.Document()
    width = _set_up(document, redline)
    _write_head(document, redline, width)
    body = _Body(document.element.body, redline.after.first_seen_at, width)
    follows_table = False
    for group, following in pairwise([*grouped(redline.blocks), []]):
        if is_table := group[0].style == "row":
            body.table(group, follows_table=follows_table)
        else:
            body.paragraph(group[0], following[0].cells[0] if following else [])
        follows_table = is_table
    body.end()
    # The last paragraph of a file can be neither removed nor rejected, so it must not be one of the page's.
    document.add_paragraph(redline.closing, "Cell")
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _set_up(document: Document, redline: Redline) -> int:
    """Returns the width of the text."""
    about = document.core_properties
    about.title, about.author, about.comments = writable(redline.title)[:_MAX_PROPERTY], _AUTHOR, ""
    about.created = about.modified = datetime.fromtimestamp(redline.made_at / 1000, UTC)
    document.styles["Normal"].paragraph_format.space_after = Pt(6)
    for name, font in (("Cell", None), ("Verbatim", "Courier New")):
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size, style.font.name = document.styles["Normal"], Pt(9), font
        style.paragraph_format.space_after = Pt(2 if name == "Cell" else 0)
    section = document.sections[0]
    section.left_margin = section.right_margin = _MARGIN
    page_number = _add(section.footer.paragraphs[0]._p, "w:fldSimple", instr="PAGE")
    _add(_add(page_number, "w:r"), "w:t").text = "1"
    return (section.page_width or 0) - 2 * _MARGIN


def _write_head(document: Document, redline: Redline, width: int) -> None:
    document.add_paragraph(writable(redline.title), "Title")
    table = document.add_table(0, 0, "Table Grid")
    table.autofit = False
    for share in (_LABEL_WIDTH, *[(width - _LABEL_WIDTH) // 2] * 2):
        table.add_column(Cm(share / Cm(1)))
    for number, texts in enumerate([("", *SIDES), *redline.facts]):
        for column, (cell, text) in enumerate(zip(table.add_row().cells, texts, strict=True)):
            cell.paragraphs[0].style = "Cell"
            cell.paragraphs[0].add_run(text).bold = not (number and column)
    for remark in redline.remarks:
        spacing = document.add_paragraph(remark, "Cell").paragraph_format
        spacing.space_before = spacing.space_after = Pt(6)


class _Body:
    """Appends to the document's body, in time that grows only with what is appended."""

    def __init__(self, body: Any, changed_at: int, width: int) -> None:
        self._body, self._section, self._width = body, body.sectPr, width
        self._date = f"{datetime.fromtimestamp(changed_at / 1000, UTC):%Y-%m-%dT%H:%M:%SZ}"
        self._ids = count(1)

    def paragraph(self, block: Block, following: list[Piece]) -> None:
        """LibreOffice joins two like revisions across a paragraph's end, unless a space parts them."""
        pieces = block.cells[0]
        is_joined = block.fate == "edited" and following and pieces[-1].fate == following[0].fate != "same"
        self._paragraph(self._body, block, [*pieces, Piece("same", " ")] if is_joined else pieces)

    def table(self, rows: list[Block], *, follows_table: bool) -> None:
        if follows_table:  # Word would join the two.
            _add(self._body, "w:p")
        table, columns = _add(self._body, "w:tbl"), max(len(row.cells) for row in rows)
        properties = _add(table, "w:tblPr")
        _add(properties, "w:tblStyle", val="TableGrid")
        _add(properties, "w:tblW", w="5000", type="pct")
        grid = _add(table, "w:tblGrid")
        for _ in range(columns):
            _add(grid, "w:gridCol", w=str(int(self._width / Pt(1) * 20 / columns)))
        for block in rows:
            row = _add(table, "w:tr")
            if block.level or block.fate in _REVISIONS:
                properties = _add(row, "w:trPr")
                if block.level:
                    _add(properties, "w:tblHeader")
                self._revision(properties, block.fate)
            for pieces in block.cells + [[]] * (columns - len(block.cells)):
                self._paragraph(_add(row, "w:tc"), block, pieces)

    def end(self) -> None:
        """The section's properties come last."""
        self._body.append(self._section)

    def _paragraph(self, parent: Any, block: Block, pieces: list[Piece]) -> None:
        paragraph = _add(parent, "w:p")
        properties = _add(paragraph, "w:pPr")
        if style := _style(block):
            _add(properties, "w:pStyle", val=style)
        if pieces and _is_right_to_left(pieces[0].text):
            _add(properties, "w:bidi")
        if block.fate in _REVISIONS:  # The paragraph's own end comes or goes with it.
            self._revision(_add(properties, "w:rPr"), block.fate)
        for fate, text in pieces:
            run = _add(self._revision(paragraph, fate), "w:r")
            if block.style == "row" and block.level:
                _add(_add(run, "w:rPr"), "w:b")
            for number, part in enumerate(text.split("\t")):
                if number:
                    _add(run, "w:tab")
                words = _add(run, "w:delText" if fate == "removed" else "w:t")
                words.text = part
                words.set(_name("xml:space"), "preserve")

    def _revision(self, parent: Any, fate: Fate) -> Any:
        """The element that holds what has this fate."""
        if fate not in _REVISIONS:
            return parent
        return _add(parent, _REVISIONS[fate], id=str(next(self._ids)), author=_AUTHOR, date=self._date)


def _add(parent: Any, tag: str, **attributes: str) -> Any:
    return SubElement(parent, _name(tag), {_name(f"w:{name}"): value for name, value in attributes.items()})


def _style(block: Block) -> str | None:
    if block.style == "heading":
        return f"Heading{block.level}"
    return _BULLETS[min(block.level, len(_BULLETS)) - 1] if block.style == "item" else _STYLES.get(block.style)


def _is_right_to_left(text: str) -> bool:
    directions = () if text.isascii() else map(unicodedata.bidirectional, text)
    return next((each for each in directions if each in ("L", "R", "AL")), "L") != "L"
