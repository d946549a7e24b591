import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.values import cldr
from pagewatch.values.ages import ages, has_age
from pagewatch.values.durations import DAY, HOUR, MINUTE

AGES = {
    "3 hours ago": 3 * HOUR,
    "3 hrs. ago": 3 * HOUR,
    "3h ago": 3 * HOUR,
    "1d 4h ago": 28 * HOUR,
    "about an hour ago": HOUR,
    "a few minutes ago": MINUTE,
    "Vor 3 Std": 3 * HOUR,
    "vor etwa einer Stunde": HOUR,
    "il y a plus d’une heure": HOUR,
    "för 2 dagar sedan": 2 * DAY,
    "2 dagar sedan": 2 * DAY,
    "acum 20 de minute": 20 * MINUTE,
    "3 órája": 3 * HOUR,
    "saa 3 zilizopita": 3 * HOUR,
    "5 DAKİKA ÖNCE": 5 * MINUTE,
    "несколько минут назад": MINUTE,
    "3 घंटे पहले": 3 * HOUR,
    "৩ ঘণ্টা আগে": 3 * HOUR,
    "قبل ٣ ساعات": 3 * HOUR,
    "۱۲ دقیقه پیش": 12 * MINUTE,
    "לפני 3 שעות": 3 * HOUR,
    "3 ชั่วโมงที่แล้ว": 3 * HOUR,
    "3시간 전": 3 * HOUR,
    "３日前": 3 * DAY,
    "1小时20分钟前": 80 * MINUTE,
    "3\u00a0hours\u00a0ago": 3 * HOUR,
}


@pytest.mark.parametrize("age", AGES)
def test_an_age_is_found_with_its_length(age):
    text = f"Zoë · 12 replies {age} · Reply"
    assert [(text[found.start : found.end], found.seconds) for found in ages(text)] == [(age, AGES[age])]


@pytest.mark.parametrize(
    "text",
    ["3 hours", "in 3 days", "-3 h", "för 3 dagar", "avant 14 h", "pre 5 years", "3 Chicago", "vor 12 Uhr", "3 ago"],
)
def test_other_lengths_and_look_alikes_are_no_age(text):
    assert not has_age(text)


@pytest.mark.parametrize("code", cldr.languages())
def test_every_language_has_ages(code):
    language = cldr.languages()[code]
    for before, after, *included in language["past"]:
        units = [""] if included else language["units"]
        space = " " if after[:1].isascii() else ""
        written = [f"{before} 7 {unit}{space}{after}".replace("  ", " ").strip() for unit in units]
        assert sum(map(has_age, written)) >= 0.8 * len(written), written


@given(st.lists(st.sampled_from([*AGES, " ", "\n", "7", "İ", "ago", "vor", "前", ".", "\ud800"])).map("".join))
def test_ages_lie_in_the_text_and_do_not_overlap(text):
    bounds = [0, *(at for found in ages(text) for at in (found.start, found.end)), len(text)]
    assert bounds == sorted(bounds)
