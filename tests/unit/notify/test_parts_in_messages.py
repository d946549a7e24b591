"""What a message says about the parts of a page that look different."""

from pagewatch.domain.event import Event, EventDiff
from pagewatch.domain.look import Box, VisualChange
from pagewatch.notify.message import describe

LINK = "https://watch.example/#/jobs/job_1/evt_1"


def message(names, summary, diff):
    box = Box(x=0, y=0, width=9, height=9)
    parts = [VisualChange(near=name, kind="colour", summary=f"{name}: green → red", box=box) for name in names]
    fields = {"id": "evt_1", "job_id": "job_1", "url": "https://status.example/", "checked_at": "2031-01-01T00:00:00Z"}
    change = {"diff_summary": summary, "diff": EventDiff(text=diff), "visual": parts}
    return describe(Event(type="watch.changed", changed=True, dashboard_url=LINK, **fields, **change), inert=True)


def test_each_part_is_told_once_with_the_link():
    diff = "@@ -1,2 +1,2 @@\n-Pay: green\n-Mail: green\n+Pay: red\n+Mail: red"
    told = message(["Pay", "Mail"], "Pay: green → red; and 1 more", diff)
    assert (told.paragraphs, told.lines) == (["Pay: green → red; and 1 more"], ["~ Mail: green → red"])
    assert told.dashboard_link == LINK


def test_a_change_of_text_is_kept_even_if_it_starts_with_a_parts_name():
    told = message(["Pay"], "Pay: $5 → $6; Pay: green → red", "@@ -1 +1 @@\n-Pay: $5\n+Pay: $6")
    assert told.lines == ["- Pay: $5", "+ Pay: $6"]


def test_many_parts_leave_room_for_the_text():
    told = message([f"Dot {at}" for at in range(30)], "Open → Shut", "@@ -1 +1 @@\n-Open\n+Shut")
    assert told.lines[-3:] == ["… and more parts that look different", "- Open", "+ Shut"]
