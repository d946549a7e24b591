"""The dashboard's inbox and each key's read marks."""

import json
import random

import pytest

from pagewatch.domain import read_marks as limits
from pagewatch.domain.keys import key_hash, key_id
from pagewatch.domain.roles import Caller
from pagewatch.domain.time import HOUR, SECOND, iso
from pagewatch.errors import TooLarge
from pagewatch.fetch.fetcher import WebhookResponse
from pagewatch.service.dashboard import read_marks
from pagewatch.service.dashboard.dashboard_actions import dashboard_action
from tests.support.world import HOOK, START, pricing


def ask(world, action, key="one", **fields):
    return dashboard_action(world.engine, action, json.dumps(fields).encode(), Caller(key, "viewer", key))


def unread(world, **fields):
    return ask(world, "mark", **fields).unread


def backlog(world, hours):
    """Two jobs that each change every hour. Gives the positions, newest first."""
    jobs = [world.create(pricing(0), name=tag, tags=[tag]) for tag in ("rivals", "legal")]
    for hour in range(1, hours + 1):
        for job in jobs:
            world.now += HOUR // 2
            world.check(job, pricing(hour))
    world.now += HOUR
    return [event.position for event in ask(world, "inbox", limit=200).events]


def test_each_key_has_its_own_marks_and_the_count_goes_beyond_the_page(world):
    positions = backlog(world, 29)
    assert unread(world, read=positions[:30]) == 28
    assert unread(world, key="other") == 58
    assert not any(event.unread for event in ask(world, "inbox").events)
    first = ask(world, "inbox", show="unread", limit=20)
    rest = ask(world, "inbox", show="unread", limit=20, cursor=first.next_cursor)
    assert ([event.position for event in first.events + rest.events], rest.next_cursor) == (positions[30:], None)


def test_marking_all_spares_an_alert_that_reaches_the_index_late(world):
    job = world.create()
    world.check(job, pricing(1))
    world.now += HOUR
    world.check(job, pricing(2))
    shown = ask(world, "inbox")
    world.now -= SECOND
    world.check(job, pricing(3))

    assert unread(world, read=[event.position for event in shown.events], read_before=shown.settled) == 1


def test_marking_what_passes_a_filter_leaves_the_rest(world):
    backlog(world, 10)
    settled = ask(world, "inbox").settled
    assert (unread(world, tag="legal", read_before=settled), unread(world)) == (0, 10)
    dates = {"since": iso(START + 2 * HOUR), "until": iso(START + 5 * HOUR)}
    assert (unread(world, **dates), unread(world, read_before=settled, **dates), unread(world)) == (3, 0, 7)


def test_a_deleted_job_leaves_the_count_at_once(world):
    backlog(world, 3)
    world.ask("delete", job_id=world.ask("list", tag="legal")["jobs"][0]["id"])
    assert unread(world) == 3


def test_reading_everything_one_by_one_leaves_a_single_span(world):
    for position in backlog(world, 5):
        ask(world, "mark", read=[position])
    marks = read_marks.marks_of(world.engine, "one")
    assert (len(marks.spans), marks.singles) == (1, [])


def test_limits_are_stated_and_lose_nothing(world, monkeypatch):
    positions = backlog(world, 5)
    monkeypatch.setattr(read_marks, "MOST_COUNTED", 8)
    monkeypatch.setattr(limits, "MAX_SINGLE_MARKS", 3)
    assert ask(world, "mark").plain() == {"unread": 8, "has_more": True}
    assert ask(world, "mark", read=positions[:2]).plain() == {"unread": 8, "has_more": False}
    with pytest.raises(TooLarge, match="Mark all as read"):
        ask(world, "mark", read=positions[2:4])
    assert unread(world) == 8


def test_any_run_of_marks_agrees_with_a_plain_set(world):
    positions, chance = backlog(world, 8), random.Random(1)
    expected = set(positions)
    for _ in range(150):
        some, edge = chance.sample(positions, chance.randint(1, 3)), chance.choice(positions)
        match chance.randrange(6):
            case 0:
                ask(world, "mark", read_before=edge)
                expected -= {one for one in positions if one < edge}
            case 1:
                ask(world, "mark", read_before=edge, tag="legal")
                expected -= {one for one in positions[::2] if one < edge}
            case 2 | 3:
                ask(world, "mark", read=some)
                expected -= set(some)
            case _:
                ask(world, "mark", unread=some)
                expected |= set(some)
        assert {event.position for event in ask(world, "inbox").events if event.unread} == expected
        assert unread(world) == len(expected)


def test_an_event_has_its_job_s_present_name_and_its_refused_delivery(world):
    world.web.hooks[HOOK] = WebhookResponse(500)
    job = world.create(name="Old", notification=HOOK)
    world.check(job, pricing(49))
    world.tick()
    world.ask("update", job_id=job, name="New")
    [event] = ask(world, "inbox").events
    assert (event.name, event.title, event.deliveries[0].tries) == ("New", "Pricing", 1)


def test_a_key_s_id_is_stable_and_is_neither_the_key_nor_its_configured_hash():
    assert key_id(key_hash("pw_one")) == key_hash(key_hash("pw_one"))[:16] != key_id(key_hash("pw_two"))
    assert key_id(key_hash("pw_one")) not in key_hash("pw_one")
