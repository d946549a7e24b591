from datetime import date

import pytest

from pagewatch.values.dates import has_date, parse_date, without_dates
from pagewatch.values.money import amounts, currency_code, has_amount, names_a_currency


@pytest.mark.parametrize(
    ("text", "number", "code"),
    [
        ("490 SEK", "490", "SEK"),
        ("490 kr", "490", None),
        ("UGX 5000", "5000", "UGX"),
        ("2 500 FCFA", "2 500", "XAF"),
        ("GH₵ 45", "45", "GHS"),
        ("4900 ֏", "4900", "AMD"),
        ("1 200 Lekë", "1 200", "ALL"),
        ("1,200 ALL", "1,200", "ALL"),
        ("TOP 12.50", "12.50", "TOP"),
        ("R 1 299", "1 299", "ZAR"),
        ("R250/month", "250", "ZAR"),
    ],
)
def test_an_amount_in_any_currency(text, number, code):
    assert [(amount.number, currency_code(amount.sign)) for amount in amounts(f"From {text}")] == [(number, code)]
    assert has_amount(text)


@pytest.mark.parametrize(
    "text",
    ["TOP 100", "TOP 1,000", "ALL 250", "WORLD CUP 2031", "1.25 CUP", "2.50 kgs", "CVE 2031", "12 AWG", "205/55 R15"],
)
def test_a_code_that_is_a_word_is_no_amount(text):
    assert not has_amount(text)


@pytest.mark.parametrize("text", ["1.50 L", "5 KM", "1 den", "Kraków 12", "12 Krimis"])
def test_a_unit_or_the_start_of_a_word_is_no_amount(text):
    assert not has_amount(text)


@pytest.mark.parametrize(
    "text",
    [
        "4 августа 2031 г.",
        "4. elokuuta 2031",
        "4 अगस्त 2031",
        "٤ أغسطس ٢٠٣١",
        "4 באוגוסט 2031",
        "4 สิงหาคม 2574",
        "2031. augusztus 4.",
        "4 d’agost del 2031",
        "4 aout 2031",
        "4 AĞUSTOS 2031",
        "Posted:Aug. 4th, 2031",
    ],
)
def test_a_date_in_any_language(text):
    assert has_date(text)
    assert parse_date(text, lambda: None) == date(2031, 8, 4)


@pytest.mark.parametrize(("language", "day"), [("pl", date(2031, 11, 4)), ("hr", date(2031, 10, 4)), ("", None)])
def test_the_language_settles_a_month_with_two_meanings(language, day):
    assert parse_date("4 listopada 2031", lambda: None, lambda: language) == day


@pytest.mark.parametrize("text", ["Laptop Pro 14 2031", "5 Marketing 2031", "3 sets 2031"])
def test_a_word_that_starts_like_a_month_is_none(text):
    assert not has_date(text)


def test_a_label_names_a_currency_by_its_code_or_sign():
    labels = ["Fee (EUR)", "Fee, ₴", "TOP SPEED", "ALL SEATS"]
    assert [label for label in labels if names_a_currency(label)] == labels[:2]


def test_the_parts_of_dates_are_taken_out():
    text = "Friday|4 мая|March 2031|May 4|2031-03-04T10:30|9 pm|v2.10.31|3 set|12 seats"
    assert without_dates(text) == "||||||v2.10.31|3 set|12 seats"
