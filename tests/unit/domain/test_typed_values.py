import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.domain.echoes import TypedValue, TypedValueMask

ENCODINGS = [
    str,
    str.upper,
    quote,
    quote_plus,
    html.escape,
    lambda value: quote(quote_plus(value), safe=""),
    lambda value: quote(value, encoding="latin-1"),
    lambda value: json.dumps(value)[1:-1],
    lambda value: "".join(f"&#{ord(character)};" for character in value),
    lambda value: value.encode().hex(),
]


def masked(text, value, purpose="other", name="field", url="https://example.com/", **facts):
    return TypedValueMask([TypedValue(value, name, purpose, **facts)], url)(text)


@given(st.text("abZ09 é&'\"/+%<\\", min_size=4, max_size=12), st.sampled_from(ENCODINGS))
def test_a_secret_is_hidden_however_it_is_written(middle, encode):
    value = f"k7{middle}w"
    assert masked(f"<a href='/next?v={encode(value)}'>Next</a>", value) == "<a href='/next?v=***'>Next</a>"


@pytest.mark.parametrize("before", ["", "a", "ann:"[:2], "ann:"])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
def test_a_secret_is_hidden_inside_base64(before, encode):
    text = encode(f"{before}tide??mark>>77&next".encode()).decode()
    assert len(masked(text, "tide??mark>>77")) < len(text) - 12


def test_a_secret_that_markup_divides_is_hidden_and_the_markup_is_kept():
    assert masked("<b>tide</b>mark77", "tidemark77") == "<b>***</b>"


@pytest.mark.parametrize(
    ("value", "page", "expected"),
    [
        ("4821", "PIN 4821, order 48210, $4821, 4821.50", "PIN ***, order 48210, $4821, 4821.50"),
        ("main", '<main class="main">main remains</main>', '<main class="main">*** remains</main>'),
    ],
)
def test_a_simple_credential_is_hidden_only_where_it_stands_alone(value, page, expected):
    assert masked(page, value, "credential") == expected


@pytest.mark.parametrize(
    ("value", "purpose"),
    [("2", "other"), ("2", "credential"), ("blue kettle", "other"), ("RTX4090", "search"), ("2031-05-01", "other")],
)
def test_an_ordinary_value_is_hidden_only_as_its_fields_parameter(value, purpose):
    page = f"<p>{value} left</p><a href='/list?page={value}&amp;field=%s&amp;n=1'>{value}</a>"
    assert masked(page % quote_plus(value), value, purpose) == page % "***"


def test_a_parameter_is_known_by_the_address_too():
    assert masked("/s?term=kettle&p=2", "kettle", url="https://example.com/s?term=kettle") == "/s?term=***&p=2"


def test_a_word_that_the_page_showed_before_stays():
    assert masked("Harbour office", "harbour", "credential", was_shown=True) == "Harbour office"
