"""Which of a page's idle answers stay watched."""

from pagewatch.check.idle_data import after_idle_changes


def test_an_answer_that_changes_to_no_effect_loses_its_numbers_and_is_then_dropped():
    known = {"/a": "1f", "/b": "2e"}
    first, second, other = (
        after_idle_changes(known, {"/a": body})
        for body in (b'{"at": "2031-01-02", "id": "a9"}', b'{"at": "2031-11-12", "id": "7fc"}', b'{"at": "noon"}')
    )
    assert first == second != other
    assert first["/b"] == "2e"
    assert after_idle_changes(first, {"/a": b"{}"}) == {"/b": "2e"}
