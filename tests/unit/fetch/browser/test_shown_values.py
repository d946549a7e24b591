"""Which values of a response a page shows."""

import json

import pytest

from pagewatch.fetch.browser.shown_values import shown_values


@pytest.mark.parametrize("indent", [None, 2])
def test_values_are_found_however_the_json_is_written(indent):
    answer = {"Jobs": ["Rigger", "Thé taster"], "note": "<b>Apply now</b>", "pay": 39, "unused": "Welder"}
    shown = "Jobs: Rigger, Thé taster. Apply now for $39"
    for text in (json.dumps(answer, indent=indent), json.dumps(answer, indent=indent)[:-5]):
        assert shown_values(text, shown, code=False) == ["Rigger", "Thé taster", "Apply now", "39"]


@pytest.mark.parametrize("answer", ['{"left": "7"}', '{"left": 7}', "7", '["7", "1"]', "<b>7</b>"])
def test_a_short_value_counts_where_it_stands_as_a_word(answer):
    assert shown_values(answer, "Seats left: 7 of 120", code=False) == ["7"]
    assert shown_values(answer, "Seats left: 170", code=False) == []
