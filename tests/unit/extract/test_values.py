from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.errors import Unreadable
from pagewatch.extract.coerce import coerce
from pagewatch.extract.schema import Field
from pagewatch.values.evidence import Evidence
from pagewatch.values.money import amounts

PRICE = Field("price", "number")
WEIGHT = Field("weight", "number")
DAY = Field("day", "date")


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *((text, 1249.96) for text in ("1.249,96 €", "$1,249.96", "CHF 1'249.96", "1\u202f249,96 zł", "1249€96")),
        *((text, 1249) for text in ("$1,249", "1.249 €", "1.249,- €", "¥1,249", "1 249 руб.", "١٢٤٩ ر.س", "1,249")),
        ("₹1,24,999", 124999),
        ("$0.002 / request", 0.002),
        ("$3.459 a gallon", 3.459),
        ("$.99", 0.99),
        ("KWD 1.250", 1.25),
        ("$120k", 120000),
        ("-$5", -5),
        ("Was $59, now $49", 49),
        ("3 seats for $49", 49),
        ("1.249E+03", 1249),
        ("９．５０", 9.5),
        ("#DIV/0!", None),
        ("Free", 0),
        ("Kostenlos", 0),
        ("Free shipping", None),
        ("Contact us", None),
        ("Call us on 555 0100", None),
        ("1.2.3", None),
    ],
)
def test_prices(text, number):
    assert coerce(text, PRICE, Evidence()) == number


@given(
    st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from(["${}", "{} €", "{}", "R$ {}"])
)
def test_any_amount_in_any_convention(cents, marks, template):
    written = f"{Decimal(cents) / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert coerce(template.format(written), PRICE, Evidence()) == cents / 100


@given(
    st.text("0123456789.,$€ -/:kFree\n١²", max_size=40), st.sampled_from(["number", "integer", "date-time", "boolean"])
)
def test_any_text_gives_a_value_or_a_clear_error(text, kind):
    try:
        value = coerce(text, Field("stock", kind), Evidence(text))
    except Unreadable as error:
        assert error.code == "ambiguous_value"
    else:
        assert value is None or isinstance(value, {"date-time": str, "boolean": bool}.get(kind, int | float))


@pytest.mark.parametrize(
    ("evidence", "number"),
    [
        (Evidence("Others weigh 2.5 and 0.75"), 1.249),
        (Evidence("Others weigh 2,5 and 0,75"), 1249),
        (Evidence(language="de"), 1249),
        (Evidence(language="de-CH"), 1.249),
        (Evidence("It costs 9,99 €", language="en"), 1249),
    ],
)
def test_the_page_settles_an_ambiguous_number(evidence, number):
    assert coerce("1.249", WEIGHT, evidence) == number


@pytest.mark.parametrize(("text", "field"), [("1.249", WEIGHT), ("01/02/2027", DAY)])
def test_what_the_page_leaves_ambiguous_is_refused(text, field):
    with pytest.raises(Unreadable, match=f"{field.name!r} reads {text!r}"):
        coerce(text, field, Evidence())


@pytest.mark.parametrize(
    "text",
    ["2027-03-01", "March 1st, 2027", "1 Mar 2027", "1. März 2027", "1 de marzo de 2027", "01.03.27", "2027年3月1日"],
)
def test_dates(text):
    assert coerce(text, DAY, Evidence()) == "2027-03-01"


@pytest.mark.parametrize(
    ("evidence", "day"),
    [
        (Evidence("Since 25/12/2026", "en-US"), "2027-02-01"),
        (Evidence(language="en-US"), "2027-01-02"),
        (Evidence(language="fr"), "2027-02-01"),
    ],
)
def test_the_page_settles_an_ambiguous_date(evidence, day):
    assert coerce("01/02/2027", DAY, evidence) == day


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("Sat, 02 Jan 2027 09:30:00 GMT", Field("at", "date-time"), "2027-01-02T09:30:00+00:00"),
        ("2027-01-02T09:30:00.5-05:00", Field("at", "date-time"), "2027-01-02T09:30:00-05:00"),
        ("Jan 2, 2027 at 3 pm", Field("at", "date-time"), "2027-01-02T15:00:00"),
        ("30 February 2027", DAY, None),
        ("2.5", Field("seats", "integer"), None),
        ("Not in stock", Field("in_stock", "boolean"), False),
        ("https://schema.org/InStock", Field("available", "boolean"), True),
        ("Sold out", Field("stock", "string", choices=("in_stock", "out_of_stock")), "out_of_stock"),
        ("Maybe", Field("sso", "boolean"), None),
        ("On request", Field("price", "number", or_text=True), "On request"),
    ],
)
def test_other_kinds(text, field, value):
    assert coerce(text, field, Evidence()) == value


@pytest.mark.parametrize(
    ("text", "numbers"),
    [("Model 3 $49", ["49"]), ("49 € 59 €", ["49", "59"]), ("€49 €59", ["49", "59"]), ("PHP 8, 5 krill, 1.-3.", [])],
)
def test_a_currency_goes_with_the_right_number(text, numbers):
    assert [amount.number for amount in amounts(text)] == numbers
