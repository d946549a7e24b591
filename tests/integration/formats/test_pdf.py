import textwrap
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from pagewatch.domain.reading import TextSettings
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats.pdf_worker import MAX_PDF_PAGES
from pagewatch.formats.text_of import text_of
from tests.support.pages import page_of_kind


def pdf(*pages, trailer=b"", annotations=b""):
    """A PDF with these lines on each page. PDFium rebuilds the cross-reference table that it lacks."""
    font = b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = b" ".join(b"%d 0 R" % (3 + 2 * n) for n in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages))]
    for lines in pages:
        drawing = zlib.compress(b"BT /F 12 Tf 14 TL 50 700 Td %s ET" % b"".join(b"(%s)'" % line for line in lines))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]%s/Annots[%s]/Contents %d 0 R>>"
            % (font, annotations, len(objects) + 2)
        )
        objects.append(b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(drawing), drawing))
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%%PDF-1.4\n%strailer\n<</Root 1 0 R%s>>\n%%%%EOF" % (body, trailer)


def read(body):
    return text_of(page_of_kind("pdf", body), TextSettings())


def test_the_text_of_every_page_is_read_from_any_thread():
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(read, [pdf([b"Fees", b"Stall: %d" % n], [b"Valid in May"]) for n in range(4)])
    assert list(texts) == [f"Fees\nStall: {n}\nValid in May" for n in range(4)]


LOCKED = b"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)


@pytest.mark.parametrize("body", [pdf([]), pdf([b"Secret"], trailer=LOCKED)], ids=["scan", "password"])
def test_a_pdf_with_no_text_to_read_is_its_hash(body):
    assert "SHA-256" in read(body)


def test_a_damaged_pdf_is_an_error():
    with pytest.raises(Unreadable, match="damaged"):
        read(pdf([b"Fees"])[:60])


def test_too_many_pages_are_refused():
    with pytest.raises(TooLarge, match="1,000 pages"):
        read(pdf(*[[b"x"]] * (MAX_PDF_PAGES + 1)))


def test_a_small_file_that_draws_millions_of_words_is_refused():
    with pytest.raises(TooLarge):
        read(pdf([b"x" * 1000] * 20_000))


def test_form_values_notes_and_link_targets_follow_the_text():
    link = b"<</Subtype/Link/A<</S/URI/URI(https://a.test/plans)>>>>"
    others = b"<</Subtype/Widget/FT/Tx/T(deadline)/V(28 April)>><</Subtype/Text/Contents<FEFF00C9007400E9>>>"
    assert read(pdf([b"Fees"], annotations=link * 2 + others)).splitlines() == [
        "Fees",
        "Link: https://a.test/plans",
        "Field deadline: 28 April",
        "Note: Été",
    ]


SENTENCES = [
    "Boats may lie at the north pier for up to three nights without a permit from the harbour office.",
    "After that the owner pays the weekly fee, which covers water and power but not the use of the crane.",
    "The harbour master may move any boat that blocks the ferry, and will tell its owner on the same day.",
]


@pytest.mark.parametrize("width", [48, 61, 75])
@pytest.mark.parametrize("first_page", [3, 9])
def test_a_paragraph_reads_the_same_wherever_its_lines_and_pages_break(width, first_page):
    lines = [line.encode() for line in textwrap.wrap(" ".join(SENTENCES), width)]
    assert read(pdf(lines[:first_page], lines[first_page:])).splitlines() == SENTENCES


def test_a_list_gives_the_labels_of_all_that_is_chosen():
    field = b"<</Subtype/Widget/FT/Ch/Ff 2097152/T(days)/Opt[[(m)(Mon)][(t)(Tue)][(w)(Wed)]]/V[(m)(w)]>>"
    body = pdf([b"Form"], annotations=field).replace(b"/Type/Catalog", b"/Type/Catalog/AcroForm<</Fields[]>>")
    assert read(body) == "Form\nField days: Mon, Wed"
