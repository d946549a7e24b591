"""The dashboard finds each place of a change among the rows of its diff."""

import json

from pagewatch.service.dashboard.dashboard_actions import dashboard_action
from tests.support.world import URL


def lines_by_place(world, job):
    def ask(action, **fields):
        return dashboard_action(world.engine, action, json.dumps({"job_id": job, **fields}).encode())

    event = ask("history").events[0]
    found = ask("places", event_id=event.id)

    def lines(positions):
        return [event.rows[at].now or event.rows[at].was for at in positions]

    return {place.description: lines(place.rows) for place in found.places}, [
        row.now for row in event.rows if row.always_news
    ]


def test_a_line_that_was_replaced_has_both_its_rows_and_an_amount_has_no_place(world):
    def page(motto, fee):
        return f"<h1>Club</h1><p>We row.</p><p>{motto}</p><p>We sail.</p><p>Fee: ${fee}</p>"

    old, new = "Well begun is half done, as my aunt liked to say", "No wind blows in favour of a ship without a port"
    job = world.create(page(old, 5))
    world.check(job, page(new, 6))
    assert lines_by_place(world, job) == ({"The line after “We row.”": [old, new]}, ["Fee: $6"])


def test_edits_at_the_same_line_of_two_pages_are_told_apart(world):
    def publish(number):
        for path, label in (("", "Boats out"), ("/b", "Oars lost")):
            world.web.pages[URL + path] = f"<h1>Club</h1><p>{label}: {number}</p><a href={URL}/b>More</a>"
        for seconds in (3600, 5, 5):
            world.tick(seconds)

    job = world.create("<h1>Club</h1>", site={})
    publish(1)
    publish(2)
    assert lines_by_place(world, job)[0] == {
        "The number in “Boats out: …”": ["Boats out: 2"],
        "The number in “Oars lost: …”": ["Oars lost: 2"],
    }
