from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.diff.summary import summarise
from pagewatch.domain.reading import TextSettings
from pagewatch.formats.entries import added_and_removed_entries, quiet_rule, texts_to_summarise

NOW = int(datetime(2031, 3, 12, 15, tzinfo=UTC).timestamp() * 1000)
DEFAULTS = TextSettings()


def feed(names):
    return "\n".join(["# News", *(f"- [{name.lower()}](/{name.lower()}) · Text {name}" for name in names)])


def sitemap(**days):
    return "\n".join(f"- https://a.test/{name} · lastmod: 2031-03-{day}" for name, day in days.items())


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        ("abc", "expired-items"),
        ("a", "expired-items"),
        ("cab", "expired-items"),
        ("dabc", "item-order"),
        ("bcd", None),
        ("abd", None),
        ("eabc", None),
        ("Abc", None),
        ("abcD", None),
        ("", None),
    ],
)
def test_a_feed_is_quiet_only_when_items_expire_or_move(after, rule):
    assert quiet_rule("feed", feed("abcd"), feed(after), DEFAULTS, NOW) == rule
    assert quiet_rule("feed", feed("abcd"), feed(after), TextSettings(noise="off"), NOW) is None
    assert quiet_rule("html", feed("abcd"), feed(after), DEFAULTS, NOW) is None


@given(st.text("abcAB", max_size=6), st.text("abcAB", max_size=6))
def test_a_new_or_edited_item_is_never_quiet(before, after):
    if any(after.count(name) > before.count(name) for name in after):
        assert quiet_rule("feed", feed(before), feed(after), DEFAULTS, NOW) is None


@pytest.mark.parametrize(
    ("times", "rule"),
    [
        ("start: 2031-03-11", "expired-items"),
        ("start: 2031-03-12 09:00 UTC · end: 2031-03-12 10:00 UTC", "expired-items"),
        ("start: 2031-03-12 09:00 UTC · end: 2031-03-12 18:00 UTC", None),
        ("start: 2031-03-12 09:00 America/Denver", None),
        ("start: 2031-03-01 · end: 2031-03-20", None),
        ("start: 2031-03-01 · duration: P4W", None),
        ("start: 2031-03-01 · rrule: FREQ=WEEKLY", None),
    ],
)
def test_only_an_event_that_is_over_leaves_quietly(times, rule):
    assert quiet_rule("calendar", f"# Bins\n- Paper · {times}", "# Bins", DEFAULTS, NOW) == rule


def test_an_edited_entry_is_neither_added_nor_removed():
    assert added_and_removed_entries("xml", sitemap(a=10, b=10), sitemap(a=11, c=11), NOW) == (
        [sitemap(c=11)],
        [sitemap(b=10)],
    )
    assert added_and_removed_entries("feed", feed("ab"), feed("Ab"), NOW) == ([], [])
    moved = "- Paper · start: 2031-03-20"
    assert added_and_removed_entries("calendar", "- Paper · start: 2031-03-19", moved, NOW) == ([], [])
    assert added_and_removed_entries("xml", "a/b: 1", "a/b: 2", NOW) is None


def test_an_entry_that_only_shares_its_name_with_one_that_left_is_added():
    week = "- Paper · start: 2031-03-20"
    assert added_and_removed_entries("calendar", "- Paper · start: 2031-03-06", week, NOW)[0] == [week]
    before, after = "- Status · Slow\n- Status · Down", "- Status · Fixed\n- Status · Slow"
    assert added_and_removed_entries("feed", before, after, NOW)[0] == ["- Status · Fixed"]


def test_a_summary_starts_with_new_addresses_and_says_nothing_of_expired_items():
    before, after = sitemap(**dict.fromkeys("abcdef", 10)), sitemap(**dict.fromkeys([*"abcdef", "new"], 11))
    assert "/new" in summarise(*texts_to_summarise("xml", before, after, DEFAULTS, NOW)).split(";")[0]
    assert texts_to_summarise("feed", feed("abc"), feed("dab"), DEFAULTS, NOW) == (feed("ab"), feed("dab"))
