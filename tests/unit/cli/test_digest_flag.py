import pytest

from pagewatch.domain.cron import validate_cron
from pagewatch.errors import BadRequest
from pagewatch.lookup.digest_times import digest_line


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("hourly", "0 * * * *"),
        ("Daily", "0 9 * * *"),
        ("every day at 6pm", "0 18 * * *"),
        ("12:30am", "30 0 * * *"),
        ("at 7", "0 7 * * *"),
        ("weekdays 8.15", "15 8 * * MON-FRI"),
        ("weekly", "0 9 * * MON"),
        ("Fridays at 17:00", "0 17 * * FRI"),
        ("monthly", "0 9 1 * *"),
        ("0  9 * * MON", "0 9 * * MON"),
        ("@daily", "@daily"),
    ],
)
def test_plain_forms_become_cron_lines(typed, line):
    assert digest_line(typed) == line
    validate_cron("digest", line, "UTC", 0)


@pytest.mark.parametrize("typed", ["", "off", "daily 25:00", "1d", "0 9 * *", "every 2"])
def test_anything_else_is_refused(typed):
    with pytest.raises(BadRequest, match="--digest takes"):
        digest_line(typed)
