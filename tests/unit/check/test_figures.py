import pytest

from pagewatch.check.conditions import reason_to_alert
from pagewatch.check.figures import as_number, evidence_in, figure_in
from pagewatch.domain.document import Document
from pagewatch.domain.job import Condition


def evidence(markup):
    return evidence_in(Document("https://fuel.example/", markup.encode(), "text/html; charset=utf-8"))


@pytest.mark.parametrize(
    ("value", "page", "limit", "number"),
    [
        ("€1.829", "<p>A wash is €8.50.", None, 1.829),
        ("€1.829", "<p>A wash is €8.50.", 1800, 1.829),
        ("€1.829", "<p>Versand 4,90 €", 2, 1829),
        ("€1.829", "<p>Diesel", 2, 1.829),
        ("€1.829", "<p>Sofa", 1800, 1829),
        ("€1.829", "<p>Sofa", None, 1829),
        ("1.829", "<html lang=de><p>Besucher", None, 1829),
        ("1.829", "<p>Rate", None, 1.829),
        ("-1.829", "", -2, -1.829),
    ],
)
def test_the_chart_and_the_conditions_read_an_ambiguous_amount_alike(value, page, limit, number):
    assert as_number(value, limit, evidence(page)) == figure_in(value, evidence(page), limit) == number
    if limit:
        reason = reason_to_alert(Condition(field="price", below=limit), None, value, None, evidence(page))
        assert bool(reason) is (number < limit)


@pytest.mark.parametrize(
    ("value", "number"),
    [("Was $59, now $49", 49), ("$5k", 5000), ("Free", 0), ("12 contacts", 12), ("Ask us", None), (True, None)],
)
def test_text_is_read_as_a_field_of_type_number_is(value, number):
    assert as_number(value) == number
