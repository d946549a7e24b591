import pytest

from pagewatch.check.figures import figure_in
from pagewatch.values.evidence import Evidence

PLAIN = {"$39/mo": 39, "From $1,299": 1299, "1.299,50 €": 1299.5, "1 299 kr": 1299, "0.125": 0.125, "-$4.5": -4.5}
OTHERS = dict.fromkeys(["SKU-12", "3 of 5", "1.2.3", "2027-01-02", "$5k", "Sold out", True])


@pytest.mark.parametrize(("value", "number"), (PLAIN | OTHERS).items())
def test_only_a_plain_figure_is_charted(value, number):
    assert figure_in(value, Evidence()) == number


@pytest.mark.parametrize(("page", "number"), [("A wash is €8.50.", 1.829), ("Versand 4,90 €", 1829)])
def test_the_page_settles_a_doubtful_mark(page, number):
    assert figure_in("€1.829", Evidence(page)) == number
