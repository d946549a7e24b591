import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.values.durations import DAY, HOUR, MINUTE
from pagewatch.values.time_passing import is_time_passing

PASSING = [
    ("Ann · 3h", "Ann · 4h", None),
    ("Ann · 3h", "Ann · 4h", 0.1),
    ("@ann 59m", "@ann 1h", 5 * MINUTE),
    ("Ann · 3h · Reply", "Ann · 1d · Reply", DAY),
    ("Ann · 3시간", "Ann · 5시간", 2 * HOUR),
    ("| Ferry | 3d |", "| Ferry | 4d |", DAY),
    ("Ann · now", "Ann · 5m", 5 * MINUTE),
    ("now", "‹time ago›", None),
    ("Vừa xong", "‹time ago›", None),
    ("przed chwilą", "‹time ago›", None),
    ("Ann · hier", "Ann · il y a 2 jours", None),
    ("Ann · today", "Ann · yesterday", HOUR),
    ("Ann replied 3 hours ago to this.", "Ann replied 5 hours ago to this.", None),
    ("It was filed 12 days ago.", "It was filed 13 days ago.", DAY),
    ("Sale ends in 3 days", "Sale ends in 2 days", HOUR),
    ("Bids: 4 · 3h 12m left", "Bids: 4 · 2h 12m left", HOUR),
    ("Launch · через 3 часа", "Launch · через 2 часа", None),
    ("Noch 2 Tage 4 Std. 10 Min.", "Noch 2 Tage 3 Std. 10 Min.", HOUR),
    ("Kick-off 02:14:09", "Kick-off 01:14:02", HOUR),
    ("The vote is in 23 days.", "The vote is in 22 days.", DAY),
    ("Oslo 10:32", "Oslo 11:33", HOUR),
    ("Oslo 11:58 pm", "Oslo 12:13 am", 15 * MINUTE),
]
EDITS = [
    *(("Return it within 30 days.", "Return it within 14 days.", elapsed) for elapsed in (None, 0, 16 * DAY)),
    *(("Ships in 3 days", "Ships in 6 weeks", elapsed) for elapsed in (None, 0, 39 * DAY)),
    *(("Ships in 3 days", "Ships in 2 days", elapsed) for elapsed in (None, HOUR, DAY)),
    ("Ships in 2 weeks", "Ships in 1 week", 7 * DAY),
    ("Delivery · 24h", "Delivery · 48h", DAY),
    ("Cooking time: 3h", "Cooking time: 4h", HOUR),
    ("| Cable | 3m |", "| Cable | 4m |", None),
    ("Flour · 30g", "Flour · 40g", None),
    ("Warranty · 2 years", "Warranty · 3 years", None),
    ("Flight time 2h 30m", "Flight time 2h 15m", None),
    ("Ann · 3h", "Ann · 9h", 5 * MINUTE),
    ("Ann · 9h", "Ann · 3h", None),
    ("Ann · 3h", "Bob · 4h", HOUR),
    ("$40 · 3h", "$45 · 4h", HOUR),
    ("Sale ends in 9 days", "Sale ends in 2 days", HOUR),
    ("Sale ends in 2 days", "Sale ends in 9 days", None),
    ("bought more than 14 days ago", "bought more than 30 days ago", 16 * DAY),
    ("  3. Fees", "3. Fees", HOUR),
    ("Open now", "Open yesterday", DAY),
    ("Available · now", "Available · in 3 weeks", None),
    ("Doors open 19:30", "Doors open 20:30", HOUR),
    ("Departs 10:32", "Departs 10:47", HOUR),
    ("Departs 10:32", "Departs 10:33", 0.1),
    ("Oslo 10:32", "Oslo 11:32", None),
]


@pytest.mark.parametrize(("old", "new", "elapsed"), PASSING)
def test_a_time_that_moved_with_the_clock(old, new, elapsed):
    assert is_time_passing(old, new, elapsed)


@pytest.mark.parametrize(("old", "new", "elapsed"), EDITS)
def test_a_time_that_someone_edited(old, new, elapsed):
    assert not is_time_passing(old, new, elapsed)


def test_the_true_time_tells_a_clock_from_a_growing_delay():
    now = 100 * DAY + 14 * HOUR + 40 * MINUTE
    assert is_time_passing("Delhi 20:05", "Delhi 20:10", 5 * MINUTE, now)
    assert not is_time_passing("Departs 15:17", "Departs 15:22", 5 * MINUTE, now)


@given(st.sampled_from(PASSING), st.sampled_from([(" · In stock", " · Sold out"), (" · $5", " · $6"), ("", " · New")]))
def test_any_other_edit_beside_a_time_is_news(passing, others):
    old, new, elapsed = passing
    assert not is_time_passing(old + others[0], new + others[1], elapsed)
