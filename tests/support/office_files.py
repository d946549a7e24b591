"""The smallest Office and OpenDocument files that hold the given content."""

import io
import zipfile
from xml.sax.saxutils import escape

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(parts, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else compression)
    return file.getvalue()


def unzipped(file):
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def relationships(kind, **targets):
    entries = "".join(f'<Relationship Id="{i}" Type="{_RELATIONS}/{kind}" Target="{t}"/>' for i, t in targets.items())
    return f"<Relationships>{entries}</Relationships>"


def xlsx(sheets, parts=None):
    """`sheets` gives each sheet's name its rows, or its markup. A name that starts with "_" is a hidden sheet."""
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n}" state="{"hidden" if name[0] == "_" else "visible"}" r:id="s{n}"/>'
        for n, name in enumerate(sheets, 1)
    )
    paths = {f"s{n}": f"worksheets/sheet{n}.xml" for n in range(1, len(sheets) + 1)}
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relationships("officeDocument", book="xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{_RELATIONS}"><sheets>{listed}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relationships("worksheet", **paths),
            "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
            **{f"xl/{path}": _sheet(rows) for path, rows in zip(paths.values(), sheets.values(), strict=True)},
            **(parts or {}),
        }
    )


def _sheet(rows):
    markup = rows if isinstance(rows, str) else "".join(f"<row>{''.join(map(_cell, row))}</row>" for row in rows)
    return f"<worksheet><sheetData>{markup}</sheetData></worksheet>"


def _cell(value):
    return (
        f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"
    )


def docx(body, parts=None):
    return zipped({"word/document.xml": f"<w:document><w:body>{body}</w:body></w:document>", **(parts or {})})


def open_document(kind, body, styles="", manifest=""):
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": f"<manifest:manifest>{manifest}</manifest:manifest>",
            "content.xml": f"<office:document-content>{styles}<office:body><office:{kind}>{body}</office:{kind}>"
            "</office:body></office:document-content>",
        }
    )
