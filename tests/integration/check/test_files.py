"""What a job makes of a change in a file. The files are invented."""

# ruff: noqa: E501

import gzip
import zipfile

import pytest

from pagewatch.domain.document import Document
from pagewatch.reading import read
from tests.integration.formats.test_pdf import pdf
from tests.support.office_files import docx, relationships, unzipped, xlsx, zipped
from tests.support.pages import watched
from tests.support.world import URL

TITLE = "<w:p><w:r><w:t>Fees</w:t></w:r></w:p>"
FEES = {"Fees": [["Item", "Fee"], ["Berth", 20]]}
FRAME = '<a:graphic><dgm:relIds r:dm="x"/></a:graphic>'


def file(body):
    return Document(URL, body, "application/octet-stream")


def smart_art(word):
    points = "".join(
        f'<dgm:pt modelId="{n}"><dgm:t><a:p><a:r><a:t>{text}</a:t></a:r></a:p></dgm:t></dgm:pt>'
        for n, text in enumerate(["Steps", word, "Apply"])
    )
    links = '<dgm:cxn srcId="0" destId="1" srcOrd="1"/><dgm:cxn srcId="0" destId="2" srcOrd="0"/>'
    return f"<dgm:dataModel>{points}{links}</dgm:dataModel>"


def chart(word):
    values = "<c:val><c:pt idx='0'><c:v>4.4000000000000004</c:v></c:pt></c:val>"
    return f"<c:chartSpace><c:ser><c:cat><c:pt idx='0'><c:v>{word}</c:v></c:pt></c:cat>{values}</c:ser></c:chartSpace>"


def in_document(frame, kind, part):
    relations = relationships(kind, x="parts/one.xml")
    return docx(f"{TITLE}<w:p>{frame}</w:p>", {"word/_rels/document.xml.rels": relations, "word/parts/one.xml": part})


def on_slide(frame, kind, part):
    return zipped(
        {
            "ppt/presentation.xml": '<p:presentation><p:sldId id="256" r:id="a"/></p:presentation>',
            "ppt/_rels/presentation.xml.rels": relationships("slide", a="slides/slide1.xml"),
            "ppt/slides/slide1.xml": f"<p:sld><a:p><a:t>Fees</a:t></a:p>{frame}</p:sld>",
            "ppt/slides/_rels/slide1.xml.rels": relationships(kind, x="../parts/one.xml"),
            "ppt/parts/one.xml": part,
        }
    )


def on_sheet(kind, part, more=None):
    relations = {"xl/worksheets/_rels/sheet1.xml.rels": relationships(kind, d="../parts/one.xml")}
    return xlsx(FEES, {**relations, "xl/parts/one.xml": part, **(more or {})})


def smart_art_on_sheet(word):
    parts = {"xl/parts/_rels/one.xml.rels": relationships("diagramData", x="b.xml"), "xl/parts/b.xml": smart_art(word)}
    return on_sheet("drawing", f"<xdr:wsDr>{FRAME}</xdr:wsDr>", parts)


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        (in_document(FRAME, "diagramData", smart_art("Pay")), "Steps\nApply\nPay"),
        (on_slide(FRAME, "diagramData", smart_art("Pay")), "Steps\nApply\nPay"),
        (smart_art_on_sheet("Pay"), "Steps\nApply\nPay"),
        (in_document('<c:chart r:id="x"/>', "chart", chart("May")), "| May | 4.4 |"),
        (on_slide('<c:chart r:id="x"/>', "chart", chart("May")), "| May | 4.4 |"),
        (on_slide("", "comments", "<p:cmLst><p:cm><p:text>Net</p:text></p:cm></p:cmLst>"), "Note: Net"),
        (
            on_slide(
                "",
                "slideLayout",
                "<l><p:sp><a:p><a:t>Draft</a:t></a:p></p:sp><p:sp><p:ph/><a:p><a:t>Click</a:t></a:p></p:sp></l>",
            ),
            "Fees\nDraft",
        ),
        (on_sheet("drawing", "<xdr:sp><a:p><a:t>Closed</a:t></a:p></xdr:sp>"), "Closed"),
        (on_sheet("threadedComment", "<all><threadedComment><text>Net</text></threadedComment></all>"), "Note: Net"),
        (on_sheet("ctrlProp", '<formControlPr objectType="CheckBox" checked="Checked"/>'), "Control 1: ☒"),
    ],
    ids=range(10),
)
def test_text_in_a_part_of_its_own_is_read(body, ending):
    assert watched(file(body)).endswith(ending)


def renamed(text):
    for usual, other in {
        "xl/": "book/",
        "workbook.": "main.",
        "worksheets/": "tabs/",
        "word/": "",
        "document.": "a.",
    }.items():
        text = text.replace(usual, other)
    return text


@pytest.mark.parametrize(
    "repack",
    [
        lambda name, text: (name.replace("/", "\\"), text),
        lambda name, text: ("/" + name, text),
        lambda name, text: (name.upper(), text),
        lambda name, text: (name, text.replace("worksheets/", "worksheets\\")),
        lambda name, text: (renamed(name), renamed(text)),
    ],
)
@pytest.mark.parametrize(
    "body",
    [xlsx(FEES), docx(TITLE, {"_rels/.rels": relationships("officeDocument", a="word/document.xml")})],
    ids=["workbook", "document"],
)
def test_a_file_reads_the_same_however_it_is_packed(body, repack):
    assert watched(file(zipped(dict(repack(*part) for part in unzipped(body).items())))) == watched(file(body))


def drawn(operators):
    """A PDF with one line of text and what these operators draw."""
    stream = b"9 0 obj\n<</Length %d>>stream\n%s\nendstream\nendobj\ntrailer" % (len(operators), operators)
    return pdf([b"Fees"]).replace(b"/Contents 4 0 R", b"/Contents[4 0 R 9 0 R]").replace(b"trailer", stream)


def picture(pixel):
    return drawn(b"BI /W 1 /H 1 /BPC 8 /CS /G ID %s EI" % pixel)


def priced(number_format):
    styles = f'<styleSheet><numFmts><numFmt numFmtId="164" formatCode="{number_format}"/></numFmts><cellXfs><xf/><xf numFmtId="164"/></cellXfs></styleSheet>'
    return xlsx({"Fees": '<row r="1"><c r="A1" s="1"><v>20</v></c></row>'}, {"xl/styles.xml": styles})


@pytest.mark.parametrize(("number_format", "sign"), [("$0", "$"), ("0 [$€-407]", "€"), ("0&quot; kr&quot;", "kr")])
def test_a_cells_new_currency_alerts(world, number_format, sign):
    report = world.check(world.create(file(priced("£0"))), file(priced(number_format)))
    assert report["type"] == "watch.changed"
    assert report["diff_summary"].endswith(sign)


def illustrated(picture):
    return xlsx({"Fees": '<row r="1"><c r="A1"><v>20</v></c></row>'}, {"xl/media/image1.png": picture})


def shaded(fill):
    return docx(f'<w:tbl><w:tr><w:tc><w:tcPr><w:shd w:fill="{fill}"/></w:tcPr>{TITLE}</w:tc></w:tr></w:tbl>')


def runs(look, *pieces):
    return docx(f"<w:p>{''.join(f'<w:r><w:rPr>{look}</w:rPr><w:t>{piece}</w:t></w:r>' for piece in pieces)}</w:p>")


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (picture(b"a"), picture(b"b"), "Picture on page 1"),
        (drawn(b"0 0 9 9 re S"), drawn(b"0 0 9 9 re f 1 1 m 5 5 l S"), "shapes on page 1"),
        (priced("£0"), priced("[$£-809]0.00"), "number format"),
        (priced("[$-409]0"), priced("[$-407]0"), "number format"),
        (runs("", "Fees"), runs('<w:highlight w:val="red"/>', "Fees"), "Highlight red"),
        (docx(TITLE, {"word/media/a.emf": "a"}), docx(TITLE, {"word/media/a.emf": "b"}), "Embedded .emf"),
        (docx(TITLE, {"word/media/a.png": "soup"}), docx(TITLE, {"word/media/a.png": "stew"}), "Picture of 4 bytes"),
        (illustrated("soup"), illustrated("stew"), "Picture of 4 bytes"),
        (runs("", "2"), runs('<w:vertAlign w:val="superscript"/>', "2"), "Superscript"),
        (shaded("00FF00"), shaded("FF0000"), "FF0000"),
    ],
    ids=range(10),
)
def test_a_change_beside_the_text_is_kept_quietly(world, before, after, words):
    job = world.create(file(before))
    report = world.check(job, file(after))
    assert (report["type"], report["rules"]) == ("watch.suppressed", ["file-details"])
    assert words in report["diff_summary"]
    assert "watch.suppressed" in [
        event["type"] for event in world.ask("history", job_id=job, types=["watch.suppressed"])["events"]
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (picture(b"a"), picture(b"a").replace(b"/Type/Catalog", b"/Type/Catalog/Lang(en)")),
        (runs("<w:b/>", "Fees"), runs("<w:b/>", "Fe", "es")),
        (priced("£"), zipped(unzipped(priced("£")) | {"docProps/core.xml": "<saved/>"}, zipfile.ZIP_STORED)),
        (docx(TITLE, {"word/media/image1.png": "soup"}), docx(TITLE, {"word/media/image2.png": "soup"})),
    ],
    ids=range(4),
)
def test_saving_a_file_again_is_no_change(world, before, after):
    assert world.check(world.create(file(before)), file(after))["type"] == "watch.unchanged"


@pytest.mark.parametrize("body", [bytes(range(256)), pdf([]), docx("")], ids=["binary", "scan", "document"])
def test_a_file_that_is_only_hashed_says_so_until_it_has_text(world, body):
    job = world.create(file(body))
    assert "by its hash" in world.job(job)["warning"]
    assert "by its hash" in world.ask("preview", url=URL)["preview"]["warning"]
    world.check(job, file(docx(TITLE)))
    assert "warning" not in world.job(job)


def test_a_gzip_file_that_was_stored_packed_is_no_change_once_it_is_read(world, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("pagewatch.check.shortcuts.RULES_VERSION", read.RULES_VERSION - 1)
        job = world.create(file(gzip.compress(b"Fees rise in May.")))
    assert world.check(job, file(b"Fees rise in May."))["type"] == "watch.unchanged"
    assert "warning" not in world.job(job)
