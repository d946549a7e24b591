import pytest

from pagewatch.domain.reading import TextSettings
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read
from tests.support.pages import INTRO, html


def reading(attributes):
    return read(Page(html(f"{INTRO}<iframe {attributes}></iframe>")), TextSettings())


@pytest.mark.parametrize(
    "attributes",
    [
        "src=//forms.example/d/k77/viewform",
        "src=//radio.example/player/k77 height=60",
        "src=//book.example/k77 title='Book a berth'",
        "data-src=//charts.example/k77 title='' aria-label='Catch by month'",
        "src=//charts.example/k77 style='width: 0; min-width: 100% !important' height=300",
        "src=//tides.example/k77 style='width: 100%; height: 640px'",
    ],
)
def test_the_address_of_a_frame_with_content_counts(attributes):
    assert "k77" in reading(attributes).text


@pytest.mark.parametrize(
    "attributes",
    [
        "src=//x.example/k77",
        "src=//x.example/k77 width=600 height=0",
        "src=//x.example/k77 title='3rd party' width=300 height=250",
        "src=//x.example/k77 title=Advertisement height=400",
        "src=//x.example/k77 title=Follow style='height:20px'",
        "src=//x.example/k77?a=1&b=2&c=3&d=4&e=5&f=6&g=7 title=Offers",
    ],
)
def test_any_other_frame_is_left_out_by_a_rule(attributes):
    found = reading(attributes)
    assert "k77" not in found.text
    assert [rule for rule, text in found.dropped if "k77" in text] in (["embed"], ["advertising"])
