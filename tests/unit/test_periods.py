import time
from datetime import UTC, datetime, timedelta

import pytest

from pagewatch.errors import BadRequest
from pagewatch.lookup.periods import read_period

NOW = datetime(2027, 6, 15, 23, 30, tzinfo=UTC)


@pytest.fixture(autouse=True)
def in_berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    "typed",
    ["2027-01-02", "2027-1-2", "2027/01/02", "20270102", "2 Jan 2027", "January 2, 2027", " “2027-01-02”\xa0"],
)
def test_a_date_is_the_whole_local_day(typed):
    assert read_period(typed, NOW) == (datetime(2027, 1, 1, 23, tzinfo=UTC), datetime(2027, 1, 2, 23, tzinfo=UTC))


@pytest.mark.parametrize(
    ("typed", "start", "seconds"),
    [
        ("2027-01-02 14:30", "2027-01-02T13:30Z", 60),
        ("2027-01-02 at 9:05", "2027-01-02T08:05Z", 60),
        ("2027-01-02T14:30:15Z", "2027-01-02T14:30:15Z", 1),
        ("2027-01-02 14:30 UTC", "2027-01-02T14:30Z", 60),
        ("2027-01-02T14:30-05:00", "2027-01-02T19:30Z", 60),
        ("2027-03-28", "2027-03-27T23:00Z", 23 * 3600),
        ("today", "2027-06-15T22:00Z", 86400),
        ("Yesterday 18:00", "2027-06-15T16:00Z", 60),
        ("01:00", "2027-06-15T23:00Z", 60),
        ("7d", "2027-06-08T23:30Z", 0),
        ("2 weeks ago", "2027-06-01T23:30Z", 0),
    ],
)
def test_times_and_ages(typed, start, seconds):
    period = read_period(typed, NOW)
    assert (period.start, period.end - period.start) == (datetime.fromisoformat(start), timedelta(seconds=seconds))


@pytest.mark.parametrize("typed", ["", "01/02/2027", "2027-02-30", "2027-01-02 25:00", "0001-01-01", "soon", "9" * 99])
def test_what_is_unclear_is_refused(typed):
    with pytest.raises(BadRequest, match="2027-01-31"):
        read_period(typed, NOW)
