import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.domain.document import Document
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats import office_archive
from tests.support.office_files import docx, open_document, relationships, unzipped, zipped
from tests.support.pages import watched


def read(body):
    return watched(Document("https://a.test/download", body)).splitlines()


def run(text, formatting=""):
    return f"<w:r><w:rPr>{formatting}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*content):
    return f"<w:p>{''.join(part if part.startswith('<') else run(part) for part in content)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def test_word_headings_links_tables_notes_and_footers():
    body = (
        paragraph('<w:pPr><w:pStyle w:val="Titre2"/></w:pPr>', "Terms")
        + paragraph("See ", f'<w:hyperlink r:id="a">{run("the ")}{run("plans", "<w:b/>")}</w:hyperlink>')
        + table(["Item", "Fee"], ["Mooring", "45"])
    )
    parts = {
        "word/styles.xml": '<w:styles><w:style w:styleId="Titre2"><w:name w:val="heading 2"/></w:style></w:styles>',
        "word/_rels/document.xml.rels": relationships("hyperlink", a="https://a.test/plans"),
        "word/footnotes.xml": f"<w:footnotes><w:footnote/><w:footnote>{paragraph('Net')}</w:footnote></w:footnotes>",
        **{f"word/footer{n}.xml": f"<w:ftr>{paragraph('Edition 4')}</w:ftr>" for n in (1, 2)},
    }
    assert read(docx(body, parts)) == [
        "## Terms",
        "See [the plans](https://a.test/plans)",
        "| Item | Fee |",
        "| --- | --- |",
        "| Mooring | 45 |",
        "Note: Net",
        "Edition 4",
    ]


def control(kind, content=""):
    return f"<w:sdt><w:sdtPr>{kind}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


ENTRIES = '<w:listEntry w:val="Open"/><w:listEntry w:val="Closed"/>'
BOX = f"<w:txbxContent>{paragraph('Closed')}</w:txbxContent>"


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (["Nine", run("ty", "<w:i/>"), "<w:r><w:tab/></w:r>", "pounds"], ["Ninety pounds"]),
        ([f"<w:del>{run('80')}</w:del>", f"<w:ins>{run('90')}</w:ins>"], ["90"]),
        ([run("8", "<w:strike/>"), run("0", "<w:strike/>"), run(" 90", '<w:strike w:val="0"/>')], ["~~80~~ 90"]),
        (["Pier", f"<mc:Choice><wp:x>7</wp:x>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>"], ["Pier", "Closed"]),
        (['<w:instrText> HYPERLINK "https://a.test/b" </w:instrText>', "Map"], ["Map", "Link: https://a.test/b"]),
        (['<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>', " Agreed"], ["☒ Agreed"]),
        (
            ['<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Webdings" w:char="21"/></w:r>'],
            ["☑(Webdings 21)"],
        ),
        ([run("£R", '<w:rFonts w:ascii="Wingdings 2"/>'), " R"], ["☐☑ R"]),
        (['<a:r><a:rPr><a:sym typeface="Wingdings"/></a:rPr><a:t>\uf0fc Größe ü</a:t></a:r>'], ["✓ Größe ü"]),
        ([f"<w:ddList>{ENTRIES}</w:ddList>"], ["Open"]),
        ([f'<w:ddList><w:default w:val="1"/>{ENTRIES}</w:ddList>'], ["Closed"]),
        ([f'<w:ddList><w:result w:val="0"/><w:default w:val="1"/>{ENTRIES}</w:ddList>'], ["Open"]),
        ([control('<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>', run("☐"))], ["☒"]),
        ([control('<w:comboBox><w:listItem w:value="Open"/></w:comboBox>', run("Closed"))], ["Closed"]),
        (
            [
                control(
                    '<w:dropDownList w:lastValue="c"><w:listItem w:value="c" w:displayText="Shut"/></w:dropDownList>'
                )
            ],
            ["Shut"],
        ),
        (
            [
                "<m:oMath><m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>x</m:t><m:sup><m:t>2</m:t></m:sup></m:den></m:f></m:oMath>"
            ],
            ["1/(x^2)"],
        ),
        (['<w:pict><v:textpath string="DRAFT"/></w:pict>'], ["DRAFT"]),
    ],
)
def test_a_paragraph_reads_as_word_shows_it(content, lines):
    assert read(docx(paragraph(*content))) == lines


def test_a_part_that_refers_to_itself_ends_and_a_damaged_chart_is_its_checksum():
    chart = '<c:chart r:id="c"/>'
    parts = {"word/_rels/document.xml.rels": relationships("chart", c="c.xml"), "word/c.xml": "<c:chartSpace"}
    assert read(docx(paragraph("Fees", chart), parts))[1].startswith("Unreadable part of 13 bytes")
    assert set(
        read(docx(paragraph("Fees", chart), {"word/_rels/document.xml.rels": relationships("chart", c="document.xml")}))
    ) == {"Fees"}


def test_opendocument_forms_and_embedded_objects():
    body = (
        '<office:forms><form:checkbox form:label="Agreed" form:current-state="checked"/><form:listbox form:name="Pier">'
        '<form:option form:label="North"/><form:option form:label="South" form:current-selected="true"/></form:listbox>'
        '</office:forms><text:p>Area<draw:object xlink:href="./Object 1"/></text:p>'
    )
    parts = unzipped(open_document("text", body)) | {"Object 1/content.xml": "<math><mi>x</mi><mn>2</mn></math>"}
    assert read(zipped(parts)) == ["Field Agreed: ☒", "Field Pier: South", "Area", "x 2"]


def test_opendocument_text():
    styles = '<style:style style:name="T"><style:text-properties style:text-line-through-style="solid"/></style:style>'
    body = (
        '<text:h text:outline-level="2">Terms</text:h><text:p><text:span text:style-name="T">80</text:span><text:s/>'
        '<text:a xlink:href="https://a.test/b">90</text:a> pounds<office:annotation><dc:date>2031</dc:date>'
        "<text:p>Net</text:p></office:annotation>.</text:p>"
    )
    lines = ["## Terms", "~~80~~ [90](https://a.test/b) pounds.", "Note: Net"]
    assert read(open_document("text", body, styles)) == lines


def test_slides_are_read_in_the_order_that_they_are_shown():
    parts = {
        "ppt/presentation.xml": '<p:presentation><p:sldId r:id="b"/><p:sldId r:id="a"/></p:presentation>',
        "ppt/_rels/presentation.xml.rels": relationships("slide", a="slides/slide1.xml", b="/ppt/slides/slide2.xml"),
        **{f"ppt/slides/slide{n}.xml": f"<p:sld><a:p><a:r><a:t>Part {n}</a:t></a:r></a:p></p:sld>" for n in (1, 2)},
    }
    assert read(zipped(parts)) == ["Part 2", "Part 1"]


@pytest.mark.parametrize(
    "body", [docx(""), open_document("text", "<<<", manifest="<manifest:encryption-data/>"), zipped({"a.txt": "a"})]
)
def test_a_file_with_no_text_to_read_is_its_hash(body):
    assert "SHA-256" in read(body)[0]


@pytest.mark.parametrize(
    "body", [docx(paragraph("Terms"))[:-30], docx("<w:p>"), zipped({"word/document.xml": "<a/>"}, zipfile.ZIP_BZIP2)]
)
def test_a_damaged_file_is_an_error(body):
    with pytest.raises(Unreadable) as error:
        read(body)
    assert error.value.code == "invalid_document"


@pytest.mark.parametrize("limit", ["MAX_UNPACKED", "MAX_PARSED"])
def test_a_file_that_unpacks_to_too_much_is_refused(monkeypatch, limit):
    monkeypatch.setattr(office_archive, limit, 2**20)
    with pytest.raises(TooLarge, match="1 MB"):
        read(docx(" " * 2**20))


@pytest.mark.parametrize("tags", [["w:p"], ["w:comment"], ["w:tbl", "w:tr", "w:tc"]])
def test_nesting_is_read_up_to_the_limit_and_refused_past_it(tags):
    def nested(depth):
        names = tags * (depth // len(tags))
        return docx("".join(f"<{n}>" for n in names) + paragraph("deep") + "".join(f"</{n}>" for n in reversed(names)))

    assert "deep" in read(nested(195))[0]
    with pytest.raises(TooLarge, match="nests"):
        read(nested(30_000))


@given(st.integers(4, 400), st.binary(min_size=1, max_size=4))
def test_any_damage_gives_text_or_one_of_our_errors(at, junk):
    body = docx(table(["Item", "Fee"], ["Mooring", "45"]), {"word/styles.xml": "<w:styles/>"})
    try:
        assert read(body[:at] + junk + body[at + len(junk) :])
    except (Unreadable, TooLarge) as error:
        assert error.code in ("invalid_document", "too_large")
