import pytest

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats.spreadsheet import Sheet, sheets, tables
from pagewatch.page.parsed import Page
from tests.support.office_files import open_document, xlsx
from tests.support.pages import watched

FEES = {"Fees": [["Harbour fees"], [], ["Item", "Fee", ""], ["Crane | hire", 0.1 + 0.2]], "_Old": [[45.0]], "New": []}


def file(body):
    return Document("https://a.test/download", body, "application/octet-stream")


def test_each_sheet_is_a_table_under_its_name():
    assert watched(file(xlsx(FEES))).splitlines() == [
        "# Fees",
        "| Harbour fees |",
        "| Item | Fee |",
        "| --- | --- |",
        r"| Crane \| hire | 0.3 |",
        "",
        "# _Old (hidden)",
        "| 45 |",
    ]


def test_dates_errors_and_the_results_of_formulas():
    cells = '<c s="1"><v>47911</v></c><c t="e"><v>#N/A</v></c><c><f>1+1</f><v>2</v></c><c t="b"><v>1</v></c>'
    assert sheets(file(xlsx({"A": f"<row>{cells}</row>"}))) == [
        Sheet("A", False, [["2031-03-04", "#N/A", "2", "TRUE"]])
    ]


def test_notes_are_text_and_pictures_are_not():
    note = "<comments><comment><text><r><t>Rises in May</t></r></text></comment></comments>"
    text = watched(file(xlsx(FEES, {"xl/comments1.xml": note, "xl/media/image1.png": "abc"})))
    assert text.endswith("Note: Rises in May")


def test_opendocument():
    cell = '<table:table-cell office:value-type="float" office:value="4.5" table:number-columns-repeated="2"/>'
    table = f'<table:table table:name="Fees"><table:table-row>{cell}</table:table-row></table:table>'
    assert sheets(file(open_document("spreadsheet", table))) == [Sheet("Fees", False, [["4.5", "4.5"]])]


def test_a_workbook_with_no_values_is_its_hash():
    assert "SHA-256" in watched(file(xlsx({"Empty": []})))


@pytest.mark.parametrize("body", [xlsx(FEES)[:-200], xlsx(FEES, {"xl/workbook.xml": "<workbook><sheets><sheet"})])
def test_a_damaged_workbook_is_an_error(body):
    with pytest.raises(Unreadable) as error:
        watched(file(body))
    assert error.value.code == "invalid_document"


@pytest.mark.parametrize("corner", ["XFD1048576", "ZZ100000"])
def test_a_small_file_with_a_vast_range_is_refused(corner):
    rows = f'<row><c r="A1"><v>1</v></c></row><row><c r="{corner}"><v>1</v></c></row>'
    with pytest.raises(TooLarge):
        sheets(file(xlsx({"A": rows})))


def test_fields_are_read_only_from_visible_sheets():
    assert tables(Page(file(xlsx(FEES))), TextSettings()) == [
        [["Harbour fees"], ["Item", "Fee"], ["Crane | hire", "0.3"]]
    ]
