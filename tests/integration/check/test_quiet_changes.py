"""What only a rule hides is kept in history, at a bounded rate, and never alerts."""

from dataclasses import replace
from unittest import mock

import pytest

from tests.support.world import HOOK, pricing

HOUR = 3600


def aged(hours, price=39):
    return pricing(price, f"Posted {hours} hours ago")


def test_a_quiet_change_is_kept_with_its_diff_and_rule_and_sent_to_no_one(world):
    job = world.create(aged(2), notification=HOOK)
    report = world.check(job, aged(3))
    assert (report["type"], report["changed"], report["rules"]) == ("watch.suppressed", False, ["relative-time"])
    assert "-Posted 2 hours ago\n+Posted 3 hours ago" in report["diff"]["text"]
    world.tick()
    assert ([event["id"] for event in world.history(job)], world.received()) == ([report["id"]], [])
    assert "last_change_at" not in world.job(job)


def test_after_the_first_one_a_day_is_stored_against_the_last_one_stored(world):
    job = world.create(aged(2))
    assert {world.scheduled_check(job, aged(hours)) for hours in range(3, 53)} == {"suppressed"}
    summaries = [event["diff"]["text"] for event in world.history(job)]
    steps = [(2, 3), (3, 27), (27, 51)]
    assert [
        f"-Posted {a} hours ago\n+Posted {b} hours ago" in text for text, (a, b) in zip(summaries, steps, strict=True)
    ] == [True] * 3


def test_one_that_is_not_stored_costs_one_write_and_no_blob_call(world):
    job = world.create(aged(2))
    world.check(job, aged(3))
    state, blobs = mock.Mock(wraps=world.engine.state), mock.Mock(wraps=world.engine.blobs)
    world.engine = replace(world.engine, state=state, blobs=blobs)
    assert world.scheduled_check(job, aged(4)) == "suppressed"
    assert ([name for name, *_ in state.method_calls], blobs.method_calls) == (["get", "commit"], [])


def test_one_that_had_to_wait_is_shown_to_whoever_asks_and_stored_the_next_day(world):
    job = world.create(aged(2))
    world.check(job, aged(3))
    assert "+Posted 4 hours ago" in world.check(job, aged(4))["diff"]["text"]
    assert len(world.history(job)) == 1
    results = [world.scheduled_check(job) for _ in range(25)]
    assert results.count("suppressed") == 1
    assert "+Posted 4 hours ago" in world.history(job)[1]["diff"]["text"]


def test_a_rule_can_be_switched_off_for_one_job(world):
    job = world.create(aged(2))
    world.ask("update", job_id=job, rules_off=["relative-time"])
    assert [world.check(job)["changed"], world.check(job, aged(3))["changed"]] == [False, True]


@pytest.mark.parametrize("ignore", [{"selectors": ["#news"]}, {"patterns": [r"Code \w+"]}])
def test_what_the_user_ignores_leaves_no_trace(world, ignore):
    job = world.create(pricing(39, "Code a"), ignore=ignore)
    assert (world.check(job, pricing(39, "Code b"))["type"], world.history(job)) == ("watch.unchanged", [])


def test_an_exact_comparison_shows_the_noise_that_came_with_an_alert(world):
    job = world.create(aged(2))
    world.check(job, aged(3, price=49))
    [event] = world.history(job)
    diffs = [
        world.ask("compare", job_id=job, before=event["before"], exact=exact)["comparison"]["diff"]["text"]
        for exact in (False, True)
    ]
    assert ["+Posted 3 hours ago" in text for text in diffs] == [False, True]


def test_history_and_retention_keep_alerts_apart(world):
    job = world.create(aged(2), notification=HOOK, retention_days=365)
    world.check(job, aged(3))
    world.check(job, aged(3, price=49))
    world.tick(25 * HOUR)
    world.check(job, aged(4, price=49))
    assert [event["changed"] for event in world.ask("history", job_id=job, types=["watch.changed"])["events"]] == [True]
    for _ in range(33):
        world.tick(24 * HOUR)
    [alert] = world.history(job)
    assert world.ask("compare", job_id=job, before=alert["before"], after=alert["after"])["comparison"]["changed"]
    assert len(world.engine.blobs.names(job)) == 4  # The first version stays, to show what the page said then.


PLANS = {"type": "array", "items": {"properties": {"name": {"type": "string"}, "price": {"type": "number"}}}}


def plans(extra):
    cards = "".join(f"<div class=plan><h3>{n}</h3><p>${p}/mo</p></div>" for n, p in [("Solo", 9), ("Crew", 29)])
    return f"<h1>Plans</h1><section>{cards}</section><p>Ask us anything.</p>{extra}"


def test_text_around_unchanged_fields_is_a_quiet_change(world):
    job = world.create(plans("<p>Closed on Sundays.</p>"), schema=PLANS)
    report = world.check(job, plans("<p>Closed on Mondays.</p>"))
    assert (report["type"], report["rules"]) == ("watch.suppressed", ["fields"])
    assert world.ask("version", job_id=job)["version"]["json"][1] == {"name": "Crew", "price": 29}


@pytest.mark.parametrize(
    ("settings", "alerts"),
    [
        ({}, True),
        ({"conditions": [{"field": "price", "below": 80}]}, True),
        ({"conditions": [{"field": "price", "below": 5}]}, False),
        ({"conditions": [{"field": "price", "below": 200}]}, False),
        ({"alert_on": "additions"}, False),
        ({"records": ".plan", "fields": {"name": "h3", "price": "p"}}, False),
    ],
)
def test_an_amount_that_no_field_covers_alerts_if_it_would_as_a_price(world, settings, alerts):
    job = world.create(plans("<p>Fleets pay $99 a month.</p>"), schema=PLANS, **settings)
    world.check(job, plans("<p>Fleets pay $99 a month.</p><p>Hello.</p>"))  # This uses up the day's quiet change.
    report = world.check(job, plans("<p>Fleets pay $79 a month.</p><p>Hello.</p>"))
    assert (report["changed"], "+Fleets pay $79" in report["diff"]["text"]) == (alerts, True)
    assert ("none of the tracked fields" in report.get("note", "")) == alerts


def test_the_price_of_another_item_in_the_same_place_is_no_changed_amount(world):
    job = world.create(plans("<h4>Oars</h4><p>$12</p>"), schema=PLANS)
    assert world.check(job, plans("<h4>Rope</h4><p>$4</p>"))["type"] == "watch.suppressed"
