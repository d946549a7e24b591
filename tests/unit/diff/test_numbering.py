import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.diff.numbering import watch_diff
from pagewatch.diff.pairing import added_and_removed
from pagewatch.diff.text import unified

LABELS = ["7 8 9 10", "a b c d", "H I J K", "ii iii iv v", "y z aa ab", "-1 0 1 2"]


def listed(labels, words, lead=""):
    return "\n".join(f"{lead}{label}. {word}" for label, word in zip(labels.split(), words.split(), strict=False))


def changed(old, new):
    return [line for line in watch_diff(old, new).split("\n") if line[0] in "+-"]


@pytest.mark.parametrize("lead", ["", "   ", "> ", "## "])
@pytest.mark.parametrize("labels", LABELS)
def test_an_insertion_or_a_removal_renumbers_nothing(labels, lead):
    old, new = listed(labels, "Fees Dogs Fuel", lead), listed(labels, "Fees Noise Dogs Fuel", lead)
    assert changed(old, new) == [f"+{lead}{labels.split()[1]}. Noise"]
    assert changed(new, old) == [f"-{lead}{labels.split()[1]}. Noise"]
    assert watch_diff(old, new).endswith(f" {lead}{labels.split()[3]}. Fuel")


def test_an_insertion_in_a_reversed_list_renumbers_nothing():
    assert changed(listed("2 1", "Bee Ant"), listed("3 2 1", "Bee Cat Ant")) == ["+2. Cat"]


def test_a_new_number_that_no_insertion_explains_is_a_change():
    old, new = "1. Fees\nSailing on\n5. März", "1. Fees\n2. Dogs\nSailing on\n16. März"
    assert changed(old, new) == ["+2. Dogs", "-5. März", "+16. März"]
    assert added_and_removed(old, new) == (["2. Dogs", "16. März"], ["5. März"])


def test_an_edit_does_not_explain_new_numbers():
    assert "+6. Dogs" in changed(listed("1 2", "Fees Dogs"), listed("5 6", "Dues Dogs"))


def test_the_exact_diff_shows_every_number():
    assert "+3. Dogs" in unified(listed("1 2", "Fees Dogs"), listed("1 2 3", "Fees Noise Dogs"))


texts = st.lists(st.sampled_from(["1. a", "2. a", "2. b", "3. b", "   i. c", "   ii. c", "d"])).map("\n".join)


@given(texts, texts)
def test_only_equal_texts_have_an_empty_diff(old, new):
    assert bool(watch_diff(old, new)) == (old != new)
