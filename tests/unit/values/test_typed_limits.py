import pytest

from pagewatch.errors import BadRequest
from pagewatch.values.limits import read_limit


@pytest.mark.parametrize(
    ("typed", "page", "number"),
    [
        ("1,299.00", "", 1299),
        ("1.299,00 €", "$5.00", 1299),
        ("12,99", "", 12.99),
        (" $ 12.99 ", "", 12.99),
        ("1\u202f299,90 zł", "", 1299.9),
        ("CHF 1'300.–", "", 1300),
        ("Rs. 1,30,000", "", 130000),
        ("１３００円", "", 1300),
        ("10%", "", 10),
        ("−5 °C", "", -5),
        ("-$5", "", -5),
        (".5", "", 0.5),
        ("0,125", "", 0.125),
        ("1.300 €", "1.499,00 €", 1300),
        ("1.300 €", "1.499 €", 1300),
        ("1,300", "$1,499.00", 1300),
        ("1,300", "$14.99", 1300),
        ("1.799", "Diesel €1.829, wash €8.50", 1.799),
    ],
)
def test_a_limit_as_it_is_typed(typed, page, number):
    assert read_limit(typed, page) == number


@pytest.mark.parametrize(
    ("typed", "page", "message"),
    [
        ("1.300 €", "", "may mean 1300 or 1.3. Write 1300 or 1.3."),
        ("1.300", "$1,499.00", "may mean 1300 or 1.3"),
        ("1,799", "", "Write 1799 or 1.7990."),
        ("1.3k", "", "abbreviated"),
        ("10-20", "", "not an amount"),
        ("1.2.3", "", "not an amount"),
        ("1e3", "", "not an amount"),
        ("cheap", "", "not an amount"),
        ("", "", "not an amount"),
    ],
)
def test_a_limit_that_is_not_clear_is_refused(typed, page, message):
    with pytest.raises(BadRequest, match=message):
        read_limit(typed, page)
