import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats.calendar import event_records
from pagewatch.formats.text_of import text_of
from pagewatch.page.parsed import Page

CALENDAR = r"""BEGIN:VCALENDAR
X-WR-CALNAME:Harbour
BEGIN:VTIMEZONE
TZID:Europe/Oslo
END:VTIMEZONE
BEGIN:VEVENT
UID:2
DTSTAMP:20310304T080000Z
SUMMARY:Fête\, with music
DTEND:20310602T200030Z
DTSTART;TZID="Europe/Oslo":20310602T180000
ORGANIZER;CN="Office: north":mailto:office@a.test
DESCRIPTION:Bring a chair.\nNo dogs.
BEGIN:VALARM
TRIGGER:-PT1H
END:VALARM
END:VEVENT
BEGIN:VEVENT
DTSTART;VALUE=DATE:20310310
SUMMARY:Paper
STATUS:CANCELLED
END:VEVENT
END:VCALENDAR
"""
LINES = [
    "# Harbour",
    "- Paper · start: 2031-03-10 · status: CANCELLED",
    "- Fête, with music · start: 2031-06-02 18:00 Europe/Oslo · end: 2031-06-02 20:00:30 UTC · description: Bring a "
    "chair. No dogs. · organizer: mailto:office@a.test (cn: Office: north) · valarm trigger: -PT1H",
]


def page(body):
    return Page(Document("https://a.test/", body if isinstance(body, bytes) else body.encode(), "text/plain"))


def read(body, dropped=None, **settings):
    return text_of(page(body), TextSettings(**settings), dropped).split("\n")


@given(st.integers(16, 75), st.sampled_from([b"\n", b"\r\n", b"\r"]), st.sampled_from([b" ", b"\t"]))
def test_each_event_is_a_line_however_the_file_is_folded(width, end, space):
    lines = CALENDAR.encode().splitlines()
    folded = ((end + space).join(line[at : at + width] for at in range(0, len(line), width)) for line in lines)
    assert read(end.join(folded)) == LINES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_encodings(encoding):
    assert read(CALENDAR.replace("a chair", "a ch\n air").encode(encoding)) == LINES


def test_what_a_rule_leaves_out_is_reported_and_shows_without_the_rule():
    dropped = []
    read(CALENDAR, dropped)
    assert dropped == [
        ("calendar-metadata", "- vtimezone · tzid: Europe/Oslo\n[Fête, with music] dtstamp: 20310304T080000Z"),
        ("item-ids", "[Fête, with music] uid: 2"),
    ]
    _, zone, party, paper = read(CALENDAR, noise="off")
    assert "Oslo" in zone and "dtstamp: 20310304T080000Z" in party and "uid: 2" in party and paper == LINES[1]


def test_events_are_records():
    party, paper = event_records(page(CALENDAR), TextSettings())
    assert (party["title"], party["date"], party["uid"]) == ("Fête, with music", "2031-06-02", "2")
    assert (paper["start"], paper["status"]) == ("2031-03-10", "CANCELLED")


@given(st.integers(15, len(CALENDAR) - 2))
def test_a_calendar_that_is_cut_off_is_an_error(length):
    with pytest.raises(Unreadable, match="cut short"):
        read(CALENDAR[: min(length, CALENDAR.rindex("END:"))])


def test_deep_nesting_is_refused():
    with pytest.raises(TooLarge, match="nests"):
        read("BEGIN:VCALENDAR\n" * 1000)
