import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.domain.spelling import duration, seconds, target, whole_url
from pagewatch.errors import BadRequest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("15m", 900),
        (" 15 Min ", 900),
        ("1h30m", 5400),
        ("1 hour 30 minutes", 5400),
        ("1.5h", 5400),
        ("1,5 h", 5400),
        ("every 2 days", 172800),
        ("daily", 86400),
        ("hour", 3600),
        ("1w", 604800),
        ("3600", 3600),
        ("3600.0", 3600),
    ],
)
def test_lengths_of_time(text, expected):
    assert seconds(text) == expected


@pytest.mark.parametrize("text", ["", "soon", "1 month", "500ms", "-5m", "1h30", "3,600", "1.000s", "m", "1:30"])
def test_what_is_no_clear_length_of_time_is_refused(text):
    with pytest.raises(BadRequest, match="like 15m"):
        seconds(text)


@given(st.integers(1, 366 * 86400))
def test_a_written_duration_reads_back(total):
    assert seconds(duration(total)) == total


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("example.com/pricing", "https://example.com/pricing"),
        (" <http://example.com> ", "http://example.com"),
        ("example.com:8443/a?next=http://b", "https://example.com:8443/a?next=http://b"),
        ("localhost:3000/a", "http://localhost:3000/a"),
        ("127.0.0.1:3000", "http://127.0.0.1:3000"),
        ("1.example.com", "https://1.example.com"),
        (' "https://example.com/a" ', "https://example.com/a"),
        ("\u200b“example.com/a”\xa0", "https://example.com/a"),
        ("example.com/wiki/Workers'", "https://example.com/wiki/Workers'"),
        ("localhost", "http://localhost"),
        ("http://wiki", "http://wiki"),
        ("ftp://example.com", "ftp://example.com"),
    ],
)
def test_urls_as_typed(text, expected):
    assert whole_url(text) == expected


@pytest.mark.parametrize("text", ["Rival", "Big Shop", "15m", "300", ""])
def test_a_stray_word_is_not_taken_for_a_host(text):
    with pytest.raises(BadRequest, match="not a web address"):
        whole_url(text)


def test_targets():
    assert target(" “https://example.com/hook” ") == "https://example.com/hook"
    assert target("channel:mail") == "channel:mail"
    assert target("hooks.slack.com/services/T/B/x") == "https://hooks.slack.com/services/T/B/x"
    assert target("slack:https://chat.example.com/h") == {"url": "https://chat.example.com/h", "format": "slack"}


@pytest.mark.parametrize("text", ["tgram://hunter2/1"])
def test_other_services_are_pointed_to_channels_without_being_echoed(text):
    with pytest.raises(BadRequest, match="channel:NAME") as refusal:
        target(text)
    assert text not in refusal.value.message
